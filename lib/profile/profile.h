/* The one model that every reader fills and every writer reads.
 *
 * Strings, modules, threads and frames are interned: equal things have equal ids, id 0 means
 * "none", and ids and the pointers behind them stay valid for the life of the profile. Not
 * thread-safe: give each worker its own profile and join them with profile_merge(). */
#pragma once

#include "lib/base/error.h"
#include "lib/base/interner.h"
#include "lib/profile/call_tree.h"
#include "lib/profile/facts.h"

enum {
    MOST_FRAMES = 65535 /* in one stack; readers refuse more */
};

typedef uint32_t module_id, thread_id, frame_id;

/* Ids of processes and threads that the input does not give. */
#define TASK_UNKNOWN INT32_MIN

struct profile_module {
    string_id path;
    string_id build_id; /* in hexadecimal */
};

struct profile_thread {
    int32_t pid, tid;
    string_id name; /* as the system gave it */
};

enum frame_kind {
    FRAME_NATIVE, /* also any frame of which nothing more is known */
    FRAME_INLINED,
    FRAME_KERNEL,
    FRAME_JIT, /* compiled at run time, or interpreted */
    FRAME_WAKER,
    /* Markers, which stand for no function: */
    FRAME_THREAD,
    FRAME_TRUNCATED,
    FRAME_OFF_CPU,
    FRAME_KIND_COUNT,
};

enum frame_flag {
    FRAME_SUFFIXED = 1, /* folded text shows its kind even unasked, as in "name_[k]" */
    FRAME_UNNAMED = 2,  /* the name only says where the code is, as "[libc.so.6]" does */
};

struct frame {
    string_id name; /* tidied by names.h; never holds ';' or a line end */
    module_id module;
    string_id file;
    uint32_t line;
    thread_id thread; /* only in a FRAME_THREAD */
    uint16_t kind;    /* enum frame_kind */
    uint16_t flags;   /* enum frame_flag */
};

/* One sample, or one interval of the same stack. */
struct moment {
    uint64_t time; /* nanoseconds on the recorder's clock, or 0 if only the order is known */
    uint64_t weight;
    node_id node;
    thread_id thread;
};

enum grouping {
    GROUP_BY_NAME,    /* worker */
    GROUP_BY_PROCESS, /* worker-PID */
    GROUP_BY_THREAD,  /* worker-PID/TID */
    GROUP_BY_NONE,
};

/* How much a reader keeps. Detail costs time and memory, so it is kept only when asked for. */
struct profile_detail {
    enum grouping group_by; /* how thread frames are named */
    bool threads;           /* a root for each thread, even where the names are the same */
    bool lines;             /* frames have a file and line */
    bool timeline;
};

/* Something that the user should hear about the input, such as lines that were skipped. */
struct profile_note {
    char *text;
    bool verbose; /* only of interest with -v */
};

struct profile {
    struct profile_detail detail;
    struct facts facts;
    struct interner strings, modules, threads, frames;
    struct call_tree tree;         /* its labels are frame ids */
    ARRAY(struct tally) baseline;  /* the "before" of a differential, by node; may stop short */
    struct tally baseline_total;   /* the tree holds the "after" */
    ARRAY(struct moment) timeline; /* in time order once profile_sort_timeline() has run */
    ARRAY(struct profile_note) notes;
};

void profile_init(struct profile *profile, struct profile_detail detail);
void profile_deinit(struct profile *profile);

/* Fails if the profile has passed a limit on nodes or weight. Adding to a profile does not report
 * that itself, so readers check after each block of input. */
[[nodiscard]] struct error *profile_check(const struct profile *profile);

/* Adds a note, unless the profile has it already. */
PRINTF_LIKE(3) void profile_note(struct profile *profile, bool verbose, const char *format, ...);

static inline string_id profile_add_string(struct profile *profile, struct slice text)
{
    return interner_add(&profile->strings, text);
}

/* The slice is followed by a NUL. */
static inline struct slice profile_string(const struct profile *profile, string_id id)
{
    return interner_key(&profile->strings, id);
}

static inline struct slice profile_fact(const struct profile *profile, enum fact_text fact)
{
    return profile_string(profile, profile->facts.text[fact]);
}

static inline void profile_set_fact(struct profile *profile, enum fact_text fact, struct slice text)
{
    profile->facts.text[fact] = profile_add_string(profile, text);
}

/* The name of what the weights count. Weights can be compared only if these are equal. */
static inline struct slice profile_unit(const struct profile *profile)
{
    return profile->facts.unit == UNIT_EVENTS ? profile_fact(profile, FACT_EVENT)
                                              : slice_of(unit_names[profile->facts.unit]);
}

/* An empty path gives 0. */
module_id profile_add_module(struct profile *profile, struct slice path, struct slice build_id);
const struct profile_module *profile_module(const struct profile *profile, module_id id);

thread_id profile_add_thread(struct profile *profile, struct slice name, int32_t pid, int32_t tid);
const struct profile_thread *profile_thread(const struct profile *profile, thread_id id);

frame_id profile_add_frame(struct profile *profile, struct frame frame);
const struct frame *profile_frame(const struct profile *profile, frame_id id);

/* The "[truncated]" or "[off-cpu]" frame. */
frame_id profile_add_marker(struct profile *profile, enum frame_kind kind);

/* Returns the node under which a thread's stacks go, as the profile's detail asks. */
node_id profile_thread_root(struct profile *profile, struct slice name, int32_t pid, int32_t tid);

/* Returns the node for `frame` called from `parent`, adding it if it is new. Every node that is
 * added must end up with a stack at or above it. */
static inline node_id profile_child(struct profile *profile, node_id parent, frame_id frame)
{
    return call_tree_child(&profile->tree, parent, frame);
}

/* Counts stacks that end at `node`. */
static inline void profile_add(struct profile *profile, node_id node, struct tally tally)
{
    call_tree_add(&profile->tree, node, tally);
}

/* Counts stacks in the "before" column, which makes the profile a differential. */
void profile_add_baseline(struct profile *profile, node_id node, struct tally tally);

static inline struct tally profile_baseline(const struct profile *profile, node_id node)
{
    return node < profile->baseline.count ? profile->baseline.items[node] : (struct tally){0};
}

static inline bool profile_is_empty(const struct profile *profile)
{
    return tally_is_empty(profile->tree.total) && tally_is_empty(profile->baseline_total);
}

/* The nanoseconds of CPU time that the samples stand for, filtered ones included; 0 if that cannot
 * be told. */
uint64_t profile_sampled_time(const struct profile *profile);

/* Gives all weights `scale` decimal places, if they have fewer. */
void profile_rescale(struct profile *profile, unsigned scale);

/* Puts the timeline in time order. Moments with equal times keep their order. */
void profile_sort_timeline(struct profile *profile);
