/* The recorders on macOS, FreeBSD and illumos. */
#include "cmd/session/recorders.h"

const struct recorder_choice recorders[] = {
    {&dtrace_recorder, &dtrace_collector},
    {&py_spy_recorder, &py_spy_collector},
    {nullptr},
};

const char *recorders_fall_back([[maybe_unused]] const struct recorder *recorder)
{
    return nullptr;
}
