/* The loop between the screen and an explorer. */
#include "cmd/session/viewing.h"

#include <unistd.h>

#include "render/terminal/screen.h"

struct error *viewing_find_terminal(void)
{
    struct error *cause = screen_init();
    if (!cause)
        return nullptr;
    struct error *error = error_new("%s; --format text prints a report instead", cause->message);
    error_free(cause);
    return error;
}

struct explorer_settings viewing_settings(const struct pipeline *pipeline)
{
    return (struct explorer_settings){
        .title = pipeline->render.svg.title,
        .palette = pipeline->render.svg.palette,
        .lines = pipeline->render.labels.lines,
        .first_view = pipeline->shaping.reverse ? VIEW_BOTTOM_UP : VIEW_FLAME,
    };
}

static struct error *write_view(struct viewing *viewing, const struct destination *destination)
{
    struct profile profile;
    explorer_export(&viewing->explorer, &profile);
    struct error *error = profile_is_empty(&profile)
                              ? error_new("there are no samples to save")
                              : pipeline_write_to(viewing->pipeline, destination, &profile);
    profile_deinit(&profile);
    return error;
}

static void refuse_name(struct explorer *explorer)
{
    struct buffer suffixes = {0};
    for (const struct writer *const *writer = writers; *writer; writer++)
        buffer_format(&suffixes, " %s", (*writer)->suffix);
    explorer_notify(explorer, true, "end the name in one of:%s", buffer_string(&suffixes));
    buffer_deinit(&suffixes);
}

static void save(struct viewing *viewing, bool replace)
{
    struct explorer *explorer = &viewing->explorer;
    const char *typed = buffer_string(&explorer->typed), *home = getenv("HOME");
    char *path = home && strncmp(typed, "~/", 2) == 0 ? memory_format("%s%s", home, typed + 1)
                                                      : memory_copy_string(typed);
    struct destination destination = {path, writer_for_path(path)};
    if (!destination.writer) {
        refuse_name(explorer);
    } else if (!replace && access(path, F_OK) == 0) {
        explorer->prompt = PROMPT_REPLACE;
    } else {
        struct error *error = write_view(viewing, &destination);
        if (error)
            explorer_notify(explorer, true, "%s", error->message);
        else
            explorer_notify(explorer, false, "wrote %s", path);
        error_free(error);
    }
    free(path);
}

/* Returns false if the user quits. */
static bool take_events(struct viewing *viewing)
{
    for (struct event event; screen_next_event(&event);) {
        enum explorer_request request = explorer_handle(&viewing->explorer, event);
        if (request == REQUEST_QUIT)
            return false;
        if (request != REQUEST_NOTHING)
            save(viewing, request == REQUEST_REPLACE);
    }
    return true;
}

bool viewing_run(struct viewing *viewing)
{
    struct canvas canvas = {0};
    bool quit = false, is_first = true;
    while (!quit && !screen_is_lost() &&
           (!viewing->update || viewing->update(viewing->context, &viewing->explorer))) {
        screen_prepare(&canvas);
        explorer_draw(&viewing->explorer, &canvas);
        screen_show(&canvas);
        if (is_first)
            explorer_work_ahead(&viewing->explorer);
        is_first = false;
        screen_wait(viewing->patience);
        quit = !take_events(viewing);
    }
    canvas_deinit(&canvas);
    return quit;
}
