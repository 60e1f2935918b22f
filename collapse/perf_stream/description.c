/* Reading what a stream says about itself. */
#include "collapse/perf_stream/description.h"

#include <inttypes.h>

#include "lib/base/cursor.h"

void description_deinit(struct description *description)
{
    perf_events_deinit(&description->events);
    for (size_t i = 0; i < description->event_names.count; i++)
        free(description->event_names.items[i]);
    ARRAY_FREE(&description->event_names);
    free(description->architecture);
    free(description->host);
    free(description->release);
    free(description->command);
    interner_deinit(&description->paths);
    ARRAY_FREE(&description->build_ids);
}

struct error *description_refuse(const char *why, const char *script_flags)
{
    return error_new("%s; let perf turn it into text: perf script %s-i FILE | cflame-collapse", why,
                     script_flags);
}

/* `text` ends at its first NUL. */
static void set_text(char **field, struct slice text)
{
    if (text.size == 0)
        return;
    free(*field);
    *field = memory_format("%.*s", SLICE_ARGS(text));
}

static struct slice take_text(struct cursor *cursor)
{
    struct slice padded = cursor_bytes(cursor, cursor_u32(cursor));
    return slice_split(&padded, '\0');
}

static void name_event(struct description *description, int64_t event, struct slice name)
{
    if (event < 0 || (size_t)event >= description->events.attributes.count)
        return;
    ARRAY_EXTEND(&description->event_names, (size_t)event + 1);
    set_text(&description->event_names.items[event], name);
}

static void read_event_names(struct description *description, struct cursor *data)
{
    uint32_t count = cursor_u32(data), attribute_size = cursor_u32(data);
    for (uint32_t event = 0; event < count && !data->overrun; event++) {
        cursor_bytes(data, attribute_size);
        uint32_t id_count = cursor_u32(data);
        struct slice name = take_text(data);
        cursor_array(data, id_count, sizeof(uint64_t));
        name_event(description, event, name);
    }
}

/* Without "--" there is no telling perf's own arguments from the program's. */
static void read_command(struct description *description, struct cursor *data)
{
    for (uint32_t left = cursor_u32(data); left > 1 && !data->overrun; left--) {
        if (slice_equal(take_text(data), SLICE("--"))) {
            set_text(&description->command, slice_base_name(take_text(data)));
            return;
        }
    }
}

static void add_build_id(struct description *description, struct slice record)
{
    struct perf_header header = perf_header_of(record);
    struct slice body = perf_body_of(record);
    struct perf_build_id entry;
    unsigned mode = header.misc & PERF_MISC_MODE;
    if (!perf_take(&body, &entry, sizeof entry) ||
        (mode != PERF_MISC_KERNEL && mode != PERF_MISC_USER))
        return;
    struct slice bytes = KEY_OF(entry.bytes);
    if (header.misc & PERF_MISC_BUILD_ID_SIZE)
        bytes = slice_take(bytes, entry.size);
    uint32_t path = interner_add(&description->paths, slice_split(&body, '\0'));
    ARRAY_EXTEND(&description->build_ids, (size_t)path + 1);
    description->build_ids.items[path] = build_id_of(bytes);
}

static void read_build_ids(struct description *description, struct slice data)
{
    while (data.size >= sizeof(struct perf_header)) {
        size_t size = perf_header_of(data).size;
        if (size < sizeof(struct perf_header) || size > data.size)
            return;
        add_build_id(description, slice_take(data, size));
        data = slice_skip(data, size);
    }
}

static void read_clock(struct description *description, struct cursor *data)
{
    cursor_u64(data); /* a version, and which clock it is */
    uint64_t wall_time = cursor_u64(data), clock_time = cursor_u64(data);
    if (!data->overrun)
        description->clock_offset = wall_time - clock_time;
}

