/* The life of a recording and of threads' buffers: everything that takes the lock. */
#include "lib/cflame/spans_recording.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cflame/forks.h"
#include "lib/cflame/spans_clock.h"
#include "lib/cflame/spans_file.h"
#include "lib/cflame/spans_names.h"
#include "lib/cflame/spans_system.h"

uint32_t cflame_spans_recording;
_Atomic bool spans_count_cycles;
SPANS_THREAD_LOCAL struct spans_buffer *spans_own_buffer;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static SPANS_THREAD_LOCAL bool is_inside; /* this thread holds the lock, or waits for it */

static struct {
    int host_errno, host_cancel_state; /* of the thread that holds the lock */
    struct spans_names names;
    struct spans_buffer *buffers;
    pthread_key_t thread_end;
    bool has_key;
    uint32_t recordings; /* so far */
} process;

static struct recording {
    struct spans_file *file; /* nullptr between recordings */
    uint32_t number;
    struct spans_clock clock;
    uint32_t namings_written;
    bool is_paused;
    int error;
} recording;

/* A thread that was cancelled in write() would never unlock. */
static void lock(void)
{
    int host_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    is_inside = true;
    pthread_mutex_lock(&mutex);
    process.host_errno = host_errno;
    process.host_cancel_state = cancel_state;
}

/* Tells the threads whether to record, now that it may have changed. */
static void unlock(void)
{
    bool is_on = recording.file && !recording.is_paused && !recording.error;
    uint32_t number = is_on ? recording.number : 0;
    if (number != CFLAME_RECORDING_)
        __atomic_store_n(&cflame_spans_recording, number, __ATOMIC_RELEASE);

    int host_errno = process.host_errno, cancel_state = process.host_cancel_state;
    pthread_mutex_unlock(&mutex);
    is_inside = false;
    pthread_setcancelstate(cancel_state, nullptr);
    errno = host_errno;
}

static void keep_error(int error)
{
    if (recording.file && !recording.error)
        recording.error = error;
}

static void write_new_names(void)
{
    while (recording.file && recording.namings_written < process.names.naming_count) {
        struct spans_naming naming = process.names.namings[recording.namings_written++];
        spans_file_add_name(recording.file, naming.first, naming.count, naming.text);
    }
}

static void write_event(const struct spans_event *event, uint32_t thread)
{
    uint64_t first = MIN(event->first, MEASUREME_MOST_VALUE), second = MEASUREME_INTEGER;
    if (event->type != SPANS_INTEGER) {
        first = spans_clock_nanoseconds(&recording.clock, event->first);
        uint64_t end = spans_clock_nanoseconds(&recording.clock, event->end);
        end = MAX(first, end);
        if (end > MEASUREME_LAST_TIME) {
            keep_error(EOVERFLOW);
            return;
        }
        second = event->type == SPANS_INSTANT ? MEASUREME_INSTANT : end;
    }
    uint64_t id = event->arguments
                      ? spans_file_add_arguments(recording.file, event->label, event->arguments)
                      : event->label;
    spans_file_add_event(recording.file, measureme_event(event->kind, id, thread, first, second));
}

static void write_buffer(struct spans_buffer *buffer)
{
    uint32_t count = atomic_load_explicit(&buffer->count, memory_order_acquire);
    write_new_names();
    for (uint32_t i = buffer->written; i < count; i++) {
        const struct spans_event *event = &buffer->events[i];
        if (event->recording == recording.number)
            write_event(event, buffer->thread);
        if (event->arguments)
            free(event->arguments);
    }
    buffer->written = count;
    if (recording.file)
        keep_error(spans_file_error(recording.file));
}

static void retire_buffer(struct spans_buffer *buffer)
{
    write_buffer(buffer);
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    free(buffer);
}

/* If a later destructor records again, the thread gets a new buffer and comes back here. */
static void end_thread(void *buffer)
{
    lock();
    retire_buffer(buffer);
    spans_own_buffer = nullptr;
    unlock();
}

static struct spans_buffer *add_buffer(void)
{
    struct spans_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer || (process.has_key && pthread_setspecific(process.thread_end, buffer) != 0)) {
        free(buffer);
        keep_error(ENOMEM);
        return nullptr;
    }
    buffer->thread = spans_thread_id();
    buffer->next = process.buffers;
    buffer->link = &process.buffers;
    if (buffer->next)
        buffer->next->link = &buffer->next;
    return process.buffers = buffer;
}

