/* Spends its time where stacks are hard to unwind. Usage: awkward PLACE [ARGUMENT...] */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile unsigned long sink;

APART static void burn(void)
{
    clock_t end = clock() + CLOCKS_PER_SEC / 10;
    while (clock() < end)
        for (int i = 0; i < 500000; i++)
            sink++;
}

/* On some CPUs no interrupt ever lands in a stub, so one is made to fault on its table of
 * addresses. Until that is readable again, no other stub or global variable can be used. */
static thread_local struct {
    typeof(mprotect) *protect;
    void *page;
    size_t size;
} table;

static void restore_table(int number)
{
    table.protect(table.page, table.size, PROT_READ | PROT_WRITE);
    burn();
    sink += number;
}

APART static void stop_in_stub(void)
{
    const ElfW(Dyn) *entry = _r_debug.r_map->l_ld;
    while (entry->d_tag != DT_PLTGOT)
        entry++;
    uintptr_t start = entry->d_un.d_ptr, page = start & -(uintptr_t)getpagesize();
    table = (typeof(table)){dlsym(RTLD_DEFAULT, "mprotect"), (void *)page, start + 256 - page};
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = restore_table}, nullptr);
    table.protect(table.page, table.size, PROT_NONE);
    sink = labs(-2);
}

APART static void read_clock(void)
{
    struct timespec now;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (int i = 0; i < 20000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

static void handler(int number)
{
    burn();
    sink += number;
}

APART static void be_interrupted(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, nullptr);
    sink += raise(SIGUSR1);
}

static void *in_thread(void *name)
{
    pthread_setname_np(pthread_self(), name);
    burn();
    sink++;
    return nullptr;
}

APART static void in_child(void)
{
    burn();
    _exit(0);
}

APART static void recurse(long depth)
{
    volatile char local[64] = {1};
    if (depth)
        recurse(depth - 1);
    else
        burn();
    sink += local[0];
}

/* gcc describes such a frame by DWARF expressions. */
APART static void realign(size_t size)
{
    alignas(64) volatile char aligned[64] = {1};
    volatile char *variable = __builtin_alloca(size);
    variable[0] = 1;
    burn();
    sink += aligned[0] + variable[0];
}

APART static void load_each(char **paths)
{
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        ((void (*)(void))dlsym(library, "enter"))();
        dlclose(library);
    }
}

int main(int count, char **arguments)
{
    const char *place = count > 1 ? arguments[1] : "";
    pthread_t thread;
    if (strcmp(place, "stub") == 0) {
        stop_in_stub();
    } else if (strcmp(place, "vdso") == 0) {
        read_clock();
    } else if (strcmp(place, "signal") == 0) {
        be_interrupted();
    } else if (strcmp(place, "thread") == 0) {
        pthread_create(&thread, nullptr, in_thread, "helper");
        pthread_join(thread, nullptr);
    } else if (strcmp(place, "child") == 0) {
        if (fork() == 0)
            in_child();
        wait(nullptr);
    } else if (strcmp(place, "deep") == 0) {
        recurse(strtol(arguments[2], nullptr, 10));
    } else if (strcmp(place, "realigned") == 0) {
        realign((size_t)count * 8);
    } else if (strcmp(place, "plugins") == 0) {
        load_each(arguments + 2);
    }
    return sink == 1;
}
