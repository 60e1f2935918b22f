/* What the user can choose about reading perf's binary stream. */
#pragma once

struct perf_stream_options {
    const char *symfs;    /* a folder that stands for the recorded machine's root */
    const char *kallsyms; /* a copy of the recorded kernel's symbol list */
};
