/* Putting cflame's own libraries into other programs, through the dynamic loader. */
#pragma once

#include "lib/record/child.h"

/* Adds a setting of LD_PRELOAD that loads `library`, which is installed beside the commands. */
[[nodiscard]] struct error *injection_add_library(word_list *environment, const char *library);

/* Adds a setting that keeps what the variable `name` holds, then a colon and `addition`. */
void injection_extend(word_list *environment, const char *name, const char *addition);
