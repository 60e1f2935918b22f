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
    for (size_t i = 0; i < COUNT_OF(lane->recent); i++)
        chain_trail_deinit(&lane->recent[i].trail);
    frame_cache_deinit(&lane->tasks);
    perf_frames_deinit(&lane->frames);
    profile_deinit(&lane->profile);
    free(lane);
}

static struct moment make_root(struct profile *profile, struct slice text)
{
    if (slice_trim(text).size == 0) /* the layout has no task to name */
        return (struct moment){.node = NODE_ROOT};
    struct perf_task task = perf_parse_task(text);
    struct moment root = {.node = profile_thread_root(profile, task.name, task.pid, task.tid)};
    if (profile->detail.timeline)
        root.thread = profile_add_thread(profile, task.name, task.pid, task.tid);
    return root;
}

static struct moment root_of(struct perf_lane *lane, struct frame_key task)
{
    const struct cached_frames *found = frame_cache_find(&lane->tasks, task);
    if (LIKELY(found))
        return (struct moment){.node = found->frames[0], .thread = found->frames[1]};
    struct moment root = make_root(&lane->profile, task.head);
    frame_cache_add(&lane->tasks, task, (uint32_t[]){root.node, root.thread}, 2);
    return root;
}

static struct chain_trail *trail_of(struct perf_lane *lane, struct frame_key task, node_id root)
{
    struct recent_task *recent = &lane->recent[task.hash % COUNT_OF(lane->recent)];
    uint64_t block_offset = lane->frames.parser->block.offset;
    if (recent->root != root || recent->block_offset != block_offset)
        recent->trail.text = SLICE("");
    recent->root = root;
    recent->block_offset = block_offset;
    return &recent->trail;
}

struct moment perf_lane_locate(struct perf_lane *lane, const struct perf_sample *sample,
                               const struct perf_measure *measure)
{
    struct profile *profile = &lane->profile;
    struct frame_key task = frame_key_of_text(sample->header.task);
    struct moment root = root_of(lane, task);
    if (UNLIKELY(sample->is_cut))
        root.node = profile_child(profile, root.node, profile_add_marker(profile, FRAME_TRUNCATED));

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
    node_id node =
        perf_frames_follow(&lane->frames, trail_of(lane, task, root.node), root.node, chain);
    return (struct moment){sample->header.time, measure->period, node, root.thread};
}
