/* The stable names of a profile's facts. */
#include "lib/profile/facts.h"

const char *const unit_names[UNIT_COUNT] = {
    [UNIT_UNKNOWN] = "unknown", [UNIT_SAMPLES] = "samples", [UNIT_NANOSECONDS] = "nanoseconds",
    [UNIT_EVENTS] = "events",   [UNIT_BYTES] = "bytes",
};

const char *const quality_names[QUALITY_COUNT] = {
    [QUALITY_LOST] = "lost",
    [QUALITY_CHECKED] = "checked",
    [QUALITY_CUT_STACK_COPY] = "cut_stack_copy",
    [QUALITY_CUT_NO_RULE] = "cut_no_rule",
    [QUALITY_CUT_NO_MODULE] = "cut_no_module",
    [QUALITY_CUT_CHAIN_LIMIT] = "cut_chain_limit",
    [QUALITY_CUT_NO_STACK] = "cut_no_stack",
    [QUALITY_UNNAMED] = "unnamed",
    [QUALITY_CPU_TIME] = "cpu_time",
    [QUALITY_OFF_CPU] = "off_cpu",
    [QUALITY_FILTERED] = "filtered",
};

const char *const fact_text_names[FACT_TEXT_COUNT] = {
    [FACT_COMMAND] = "command",
    [FACT_EVENT] = "event",
    [FACT_RECORDER] = "recorder",
    [FACT_PARTIAL] = "partial",
};

uint64_t facts_truncated(const struct facts *facts)
{
    uint64_t sum = 0;
    for (int cause = QUALITY_CUT_STACK_COPY; cause <= QUALITY_CUT_NO_STACK; cause++)
        sum += facts->quality[cause];
    return sum;
}
