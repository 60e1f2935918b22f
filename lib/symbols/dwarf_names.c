/* The name of the function that a DWARF entry describes. */
#include "lib/symbols/dwarf_names.h"

#include <dwarf.h>

enum {
    LINK_LIMIT = 16, /* a damaged file can refer in circles */
    SCOPE_LIMIT = 32
};

static bool follow(Dwarf_Die *die, unsigned link)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (!dwarf_formref_die(dwarf_attr(die, link, &attribute), &target))
        return false;
    *die = target;
    return true;
}

/* Only the declaration is sure to sit inside the function's namespace or class. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (unsigned links = 0; links < LINK_LIMIT; links++)
        if (!follow(&die, DW_AT_abstract_origin) && !follow(&die, DW_AT_specification))
            break;
    return die;
}

static const die_addresses *children_of(struct dwarf_names *cache, Dwarf_Die *parent)
{
    uint32_t id = interner_add(&cache->parents, KEY_OF(parent->addr));
    if (id >= cache->children.count) {
        ARRAY_EXTEND(&cache->children, id + 1);
        Dwarf_Die child;
        for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
            ARRAY_PUSH(&cache->children.items[id], child.addr);
    }
    return &cache->children.items[id];
}

/* Moves `die` down to the child that is `target` or has it below. */
static bool step_towards(struct dwarf_names *cache, Dwarf_Die *die, const Dwarf_Die *target)
{
    const die_addresses *children = children_of(cache, die);
    size_t low = 0, high = children->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (children->items[middle] <= target->addr)
            low = middle + 1;
        else
            high = middle;
    }
    return low && dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), children->items[low - 1], die);
}

static bool has_scopes(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language != DW_LANG_C && language != DW_LANG_C89 && language != DW_LANG_C99 &&
           language != DW_LANG_C11 && language != DW_LANG_Go;
}

typedef ARRAY(Dwarf_Die) die_list;

/* Entries do not point to their parents, so this finds the way down from the unit. */
static void list_ancestors(struct dwarf_names *cache, Dwarf_Die *die, die_list *ancestors)
{
    Dwarf_Die at;
    ancestors->count = 0;
    if (!dwarf_diecu(die, &at, nullptr, nullptr) || !has_scopes(&at))
        return;
    while (ancestors->count < SCOPE_LIMIT && step_towards(cache, &at, die) && at.addr != die->addr)
        ARRAY_PUSH(ancestors, at);
}

/* nullptr for an entry that adds nothing to a name, such as a block. */
static const char *scope_name(Dwarf_Die *scope, const char *member)
{
    const char *name = dwarf_diename(scope);
    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name : strncmp(member, "operator()", 10) ? "{unnamed type}" : "{lambda}";
    case DW_TAG_subprogram:
    case DW_TAG_module:
        return name;
    default:
        return nullptr;
    }
}

static struct slice qualified_name(struct dwarf_names *cache, Dwarf_Die *function, const char *name)
{
    const char *parts[SCOPE_LIMIT] = {name};
    size_t count = 1;
    die_list ancestors = {0};
    Dwarf_Die die = declaration_of(*function);
    list_ancestors(cache, &die, &ancestors);
    for (unsigned steps = 1; ancestors.count && steps < SCOPE_LIMIT; steps++) {
        Dwarf_Die *scope = &ancestors.items[--ancestors.count];
        const char *part = scope_name(scope, parts[count - 1]);
        if (part)
            parts[count++] = part;
        die = declaration_of(*scope);
        if (die.addr != scope->addr)
            list_ancestors(cache, &die, &ancestors);
    }
    ARRAY_FREE(&ancestors);

    cache->scratch.size = 0;
    while (count--)
        buffer_format(&cache->scratch, count ? "%s::" : "%s", parts[count]);
    return buffer_slice(&cache->scratch);
}

const char *dwarf_linkage_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    bool has_one = dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute) ||
                   dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute);
    return has_one ? dwarf_formstring(&attribute) : nullptr;
}

static struct slice name_of(struct dwarf_names *cache, Dwarf_Die *function)
{
    const char *name = dwarf_linkage_name(function);
    if (name) {
        struct slice linkage_name = slice_of(name);
        slice_strip_prefix(&linkage_name, SLICE("__GI_")); /* glibc's mark on calls to itself */
        return linkage_name;
    }
    name = dwarf_diename(function);
    return name ? qualified_name(cache, function, name) : SLICE("");
}

struct slice dwarf_names_find(struct dwarf_names *cache, Dwarf_Die *function)
{
    Dwarf_Die origin = *function;
    if (dwarf_tag(&origin) == DW_TAG_inlined_subroutine)
        follow(&origin, DW_AT_abstract_origin);
    uint32_t id = interner_add(&cache->functions, KEY_OF(origin.addr));
    if (id >= cache->names.count) {
        ARRAY_EXTEND(&cache->names, id + 1);
        cache->names.items[id] = arena_copy(&cache->text, name_of(cache, &origin));
    }
    return cache->names.items[id];
}

void dwarf_names_deinit(struct dwarf_names *cache)
{
    for (size_t i = 0; i < cache->children.count; i++)
        ARRAY_FREE(&cache->children.items[i]);
    ARRAY_FREE(&cache->children);
    ARRAY_FREE(&cache->names);
    interner_deinit(&cache->functions);
    interner_deinit(&cache->parents);
    buffer_deinit(&cache->scratch);
    arena_deinit(&cache->text);
}
