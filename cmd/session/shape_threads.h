/* The part of shaping that chooses threads. A pattern chooses a thread by its name or by its label
 * in the graph; one that is a number also chooses the thread, or the process, with that id. */
#pragma once

#include "cmd/session/shape.h"

/* Says whether any pattern is a number. Readers must then keep threads apart. */
bool threads_chosen_by_id(const pattern_list *patterns);

/* Keeps the stacks of the chosen threads. Any first frame counts as a thread. */
[[nodiscard]] struct error *threads_keep(struct profile *profile, const pattern_list *patterns);
