/* Parsing a command line against option tables.
 *
 * Long options are never abbreviated, which rules out getopt_long(). Where two groups have the same
 * spelling the earlier one wins, so a command lists its own groups before the shared ones. */
#pragma once

#include "cmd/options/option.h"

struct parser {
    ARRAY(struct option_binding) bindings;
    bool operand_ends_options; /* the operands are another program's command line */
};

/* Return nullptr if there is no such option. `*target` is set to its group's target. */
const struct option *parser_find_name(const struct parser *parser, const char *name, size_t size,
                                      void **target);
const struct option *parser_find_letter(const struct parser *parser, char letter, void **target);

/* Applies the options among `arguments`, which ends with nullptr, and appends the rest to
 * `operands`.
 */
[[nodiscard]] struct error *parser_run(const struct parser *parser, char *const *arguments,
                                       string_list *operands);
