/* A file that another process is still writing. */
#include "lib/symbols/growing_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/symbols/files.h"

enum {
    PIECE_SIZE = 1 << 20,
    OVERLAP = 256
};

/* Appends a piece that starts at `offset`. The file is in a folder that anyone can write to, so a
 * link is never followed. */
static void read_piece(const struct growing_file *file, uint64_t offset, struct buffer *piece)
{
    const struct symbol_options *options = file->options;
    struct stat status;
    int fd = file_open_regular(file->path, O_NOFOLLOW, &status);
    if (fd >= 0) {
        ssize_t got = pread(fd, buffer_room(piece, PIECE_SIZE), PIECE_SIZE, (off_t)offset);
        piece->size += (size_t)MAX(got, 0);
        close(fd);
    } else if (errno == EACCES && options->read_privileged) {
        struct buffer whole = {0};
        struct error *error = options->read_privileged(options->context, file->path, &whole);
        if (!error)
            buffer_add(piece, slice_skip(buffer_slice(&whole), offset));
        error_free(error);
        buffer_deinit(&whole);
    }
}

enum growth growing_file_read(struct growing_file *file)
{
    struct stat now;
    if (lstat(file->path, &now) != 0 || !S_ISREG(now.st_mode) ||
        file_is_unchanged(&now, &file->status) || (uint64_t)now.st_mtime < file->not_before)
        return GROWTH_NONE;

    struct buffer piece = {0};
    read_piece(file, file->offset - file->last.size, &piece);
    if (!slice_starts_with(buffer_slice(&piece), buffer_slice(&file->last))) {
        file->offset = file->unused.size = file->last.size = piece.size = 0;
        read_piece(file, 0, &piece);
    }
    struct slice whole = buffer_slice(&piece), added = slice_skip(whole, file->last.size);
    enum growth growth = !added.size ? GROWTH_NONE : file->offset ? GROWTH_MORE : GROWTH_AFRESH;
    buffer_add(&file->unused, added);
    file->offset += added.size;
    file->last.size = 0;
    buffer_add(&file->last, slice_skip(whole, whole.size - MIN(whole.size, OVERLAP)));
    if (!added.size || file->offset >= (uint64_t)now.st_size)
        file->status = now;
    buffer_deinit(&piece);
    return growth;
}

void growing_file_consume(struct growing_file *file, size_t size)
{
    file->unused.size -= size;
    memmove(file->unused.data, file->unused.data + size, file->unused.size);
}

void growing_file_deinit(struct growing_file *file)
{
    free(file->path);
    buffer_deinit(&file->unused);
    buffer_deinit(&file->last);
}
