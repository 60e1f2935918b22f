/* Turning a call tree into pprof's samples. */
#include "render/pprof/encoder.h"

#include "lib/profile/names.h"
#include "render/pprof/description.h"

enum {
    MOST_LABELS = 4
};

/* A thread's frame becomes labels, and an inlined frame joins its caller's location. */
static struct pprof_place place_row(struct pprof_encoder *encoder, struct outline_row row)
{
    frame_id id = encoder->catalog.entries.items[row.entry].frame;
    const struct frame *frame = profile_frame(encoder->profile, id);
    struct pprof_place place = encoder->places[row.parent];
    if (frame->thread && row.parent == 0) /* those of a comparison are only names */
        return (struct pprof_place){.thread = frame->thread};
    if (frame->kind != FRAME_INLINED || encoder->profile->facts.reversed)
        place = (struct pprof_place){NODE_ROOT, place.location ? row.parent : 0, place.thread};
    place.location = call_tree_child(&encoder->locations, place.location, row.entry);
    return place;
}

static bool may_be_program(const struct profile *profile, module_id id)
{
    struct slice path = profile_string(profile, profile_module(profile, id)->path);
    return path.size && path.data[0] != '[' && kind_of_module(path) == FRAME_NATIVE &&
           !slice_find(slice_base_name(path), SLICE(".so"));
}

/* Of the files that are not libraries, the one whose own code weighs most. */
static module_id find_program(const struct pprof_encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    const struct catalog_entry *entries = encoder->catalog.entries.items;
    uint64_t *weights = memory_zeroed(interner_count(&profile->modules), sizeof *weights);
    for (uint32_t i = 1; i < encoder->outline.count; i++) {
        const struct outline_row *row = &encoder->outline.rows[i];
        weights[profile_frame(profile, entries[row->entry].frame)->module] += row->self.weight;
    }
    module_id best = 0;
    for (size_t i = 1; i < encoder->catalog.entries.count; i++) { /* their order settles ties */
        module_id module = profile_frame(profile, entries[i].frame)->module;
        if ((!best || weights[module] > weights[best]) && may_be_program(profile, module))
            best = module;
    }
    free(weights);
    return best;
}

struct error *pprof_encoder_init(struct pprof_encoder *encoder, const struct profile *profile,
                                 struct pprof_style style)
{
    struct tally after = profile->tree.total, before = profile->baseline_total;
    if ((after.weight | after.samples | before.weight | before.samples) > INT64_MAX)
        return error_new("the total weight passes pprof's limit of 2^63 - 1");

    *encoder = (struct pprof_encoder){profile, style};
    catalog_init(&encoder->catalog, profile, SAME_FRAME, (struct label_style){.suffixes = true});
    outline_init(&encoder->outline, profile, &encoder->catalog);
    call_tree_init(&encoder->locations);
    encoder->program = find_program(encoder);

    const struct outline *outline = &encoder->outline;
    encoder->places = memory_zeroed(outline->count, sizeof *encoder->places);
    for (uint32_t row = 0; row < outline->count; row++) {
        if (row)
            encoder->places[row] = place_row(encoder, outline->rows[row]);
        if (outline->baseline && !tally_is_empty(outline->baseline[row]))
            ARRAY_PUSH(&encoder->stacks, (struct pprof_stack){row, true});
        if (!tally_is_empty(outline->rows[row].self))
            ARRAY_PUSH(&encoder->stacks, (struct pprof_stack){row, false});
    }
    return nullptr;
}

void pprof_encoder_deinit(struct pprof_encoder *encoder)
{
    catalog_deinit(&encoder->catalog);
    outline_deinit(&encoder->outline);
    ARRAY_FREE(&encoder->stacks);
    call_tree_deinit(&encoder->locations);
    free(encoder->places);
}

/* One sample, with room for all that it points to. */
struct draft {
    Pprof__Sample sample;
    ARRAY(uint64_t) location_ids;
    int64_t values[2];
    Pprof__Label labels[MOST_LABELS], *label_list[MOST_LABELS];
    size_t thread_label_count;
    thread_id thread; /* whose labels are there */
};

static void add_label(struct pprof_tables *tables, struct draft *draft, const char *key,
                      struct slice text)
{
    if (text.size == 0)
        return;
    Pprof__Label *label = &draft->labels[draft->sample.n_labels];
    pprof__label__init(label);
    label->key = pprof_tables_string(tables, slice_of(key));
    label->text = pprof_tables_string(tables, text);
    draft->label_list[draft->sample.n_labels++] = label;
}

