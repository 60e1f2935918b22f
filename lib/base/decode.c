/* Input filters over zlib, libzstd and iconv. */
#include "lib/base/decode.h"

#define ZLIB_CONST
#include <errno.h>
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

enum {
    PACKED_BLOCK = 128 << 10,
    PLAIN_BLOCK = 128 << 10,
    GZIP_WRAPPER = 16,     /* added to zlib's window bits */
    ZSTD_LONG_WINDOW = 30, /* bits; allows for `zstd --long` */
};

struct decoder {
    struct input_filter filter;
    const struct codec *codec;
    struct input source;
    struct slice ready; /* decoded into `plain` and not yet read */
    bool is_whole;      /* the source may end here */
    union {
        z_stream gzip;
        ZSTD_DStream *zstd;
        iconv_t utf16;
    };
    char plain[PLAIN_BLOCK];
};

struct codec {
    const char *name;
    struct slice signature;
    bool (*start)(struct decoder *decoder);
    /* Decodes some of `*packed` into `ready`. Returns nullptr, or what is wrong with the data. */
    const char *(*step)(struct decoder *decoder, struct slice *packed);
    void (*end)(struct decoder *decoder);
};

static bool start_gzip(struct decoder *decoder)
{
    return inflateInit2(&decoder->gzip, MAX_WBITS + GZIP_WRAPPER) == Z_OK;
}

static const char *step_gzip(struct decoder *decoder, struct slice *packed)
{
    z_stream *stream = &decoder->gzip;
    if (decoder->is_whole) /* files that were joined with cat */
        inflateReset(stream);
    stream->next_in = (const Bytef *)packed->data;
    stream->avail_in = (uInt)packed->size;
    stream->next_out = (Bytef *)decoder->plain;
    stream->avail_out = PLAIN_BLOCK;
    int status = inflate(stream, Z_NO_FLUSH);
    *packed = slice_skip(*packed, packed->size - stream->avail_in);
    decoder->ready = slice_between(decoder->plain, (char *)stream->next_out);
    decoder->is_whole = status == Z_STREAM_END;
    return status >= Z_OK || status == Z_BUF_ERROR ? nullptr : stream->msg ?: zError(status);
}

static void end_gzip(struct decoder *decoder)
{
    inflateEnd(&decoder->gzip);
}

static bool start_zstd(struct decoder *decoder)
{
    decoder->zstd = ZSTD_createDStream();
    if (decoder->zstd)
        ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, ZSTD_LONG_WINDOW);
    return decoder->zstd != nullptr;
}

static const char *step_zstd(struct decoder *decoder, struct slice *packed)
{
    ZSTD_inBuffer in = {packed->data, packed->size, 0};
    ZSTD_outBuffer out = {decoder->plain, PLAIN_BLOCK, 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
    *packed = slice_skip(*packed, in.pos);
    decoder->ready = (struct slice){decoder->plain, out.pos};
    decoder->is_whole = status == 0;
    return ZSTD_isError(status) ? ZSTD_getErrorName(status) : nullptr;
}

static void end_zstd(struct decoder *decoder)
{
    ZSTD_freeDStream(decoder->zstd);
}

static bool start_utf16(struct decoder *decoder)
{
    decoder->utf16 = iconv_open("UTF-8", "UTF-16");
    return decoder->utf16 != (iconv_t)-1;
}

static const char *step_utf16(struct decoder *decoder, struct slice *packed)
{
    char *out = decoder->plain;
    size_t room = PLAIN_BLOCK;
    size_t status = iconv(decoder->utf16, (char **)&packed->data, &packed->size, &out, &room);
    decoder->ready = slice_between(decoder->plain, out);
    decoder->is_whole = packed->size == 0;
    return status == (size_t)-1 && errno == EILSEQ ? "half of a surrogate pair" : nullptr;
}

static void end_utf16(struct decoder *decoder)
{
    iconv_close(decoder->utf16);
}

/* Compression comes first, since it may hold UTF-16. */
static const struct codec codecs[] = {
    {"gzip", {"\x1f\x8b", 2}, start_gzip, step_gzip, end_gzip},
    {"zstd", {"\x28\xb5\x2f\xfd", 4}, start_zstd, step_zstd, end_zstd},
    {"UTF-16", {"\xff\xfe", 2}, start_utf16, step_utf16, end_utf16},
    {"UTF-16", {"\xfe\xff", 2}, start_utf16, step_utf16, end_utf16},
};

/* Leaves `ready` empty only at the end. */
static struct error *decode_more(struct decoder *decoder)
{
    const char *name = decoder->codec->name;
    while (decoder->ready.size == 0) {
        struct slice packed;
        TRY(input_peek(&decoder->source, PACKED_BLOCK, &packed));
        if (packed.size == 0 && decoder->is_whole)
            return nullptr;
        size_t offered = packed.size;
        const char *fault = decoder->codec->step(decoder, &packed);
        if (fault)
            return error_new("the %s data is damaged: %s", name, fault);
        if (packed.size == offered && decoder->ready.size == 0 && !decoder->is_whole)
            return error_new("the %s data is cut short", name);
        input_consume(&decoder->source, offered - packed.size);
    }
    return nullptr;
}

static struct error *read_decoded(struct input_filter *filter, char *into, size_t size, size_t *got)
{
    struct decoder *decoder = (struct decoder *)filter;
    for (*got = 0; *got < size;) {
        TRY(decode_more(decoder));
        struct slice part = slice_take(decoder->ready, size - *got);
        if (part.size == 0)
            break;
        memcpy(into + *got, part.data, part.size);
        *got += part.size;
        decoder->ready = slice_skip(decoder->ready, part.size);
    }
    return nullptr;
}

static void close_decoder(struct input_filter *filter)
{
    struct decoder *decoder = (struct decoder *)filter;
    decoder->codec->end(decoder);
    input_close(&decoder->source);
    free(decoder);
}

static struct error *add_decoder(struct input *input, const struct codec *codec)
{
    struct decoder *decoder = memory_zeroed(1, sizeof *decoder);
    decoder->filter = (struct input_filter){read_decoded, close_decoder};
    decoder->codec = codec;
    if (!codec->start(decoder)) {
        struct error *error = error_system(errno, "cannot decode %s", codec->name);
        memory_rule_out_exhaustion();
        free(decoder);
        return error;
    }
    decoder->source = *input;
    *input = (struct input){.name = input->name, .fd = -1, .filter = &decoder->filter};
    return nullptr;
}

struct error *input_decode(struct input *input)
{
    struct slice head;
    for (const struct codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        TRY(input_peek(input, codec->signature.size, &head));
        if (slice_equal(head, codec->signature))
            TRY(add_decoder(input, codec));
    }
    struct slice mark = SLICE("\xef\xbb\xbf");
    TRY(input_peek(input, mark.size, &head));
    if (slice_equal(head, mark))
        input_consume(input, mark.size);
    return nullptr;
}
