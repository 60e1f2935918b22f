/* Bytes in memory as an input. */
#include "tests/support/bytes.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "tests/support/profiles.h"

struct error *read_bytes(const struct reader *reader, struct slice bytes, const char *filter,
                         struct profile *profile)
{
    FILE *file = tmpfile();
    cr_assert(file && pwrite(fileno(file), bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
    struct input input;
    input_adopt(&input, dup(fileno(file)), "bytes");
    fclose(file);
    struct error *error =
        reader->read(&input, &(struct read_options){.event_filter = filter, .threads = 1}, profile);
    input_close(&input);
    return error;
}

static bool is_refused(const struct reader *reader, struct slice bytes)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){.lines = true, .timeline = true});
    reader->recognise(bytes);
    struct error *error = read_bytes(reader, bytes, nullptr, &profile);
    bool refused = error != nullptr;
    if (!refused)
        free(written_as(&profile, "folded"));
    error_free(error);
    profile_deinit(&profile);
    return refused;
}

size_t read_damaged(const struct reader *reader, struct slice bytes)
{
    struct buffer copy = {0};
    buffer_add(&copy, bytes);
    uint64_t state = 1;
    size_t refused = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        refused += is_refused(reader, slice_take(bytes, i));
        copy.data[i] = (char)(copy.data[i] ^ (1 + random_below(&state, 255)));
        refused += is_refused(reader, buffer_slice(&copy));
        copy.data[i] = bytes.data[i];
    }
    buffer_deinit(&copy);
    return refused;
}
