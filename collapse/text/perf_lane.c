/* Finding a sample's place in its event's tree. */
#include "collapse/text/perf_lane.h"

struct perf_lane *perf_lane_new(struct text_parser *parser)
{
    struct perf_lane *lane = memory_zeroed(1, sizeof *lane);
    profile_init(&lane->profile, parser->profile.detail);
    lane->frames = (struct perf_frames){parser, &lane->profile};
    lane->first_time = UINT64_MAX;
    return lane;
}

void perf_lane_free(struct perf_lane *lane)
{
    if (!lane)
        return;
    for (size_t i = 0; i < COUNT_OF(lane->recent); i++) {
        buffer_deinit(&lane->recent[i].text);
        ARRAY_FREE(&lane->recent[i].trail.steps);
    }
    perf_frames_deinit(&lane->frames);
    profile_deinit(&lane->profile);
    free(lane);
}

static void learn_task(struct profile *profile, struct recent_task *recent, struct slice text)
{
    struct perf_task task = perf_parse_task(text);
    recent->text.size = 0;
    buffer_add(&recent->text, text);
    recent->trail.text = SLICE("");
    recent->root = NODE_ROOT;
    recent->thread = 0;
    if (slice_trim(text).size == 0) /* the layout has no task to name */
        return;
    recent->root = profile_thread_root(profile, task.name, task.pid, task.tid);
    if (profile->detail.timeline)
        recent->thread = profile_add_thread(profile, task.name, task.pid, task.tid);
}

static struct recent_task *task_for(struct perf_lane *lane, struct slice text)
{
    struct recent_task *recent = &lane->recent[hash_bytes(text) % COUNT_OF(lane->recent)];
    if (UNLIKELY(!slice_equal(buffer_slice(&recent->text), text)))
        learn_task(&lane->profile, recent, text);
    uint64_t block_offset = lane->frames.parser->block.offset;
    if (recent->block_offset != block_offset)
        recent->trail.text = SLICE("");
    recent->block_offset = block_offset;
    return recent;
}

struct moment perf_lane_locate(struct perf_lane *lane, const struct perf_sample *sample,
                               const struct perf_measure *measure)
{
    struct profile *profile = &lane->profile;
    struct recent_task *task = task_for(lane, sample->header.task);
    node_id root = task->root;
    if (UNLIKELY(sample->is_cut)) {
        root = profile_child(profile, root, profile_add_marker(profile, FRAME_TRUNCATED));
        task->trail.text = SLICE("");
    }

    struct slice chain = sample->chain;
    if (UNLIKELY(chain.size == 0 || !(chain.data[0] == '\t' || perf_is_frame(chain)))) {
        /* There is at most a source line, which belongs to a location in the header. */
        struct slice rest = sample->header.rest;
        struct slice location =
            perf_find_location(slice_skip(rest, rest.size - measure->payload.size));
        if (location.size) {
            chain = slice_between(location.data, slice_end(chain.size ? chain : location));
            lane->lacks_chains = true;
        }
    }
    node_id node = perf_frames_follow(&lane->frames, &task->trail, root, chain);
    return (struct moment){sample->header.time, measure->period, node, task->thread};
}
