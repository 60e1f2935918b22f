/* The one place where a symbol becomes the name of a frame, so that every reader spells a function
 * the same way. Call these once for each distinct symbol. Thread-safe. */
#pragma once

#include "lib/profile/profile.h"

/* Returns the display name of a function: demangled, and without its argument list or a
 * compiler's uniquing suffix. `symbol` has no "+0x1c" offset. */
string_id name_of_symbol(struct profile *profile, struct slice symbol);

/* Returns "[libz.so.1]" for code without a symbol, or "[unknown]" if `path` is empty. */
string_id name_of_unknown(struct profile *profile, struct slice path);

/* The frames behind one entry of a JIT compiler's map, outermost first. */
typedef ARRAY(frame_id) frame_list;

/* Appends the frames for such an entry: one, or several for a Java inline chain ("a->b"). */
void frames_of_jit_symbol(struct profile *profile, struct slice symbol, module_id module,
                          frame_list *frames);
