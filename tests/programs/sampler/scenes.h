/* For test programs that play one of several scenes, named by their first argument. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

enum {
#ifdef __x86_64__
    SMALLEST_SIGNAL_STACK = 2048 /* that the kernel accepts; AVX-512's registers need more */
#else
    SMALLEST_SIGNAL_STACK = 5120
#endif
};

/* With a page below it that faults. */
static inline void use_signal_stack(size_t size)
{
    size_t page = (size_t)getpagesize();
    char *guard = (char *)mmap(nullptr, page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mprotect(guard + page, size, PROT_READ | PROT_WRITE) == 0);
    stack_t stack = {.ss_sp = guard + page, .ss_flags = 0, .ss_size = size};
    EXPECT(sigaltstack(&stack, nullptr) == 0);
}

struct scene {
    const char *name;
    void (*play)(char **arguments);
};

/* `scenes` ends with a NULL name. */
static inline int play_scene(const struct scene *scenes, char **argv)
{
    while (scenes->name && strcmp(scenes->name, argv[1]) != 0)
        scenes++;
    EXPECT(scenes->name);
    scenes->play(argv + 2);
    return 0;
}
