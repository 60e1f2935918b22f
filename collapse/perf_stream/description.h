/* What a stream says about itself: its events, its machine, its clock and its files. */
#pragma once

#include "lib/format/perf_records.h"
#include "lib/symbols/build_id.h"
#include "lib/unwind/cpu.h"

/* All zeroes is a stream that has said nothing yet. */
struct description {
    struct perf_events events;
    ARRAY(char *) event_names; /* by event; may stop short or hold nullptr */
    char *architecture, *host, *release;
    char *command;  /* the program that perf ran */
    bool has_parts; /* the kernel's records are in other files: see folder.h */

    /* From the stream's clock to nanoseconds since 1970; 0 if unknown. */
    uint64_t clock_offset;
    uint64_t least_offset, most_offset; /* bounds on that; 0 if unknown */
    uint64_t first_time;                /* of the first record that has one */

    /* Nanoseconds since 1970 at which the stream's file was made and last written; 0 if unknown. */
    uint64_t file_made, file_written;

    struct interner paths;
    ARRAY(struct build_id) build_ids; /* by path */
};

void description_deinit(struct description *description);

/* Takes in one of the records that perf itself writes. Fails on a recording that cannot be read. */
[[nodiscard]] struct error *description_add_record(struct description *description,
                                                   struct slice record);

/* The same for a feature. What is damaged or of no use is passed over. */
void description_add_feature(struct description *description, uint64_t feature, struct slice data);

/* Returns the name as perf gives it, which lasts until the description next changes. */
const char *description_event_name(struct description *description, size_t event);

/* Returns nullptr for a machine whose stacks cannot be unwound. */
const struct unwind_cpu *description_cpu(const struct description *description);

/* The id that perf found at `path` when the recording had ended, if any. */
struct build_id description_build_id(const struct description *description, struct slice path);

/* An error that says `why` the recording cannot be read, and how to go through perf instead. */
[[nodiscard]] struct error *description_refuse(const char *why, const char *script_flags);
