/* Acting on records in time order. */
#include "collapse/perf_stream/replay.h"

#include "collapse/perf_stream/advice.h"
#include "collapse/perf_stream/dating.h"
#include "collapse/perf_stream/mapped_file.h"
#include "lib/base/clock.h"
#include "lib/base/cursor.h"

enum {
    WORD = 8
};

/* A sample whose user half comes in a later record, as it waits in its thread. */
struct deferred_sample {
    struct tally tally; /* empty for a blocking stack */
    uint64_t time, cookie, kernel_chain_size;
};

void replay_init(struct replay *replay, const struct symbol_options *options,
                 struct profile_detail detail, struct selection selection)
{
    *replay = (struct replay){.selection = selection, .until = UINT64_MAX};
    images_init(&replay->images, options);
    window_init(&replay->window, 1, detail);
}

void replay_deinit(struct replay *replay)
{
    window_deinit(&replay->window);
    tasks_deinit(&replay->tasks);
    images_deinit(&replay->images);
    selection_deinit(&replay->selection);
    ARRAY_FREE(&replay->stack.sites);
    interner_deinit(&replay->counter_ids);
    ARRAY_FREE(&replay->counter_values);
}

/* ---- Blocked time ---- */

static void count_wait(struct replay *replay, struct thread *thread, struct off_cpu_interval wait)
{
    uint64_t start = MAX(wait.start, MAX(replay->start, replay->from));
    uint64_t end = MIN(wait.start + wait.length, replay->until);
    if (start >= end || !replay->start || thread->identity.pid == replay->awaited_exec ||
        thread->identity.tid == 0)
        return;
    struct window *window = &replay->window;
    if (wait.stack == NODE_ROOT)
        wait.stack =
            window_add_stack(window, &thread->identity, &(struct stack){.doubt = STACK_UNCHECKED});
    window_count(window, window_add_off_cpu(window, wait.stack),
                 (struct tally){.weight = end - start}, start, &thread->identity);
}

static void replay_switch(struct replay *replay, struct thread *thread, uint16_t misc,
                          uint64_t time)
{
    if (thread->has_exited || !replay->selection.is_wall_clock)
        return;
    if (misc & PERF_MISC_SWITCH_OUT)
        off_cpu_switch_out(&thread->off_cpu, time);
    else
        count_wait(replay, thread, off_cpu_switch_in(&thread->off_cpu, time));
}

/* ---- Samples ---- */

/* A map that is older than this, in seconds since 1970, is an earlier process's. */
static uint64_t earliest_birth(const struct replay *replay, const struct process *process)
{
    uint64_t born =
        process->born && replay->least_offset ? replay->least_offset + process->born : 0;
    if (replay->is_local && !replay->images.options.symfs) {
        uint64_t started = dating_process_start(process->pid);
        born = started <= replay->written ? MAX(born, started) : born;
    }
    /* A second early, since a file's times come from a coarser clock. */
    return MAX(born / SECOND, 1) - 1;
}

static struct image *jit_of(struct replay *replay, struct process *process)
{
    if (!process->jit)
        process->jit =
            images_open_jit(&replay->images, process->pid, earliest_birth(replay, process));
    process->jit->runtime = process->runtime;
    return process->jit;
}

static void count_stack(struct replay *replay, struct thread *thread, struct stack_request *request,
                        struct tally tally)
{
    struct process *process = thread->process;
    if (process->runtime || process->generates_code) {
        window_hold(&replay->window, jit_of(replay, process));
        process->jit->samples += tally.samples;
    }
    request->images = &replay->images;
    request->process = process;
    stack_walk(&replay->stack, request);
    node_id node = window_add_stack(&replay->window, &thread->identity, &replay->stack);
    if (tally_is_empty(tally)) {
        off_cpu_saw_stack(&thread->off_cpu, node);
        return;
    }
    off_cpu_saw_running(&thread->off_cpu);
    window_count(&replay->window, node, tally, request->sample->time, &thread->identity);
    replay->without_callers += replay->stack.doubt == STACK_UNCHECKED;
    replay->not_unwound +=
        request->sample->stack.size && (!request->cpu || request->sample->abi != PERF_ABI_64);
}

