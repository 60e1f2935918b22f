/* An explorer on the screen, until the user quits. */
#pragma once

#include "cmd/session/pipeline.h"
#include "render/terminal/explorer.h"

struct viewing {
    const struct pipeline *pipeline; /* for saving */
    struct explorer explorer;

    /* Optional. Called before each drawing, and so after each screen_wake(). Returns false to end
     * the viewing. */
    bool (*update)(void *context, struct explorer *explorer);
    void *context;
    uint64_t patience; /* the longest time between two drawings; 0 for no limit */
};

/* screen_init(), with an error that says what to use instead. */
[[nodiscard]] struct error *viewing_find_terminal(void);

/* The settings that follow from the options that all commands share. */
struct explorer_settings viewing_settings(const struct pipeline *pipeline);

/* The screen must be open. Returns whether it was the user who ended the viewing. */
bool viewing_run(struct viewing *viewing);
