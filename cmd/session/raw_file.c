/* The file of --save-raw. */
#include "cmd/session/raw_file.h"

struct error *raw_file_open(struct raw_file *file, const char *path, unsigned level)
{
    TRY(output_open(&file->output, path, 0600));
    file->is_open = true;
    if (level) {
        file->compressor = ZSTD_createCCtx();
        if (!file->compressor)
            memory_exhausted();
        ZSTD_CCtx_setParameter(file->compressor, ZSTD_c_compressionLevel, (int)level);
    }
    return nullptr;
}

static void compress(struct raw_file *file, struct slice bytes, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    size_t unflushed;
    do {
        ZSTD_outBuffer out = {buffer_room(&file->output.buffer, OUTPUT_BLOCK), OUTPUT_BLOCK, 0};
        unflushed = ZSTD_compressStream2(file->compressor, &out, &in, directive);
        if (ZSTD_isError(unflushed)) /* it has no other way to fail */
            memory_exhausted();
        file->output.buffer.size += out.pos;
        output_drain(&file->output);
    } while (directive == ZSTD_e_end ? unflushed > 0 : in.pos < in.size);
}

void raw_file_write(struct raw_file *file, struct slice bytes)
{
    if (file->compressor)
        compress(file, bytes, ZSTD_e_continue);
    else if (file->is_open)
        output_write(&file->output, bytes);
}

struct error *raw_file_commit(struct raw_file *file)
{
    if (!file->is_open)
        return nullptr;
    if (file->compressor)
        compress(file, SLICE(""), ZSTD_e_end);
    file->is_open = false;
    return output_commit(&file->output);
}

void raw_file_deinit(struct raw_file *file)
{
    if (file->is_open)
        output_discard(&file->output);
    ZSTD_freeCCtx(file->compressor);
}
