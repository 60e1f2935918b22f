/* Reads measureme's files: a program's spans, or those of `rustc -Zself-profile`. */
#include "collapse/reader.h"

#include "collapse/measureme/metadata.h"
#include "collapse/measureme/nesting.h"
#include "collapse/measureme/pages.h"
#include "collapse/measureme/string_table.h"
#include "lib/base/input_copy.h"
#include "lib/profile/amount.h"
#include "lib/profile/names.h"

struct kind {
    string_id name;
    bool is_chosen;  /* by the event filter */
    uint64_t points; /* a point is an instant or an integer */
};

struct span_reader {
    struct profile *profile;
    const char *filter;
    bool shows_arguments;
    struct pages pages;
    struct string_table strings;
    struct buffer text, whole;
    int32_t pid;
    uint64_t last_end, backwards;

    /* Each interner numbers the array after it, from 1. */
    struct interner kind_addresses, kind_names, label_keys, tids;
    ARRAY(uint32_t) kind_numbers;
    ARRAY(struct kind) kinds;
    ARRAY(frame_id) labels;
    ARRAY(struct nesting) threads;

    /* Of the last event, as the next is nearly always alike: */
    uint64_t kind_id;
    struct kind *kind;
    int32_t tid;
    struct nesting *thread;
};

static bool recognise(struct slice head)
{
    struct measureme_header header = measureme_file_header();
    return slice_starts_with(head, KEY_OF(header.magic)) && head.size >= sizeof header &&
           head.data[sizeof header - 1] == 0;
}

static struct error *find_kind(struct span_reader *reader, uint64_t id)
{
    if (reader->kind && reader->kind_id == id)
        return nullptr;
    uint64_t address = string_table_address(&reader->strings, id);
    uint32_t number = interner_add(&reader->kind_addresses, KEY_OF(address));
    if (number > reader->kind_numbers.count) {
        TRY(string_table_text(&reader->strings, address, STRING_LABEL, &reader->text));
        struct slice text = reader->text.size ? buffer_slice(&reader->text) : SLICE("unknown");
        ARRAY_PUSH(&reader->kind_numbers, interner_add(&reader->kind_names, text));
        if (reader->kind_numbers.items[number - 1] > reader->kinds.count)
            ARRAY_PUSH(
                &reader->kinds,
                (struct kind){name_verbatim(reader->profile, text),
                              reader->filter && slice_equal(text, slice_of(reader->filter))});
    }
    reader->kind_id = id;
    reader->kind = &reader->kinds.items[reader->kind_numbers.items[number - 1] - 1];
    return nullptr;
}

/* rustc gives these the label of the query that they serve, though they are not calls of it. */
static bool is_overhead(struct slice kind)
{
    static const char *const kinds[] = {"QueryBlocked", "IncrementalLoadResult",
                                        "IncrementalResultHashing"};
    return slice_is_one_of(kind, kinds, COUNT_OF(kinds));
}

/* Makes the label in `text` into "compile(main.c, -O2)", if it has arguments. */
static struct error *add_arguments(struct span_reader *reader, uint64_t address)
{
    TRY(string_table_text(&reader->strings, address, STRING_WHOLE, &reader->whole));
    struct slice rest = buffer_slice(&reader->whole);
    slice_split(&rest, MEASUREME_ARGUMENT);
    if (rest.size == 0)
        return nullptr;
    for (const char *before = "("; rest.size; before = ", ") {
        buffer_add_string(&reader->text, before);
        buffer_add(&reader->text, slice_split(&rest, MEASUREME_ARGUMENT));
    }
    buffer_add_byte(&reader->text, ')');
    return nullptr;
}

/* "typeck", "typeck [QueryBlocked]", or "[Query]" if the label was never written. */
static struct error *find_label(struct span_reader *reader, const struct kind *kind, uint64_t id,
                                frame_id *label)
{
    struct profile *profile = reader->profile;
    uint64_t key[] = {kind->name, string_table_address(&reader->strings, id)};
    uint32_t number = interner_add(&reader->label_keys, KEY_OF(key));
    if (number > reader->labels.count) {
        struct buffer *text = &reader->text;
        TRY(string_table_text(&reader->strings, key[1], STRING_LABEL, text));
        if (reader->shows_arguments && text->size)
            TRY(add_arguments(reader, key[1]));
        struct frame frame = {.flags = text->size ? 0 : FRAME_UNNAMED};
        struct slice kind_name = profile_string(profile, kind->name);
        if (text->size == 0 || is_overhead(kind_name))
            buffer_format(text, "%s[%s]", text->size ? " " : "", kind_name.data);
        frame.name = name_verbatim(profile, buffer_slice(text));
        ARRAY_PUSH(&reader->labels, profile_add_frame(profile, frame));
    }
    *label = reader->labels.items[number - 1];
    return nullptr;
}

