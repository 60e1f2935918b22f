/* Recording an event: the path that takes no lock. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cflame/spans_clock.h"
#include "lib/cflame/spans_recording.h"
#include "lib/cflame/spans_text.h"
#include "lib/format/measureme.h"

static inline uint64_t now(void)
{
    return spans_ticks(atomic_load_explicit(&spans_count_cycles, memory_order_relaxed));
}

uint64_t cflame_spans_now(void)
{
    return now();
}

static inline void add_event(const struct cflame_span *span, enum spans_event_type type,
                             uint64_t end)
{
    struct spans_buffer *buffer = spans_own_buffer;
    uint32_t count =
        buffer ? atomic_load_explicit(&buffer->count, memory_order_relaxed) : SPANS_BUFFER_EVENTS;
    if (__builtin_expect(count == SPANS_BUFFER_EVENTS, 0)) {
        buffer = spans_renew_buffer();
        count = 0;
        if (!buffer) {
            free(span->arguments);
            return;
        }
    }
    buffer->events[count] = (struct spans_event){span->kind,  span->label, span->recording, type,
                                                 span->start, end,         span->arguments};
    atomic_store_explicit(&buffer->count, count + 1, memory_order_release);
}

void cflame_spans_add_interval(const struct cflame_span *span)
{
    add_event(span, SPANS_INTERVAL, now());
}

void cflame_spans_add_argument(struct cflame_span *span, const char *text)
{
    int host_errno = errno;
    struct spans_text printable;
    spans_text_set(&printable, text);
    size_t size = span->arguments ? strlen(span->arguments) : 0;
    char *arguments = realloc(span->arguments, size + 1 + printable.size + 1);
    if (arguments) {
        arguments[size] = MEASUREME_ARGUMENT;
        memcpy(arguments + size + 1, printable.bytes, printable.size + 1);
        span->arguments = arguments;
    } else {
        spans_fail(ENOMEM);
    }
    errno = host_errno;
}

static void add_point(struct cflame_span *point, enum spans_event_type type,
                      const char *const *arguments)
{
    if (!point->recording)
        return;
    for (; arguments && *arguments; arguments++)
        cflame_spans_add_argument(point, *arguments);
    add_event(point, type, 0);
}

void cflame_instant(cflame_string kind, cflame_string label, const char *const *arguments)
{
    struct cflame_span point = cflame_span_begin(kind, label);
    add_point(&point, SPANS_INSTANT, arguments);
}

void cflame_integer(cflame_string kind, cflame_string label, uint64_t value,
                    const char *const *arguments)
{
    struct cflame_span point = {kind, label, CFLAME_RECORDING_, value};
    add_point(&point, SPANS_INTEGER, arguments);
}
