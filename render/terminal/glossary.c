/* Numbering, colouring and matching frames. */
#include "render/terminal/glossary.h"

/* What a catalog tells apart with SAME_FUNCTION. The strings are in `texts`. */
struct term_key {
    uint32_t label, path, kind;
};

void glossary_init(struct glossary *glossary, enum palette palette, bool lines)
{
    *glossary = (struct glossary){palette, {.lines = lines}};
    ARRAY_PUSH(&glossary->terms,
               (struct term){SLICE("all"), SLICE("all"), .fill = family_swatch(FAMILY_ROOT)});
}

void glossary_deinit(struct glossary *glossary)
{
    ARRAY_FREE(&glossary->terms);
    ARRAY_FREE(&glossary->functions);
    interner_deinit(&glossary->keys);
    interner_deinit(&glossary->function_keys);
    interner_deinit(&glossary->texts);
    pattern_free(glossary->search);
    error_free(glossary->trouble);
}

/* A pattern that has failed once would take as long to fail on every other name. */
static void match(struct glossary *glossary, struct term *term)
{
    term->matches = false;
    if (glossary->search && !glossary->trouble)
        glossary->trouble = pattern_match(glossary->search, term->name, &term->matches);
}

/* Of the terms that a function table counts as one, the first stands for all. */
static term_id function_of(struct glossary *glossary, struct term_key key, term_id id)
{
    if (key.kind == FRAME_THREAD)
        return 0;
    key.kind = key.kind == FRAME_KERNEL;
    uint32_t function = interner_add(&glossary->function_keys, KEY_OF(key));
    if (function > glossary->functions.count)
        ARRAY_PUSH(&glossary->functions, id);
    return glossary->functions.items[function - 1];
}

static term_id add_entry(struct glossary *glossary, const struct profile *profile,
                         const struct catalog_entry *entry)
{
    const struct frame *frame = profile_frame(profile, entry->frame);
    struct slice path = profile_string(profile, profile_module(profile, frame->module)->path);
    struct term_key key = {interner_add(&glossary->texts, entry->label),
                           interner_add(&glossary->texts, path), frame->kind};
    term_id id = interner_add(&glossary->keys, KEY_OF(key));
    if (id < glossary->terms.count)
        return id;

    struct slice label = interner_key(&glossary->texts, key.label);
    struct slice name = slice_take(label, profile_string(profile, frame->name).size);
    struct term term = {
        .label = label,
        .name = name,
        .module = slice_base_name(interner_key(&glossary->texts, key.path)),
        .spelling = name.size == label.size ? key.label : interner_add(&glossary->texts, name),
        .function = function_of(glossary, key, id),
        .fill = family_colour(palette_family(glossary->palette, profile, entry->frame), name),
    };
    match(glossary, &term);
    ARRAY_PUSH(&glossary->terms, term);
    return id;
}

term_id *glossary_add(struct glossary *glossary, const struct profile *profile)
{
    struct catalog catalog;
    catalog_init(&catalog, profile, SAME_FUNCTION, glossary->labels);
    term_id *by_entry = memory_zeroed(catalog.entries.count, sizeof *by_entry);
    for (size_t entry = 1; entry < catalog.entries.count; entry++)
        by_entry[entry] = add_entry(glossary, profile, &catalog.entries.items[entry]);

    frame_id count = interner_count(&profile->frames);
    term_id *by_frame = memory_new(count, sizeof *by_frame);
    for (frame_id frame = 0; frame < count; frame++)
        by_frame[frame] = by_entry[catalog.entry_of[frame]];
    free(by_entry);
    catalog_deinit(&catalog);
    return by_frame;
}

void glossary_search(struct glossary *glossary, struct pattern *search)
{
    pattern_free(glossary->search);
    error_free(glossary->trouble);
    glossary->search = search;
    glossary->trouble = nullptr;
    for (size_t id = 1; id < glossary->terms.count; id++)
        match(glossary, &glossary->terms.items[id]);
}

int glossary_compare(const struct glossary *glossary, term_id a, term_id b)
{
    const struct term *left = glossary_term(glossary, a), *right = glossary_term(glossary, b);
    return slice_compare(left->label, right->label)
               ?: slice_compare(left->module, right->module) ?: COMPARE(a, b);
}
