/* The option list in --help. */
#pragma once

#include "cmd/options/parser.h"
#include "lib/base/buffer.h"

/* Appends each group that has documented options, with the spellings that reach them. */
void help_add_options(struct buffer *out, const struct parser *parser);
