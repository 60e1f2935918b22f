/* Visiting the entries below a DWARF entry. */
#include "lib/symbols/dwarf_walk.h"

/* Steps over the zero bytes that each close a list of children, starting from one at `end`. */
static bool climb(struct dwarf_walk *walk, char *end)
{
    Dwarf_CU *unit = walk->die.cu;
    while (--walk->depth) {
        if (!dwarf_die_addr_die(dwarf_cu_getdwarf(unit), ++end, &walk->die) || walk->die.cu != unit)
            return false;
        if (*end)
            return true;
    }
    return false;
}

bool dwarf_walk_next(struct dwarf_walk *walk, bool descend)
{
    Dwarf_Die next;
    if (descend && dwarf_child(&walk->die, &next) == 0) {
        walk->die = next;
        walk->depth++;
        return true;
    }
    if (!walk->depth)
        return false;
    int result = dwarf_siblingof(&walk->die, &next);
    if (result == 0)
        walk->die = next;
    /* After a last child, libdw leaves `next.addr` at the byte that closes the list. */
    return result == 0 || (result > 0 && next.addr && climb(walk, next.addr));
}
