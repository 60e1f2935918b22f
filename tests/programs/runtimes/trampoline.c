/* A stand-in for Python 3.12, which Debian 12 lacks. With an argument it does as `-X perf` does:
 * it calls through generated code that has no frame pointer, and writes a map that names it. With
 * a second argument, a forked child makes the call. With -DORDINARY, the code is as Numba's. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __aarch64__
/* stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret */
static const unsigned code[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#elif defined(ORDINARY)
/* push %rbp; mov %rsp,%rbp; push $0; push $0; call *%rdi; leave; ret */
static const char code[] = "\x55\x48\x89\xe5\x6a\x00\x6a\x00\xff\xd7\xc9\xc3";
#else
/* sub $8,%rsp; call *%rdi; add $8,%rsp; ret */
static const char code[] = "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3";
#endif

#ifdef ORDINARY
#define NAME "kernel"
#else
#define NAME "py::hot_loop:busy.py"
#endif

static volatile unsigned long sink;

__attribute__((noinline)) static void evaluate(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        for (int i = 0; i < 500000; i++)
            sink++;
}

int main(int count, [[maybe_unused]] char **arguments)
{
    if (count == 1) {
        evaluate();
        return 0;
    }
    char *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(page, page + sizeof code);

    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx " NAME "\n", (unsigned long)page, sizeof code);
    fclose(map);
    if (count > 2 && fork() > 0)
        return wait(nullptr) < 0;
    ((void (*)(void (*)(void)))page)(evaluate);
    return sink == 0;
}
