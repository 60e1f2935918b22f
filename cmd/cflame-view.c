/* cflame-view: explore any input in the terminal. */
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/message.h"
#include "cmd/session/compare.h"
#include "cmd/session/viewing.h"
#include "lib/profile/copy.h"
#include "lib/profile/transform.h"
#include "render/terminal/screen.h"

static struct settings {
    bool diff, normalize, sorted, echo;
} settings;

#define FIELD(name) offsetof(struct settings, name)

static const struct option exploring[] = {
    {"diff", 0, nullptr, "compare two inputs, BEFORE and AFTER, as cflame-diff does", option_flag,
     FIELD(diff)},
    {"normalize", 0, nullptr, "with --diff, compare shares: scale BEFORE to the size of AFTER",
     option_flag, FIELD(normalize)},
    {"sorted", 0, nullptr, "put the widest frames first, not in the order of their names",
     option_flag, FIELD(sorted)},
    {"echo", 0, nullptr, "on quitting, print the folded stacks, for the next program in a pipe",
     option_flag, FIELD(echo)},
};

static const struct option colouring[] = {
    {"colors", 0, "PALETTE", "kind (default), or another of cflame-render's", option_choice,
     offsetof(struct pipeline, render.svg.palette), .choices = palette_names},
};

static const struct option_group exploring_options = OPTION_GROUP("Exploring", exploring);
static const struct option_group colouring_options = OPTION_GROUP("Exploring", colouring);

static const struct command command = {
    .name = "cflame-view",
    .usage = "Usage: cflame-view [OPTION]... [FILE]...\n"
             "       cflame-view [OPTION]... --diff BEFORE AFTER\n"
             "Explore the profile in the FILEs, or standard input, in the terminal; ? lists the\n"
             "keys. With --output or --format, write it instead.\n",
    .default_output = "-",
    .default_format = "folded",
    .failure_status = EXIT_TROUBLE,
    .options = (const struct option_binding[]){{&exploring_options, &settings},
                                               {&colouring_options},
                                               {nullptr}},
};

static char *title_of(const struct pipeline *pipeline, const struct profile *profile)
{
    const string_list *paths = &pipeline->operands;
    struct buffer title = {0};
    for (size_t i = 0; i < paths->count; i++)
        buffer_format(&title, "%s%s", i == 0 ? "" : settings.diff ? " → " : ", ", paths->items[i]);
    if (paths->count == 0)
        buffer_add_string(&title, profile->facts.text[FACT_COMMAND]
                                      ? profile_fact(profile, FACT_COMMAND).data
                                      : "standard input");
    return buffer_string(&title);
}

/* What was said about the input is behind the screen until that closes. */
static void repeat_first_note(struct explorer *explorer, const struct profile *profile)
{
    for (size_t i = profile->notes.count; i-- > 0;)
        if (!profile->notes.items[i].verbose)
            explorer_notify(explorer, false, "%s", profile->notes.items[i].text);
}

static struct error *explore(const struct pipeline *pipeline, struct explorer_settings chosen,
                             struct profile *profile)
{
    if (profile_is_empty(profile))
        return error_new("there are no samples to show");
    bool reverses_echo = profile->facts.reversed != (chosen.first_view == VIEW_BOTTOM_UP);
    if (profile->facts.reversed) { /* as in a saved graph that was drawn so */
        profile_reverse(profile);
        chosen.first_view = VIEW_BOTTOM_UP;
    }
    char *title = title_of(pipeline, profile);
    chosen.title = title;
    chosen.widest_first = settings.sorted;

    struct viewing viewing = {pipeline};
    struct profile shown;
    if (settings.echo)
        profile_copy(&shown, profile);
    explorer_init(&viewing.explorer, chosen);
    repeat_first_note(&viewing.explorer, profile);
    explorer_add(&viewing.explorer, settings.echo ? &shown : profile, 0);
    message_clear_status();
    screen_open(-1);
    viewing_run(&viewing);
    screen_close();
    explorer_deinit(&viewing.explorer);
    free(title);
    if (!settings.echo)
        return nullptr;
    profile_deinit(&shown);
    if (reverses_echo)
        profile_reverse(profile);
    return pipeline_write(pipeline, profile);
}

static struct error *explore_difference(const struct pipeline *pipeline,
                                        struct explorer_settings chosen)
{
    struct comparison comparison;
    comparison_init(&comparison, (struct comparison_settings){.normalize = settings.normalize,
                                                              .by_line = chosen.lines,
                                                              .only_noise = true});
    struct error *error = compare_read(pipeline, &comparison);
    pipeline_show_notes(&comparison.profile);
    chosen.comparison = &comparison;
    error = error ?: explore(pipeline, chosen, &comparison.profile);
    comparison_deinit(&comparison);
    return error;
}

static struct error *explore_files(const struct pipeline *pipeline, struct explorer_settings chosen)
{
    const string_list *paths = &pipeline->operands;
    if (paths->count == 0 && isatty(STDIN_FILENO))
        return error_new("give a file, or pipe a profile in; cflame --live records one");
    struct profile profile;
    profile_init(&profile, pipeline->detail);
    struct error *error = read_files(&pipeline->reading, paths->items, paths->count, &profile)
                              ?: pipeline_shape(pipeline, &profile);
    struct comparison columns;
    comparison_init(&columns,
                    (struct comparison_settings){.by_line = chosen.lines, .only_noise = true});
    if (!error && profile.facts.differential)
        error = comparison_of_columns(&columns, &profile);
    chosen.comparison = &columns;
    error = error ?: explore(pipeline, chosen, &profile);
    comparison_deinit(&columns);
    profile_deinit(&profile);
    return error;
}

static struct error *run(struct pipeline *pipeline)
{
    if (settings.normalize && !settings.diff)
        return error_new("--normalize is for --diff");
    if (pipeline->output_format || pipeline->output_paths.count) {
        struct comparison_settings comparing = {.normalize = settings.normalize};
        return settings.diff ? pipeline_compare(pipeline, comparing, &(bool){0})
                             : pipeline_convert(pipeline);
    }
    struct explorer_settings chosen = viewing_settings(pipeline);
    pipeline->shaping.reverse = false; /* that is one of the views */
    struct error *error = pipeline_prepare(pipeline) ?: viewing_find_terminal();
    error = error ?: (settings.diff ? explore_difference : explore_files)(pipeline, chosen);
    screen_deinit();
    return error;
}

int main([[maybe_unused]] int argc, char **argv)
{
    struct pipeline pipeline;
    command_start(&command, argv, &pipeline);
    command_guard_outputs();
    return command_finish(&command, &pipeline, run(&pipeline));
}
