/* From pprof's locations, functions and mappings to frames. */
#include "collapse/pprof/locations.h"

#define NOWHERE SIZE_MAX

static size_t index_find(const struct pprof_index *index, uint64_t id)
{
    if (id - 1 < index->ids.count && index->ids.items[id - 1] == id) /* as most writers number */
        return id - 1;
    ID_TABLE_CANDIDATES (slot, &index->positions, hash_number(id))
        if (index->ids.items[slot->id - 1] == id)
            return slot->id - 1;
    return NOWHERE;
}

static void index_add(struct pprof_source *source, struct pprof_index *index, uint64_t id)
{
    bool is_new = index_find(index, id) == NOWHERE;
    ARRAY_PUSH(&index->ids, id);
    if (is_new)
        id_table_add(&index->positions, hash_number(id), (uint32_t)index->ids.count);
    else
        pprof_damaged(source, "two entries of a table have the same id");
}

static void index_deinit(struct pprof_index *index)
{
    id_table_deinit(&index->positions);
    ARRAY_FREE(&index->ids);
}

void pprof_locations_init(struct pprof_locations *locations, struct pprof_source *source)
{
    const Pprof__Profile *message = source->message;
    *locations = (struct pprof_locations){
        .source = source,
        .known = memory_zeroed(message->n_locations, sizeof *locations->known),
        .named = memory_zeroed(message->n_functions, sizeof *locations->named),
    };
    ARRAY_PUSH(&locations->frames, 0);
    for (size_t i = 0; i < message->n_mappings; i++)
        index_add(source, &locations->mappings, message->mappings[i]->id);
    for (size_t i = 0; i < message->n_functions; i++)
        index_add(source, &locations->functions, message->functions[i]->id);
    for (size_t i = 0; i < message->n_locations; i++)
        index_add(source, &locations->locations, message->locations[i]->id);
}

void pprof_locations_deinit(struct pprof_locations *locations)
{
    index_deinit(&locations->mappings);
    index_deinit(&locations->functions);
    index_deinit(&locations->locations);
    free(locations->known);
    free(locations->named);
    ARRAY_FREE(&locations->frames);
}

/* As in pprof, a mapping that is not there is the same as none. */
static module_id module_of(struct pprof_locations *locations, uint64_t mapping_id)
{
    struct pprof_source *source = locations->source;
    size_t position = index_find(&locations->mappings, mapping_id);
    if (position == NOWHERE)
        return 0;
    const Pprof__Mapping *mapping = source->message->mappings[position];
    return profile_add_module(source->profile, pprof_string(source, mapping->path),
                              pprof_string(source, mapping->build_id));
}

static struct frame name_function(struct pprof_source *source, const Pprof__Function *function)
{
    struct profile *profile = source->profile;
    struct slice name = pprof_string(source, function->name);
    struct slice symbol = pprof_string(source, function->symbol);
    struct frame frame = {0};
    if (name.size && !slice_equal(name, symbol)) {
        frame.name = name_verbatim(profile, name);
        frame_take_suffix(&frame, &symbol);
    } else if (symbol.size) {
        frame.name = name_of_symbol(profile, symbol);
    }
    if (profile->detail.lines)
        frame.file = profile_add_string(profile, pprof_string(source, function->file));
    return frame;
}

static struct frame frame_of_line(struct pprof_locations *locations, const Pprof__Line *line)
{
    struct pprof_source *source = locations->source;
    size_t position = index_find(&locations->functions, line->function_id);
    if (position == NOWHERE) {
        pprof_damaged(source, "a location's function is missing");
        return (struct frame){0};
    }
    if (!locations->named[position].name)
        locations->named[position] = name_function(source, source->message->functions[position]);
    struct frame frame = locations->named[position];
    if (frame.file && line->number > 0 && line->number <= UINT32_MAX)
        frame.line = (uint32_t)line->number;
    return frame;
}

/* Returns 0 for the frame that stands in for an empty stack. */
static frame_id add_frame(struct profile *profile, struct frame frame)
{
    static const enum frame_kind markers[] = {FRAME_TRUNCATED, FRAME_OFF_CPU};
    for (size_t i = 0; !frame.module && i < COUNT_OF(markers); i++) {
        frame_id marker = profile_add_marker(profile, markers[i]);
        if (profile_frame(profile, marker)->name == frame.name)
            return marker;
    }
    if (slice_equal(profile_string(profile, frame.name), SLICE(PPROF_NO_STACK)))
        return 0;
    return profile_add_frame(profile, frame);
}

static struct pprof_frames make_frames(struct pprof_locations *locations,
                                       const Pprof__Location *location)
{
    struct profile *profile = locations->source->profile;
    module_id module = module_of(locations, location->mapping_id);
    struct slice path = profile_string(profile, profile_module(profile, module)->path);
    string_id unknown = name_of_unknown(profile, path);
    size_t first = locations->frames.count;
    size_t count = locations->source->options->no_inline ? 1 : MAX(location->n_lines, 1);
    for (size_t i = 0; i < count; i++) {
        struct frame frame = {0};
        if (location->n_lines)
            frame = frame_of_line(locations, location->lines[location->n_lines - 1 - i]);
        frame.module = module;
        frame.name = frame.name ?: unknown;
        if (frame.name == unknown)
            frame.flags |= FRAME_UNNAMED;
        if (!(frame.flags & FRAME_SUFFIXED))
            frame.kind = i > 0 ? FRAME_INLINED : kind_of_module(path);
        frame_id id = add_frame(profile, frame);
        if (id)
            ARRAY_PUSH(&locations->frames, id);
    }
    return (struct pprof_frames){first, locations->frames.count - first};
}

struct pprof_frames pprof_locations_find(struct pprof_locations *locations, uint64_t id)
{
    size_t position = index_find(&locations->locations, id);
    if (position == NOWHERE) {
        pprof_damaged(locations->source, "a sample's location is missing");
        return (struct pprof_frames){0};
    }
    if (!locations->known[position].first)
        locations->known[position] =
            make_frames(locations, locations->source->message->locations[position]);
    return locations->known[position];
}
