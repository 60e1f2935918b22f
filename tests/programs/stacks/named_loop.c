/* A program or library whose hot function is called NAME. Builds differ in nothing else. */
#include <time.h>

#ifndef NAME
#define NAME first_loop
#endif

static volatile unsigned long sink;

__attribute__((noinline)) static void NAME(void)
{
    for (int i = 0; i < 500000; i++)
        sink++;
}

void enter(void);
void enter(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        NAME();
}

int main(void)
{
    enter();
    return 0;
}
