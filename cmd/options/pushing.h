/* The options for sending profiles to a Pyroscope server. Their target is a struct pipeline. */
#pragma once

#include "cmd/options/option.h"

extern const struct option_group pushing_options;
