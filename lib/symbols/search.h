/* Finding on this machine the file that a recording means, and the debug files that go with it.
 * A file is returned only if it is shown to be the right one. The caller closes it. */
#pragma once

#include "lib/symbols/elf_file.h"
#include "lib/symbols/module.h"

/* Where a binary was, for finding the files that go with it. */
struct origin {
    const struct symbol_options *options;
    const char *path; /* in the file system of the process */
    pid_t pid;
};

/* On failure, sets `*problem` to a phrase for module_problem(). */
struct elf_file *search_binary(const struct origin *origin, const struct module_request *request,
                               const char **problem);

/* The separate debug file of `binary` that holds `section`, by build id or by .gnu_debuglink. */
struct elf_file *search_debug_file(const struct origin *origin, const struct elf_file *binary,
                                   const char *section);

/* The build id of the file that dwz moved part of `debug` to, if it did. */
struct build_id shared_debug_file_id(const struct elf_file *debug);

struct elf_file *search_shared_debug_file(const struct origin *origin,
                                          const struct elf_file *debug);

/* The file at `path`, which may be nullptr, if it has that build id. */
struct elf_file *open_by_build_id(const char *path, const struct build_id *id);
