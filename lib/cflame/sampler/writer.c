/* Moving samples from their slots into the stream. */
#include "lib/cflame/sampler/writer.h"

#include <linux/capability.h>
#include <linux/close_range.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>

#include "lib/cflame/sampler/kernel.h"
#include "lib/cflame/sampler/maps.h"
#include "lib/cflame/sampler/records.h"
#include "lib/cflame/sampler/sink.h"
#include "lib/cflame/sampler/threads.h"

constexpr uint64_t ROUND_TIME = 20 * MILLISECOND;

static struct {
    const struct cflame_sampler_options *options;
    const struct host *host;
    pthread_t thread;
    int thread_id;
    atomic_bool is_running;

    atomic_int order; /* ORDER_NONE again once `result` is there */
    const char *path;
    int result;

    pthread_mutex_t loader_lock; /* a child would inherit the loader's own lock while it is held */
    atomic_bool is_open, has_own_descriptors;
    bool signal_was_taken;
    int open_error;
    uint64_t last_round;
    struct library_changes libraries;
    _Atomic uint64_t samples;
    uint64_t drops_reported;
} writer = {.loader_lock = PTHREAD_MUTEX_INITIALIZER};

/* ---- A round ---- */

static struct library_changes library_changes(void)
{
    pthread_mutex_lock(&writer.loader_lock);
    struct library_changes changes = writer.host->library_changes();
    pthread_mutex_unlock(&writer.loader_lock);
    return changes;
}

static void begin_stream(int fd)
{
    sink_open(fd);
    writer.is_open = true;
    writer.open_error = 0;
    records_begin(writer.options, writer.last_round);
    maps_forget();
}

static bool any_sample_waits(void)
{
    return capture_next(&(unsigned){0}) != nullptr;
}

static void open_if_needed(void)
{
    if (writer.is_open || writer.open_error || !any_sample_waits())
        return;
    int fd = writer.host->open(writer.options->path);
    if (fd < 0)
        writer.open_error = errno;
    else
        begin_stream(fd);
}

/* Returns how many, and says whether any was in code that the stream does not know. */
static unsigned add_samples(bool *any_strayed)
{
    unsigned count = 0, position = 0;
    for (const struct sample *sample; (sample = capture_next(&position)); count++) {
        *any_strayed |= !maps_cover(sample->registers[cpu_of_this_build()->program_counter]);
        records_add_sample(sample);
        capture_release(sample);
    }
    return count;
}

/* After the samples, so that it sees whatever was loaded before any of them was taken. */
static void add_mappings(bool is_wanted)
{
    struct library_changes before = writer.libraries;
    writer.libraries = library_changes();
    bool any_unloaded = writer.libraries.unloads != before.unloads;
    if (is_wanted || any_unloaded || writer.libraries.loads != before.loads)
        maps_update(writer.last_round, any_unloaded);
}

static void add_exit(int thread_id)
{
    if (writer.is_open)
        records_add_exit(thread_id, kernel_time(CLOCK_MONOTONIC));
}

static int write_round(enum order order)
{
    uint64_t now = kernel_time(CLOCK_MONOTONIC), dropped = capture_dropped();
    open_if_needed();
    if (!writer.is_open) {
        threads_sweep(false, add_exit);
        return writer.open_error;
    }
    bool any_strayed = false;
    unsigned count = add_samples(&any_strayed);
    add_mappings(count && (any_strayed || order != ORDER_NONE || maps_are_due(now)));
    if (dropped > writer.drops_reported)
        records_add_lost(dropped - writer.drops_reported, now);
    writer.drops_reported = dropped;
    threads_sweep(order == ORDER_STOP, add_exit);
    records_end_round();
    writer.last_round = now;

    int error = sink_flush();
    writer.samples += error ? 0 : count;
    return error;
}

static void check_signal(void)
{
    if (writer.signal_was_taken || capture_keeps_signal())
        return;
    writer.signal_was_taken = true;
    threads_stop();
    if (writer.host->signal_was_taken)
        writer.host->signal_was_taken(writer.options->path);
}

/* ---- Orders ---- */

static int close_stream(void)
{
    return atomic_exchange(&writer.is_open, false) ? sink_close() : 0;
}

