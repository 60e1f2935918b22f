/* JSON, streamed into an output. Any bytes may be given as text: those that are not UTF-8 become
 * U+FFFD. Write errors are left in the output.
 *
 *     struct json json;
 *     json_init(&json, output, JSON_COMPACT);
 *     json_open_object(&json);
 *     json_number(json_key(&json, "samples"), 12);
 *     json_close_object(&json);
 *     json_finish(&json);
 */
#pragma once

#include "lib/base/output.h"

enum json_layout {
    JSON_COMPACT,
    JSON_INDENTED,
};

/* It must not move between json_init() and json_finish(). */
struct json {
    struct yajl_gen_t *generator;
    struct output *output;
    enum json_layout layout;
    struct buffer scratch;
};

void json_init(struct json *json, struct output *output, enum json_layout layout);

/* Ends the line and frees the emitter. The output stays open. */
void json_finish(struct json *json);

/* These nest at most 127 deep. */
void json_open_object(struct json *json);
void json_close_object(struct json *json);
void json_open_array(struct json *json);
void json_close_array(struct json *json);

/* Names the next value in an object. Returns `json`, to be passed to the call that writes it. */
struct json *json_key(struct json *json, const char *name);

void json_text(struct json *json, struct slice text);
void json_string(struct json *json, const char *string);
void json_number(struct json *json, uint64_t value);
void json_signed(struct json *json, int64_t value);
void json_bool(struct json *json, bool value);
void json_null(struct json *json);

/* `value` / 10^`scale`, exactly. */
void json_decimal(struct json *json, uint64_t value, unsigned scale);

/* To six significant digits or the nearest whole number, whichever is finer; null unless finite. */
void json_real(struct json *json, double value);

/* A value that is JSON already. It lets a part that recurs be encoded once. */
void json_encoded(struct json *json, struct slice value);

/* For a compact array that has an item already, and may get millions: returns where to append one
 * more, as JSON. */
static inline struct buffer *json_next_item(struct json *json)
{
    output_drain(json->output);
    buffer_add_byte(&json->output->buffer, ',');
    return &json->output->buffer;
}
