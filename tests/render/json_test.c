/* The JSON emitter. */
#include <criterion/criterion.h>
#include <math.h>

#include "render/json.h"

static struct output output;
static struct json json;

static void start(enum json_layout layout)
{
    output_init_memory(&output);
    json_init(&json, &output, layout);
}

static void expect_written(const char *expected)
{
    json_finish(&json);
    cr_assert_str_eq(buffer_string(&output.buffer), expected);
    output_discard(&output);
}

Test(json, keeps_any_bytes_valid_text)
{
    start(JSON_COMPACT);
    json_text(&json, SLICE("\"a\\b\"\n\0\x1b caf\xc3\xa9 \xff \xed\xa0\x80"));
    expect_written("\"\\\"a\\\\b\\\"\\n\\u0000\\u001B café � ���\"\n");
}

Test(json, writes_numbers_exactly)
{
    start(JSON_COMPACT);
    json_open_array(&json);
    json_number(&json, UINT64_MAX);
    json_signed(&json, INT64_MIN);
    json_decimal(&json, 1250, 3);
    json_real(&json, 1.0 / 3);
    json_real(&json, -12345678.25);
    json_real(&json, INFINITY);
    json_close_array(&json);
    expect_written("[18446744073709551615,-9223372036854775808,1.25,0.333333,-12345678,null]\n");
}

Test(json, indents_on_request)
{
    start(JSON_INDENTED);
    json_open_object(&json);
    json_bool(json_key(&json, "whole"), true);
    json_encoded(json_key(&json, "stack"), SLICE("[1,2]"));
    json_close_object(&json);
    expect_written("{\n  \"whole\": true,\n  \"stack\": [1,2]\n}\n");
}
