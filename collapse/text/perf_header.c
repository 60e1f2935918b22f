/* Splitting the first line of a perf record into its fields. */
#include "collapse/text/perf_header.h"

#include "lib/base/digits.h"
#include "lib/profile/profile.h"

/* Where nothing else tells two numbers apart, the widths that perf pads them to do. These count the
 * blank before the field. */
enum {
    PERIOD_WIDTH = 11,
    ADDRESS_WIDTH = 17,
};

enum {
    SHORTEST_ADDRESS = 4,
    MICROSECOND_PLACES = 6,
    NANOSECOND_PLACES = 9,
};

/* Takes digits off the end of `*text`, where the last counts `unit`, and adds them to `*sum`.
 * Returns how many there are. */
static size_t take_last_number(struct slice *text, uint64_t unit, uint64_t *sum)
{
    size_t size = text->size;
    for (; text->size && byte_is_digit(text->data[text->size - 1], 10); unit *= 10)
        *sum += unit * (uint64_t)(text->data[--text->size] - '0');
    return size - text->size;
}

/* Returns how many decimal places there are in the time that ends at `colon`; 0 if it is none. */
static size_t split_at_colon(struct slice line, const char *colon, struct perf_header *header)
{
    struct slice task = slice_between(line.data, colon);
    uint64_t time = 0;
    size_t places = take_last_number(&task, 1, &time);
    if (places == 0 || places > NANOSECOND_PLACES || !slice_strip_suffix(&task, SLICE(".")))
        return 0;
    for (size_t place = places; place < NANOSECOND_PLACES; place++)
        time *= 10;
    if (!take_last_number(&task, 1000000000, &time) ||
        (task.size && !byte_is_blank(task.data[task.size - 1])))
        return 0;
    *header = (struct perf_header){task, time, slice_between(colon + 1, slice_end(line))};
    return places;
}

bool perf_split_at_time(struct slice line, struct perf_header *header)
{
    /* A name such as "v 1.2: io" gives way to a later time with all its places. */
    size_t places = 0;
    const char *end = slice_end(line), *colon = line.data;
    for (; places < MICROSECOND_PLACES && (colon = memchr(colon, ':', (size_t)(end - colon)));
         colon++) {
        if (colon + 1 == end || byte_is_blank(colon[1]))
            places = split_at_colon(line, colon, header) ?: places;
    }
    return places > 0;
}

/* The period belongs with the rest, although it comes before `event`. So does the padding, which
 * tells a period from an address. */
static void split_before(struct slice line, const char *event, struct perf_header *header)
{
    struct slice task = slice_trim_end(slice_between(line.data, event)), before = task;
    struct slice word = slice_take_last_word(&before);
    before = slice_trim_end(before);
    bool is_wide = (size_t)(slice_end(word) - slice_end(before)) + !before.size >= PERIOD_WIDTH;
    if (slice_is_digits(word, 10) && is_wide)
        task = before;
    *header = (struct perf_header){task, 0, slice_between(slice_end(task), slice_end(line))};
}

bool perf_event_has_parts(struct slice event)
{
    slice_strip_suffix(&event, SLICE(":"));
    return memchr(event.data, ':', event.size) != nullptr;
}

/* A name such as "tmux: server" has a colon too, but only a tracepoint is followed by free text. */
static bool may_be_event(struct slice word, struct slice rest)
{
    struct slice next = slice_take_word(&rest);
    return perf_event_has_parts(word) || next.size == 0 ||
           (next.size >= SHORTEST_ADDRESS && slice_is_digits(next, 16));
}

bool perf_split_at_event(struct slice line, struct perf_header *header)
{
    struct slice rest = line, event = {0};
    for (bool follows_number = false; rest.size;) {
        struct slice word = slice_take_word(&rest);
        if (slice_ends_with(word, SLICE(":"))) {
            if (follows_number || (!event.size && may_be_event(word, rest)))
                event = word;
            if (follows_number)
                break;
        }
        slice_strip_suffix(&word, SLICE("]"));
        follows_number = word.size && byte_is_digit(word.data[word.size - 1], 10);
    }
    if (event.size)
        split_before(line, event.data, header);
    return event.size > 0;
}

void perf_split_bare(struct slice line, struct perf_header *header)
{
    struct slice location = perf_find_location(line);
    split_before(line, location.size ? location.data : slice_end(line), header);
}

