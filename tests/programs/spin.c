/* Spends a tenth of a second in one function. */
#include <time.h>

static void turn(void)
{
    for (volatile int i = 0; i < 1000000; i++)
        continue;
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        turn();
    return 0;
}