static int switch_stream(const char *path)
{
    int fd = writer.host->open(path);
    if (fd < 0)
        return errno;
    int error = close_stream();
    begin_stream(fd);
    return sink_flush() ?: error;
}

static int carry_out(enum order order)
{
    check_signal();
    int error = order == ORDER_OPEN && !writer.is_open ? 0 : write_round(order), later = 0;
    if (order == ORDER_OPEN)
        later = switch_stream(writer.path);
    else if (order == ORDER_PAUSE || order == ORDER_STOP)
        later = close_stream();
    if (error && writer.host->gives_up_at_error)
        threads_stop();
    return error ?: later ?: writer.signal_was_taken ? EBUSY : 0;
}

/* ---- The thread ---- */

static bool hide_descriptors(void)
{
    return syscall(SYS_close_range, 0, ~0u, CLOSE_RANGE_UNSHARE) == 0; /* Linux 5.9 */
}

/* It stays in the list of threads, but has no program any more. */
static bool main_thread_has_ended(void)
{
    char first;
    return readlink("/proc/self/exe", &first, 1) < 0 && errno == ENOENT;
}

static void *run(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    kernel_mask_signals(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_NAME, "cflame-sampler");
    writer.thread_id = kernel_thread_id();
    writer.has_own_descriptors = writer.host->hides_descriptors && hide_descriptors();
    writer.libraries = library_changes();

    for (bool goes_on = true; goes_on;) {
        kernel_wait(&writer.order, ORDER_NONE, ROUND_TIME);
        enum order order = writer.order;
        bool is_orphan = !any_sample_waits() && main_thread_has_ended();
        bool is_last = threads_discover() == 1 && is_orphan; /* and would keep the process alive */
        int result = carry_out(is_last ? ORDER_STOP : order);
        goes_on = !is_last && order != ORDER_PAUSE && order != ORDER_STOP;
        writer.is_running = goes_on;
        if (order != ORDER_NONE) {
            writer.result = result;
            kernel_store_and_wake(&writer.order, ORDER_NONE);
        }
    }
    return unused;
}

int writer_start(const struct cflame_sampler_options *options, const struct host *host)
{
    writer.options = options;
    writer.host = host;
    writer.order = ORDER_NONE;
    writer.signal_was_taken = false;
    writer.open_error = 0;
    writer.last_round = kernel_time(CLOCK_MONOTONIC);
    writer.is_running = true;
    int error = host->create_thread(&writer.thread, nullptr, run, nullptr);
    if (error)
        writer.is_running = false;
    return error;
}

int writer_order(enum order order, const char *path)
{
    if (!writer.is_running)
        return ENOTCONN;
    writer.path = path;
    kernel_store_and_wake(&writer.order, (int)order);
    while (writer.order != ORDER_NONE)
        kernel_wait(&writer.order, (int)order, SECOND);
    return writer.result;
}

void writer_join(void)
{
    pthread_join(writer.thread, nullptr);
    /* The kernel counts it a little longer; under a debugger, much longer. */
    uint64_t deadline = kernel_time(CLOCK_MONOTONIC) + SECOND;
    while (!kernel_signal_thread(writer.thread_id, 0) && kernel_time(CLOCK_MONOTONIC) < deadline)
        sched_yield();
}

void writer_detach(void)
{
    if (writer.is_running)
        pthread_detach(writer.thread);
}

void writer_before_fork(void)
{
    pthread_mutex_lock(&writer.loader_lock);
}

void writer_after_fork(bool in_child)
{
    pthread_mutex_unlock(&writer.loader_lock);
    if (!in_child)
        return;
    if (!writer.has_own_descriptors)
        close_stream();
    writer.is_open = writer.is_running = false;
}

bool writer_has_callers_capabilities(void)
{
    struct __user_cap_header_struct caller = {_LINUX_CAPABILITY_VERSION_3},
                                    own = {_LINUX_CAPABILITY_VERSION_3, writer.thread_id};
    struct __user_cap_data_struct sets[2][_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &caller, sets[0]) == 0 && syscall(SYS_capget, &own, sets[1]) == 0 &&
           memcmp(sets[0], sets[1], sizeof *sets) == 0;
}

bool writer_has_stream(void)
{
    return writer.is_open;
}

uint64_t writer_samples(void)
{
    return writer.samples;
}

void writer_reset_counts(void)
{
    writer.samples = writer.drops_reported = 0;
}
