/* One recording, from holding the workload to the summary. */
#pragma once

#include "cmd/options/recording.h"
#include "cmd/session/pipeline.h"
#include "cmd/session/raw_file.h"
#include "cmd/session/recorders.h"
#include "cmd/session/status_line.h"
#include "lib/record/workload.h"

/* As env(1) and timeout(1) have them. */
enum {
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128, /* plus its number */
};

/* How cflame should exit. */
struct ending {
    int status;
    bool never_ran;   /* the command could not be run, so `status` holds even with an error */
    bool interrupted; /* the workload died of SIGINT */
};

struct recording;

/* Something that takes the samples as they come, with collector_take(). The calls
 * are made on the main thread, in this order. */
struct spectator {
    const int *streams; /* for the workload, as in a workload_setup */

    /* With the recorder running and the workload still held. After an error, no others follow. */
    struct error *(*begin)(struct spectator *spectator, struct recording *recording);

    /* Many times a second. Returns false to end the recording as its duration would. */
    bool (*follow)(struct spectator *spectator, const struct recording *recording);

    /* Only for one that has the terminal meanwhile. Once the recorder has stopped; returns when the
     * terminal is free. */
    void (*linger)(struct spectator *spectator, const struct recording *recording);

    /* Once the collector is done. Puts back into its profile whatever is to be written. */
    void (*finish)(struct spectator *spectator);

    /* Optional. Writes that profile and the summary in a way of its own. */
    struct error *(*conclude)(struct spectator *spectator, struct recording *recording);

    /* For one that takes samples only at times known ahead: the next of them. The loop is then
     * awake at that time and can rest in between. Call signals_wake() after changing it. */
    _Atomic uint64_t appointment;

    bool wants_whole; /* it will have the collector recall what it has taken */
};

/* Records the pipeline's operands, or what the settings name, and writes the pipeline's outputs.
 * The pipeline must have been prepared, and no thread started or signal handler set. `spectator`
 * may be nullptr. */
[[nodiscard]] struct error *recording_run(const struct recording_settings *settings,
                                          const struct pipeline *pipeline,
                                          struct spectator *spectator, struct ending *ending);

/* ---- Shared by the stages of recording_run() ---- */

struct recording {
    const struct recording_settings *settings;
    const struct pipeline *pipeline;
    struct spectator *spectator;
    const struct recorder_choice *choice;
    string_list argv; /* of the workload, ending with nullptr */
    char *target;     /* what outputs call it */
    struct request request;
    struct sudo sudo;
    struct workload workload;
    struct recorder recorder;
    struct collector collector;
    struct raw_file raw_file;
    struct status_line status_line;

    /* Kept by the loop: */
    struct span span; /* the time that counts; `until` is only a deadline while it runs */
    bool counting;    /* the delay is over */
    bool stopped, timed_out;
    uint64_t kept_appointment;
    bool suspension_asked, was_suspended;
    bool knows_cpu_time;
    struct cpu_time cpu_time; /* used before the span; once stopped, within it */
    struct error *partial;    /* why the recorder stopped early, if it did */
    struct error *not_run;    /* why the workload's exec failed, if it did */
    struct error *not_saved;  /* why the raw file could not be written, if so */
};

/* Gives a profile the command, the recorder and the rate. Any thread may call it. */
void recording_describe(const struct recording *recording, struct profile *profile);

/* Says in a profile why the recorder stopped early, if it did. */
void recording_mark_partial(const struct recording *recording, struct profile *profile);

/* Both of those, and the facts of the whole span. For once the recorder has stopped. */
void recording_add_facts(const struct recording *recording, struct profile *profile);

/* Releases the workload and runs until the recorder has stopped, the raw file is written, the
 * collector has its profile, and the workload, unless it timed out, has ended. It fails only if it
 * could not start. */
[[nodiscard]] struct error *recording_loop(struct recording *recording);

/* Asks a workload that timed out to end, and waits a little for that. */
void recording_end_workload(struct recording *recording);
