/* Reading files whose names come from a recording. */
#include "lib/symbols/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10
};

int file_open_regular(const char *path, int flags, struct stat *status)
{
    if (stat(path, status) != 0)
        return -1;
    if (S_ISREG(status->st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
        if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
            return fd;
        close(fd);
    }
    errno = ENOEXEC;
    return -1;
}

bool file_read_and_close(int fd, struct buffer *contents)
{
    if (fd < 0)
        return false;
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(fd, buffer_room(contents, READ_SIZE), READ_SIZE))) > 0)
        contents->size += (size_t)got;
    close(fd);
    return got == 0;
}

bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_unchanged(const struct stat *a, const struct stat *b)
{
    return file_is_same(a, b) && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

char *perf_cache_folder(void)
{
    const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    return chosen ? memory_copy_string(chosen) : memory_format("%s/.debug", home ? home : ".");
}

char *debuginfod_cache_folder(void)
{
    const char *chosen = getenv("DEBUGINFOD_CACHE_PATH") ?: "", *home = getenv("HOME") ?: "";
    const char *caches = getenv("XDG_CACHE_HOME") ?: "";
    if (*chosen)
        return memory_copy_string(chosen);
    char *older =
        memory_format("%s/.debuginfod_client_cache", home); /* stays in use if it exists */
    if (access(older, F_OK) == 0)
        return older;
    free(older);
    return *caches ? memory_format("%s/debuginfod_client", caches)
                   : memory_format("%s/.cache/debuginfod_client", home);
}

void unify_line_ends(struct buffer *text)
{
    char *at = buffer_string(text), *end = at + text->size;
    while ((at = memchr(at, '\r', (size_t)(end - at))))
        *at = '\n';
}

static int hex_digit(char byte)
{
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    byte |= 'a' - 'A';
    return byte >= 'a' && byte <= 'f' ? byte - 'a' + 10 : -1;
}

bool take_hex_field(struct slice *text, uint64_t *value)
{
    slice_strip_prefix(text, SLICE("0x"));
    size_t length = 0;
    *value = 0;
    for (int digit; length < text->size && (digit = hex_digit(text->data[length])) >= 0; length++)
        *value = *value << 4 | (unsigned)digit;
    if (!length || length > 16 || length == text->size || !byte_is_blank(text->data[length]))
        return false;
    *text = slice_trim(slice_skip(*text, length));
    return true;
}