struct spans_buffer *spans_renew_buffer(void)
{
    lock();
    if (spans_own_buffer)
        write_buffer(spans_own_buffer);
    else
        spans_own_buffer = add_buffer();
    if (spans_own_buffer) {
        spans_own_buffer->written = 0;
        atomic_store_explicit(&spans_own_buffer->count, 0, memory_order_relaxed);
    }
    unlock();
    return spans_own_buffer;
}

void spans_fail(int error)
{
    lock();
    keep_error(error);
    unlock();
}

static int close_recording(void)
{
    int error = recording.file ? spans_file_close(recording.file) : 0;
    recording = (struct recording){0};
    return error;
}

/* The file and the events so far are the parent's to write. */
static void enter_child(void)
{
    close_recording();
    for (struct spans_buffer *buffer = process.buffers, *next; buffer; buffer = next) {
        next = buffer->next;
        if (buffer == spans_own_buffer)
            buffer->thread = spans_thread_id();
        else
            retire_buffer(buffer);
    }
    unlock();
}

/* Before any use of the lock, so that no child is born with it held. */
[[gnu::constructor(101)]] static void guard_forks(void)
{
    forks_follow(lock, unlock, enter_child);
}

static int open_recording(const char *path, const struct cflame_spans_options *options)
{
    if (recording.file)
        return EALREADY;
    int error = process.has_key ? 0 : pthread_key_create(&process.thread_end, end_thread);
    if (error)
        return error;
    process.has_key = true;
    spans_clock_init(&recording.clock, !options->system_clock);
    error = spans_file_open(&recording.file, path, options->command ?: spans_program_name(),
                            recording.clock.calendar);
    if (error)
        return error;
    recording.number = ++process.recordings;
    spans_count_cycles = recording.clock.counts_cycles;
    return 0;
}

int cflame_spans_start(const char *path, const struct cflame_spans_options *options)
{
    struct cflame_spans_options complete = {0};
    if (!path || (options && options->size < sizeof options->size))
        return EINVAL;
    if (options)
        memcpy(&complete, options, MIN(options->size, sizeof complete));
    lock();
    int error = open_recording(path, &complete);
    unlock();
    return error;
}

static int flush_recording(void)
{
    if (!recording.file)
        return 0;
    write_new_names();
    for (struct spans_buffer *buffer = process.buffers; buffer; buffer = buffer->next)
        write_buffer(buffer);
    keep_error(spans_file_flush(recording.file));
    return recording.error;
}

int cflame_spans_flush(void)
{
    lock();
    int error = flush_recording();
    unlock();
    return error;
}

int cflame_spans_stop(void)
{
    lock();
    int flush_error = flush_recording(), close_error = close_recording();
    unlock();
    return flush_error ?: close_error;
}

void cflame_spans_pause(bool paused)
{
    lock();
    recording.is_paused = paused && recording.file;
    unlock();
}

/* At exit, after the host's own handlers and destructors, or when the library is unloaded. */
[[gnu::destructor(101)]] static void finish(void)
{
    if (is_inside) /* a signal handler has called exit() */
        return;
    lock();
    flush_recording();
    close_recording();
    if (process.has_key)
        pthread_key_delete(process.thread_end);
    process.has_key = false;
    unlock();
}

cflame_string cflame_intern(const char *text)
{
    struct spans_text printable;
    spans_text_set(&printable, text);
    lock();
    cflame_string id = spans_names_intern(&process.names, &printable);
    if (!id) /* the macros have no other way to say that a name is lost */
        keep_error(ENOMEM);
    unlock();
    return id;
}

cflame_string cflame_reserve(uint32_t count)
{
    lock();
    cflame_string first = spans_names_reserve(&process.names, count);
    unlock();
    return first;
}

int cflame_name(cflame_string first, uint32_t count, const char *text)
{
    struct spans_text printable;
    spans_text_set(&printable, text);
    lock();
    int error = spans_names_assign(&process.names, first, count, &printable);
    unlock();
    return error;
}
