/* Reading a measureme file's pages. */
#include "collapse/measureme/pages.h"

#include <inttypes.h>

#include "lib/base/cursor.h"
#include "lib/base/interner.h"

enum {
    HEADER_SIZE = sizeof(struct measureme_header),
    EVENT_IDS_END = offsetof(struct measureme_event, thread),
};

static size_t event_size(const struct pages *pages)
{
    return 2 * pages->id_size + sizeof(struct measureme_event) - EVENT_IDS_END;
}

/* The file's own header comes first, and decides the version. */
static struct error *check_header(struct pages *pages, struct slice bytes,
                                  struct measureme_header expected)
{
    struct cursor cursor = cursor_over(bytes);
    struct slice magic = cursor_bytes(&cursor, sizeof expected.magic);
    uint32_t version = cursor_u32(&cursor);
    size_t id_size = version == MEASUREME_NARROW_VERSION ? sizeof(uint32_t) : sizeof(uint64_t);
    pages->id_size = pages->id_size ?: id_size;
    if (cursor.overrun || !slice_equal(magic, KEY_OF(expected.magic)) || id_size != pages->id_size)
        return error_new("the measureme data is damaged: its %.4s header is missing",
                         expected.magic);
    if (version != MEASUREME_VERSION && version != MEASUREME_NARROW_VERSION)
        return error_new("this is version %u of measureme's format; versions %d and %d can be read",
                         version, MEASUREME_NARROW_VERSION, MEASUREME_VERSION);
    return nullptr;
}

static struct error *read_into(struct pages *pages, struct buffer *buffer, size_t size)
{
    size_t got;
    TRY(input_read(pages->input, buffer_room(buffer, size), size, &got));
    buffer->size += got;
    pages->is_cut_short = got < size;
    return nullptr;
}

static struct error *read_event_page(struct pages *pages, size_t size)
{
    struct event_page page = {.size = size};
    struct error *error = nullptr;
    if (!input_defer(pages->input, size, &page.position)) {
        page.held = memory_new(size, 1);
        error = input_read(pages->input, page.held, size, &page.size);
        pages->is_cut_short = page.size < size;
    }
    ARRAY_PUSH(&pages->event_pages, page);
    pages->event_bytes += page.size;
    return error;
}

static struct error *read_all_pages(struct pages *pages)
{
    for (uint64_t position = HEADER_SIZE; !pages->is_cut_short;) {
        struct measureme_page page;
        size_t got;
        TRY(input_read(pages->input, &page, sizeof page, &got));
        if (got < sizeof page) {
            pages->is_cut_short = got > 0;
            break;
        }
        if (page.stream >= MEASUREME_STREAM_COUNT || page.size == 0 ||
            page.size > MEASUREME_MOST_PAGE_BYTES)
            return error_new("the measureme data is damaged: there is no page at byte %" PRIu64,
                             position);
        if (page.stream == MEASUREME_EVENTS)
            TRY(read_event_page(pages, page.size));
        else
            TRY(read_into(pages, page.stream == MEASUREME_INDEX ? &pages->index : &pages->strings,
                          page.size));
        position += sizeof page + page.size;
    }
    return nullptr;
}

struct error *pages_read(struct pages *pages, struct input *input)
{
    pages->input = input;
    TRY(read_into(pages, &pages->spare, HEADER_SIZE));
    TRY(check_header(pages, buffer_slice(&pages->spare), measureme_file_header()));
    TRY(read_all_pages(pages));
    if (pages->strings.size >= HEADER_SIZE)
        TRY(check_header(pages, buffer_slice(&pages->strings),
                         measureme_stream_header(MEASUREME_STRINGS)));
    if (pages->index.size >= HEADER_SIZE)
        TRY(check_header(pages, buffer_slice(&pages->index),
                         measureme_stream_header(MEASUREME_INDEX)));
    if (pages->event_bytes && pages->event_bytes % event_size(pages) != HEADER_SIZE)
        pages->is_cut_short = true;
    return nullptr;
}

/* Puts the last page that is left before the bytes in hand, since an event may lie across both. */
static struct error *turn_back(struct pages *pages)
{
    struct event_page page = pages->event_pages.items[--pages->event_pages.count];
    struct buffer joined = pages->spare;
    joined.size = 0;
    char *room = buffer_room(&joined, page.size);
    struct error *error = nullptr;
    if (page.held)
        memcpy(room, page.held, page.size);
    else
        error = input_read_at(pages->input, room, page.size, page.position);
    free(page.held);
    joined.size = page.size;
    buffer_add(&joined, buffer_slice(&pages->events));
    pages->spare = pages->events;
    pages->events = joined;
    return error;
}

/* Removes `size` bytes from the end of the event stream. They last until the next call. */
static struct error *take_bytes(struct pages *pages, size_t size, struct slice *bytes)
{
    while (pages->events.size < size)
        TRY(turn_back(pages));
    pages->events.size -= size;
    pages->event_bytes -= size;
    *bytes = (struct slice){pages->events.data + pages->events.size, size};
    return nullptr;
}

struct error *pages_take_event(struct pages *pages, struct measureme_event *event, bool *found)
{
    struct slice bytes;
    *found = false;
    if (pages->event_bytes < HEADER_SIZE)
        return nullptr;
    size_t fragment = (pages->event_bytes - HEADER_SIZE) % event_size(pages);
    if (fragment)
        TRY(take_bytes(pages, fragment, &bytes));
    if (pages->event_bytes == HEADER_SIZE) {
        TRY(take_bytes(pages, HEADER_SIZE, &bytes));
        return check_header(pages, bytes, measureme_stream_header(MEASUREME_EVENTS));
    }
    TRY(take_bytes(pages, event_size(pages), &bytes));
    struct cursor cursor = cursor_over(bytes);
    event->kind = cursor_number(&cursor, pages->id_size);
    event->id = cursor_number(&cursor, pages->id_size);
    memcpy((char *)event + EVENT_IDS_END, cursor.rest.data, cursor.rest.size);
    *found = true;
    return nullptr;
}

void pages_deinit(struct pages *pages)
{
    for (size_t i = 0; i < pages->event_pages.count; i++)
        free(pages->event_pages.items[i].held);
    ARRAY_FREE(&pages->event_pages);
    buffer_deinit(&pages->strings);
    buffer_deinit(&pages->index);
    buffer_deinit(&pages->events);
    buffer_deinit(&pages->spare);
}
