/* Reading input files. */
#include "cmd/session/read.h"

#include "lib/profile/merge.h"

enum {
    HEAD_SIZE = 64 << 10
};

static struct error *read_input(const struct reading *reading, struct input *input,
                                struct profile *profile)
{
    struct slice head;
    TRY(input_peek(input, HEAD_SIZE, &head));
    for (const struct reader *const *reader = readers; *reader; reader++)
        if (reading->format ? strcmp((*reader)->name, reading->format) == 0
                            : (*reader)->recognise(head))
            return (*reader)->read(input, &reading->options, profile);
    return error_new("not in a format that cflame reads");
}

static struct error *read_file(const struct reading *reading, const char *path,
                               struct profile *profile)
{
    struct input input;
    TRY(input_open(&input, path));
    struct profile part;
    profile_init(&part, profile->detail);
    struct error *error = read_input(reading, &input, &part);
    if (!error)
        error = profile_merge(profile, &part);
    error = error_context(error, "%s", input.name);
    profile_deinit(&part);
    input_close(&input);
    return error;
}

struct error *read_files(const struct reading *reading, const char *const *paths, size_t count,
                         struct profile *profile)
{
    if (count == 0)
        return read_file(reading, "-", profile);
    for (size_t i = 0; i < count; i++)
        TRY(read_file(reading, paths[i], profile));
    return NULL;
}
