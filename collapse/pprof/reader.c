/* Reads pprof files: our own, Go's, and any other that has been symbolised. */
#include "collapse/pprof/locations.h"
#include "collapse/pprof/measure.h"
#include "lib/base/digits.h"

struct sample_reader {
    struct pprof_source source;
    struct pprof_measure measure;
    struct pprof_locations locations;
};

struct labels {
    struct slice thread_name;
    int32_t pid, tid;
    bool is_baseline;
};

/* Ids come as numbers or as text. */
static int32_t task_id(struct slice text, int64_t number)
{
    uint64_t id = (uint64_t)number;
    bool is_negative = slice_strip_prefix(&text, SLICE("-"));
    if ((text.size && !slice_to_number(text, &id)) || id > INT32_MAX)
        return TASK_UNKNOWN;
    return is_negative ? -(int32_t)id : (int32_t)id;
}

static struct labels read_labels(struct pprof_source *source, const Pprof__Sample *sample)
{
    struct labels labels = {SLICE(""), TASK_UNKNOWN, TASK_UNKNOWN};
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Pprof__Label *label = sample->labels[i];
        struct slice key = pprof_string(source, label->key);
        struct slice text = pprof_string(source, label->text);
        if (slice_equal(key, SLICE(PPROF_THREAD_NAME)))
            labels.thread_name = text;
        else if (slice_equal(key, SLICE(PPROF_PROCESS_ID)))
            labels.pid = task_id(text, label->number);
        else if (slice_equal(key, SLICE(PPROF_THREAD_ID)))
            labels.tid = task_id(text, label->number);
        else if (slice_equal(key, SLICE(PPROF_BASELINE)))
            labels.is_baseline = true;
    }
    return labels;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static struct error *add_stack(struct sample_reader *reader, const Pprof__Sample *sample,
                               const struct labels *labels, node_id *node)
{
    struct profile *profile = reader->source.profile;
    *node = NODE_ROOT;
    if (labels->thread_name.size || labels->pid != TASK_UNKNOWN || labels->tid != TASK_UNKNOWN)
        *node = profile_thread_root(profile, labels->thread_name, labels->pid, labels->tid);
    if (*node == NODE_ROOT && sample->n_location_ids == 0) { /* as in some of Go's allocations */
        struct frame unknown = {name_of_unknown(profile, SLICE("")), .flags = FRAME_UNNAMED};
        *node = profile_child(profile, *node, profile_add_frame(profile, unknown));
    }
    size_t depth = 0;
    for (size_t i = sample->n_location_ids; i-- > 0;) {
        struct pprof_frames found =
            pprof_locations_find(&reader->locations, sample->location_ids[i]);
        depth += found.count;
        if (depth > MOST_FRAMES)
            return error_new("a stack passes the limit of 65,535 frames");
        for (size_t j = found.first; j < found.first + found.count; j++)
            *node = profile_child(profile, *node, reader->locations.frames.items[j]);
    }
    return nullptr;
}

static struct error *add_sample(struct sample_reader *reader, const Pprof__Sample *sample)
{
    struct profile *profile = reader->source.profile;
    if (sample->n_values != reader->source.message->n_sample_types) {
        pprof_damaged(&reader->source, "a sample does not have one value for each sample type");
        return nullptr;
    }
    int64_t value = sample->values[reader->measure.weight];
    struct tally tally = {.samples = value != 0};
    if (profile->facts.has_samples)
        tally.samples = magnitude(sample->values[reader->measure.samples]);
    if (ckd_mul(&tally.weight, magnitude(value), reader->measure.factor))
        profile->tree.too_heavy = true;
    if (tally_is_empty(tally)) /* as is most of a heap profile's "inuse_space" */
        return profile_check(profile);

    struct labels labels = read_labels(&reader->source, sample);
    node_id node;
    TRY(add_stack(reader, sample, &labels, &node));
    if (value < 0 || labels.is_baseline)
        profile_add_baseline(profile, node, tally);
    else
        profile_add(profile, node, tally);
    return profile_check(profile);
}

static struct error *add_samples(struct sample_reader *reader, struct pprof_file *file)
{
    TRY(pprof_choose_measure(&reader->source, &reader->measure));
    while (!reader->source.damage) {
        const Pprof__Sample *sample;
        TRY(pprof_next_sample(file, &sample));
        if (!sample)
            return nullptr;
        TRY(add_sample(reader, sample));
    }
    return error_new("the pprof data is damaged: %s", reader->source.damage);
}

static struct error *read_message(struct pprof_file *file, const struct read_options *options,
                                  struct profile *profile)
{
    struct sample_reader reader = {.source = {file->profile, options, profile}};
    struct slice dropped = pprof_string(&reader.source, file->profile->drop_frames);
    if (dropped.size)
        profile_note(profile, false, "kept frames that pprof would drop; --hide removes frames");
    if (file->profile->n_locations && !file->profile->n_functions)
        profile_note(profile, false,
                     "the profile has addresses but no names; "
                     "`go tool pprof -proto PROGRAM FILE` adds them");

    pprof_locations_init(&reader.locations, &reader.source);
    struct error *error = add_samples(&reader, file);
    pprof_locations_deinit(&reader.locations);
    return error;
}

static struct error *read_pprof(struct input *input, const struct read_options *options,
                                struct profile *profile)
{
    struct slice bytes = {0};
    for (size_t wanted = READER_HEAD_SIZE; bytes.size <= PPROF_MOST_BYTES; wanted *= 2) {
        size_t size = MIN(wanted, PPROF_MOST_BYTES + 1);
        TRY(input_peek(input, size, &bytes));
        if (bytes.size < size)
            break;
    }
    if (bytes.size > PPROF_MOST_BYTES)
        return error_new("the pprof data passes the limit of 256 MiB, uncompressed");

    struct pprof_file file;
    struct error *error = pprof_open(&file, bytes) ?: read_message(&file, options, profile);
    pprof_close(&file);
    return error;
}

const struct reader pprof_reader = {"pprof", pprof_recognise, read_pprof};
