/* What preloading takes: a request that it can meet, a program that it can enter, and the library.
 */
#pragma once

#include "lib/record/recorder.h"

/* The first option of the request that needs another recorder, or nullptr. */
const char *preload_unmet_option(const struct recorder *recorder);

/* Refuses a program that the dynamic loader would not put the library into. */
[[nodiscard]] struct error *preload_check_program(const char *name);

/* Adds the variables that make a command load the library and write to the socket. */
[[nodiscard]] struct error *preload_add_environment(struct recorder *recorder,
                                                    const char *socket_path);
