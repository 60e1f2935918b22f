/* The smallest program with each kind of frame: exported, static, inlined, and a call to libc. It
 * needs no headers, so that it can be built for any CPU. -DHIDDEN=NAME makes another build of the
 * same size. Run, it says "ready" and waits for the end of its input. */
#ifndef HIDDEN
#define HIDDEN hidden
#endif

long read(int fd, void *into, unsigned long size);
long write(int fd, const void *from, unsigned long size);
int exported(int rounds);

static volatile int sink;

static inline __attribute__((always_inline)) void inner(int value)
{
    sink = sink * 7 + value;
}

static inline __attribute__((always_inline)) void outer(int value)
{
    inner(value);
    sink = sink ^ value;
}

static __attribute__((noinline)) void HIDDEN(int rounds)
{
    for (int i = 0; i < rounds; i++)
        outer(i);
}

__attribute__((noinline)) int exported(int rounds)
{
    HIDDEN(rounds);
    return sink;
}

int main(int count, [[maybe_unused]] char **arguments)
{
    char byte;
    exported(count);
    return write(1, "ready\n", 6) != 6 || read(0, &byte, 1) != 0;
}
