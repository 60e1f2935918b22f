/* cflame-render: any input to a picture or an export. */
#include "cmd/command.h"
#include "cmd/options/drawing.h"
#include "cmd/options/pushing.h"
#include "cmd/session/open.h"

/* Other commands have another use for this letter. */
static const struct option spellings[] = {
    {nullptr, 'c', "PALETTE", nullptr, option_choice, offsetof(struct pipeline, render.svg.palette),
     .choices = palette_names},
};

static const struct option_group own_options = OPTION_GROUP("Drawing", spellings);

static const struct command command = {
    .name = "cflame-render",
    .usage = "Usage: cflame-render [OPTION]... [FILE]...\n"
             "Draw the profile in the FILEs, or standard input, as a flame graph.\n",
    .default_output = "-",
    .default_format = "svg",
    .failure_status = EXIT_TROUBLE,
    .options =
        (const struct option_binding[]){
            {&drawing_options}, {&pushing_options}, {&own_options}, {nullptr}},
};

int main([[maybe_unused]] int argc, char **argv)
{
    struct pipeline pipeline;
    command_start(&command, argv, &pipeline);
    command_guard_outputs();
    if (pipeline.push.endpoint.url)
        pipeline.default_output = nullptr;
    open_choose_output(&pipeline, "flamegraph");
    struct error *error = pipeline_convert(&pipeline) ?: open_outputs(&pipeline);
    return command_finish(&command, &pipeline, error);
}
