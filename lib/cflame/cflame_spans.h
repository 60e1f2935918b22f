/* Spans: a program says what it is doing, and when. They are written in version 9 of measureme's
 * format, which every cflame command reads. For C and C++, with gcc or clang.
 *
 *     cflame_spans_start("run.mm_profdata", NULL);
 *     {
 *         CFLAME_SCOPE("parse");
 *         ...
 *     }
 *     int error = cflame_spans_stop();
 *
 * A process makes one recording at a time. Any thread may call any function, but not from a signal
 * handler. None changes errno or is a cancellation point. Those that return an int return 0 or an
 * errno value.
 *
 * A thread records into a buffer of its own, with no lock. After 4,096 events, and when it ends, it
 * takes a lock and hands them to the file.
 *
 * With CFLAME_NO_SPANS defined, all of this compiles to nothing and needs no library. */
#ifndef CFLAME_SPANS_H
#define CFLAME_SPANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#define CFLAME_CONSTANT_TEXT_ constexpr const char *
#else
#define CFLAME_CONSTANT_TEXT_ const char *const
#endif

/* The id of a name. It is valid for the life of the process and of its forks, in every recording,
 * and can be made before the first. 0 is no name.
 *
 * In all text, a byte that is not UTF-8 becomes '?', and a control character a space. */
typedef uint32_t cflame_string;

enum {
    CFLAME_MOST_TEXT_BYTES = 4096 /* of a name or an argument; longer text is cut */
};

/* Zero it and set `size`. */
struct cflame_spans_options {
    size_t size;         /* sizeof(struct cflame_spans_options) */
    const char *command; /* for the file's metadata; NULL gives the program's name alone */
    bool system_clock;   /* call clock_gettime even where the cycle counter would do */
};

/* A span that has begun. Its label may be changed until it ends; the rest is private. */
struct cflame_span {
    cflame_string kind, label;
    uint32_t recording;
    uint64_t start;
    char *arguments;
};

#ifndef CFLAME_NO_SPANS
#pragma GCC visibility push(default)

/* Starts recording to `path`, which is replaced, or made for its owner alone. `options` may be
 * NULL. Fails with EALREADY during a recording. The first call takes 5 ms to time the cycle
 * counter.
 *
 * A child of fork() does not record until it starts a file of its own. */
int cflame_spans_start(const char *path, const struct cflame_spans_options *options);

/* Writes the events that all threads have finished, so that they outlive even a SIGKILL. Returns
 * the recording's first error, such as ENOSPC; nothing is recorded after one. */
int cflame_spans_flush(void);

/* Flushes and closes the file, as exit() does too. Spans that are still open are left out. With no
 * recording, this and cflame_spans_flush() do nothing. */
int cflame_spans_stop(void);

/* Pauses or resumes the recording. A span is recorded if it began while that was not paused. */
void cflame_spans_pause(bool paused);

/* Returns the same id for the same text, which is copied and kept for good. It takes a lock, so
 * keep the id. Returns 0 if memory or the 100 million ids have run out. */
cflame_string cflame_intern(const char *text);

/* Returns the first of `count` consecutive ids, which events can use before they have names, or 0
 * if there are not so many left. */
cflame_string cflame_reserve(uint32_t count);

/* Gives one name to `count` reserved ids from `first` on. An id's last name holds for the whole
 * file. Fails with EINVAL unless all the ids came from cflame_reserve(). */
int cflame_name(cflame_string first, uint32_t count, const char *text);

/* Records that something happened now. `arguments` is NULL or a list that ends with NULL. */
void cflame_instant(cflame_string kind, cflame_string label, const char *const *arguments);

/* Records a number, such as a size. The format gives it no time, and 48 bits: a larger value is
 * recorded as 2^48 - 1. */
void cflame_integer(cflame_string kind, cflame_string label, uint64_t value,
                    const char *const *arguments);

/* Private: what the inline functions call while recording. */
uint64_t cflame_spans_now(void);
void cflame_spans_add_argument(struct cflame_span *span, const char *text);
void cflame_spans_add_interval(const struct cflame_span *span);
extern uint32_t cflame_spans_recording; /* the number of the one that takes events now, or 0 */
#define CFLAME_RECORDING_ __atomic_load_n(&cflame_spans_recording, __ATOMIC_RELAXED)

#pragma GCC visibility pop
#else

/* It leaves the operands unevaluated, and their variables used. */
#define CFLAME_NOTHING_(type, ...)                                                                 \
    __extension__({                                                                                \
        (void)sizeof(cflame_ignore_(0, __VA_ARGS__));                                              \
        (type)0;                                                                                   \
    })
int cflame_ignore_(int first, ...);

#define cflame_spans_start(...) CFLAME_NOTHING_(int, __VA_ARGS__)
#define cflame_spans_flush() CFLAME_NOTHING_(int, 0)
#define cflame_spans_stop() CFLAME_NOTHING_(int, 0)
#define cflame_spans_pause(...) CFLAME_NOTHING_(void, __VA_ARGS__)
#define cflame_intern(...) CFLAME_NOTHING_(cflame_string, __VA_ARGS__)
#define cflame_reserve(...) CFLAME_NOTHING_(cflame_string, __VA_ARGS__)
#define cflame_name(...) CFLAME_NOTHING_(int, __VA_ARGS__)
#define cflame_instant(...) CFLAME_NOTHING_(void, __VA_ARGS__)
#define cflame_integer(...) CFLAME_NOTHING_(void, __VA_ARGS__)
#define cflame_spans_now() 0
#define cflame_spans_add_argument(...) CFLAME_NOTHING_(void, __VA_ARGS__)
#define cflame_spans_add_interval(...) CFLAME_NOTHING_(void, __VA_ARGS__)
#define CFLAME_RECORDING_ 0u

