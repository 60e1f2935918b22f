/* The documented options of a command, from which its help, manual and completions are made. */
#pragma once

#include "cmd/options/parser.h"

/* An option with the spellings that reach it in this command. */
struct listed_option {
    const struct option *option;
    const char *name;  /* or nullptr */
    char letter;       /* or NUL */
    const char *title; /* of its group, if it is the first under that title; otherwise nullptr */
};

typedef ARRAY(struct listed_option) option_listing;

/* The caller frees the array. */
option_listing options_list(const struct parser *parser);
