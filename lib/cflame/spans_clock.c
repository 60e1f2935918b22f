/* Timing the cycle counter against the system's clock. */
#include "lib/cflame/spans_clock.h"

enum {
    CALIBRATION_NANOSECONDS = 5000000, /* readings good to 20 ns give the rate to 4 in a million */
    READING_TRIES = 16,
};

struct reading {
    uint64_t cycles, nanoseconds;
};

/* Keeps the quickest try, which no interrupt came into. */
static struct reading read_both_clocks(void)
{
    struct reading best = {0};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < READING_TRIES; i++) {
        uint64_t before = spans_system_time(CLOCK_MONOTONIC);
        uint64_t cycles = spans_counter_read();
        uint64_t taken = spans_system_time(CLOCK_MONOTONIC) - before;
        if (taken < least) {
            least = taken;
            best = (struct reading){cycles, before + taken / 2};
        }
    }
    return best;
}

static double measure_cycle_length(void)
{
    struct reading first = read_both_clocks(), last;
    do {
        nanosleep(&(struct timespec){.tv_nsec = CALIBRATION_NANOSECONDS}, nullptr);
        last = read_both_clocks();
    } while (last.nanoseconds - first.nanoseconds < CALIBRATION_NANOSECONDS);
    return (double)(last.nanoseconds - first.nanoseconds) / (double)(last.cycles - first.cycles);
}

void spans_clock_init(struct spans_clock *clock, bool may_count_cycles)
{
    static double cycle_length;
    clock->counts_cycles = may_count_cycles && spans_counter_is_invariant();
    if (clock->counts_cycles && cycle_length == 0)
        cycle_length = measure_cycle_length();
    clock->tick_length = clock->counts_cycles ? cycle_length : 1;
    clock->calendar = spans_system_time(CLOCK_REALTIME);
    clock->origin = spans_ticks(clock->counts_cycles);
}
