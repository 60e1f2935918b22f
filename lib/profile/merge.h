/* Carrying things from one profile into another. */
#pragma once

#include "lib/profile/profile.h"

/* Return the id in `into` of a thing in `from`, adding it if it is new. */
string_id profile_import_string(struct profile *into, const struct profile *from, string_id id);
frame_id profile_import_frame(struct profile *into, const struct profile *from, frame_id id);

/* Adds the nodes of `from` to `into`, without their weights. Returns each node's new id, in an
 * array that the caller frees. */
node_id *profile_import_nodes(struct profile *into, const struct profile *from);

/* Adds the stacks, facts, timeline and notes of `from` to `into`, and leaves `from` fit only for
 * profile_deinit(). Profiles in different units are refused. */
[[nodiscard]] struct error *profile_merge(struct profile *into, struct profile *from);

/* The same for separate recordings, of which one without samples still adds its time. Their CPU
 * time is known only if each one's is. */
[[nodiscard]] struct error *profile_merge_recording(struct profile *into, struct profile *from);
