/* The recorders of this build, each with the collector for what it produces. */
#pragma once

#include "cmd/session/collector.h"
#include "lib/record/recorder.h"

struct recorder_choice {
    const struct recorder_kind *recorder;
    const struct collector_kind *collector;
};

/* The first is the default. Ends with a nullptr recorder. */
extern const struct recorder_choice recorders[];

/* If the default cannot work here and another can meet the recorder's request, says so and returns
 * that one's name. Otherwise nullptr. */
const char *recorders_fall_back(const struct recorder *recorder);
