/* Pyroscope's names and labels. */
#include "cmd/session/series.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#include "lib/base/text.h"

enum {
    OWN_LABELS = 5 /* __name__, __delta__, service_name, host and thread_name */
};

static bool is_name_character(char byte)
{
    return isalnum((uint8_t)byte) || byte == '_';
}

static struct slice name_in(const char *word)
{
    return (struct slice){word, strcspn(word, "=")};
}

static bool is_valid_text(struct slice text)
{
    struct buffer valid = {0};
    text_add_valid(&valid, text);
    bool is_same = slice_equal(buffer_slice(&valid), text);
    buffer_deinit(&valid);
    return is_same;
}

static struct error *check_label(const char *word)
{
    struct slice name = name_in(word), value = slice_skip(slice_of(word), name.size + 1);
    if (name.size == 0 || value.size == 0)
        return error_new("'%s' is not KEY=VALUE", word);
    if (name.size > PUSH_LONGEST_LABEL_NAME || value.size > PUSH_LONGEST_LABEL_VALUE)
        return error_new("the server takes at most %d bytes of a key and %d of a value",
                         PUSH_LONGEST_LABEL_NAME, PUSH_LONGEST_LABEL_VALUE);
    bool is_name = !isdigit((uint8_t)word[0]) && !slice_starts_with(name, SLICE("__"));
    for (size_t i = 0; i < name.size; i++)
        is_name &= is_name_character(word[i]) || word[i] == '.';
    if (!is_name)
        return error_new("the key '%.*s' must be letters, digits, '_' and '.', and start with "
                         "neither a digit nor '__'",
                         SLICE_ARGS(name));
    if (!is_valid_text(value))
        return error_new("the value of '%.*s' is not valid UTF-8", SLICE_ARGS(name));
    return nullptr;
}

struct error *series_check_labels(const string_list *words)
{
    if (words->count > PUSH_MOST_LABELS - OWN_LABELS)
        return error_new("the server has room for at most %d", PUSH_MOST_LABELS - OWN_LABELS);
    for (size_t i = 0; i < words->count; i++) {
        TRY(check_label(words->items[i]));
        struct slice name = name_in(words->items[i]);
        for (size_t j = 0; j < i; j++)
            if (slice_equal(name, name_in(words->items[j])))
                return error_new("'%.*s' is given twice", SLICE_ARGS(name));
    }
    return nullptr;
}

/* The first value for a name stands. */
static void add_label(push_labels *labels, struct slice name, struct slice value)
{
    for (size_t i = 0; i < labels->count; i++)
        if (slice_equal(slice_of(labels->items[i].name), name))
            return;
    struct buffer valid = {0};
    text_add_valid(&valid, value);
    ARRAY_PUSH(labels,
               (struct push_label){memory_format("%.*s", SLICE_ARGS(name)), buffer_string(&valid)});
}

/* The command may go on with arguments or a PID, as in "nginx (812)". */
static struct slice service_of(const struct profile *profile)
{
    struct slice command = profile_fact(profile, FACT_COMMAND);
    if (slice_starts_with(command, SLICE("all CPUs")))
        return SLICE("system");
    struct slice program = slice_take(slice_base_name(slice_split(&command, ' ')), NAME_MAX);
    return program.size ? program : SLICE("unknown_service");
}

/* The server joins the name, type and unit with ':' into an id, and refuses '-' in a type. */
static char *type_of_event(struct slice event)
{
    char *type = memory_format("%.*s", SLICE_ARGS(event.size ? event : SLICE("events")));
    for (char *byte = type; *byte; byte++)
        if (!is_name_character(*byte))
            *byte = '_';
    return type;
}

/* Returns the value for __name__. Only the first two have a page of their own in Grafana. */
static const char *choose_type(struct series *series, const struct profile *profile)
{
    const struct facts *facts = &profile->facts;
    if (facts->unit == UNIT_NANOSECONDS) {
        bool is_elapsed = facts->wall_clock || facts->spans;
        series->type = memory_copy_string(is_elapsed ? "wall" : "cpu");
        series->unit = "nanoseconds";
        return is_elapsed ? "wall" : "process_cpu";
    }
    bool is_event = facts->unit == UNIT_EVENTS || facts->unit == UNIT_BYTES;
    series->type = type_of_event(is_event ? profile_fact(profile, FACT_EVENT) : SLICE("samples"));
    series->unit = facts->unit == UNIT_BYTES ? "bytes" : "count";
    return "profile";
}

void series_init(struct series *series, const struct profile *profile, const string_list *words)
{
    *series = (struct series){0};
    add_label(&series->labels, SLICE("__name__"), slice_of(choose_type(series, profile)));
    add_label(&series->labels, SLICE("__delta__"), SLICE("false")); /* values are not cumulative */
    for (size_t i = 0; i < words->count; i++) {
        struct slice name = name_in(words->items[i]);
        add_label(&series->labels, name, slice_of(words->items[i] + name.size + 1));
    }
    add_label(&series->labels, SLICE("service_name"), service_of(profile));
    char host[256] = "";
    if (gethostname(host, sizeof host - 1) == 0 && host[0])
        add_label(&series->labels, SLICE("host"), slice_of(host));
}

void series_deinit(struct series *series)
{
    for (size_t i = 0; i < series->labels.count; i++) {
        free(series->labels.items[i].name);
        free(series->labels.items[i].value);
    }
    ARRAY_FREE(&series->labels);
    free(series->type);
}
