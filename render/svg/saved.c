/* Saving a profile in the data block. Everything is numbered afresh, in the order of its first use,
 * so that the bytes are canonical and hold nothing that no stack uses. */
#include "render/svg/saved.h"

#include "lib/format/svg_block.h"

static_assert(FRAME_INLINED == 1 && FRAME_KERNEL == 2 && FRAME_JIT == 3 && FRAME_WAKER == 4 &&
                  FRAME_THREAD == 5 && FRAME_TRUNCATED == 6 && FRAME_OFF_CPU == 7 &&
                  FRAME_SUFFIXED == 1 && FRAME_UNNAMED == 2 && GROUP_BY_PROCESS == 1 &&
                  GROUP_BY_THREAD == 2 && GROUP_BY_NONE == 3,
              "saved files hold these numbers");

/* A section that lists things, with the number that each of the profile's ids has in it. */
struct table {
    struct buffer body;
    uint32_t *number_of;
    uint32_t count;
};

struct saver {
    const struct profile *profile;
    struct buffer *block;
    struct buffer body;
    struct table strings, modules, threads;
};

static struct table table_for(const struct interner *things)
{
    return (struct table){.number_of = memory_zeroed(interner_count(things), sizeof(uint32_t))};
}

/* Numbers a thing, and returns true if its record must now be added. */
static bool is_new(struct table *table, uint32_t id)
{
    if (id == 0 || table->number_of[id])
        return false;
    table->number_of[id] = ++table->count;
    return true;
}

static void finish_section(struct saver *saver, const char *name, struct buffer *body)
{
    if (body->size)
        svg_block_add_section(saver->block, name, body);
    buffer_deinit(body);
}

static void finish_table(struct saver *saver, const char *name, struct table *table)
{
    finish_section(saver, name, &table->body);
    free(table->number_of);
}

static void add_string(struct saver *saver, struct buffer *out, string_id id)
{
    if (is_new(&saver->strings, id))
        svg_block_add_text(&saver->strings.body, profile_string(saver->profile, id));
    buffer_add_varint(out, saver->strings.number_of[id]);
}

static void add_module(struct saver *saver, module_id id)
{
    if (is_new(&saver->modules, id)) {
        const struct profile_module *module = profile_module(saver->profile, id);
        add_string(saver, &saver->modules.body, module->path);
        add_string(saver, &saver->modules.body, module->build_id);
    }
    buffer_add_varint(&saver->body, saver->modules.number_of[id]);
}

static void add_thread(struct saver *saver, thread_id id)
{
    if (is_new(&saver->threads, id)) {
        const struct profile_thread *thread = profile_thread(saver->profile, id);
        buffer_add_varint(&saver->threads.body, (uint32_t)thread->pid);
        buffer_add_varint(&saver->threads.body, (uint32_t)thread->tid);
        add_string(saver, &saver->threads.body, thread->name);
    }
    buffer_add_varint(&saver->body, saver->threads.number_of[id]);
}

static void add_fact(struct saver *saver, const char *name, uint64_t value)
{
    if (value)
        svg_block_add_number_pair(&saver->body, name, value);
}

static void add_runs(struct saver *saver, const char *name, double runs)
{
    if (runs == 0)
        return;
    char *digits = memory_format("%.17g", runs);
    svg_block_add_pair(&saver->body, name, slice_of(digits));
    free(digits);
}

static void save_facts(struct saver *saver)
{
    const struct profile *profile = saver->profile;
    const struct facts *facts = &profile->facts;
    for (enum fact_text fact = 0; fact < FACT_TEXT_COUNT; fact++)
        if (facts->text[fact])
            svg_block_add_pair(&saver->body, fact_text_names[fact], profile_fact(profile, fact));
    svg_block_add_pair(&saver->body, SVG_FACT_UNIT, slice_of(unit_names[facts->unit]));
    add_fact(saver, SVG_FACT_SCALE, facts->scale);
    add_fact(saver, SVG_FACT_HAS_SAMPLES, facts->has_samples);
    add_fact(saver, SVG_FACT_WALL_CLOCK, facts->wall_clock);
    add_fact(saver, SVG_FACT_DIFFERENTIAL, facts->differential);
    add_fact(saver, SVG_FACT_REVERSED, facts->reversed);
    add_fact(saver, SVG_FACT_SPANS, facts->spans);
    add_fact(saver, SVG_FACT_FREQUENCY, facts->frequency);
    add_fact(saver, SVG_FACT_START, facts->start);
    add_fact(saver, SVG_FACT_DURATION, facts->duration);
    add_runs(saver, SVG_FACT_RUNS, facts->runs);
    add_runs(saver, SVG_FACT_BASELINE_RUNS, facts->baseline_runs);
    add_fact(saver, SVG_FACT_GROUP_BY, profile->detail.group_by);
    add_fact(saver, SVG_FACT_THREADS_APART, profile->detail.threads);
    for (enum quality quality = 0; quality < QUALITY_COUNT; quality++)
        add_fact(saver, quality_names[quality], facts->quality[quality]);
    svg_block_add_section(saver->block, SVG_SECTION_FACTS, &saver->body);
}