/* As text, since viewers take a number for an amount. */
static void add_task_label(struct pprof_tables *tables, struct draft *draft, const char *key,
                           int32_t id)
{
    char text[12];
    snprintf(text, sizeof text, "%d", id);
    add_label(tables, draft, key, slice_of(id == TASK_UNKNOWN ? "" : text));
}

static void set_labels(struct pprof_tables *tables, struct draft *draft, struct pprof_stack stack)
{
    const struct pprof_encoder *encoder = tables->encoder;
    thread_id id = encoder->style.no_thread_labels ? 0 : encoder->places[stack.row].thread;
    if (id != draft->thread) {
        const struct profile_thread *thread = profile_thread(encoder->profile, id);
        draft->sample.n_labels = 0;
        add_label(tables, draft, PPROF_THREAD_NAME, profile_string(encoder->profile, thread->name));
        add_task_label(tables, draft, PPROF_PROCESS_ID, thread->pid);
        add_task_label(tables, draft, PPROF_THREAD_ID, thread->tid);
        draft->thread_label_count = draft->sample.n_labels;
        draft->thread = id;
    }
    draft->sample.n_labels = draft->thread_label_count;
    if (stack.is_baseline)
        add_label(tables, draft, PPROF_BASELINE, SLICE("true"));
    draft->sample.labels = draft->label_list;
}

static void set_values(const struct pprof_encoder *encoder, struct draft *draft,
                       struct pprof_stack stack)
{
    const struct outline *outline = &encoder->outline;
    struct tally tally =
        stack.is_baseline ? outline->baseline[stack.row] : outline->rows[stack.row].self;
    int64_t sign = stack.is_baseline ? -1 : 1;
    draft->values[0] = sign * (int64_t)tally.samples;
    draft->values[1] = sign * (int64_t)tally.weight;
    draft->sample.n_values = pprof_has_counts(encoder) ? 2 : 1;
    draft->sample.values = draft->values + 2 - draft->sample.n_values;
}

static void set_locations(struct pprof_tables *tables, struct draft *draft, uint32_t row)
{
    draft->location_ids.count = 0;
    do {
        const struct pprof_place *place = &tables->encoder->places[row];
        ARRAY_PUSH(&draft->location_ids, pprof_tables_location(tables, place->location));
        row = place->caller;
    } while (row);
    draft->sample.location_ids = draft->location_ids.items;
    draft->sample.n_location_ids = draft->location_ids.count;
}

static void pack(const Pprof__Profile *message, struct buffer *out)
{
    char *room = buffer_room(out, pprof__profile__get_packed_size(message));
    out->size += pprof__profile__pack(message, (uint8_t *)room);
}

/* Messages that follow each other are read as one, so no sample needs to be held for long. */
void pprof_encode(const struct pprof_encoder *encoder, size_t first, size_t count,
                  struct buffer *out)
{
    struct pprof_tables tables;
    pprof_tables_init(&tables, encoder);
    Pprof__Profile message = PPROF__PROFILE__INIT;
    pprof_describe(&tables, first == 0, &message);
    pack(&message, out);

    struct draft draft = {.sample = PPROF__SAMPLE__INIT};
    Pprof__Sample *sample = &draft.sample;
    pprof__profile__init(&message);
    message.samples = &sample;
    message.n_samples = 1;
    for (size_t i = first; i < first + count; i++) {
        struct pprof_stack stack = encoder->stacks.items[i];
        set_locations(&tables, &draft, stack.row);
        set_values(encoder, &draft, stack);
        set_labels(&tables, &draft, stack);
        pack(&message, out);
    }

    message.n_samples = 0;
    pprof_tables_attach(&tables, &message);
    pack(&message, out);
    ARRAY_FREE(&draft.location_ids);
    pprof_tables_deinit(&tables);
}

size_t pprof_encode_within(const struct pprof_encoder *encoder, size_t first, size_t most_stacks,
                           size_t most_bytes, struct buffer *out)
{
    size_t start = out->size;
    for (size_t count = MIN(most_stacks, encoder->stacks.count - first);; out->size = start) {
        pprof_encode(encoder, first, count, out);
        size_t size = out->size - start;
        if (size <= most_bytes || count <= 1)
            return count;
        /* Tables shrink more slowly than the samples that use them, so aim low. */
        size_t fewer = (size_t)(0.8 * (double)count * (double)most_bytes / (double)size);
        count = MAX(fewer, 1);
    }
}
