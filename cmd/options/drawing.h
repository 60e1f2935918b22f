/* The options of the commands that draw flame graphs. Their target is a struct pipeline. */
#pragma once

#include "cmd/options/option.h"

extern const struct option_group drawing_options;
