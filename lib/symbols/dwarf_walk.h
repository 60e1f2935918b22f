/* Visiting the entries below a DWARF entry in file order, without recursion, and reading each just
 * once. (Stepping to a sibling with libdw alone reads again all that was visited below.) */
#pragma once

#include <elfutils/libdw.h>

#include "lib/base/compiler.h"

struct dwarf_walk {
    Dwarf_Die die;
    size_t depth; /* 1 for a child of the root */
};

static inline struct dwarf_walk dwarf_walk_from(Dwarf_Die root)
{
    return (struct dwarf_walk){root, 0};
}

/* Moves to the next entry, which is the first child if `descend` is true and there is one. The
 * first call must descend. Returns false at the end. */
bool dwarf_walk_next(struct dwarf_walk *walk, bool descend);
