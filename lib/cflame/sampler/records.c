/* Laying out perf's records. */
#include "lib/cflame/sampler/records.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "lib/cflame/sampler/kernel.h"
#include "lib/cflame/sampler/sink.h"

enum {
    EVENT_ID = 1,
    REMEMBERED_NAMES = 256,
};

struct trailer {
    struct perf_task task;
    uint64_t time;
};

static struct {
    int32_t pid;
    uint64_t start;
    bool in_round;
    struct thread_name {
        int32_t thread_id;
        char text[THREAD_NAME_SIZE];
    } names[REMEMBERED_NAMES]; /* one that is pushed out is merely written again */
} records;

/* Returns the room for the body. */
static char *add_header(enum perf_kind kind, unsigned misc, size_t body_size)
{
    struct perf_header header = {kind, (uint16_t)misc, (uint16_t)(sizeof header + body_size)};
    records.in_round = kind != PERF_KIND_FINISHED_ROUND;
    return mempcpy(sink_reserve(header.size), &header, sizeof header);
}

/* `text` and `trailer` may be nullptr. */
static void add_record(enum perf_kind kind, unsigned misc, const void *fields, size_t size,
                       const char *text, const struct trailer *trailer)
{
    size_t text_size = text ? strlen(text) + 1 : 0, padded = roundup(size + text_size, 8);
    char *body = add_header(kind, misc, padded + (trailer ? sizeof *trailer : 0));
    memcpy(mempcpy(body, fields, size), text ?: "", text_size);
    if (trailer)
        memcpy(body + padded, trailer, sizeof *trailer);
}

static void add_name(int32_t thread_id, const char *name, unsigned misc, uint64_t time)
{
    struct trailer trailer = {{records.pid, thread_id}, time};
    add_record(PERF_KIND_COMM, misc, &trailer.task, sizeof trailer.task, name, &trailer);
}

/* CPU timers fire no faster than the kernel ticks, which is the coarse clock's resolution. */
static uint64_t real_frequency(const struct cflame_sampler_options *options)
{
    struct timespec tick;
    if (options->clock != CFLAME_CLOCK_CPU || clock_getres(CLOCK_MONOTONIC_COARSE, &tick))
        return options->frequency;
    return MIN(options->frequency, SECOND / (uint64_t)MAX(tick.tv_nsec, 1));
}

static void add_event(const struct cflame_sampler_options *options)
{
    static const char *const names[] = {
        [CFLAME_CLOCK_CPU] = "cpu-clock",
        [CFLAME_CLOCK_WALL] = "wall-clock",
        [CFLAME_CLOCK_NONE] = "requests",
    };
    bool is_timed = options->clock != CFLAME_CLOCK_NONE;
    struct {
        struct perf_attribute attribute;
        uint64_t newer_fields[3]; /* perf 6.3 wants an attribute as long as its own */
        uint64_t id;
    } event = {.id = EVENT_ID};
    event.attribute = (struct perf_attribute){
        .source = PERF_SOURCE_SOFTWARE,
        .size = sizeof event - sizeof event.id,
        .config = PERF_SOFTWARE_CPU_CLOCK,
        .period = is_timed ? real_frequency(options) : 1,
        .fields = PERF_FIELD_IP | PERF_FIELD_TID | PERF_FIELD_TIME | PERF_FIELD_PERIOD |
                  PERF_FIELD_CHAIN | PERF_FIELD_USER_REGISTERS | PERF_FIELD_USER_STACK,
        .flags = PERF_FLAG_EXCLUDE_KERNEL | PERF_FLAG_SAMPLE_ID_ALL | PERF_FLAG_NO_USER_CHAIN |
                 PERF_FLAG_USE_CLOCK | (is_timed ? PERF_FLAG_FREQUENCY : 0),
        .user_registers = cpu_of_this_build()->perf_mask,
        .user_stack_size = options->stack_size,
        .clock = CLOCK_MONOTONIC,
    };
    add_record(PERF_KIND_ATTRIBUTE, 0, &event, sizeof event, nullptr, nullptr);
    const uint64_t update[] = {PERF_UPDATE_NAME, EVENT_ID};
    add_record(PERF_KIND_EVENT_UPDATE, 0, update, sizeof update, names[options->clock], nullptr);
}

