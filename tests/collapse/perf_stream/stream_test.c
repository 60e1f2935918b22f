/* Synthetic streams. Their files do not exist, so a frame is "[file <offset>]", and no user stack
 * reaches a known root. */
#include <criterion/criterion.h>
#include <malloc.h>
#include <unistd.h>
#include <zstd.h>

#include "collapse/perf_stream/stream.h"
#include "tests/support/profiles.h"
#include "tests/support/synthetic_perf.h"

#define KERNEL UINT64_C(0xffffffff81000000)

static struct synthetic written, *const records = &written;
static struct perf_stream_setup setup;
static struct perf_stream *stream;
static struct profile profile;
static char kallsyms[] = "/tmp/cflame-kallsyms-XXXXXX";

static void begin(void)
{
    int fd = mkstemp(kallsyms);
    dprintf(fd, "ffffffff81000000 T _text\nffffffff81000100 T idle\nffffffff81000200 T schedule\n"
                "ffffffff81000300 T _etext\n");
    close(fd);
    setup.options = (struct read_options){.threads = 2, .addresses = true};
    setup.options.perf_stream.kallsyms = kallsyms;
    synthetic_init(records);
}

static void end(void)
{
    unlink(kallsyms);
    perf_stream_free(stream);
    profile_deinit(&profile);
    buffer_deinit(&records->bytes);
}

TestSuite(perf_stream, .init = begin, .fini = end);

static struct perf_stream *opened(void)
{
    return stream = stream ?: perf_stream_new(&setup);
}

static void feed(unsigned source)
{
    expect_success(perf_stream_feed(opened(), source, buffer_slice(&records->bytes)));
    records->bytes.size = 0;
}

static void take(uint64_t until)
{
    feed(0);
    profile_deinit(&profile);
    profile_init(&profile, setup.detail);
    expect_success(until ? perf_stream_take(stream, until, &profile)
                         : perf_stream_finish(stream, &profile));
}

static void expect_stacks(const char *folded)
{
    take(0);
    expect_folded(&profile, folded);
}

/* Starts a program whose code is at 0x1000. */
static void launch(uint64_t time, int32_t pid, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/missing/%s", name);
    synthetic_name(at(records, time, pid, pid), name, true);
    synthetic_map(records, path, 0x1000, 0x1000);
}

static void switch_at(uint64_t time, int32_t tid, uint16_t misc)
{
    synthetic_record(at(records, time, 7, tid), PERF_KIND_SWITCH, misc, SLICE(""));
}

Test(perf_stream, orders_records_that_arrive_a_round_late)
{
    synthetic_sample(at(records, 30, 8, 8), 0x1010);
    synthetic_round(records);
    launch(10, 7, "a");
    synthetic_fork(at(records, 20, 8, 8), 7);
    synthetic_round(records);
    expect_stacks("a;[truncated];[a <10>] 1\n");
}

Test(perf_stream, gives_the_same_stacks_in_any_order_within_a_round)
{
    uint64_t seed = 5, times[300];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        size_t other = random_below(&seed, i + 1);
        times[i] = other < i ? times[other] : 0;
        times[other] = i;
    }
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        if (times[i] % 100 == 0)
            launch(1 + times[i], 7, (const char *[]){"a", "b", "c"}[times[i] / 100]);
        else
            synthetic_sample(at(records, 1 + times[i], 7, 7), 0x1000 + times[i] / 100);
    }
    expect_stacks("a;[truncated];[a <0>] 99\nb;[truncated];[b <1>] 99\nc;[truncated];[c <2>] 99\n");
}

