/* A program that profiles its own second phase.
 *
 *     cc -O2 -g sampler.c $(pkg-config --cflags --libs cflame) -o sampler
 *     ./sampler && cflame-render sorting.perf >sorting.svg
 */
#include <cflame.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 2000000
};

static int compare(const void *a, const void *b)
{
    unsigned left = *(const unsigned *)a, right = *(const unsigned *)b;
    return (left > right) - (left < right);
}

int main(void)
{
    static unsigned numbers[COUNT];
    for (unsigned i = 0; i < COUNT; i++)
        numbers[i] = i * 2654435761u;

    struct cflame_sampler_options options = {sizeof options, "sorting.perf"};
    int error = cflame_sampler_start(&options);
    qsort(numbers, COUNT, sizeof *numbers, compare);
    if (!error)
        error = cflame_sampler_stop();

    if (error)
        fprintf(stderr, "no profile: %s\n", strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
