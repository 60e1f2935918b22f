/* Taking samples in a signal handler. */
#include "lib/cflame/sampler/capture.h"

#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include "lib/cflame/sampler/kernel.h"
#include "lib/cflame/sampler/peek.h"
#include "lib/cflame/sampler/threads.h"

/* Only the pages that samples reach are ever backed by memory. */
enum {
    FEWEST_SLOTS = 256,
    SLOTS_PER_CPU = 32,
    MOST_SLOTS = 4096, /* the wall clock gets them all, since every thread ticks */
};

enum {
    USUAL_SIGNAL_STACK = 8192,
    HANDLER_ROOM = 1024,
};

enum slot_state {
    SLOT_FREE,
    SLOT_FILLING,
    SLOT_FULL,
};

/* What `request` holds when it is not the id of a thread that is wanted. */
enum {
    REQUEST_NONE = 0,
    REQUEST_BEGUN = -1,
    REQUEST_MET = -2,
    REQUEST_DROPPED = -3,
};

static struct {
    int signal;
    struct sigaction before;
    unsigned stack_size;
    uintptr_t main_stack_top;
    struct sample *slots;
    unsigned slot_count;
    atomic_uchar states[MOST_SLOTS];
    atomic_bool is_on, avoids_signal_stacks;
    atomic_int handlers_running, request;
    _Atomic uint64_t taken, dropped;
} capture;

/* ---- In the handler ---- */

static struct sample *claim_slot(void)
{
    for (unsigned i = 0; i < capture.slot_count; i++) {
        unsigned char state = SLOT_FREE;
        if (capture.states[i] == SLOT_FREE &&
            atomic_compare_exchange_strong(&capture.states[i], &state, SLOT_FILLING))
            return &capture.slots[i];
    }
    return nullptr;
}

/* libc puts a thread's descriptor at the top of its stack. On any other stack, such as a
 * coroutine's, the copy ends at its limit or with the mapping. */
static size_t live_stack_size(uintptr_t stack_pointer)
{
    size_t to_descriptor = (uintptr_t)pthread_self() - stack_pointer; /* huge if that is below */
    return MIN(capture.stack_size, MIN(to_descriptor, capture.main_stack_top - stack_pointer));
}

static bool take_sample(int thread_id, const ucontext_t *context)
{
    uint64_t weight = threads_weigh(thread_id);
    struct sample *sample = claim_slot();
    if (!sample) {
        capture.dropped++;
        return false;
    }
    sample->time = kernel_time(CLOCK_MONOTONIC);
    sample->weight = weight;
    sample->thread_id = thread_id;
    syscall(SYS_prctl, PR_GET_NAME, sample->thread_name, 0, 0, 0);

    const struct cpu *cpu = cpu_of_this_build();
    const uint64_t *saved = (const uint64_t *)&context->uc_mcontext;
    for (unsigned i = 0; i < cpu->count; i++)
        sample->registers[i] = saved[cpu->words[i]];
    uintptr_t stack_pointer = sample->registers[cpu->stack_pointer];
    sample->stack_size = peek(sample->stack, stack_pointer, live_stack_size(stack_pointer)) & ~7u;

    capture.states[sample - capture.slots] = SLOT_FULL;
    capture.taken++;
    return true;
}

static void handle([[maybe_unused]] int number, siginfo_t *information, void *context)
{
    int saved_errno = errno;
    capture.handlers_running++;
    if (capture.is_on) {
        /* A request and a timer's signal may have been merged into one. */
        int thread_id = kernel_thread_id(), wanted = thread_id;
        if (atomic_compare_exchange_strong(&capture.request, &wanted, REQUEST_BEGUN))
            kernel_store_and_wake(&capture.request,
                                  take_sample(thread_id, context) ? REQUEST_MET : REQUEST_DROPPED);
        else if (information->si_code == SI_TIMER)
            take_sample(thread_id, context);
    }
    capture.handlers_running--;
    errno = saved_errno;
}

/* ---- Outside it ---- */

static int install_handler(void)
{
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (!capture.avoids_signal_stacks)
        action.sa_flags |= SA_ONSTACK; /* a runtime's own stacks may be tiny, as Go's are */
    sigfillset(&action.sa_mask);       /* another handler might never return to ours */
    return sigaction(capture.signal, &action, nullptr) ? errno : 0;
}

