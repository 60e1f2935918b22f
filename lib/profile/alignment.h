/* Making profiles from different builds, machines and tools line up, so that what differs between
 * them is only what the program did. */
#pragma once

#include "lib/profile/profile.h"

/* Refuses a run that measures something else than the differential does. Otherwise narrows the
 * differential's facts to what is true of both, with a note where that should worry the user. */
[[nodiscard]] struct error *align_facts(struct profile *differential, const struct profile *run);

/* Takes from each frame what may change although the function does not: its module, the folder of
 * its source, whether it was inlined, and a thread's ids. */
void align_frames(struct profile *run, bool keep_lines);

/* Says whether any frame shows its kind in folded text, as "name_[k]" does. */
bool has_suffixes(const struct profile *profile);

/* Makes "name_[k]" and the like the same frame as "name", once frames are aligned. */
void drop_suffixes(struct profile *profile);

/* Joins roots that stand for the same thing: the one thread of each side, as when the programs are
 * "old" and "new", or a thread and the plain frame that it becomes in folded text. Returns the
 * names of the latter, as a set from pattern.h. */
bool *align_roots(struct profile *differential);