void description_add_feature(struct description *description, uint64_t feature, struct slice data)
{
    struct cursor cursor = cursor_over(data);
    switch (feature) {
    case PERF_FEATURE_BUILD_ID:
        read_build_ids(description, data);
        break;
    case PERF_FEATURE_HOSTNAME:
        set_text(&description->host, take_text(&cursor));
        break;
    case PERF_FEATURE_ARCH:
        set_text(&description->architecture, take_text(&cursor));
        break;
    case PERF_FEATURE_COMMAND_LINE:
        read_command(description, &cursor);
        break;
    case PERF_FEATURE_EVENT_DESCRIPTION:
        read_event_names(description, &cursor);
        break;
    case PERF_FEATURE_OS_RELEASE:
        set_text(&description->release, take_text(&cursor));
        break;
    case PERF_FEATURE_CLOCK_DATA:
        read_clock(description, &cursor);
        break;
    }
}

struct error *description_add_record(struct description *description, struct slice record)
{
    struct cursor body = cursor_over(perf_body_of(record));
    switch (perf_header_of(record).kind) {
    case PERF_KIND_ATTRIBUTE:
        return perf_events_add(&description->events, body.rest);
    case PERF_KIND_BUILD_ID:
        add_build_id(description, record);
        break;
    case PERF_KIND_EVENT_UPDATE:
        if (cursor_u64(&body) == PERF_UPDATE_NAME) {
            int event = perf_events_find_id(&description->events, cursor_u64(&body));
            name_event(description, event, cursor_string(&body));
        }
        break;
    case PERF_KIND_FEATURE: {
        uint64_t feature = cursor_u64(&body);
        description_add_feature(description, feature, body.rest);
        break;
    }
    case PERF_KIND_AUXTRACE_INFO:
        return description_refuse("it holds a hardware trace, such as Intel PT",
                                  "--itrace=i100usg ");
    }
    return nullptr;
}

/* For a file that was cut short, or a stream from an old perf. */
static char *usual_name(const struct perf_attribute *attribute)
{
    static const char *const names[][10] = {
        [PERF_SOURCE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses",
                                  "branches", "branch-misses", "bus-cycles",
                                  "stalled-cycles-frontend", "stalled-cycles-backend",
                                  "ref-cycles"},
        [PERF_SOURCE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                                  "cpu-migrations", "minor-faults", "major-faults",
                                  "alignment-faults", "emulation-faults", "dummy"},
    };
    uint32_t number = (uint32_t)attribute->config; /* the rest picks a hybrid CPU's kind of core */
    if (attribute->source < COUNT_OF(names) && number < COUNT_OF(names[0]))
        return memory_copy_string(names[attribute->source][number]);
    return memory_format("event-%" PRIu32 "-0x%" PRIx64, attribute->source, attribute->config);
}

const char *description_event_name(struct description *description, size_t event)
{
    ARRAY_EXTEND(&description->event_names, event + 1);
    char **name = &description->event_names.items[event];
    if (!*name)
        *name = usual_name(&description->events.attributes.items[event]);
    return *name;
}

const struct unwind_cpu *description_cpu(const struct description *description)
{
    const char *name = description->architecture;
    if (name && strcmp(name, "x86_64") == 0)
        return &unwind_x86_64;
    if (name)
        return strcmp(name, "aarch64") == 0 || strcmp(name, "arm64") == 0 ? &unwind_aarch64
                                                                          : nullptr;

    /* The registers that were asked for tell the two apart. */
    uint64_t registers = 0;
    for (size_t i = 0; i < description->events.attributes.count; i++)
        registers |= description->events.attributes.items[i].user_registers;
    if (registers >> PERF_ARM64_LR & 1)
        return &unwind_aarch64;
    return registers >> PERF_X86_IP & 1 ? &unwind_x86_64 : nullptr;
}

struct build_id description_build_id(const struct description *description, struct slice path)
{
    uint32_t id = interner_find(&description->paths, path);
    return id ? description->build_ids.items[id] : (struct build_id){0};
}
