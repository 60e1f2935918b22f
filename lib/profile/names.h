/* The one place where a symbol becomes the name of a frame, so that every reader spells a function
 * the same way. Call these once for each distinct symbol. Thread-safe. */
#pragma once

#include "lib/profile/profile.h"

/* Returns the display name of a function: demangled, and without its argument list or a
 * compiler's uniquing suffix. `symbol` has no "+0x1c" offset. */
string_id name_of_symbol(struct profile *profile, struct slice symbol);

/* Returns `text` as a name, changing only the bytes that folded text could not hold. */
string_id name_verbatim(struct profile *profile, struct slice text);

/* Returns "[libz.so.1]" for code without a symbol, or "[unknown]" if `path` is empty. */
string_id name_of_unknown(struct profile *profile, struct slice path);

/* The frames behind one entry of a JIT compiler's map, outermost first. */
typedef ARRAY(frame_id) frame_list;

/* Appends the frames for such an entry: one, or several for a Java inline chain ("a->b"). The
 * tiers that V8 compiles one function in ("JS:~f", "JS:*f") get one name. */
void frames_of_jit_symbol(struct profile *profile, struct slice symbol, module_id module,
                          frame_list *frames);

/* Says whether `symbol` starts with a class as the JVM spells it: "Ljava/io/File;". */
bool symbol_is_java(struct slice symbol);

/* Removes a suffix such as "_[k]" from `*name`, and gives `frame` the kind that it stands for. */
void frame_take_suffix(struct frame *frame, struct slice *name);

/* Says whether the code in the file at `path` is the kernel's, a JIT compiler's or native. */
enum frame_kind kind_of_module(struct slice path);
