/* The rows above a view: the tabs, and how a recording is going. */
#include "render/terminal/explorer.h"

#include "lib/base/text.h"
#include "lib/profile/amount.h"
#include "render/terminal/theme.h"

enum {
    WITH_ALL_TABS = 48, /* columns */
};

constexpr uint64_t NOTABLY_BEHIND = 2 * SECOND;

static void draw_tabs(struct explorer *explorer, struct pen pen)
{
    static const char *const names[VIEW_COUNT] = {
        [VIEW_FLAME] = " Flame ", [VIEW_TOP] = " Top ",       [VIEW_BOTTOM_UP] = " Bottom-up ",
        [VIEW_CALLS] = " Calls ", [VIEW_OUTPUT] = " Output ",
    };
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        if (view == explorer->view)
            pen_say(pen, CHOSEN, names[view]);
        else if (pen.canvas->width >= WITH_ALL_TABS &&
                 (view != VIEW_OUTPUT || explorer->settings.has_output))
            pen_say(pen, PLAIN, names[view]);
        explorer->tab_ends[view] = pen.row->columns;
    }
    pen_say(pen, PLAIN, " ");
}

static void draw_state(const struct explorer *explorer, struct pen pen)
{
    const struct {
        const char *name;
        struct style style;
    } states[] = {
        [LIVE_WAITING] = {" waiting ", NOTABLE},
        [LIVE_RUNNING] = {" running ", GOOD},
        [LIVE_EXITED] = {" exited ", NOTABLE},
        [LIVE_FAILED] = {" failed ", BAD},
    };
    pen_say(pen, states[explorer->status.state].style, states[explorer->status.state].name);
    if (explorer->frozen)
        pen_say(pen, COLD, " frozen ");
    if (explorer->only_recent)
        pen_say(pen, NAMESAKE, " last 5 s ");
}

/* Writes the figure in `text` and its meaning, if both fit, and empties it. */
static void draw_figure(struct pen pen, struct buffer *text, const char *meaning, bool worrying)
{
    if (pen_room(pen) >= (int)text_columns(buffer_slice(text)) + (int)strlen(meaning) + 2) {
        pen_say(pen, PLAIN, "  ");
        pen_write(pen, worrying ? NOTABLE : STRONG, buffer_slice(text));
        pen_say(pen, worrying ? NOTABLE : QUIET, meaning);
    }
    text->size = 0;
}

static void draw_status(const struct explorer *explorer, struct pen pen)
{
    const struct live_status *status = &explorer->status;
    bool running = status->state == LIVE_RUNNING;
    struct buffer text = {0};
    uint64_t seconds = status->elapsed / SECOND;
    if (seconds >= 3600)
        buffer_format(&text, "%u:%02u", (unsigned)(seconds / 3600), (unsigned)(seconds / 60 % 60));
    else
        buffer_add_number(&text, seconds / 60);
    buffer_format(&text, ":%02u", (unsigned)(seconds % 60));
    draw_figure(pen, &text, "", false);
    if (running) {
        amount_add_count(&text, status->rate);
        draw_figure(pen, &text, " samples/s", false);
    }
    amount_add_count(&text, status->lost);
    draw_figure(pen, &text, " lost", status->lost > 0);
    if (running) {
        buffer_format(&text, "%.1f s", (double)status->behind / SECOND);
        draw_figure(pen, &text, " behind", status->behind >= NOTABLY_BEHIND);
    }
    if (status->offered) {
        amount_add_share(&text, status->watched, status->offered);
        draw_figure(pen, &text, " covered", status->watched < status->offered / 2);
    }
    pen_say(pen, PLAIN, "  ");
    pen_say(pen, PLAIN, status->detail);
    buffer_deinit(&text);
}

/* The end of a title says most: a file's name, or a process id. */
static void draw_title(struct pen pen, const char *title)
{
    struct buffer text = {0};
    text_add_printable(&text, slice_of(title));
    struct slice rest = text_fitting_end(buffer_slice(&text), (size_t)MAX(pen_room(pen) - 1, 0));
    if (rest.size < text.size) {
        if (rest.size)
            text_next(&rest);
        pen_say(pen, QUIET, "…");
    }
    pen_write_right(pen_within(pen, pen_room(pen) - 1), STRONG, rest);
    buffer_deinit(&text);
}

void explorer_draw_header(struct explorer *explorer, struct canvas *canvas, int rows)
{
    if (rows == 0)
        return;
    draw_tabs(explorer, canvas_pen(canvas, 0));
    if (explorer->settings.is_live) {
        draw_state(explorer, canvas_pen(canvas, rows - 1));
        draw_status(explorer, canvas_pen(canvas, rows - 1));
    }
    if (rows > 1 || !explorer->settings.is_live)
        draw_title(canvas_pen(canvas, 0), explorer->settings.title);
}