Test(perf_stream, follows_fork_exec_and_a_reused_pid)
{
    launch(1, 7, "a");
    launch(2, 9, "b");
    synthetic_fork(at(records, 3, 8, 8), 7);
    synthetic_sample(at(records, 4, 8, 8), 0x1001);
    synthetic_name(at(records, 5, 8, 8), "bare", true);
    synthetic_sample(at(records, 6, 8, 8), 0x1002);
    synthetic_sample(at(records, 7, 7, 7), 0x1003);
    synthetic_exit(at(records, 8, 7, 7));
    synthetic_sample(at(records, 9, 7, 7), 0x1003);
    synthetic_fork(at(records, 10, 7, 7), 9);
    synthetic_sample(at(records, 11, 7, 7), 0x1004);
    expect_stacks("a;[truncated];[a <1>] 1\na;[truncated];[a <3>] 2\nb;[truncated];[b <4>] 1\n"
                  "bare;[truncated];[unknown <0>] 1\n");
}

Test(perf_stream, lets_a_mapping_replace_the_middle_of_another)
{
    launch(1, 7, "a");
    synthetic_sample(at(records, 2, 7, 7), 0x1410);
    synthetic_map(at(records, 3, 7, 7), "/missing/b", 0x1400, 0x400);
    synthetic_full_sample(at(records, 4, 7, 7), WORDS(PERF_CHAIN_USER, 0x1410, 0x1400, 0x1801),
                          SLICE(""));
    expect_stacks("a;[truncated];[a <410>] 1\na;[truncated];[a <800>];[a <3ff>];[b <10>] 1\n");
}

Test(perf_stream, drops_samples_before_the_exec_and_outside_the_time_limits)
{
    perf_stream_await_exec(opened(), 7);
    perf_stream_limit_time(stream, 2, 5);
    synthetic_sample(at(records, 2, 7, 7), 0x1001);
    launch(3, 7, "a");
    synthetic_sample(at(records, 4, 7, 7), 0x1002);
    synthetic_sample(at(records, 6, 7, 7), 0x1003);
    expect_stacks("a;[truncated];[a <2>] 1\n");
}

Test(perf_stream, names_samples_taken_during_perfs_exec_after_the_program)
{
    synthetic_name(at(records, 0, 7, 7), "perf-exec", false);
    synthetic_full_sample(at(records, 1, 7, 7), WORDS(PERF_CHAIN_KERNEL, KERNEL + 0x200),
                          SLICE(""));
    launch(2, 7, "a");
    expect_stacks("a;schedule 1\n");
}

Test(perf_stream, reads_all_cpus)
{
    struct slice in_kernel = WORDS(PERF_CHAIN_KERNEL, KERNEL + 0x210, KERNEL + 0x110);
    setup.detail.group_by = GROUP_BY_THREAD;
    launch(0, 7, "a");
    synthetic_name(at(records, 0, 2, 2), "kworker/0:1", false);
    synthetic_full_sample(at(records, 1, 0, 0), in_kernel, SLICE(""));
    synthetic_full_sample(at(records, 1, 2, 2), in_kernel, SLICE(""));
    synthetic_full_sample(at(records, 2, 7, 7), in_kernel, SLICE(""));
    synthetic_full_sample(at(records, 3, -1, -1), in_kernel, SLICE(""));
    synthetic_full_sample(at(records, 4, 7, 7),
                          WORDS(PERF_CHAIN_KERNEL, KERNEL + 0x200, PERF_CHAIN_USER, 0x1005),
                          SLICE(""));
    expect_stacks(":-1--1/-1;idle;schedule 1\n"
                  "a-7/7;[truncated];[a <5>];schedule 1\n"
                  "a-7/7;[truncated];idle;schedule 1\n"
                  "kworker/0:1-2/2;idle;schedule 1\n"
                  "swapper-0/0;idle;schedule 1\n");
    cr_assert_eq(profile.facts.quality[QUALITY_CHECKED], 5);
    cr_assert_eq(profile.facts.quality[QUALITY_CUT_NO_STACK], 1);
}

