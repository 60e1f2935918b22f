/* Counts as other programs print them: "12", "0.25", "1e-10". */
#pragma once

#include "lib/base/slice.h"

/* `digits` / 10^`scale` */
struct decimal {
    uint64_t digits;
    unsigned scale;
    bool rounded;   /* it had more places than are kept */
    bool too_large; /* `digits` does not fit, and means nothing */
};

/* Returns false unless all of `text` is such a number. Nine places are kept, or as many up to 18 as
 * four significant digits need, so that one printed double leaves room in 64 bits for the sum. */
bool decimal_parse(struct slice text, struct decimal *number);

/* Gives the number `scale` places, which must be no fewer than it has. */
void decimal_rescale(struct decimal *number, unsigned scale);
