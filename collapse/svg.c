/* Reads the profile that cflame saved in an SVG or HTML flame graph. */
#include "collapse/reader.h"
#include "lib/base/digits.h"
#include "lib/format/svg_block.h"

enum {
    LARGEST_FILE = 1 << 30,
    MOST_DEPTH = MOST_FRAMES + 3, /* with a thread and markers */
    MOST_SCALE = 19,
};

/* From a number in the block to an id in the profile. Both start with 0 for "none". */
typedef ARRAY(uint32_t) id_map;

struct loader {
    struct profile *profile;
    const struct read_options *options;
    struct slice block, facts;
    id_map strings, modules, threads, frames, nodes;
    bool regroup;      /* the profile's detail asks for other thread roots than were saved */
    const char *fault; /* the first thing found wrong */
};

static void fail(struct loader *loader, const char *fault)
{
    loader->fault = loader->fault ?: fault;
}

static struct cursor open_section(const struct loader *loader, const char *name)
{
    return cursor_over(svg_block_find(loader->block, name));
}

static bool has_more(struct loader *loader, const struct cursor *section)
{
    if (section->overrun)
        fail(loader, "a section ends in the middle of a record");
    return section->rest.size && !loader->fault;
}

static uint32_t next_id(struct loader *loader, struct cursor *section, const id_map *map)
{
    uint64_t number = cursor_varint(section);
    if (number < map->count)
        return map->items[number];
    fail(loader, "it refers to something that it does not list");
    return 0;
}

static struct slice next_string(struct loader *loader, struct cursor *section)
{
    return profile_string(loader->profile, next_id(loader, section, &loader->strings));
}

static uint64_t number_fact(struct loader *loader, const char *name, uint64_t most)
{
    struct slice digits = svg_block_find(loader->facts, name);
    uint64_t value = 0;
    if (digits.size == 0 || (slice_to_number(digits, &value) && value <= most))
        return value;
    fail(loader, "a fact has an impossible value");
    return 0;
}

static double runs_fact(struct loader *loader, const char *name)
{
    char *digits = memory_format("%.*s", SLICE_ARGS(svg_block_find(loader->facts, name))), *end;
    double runs = strtod(digits, &end);
    if (*end || !(runs == 0 || (runs >= 0x1p-64 && runs <= 0x1p64)))
        fail(loader, "a fact has an impossible value");
    free(digits);
    return runs;
}

static void load_facts(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct facts *facts = &profile->facts;
    loader->facts = svg_block_find(loader->block, SVG_SECTION_FACTS);
    if (loader->facts.size == 0 || !svg_block_is_whole(loader->facts))
        fail(loader, "its facts are missing or cut");

    for (enum fact_text fact = 0; fact < FACT_TEXT_COUNT; fact++)
        profile_set_fact(profile, fact, svg_block_find(loader->facts, fact_text_names[fact]));
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (slice_equal(svg_block_find(loader->facts, SVG_FACT_UNIT), slice_of(unit_names[unit])))
            facts->unit = unit;
    facts->scale = (unsigned)number_fact(loader, SVG_FACT_SCALE, MOST_SCALE);
    facts->has_samples = number_fact(loader, SVG_FACT_HAS_SAMPLES, 1);
    facts->wall_clock = number_fact(loader, SVG_FACT_WALL_CLOCK, 1);
    facts->differential = number_fact(loader, SVG_FACT_DIFFERENTIAL, 1);
    facts->reversed = number_fact(loader, SVG_FACT_REVERSED, 1);
    facts->spans = number_fact(loader, SVG_FACT_SPANS, 1);
    facts->frequency = (uint32_t)number_fact(loader, SVG_FACT_FREQUENCY, UINT32_MAX);
    facts->start = number_fact(loader, SVG_FACT_START, UINT64_MAX);
    facts->duration = number_fact(loader, SVG_FACT_DURATION, UINT64_MAX);
    facts->runs = runs_fact(loader, SVG_FACT_RUNS);
    facts->baseline_runs = runs_fact(loader, SVG_FACT_BASELINE_RUNS);
    for (enum quality quality = 0; quality < QUALITY_COUNT; quality++)
        facts->quality[quality] = number_fact(loader, quality_names[quality], UINT64_MAX);

    loader->regroup =
        number_fact(loader, SVG_FACT_GROUP_BY, UINT64_MAX) != profile->detail.group_by ||
        number_fact(loader, SVG_FACT_THREADS_APART, 1) != profile->detail.threads;
}

