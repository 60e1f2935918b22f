/* Pipes whose writers do what only Linux allows. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/base/input.h"
#include "lib/base/workers.h"
#include "tests/support/profiles.h"

constexpr size_t MOST_CAPACITY = 1 << 20;
constexpr size_t ROUNDS = 200;

/* Round N is `size` bytes of the value N. */
struct rounds {
    int fd;
    size_t size;
};

/* Once one half has filled the pipe, the other half must have left it. */
static void *lend_two_halves(void *argument)
{
    alignas(4096) static char halves[2][MOST_CAPACITY];
    const struct rounds *rounds = argument;
    for (size_t round = 0; round < ROUNDS; round++) {
        char *half = memset(halves[round % 2], (int)round, rounds->size);
        for (size_t done = 0; done < rounds->size;) {
            ssize_t lent =
                vmsplice(rounds->fd, &(struct iovec){half + done, rounds->size - done}, 1, 0);
            done = lent > 0 ? done + (size_t)lent : rounds->size;
        }
    }
    close(rounds->fd);
    return nullptr;
}

static void expect_rounds(struct input *input, size_t size)
{
    static char expected[MOST_CAPACITY], received[MOST_CAPACITY];
    size_t got, wrong = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        expect_success(input_read(input, received, size, &got));
        wrong += got != size || memcmp(received, memset(expected, (int)round, size), size) != 0;
    }
    expect_success(input_read(input, received, 1, &got));
    cr_expect_eq(got, 0);
    cr_expect_eq(wrong, 0, "%zu rounds of %zu bytes were wrong", wrong, size);
}

Test(relay, a_writer_may_reuse_the_pages_that_it_lent)
{
    for (size_t size = MOST_CAPACITY / 8; size <= MOST_CAPACITY; size *= 8) {
        int ends[2];
        cr_assert_eq(pipe(ends), 0);
        cr_assert_eq(fcntl(ends[1], F_SETPIPE_SZ, (int)size), (int)size);
        struct input input;
        input_adopt(&input, ends[0], "pipe");
        pthread_t writer;
        struct rounds rounds = {ends[1], size};
        expect_success(worker_start(&writer, lend_two_halves, &rounds));
        expect_rounds(&input, size);
        pthread_join(writer, nullptr);
        input_close(&input);
    }
}

Test(relay, no_packet_is_left_behind)
{
    int ends[2];
    cr_assert_eq(pipe2(ends, O_DIRECT), 0);
    cr_assert_eq(write(ends[1], "main;a 1\n", 9), 9);
    cr_assert_eq(write(ends[1], "main;b 2\n", 9), 9);
    close(ends[1]);
    struct input input;
    input_adopt(&input, ends[0], "pipe");
    struct slice all;
    expect_success(input_peek(&input, 100, &all));
    cr_expect(slice_equal(all, SLICE("main;a 1\nmain;b 2\n")));
    input_close(&input);
}

Test(relay, a_pipe_of_the_usual_size_is_enlarged)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cr_assert_eq(write(ends[1], "a", 1), 1);
    struct input input;
    input_adopt(&input, ends[0], "pipe");
    struct slice first;
    expect_success(input_peek(&input, 1, &first));
    cr_expect_geq(fcntl(ends[1], F_GETPIPE_SZ), (int)MOST_CAPACITY);
    close(ends[1]);
    input_close(&input);
}
