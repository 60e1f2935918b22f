/* Everything that can name the addresses of one binary, asked in the order of how much it can be
 * trusted. One thread at a time may use a namer. */
#pragma once

#include "lib/symbols/debug_files.h"

struct namer;

/* Takes over `files`. The rest must outlive the namer. */
NEVER_NULL struct namer *namer_new(const struct origin *origin, const struct elf_file *binary,
                                   struct debug_files files);

/* Fills the empty `frames`. The text is valid until the next call. */
void namer_frames_at(struct namer *namer, uint64_t address, source_frames *frames);

/* Whether the debug files still hold what they did. */
bool namer_is_intact(const struct namer *namer);

/* nullptr is allowed. */
void namer_free(struct namer *namer);