/* A task that is exiting has the id -1. */
static bool parse_id(struct slice text, int32_t *id)
{
    uint64_t number;
    if (slice_equal(text, SLICE("-1")))
        *id = -1;
    else if (slice_to_number(text, &number) && number <= UINT32_MAX)
        *id = (int32_t)number;
    else
        return false;
    return true;
}

static bool parse_ids(struct slice word, struct perf_task *task)
{
    const char *slash = memchr(word.data, '/', word.size);
    if (!slash)
        return parse_id(word, &task->tid);
    struct perf_task both = *task;
    if (!parse_id(slice_split(&word, '/'), &both.pid) || !parse_id(word, &both.tid))
        return false;
    *task = both;
    return true;
}

static bool is_cpu(struct slice word)
{
    return slice_strip_prefix(&word, SLICE("[")) && slice_strip_suffix(&word, SLICE("]")) &&
           word.size >= 3 && (slice_is_digits(word, 10) || slice_equal(word, SLICE("-01")));
}

/* Fields that `-F +misc` and `-F +tod` put between the CPU and the time. */
static bool is_extra(struct slice word)
{
    bool is_mode = word.size <= 3;
    for (size_t i = 0; is_mode && i < word.size; i++)
        is_mode = strchr("KUHGgMESp", word.data[i]) != nullptr;
    bool is_clock = word.size >= 8 && word.data[2] == ':' && word.data[5] == ':';
    bool is_date = word.size == 10 && word.data[4] == '-' && word.data[7] == '-';
    return word.size && (is_mode || ((is_clock || is_date) && byte_is_digit(word.data[0], 10)));
}

struct perf_task perf_parse_task(struct slice text)
{
    struct perf_task task = {text, TASK_UNKNOWN, TASK_UNKNOWN};
    struct slice word = slice_take_last_word(&text);
    while (is_extra(word))
        word = slice_take_last_word(&text);
    if (is_cpu(word)) {
        task.name = text;
        word = slice_take_last_word(&text);
    }
    if (parse_ids(word, &task))
        task.name = text;
    task.name = slice_trim(task.name);
    return task;
}

struct perf_measure perf_parse_measure(struct slice rest)
{
    struct perf_measure measure = {.event = SLICE(""), .period = 1, .payload = rest};
    struct slice word = slice_take_word(&rest);
    size_t width = (size_t)(slice_end(word) - measure.payload.data);
    if (slice_is_digits(word, 10)) {
        struct slice number = word, after_number = rest;
        word = slice_take_word(&rest);
        /* An address may have no letters, too. */
        if (width < ADDRESS_WIDTH || word.size == 0 || slice_ends_with(word, SLICE(":"))) {
            measure.has_period = true;
            measure.too_large = !slice_to_number(number, &measure.period);
            measure.payload = after_number;
        }
    }
    if (slice_strip_suffix(&word, SLICE(":"))) {
        measure.event = word;
        measure.payload = rest;
    }
    return measure;
}

/* Such fields as insn, iregs and brstack are printed after the location. */
static struct slice without_later_fields(struct slice location)
{
    static const char *const labels[] = {" ilen: ", " insn: ", " ABI:"};
    if (LIKELY(slice_ends_with(slice_trim_end(location), SLICE(")"))))
        return location;
    const char *module = slice_find(location, SLICE(" (/")) ?: slice_find(location, SLICE(" (["));
    const char *close = slice_find_last(location, ')');
    if (module && close && close > module)
        return slice_between(location.data, close + 1);
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        location = slice_between(location.data,
                                 slice_find(location, slice_of(labels[i])) ?: slice_end(location));
    return location;
}

struct slice perf_find_location(struct slice payload)
{
    /* The last address is the code's: `-F +addr` prints another before it. */
    struct slice location = SLICE("");
    for (struct slice rest = payload; rest.size;) {
        const char *field = rest.data;
        struct slice word = slice_take_word(&rest);
        bool is_wide = (size_t)(slice_end(word) - field) >= ADDRESS_WIDTH;
        bool is_whole_payload = field == payload.data && slice_find(rest, SLICE(" (")) &&
                                slice_ends_with(slice_trim_end(rest), SLICE(")"));
        if ((is_wide || is_whole_payload) && slice_is_digits(word, 16))
            location = slice_between(word.data, slice_end(payload));
    }
    return without_later_fields(location);
}
