/* The JSON emitter, on yajl. */
#include "render/json.h"

#include <assert.h>
#include <math.h>
#include <yajl/yajl_gen.h>

#include "lib/base/text.h"

static void print(void *context, const char *bytes, size_t size)
{
    struct output *output = context;
    buffer_add(&output->buffer, (struct slice){bytes, size});
    output_drain(output);
}

/* yajl refuses only calls that are out of order, which no input can bring about. */
static void check([[maybe_unused]] yajl_gen_status status)
{
    assert(status == yajl_gen_status_ok);
}

void json_init(struct json *json, struct output *output, enum json_layout layout)
{
    *json = (struct json){yajl_gen_alloc(nullptr), output, layout};
    if (!json->generator)
        memory_exhausted();
    yajl_gen_config(json->generator, yajl_gen_print_callback, print, output);
    yajl_gen_config(json->generator, yajl_gen_beautify, layout == JSON_INDENTED);
    yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
}

void json_finish(struct json *json)
{
    if (json->layout == JSON_COMPACT) /* yajl ends an indented document itself */
        buffer_add_byte(&json->output->buffer, '\n');
    yajl_gen_free(json->generator);
    buffer_deinit(&json->scratch);
}

void json_open_object(struct json *json)
{
    check(yajl_gen_map_open(json->generator));
}

void json_close_object(struct json *json)
{
    check(yajl_gen_map_close(json->generator));
}

void json_open_array(struct json *json)
{
    check(yajl_gen_array_open(json->generator));
}

void json_close_array(struct json *json)
{
    check(yajl_gen_array_close(json->generator));
}

struct json *json_key(struct json *json, const char *name)
{
    json_string(json, name);
    return json;
}

static struct buffer *empty_scratch(struct json *json)
{
    json->scratch.size = 0;
    return &json->scratch;
}

void json_text(struct json *json, struct slice text)
{
    text_add_valid(empty_scratch(json), text);
    struct slice valid = buffer_slice(&json->scratch);
    check(yajl_gen_string(json->generator, (const unsigned char *)valid.data, valid.size));
}

void json_string(struct json *json, const char *string)
{
    json_text(json, slice_of(string));
}

void json_encoded(struct json *json, struct slice value)
{
    /* yajl takes a number as text, and copies it unread. */
    check(yajl_gen_number(json->generator, value.data, value.size));
}

void json_decimal(struct json *json, uint64_t value, unsigned scale)
{
    buffer_add_decimal(empty_scratch(json), value, scale);
    json_encoded(json, buffer_slice(&json->scratch));
}

void json_number(struct json *json, uint64_t value)
{
    json_decimal(json, value, 0);
}

void json_signed(struct json *json, int64_t value)
{
    check(yajl_gen_integer(json->generator, value));
}

void json_real(struct json *json, double value)
{
    if (!isfinite(value)) {
        json_null(json);
        return;
    }
    buffer_format(empty_scratch(json), fabs(value) < 1e5 ? "%.6g" : "%.0f", value);
    json_encoded(json, buffer_slice(&json->scratch));
}

void json_bool(struct json *json, bool value)
{
    check(yajl_gen_bool(json->generator, value));
}

void json_null(struct json *json)
{
    check(yajl_gen_null(json->generator));
}