static struct sigaction current_action(void)
{
    struct sigaction action = {0};
    sigaction(capture.signal, nullptr, &action);
    return action;
}

void capture_mind_signal_stack(const stack_t *stack)
{
    int saved_errno = errno;
    size_t enough = MAX(USUAL_SIGNAL_STACK, getauxval(AT_MINSIGSTKSZ) + HANDLER_ROOM);
    if (!(stack->ss_flags & SS_DISABLE) && stack->ss_size < enough) {
        capture.avoids_signal_stacks = true;
        if (capture.is_on && current_action().sa_sigaction == handle)
            install_handler();
    }
    errno = saved_errno;
}

int capture_start(const struct cflame_sampler_options *options)
{
    capture.signal = options->signal;
    capture.before = current_action();
    if (capture.before.sa_handler != SIG_DFL && capture.before.sa_handler != SIG_IGN)
        return EBUSY;

    stack_t signal_stack;
    if (sigaltstack(nullptr, &signal_stack) == 0)
        capture_mind_signal_stack(&signal_stack);
    capture.stack_size = options->stack_size;
    capture.main_stack_top = getauxval(AT_RANDOM); /* above every frame, below the environment */
    long slots = FEWEST_SLOTS + SLOTS_PER_CPU * sysconf(_SC_NPROCESSORS_ONLN);
    capture.slot_count = options->clock == CFLAME_CLOCK_WALL ? MOST_SLOTS : MIN(slots, MOST_SLOTS);
    size_t size = capture.slot_count * sizeof *capture.slots;
    capture.slots = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (capture.slots == MAP_FAILED)
        return errno;
    madvise(capture.slots, size, MADV_NOHUGEPAGE);
    capture_reset();
    capture.is_on = true;
    int error = install_handler();
    if (error)
        capture_stop();
    return error;
}

void capture_stop(void)
{
    capture.is_on = false;
    while (capture.handlers_running > 0)
        sched_yield();
    if (current_action().sa_sigaction == handle) {
        /* Ignoring a signal discards it where it is still pending. */
        sigaction(capture.signal, &(struct sigaction){.sa_handler = SIG_IGN}, nullptr);
        sigaction(capture.signal, &capture.before, nullptr);
    }
    munmap(capture.slots, capture.slot_count * sizeof *capture.slots);
}

void capture_reset(void)
{
    for (unsigned i = 0; i < capture.slot_count; i++)
        capture.states[i] = SLOT_FREE;
    capture.handlers_running = capture.request = 0;
    capture.taken = capture.dropped = 0;
}

bool capture_keeps_signal(void)
{
    struct sigaction action = current_action();
    return action.sa_sigaction == handle || (action.sa_handler == SIG_DFL && !install_handler());
}

bool capture_is_rival(sighandler_t handler)
{
    struct sigaction ours = {.sa_sigaction = handle};
    return handler != SIG_DFL && handler != SIG_IGN && handler != ours.sa_handler;
}

int capture_thread(int thread_id, uint64_t timeout)
{
    uint64_t deadline = kernel_time(CLOCK_MONOTONIC) + timeout;
    capture.request = thread_id;
    int error = kernel_signal_thread(thread_id, capture.signal);
    for (;;) {
        int state = capture.request;
        if (state == REQUEST_MET || state == REQUEST_DROPPED)
            return state == REQUEST_MET ? 0 : ENOBUFS;
        uint64_t now = kernel_time(CLOCK_MONOTONIC);
        if (state == REQUEST_BEGUN)
            kernel_wait(&capture.request, state, SECOND);
        else if (!error && now < deadline)
            kernel_wait(&capture.request, state, deadline - now);
        else if (atomic_compare_exchange_strong(&capture.request, &state, REQUEST_NONE))
            return error ?: ETIMEDOUT;
    }
}

const struct sample *capture_next(unsigned *position)
{
    while (*position < capture.slot_count)
        if (capture.states[(*position)++] == SLOT_FULL)
            return &capture.slots[*position - 1];
    return nullptr;
}

void capture_release(const struct sample *sample)
{
    capture.states[sample - capture.slots] = SLOT_FREE;
}

uint64_t capture_taken(void)
{
    return capture.taken;
}

uint64_t capture_dropped(void)
{
    return capture.dropped;
}
