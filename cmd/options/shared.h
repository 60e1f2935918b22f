/* The option groups that every command has. Their target is a struct pipeline. */
#pragma once

#include "cmd/options/option.h"

extern const struct option_group reading_options, reporting_options, shaping_options,
    writing_options;

/* Adds "RE=TEXT" to a renaming_list. */
option_setter option_renaming;
