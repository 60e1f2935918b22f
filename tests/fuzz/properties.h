/* What must be true of any profile that a reader accepts, and of what the writers make of it. */
#pragma once

#include "cmd/session/read.h"
#include "render/writer.h"
#include "tests/fuzz/target.h"

/* A command line, as far as the choices make one. */
struct settings {
    struct reading reading;
    struct profile_detail detail;
    bool reverse, fold_recursion;
    const struct writer *writer;
    struct render_options render;
};

/* Takes 20 bits of the choices. */
struct settings choose_settings(struct trial *trial);

/* The caller frees it. */
struct buffer folded_form(const struct profile *profile);

/* Checks the model's rules, shapes the profile, writes it, and reads back what can be read. Its
 * folded form becomes the outcome. */
void check_profile(struct trial *trial, const struct settings *settings, struct profile *profile);

/* Reads `bytes` as the commands read a file, and checks the profile unless they are refused. */
void check_file(struct trial *trial, const struct settings *settings, struct slice bytes);