/* Counts a thread's waiting samples, with `user_chain` for those that have its cookie. */
static void count_deferred(struct replay *replay, struct thread *thread,
                           const struct unwind_cpu *cpu, uint64_t cookie, struct slice user_chain)
{
    static const struct perf_attribute attribute = {.fields = PERF_FIELD_CHAIN};
    static const uint64_t user_mark = PERF_CHAIN_USER;
    struct buffer chain = {0};
    struct deferred_sample deferred;
    for (struct slice rest = buffer_slice(&thread->deferred);
         perf_take(&rest, &deferred, sizeof deferred);
         rest = slice_skip(rest, deferred.kernel_chain_size)) {
        chain.size = 0;
        buffer_add(&chain, slice_take(rest, deferred.kernel_chain_size));
        buffer_add(&chain, KEY_OF(user_mark));
        buffer_add(&chain, deferred.cookie == cookie ? user_chain : SLICE(""));
        struct perf_sample sample = {.time = deferred.time, .chain = buffer_slice(&chain)};
        struct stack_request request = {.cpu = cpu, .attribute = &attribute, .sample = &sample};
        count_stack(replay, thread, &request, deferred.tally);
    }
    buffer_deinit(&chain);
    thread->deferred.size = 0;
}

static bool defer(struct thread *thread, const struct perf_sample *sample, struct tally tally)
{
    size_t count = sample->chain.size / WORD;
    if (count < 2 || perf_word(sample->chain, count - 2) != PERF_CHAIN_USER_DEFERRED ||
        tally_is_empty(tally))
        return false;
    struct deferred_sample deferred = {tally, sample->time, perf_word(sample->chain, count - 1),
                                       (count - 2) * WORD};
    buffer_add(&thread->deferred, KEY_OF(deferred));
    buffer_add(&thread->deferred, slice_take(sample->chain, deferred.kernel_chain_size));
    return true;
}

/* Adds one event's part in a sample to `*tally`, if that event is kept. */
static void weigh(struct replay *replay, int use, uint64_t period, struct tally *tally)
{
    if (use < 0)
        return;
    struct recorded_event *event = &replay->selection.events.items[use];
    event->samples++;
    if (event->kept)
        tally_add(tally, (struct tally){period, 1});
}

/* A sample that reads counters stands for one of each, weighted by how far it has risen. */
static void weigh_counters(struct replay *replay, const struct origin *origin, uint64_t format,
                           struct slice counters, struct tally *tally)
{
    struct perf_counter counter;
    while (perf_counter_next(&counters, format, &counter)) {
        int event = perf_events_find_id(&origin->description->events, counter.id);
        if (event < 0 || (size_t)event >= origin->uses->by_event.count)
            continue;
        uint32_t index = interner_add(&replay->counter_ids, KEY_OF(counter.id));
        ARRAY_EXTEND(&replay->counter_values, (size_t)index + 1);
        uint64_t *last = &replay->counter_values.items[index];
        if (counter.value > *last)
            weigh(replay, origin->uses->by_event.items[event], counter.value - *last, tally);
        *last = counter.value;
    }
}

static void replay_sample(struct replay *replay, const struct origin *origin,
                          const struct queued_record *record, const struct perf_sample *sample)
{
    int use = origin->uses->by_event.items[record->event];
    bool is_blocking = use == USE_BLOCKING_STACK && replay->selection.is_wall_clock;
    struct thread *thread = tasks_thread(&replay->tasks, sample->task);
    if ((replay->awaited_exec && sample->task.pid == replay->awaited_exec) ||
        sample->time > replay->until || (sample->time < replay->from && !is_blocking))
        return;

    const struct perf_attribute *attribute =
        &origin->description->events.attributes.items[record->event];
    struct tally tally = {0};
    if (sample->counters.size && attribute->read_format & PERF_READ_ID)
        weigh_counters(replay, origin, attribute->read_format, sample->counters, &tally);
    else
        weigh(replay, use, sample->period, &tally);
    if ((tally_is_empty(tally) && !is_blocking) || defer(thread, sample, tally))
        return;

    struct stack_request request = {.cpu = origin->cpu, .attribute = attribute, .sample = sample};
    request.in_kernel = (perf_header_of(record->bytes).misc & PERF_MISC_MODE) == PERF_MISC_KERNEL;
    count_stack(replay, thread, &request, tally);
}

/* ---- Tasks and mappings ---- */

static void replay_mapping(struct replay *replay, const struct queued_record *record)
{
    struct mapped_file file;
    if (!mapped_file_read(&file, record->bytes) || file.kind == MAPPED_KERNEL)
        return;
    struct process *process = tasks_thread(&replay->tasks, file.map.task)->process;
    struct mapping mapping = {file.map.start, file.map.start + file.map.size, file.map.offset,
                              record->image};
    if (file.kind == MAPPED_JIT_DUMP)
        jit_code_add_dump(jit_of(replay, process)->jit, file.path);
    if (file.kind == MAPPED_JIT_DUMP || file.kind == MAPPED_DATA) {
        maps_remove(&process->code, mapping.start, mapping.end);
        return;
    }
    maps_add(&process->code, mapping);
    process->generates_code |= !mapping.image;
    if (!process->runtime)
        process->runtime = runtime_of_file(file.path);
}

