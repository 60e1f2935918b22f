/* Compression, on libdeflate. */
#include "lib/base/gzip.h"

#include <libdeflate.h>

enum {
    LEVEL = 3 /* higher levels take far longer over profiles, and save little */
};

void gzip_add(struct buffer *out, struct slice bytes)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor)
        memory_exhausted();
    size_t most = libdeflate_gzip_compress_bound(compressor, bytes.size);
    char *room = buffer_room(out, most);
    out->size += libdeflate_gzip_compress(compressor, bytes.data, bytes.size, room, most);
    libdeflate_free_compressor(compressor);
}
