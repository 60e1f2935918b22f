/* Reading a pipe. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/input.h"
#include "lib/base/workers.h"
#include "tests/support/profiles.h"

enum {
    SIZE = 3 << 20
};

static char sent[SIZE], received[SIZE + 1];

static void *write_in_pieces(void *fd)
{
    uint64_t state = 1;
    for (size_t at = 0; at < SIZE;) {
        size_t most = 1 + random_below(&state, 20000);
        ssize_t written = write(*(int *)fd, sent + at, MIN(most, SIZE - at));
        at = written > 0 ? at + (size_t)written : SIZE;
    }
    close(*(int *)fd);
    return nullptr;
}

static void check_pipe(int flags)
{
    uint64_t state = 2;
    for (size_t i = 0; i < SIZE; i++)
        sent[i] = (char)random_below(&state, 128);
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cr_assert_eq(fcntl(ends[0], F_SETFL, flags), 0);
    struct input input;
    input_adopt(&input, ends[0], "pipe");
    pthread_t writer;
    expect_success(worker_start(&writer, write_in_pieces, &ends[1]));

    size_t size = 0;
    for (size_t got; !input.ended; size += got) {
        size_t most = 1 + random_below(&state, 600000);
        expect_success(input_read(&input, received + size, MIN(most, SIZE + 1 - size), &got));
    }
    pthread_join(writer, nullptr);
    input_close(&input);
    cr_assert_eq(size, SIZE);
    cr_assert_eq(memcmp(sent, received, SIZE), 0);
}

Test(input, a_pipe_gives_every_byte_in_order)
{
    check_pipe(0);
}

Test(input, so_does_one_that_does_not_block)
{
    check_pipe(O_NONBLOCK);
}
