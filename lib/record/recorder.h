/* The interface between a recording and whatever takes its samples. Each recorder is one file.
 *
 * The calls come from the main thread, in this order:
 *
 *     prepare    refuses what cannot work; nothing has been started yet
 *     start      with the workload held; returns once samples are being taken
 *     flush      every few hundredths of a second
 *     stop       returns once the last byte has been delivered
 *     deinit     always, if prepare was called
 */
#pragma once

#include <stdatomic.h>

#include "lib/record/sudo.h"
#include "lib/record/system.h"

enum {
    DEFAULT_FREQUENCY = 997, /* a prime, so as not to beat in step with the program's timers */
    LARGEST_STACK_COPY = 65528,
};

enum unwinding {
    UNWINDING_DEFAULT,
    UNWINDING_DWARF,
    UNWINDING_FRAME_POINTERS,
};

struct call_graph {
    enum unwinding unwinding;
    unsigned stack_size; /* of the copy that DWARF unwinding works on */
};

/* For py-spy. */
struct python_request {
    bool gil; /* only the thread that holds it */
    bool subprocesses;
    bool native; /* frames of extensions and of the interpreter too */
};

/* What to record. Zero leaves a choice to the recorder. */
struct request {
    pid_list pids;       /* with the children that they start */
    bool held;           /* the one PID is a workload that has yet to exec */
    const char *program; /* what it will exec */
    bool all_cpus;
    bool wall_clock;
    bool saved;        /* other tools may read the bytes, so leave out nothing that they need */
    bool wanted_early; /* the samples are used while the recording goes on */
    uint64_t delay;    /* samples before this much time has passed are not wanted */
    unsigned frequency;
    const char *event;
    struct call_graph call_graph;
    struct python_request python;
    const char *const *arguments; /* the user's own, for the recorder's command line */
    size_t argument_count;
};

struct recorder_client {
    /* Takes the next bytes, in the recorder's format, on a thread of the recorder's. It may block.
     * A recorder with several streams numbers them as `source`, and ends each with no bytes. */
    void (*deliver)(void *context, unsigned source, struct slice bytes);

    /* Says that `ended` has been set. Any thread may call it. */
    void (*wake)(void);

    /* Takes a command line or a recorder's own words, which are of interest with -v. */
    void (*trace)(const char *text);

    void *context;
};

struct recorder {
    /* Set by the caller: */
    const struct request *request;
    struct sudo *sudo; /* nullptr to run it as ourselves */
    struct recorder_client client;

    /* Set by the recorder: */
    void *state;
    word_list environment;     /* by prepare: "NAME=value" words for the workload */
    void (*before_exec)(void); /* by prepare: for the workload to call; may be nullptr */
    bool leaves_gaps;          /* by prepare: it watches for only part of the time */
    bool works_inside;         /* by prepare: it sees only the programs that load its library */
    bool lacks_wall_clock;     /* by prepare: it cannot measure blocked time */
    unsigned frequency;        /* this and the next three by start */
    unsigned stack_size;
    bool user_only;         /* time in the kernel is not sampled */
    bool new_children_only; /* those that an attached process has already are not sampled */
    atomic_bool ended;      /* it will deliver no more */
    /* Where the bytes do not say, or say it only at the end: */
    _Atomic uint64_t samples, lost;
    const char *_Atomic warning; /* a constant text about something that makes the graph mislead */
    /* If it leaves gaps: the time that it watched, out of all that it could have, and the time up
     * to which it has delivered. */
    _Atomic uint64_t watched, offered, delivered_until;
};

struct recorder_kind {
    const char *name; /* for --recorder */
    struct error *(*prepare)(struct recorder *recorder);
    struct error *(*start)(struct recorder *recorder);

    /* Asks for the samples that it is holding back, without waiting for them. May be nullptr. */
    void (*flush)(struct recorder *recorder);

    /* An error says why the recording is incomplete. `surprise` is set when the recorder has ended
     * while its targets still run. */
    struct error *(*stop)(struct recorder *recorder, bool surprise);

    void (*deinit)(struct recorder *recorder);
};

extern const struct recorder_kind perf_recorder, preload_recorder; /* only on Linux */
extern const struct recorder_kind dtrace_recorder, py_spy_recorder;