static void replay_name(struct replay *replay, const struct queued_record *record)
{
    struct slice body = perf_body_of(record->bytes);
    struct perf_task task;
    if (!perf_take(&body, &task, sizeof task))
        return;
    struct thread *thread = tasks_thread(&replay->tasks, task);
    if (perf_header_of(record->bytes).misc & PERF_MISC_COMM_EXEC) {
        count_deferred(replay, thread, nullptr, 0, SLICE(""));
        thread_exec(thread, record->time);
        off_cpu_saw_running(&thread->off_cpu);
        if (task.pid == replay->awaited_exec) {
            replay->awaited_exec = 0;
            replay->start = record->time;
        }
    } else if (record->time == 0) { /* it was there before the recording, and may never wake */
        off_cpu_switch_out(&thread->off_cpu, 0);
    }
    thread_rename(thread, slice_split(&body, '\0'));
}

static void replay_fork(struct replay *replay, const struct perf_fork *fork, bool is_real,
                        uint64_t time)
{
    struct thread *thread = tasks_fork(&replay->tasks, fork, is_real);
    off_cpu_switch_out(&thread->off_cpu, time);
    struct process *child = thread->process;
    struct process *parent = registry_find(&replay->tasks.processes, (uint32_t)fork->parent_pid);
    if (parent && parent != child && child->generates_code && !child->jit && is_real)
        image_inherit_jit(jit_of(replay, child), jit_of(replay, parent), time);
}

static void replay_lifetime(struct replay *replay, const struct queued_record *record)
{
    struct perf_header header = perf_header_of(record->bytes);
    struct slice body = perf_body_of(record->bytes);
    struct perf_fork fork;
    if (!perf_take(&body, &fork, sizeof fork))
        return;
    if (header.kind == PERF_KIND_FORK) {
        replay_fork(replay, &fork, !(header.misc & PERF_MISC_FORK_EXEC), record->time);
        return;
    }
    struct thread *thread = tasks_thread(&replay->tasks, (struct perf_task){fork.pid, fork.tid});
    count_deferred(replay, thread, nullptr, 0, SLICE(""));
    off_cpu_saw_running(&thread->off_cpu);
    tasks_exit(&replay->tasks, thread, record->time);
}

void replay_record(struct replay *replay, const struct origin *origin,
                   const struct queued_record *record)
{
    struct perf_header header = perf_header_of(record->bytes);
    struct perf_sample sample;
    perf_sample_read(&sample, &origin->description->events.attributes.items[record->event],
                     record->bytes);
    replay->now = MAX(replay->now, record->time);
    replay->start = replay->start ?: record->time;

    switch (header.kind) {
    case PERF_KIND_SAMPLE:
        replay_sample(replay, origin, record, &sample);
        break;
    case PERF_KIND_MMAP:
    case PERF_KIND_MMAP2:
        replay_mapping(replay, record);
        break;
    case PERF_KIND_COMM:
        replay_name(replay, record);
        break;
    case PERF_KIND_FORK:
    case PERF_KIND_EXIT:
        replay_lifetime(replay, record);
        break;
    case PERF_KIND_SWITCH:
    case PERF_KIND_SWITCH_CPU:
        replay_switch(replay, tasks_thread(&replay->tasks, sample.task), header.misc, record->time);
        break;
    case PERF_KIND_DEFERRED_CHAIN: {
        struct cursor body = cursor_over(perf_body_of(record->bytes));
        uint64_t cookie = cursor_u64(&body);
        struct slice chain = cursor_array(&body, cursor_u64(&body), WORD);
        count_deferred(replay, tasks_thread(&replay->tasks, sample.task), origin->cpu, cookie,
                       chain);
        break;
    }
    default:
        break;
    }
}

/* ---- Windows ---- */

void replay_close_window(struct replay *replay, uint64_t end)
{
    for (size_t i = 0; i < replay->tasks.threads.count; i++) {
        struct thread *thread = replay->tasks.threads.items[i].object;
        count_deferred(replay, thread, nullptr, 0, SLICE(""));
        if (replay->selection.is_wall_clock)
            count_wait(replay, thread, off_cpu_until(&thread->off_cpu, end));
    }
}

void replay_next_window(struct replay *replay, uint64_t start)
{
    struct window earlier = replay->window;
    window_init(&replay->window, earlier.number + 1, earlier.detail);
    for (size_t i = 0; i < replay->tasks.threads.count; i++) {
        struct thread *thread = replay->tasks.threads.items[i].object;
        node_id *stack = &thread->off_cpu.stack;
        if (*stack != NODE_ROOT)
            *stack = window_carry_stack(&replay->window, &earlier, *stack, &thread->identity);
    }
    window_deinit(&earlier);
    replay->start = replay->start ? start : 0;
    replay->without_callers = replay->not_unwound = 0;
}
