/* Compressed ELF sections. */
#include "lib/symbols/unpack.h"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    LARGEST_RATIO = 1032, /* the most that deflate can do, and far beyond any debug data */
    XZ_LIMIT = 256 << 20,
    XZ_STEP = 256 << 10
};

struct packed_section section_packing(const struct elf_file *file,
                                      const struct elf_section *section)
{
    struct packed_section packed = {PACKING_NONE, section->bytes, section->bytes.size};
    struct cursor cursor = cursor_over(section->bytes);
    if (section->header.sh_flags & SHF_COMPRESSED) {
        size_t word = elf_file_word_size(file);
        uint32_t type = (uint32_t)cursor_number(&cursor, word);
        packed.size = cursor_number(&cursor, word);
        cursor_bytes(&cursor, word); /* alignment */
        packed.packing = type == ELFCOMPRESS_ZLIB   ? PACKING_ZLIB
                         : type == COMPRESSION_ZSTD ? PACKING_ZSTD
                                                    : PACKING_UNKNOWN;
    } else if (strncmp(section->name, ".zdebug", 7) == 0) {
        bool is_zlib = slice_equal(cursor_bytes(&cursor, 4), SLICE("ZLIB"));
        packed.size = __builtin_bswap64(cursor_u64(&cursor));
        packed.packing = is_zlib ? PACKING_ZLIB : PACKING_UNKNOWN;
    }
    packed.bytes = cursor.rest;
    if (cursor.overrun || packed.size / LARGEST_RATIO > packed.bytes.size)
        return (struct packed_section){.packing = PACKING_UNKNOWN};
    return packed;
}

static bool unpack_zlib(struct slice bytes, char *into, size_t size)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state)
        memory_exhausted();
    enum libdeflate_result result =
        libdeflate_zlib_decompress(state, bytes.data, bytes.size, into, size, nullptr);
    libdeflate_free_decompressor(state);
    return result == LIBDEFLATE_SUCCESS;
}

bool section_unpack(const struct packed_section *section, char *into)
{
    struct slice bytes = section->bytes;
    switch (section->packing) {
    case PACKING_NONE:
        memcpy(into, bytes.data, bytes.size);
        return true;
    case PACKING_ZLIB:
        return unpack_zlib(bytes, into, section->size);
    case PACKING_ZSTD:
        return ZSTD_decompress(into, section->size, bytes.data, bytes.size) == section->size;
    default:
        return false;
    }
}

struct elf_file *unpack_mini_debug_info(const struct elf_file *file)
{
    struct slice packed = elf_file_bytes(file, ".gnu_debugdata");
    lzma_stream stream = {.next_in = (const uint8_t *)packed.data, .avail_in = packed.size};
    if (!packed.size || lzma_stream_decoder(&stream, XZ_LIMIT, 0) != LZMA_OK)
        return nullptr;
    struct buffer image = {0};
    lzma_ret result = LZMA_OK;
    while (result == LZMA_OK && image.size < XZ_LIMIT) {
        stream.next_out = (uint8_t *)buffer_room(&image, XZ_STEP);
        stream.avail_out = XZ_STEP;
        result = lzma_code(&stream, LZMA_FINISH);
        image.size = stream.total_out;
    }
    lzma_end(&stream);
    struct elf_file *mini =
        result == LZMA_STREAM_END ? elf_file_copy(buffer_slice(&image)) : nullptr;
    buffer_deinit(&image);
    return mini;
}
