/* Hints that make some systems faster, and that others can ignore. */
#pragma once

#include "lib/base/compiler.h"

enum {
    HUGE_PAGE = 2 << 20
};

/* Asks for huge pages, of which `block` is a whole number. They take far fewer faults to fill, and
 * fewer address translations to search. */
void system_prefer_huge_pages(void *block, size_t size);
