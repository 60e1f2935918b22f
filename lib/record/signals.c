/* Signals during a recording. */
#include "lib/record/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/leftovers.h"
#include "lib/record/descriptor.h"

/* Only a witness that someone has stopped takes this long. */
#define WITNESS_PATIENCE (2 * SECOND)

static const struct {
    int number;
    bool asks_to_end; /* a hangup does not: whoever lost the terminal still wants the graph */
} caught[] = {
    {SIGINT, true},   {SIGTERM, true},  {SIGHUP, false},  {SIGQUIT, true},
    {SIGUSR1, false}, {SIGUSR2, false}, {SIGTSTP, false}, {SIGCONT, false},
};

static atomic_bool pending[NSIG];
static _Atomic uint64_t obey_from = UINT64_MAX;
static int bell[2] = {-1, -1};
static struct helper witness;

void signals_wake(void)
{
    int saved = errno;
    descriptor_write(bell[WRITE_END], SLICE("!"));
    errno = saved;
}

static void note_signal(int number)
{
    pending[number] = number != SIGCHLD;
    signals_wake();
}

static void note_or_obey(int number)
{
    if (clock_now() < obey_from)
        note_signal(number);
    else
        leftovers_die_of(number);
}

static void handle(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, nullptr);
}

/* Answers each signal number with that number if it has had the signal, or with 0. */
static void bear_witness([[maybe_unused]] pid_t unused)
{
    char number;
    while (read(STDIN_FILENO, &number, 1) == 1) {
        sigset_t signals;
        sigpending(&signals);
        if (sigismember(&signals, number)) {
            sigemptyset(&signals);
            sigaddset(&signals, number);
            sigwait(&signals, &(int){0});
        } else {
            number = 0;
        }
        descriptor_write(STDIN_FILENO, (struct slice){&number, 1});
    }
}

static bool witness_has_had(int number)
{
    char answer = 0, question = (char)number;
    while (descriptor_wait(witness.socket, 0) && read(witness.socket, &answer, 1) == 1)
        continue; /* answers that came too late */
    return descriptor_write(witness.socket, (struct slice){&question, 1}) &&
           descriptor_wait(witness.socket, WITNESS_PATIENCE) &&
           read(witness.socket, &answer, 1) == 1 && answer == question;
}

struct error *signals_init(bool has_workload)
{
    TRY(descriptor_pipe(bell));
    descriptor_never_block(bell[READ_END]);
    descriptor_never_block(bell[WRITE_END]);

    handle(SIGCHLD, note_signal);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_UNBLOCK, &child, nullptr);
    return has_workload ? helper_start(&witness, "signal-witness", bear_witness, 0) : nullptr;
}

void signals_deinit(void)
{
    helper_stop(&witness); /* the bell stays open, since a handler can still ring it */
}

void signals_catch(void)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        struct sigaction before;
        sigaction(caught[i].number, nullptr, &before);
        if (before.sa_handler != SIG_IGN)
            handle(caught[i].number, caught[i].asks_to_end ? note_or_obey : note_signal);
    }
}

void signals_wait(uint64_t timeout)
{
    char rings[64];
    if (descriptor_wait(bell[READ_END], timeout))
        while (read(bell[READ_END], rings, sizeof rings) == sizeof rings)
            continue;
}

int signals_next(void)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        if (atomic_exchange(&pending[caught[i].number], false))
            return caught[i].number;
    return 0;
}

void signals_relay(int number, const struct workload *workload)
{
    if (witness_has_had(number) && getpgid(workload->pid) == getpgrp())
        pending[number] = false; /* the answer also covers one that came while we asked */
    else
        workload_signal(workload, number);
}

void signals_suspend(void)
{
    struct sigaction before;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &before);
    raise(SIGTSTP);
    pending[SIGTSTP] = false;
    sigaction(SIGTSTP, &before, nullptr);
}

void signals_obey_from(uint64_t time)
{
    obey_from = time;
}