Test(perf_stream, follows_the_cpus_own_record_of_calls)
{
    synthetic_event(records, (struct perf_attribute){.fields = PERF_FIELD_BRANCHES,
                                                     .branch_fields = PERF_BRANCH_CALL_STACK});
    setup.options.event_filter = "cycles";
    records->event = 2;
    launch(1, 7, "a");
    synthetic_full_sample(at(records, 2, 7, 7), WORDS(PERF_CHAIN_USER, 0x1035),
                          WORDS(2, 0x1025, 0x1030, 0, 0x1015, 0x1020, 0));
    expect_stacks("a;[truncated];[a <15>];[a <25>];[a <35>] 1\n");
    cr_assert_eq(profile.facts.unit, UNIT_EVENTS);
}

Test(perf_stream, joins_a_deferred_user_chain_to_its_samples)
{
    launch(1, 7, "a");
    for (uint64_t time = 2; time <= 4; time++)
        synthetic_full_sample(
            at(records, time, 7, 7),
            WORDS(PERF_CHAIN_KERNEL, KERNEL + 0x200, PERF_CHAIN_USER_DEFERRED, time < 3 ? 98 : 99),
            SLICE(""));
    synthetic_record(at(records, 5, 7, 7), PERF_KIND_DEFERRED_CHAIN, 0, WORDS(99, 1, 0x1005));
    expect_stacks("a;[truncated];[a <5>];schedule 2\na;[truncated];schedule 1\n");
}

Test(perf_stream, counts_each_loss_once_and_skips_unknown_records)
{
    synthetic_record(records, PERF_KIND_LOST, 0, WORDS(1, 5));
    synthetic_record(records, 60, 0, WORDS(1, 2, 3));
    synthetic_record(records, 200, 0, WORDS(1, 2, 3));
    synthetic_record(records, PERF_KIND_LOST_SAMPLES, 0, WORDS(6));
    take(0);
    cr_assert_eq(profile.facts.quality[QUALITY_LOST], 6);
    cr_assert_eq(profile.notes.count, 0);
}

Test(perf_stream, unpacks_both_kinds_of_compressed_record)
{
    size_t start = records->bytes.size;
    launch(1, 7, "a");
    for (uint64_t time = 2; time < 10002; time++)
        synthetic_sample(at(records, time, 7, 7), 0x1001);
    static char packed[60000];
    size_t size = ZSTD_compress(packed + 8, sizeof packed - 8, records->bytes.data + start,
                                records->bytes.size - start, 1);
    cr_assert_not(ZSTD_isError(size));
    uint64_t first = size / 2 | 1;
    memcpy(packed, &first, sizeof first);
    records->bytes.size = start;
    synthetic_record(records, PERF_KIND_COMPRESSED2, 0, (struct slice){packed, 8 + first});
    synthetic_record(records, PERF_KIND_COMPRESSED, 0,
                     (struct slice){packed + 8 + first, size - first});
    expect_stacks("a;[truncated];[a <1>] 10000\n");
}

Test(perf_stream, sends_a_hardware_trace_to_perf_script)
{
    synthetic_record(records, PERF_KIND_AUXTRACE_INFO, 0, WORDS(1));
    expect_failure(perf_stream_feed(opened(), 0, buffer_slice(&records->bytes)),
                   "perf script --itrace");
}

Test(perf_stream, joins_the_streams_of_several_processes)
{
    for (unsigned source = 0; source < 3; source++) {
        launch(1, 7 + (int)source, "a");
        synthetic_sample(records, 0x1001);
        feed(source % 2 + 1);
        perf_stream_end_source(stream, source % 2 + 1);
        buffer_deinit(&records->bytes);
        synthetic_init(records);
    }
    expect_stacks("a;[truncated];[a <1>] 3\n");
}

Test(perf_stream, cuts_a_window_where_it_was_announced)
{
    setup.detail.timeline = true;
    perf_stream_hold_after(opened(), 5);
    launch(1, 7, "a");
    for (uint64_t time = 2; time < 12; time++) {
        synthetic_sample(at(records, time, 7, 7), 0x1001);
        synthetic_round(records);
    }
    take(5);
    expect_folded(&profile, "a;[truncated];[a <1>] 4\n");
    cr_assert_eq(profile.facts.duration, 4);
    expect_stacks("a;[truncated];[a <1>] 6\n");
    cr_assert(profile.timeline.count == 6 && profile.timeline.items[0].time == 6);
}

