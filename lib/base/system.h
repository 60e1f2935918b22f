/* Hints that make some systems faster, and that others can ignore. */
#pragma once

#include "lib/base/compiler.h"

/* Lets the pipe's writer run further ahead, so that the two ends wake each other less often. */
void system_enlarge_pipe(int fd);
