/* The target for text that is mostly names: symbols, py-spy's stacks, and --nameattr's file. */
#include "lib/profile/names.h"

#include "collapse/py_spy.h"
#include "tests/fuzz/properties.h"

/* Each line is a symbol, which makes a stack in each way that a name can be tidied. */
static void add_symbols(struct profile *profile, struct slice text)
{
    frame_list frames = {0};
    while (text.size) {
        struct slice line = slice_split(&text, '\n');
        /* In a block of its own, so that reading past either end shows. */
        char *copy = memcpy(memory_new(line.size, 1), line.data, line.size);
        struct slice symbol = {copy, line.size};
        struct frame native = {name_of_symbol(profile, symbol), .kind = kind_of_module(symbol)};
        struct frame unknown = {name_of_unknown(profile, symbol), .flags = FRAME_UNNAMED};
        frames.count = 0;
        ARRAY_PUSH(&frames, profile_add_frame(profile, native));
        frames_of_jit_symbol(profile, symbol, 0, &frames);
        ARRAY_PUSH(&frames, profile_add_frame(profile, unknown));
        free(copy);

        node_id node = NODE_ROOT;
        for (size_t i = 0; i < frames.count; i++)
            node = profile_child(profile, node, frames.items[i]);
        profile_add(profile, node, (struct tally){1, 1});
    }
    ARRAY_FREE(&frames);
}

void fuzz_names(struct trial *trial)
{
    enum {
        SYMBOLS,
        PY_SPY,
        PY_SPY_NATIVE,
        ATTRIBUTES
    };
    struct settings settings = choose_settings(trial);
    unsigned kind = choose(trial, 2);
    struct profile profile;
    profile_init(&profile, settings.detail);
    if (kind == SYMBOLS) {
        settings.render.svg.palette = choose(trial, 5) % PALETTE_COUNT;
        add_symbols(&profile, trial->bytes);
    } else if (kind == ATTRIBUTES) {
        settings.render.svg.attributes_path = fuzz_file(trial->bytes);
        add_symbols(&profile, SLICE("main\nwork"));
    } else {
        struct py_spy_options options = {kind == PY_SPY_NATIVE, choose(trial, 1),
                                         settings.detail.lines};
        uint64_t samples = py_spy_read(trial->bytes, options, &profile);
        MUST(samples == profile.tree.total.samples);
    }
    if (accepted(trial, profile_check(&profile)))
        check_profile(trial, &settings, &profile);
    profile_deinit(&profile);
}
