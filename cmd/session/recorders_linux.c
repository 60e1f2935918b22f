/* The recorders on Linux. */
#include "cmd/session/recorders.h"

const struct recorder_choice recorders[] = {
    {&perf_recorder, &perf_collector},
    {&dtrace_recorder, &dtrace_collector},
    {&py_spy_recorder, &py_spy_collector},
    {NULL},
};
