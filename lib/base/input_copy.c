/* Copying an input to a temporary file. */
#include "lib/base/input_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

constexpr size_t BLOCK_SIZE = 256 << 10;

static struct error *fill(FILE *file, struct input *input)
{
    char *block = memory_new(BLOCK_SIZE, 1);
    struct error *error = nullptr;
    for (size_t got = BLOCK_SIZE; !error && got == BLOCK_SIZE;) {
        error = input_read(input, block, BLOCK_SIZE, &got);
        if (!error && (fwrite(block, 1, got, file) < got || fflush(file) != 0))
            error = error_system(errno, "cannot write a temporary copy");
    }
    free(block);
    return error;
}

static struct error *reopen(FILE *file, struct input *copy, const char *name)
{
    int fd = fseek(file, 0, SEEK_SET) == 0 ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        return error_system(errno, "cannot read a temporary copy");
    input_adopt(copy, fd, name);
    return nullptr;
}

struct error *input_copy_rest(struct input *input, struct input *copy)
{
    FILE *file = tmpfile();
    if (!file)
        return error_system(errno, "cannot make a temporary copy");
    struct error *error = fill(file, input) ?: reopen(file, copy, input->name);
    fclose(file);
    return error;
}
