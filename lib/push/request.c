/* Encoding a push request. */
#include "lib/push/request.h"

#include "lib/base/gzip.h"

#include "lib/format/push.pb-c.c" /* NOLINT(bugprone-suspicious-include): it is generated */

/* A version 4 UUID. */
static char *new_id(void)
{
    uint16_t bits[8];
    arc4random_buf(bits, sizeof bits);
    return memory_format("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", bits[0], bits[1], bits[2],
                         bits[3] & 0xfff, (bits[4] & 0x3fff) | 0x8000, bits[5], bits[6], bits[7]);
}

void push_request_add(struct buffer *out, const push_labels *labels, struct slice pprof)
{
    Push__Label *pairs = memory_new(labels->count, sizeof *pairs);
    Push__Series series = PUSH__SERIES__INIT;
    series.labels = memory_new(labels->count, sizeof *series.labels);
    for (size_t i = 0; i < labels->count; i++) {
        push__label__init(&pairs[i]);
        pairs[i].name = labels->items[i].name;
        pairs[i].value = labels->items[i].value;
        series.labels[series.n_labels++] = &pairs[i];
    }
    Push__Part part = PUSH__PART__INIT;
    part.pprof = (ProtobufCBinaryData){pprof.size, (uint8_t *)pprof.data};
    part.id = new_id();
    series.parts = (Push__Part *[]){&part};
    series.n_parts = 1;
    Push__Request request = PUSH__REQUEST__INIT;
    request.series = (Push__Series *[]){&series};
    request.n_series = 1;

    uint8_t *packed = memory_new(push__request__get_packed_size(&request), 1);
    gzip_add(out, (struct slice){(char *)packed, push__request__pack(&request, packed)});
    free(packed);
    free(part.id);
    free(series.labels);
    free(pairs);
}
