/* What a pprof message says besides its stacks: sample types, period, times and facts. */
#pragma once

#include "render/pprof/tables.h"

/* Says whether each sample has a count before its weight. */
bool pprof_has_counts(const struct pprof_encoder *encoder);

void pprof_describe(struct pprof_tables *tables, bool with_quality, Pprof__Profile *message);
