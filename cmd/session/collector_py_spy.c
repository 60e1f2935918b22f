/* Collecting from py-spy, each of whose deliveries is whole. */
#include "cmd/session/collector.h"
#include "collapse/py_spy.h"
#include "lib/profile/merge.h"

struct python_collector {
    struct py_spy_options options;
    struct profile profile;
    _Atomic uint64_t samples;
};

static struct error *open_python(const struct collector_setup *setup, void **state)
{
    struct python_collector *python = *state = memory_zeroed(1, sizeof *python);
    python->options = (struct py_spy_options){setup->request->python.native,
                                              setup->request->wall_clock, setup->shows_lines};
    profile_init(&python->profile, setup->detail);
    return nullptr;
}

static struct error *feed(void *state, [[maybe_unused]] unsigned source, struct slice bytes)
{
    struct python_collector *python = state;
    python->samples += py_spy_read(bytes, python->options, &python->profile);
    return profile_check(&python->profile);
}

static struct error *finish(void *state, struct profile *profile)
{
    struct python_collector *python = state;
    struct error *error = profile_merge(profile, &python->profile);
    profile_deinit(&python->profile);
    profile_init(&python->profile, profile->detail);
    return error;
}

static struct error *take(void *state, [[maybe_unused]] uint64_t until, struct profile *profile)
{
    return finish(state, profile);
}

static void close_python(void *state)
{
    struct python_collector *python = state;
    profile_deinit(&python->profile);
    free(python);
}

static struct sample_counts counts(const void *state)
{
    return (struct sample_counts){((const struct python_collector *)state)->samples};
}

const struct collector_kind py_spy_collector = {
    open_python, feed, take, finish, close_python, .counts = counts,
};