static struct nesting *find_thread(struct span_reader *reader, int32_t tid)
{
    if (reader->thread && reader->tid == tid)
        return reader->thread;
    struct profile *profile = reader->profile;
    uint32_t number = interner_add(&reader->tids, KEY_OF(tid));
    if (number > reader->threads.count) {
        struct slice name = profile_fact(profile, FACT_COMMAND);
        struct nesting thread = {profile, profile_thread_root(profile, name, reader->pid, tid)};
        thread.thread = profile_add_thread(profile, name, reader->pid, tid);
        ARRAY_PUSH(&reader->threads, thread);
    }
    reader->tid = tid;
    return reader->thread = &reader->threads.items[number - 1];
}

static struct error *add_span(struct span_reader *reader, const struct kind *kind,
                              const struct measureme_event *event)
{
    struct span span = {measureme_first(event), measureme_second(event)};
    if (span.end < span.start) {
        reader->backwards++;
        return nullptr;
    }
    TRY(find_label(reader, kind, event->id, &span.frame));
    reader->last_end = MAX(reader->last_end, span.end);
    return nesting_add(find_thread(reader, (int32_t)event->thread), span);
}

/* Its stack is its label and then its arguments. An integer weighs its value, and an instant 1. */
static struct error *add_point(struct span_reader *reader, const struct measureme_event *event)
{
    struct profile *profile = reader->profile;
    uint64_t address = string_table_address(&reader->strings, event->id);
    TRY(string_table_text(&reader->strings, address, STRING_WHOLE, &reader->text));
    const struct nesting *thread = find_thread(reader, (int32_t)event->thread);
    node_id node = thread->root;
    struct slice rest = buffer_slice(&reader->text);
    size_t depth = 0;
    do {
        struct slice part = slice_split(&rest, MEASUREME_ARGUMENT);
        struct frame frame = {part.size ? name_verbatim(profile, part)
                                        : name_of_unknown(profile, part)};
        node = profile_child(profile, node, profile_add_frame(profile, frame));
        if (++depth > MOST_FRAMES)
            return error_new("an event's arguments pass the limit of 65,535 frames");
    } while (rest.size);
    bool is_integer = measureme_second(event) == MEASUREME_INTEGER;
    profile_add(profile, node, (struct tally){is_integer ? measureme_first(event) : 1, 1});
    if (!is_integer && profile->detail.timeline) /* an integer has no time */
        ARRAY_PUSH(&profile->timeline,
                   (struct moment){measureme_first(event), 1, node, thread->thread});
    return nullptr;
}

static struct error *add_events(struct span_reader *reader)
{
    for (;;) {
        struct measureme_event event;
        bool found;
        TRY(pages_take_event(&reader->pages, &event, &found));
        if (!found)
            return nullptr;
        TRY(find_kind(reader, event.kind));
        struct kind *kind = reader->kind;
        if (measureme_is_interval(&event)) {
            if (!reader->filter)
                TRY(add_span(reader, kind, &event));
        } else {
            kind->points++;
            if (kind->is_chosen)
                TRY(add_point(reader, &event));
        }
    }
}

/* Puts the timeline in order and on the calendar, where other files' events line up with it. */
static void finish_timeline(struct profile *profile)
{
    bool is_time = profile->facts.unit == UNIT_NANOSECONDS;
    struct moment *moments = profile->timeline.items;
    for (size_t i = 0, j = profile->timeline.count; i + 1 < j; i++) {
        struct moment moment = moments[i];
        moments[i] = moments[--j];
        moments[j] = moment;
    }
    for (size_t i = 0; i < profile->timeline.count; i++)
        moments[i].time = is_time ? moments[i].time + MAX(profile->facts.start, 1) : 0;
}

static void note_count(struct profile *profile, uint64_t count, const char *what)
{
    struct buffer number = {0};
    amount_add_count(&number, count);
    if (count)
        profile_note(profile, false, "%s: %s", what, buffer_string(&number));
    buffer_deinit(&number);
}

