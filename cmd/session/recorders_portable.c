/* The recorders on macOS, FreeBSD and illumos. */
#include "cmd/session/recorders.h"

const struct recorder_choice recorders[] = {
    {&dtrace_recorder, &dtrace_collector},
    {&py_spy_recorder, &py_spy_collector},
    {NULL},
};

const char *recorders_fall_back(const struct recorder *recorder UNUSED)
{
    return NULL;
}
