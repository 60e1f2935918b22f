/* Notes on missing names. */
#include "collapse/perf_stream/advice.h"

#include "lib/profile/amount.h"
#include "lib/symbols/debuginfod.h"

enum {
    FIRST_PYTHON_WITH_MAP = 12,
    NOTABLE_PERCENT = 5,
    MOST_PROBLEMS = 5, /* the rest are shown with -v */
};

static const struct {
    const char *name, *remedy;
} runtimes[RUNTIME_COUNT] = {
    [RUNTIME_NONE] = {"generated code", "have its runtime write /tmp/perf-PID.map"},
    [RUNTIME_NODE] = {"JavaScript",
                      "run node with --perf-basic-prof --interpreted-frames-native-stack"},
    [RUNTIME_JAVA] = {"Java", "run java with -XX:+PreserveFramePointer "
                              "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit (a JVM that "
                              "keeps running writes its map on `jcmd PID Compiler.perfmap`)"},
    [RUNTIME_PYTHON] = {"Python", "run python with -X perf, or set PYTHONPERFSUPPORT=1"},
};

enum runtime runtime_of_file(struct slice path)
{
    static const char *const nodes[] = {"node", "nodejs", "libnode"};
    struct slice rest = slice_base_name(path);
    struct slice stem = slice_split(&rest, '.');
    if (slice_is_one_of(stem, nodes, COUNT_OF(nodes)))
        return RUNTIME_NODE;
    if (slice_equal(stem, SLICE("libjvm")))
        return RUNTIME_JAVA;
    slice_strip_prefix(&stem, SLICE("lib"));
    char minor[4];
    snprintf(minor, sizeof minor, "%.*s", SLICE_ARGS(rest));
    return slice_equal(stem, SLICE("python3")) &&
                   strtol(minor, nullptr, 10) >= FIRST_PYTHON_WITH_MAP
               ? RUNTIME_PYTHON
               : RUNTIME_NONE;
}

static bool is_notable(const struct call_tree *tree, uint64_t samples)
{
    return samples > 0 && samples * 100 >= tree->total.samples * NOTABLE_PERCENT;
}

bool advice_awaits_download(const struct window *window)
{
    for (size_t i = 0; i < window->images.count; i++) {
        const struct image *image = window->images.items[i];
        if (image->module && module_is_downloading(image->module) &&
            is_notable(&window->tree, image->unnamed_samples))
            return true;
    }
    return false;
}

static const char *remedy_for(const struct module *module)
{
    if (module_is_downloading(module))
        return "they were slow to download, and `debuginfod-find debuginfo FILE` fetches them for "
               "next time";
    return debuginfod_is_wanted()
               ? "install its debug symbols, or build it without stripping"
               : "install its debug symbols, set DEBUGINFOD_URLS, or build it without stripping";
}

static void advise_on_module(const struct image *image, struct profile *profile, unsigned *problems)
{
    struct slice path = module_path(image->module);
    const char *problem = module_problem(image->module);
    if (problem) {
        bool is_notable_problem = is_notable(&profile->tree, image->unnamed_samples);
        profile_note(profile, ++*problems > MOST_PROBLEMS && !is_notable_problem,
                     "%.*s %s, so its functions have no names", SLICE_ARGS(path), problem);
    } else if (is_notable(&profile->tree, image->unnamed_samples) && path.data[0] != '[') {
        struct buffer share = {0};
        amount_add_share(&share, image->unnamed_samples, profile->tree.total.samples);
        profile_note(profile, false,
                     "%s of the samples are in code that %.*s has no symbols for; %s",
                     buffer_string(&share), SLICE_ARGS(path), remedy_for(image->module));
        buffer_deinit(&share);
    }
}

void advice_add(const struct window *window, struct profile *profile)
{
    uint64_t without_map[RUNTIME_COUNT] = {0};
    unsigned problems = 0;
    for (size_t i = 0; i < window->images.count; i++) {
        const struct image *image = window->images.items[i];
        if (image->module)
            advise_on_module(image, profile, &problems);
        else if (image->jit && !jit_code_has_names(image->jit))
            without_map[image->runtime] += image->runtime ? image->samples : image->unnamed_samples;
        else if (image->names.kernel_error)
            profile_note(profile, false, "%s", image->names.kernel_error->message);
    }
    for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        if (is_notable(&profile->tree, without_map[runtime]))
            profile_note(profile, false, "to see the names of functions in %s, %s",
                         runtimes[runtime].name, runtimes[runtime].remedy);
}
