/* Everything that the terminal viewer knows and does, with no terminal in sight: profiles and
 * events go in, and a canvas comes out. One thread at a time may use an explorer, and it must not
 * move. */
#pragma once

#include "render/terminal/head_start.h"
#include "render/terminal/table.h"

enum view {
    VIEW_FLAME,
    VIEW_TOP,
    VIEW_BOTTOM_UP,
    VIEW_CALLS,
    VIEW_OUTPUT, /* only if there is a launched command */
    VIEW_COUNT,
};

struct explorer_settings {
    const char *title;
    enum palette palette;
    bool lines;
    bool widest_first;
    enum view first_view;
    bool is_live, has_output;
    const struct comparison *comparison; /* for the noise in a differential; may be null */
};

enum live_state {
    LIVE_WAITING, /* for --delay */
    LIVE_RUNNING,
    LIVE_EXITED,
    LIVE_FAILED,
};

/* The header of a live screen. Times are nanoseconds. */
struct live_status {
    enum live_state state;
    char detail[128]; /* how it exited or failed */
    uint64_t elapsed;
    uint64_t rate; /* samples a second, lately */
    uint64_t lost;
    uint64_t behind;           /* the age of the newest samples that can have come */
    uint64_t watched, offered; /* time, if the sampler leaves gaps; otherwise both 0 */
};

enum prompt {
    PROMPT_NONE,
    PROMPT_SEARCH,
    PROMPT_SAVE,
    PROMPT_REPLACE, /* a file that exists */
};

struct explorer {
    struct explorer_settings settings;

    /* The caller keeps these up to date: */
    struct live_status status;
    struct slice output;

    /* What has been counted: */
    struct history shown, held; /* samples are held while the screen is frozen */
    bool frozen, only_recent;
    uint64_t now;        /* when the last batch came */
    struct profile unit; /* empty, but for the facts that say what weights mean */
    struct glossary glossary;

    /* Only the open view follows the samples; the others catch up when they are opened. */
    enum view view;
    bool is_current[VIEW_COUNT];
    struct flame flame, bottom_up;
    struct table top, calls;
    struct head_start head_start;
    ARRAY(term_id) trail; /* the earlier subjects of `calls` */
    int output_scroll, help_scroll;
    bool shows_help;

    enum prompt prompt;
    struct buffer typed;
    struct buffer notice; /* shown until the next key */
    bool notice_is_bad;

    /* From the last drawing: */
    struct area body;
    int width;
    int tab_ends[VIEW_COUNT];
};

/* What only the caller can do. */
enum explorer_request {
    REQUEST_NOTHING,
    REQUEST_QUIT,
    REQUEST_SAVE,    /* explorer_export() to the file named in `typed`, unless that exists */
    REQUEST_REPLACE, /* the same, even so */
};

void explorer_init(struct explorer *explorer, struct explorer_settings settings);
void explorer_deinit(struct explorer *explorer);

/* Counts more samples, which came at `time`, and leaves `profile` empty. It must not be reversed.
 * A differential must be the only profile. */
void explorer_add(struct explorer *explorer, struct profile *profile, uint64_t time);

enum explorer_request explorer_handle(struct explorer *explorer, struct event event);

/* `canvas` is clear, and has the size of the screen. */
void explorer_draw(struct explorer *explorer, struct canvas *canvas);

/* Lets a thread prepare the other views. Call it once, after the first drawing; unless the explorer
 * is live, it must have had one profile, and gets no more. */
void explorer_work_ahead(struct explorer *explorer);

/* Initialises `profile` with the stacks in the open view: those through the zoomed frame, or
 * through the function whose calls are shown; reversed, if the view is. */
void explorer_export(struct explorer *explorer, struct profile *profile);

PRINTF_LIKE(3)
void explorer_notify(struct explorer *explorer, bool is_bad, const char *format, ...);

/* ---- Shared by the explorer's own files ---- */

/* Return nullptr unless the open view is one. */
struct flame *explorer_flame(struct explorer *explorer);
struct table *explorer_table(struct explorer *explorer);

/* Brings the open view's counts and layout up to date. */
void explorer_refresh(struct explorer *explorer);

void explorer_set_frozen(struct explorer *explorer, bool frozen);
void explorer_set_only_recent(struct explorer *explorer, bool only_recent);
void explorer_count_from_zero(struct explorer *explorer);

void explorer_draw_header(struct explorer *explorer, struct canvas *canvas, int rows);
void explorer_draw_footer(struct explorer *explorer, struct canvas *canvas, int rows);
