/* A command described from its option tables, so that the description cannot drift from them. */
#pragma once

#include "cmd/options/listing.h"
#include "lib/base/buffer.h"

struct description {
    const char *name;
    const char *usage; /* "Usage: " and a line for each form, then what the command does */
    bool runs_command; /* its operands are another program's command line */
    option_listing options;
};

/* Appends "-o, --output FILE". */
void help_add_spellings(struct buffer *out, const struct listed_option *listed);

/* Each appends a whole text: for --help, for man(1), and for a shell's completion. */
void help_add_text(struct buffer *out, const struct description *command);
void help_add_manual(struct buffer *out, const struct description *command);
void help_add_bash(struct buffer *out, const struct description *command);
void help_add_zsh(struct buffer *out, const struct description *command);
void help_add_fish(struct buffer *out, const struct description *command);
