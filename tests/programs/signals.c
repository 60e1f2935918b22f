/* Burns CPU time before and after a signal: signals NUMBER trap|default.
 *
 * With "trap" it counts how often the signal comes, says so, and exits with 7. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static volatile sig_atomic_t received;

static void count_signal(int number)
{
    received += number != 0;
}

CALLED void before_signal(void)
{
    burn(100000);
    printf("ready: pid %d, parent %d, user %d.\n", getpid(), getppid(), geteuid());
    fflush(stdout);
    while (!received)
        burn(1000);
}

CALLED void after_signal(void)
{
    burn(150000);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    alarm(100); /* in case the test dies */
    if (strcmp(argv[2], "trap") == 0)
        signal((int)strtol(argv[1], nullptr, 10), count_signal);
    before_signal();
    after_signal();
    printf("received %d.\n", received);
    return 7;
}