/* Notes the instants and integers, which are read only on request. */
static struct error *describe_points(struct span_reader *reader)
{
    struct profile *profile = reader->profile;
    struct buffer list = {0};
    for (size_t i = 0; i < reader->kinds.count; i++) {
        const struct kind *kind = &reader->kinds.items[i];
        if (!kind->points)
            continue;
        buffer_format(&list, "%s%s (", list.size ? ", " : "",
                      profile_string(profile, kind->name).data);
        amount_add_count(&list, kind->points);
        buffer_add_byte(&list, ')');
    }
    struct error *error = nullptr;
    if (reader->filter && profile_is_empty(profile))
        error = error_new("--event-filter: no instant or integer events are of the kind '%s'; "
                          "there are: %s",
                          reader->filter, list.size ? buffer_string(&list) : "none");
    else if (!reader->filter && list.size)
        profile_note(profile, false,
                     "kept the spans and left out the events %s; --event-filter chooses one kind",
                     buffer_string(&list));
    buffer_deinit(&list);
    return error;
}

static struct error *read_streams(struct span_reader *reader)
{
    struct profile *profile = reader->profile;
    struct pages *pages = &reader->pages;
    string_table_init(&reader->strings, pages);
    uint64_t metadata = string_table_address(&reader->strings, MEASUREME_METADATA_ID);
    TRY(string_table_text(&reader->strings, metadata, STRING_WHOLE, &reader->text));
    reader->pid = metadata_read(&reader->text, profile);
    profile_set_fact(profile, FACT_RECORDER, SLICE("measureme"));
    profile->facts.has_samples = true;

    struct error *error = add_events(reader);
    uint64_t overlaps = 0;
    for (size_t i = 0; i < reader->threads.count; i++) {
        nesting_finish(&reader->threads.items[i]);
        overlaps += reader->threads.items[i].overlaps;
    }
    TRY(error);
    finish_timeline(profile);
    if (reader->filter) {
        profile_set_fact(profile, FACT_EVENT, slice_of(reader->filter));
        profile->facts.unit = UNIT_EVENTS;
        profile->facts.wall_clock = false;
    } else {
        profile->facts.duration = profile->facts.unit == UNIT_NANOSECONDS ? reader->last_end : 0;
        profile->facts.spans = true;
    }
    note_count(profile, overlaps, "spans that overlap the next, and were cut off where it starts");
    note_count(profile, reader->backwards, "spans that end before they start, and were left out");
    if (pages->is_cut_short || !metadata) {
        profile_set_fact(profile, FACT_PARTIAL, SLICE("the file was not finished"));
        profile_note(profile, false, "the file was not finished: spans or names may be missing");
    }
    return describe_points(reader) ?: profile_check(profile);
}

static struct error *read_spans(struct input *input, const struct read_options *options,
                                struct profile *profile)
{
    struct span_reader reader = {profile, options->event_filter, options->span_arguments};
    if (reader.filter && strcmp(reader.filter, MEASUREME_WALL_TIME) == 0)
        reader.filter = nullptr;
    struct error *error = pages_read(&reader.pages, input) ?: read_streams(&reader);
    pages_deinit(&reader.pages);
    string_table_deinit(&reader.strings);
    buffer_deinit(&reader.text);
    buffer_deinit(&reader.whole);
    interner_deinit(&reader.kind_addresses);
    interner_deinit(&reader.kind_names);
    interner_deinit(&reader.label_keys);
    interner_deinit(&reader.tids);
    ARRAY_FREE(&reader.kind_numbers);
    ARRAY_FREE(&reader.kinds);
    ARRAY_FREE(&reader.labels);
    ARRAY_FREE(&reader.threads);
    return error;
}

/* Events are read last first, so those of a stream must be kept somewhere until it ends. */
static struct error *read_measureme(struct input *input, const struct read_options *options,
                                    struct profile *profile)
{
    constexpr size_t most_in_memory = 4 << 20;
    struct slice head = {0};
    if (!input->size)
        TRY(input_peek(input, most_in_memory, &head));
    if (head.size < most_in_memory || !recognise(head))
        return read_spans(input, options, profile);
    struct input copy;
    TRY(input_copy_rest(input, &copy));
    struct error *error = read_spans(&copy, options, profile);
    input_close(&copy);
    return error;
}

const struct reader measureme_reader = {"measureme", recognise, read_measureme};
