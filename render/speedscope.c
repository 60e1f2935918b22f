/* Writes speedscope's own format: shared frames, and a sampled profile for each thread. */
#include "render/json.h"
#include "render/tracks.h"

struct exporter {
    struct json json;
    struct tracks tracks;
    struct step_stack stack;
    struct buffer list;       /* the stack as JSON */
    ARRAY(size_t) list_sizes; /* up to and with each frame */
    struct buffer text;
};

static const char *unit_of(const struct facts *facts)
{
    bool is_known = facts->unit == UNIT_NANOSECONDS || facts->unit == UNIT_BYTES;
    return is_known ? unit_names[facts->unit] : "none";
}

/* The catalog's root is left out, so frame N is entry N + 1. */
static void write_frames(struct exporter *exporter)
{
    struct json *json = &exporter->json;
    const struct catalog *labels = &exporter->tracks.labels;
    json_open_array(json_key(json, "frames"));
    for (size_t i = 1; i < labels->entries.count; i++) {
        json_open_object(json);
        json_text(json_key(json, "name"), labels->entries.items[i].label);
        json_close_object(json);
    }
    json_close_array(json);
}

/* These lists are nearly all of the file, so each is made from the one before. */
static void write_stack(struct exporter *exporter, uint32_t row)
{
    struct buffer *list = &exporter->list;
    size_t kept = tracks_move_stack(&exporter->tracks, &exporter->stack, row);
    exporter->list_sizes.count = kept;
    list->size = kept ? exporter->list_sizes.items[kept - 1] : 0;
    for (size_t i = kept; i < exporter->stack.labels.count; i++) {
        buffer_add_byte(list, i ? ',' : '[');
        buffer_add_number(list, exporter->stack.labels.items[i] - 1);
        ARRAY_PUSH(&exporter->list_sizes, list->size);
    }
    buffer_add(list, list->size ? SLICE("]") : SLICE("[]"));
    json_encoded(&exporter->json, buffer_slice(list));
}

/* Joins neighbouring steps that have the same stack. */
static void join_steps(struct track *track)
{
    struct step *steps = track->steps.items;
    size_t last = 0;
    for (size_t i = 1; i < track->steps.count; i++) {
        if (steps[i].row == steps[last].row)
            steps[last].weight += steps[i].weight;
        else
            steps[++last] = steps[i];
    }
    track->steps.count = last + 1;
}

static void write_name(struct exporter *exporter, const struct track *track)
{
    struct buffer *name = &exporter->text;
    name->size = 0;
    if (track->name.size)
        buffer_add(name, track->name);
    else
        tracks_add_title(name, &exporter->tracks);
    if (track->pid != TASK_UNKNOWN)
        buffer_format(name, ", pid %d", track->pid);
    if (track->tid != TASK_UNKNOWN)
        buffer_format(name, ", tid %d", track->tid);
    json_text(json_key(&exporter->json, "name"), buffer_slice(name));
}

static void write_profile(struct exporter *exporter, struct track *track)
{
    struct json *json = &exporter->json;
    const struct facts *facts = &exporter->tracks.profile->facts;
    json_open_object(json);
    json_string(json_key(json, "type"), "sampled");
    write_name(exporter, track);
    json_string(json_key(json, "unit"), unit_of(facts));
    json_number(json_key(json, "startValue"), 0);
    json_decimal(json_key(json, "endValue"), track->weight, facts->scale);

    join_steps(track);
    json_open_array(json_key(json, "samples"));
    for (size_t i = 0; i < track->steps.count; i++)
        write_stack(exporter, track->steps.items[i].row);
    json_close_array(json);
    json_open_array(json_key(json, "weights"));
    for (size_t i = 0; i < track->steps.count; i++)
        json_decimal(json, track->steps.items[i].weight, facts->scale);
    json_close_array(json);
    json_close_object(json);
}

static void write_document(struct exporter *exporter)
{
    struct json *json = &exporter->json;
    struct track *tracks = exporter->tracks.list.items;
    json_open_object(json);
    json_string(json_key(json, "$schema"), "https://www.speedscope.app/file-format-schema.json");
    json_string(json_key(json, "exporter"), "cflame@" CFLAME_VERSION);
    tracks_add_title(&exporter->text, &exporter->tracks);
    json_text(json_key(json, "name"), buffer_slice(&exporter->text));
    json_open_object(json_key(json, "shared"));
    write_frames(exporter);
    json_close_object(json);

    size_t heaviest = 0;
    json_open_array(json_key(json, "profiles"));
    for (size_t i = 0; i < exporter->tracks.list.count; i++) {
        write_profile(exporter, &tracks[i]);
        heaviest = tracks[i].weight > tracks[heaviest].weight ? i : heaviest;
    }
    json_close_array(json);
    json_number(json_key(json, "activeProfileIndex"), heaviest);
    json_close_object(json);
}

static struct error *write_speedscope(const struct profile *profile,
                                      const struct render_options *options, struct output *output)
{
    struct exporter exporter = {0};
    bool by_thread = profile->detail.group_by != GROUP_BY_NONE;
    TRY(tracks_init(&exporter.tracks, profile, options->labels, by_thread));
    json_init(&exporter.json, output, JSON_COMPACT);
    write_document(&exporter);
    json_finish(&exporter.json);
    tracks_deinit(&exporter.tracks);
    ARRAY_FREE(&exporter.stack.labels);
    ARRAY_FREE(&exporter.list_sizes);
    buffer_deinit(&exporter.list);
    buffer_deinit(&exporter.text);
    return nullptr;
}

const struct writer speedscope_writer = {.name = "speedscope",
                                         .suffix = ".speedscope.json",
                                         .require = tracks_require,
                                         .write = write_speedscope};
