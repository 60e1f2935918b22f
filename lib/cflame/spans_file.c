/* Collecting each stream's bytes into pages. */
#include "lib/cflame/spans_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cflame/held_file.h"

struct page {
    struct measureme_page header;
    char bytes[MEASUREME_MOST_PAGE_BYTES];
};

struct spans_file {
    struct held_file held;
    int error;
    uint64_t next_address; /* in the stream of strings */
    struct page pages[MEASUREME_STREAM_COUNT];
};

static bool is_pending(int signal)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, signal);
}

/* A write to a closed pipe, or past the limit on file size, raises a signal that would end the
 * host. It is held back and taken here, so that only the error is left. */
static int write_quietly(int descriptor, const char *bytes, size_t size)
{
    sigset_t fatal, old_mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &old_mask);
    int error = 0;
    for (size_t done = 0; done < size && !error;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            error = errno;
    }
    int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && is_pending(raised)) {
        sigemptyset(&fatal);
        sigaddset(&fatal, raised);
        sigwait(&fatal, &raised);
    }
    pthread_sigmask(SIG_SETMASK, &old_mask, nullptr);
    return error;
}

static void write_bytes(struct spans_file *file, const void *bytes, size_t size)
{
    if (!file->error)
        file->error =
            held_file_is_ours(&file->held) ? write_quietly(file->held.fd, bytes, size) : EBADF;
}

int spans_file_flush(struct spans_file *file)
{
    static const enum measureme_stream order[] = {MEASUREME_STRINGS, MEASUREME_INDEX,
                                                  MEASUREME_EVENTS};
    for (size_t i = 0; i < MEASUREME_STREAM_COUNT; i++) {
        struct page *page = &file->pages[order[i]];
        if (page->header.size)
            write_bytes(file, page, sizeof page->header + page->header.size);
        page->header.size = 0;
    }
    return file->error;
}

int spans_file_error(const struct spans_file *file)
{
    return file->error;
}

/* `size` is at most a page's. */
static inline void add(struct spans_file *file, enum measureme_stream stream, const void *bytes,
                       size_t size)
{
    struct page *page = &file->pages[stream];
    if (size > sizeof page->bytes - page->header.size)
        spans_file_flush(file);
    memcpy(page->bytes + page->header.size, bytes, size);
    page->header.size += size;
    if (stream == MEASUREME_STRINGS)
        file->next_address += size;
}

static void end_string(struct spans_file *file, const char *text)
{
    for (size_t left = strlen(text), size; left; left -= size, text += size) {
        size = MIN(left, MEASUREME_MOST_PAGE_BYTES);
        add(file, MEASUREME_STRINGS, text, size);
    }
    add(file, MEASUREME_STRINGS, &(uint8_t){MEASUREME_STRING_END}, 1);
}

void spans_file_add_name(struct spans_file *file, uint64_t first, uint32_t count, const char *text)
{
    struct measureme_mapping mapping = {first, file->next_address};
    end_string(file, text);
    for (; mapping.virtual_id < first + count; mapping.virtual_id++)
        add(file, MEASUREME_INDEX, &mapping, sizeof mapping);
}

uint64_t spans_file_add_arguments(struct spans_file *file, uint64_t label, const char *arguments)
{
    uint64_t id = MEASUREME_FIRST_CONCRETE_ID + file->next_address;
    add(file, MEASUREME_STRINGS, &(uint8_t){MEASUREME_STRING_REFERENCE}, 1);
    add(file, MEASUREME_STRINGS, &label, sizeof label);
    end_string(file, arguments);
    return id;
}

void spans_file_add_event(struct spans_file *file, struct measureme_event event)
{
    add(file, MEASUREME_EVENTS, &event, sizeof event);
}

static int add_metadata(struct spans_file *file, const char *command, uint64_t calendar)
{
    struct spans_text text;
    spans_text_set(&text, command);
    char *escaped = malloc(2 * text.size + 1), *end = escaped, *json;
    if (!escaped)
        return ENOMEM;
    for (size_t i = 0; i <= text.size; i++) {
        if (text.bytes[i] == '"' || text.bytes[i] == '\\')
            *end++ = '\\';
        *end++ = text.bytes[i];
    }
    int size = asprintf(&json, MEASUREME_METADATA_FORMAT, (unsigned long long)calendar,
                        (int)getpid(), escaped);
    free(escaped);
    if (size < 0)
        return ENOMEM;
    spans_file_add_name(file, MEASUREME_METADATA_ID, 1, json);
    free(json);
    return 0;
}

static int write_opening(struct spans_file *file, const char *command, uint64_t calendar)
{
    struct measureme_header header = measureme_file_header();
    write_bytes(file, &header, sizeof header);
    for (enum measureme_stream stream = 0; stream < MEASUREME_STREAM_COUNT; stream++) {
        header = measureme_stream_header(stream);
        file->pages[stream].header.stream = stream;
        add(file, stream, &header, sizeof header);
    }
    return add_metadata(file, command, calendar) ?: spans_file_flush(file);
}

/* Not under the number of a closed standard stream, or the host would print into the file. */
static int create(const char *path)
{
    int first = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0600);
    if (first < 0 || first > STDERR_FILENO)
        return first;
    int moved = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    return moved;
}

int spans_file_open(struct spans_file **opened, const char *path, const char *command,
                    uint64_t calendar)
{
    struct spans_file *file = calloc(1, sizeof *file);
    if (!file)
        return ENOMEM;
    file->held = (struct held_file){create(path), fstat};
    int error = held_file_identify(&file->held);
    error = error ?: write_opening(file, command, calendar);
    if (error)
        spans_file_close(file);
    else
        *opened = file;
    return error;
}

int spans_file_close(struct spans_file *file)
{
    int error = file->error;
    if (held_file_is_ours(&file->held) && close(file->held.fd) != 0 && !error)
        error = errno;
    free(file);
    return error;
}