static void load_tables(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct cursor section = open_section(loader, SVG_SECTION_STRINGS);
    while (has_more(loader, &section))
        ARRAY_PUSH(&loader->strings, profile_add_string(profile, svg_block_text(&section)));

    for (section = open_section(loader, SVG_SECTION_MODULES); has_more(loader, &section);) {
        struct slice path = next_string(loader, &section);
        ARRAY_PUSH(&loader->modules,
                   profile_add_module(profile, path, next_string(loader, &section)));
    }
    for (section = open_section(loader, SVG_SECTION_THREADS); has_more(loader, &section);) {
        int32_t pid = (int32_t)cursor_varint(&section), tid = (int32_t)cursor_varint(&section);
        ARRAY_PUSH(&loader->threads,
                   profile_add_thread(profile, next_string(loader, &section), pid, tid));
    }
}

static void load_frames(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct cursor section = open_section(loader, SVG_SECTION_FRAMES);
    while (has_more(loader, &section)) {
        struct frame frame = {.name = next_id(loader, &section, &loader->strings)};
        frame.module = next_id(loader, &section, &loader->modules);
        frame.file = next_id(loader, &section, &loader->strings);
        frame.line = (uint32_t)cursor_varint(&section);
        frame.thread = next_id(loader, &section, &loader->threads);
        uint64_t kind = cursor_varint(&section);
        frame.kind = kind < FRAME_KIND_COUNT ? (uint16_t)kind : FRAME_NATIVE;
        frame.flags = cursor_varint(&section) & (FRAME_SUFFIXED | FRAME_UNNAMED);
        if (!profile->detail.lines)
            frame.file = frame.line = 0;

        struct slice name = profile_string(profile, frame.name);
        if (slice_find(name, SLICE(";")) || slice_find(name, SLICE("\n")))
            fail(loader, "a name holds a semicolon or a line end");
        ARRAY_PUSH(&loader->frames, profile_add_frame(profile, frame));
    }
}

/* Returns the node for a saved frame under `parent`: `parent` itself if the frame is left out. */
static node_id add_node(struct loader *loader, node_id parent, frame_id id)
{
    struct profile *profile = loader->profile;
    const struct frame *frame = profile_frame(profile, id);
    enum grouping grouping = profile->detail.group_by;
    if ((frame->kind == FRAME_INLINED && loader->options->no_inline) ||
        (frame->kind == FRAME_THREAD && grouping == GROUP_BY_NONE))
        return parent;
    if (frame->kind != FRAME_THREAD || !frame->thread || !loader->regroup || parent != NODE_ROOT)
        return profile_child(profile, parent, id);

    const struct profile_thread *thread = profile_thread(profile, frame->thread);
    return profile_thread_root(profile, profile_string(profile, thread->name), thread->pid,
                               thread->tid);
}

/* A number for each node, after one that they are all to be multiplied by. */
struct column {
    struct cursor numbers;
    uint64_t multiplier;
};

static struct column open_column(const struct loader *loader, const char *name)
{
    struct column column = {.numbers = open_section(loader, name)};
    column.multiplier = cursor_varint(&column.numbers);
    return column;
}

static uint64_t next_amount(struct loader *loader, struct column *column)
{
    uint64_t amount;
    if (ckd_mul(&amount, cursor_varint(&column->numbers), column->multiplier))
        fail(loader, "a weight is too large");
    if (column->numbers.overrun)
        fail(loader, "some nodes have no weight");
    return amount;
}

struct columns {
    struct column weights, samples, baseline_weights, baseline_samples;
};

