/* The recorders on Linux. */
#include "cmd/session/recorders.h"

const struct recorder_choice recorders[] = {
    {&perf_recorder, &perf_collector},
    {&dtrace_recorder, &dtrace_collector},
    {NULL},
};
