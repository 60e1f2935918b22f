/* From measureme's metadata to a profile's facts. */
#include "collapse/measureme/metadata.h"

#include <yajl/yajl_tree.h>

#include "lib/format/measureme.h"

/* Far more than real metadata has. yajl frees a tree by recursion. */
static constexpr size_t MOST_BRACKETS = 1000;

static bool may_be_too_deep(struct slice json)
{
    size_t brackets = 0;
    for (size_t i = 0; i < json.size; i++)
        brackets += json.data[i] == '[' || json.data[i] == '{';
    return brackets > MOST_BRACKETS;
}

/* measureme escapes the command as Rust does, and JSON has neither \' nor \u{e9}. */
static void drop_rust_escapes(struct buffer *json)
{
    struct slice rest = buffer_slice(json);
    json->size = 0;
    while (rest.size) {
        if (slice_starts_with(rest, SLICE("\\'")) || slice_starts_with(rest, SLICE("\\u{")))
            rest = slice_skip(rest, 1);
        struct slice piece = slice_take(rest, rest.data[0] == '\\' ? 2 : 1);
        memmove(json->data + json->size, piece.data, piece.size);
        json->size += piece.size;
        rest = slice_skip(rest, piece.size);
    }
}

static const char *text_at(yajl_val root, const char *key, const char *inner_key)
{
    yajl_val value = yajl_tree_get(root, (const char *[]){key, inner_key, nullptr}, yajl_t_string);
    return value ? value->u.string : "";
}

static long long number_at(yajl_val root, const char *key)
{
    yajl_val value = yajl_tree_get(root, (const char *[]){key, nullptr}, yajl_t_number);
    return YAJL_IS_INTEGER(value) ? MAX(YAJL_GET_INTEGER(value), 0) : 0;
}

int32_t metadata_read(struct buffer *json, struct profile *profile)
{
    drop_rust_escapes(json);
    yajl_val root = may_be_too_deep(buffer_slice(json))
                        ? nullptr
                        : yajl_tree_parse(buffer_string(json), nullptr, 0);
    struct slice command = slice_of(text_at(root, "cmd", nullptr));
    const char *counter = text_at(root, "counter", "name");
    bool is_time = !*counter || strcmp(counter, MEASUREME_WALL_TIME) == 0;
    long long pid = number_at(root, "process_id");

    profile_set_fact(profile, FACT_COMMAND, slice_base_name(slice_split(&command, ' ')));
    profile_set_fact(profile, FACT_EVENT, slice_of(is_time ? MEASUREME_WALL_TIME : counter));
    profile->facts.unit = is_time ? UNIT_NANOSECONDS : UNIT_EVENTS;
    profile->facts.wall_clock = is_time;
    profile->facts.start = (uint64_t)number_at(root, "start_time");
    yajl_tree_free(root);
    return pid > 0 && pid <= INT32_MAX ? (int32_t)pid : TASK_UNKNOWN;
}
