/* Turning frames and modules into the entries of pprof's tables. */
#include "render/pprof/tables.h"

#include "lib/base/text.h"

void pprof_tables_init(struct pprof_tables *tables, const struct pprof_encoder *encoder)
{
    *tables = (struct pprof_tables){
        .encoder = encoder,
        .mapping_ids = memory_zeroed(interner_count(&encoder->profile->modules), sizeof(uint32_t)),
        .location_ids = memory_zeroed(encoder->locations.nodes.count, sizeof(uint32_t)),
    };
}

void pprof_tables_deinit(struct pprof_tables *tables)
{
    arena_deinit(&tables->arena);
    interner_deinit(&tables->strings);
    interner_deinit(&tables->function_keys);
    ARRAY_FREE(&tables->mappings);
    ARRAY_FREE(&tables->functions);
    ARRAY_FREE(&tables->locations);
    free(tables->mapping_ids);
    free(tables->location_ids);
    buffer_deinit(&tables->scratch);
}

uint32_t pprof_tables_string(struct pprof_tables *tables, struct slice text)
{
    tables->scratch.size = 0;
    text_add_valid(&tables->scratch, text);
    struct slice valid = buffer_slice(&tables->scratch);
    size_t size = MIN(valid.size, tables->encoder->style.longest_string ?: SIZE_MAX);
    while (size < valid.size &&
           (tables->scratch.data[size] & 0xc0) == 0x80) /* within a character */
        size--;
    return interner_add(&tables->strings, slice_take(valid, size));
}

static uint32_t import_string(struct pprof_tables *tables, string_id id)
{
    return pprof_tables_string(tables, profile_string(tables->encoder->profile, id));
}

/* Code in no module gets a mapping too, to say that it has been named: else pprof tries to. */
static Pprof__Mapping *mapping_of(struct pprof_tables *tables, module_id id)
{
    if (!tables->mapping_ids[id]) {
        const struct profile_module *module = profile_module(tables->encoder->profile, id);
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = tables->mapping_ids[id] = (uint32_t)tables->mappings.count + 1;
        mapping.memory_limit = 1; /* pprof joins a mapping to one that starts where it ends */
        mapping.path = import_string(tables, module->path);
        mapping.build_id = import_string(tables, module->build_id);
        mapping.has_functions = true;
        ARRAY_PUSH(&tables->mappings, PPROF_KEEP(tables, mapping));
    }
    return tables->mappings.items[tables->mapping_ids[id] - 1];
}

/* The symbol is never the name itself, or pprof would strip the name's template arguments. It is
 * there only to keep a suffix such as "_[k]". */
static uint32_t function_of(struct pprof_tables *tables, const struct catalog_entry *entry)
{
    const struct frame *frame = profile_frame(tables->encoder->profile, entry->frame);
    struct {
        uint32_t name, symbol, file;
    } key = {0};
    key.name = entry->frame ? import_string(tables, frame->name)
                            : pprof_tables_string(tables, SLICE(PPROF_NO_STACK));
    key.symbol = frame->flags & FRAME_SUFFIXED ? pprof_tables_string(tables, entry->label) : 0;
    key.file = import_string(tables, frame->file);

    uint32_t id = interner_add(&tables->function_keys, KEY_OF(key));
    if (id > tables->functions.count) {
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = id;
        function.name = key.name;
        function.symbol = key.symbol;
        function.file = key.file;
        ARRAY_PUSH(&tables->functions, PPROF_KEEP(tables, function));
    }
    return id;
}

static uint32_t add_location(struct pprof_tables *tables, node_id innermost)
{
    const struct pprof_encoder *encoder = tables->encoder;
    const struct node *nodes = encoder->locations.nodes.items;
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = tables->locations.count + 1;
    location.n_lines = 1;
    node_id outermost = innermost;
    for (; nodes[outermost].parent; outermost = nodes[outermost].parent)
        location.n_lines++;
    location.lines = arena_allocate(&tables->arena, location.n_lines * sizeof *location.lines);

    const struct catalog_entry *entries = encoder->catalog.entries.items;
    const struct frame *real =
        profile_frame(encoder->profile, entries[nodes[outermost].label].frame);
    Pprof__Mapping *mapping = mapping_of(tables, real->module);
    location.mapping_id = mapping->id;
    mapping->has_inline_frames |= location.n_lines > 1;

    node_id node = innermost;
    for (size_t i = 0; i < location.n_lines; i++, node = nodes[node].parent) {
        const struct catalog_entry *entry = &entries[nodes[node].label];
        const struct frame *frame = profile_frame(encoder->profile, entry->frame);
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = function_of(tables, entry);
        line.number = frame->line;
        location.lines[i] = PPROF_KEEP(tables, line);
        mapping->has_files |= frame->file != 0;
        mapping->has_lines |= frame->line != 0;
    }
    ARRAY_PUSH(&tables->locations, PPROF_KEEP(tables, location));
    return (uint32_t)location.id;
}

uint32_t pprof_tables_location(struct pprof_tables *tables, node_id location)
{
    if (UNLIKELY(!tables->location_ids[location]))
        tables->location_ids[location] = add_location(tables, location);
    return tables->location_ids[location];
}

void pprof_tables_attach(struct pprof_tables *tables, Pprof__Profile *message)
{
    uint32_t program = tables->encoder->program ? tables->mapping_ids[tables->encoder->program] : 0;
    if (program) {
        Pprof__Mapping *first = tables->mappings.items[program - 1];
        tables->mappings.items[program - 1] = tables->mappings.items[0];
        tables->mappings.items[0] = first;
    }
    message->mappings = tables->mappings.items;
    message->n_mappings = tables->mappings.count;
    message->functions = tables->functions.items;
    message->n_functions = tables->functions.count;
    message->locations = tables->locations.items;
    message->n_locations = tables->locations.count;

    message->n_strings = interner_count(&tables->strings);
    message->strings =
        arena_allocate(&tables->arena, message->n_strings * sizeof *message->strings);
    for (uint32_t i = 0; i < message->n_strings; i++) {
        struct slice text = interner_key(&tables->strings, i);
        message->strings[i] = (ProtobufCBinaryData){text.size, (uint8_t *)text.data};
    }
}
