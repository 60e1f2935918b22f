/* Giving the terminal back, whatever happens. */
#include "render/terminal/takeover.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <termios.h>
#include <unistd.h>

#include "lib/base/handler_lock.h"
#include "lib/base/memory.h"

static const int endings[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGXCPU, SIGILL,
                              SIGTRAP, SIGABRT, SIGFPE,  SIGSEGV, SIGSYS};

/* These end the process only if it has no use for them. */
static const int others[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGBUS};

static struct takeover current;
static struct termios shell_modes;
static int real_errors = -1;
static atomic_bool taken, ended, disturbed;
static struct handler_lock switching; /* or a dying thread could exit amid another's switch */
static struct sigaction earlier[NSIG];

static void write_whole(struct slice bytes)
{
    while (bytes.size) {
        ssize_t written = write(current.terminal, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return;
        bytes = slice_skip(bytes, (size_t)MAX(written, 0));
    }
}

static void enter(void)
{
    tcgetattr(current.terminal, &shell_modes);
    struct termios modes = shell_modes;
    cfmakeraw(&modes);
    disturbed = taken = true;
    tcsetattr(current.terminal, TCSADRAIN, &modes);
    write_whole(current.enter);
    if (real_errors >= 0)
        dup2(current.errors, STDERR_FILENO);
}

static void leave(void)
{
    taken = false;
    write_whole(current.leave);
    tcsetattr(current.terminal, TCSADRAIN, &shell_modes);
    if (real_errors >= 0)
        dup2(real_errors, STDERR_FILENO);
}

static void take(void)
{
    if (ended || taken)
        return;
    tcdrain(current.terminal); /* a background job stops here, before it sees the wrong modes */
    handler_lock_take(&switching);
    if (!ended && !taken)
        enter();
    handler_lock_release(&switching);
}

static void give_back(void)
{
    handler_lock_take(&switching);
    if (taken)
        leave();
    handler_lock_release(&switching);
}

static void give_back_for_good(void)
{
    ended = true;
    give_back();
}

/* The signal is blocked until this returns, and then meets whatever was to handle it before. */
static void on_ending(int number)
{
    int saved = errno;
    give_back_for_good();
    current.wake();
    sigaction(number, &earlier[number], nullptr);
    raise(number);
    errno = saved;
}

static void on_suspension([[maybe_unused]] int number)
{
    int saved = errno;
    give_back();
    raise(SIGSTOP);
    take();
    current.wake();
    errno = saved;
}

static void on_resize([[maybe_unused]] int number)
{
    int saved = errno;
    disturbed = true;
    current.wake();
    errno = saved;
}

static void handle(int number, void (*handler)(int), bool only_if_unused)
{
    sigaction(number, nullptr, &earlier[number]);
    void (*before)(int) = earlier[number].sa_handler;
    if (before == SIG_DFL || (before != SIG_IGN && !only_if_unused) || number == SIGWINCH)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
                  nullptr);
}

/* Leaves alone a handler that was set after ours. */
static void stop_handling(int number)
{
    struct sigaction now;
    if (sigaction(number, nullptr, &now) == 0 &&
        (now.sa_handler == on_ending || now.sa_handler == on_suspension ||
         now.sa_handler == on_resize))
        sigaction(number, &earlier[number], nullptr);
}

void takeover_begin(struct takeover takeover)
{
    current = takeover;
    if (takeover.errors >= 0)
        real_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        handle(endings[i], on_ending, false);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        handle(others[i], on_ending, true);
    handle(SIGTSTP, on_suspension, false);
    handle(SIGWINCH, on_resize, false);
    memory_before_exhaustion(give_back_for_good);
    take();
}

void takeover_end(void)
{
    give_back_for_good();
    for (int number = 1; number < NSIG; number++)
        stop_handling(number);
    if (real_errors >= 0)
        close(real_errors);
    real_errors = -1;
}

void takeover_write(struct slice bytes)
{
    if (taken)
        write_whole(bytes);
}

bool takeover_has_ended(void)
{
    return ended;
}

bool takeover_was_disturbed(void)
{
    return atomic_exchange(&disturbed, false);
}