Test(perf_stream, keeps_its_memory_flat_as_programs_come_and_go)
{
    setup.options.threads = 1; /* only this thread's heap is measured */
    size_t settled = 0;
    for (int32_t pid = 1; pid <= 3000; pid++) {
        char name[16];
        snprintf(name, sizeof name, "job%d", pid);
        launch(pid * UINT64_C(1000000000), pid, name);
        synthetic_sample(records, 0x1001);
        synthetic_exit(records);
        take(records->time);
        cr_assert_eq(profile.tree.total.samples, 1);
        settled = pid == 500 ? mallinfo2().uordblks : settled;
    }
    cr_assert_leq(mallinfo2().uordblks, settled + 20000);
}

Test(perf_stream, charges_a_wait_to_its_stack_across_windows)
{
    setup.options.wall_clock = true;
    synthetic_event(records, (struct perf_attribute){.source = PERF_SOURCE_SOFTWARE,
                                                     .config = PERF_SOFTWARE_CONTEXT_SWITCHES});
    launch(100, 7, "a");
    synthetic_sample(at(records, 110, 7, 7), 0x1001);
    records->event = 2;
    synthetic_sample(at(records, 120, 7, 7), 0x1002);
    switch_at(120, 7, PERF_MISC_SWITCH_OUT);
    take(200);
    expect_folded(&profile, "a;[truncated];[a <1>] 1\na;[truncated];[a <2>];[off-cpu] 80\n");
    cr_assert(profile.facts.wall_clock && profile.facts.quality[QUALITY_OFF_CPU] == 80);
    switch_at(250, 7, 0);
    expect_stacks("a;[truncated];[a <2>];[off-cpu] 50\n");
}

Test(perf_stream, charges_a_wait_without_a_stack_to_the_thread_alone)
{
    setup.options.wall_clock = true;
    synthetic_name(at(records, 0, 7, 8), "sleeper", false);
    launch(100, 7, "a");
    synthetic_sample(at(records, 110, 7, 7), 0x1001);
    switch_at(120, 7, PERF_MISC_SWITCH_OUT);
    switch_at(150, 7, 0);
    expect_stacks("a;[off-cpu] 30\na;[truncated];[a <1>] 1\nsleeper;[off-cpu] 50\n");
}

Test(perf_stream, never_counts_more_samples_than_a_damaged_stream_had)
{
    setup.options.wall_clock = true;
    launch(1, 7, "a");
    synthetic_map(records, "//anon", 0x3000, 0x1000);
    synthetic_fork(at(records, 2, 8, 8), 7);
    synthetic_full_sample(at(records, 3, 8, 8), WORDS(PERF_CHAIN_USER, 0x3001, 0x1002), SLICE(""));
    switch_at(4, 7, PERF_MISC_SWITCH_OUT);
    synthetic_round(records);
    synthetic_exit(at(records, 5, 8, 8));

    uint64_t seed = 9;
    for (int round = 0; round < 1500; round++) {
        struct buffer damaged = {0};
        buffer_add(&damaged, buffer_slice(&records->bytes));
        buffer_string(&damaged)[random_below(&seed, damaged.size)] = (char)random_below(&seed, 256);
        struct perf_stream *victim = perf_stream_new(&setup);
        profile_deinit(&profile);
        profile_init(&profile, setup.detail);
        error_free(perf_stream_feed(victim, 0, buffer_slice(&damaged)));
        error_free(perf_stream_finish(victim, &profile));
        cr_assert_leq(profile.tree.total.samples, 2);
        perf_stream_free(victim);
        buffer_deinit(&damaged);
    }
}
