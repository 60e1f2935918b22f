/* Self times from intervals. */
#include "collapse/measureme/nesting.h"

/* Counts the span's time from `time` on as its own. */
static void spend_from(struct nesting *nesting, struct open_span *span, uint64_t time)
{
    struct profile *profile = nesting->profile;
    uint64_t weight = span->unspent_until - time;
    span->unspent_until = time;
    profile_add(profile, span->node, (struct tally){.weight = weight});
    if (weight && profile->detail.timeline)
        ARRAY_PUSH(&profile->timeline, (struct moment){time, weight, span->node, nesting->thread});
}

static struct open_span *innermost(struct nesting *nesting)
{
    return &nesting->open.items[nesting->open.count - 1];
}

static bool contains(const struct open_span *outer, struct span inner)
{
    return outer->start <= inner.start && inner.end <= outer->end;
}

static void close_innermost(struct nesting *nesting)
{
    struct open_span *span = &nesting->open.items[--nesting->open.count];
    spend_from(nesting, span, MIN(span->start, span->unspent_until));
}

struct error *nesting_add(struct nesting *nesting, struct span span)
{
    while (nesting->open.count && !contains(innermost(nesting), span))
        close_innermost(nesting);
    if (nesting->open.count == MOST_FRAMES)
        return error_new("spans nest deeper than the limit of 65,535 frames");

    struct open_span open = {span.start, span.end, span.end};
    node_id parent = nesting->root;
    if (nesting->open.count) {
        struct open_span *caller = innermost(nesting);
        parent = caller->node;
        nesting->overlaps += span.end > caller->unspent_until;
        open.unspent_until = MIN(span.end, caller->unspent_until);
        spend_from(nesting, caller, open.unspent_until);
        caller->unspent_until = MIN(span.start, open.unspent_until);
    }
    open.node = profile_child(nesting->profile, parent, span.frame);
    profile_add(nesting->profile, open.node, (struct tally){.samples = 1});
    ARRAY_PUSH(&nesting->open, open);
    return nullptr;
}

void nesting_finish(struct nesting *nesting)
{
    while (nesting->open.count)
        close_innermost(nesting);
    ARRAY_FREE(&nesting->open);
}