/* Another output may have needed the paths of source files, but a graph gets shared. */
static void save_frames(struct saver *saver, const struct catalog *catalog, bool with_lines)
{
    for (size_t entry = 1; entry < catalog->entries.count; entry++) {
        const struct frame *frame =
            profile_frame(saver->profile, catalog->entries.items[entry].frame);
        add_string(saver, &saver->body, frame->name);
        add_module(saver, frame->module);
        add_string(saver, &saver->body, with_lines ? frame->file : 0);
        buffer_add_varint(&saver->body, with_lines ? frame->line : 0);
        add_thread(saver, frame->thread);
        buffer_add_varint(&saver->body, frame->kind);
        buffer_add_varint(&saver->body, frame->flags);
    }
    svg_block_add_section(saver->block, SVG_SECTION_FRAMES, &saver->body);
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A number for each row. Weights are often all multiples of one sampling period, which is then
 * written only once, as the divisor. */
struct column {
    struct buffer body;
    uint64_t divisor;
};

struct tally_columns {
    struct column weights, samples;
};

static void survey(struct tally_columns *columns, struct tally tally)
{
    if (tally_is_empty(tally))
        return;
    if (columns->weights.divisor != 1)
        columns->weights.divisor = greatest_common_divisor(tally.weight, columns->weights.divisor);
    if (columns->samples.divisor != 1)
        columns->samples.divisor = greatest_common_divisor(tally.samples, columns->samples.divisor);
}

static inline void add_to_column(struct column *column, uint64_t value)
{
    if (UNLIKELY(column->body.size == 0))
        buffer_add_varint(&column->body, column->divisor);
    buffer_add_varint(&column->body, column->divisor > 1 ? value / column->divisor : value);
}

/* The rows far outgrow the cache, so all the columns are made in the same two passes. */
static void save_tree(struct saver *saver, const struct outline *outline)
{
    const struct outline_row *rows = outline->rows;
    const struct tally *baseline = outline->baseline;
    struct tally_columns after = {0}, before = {0};
    struct buffer climbs = {0}, frames = {0};
    for (uint32_t row = 0; row < outline->count; row++) {
        survey(&after, rows[row].self);
        if (baseline)
            survey(&before, baseline[row]);
    }
    for (uint32_t row = 0; row < outline->count; row++) {
        if (row) {
            buffer_add_varint(&climbs, rows[row - 1].depth + 1 - rows[row].depth);
            buffer_add_varint(&frames, rows[row].entry);
        }
        add_to_column(&after.weights, rows[row].self.weight);
        add_to_column(&after.samples, rows[row].self.samples);
        if (baseline) {
            add_to_column(&before.weights, baseline[row].weight);
            add_to_column(&before.samples, baseline[row].samples);
        }
    }
    finish_section(saver, SVG_SECTION_CLIMBS, &climbs);
    finish_section(saver, SVG_SECTION_NODE_FRAMES, &frames);
    finish_section(saver, SVG_SECTION_WEIGHTS, &after.weights.body);
    finish_section(saver, SVG_SECTION_SAMPLES, &after.samples.body);
    finish_section(saver, SVG_SECTION_BASELINE_WEIGHTS, &before.weights.body);
    finish_section(saver, SVG_SECTION_BASELINE_SAMPLES, &before.samples.body);
}

static void save_timeline(struct saver *saver, const struct outline *outline)
{
    uint64_t time = 0;
    for (size_t i = 0; i < saver->profile->timeline.count; i++) {
        const struct moment *moment = &saver->profile->timeline.items[i];
        buffer_add_varint(&saver->body, moment->time - time);
        buffer_add_varint(&saver->body, outline->row_of[moment->node]);
        buffer_add_varint(&saver->body, moment->weight);
        add_thread(saver, moment->thread);
        time = moment->time;
    }
    svg_block_add_section(saver->block, SVG_SECTION_TIMELINE, &saver->body);
}

/* Says whether the picture merges no frames, so that its outline is the profile's own. */
static bool keeps_frames_apart(const struct scene *scene)
{
    const struct catalog *catalog = &scene->catalog;
    for (frame_id id = 1; id < interner_count(&scene->profile->frames); id++)
        if (catalog->entry_of[id] && catalog->entries.items[catalog->entry_of[id]].frame != id)
            return false;
    return true;
}

static frame_id *save(struct buffer *block, const struct scene *scene,
                      const struct catalog *catalog, const struct outline *outline,
                      uint32_t *frame_count)
{
    const struct profile *profile = scene->profile;
    struct saver saver = {
        .profile = profile,
        .block = block,
        .strings = table_for(&profile->strings),
        .modules = table_for(&profile->modules),
        .threads = table_for(&profile->threads),
    };
    save_facts(&saver);
    save_frames(&saver, catalog, scene->shows_lines);
    save_tree(&saver, outline);
    if (scene->options.flame_chart)
        save_timeline(&saver, outline);
    finish_table(&saver, SVG_SECTION_STRINGS, &saver.strings);
    finish_table(&saver, SVG_SECTION_MODULES, &saver.modules);
    finish_table(&saver, SVG_SECTION_THREADS, &saver.threads);
    buffer_deinit(&saver.body);

    *frame_count = (uint32_t)catalog->entries.count;
    frame_id *frames = memory_new(*frame_count, sizeof *frames);
    for (uint32_t entry = 0; entry < *frame_count; entry++)
        frames[entry] = catalog->entries.items[entry].frame;
    return frames;
}

frame_id *saved_add_sections(struct buffer *block, const struct scene *scene, uint32_t *frame_count)
{
    if (keeps_frames_apart(scene))
        return save(block, scene, &scene->catalog, &scene->outline, frame_count);

    struct catalog catalog;
    struct outline outline;
    catalog_init(&catalog, scene->profile, SAME_FRAME, (struct label_style){0});
    outline_init(&outline, scene->profile, &catalog);
    frame_id *frames = save(block, scene, &catalog, &outline, frame_count);
    outline_deinit(&outline);
    catalog_deinit(&catalog);
    return frames;
}
