/* Why perf would not start, and what to do about it. */
#pragma once

#include "lib/record/tool.h"

/* Says in a few words why perf is sure to fail, or returns nullptr. It starts no thread. */
const char *perf_obstacle(void);

/* Both are for a tool that has ended before it was ready. */
bool perf_was_denied(struct tool *tool);
[[nodiscard]] NEVER_NULL struct error *perf_explain(struct tool *tool);
