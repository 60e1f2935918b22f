/* perf's defaults on machines of all sizes. */
#include <criterion/criterion.h>

#include "lib/record/perf_plan.h"

#define KB (UINT64_C(1) << 10)
#define MB (UINT64_C(1) << 20)

static struct perf_machine machine_of(unsigned cpus, uint64_t lock_limit)
{
    uint64_t lockable = lock_limit == UINT64_MAX ? lock_limit : cpus * 516 * KB + lock_limit;
    return (struct perf_machine){cpus, cpus, lockable, 4 * KB, 100000};
}

Test(perf_plan, a_small_machine_gets_the_full_rate_and_the_largest_copy)
{
    struct perf_machine machine = machine_of(2, 8 * MB);
    struct perf_plan plan = perf_plan(&(struct request){0}, &machine);
    cr_expect_eq(plan.frequency, 997);
    cr_expect_eq(plan.stack_size, 65528);
    cr_expect_eq(plan.ring_size, 4 * MB);
}

Test(perf_plan, every_machine_stays_within_its_lock_limit_and_what_a_pipe_carries)
{
    static const uint64_t lock_limits[] = {0, 64 * KB, 8 * MB, UINT64_MAX};
    for (unsigned cpus = 1; cpus <= 512; cpus++) {
        for (size_t i = 0; i < COUNT_OF(lock_limits); i++) {
            struct perf_machine machine = machine_of(cpus, lock_limits[i]);
            struct perf_plan plan = perf_plan(&(struct request){0}, &machine);
            uint64_t each_cpu = (uint64_t)plan.frequency * plan.stack_size;
            cr_assert_leq((plan.ring_size + machine.page_size) * cpus, machine.lockable);
            cr_assert_eq(plan.ring_size & (plan.ring_size - 1), 0);
            cr_assert_leq(each_cpu * cpus, 540 * MB, "%u CPUs", cpus);
            cr_assert_geq(plan.ring_size, each_cpu / 50, "%u CPUs", cpus);
        }
    }
}

Test(perf_plan, the_rate_gives_way_before_the_stack)
{
    struct perf_machine machine = machine_of(32, UINT64_MAX);
    struct perf_plan plan = perf_plan(&(struct request){0}, &machine);
    cr_expect_eq(plan.frequency, 251);
    cr_expect_eq(plan.stack_size, 65528);

    machine.usable_cpus = 4; /* as under taskset */
    cr_expect_eq(perf_plan(&(struct request){0}, &machine).frequency, 997);
}

Test(perf_plan, frame_pointers_keep_the_full_rate_on_many_cores)
{
    struct perf_machine machine = machine_of(256, 64 * KB);
    struct perf_plan plan =
        perf_plan(&(struct request){.call_graph = {UNWINDING_FRAME_POINTERS}}, &machine);
    cr_expect_eq(plan.frequency, 997);
    cr_expect_eq(plan.stack_size, 0);
}

Test(perf_plan, what_the_user_states_is_kept)
{
    struct perf_machine machine = machine_of(64, 8 * MB);
    struct request request = {.frequency = 9999, .call_graph = {UNWINDING_DWARF, 50000}};
    struct perf_plan plan = perf_plan(&request, &machine);
    cr_expect_eq(plan.frequency, 9999);
    cr_expect_eq(plan.stack_size, 50000);

    machine = machine_of(2, 8 * MB);
    cr_expect_eq(perf_plan(&(struct request){.frequency = 9999}, &machine).stack_size, 65528);
}

Test(perf_plan, the_default_rate_stays_under_a_kernel_limit_that_has_dropped)
{
    struct perf_machine machine = machine_of(2, 8 * MB);
    machine.top_frequency = 250;
    cr_expect_eq(perf_plan(&(struct request){0}, &machine).frequency, 250);
}
