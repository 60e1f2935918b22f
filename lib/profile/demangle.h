/* Linker symbols back into source names: C++, D, and Rust in both its schemes. Thread-safe. */
#pragma once

#include "lib/base/buffer.h"

/* Appends what `symbol` stands for, without parameter types or Rust's hash. A symbol that is not
 * mangled is appended as it is. */
void demangle(struct buffer *out, struct slice symbol);