void records_begin(const struct cflame_sampler_options *options, uint64_t time)
{
    memset(&records, 0, sizeof records);
    records.pid = getpid();
    records.start = time;
    struct perf_preamble preamble = {PERF_MAGIC, sizeof preamble};
    memcpy(sink_reserve(sizeof preamble), &preamble, sizeof preamble);
    add_event(options);

    char name[THREAD_NAME_SIZE + 1] = "";
    int fd = kernel_open("/proc/self/comm", O_RDONLY);
    kernel_read(fd, name, THREAD_NAME_SIZE);
    kernel_close(fd);
    name[strcspn(name, "\n")] = '\0';
    /* As an exec, so that nothing is left of another process that had this id. */
    add_name(records.pid, name, PERF_MISC_COMM_EXEC, time - 1);
}

void records_add_sample(const struct sample *sample)
{
    /* A handler may have been held up between reading the clock and finishing. */
    uint64_t time = MAX(sample->time, records.start + 2);
    struct thread_name *known = &records.names[sample->thread_id % REMEMBERED_NAMES];
    if (known->thread_id != sample->thread_id || strcmp(known->text, sample->thread_name) != 0) {
        known->thread_id = sample->thread_id;
        memcpy(known->text, sample->thread_name, sizeof known->text);
        add_name(sample->thread_id, known->text, 0, time - 1);
    }

    const struct cpu *cpu = cpu_of_this_build();
    struct {
        uint64_t address;
        struct perf_task task;
        uint64_t time, period, chain_length, abi;
    } fields = {sample->registers[cpu->program_counter],
                {records.pid, sample->thread_id},
                time,
                sample->weight,
                0,
                PERF_ABI_64};
    size_t registers_size = cpu->count * sizeof *sample->registers;
    uint64_t stack_size = sample->stack_size;
    size_t sizes = (stack_size ? 2 : 1) * sizeof stack_size;
    char *out = add_header(PERF_KIND_SAMPLE, PERF_MISC_USER,
                           sizeof fields + registers_size + stack_size + sizes);
    out = mempcpy(out, &fields, sizeof fields);
    out = mempcpy(out, sample->registers, registers_size);
    out = mempcpy(out, &stack_size, sizeof stack_size);
    if (stack_size)
        memcpy(mempcpy(out, sample->stack, stack_size), &stack_size, sizeof stack_size);
}

void records_add_mapping(struct perf_mmap2 mapping, const char *path, uint64_t time)
{
    struct trailer trailer = {{records.pid, records.pid}, time};
    mapping.map.task = trailer.task;
    unsigned misc = PERF_MISC_USER | (mapping.build_id.size ? PERF_MISC_MMAP_BUILD_ID : 0);
    misc |= mapping.protection & PROT_EXEC ? 0 : PERF_MISC_MMAP_DATA;
    add_record(PERF_KIND_MMAP2, misc, &mapping, sizeof mapping, path, &trailer);
}

void records_add_exit(int thread_id, uint64_t time)
{
    struct perf_fork fields = {records.pid, records.pid, thread_id, thread_id, time};
    struct trailer trailer = {{records.pid, thread_id}, time};
    add_record(PERF_KIND_EXIT, 0, &fields, sizeof fields, nullptr, &trailer);
    records.names[thread_id % REMEMBERED_NAMES].thread_id = 0;
}

void records_add_lost(uint64_t count, uint64_t time)
{
    const uint64_t fields[] = {EVENT_ID, count};
    struct trailer trailer = {{records.pid, records.pid}, time};
    add_record(PERF_KIND_LOST, 0, fields, sizeof fields, nullptr, &trailer);
}

void records_end_round(void)
{
    if (records.in_round)
        add_header(PERF_KIND_FINISHED_ROUND, 0, 0);
}
