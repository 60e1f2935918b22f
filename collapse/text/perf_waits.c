/* Following each thread off the CPU and back. */
#include "collapse/text/perf_waits.h"

#include "collapse/events.h"
#include "lib/profile/merge.h"
#include "lib/profile/transform.h"

/* Returns nullptr for the idle task, which never waits, and where there is no thread id. */
static struct waiter *waiter_for(struct perf_waits *waits, const struct perf_header *header)
{
    waits->last_time = MAX(waits->last_time, header->time);
    int32_t tid = perf_parse_task(header->task).tid;
    if (tid <= 0)
        return nullptr;
    uint32_t id = interner_add(&waits->tids, KEY_OF(tid));
    ARRAY_EXTEND(&waits->waiters, (size_t)id + 1);
    return &waits->waiters.items[id];
}

static void count_wait(struct perf_waits *waits, const struct waiter *waiter,
                       struct off_cpu_interval interval)
{
    if (interval.length == 0)
        return;
    struct profile *profile = &waits->lane->profile;
    node_id node = profile_child(profile, interval.stack ?: waiter->root.node,
                                 profile_add_marker(profile, FRAME_OFF_CPU));
    parser_count(waits->lane->frames.parser, profile,
                 (struct moment){interval.start, interval.length, node, waiter->root.thread}, 0);
    profile->facts.quality[QUALITY_OFF_CPU] += interval.length;
}

bool perf_waits_take_sample(struct perf_waits *waits, const struct perf_sample *sample,
                            const struct perf_measure *measure)
{
    static const char *const switches[] = {"context-switches", "cs", "sched:sched_switch"};
    bool is_switch = slice_is_one_of(event_base_name(measure->event), switches, COUNT_OF(switches));
    struct waiter *waiter = waiter_for(waits, &sample->header);
    if (waiter && is_switch)
        off_cpu_saw_stack(&waiter->state, perf_lane_locate(waits->lane, sample, measure).node);
    else if (waiter && event_is_clock(measure->event))
        off_cpu_saw_running(&waiter->state);
    return is_switch;
}

void perf_waits_take_record(struct perf_waits *waits, const struct perf_header *header,
                            struct slice record)
{
    struct waiter *waiter = waiter_for(waits, header);
    if (!waiter || !slice_starts_with(slice_take_word(&record), SLICE("SWITCH")))
        return;
    waits->saw_switch = true;
    if (slice_equal(slice_take_word(&record), SLICE("OUT"))) {
        waiter->root = perf_lane_locate(waits->lane, &(struct perf_sample){*header, SLICE("")},
                                        &(struct perf_measure){.payload = SLICE("")});
        off_cpu_switch_out(&waiter->state, header->time);
    } else {
        count_wait(waits, waiter, off_cpu_switch_in(&waiter->state, header->time));
    }
}

struct error *perf_waits_finish(struct perf_waits *waits, struct profile *profile)
{
    if (!waits->saw_switch)
        return error_new("--wall needs switch events: give --switch-events to `perf record`, and "
                         "--show-switch-events to `perf script`");
    for (size_t i = 0; i < waits->waiters.count; i++) {
        struct waiter *waiter = &waits->waiters.items[i];
        count_wait(waits, waiter, off_cpu_until(&waiter->state, waits->last_time));
    }
    profile_prune(&waits->lane->profile);
    return profile_merge(profile, &waits->lane->profile);
}

void perf_waits_deinit(struct perf_waits *waits)
{
    perf_lane_free(waits->lane);
    interner_deinit(&waits->tids);
    ARRAY_FREE(&waits->waiters);
}
