/* The options that say where output goes. */
#include "cmd/options/shared.h"
#include "cmd/session/pipeline.h"

#define FIELD(name) offsetof(struct pipeline, name)

static const struct option options[] = {
    {"output", 'o', "FILE", "write here, in the format that the name implies; can be repeated",
     option_list, FIELD(output_paths)},
    {"format", 0, "NAME", "the format for standard output, and for names that imply none",
     option_string, FIELD(output_format)},
};

const struct option_group writing_options = OPTION_GROUP("Output", options);
