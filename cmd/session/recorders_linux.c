/* The recorders on Linux. */
#include "cmd/session/recorders.h"

#include "cmd/message.h"
#include "lib/record/perf_trouble_linux.h"
#include "lib/record/preload_setup_linux.h"

const struct recorder_choice recorders[] = {
    {&perf_recorder, &perf_collector},
    {&preload_recorder, &perf_collector},
    {&dtrace_recorder, &dtrace_collector},
    {&py_spy_recorder, &py_spy_collector},
    {nullptr},
};

const char *recorders_fall_back(const struct recorder *recorder)
{
    const char *obstacle = preload_unmet_option(recorder) ? nullptr : perf_obstacle();
    if (!obstacle)
        return nullptr;
    message("%s, so this uses --recorder preload, which samples from inside the program", obstacle);
    return preload_recorder.name;
}
