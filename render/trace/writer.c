/* Writes Chrome's trace events: a complete event for each call, on a track for each thread. */
#include "render/json.h"
#include "render/trace/schedule.h"

enum {
    NANOSECOND_PLACES = 3 /* times are written in microseconds */
};

struct tracer {
    struct json json;
    struct tracks tracks;
    struct schedule schedule;
    struct slice *names; /* by label, as JSON */
    struct arena arena;
    struct buffer text;
};

struct lane {
    int64_t pid, tid;
};

/* Viewers need both ids. Made-up ones lie beyond those that a system gives. */
static struct lane lane_of(const struct tracks *tracks, size_t index)
{
    const struct track *track = &tracks->list.items[index];
    bool is_alone = tracks->list.count == 1;
    return (struct lane){
        track->pid != TASK_UNKNOWN ? track->pid : 1,
        track->tid != TASK_UNKNOWN ? track->tid : (is_alone ? 1 : (1 << 30) + (int64_t)index),
    };
}

static void write_name(struct json *json, const char *kind, struct lane lane, struct slice name)
{
    json_open_object(json);
    json_string(json_key(json, "name"), kind);
    json_string(json_key(json, "cat"), "__metadata");
    json_string(json_key(json, "ph"), "M");
    json_number(json_key(json, "ts"), 0);
    json_signed(json_key(json, "pid"), lane.pid);
    json_signed(json_key(json, "tid"), lane.tid);
    json_open_object(json_key(json, "args"));
    json_text(json_key(json, "name"), name);
    json_close_object(json);
    json_close_object(json);
}

/* A process is named after its main thread, or else its first. */
static void write_names(struct tracer *tracer, size_t index, struct slice title)
{
    const struct track *track = &tracer->tracks.list.items[index];
    struct lane lane = lane_of(&tracer->tracks, index);
    struct slice name = track->name.size ? track->name : title;
    if (index == 0 || track[-1].pid != track->pid || track->tid == track->pid)
        write_name(&tracer->json, "process_name", lane, track->pid == TASK_UNKNOWN ? title : name);
    write_name(&tracer->json, "thread_name", lane, name);
}

static void encode_names(struct tracer *tracer)
{
    const struct catalog *labels = &tracer->tracks.labels;
    struct output output;
    output_init_memory(&output);
    tracer->names = memory_new(labels->entries.count, sizeof *tracer->names);
    for (size_t i = 0; i < labels->entries.count; i++, output.buffer.size = 0) {
        struct json json;
        json_init(&json, &output, JSON_COMPACT);
        json_text(&json, labels->entries.items[i].label);
        tracer->names[i] = arena_copy(&tracer->arena, buffer_slice(&output.buffer));
        json_finish(&json);
    }
    output_discard(&output);
}

/* There may be millions, so they are put together from parts that are encoded once. A callee often
 * starts with its caller, and ends with it too. */
static void write_intervals(struct tracer *tracer, struct lane lane)
{
    const struct schedule *schedule = &tracer->schedule;
    unsigned places = schedule->pacing == PACE_BY_WEIGHT ? 0 : NANOSECOND_PLACES;

    struct buffer *head = &tracer->text;
    head->size = 0;
    buffer_format(head, "{\"ph\":\"X\",\"cat\":\"cflame\",\"pid\":%jd,\"tid\":%jd,\"ts\":",
                  (intmax_t)lane.pid, (intmax_t)lane.tid);
    size_t before_start = head->size, before_length = 0;
    for (size_t i = 0; i < schedule->intervals.count; i++) {
        const struct interval *interval = &schedule->intervals.items[i];
        bool starts_anew = i == 0 || interval->start != interval[-1].start;
        if (starts_anew) {
            head->size = before_start;
            buffer_add_decimal(head, interval->start, places);
            buffer_add(head, SLICE(",\"dur\":"));
            before_length = head->size;
        }
        if (starts_anew || interval->end != interval[-1].end) {
            head->size = before_length;
            buffer_add_decimal(head, interval->end - interval->start, places);
            buffer_add(head, SLICE(",\"name\":"));
        }
        struct buffer *event = json_next_item(&tracer->json);
        buffer_add(event, buffer_slice(head));
        buffer_add(event, tracer->names[interval->label]);
        buffer_add_byte(event, '}');
    }
}

static void write_document(struct tracer *tracer)
{
    struct json *json = &tracer->json;
    struct buffer title = {0};
    tracks_add_title(&title, &tracer->tracks);
    if (tracer->schedule.pacing == PACE_BY_WEIGHT)
        buffer_add_string(&title, " (lengths are weights, not times)");
    else if (!tracer->tracks.has_times)
        buffer_add_string(&title, " (not in time order)");

    json_open_object(json);
    json_open_array(json_key(json, "traceEvents"));
    for (size_t i = 0; i < tracer->tracks.list.count; i++) {
        write_names(tracer, i, buffer_slice(&title));
        schedule_track(&tracer->schedule, &tracer->tracks.list.items[i]);
        write_intervals(tracer, lane_of(&tracer->tracks, i));
    }
    json_close_array(json);
    json_open_object(json_key(json, "otherData"));
    json_text(json_key(json, "title"), buffer_slice(&title));
    json_string(json_key(json, "version"), "cflame " CFLAME_VERSION);
    json_close_object(json);
    json_close_object(json);
    buffer_deinit(&title);
}

static struct error *write_trace(const struct profile *profile,
                                 const struct render_options *options, struct output *output)
{
    struct tracer tracer = {0};
    TRY(tracks_init(&tracer.tracks, profile, options->labels, true));
    schedule_init(&tracer.schedule, &tracer.tracks);
    encode_names(&tracer);
    json_init(&tracer.json, output, JSON_COMPACT);
    write_document(&tracer);
    json_finish(&tracer.json);
    schedule_deinit(&tracer.schedule);
    tracks_deinit(&tracer.tracks);
    free(tracer.names);
    arena_deinit(&tracer.arena);
    buffer_deinit(&tracer.text);
    return nullptr;
}

const struct writer trace_writer = {
    .name = "trace", .suffix = ".trace.json", .require = tracks_require, .write = write_trace};