#endif

/* Says whether events are being recorded, so that work on their arguments can be skipped. */
static inline bool cflame_spans_are_on(void)
{
    return CFLAME_RECORDING_ != 0;
}

/* `kind` is a category, and `label` becomes the frame's name. */
static inline struct cflame_span cflame_span_begin(cflame_string kind, cflame_string label)
{
    struct cflame_span span = {kind, label, CFLAME_RECORDING_, 0, NULL};
    if (span.recording)
        span.start = cflame_spans_now();
    return span;
}

/* Adds a copy of `text` to the span's arguments. Unlike a name, it is freed once written. */
static inline void cflame_span_argument(struct cflame_span *span, const char *text)
{
    if (span->recording)
        cflame_spans_add_argument(span, text);
}

/* Records the span on the calling thread. Ending it again does nothing. */
static inline void cflame_span_end(struct cflame_span *span)
{
    if (span->recording) {
        struct cflame_span copy = *span; /* so that the span itself can stay in registers */
        cflame_spans_add_interval(&copy);
    }
    span->recording = 0;
}

/* Private: interns `text` once for each place in the source. */
static inline cflame_string cflame_intern_once_(cflame_string *kept, const char *text)
{
    cflame_string id = __atomic_load_n(kept, __ATOMIC_RELAXED);
    if (id)
        return id;
    id = cflame_intern(text);
    if (id)
        __atomic_store_n(kept, id, __ATOMIC_RELAXED);
    return id;
}

#define CFLAME_JOIN_(a, b) a##b
#define CFLAME_UNIQUE_(number) CFLAME_JOIN_(cflame_scope_, number)

/* Under -Wpedantic, clang 22 objects to __COUNTER__, which every compiler has. */
#if defined(__clang__) && __clang_major__ >= 22
#define CFLAME_ALLOW_COUNTER_                                                                      \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")
#define CFLAME_END_ALLOW_ _Pragma("clang diagnostic pop")
#else
#define CFLAME_ALLOW_COUNTER_
#define CFLAME_END_ALLOW_
#endif

/* In the macros, text must be a constant, such as a literal or __func__. While nothing is recorded
 * they cost one test, and do not evaluate `value` or the arguments. */

/* The id of `text`. */
#define CFLAME_STRING(text)                                                                        \
    __extension__({                                                                                \
        static CFLAME_CONSTANT_TEXT_ cflame_text_ = (text);                                        \
        static cflame_string cflame_id_;                                                           \
        cflame_intern_once_(&cflame_id_, cflame_text_);                                            \
    })

/* A span of the kind "span", from here until the block is left in any way but longjmp(). */
#define CFLAME_SCOPE(label)                                                                        \
    CFLAME_ALLOW_COUNTER_ CFLAME_NAMED_SCOPE(CFLAME_UNIQUE_(__COUNTER__), label) CFLAME_END_ALLOW_

/* The same, as the struct cflame_span `variable`, which can be given arguments or ended early. */
#define CFLAME_NAMED_SCOPE(variable, label)                                                        \
    struct cflame_span variable __attribute__((cleanup(cflame_span_end), unused)) =                \
        __extension__({                                                                            \
            struct cflame_span cflame_span_ = {0, 0, 0, 0, NULL};                                  \
            if (cflame_spans_are_on())                                                             \
                cflame_span_ = cflame_span_begin(CFLAME_STRING("span"), CFLAME_STRING(label));     \
            cflame_span_;                                                                          \
        })

/* CFLAME_INSTANT(label, argument...) and CFLAME_INTEGER(label, value, argument...) record events
 * of the kinds "instant" and "integer". */
#define CFLAME_INSTANT(...) CFLAME_INSTANT_(__VA_ARGS__, NULL)
#define CFLAME_INTEGER(...) CFLAME_INTEGER_(__VA_ARGS__, NULL)

#define CFLAME_INSTANT_(label, ...)                                                                \
    do {                                                                                           \
        if (cflame_spans_are_on())                                                                 \
            cflame_instant(CFLAME_STRING("instant"), CFLAME_STRING(label),                         \
                           CFLAME_LIST_(__VA_ARGS__));                                             \
    } while (0)

#define CFLAME_INTEGER_(label, value, ...)                                                         \
    do {                                                                                           \
        if (cflame_spans_are_on())                                                                 \
            cflame_integer(CFLAME_STRING("integer"), CFLAME_STRING(label), (value),                \
                           CFLAME_LIST_(__VA_ARGS__));                                             \
    } while (0)

/* The list is part of the call's expression, so text in C++ temporaries lives long enough. */
#ifdef __cplusplus
}
extern "C++" {
#include <initializer_list>
}
#define CFLAME_LIST_(...) (std::initializer_list<const char *>{__VA_ARGS__}.begin())
#else
#define CFLAME_LIST_(...) ((const char *const[]){__VA_ARGS__})
#endif

#endif