/* Returns whether any stack ends at the node. */
static bool load_amounts(struct loader *loader, struct columns *columns, node_id node)
{
    struct tally after = {next_amount(loader, &columns->weights),
                          next_amount(loader, &columns->samples)};
    profile_add(loader->profile, node, after);
    if (!loader->profile->facts.differential)
        return !tally_is_empty(after);
    struct tally before = {next_amount(loader, &columns->baseline_weights),
                           next_amount(loader, &columns->baseline_samples)};
    profile_add_baseline(loader->profile, node, before);
    return !tally_is_empty(after) || !tally_is_empty(before);
}

static bool has_leftovers(const struct columns *columns)
{
    return columns->weights.numbers.rest.size || columns->samples.numbers.rest.size ||
           columns->baseline_weights.numbers.rest.size ||
           columns->baseline_samples.numbers.rest.size;
}

static void load_tree(struct loader *loader)
{
    struct cursor climbs = open_section(loader, SVG_SECTION_CLIMBS);
    struct cursor frames = open_section(loader, SVG_SECTION_NODE_FRAMES);
    struct columns columns = {
        open_column(loader, SVG_SECTION_WEIGHTS),
        open_column(loader, SVG_SECTION_SAMPLES),
        open_column(loader, SVG_SECTION_BASELINE_WEIGHTS),
        open_column(loader, SVG_SECTION_BASELINE_SAMPLES),
    };
    ARRAY(node_id) path = {0};
    ARRAY_PUSH(&path, NODE_ROOT);
    load_amounts(loader, &columns, NODE_ROOT);

    bool may_be_leaf = true;
    while (has_more(loader, &climbs)) {
        uint64_t climb = cursor_varint(&climbs);
        frame_id frame = next_id(loader, &frames, &loader->frames);
        if (climb >= path.count || path.count - climb > MOST_DEPTH || frame == 0 ||
            (climb && !may_be_leaf)) {
            fail(loader, "its nodes do not form a call tree");
            break;
        }
        path.count -= climb;
        node_id node = add_node(loader, path.items[path.count - 1], frame);
        ARRAY_PUSH(&path, node);
        ARRAY_PUSH(&loader->nodes, node);
        may_be_leaf = load_amounts(loader, &columns, node);
    }
    if (!may_be_leaf || frames.rest.size || has_leftovers(&columns))
        fail(loader, "some nodes are missing");
    ARRAY_FREE(&path);
}

static void load_timeline(struct loader *loader)
{
    struct cursor section = open_section(loader, SVG_SECTION_TIMELINE);
    for (uint64_t time = 0; has_more(loader, &section);) {
        struct moment moment = {.time = time += cursor_varint(&section)};
        moment.node = next_id(loader, &section, &loader->nodes);
        moment.weight = cursor_varint(&section);
        moment.thread = next_id(loader, &section, &loader->threads);
        ARRAY_PUSH(&loader->profile->timeline, moment);
    }
}

static struct error *load(struct slice block, const struct read_options *options,
                          struct profile *profile)
{
    struct loader loader = {.profile = profile, .options = options, .block = block};
    id_map *maps[] = {&loader.strings, &loader.modules, &loader.threads, &loader.frames,
                      &loader.nodes};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        ARRAY_PUSH(maps[i], 0);
    load_facts(&loader);
    load_tables(&loader);
    load_frames(&loader);
    load_tree(&loader);
    if (profile->detail.timeline)
        load_timeline(&loader);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        ARRAY_FREE(maps[i]);
    return loader.fault ? svg_block_damaged(loader.fault) : profile_check(profile);
}

static struct error *peek_whole(struct input *input, struct slice *file)
{
    for (size_t size = 1 << 20; size <= LARGEST_FILE; size *= 4) {
        TRY(input_peek(input, size, file));
        if (file->size < size)
            return nullptr;
    }
    return error_new("the file passes the limit of 1 GiB for a graph");
}

static struct error *read_svg(struct input *input, const struct read_options *options,
                              struct profile *profile)
{
    struct slice file;
    TRY(peek_whole(input, &file));
    struct buffer block = {0};
    struct error *error =
        svg_block_unpack(&block, file) ?: load(buffer_slice(&block), options, profile);
    buffer_deinit(&block);
    return error;
}

const struct reader svg_reader = {
    .name = "svg", .recognise = svg_block_is_markup, .read = read_svg};
