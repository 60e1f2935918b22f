/* The lines of a call chain in `perf script` output, leaf first:
 *
 *     ADDRESS SYMBOL+0xOFFSET (MODULE)
 *       FILE:LINE
 *
 * All but the address are optional. "(inlined)" takes the module's place, or ends the second line
 * if there is one. */
#pragma once

#include "collapse/text/chain_trail.h"
#include "collapse/text/frame_cache.h"
#include "collapse/text/parser.h"

/* Turns call chains into nodes of `profile`. Set the first two fields and zero the rest. */
struct perf_frames {
    struct text_parser *parser;
    struct profile *profile;
    struct frame_cache call_sites; /* by whole lines */
    struct frame_cache functions;  /* by lines without their address and offset */
    frame_list scratch;
};

/* Returns the node for `chain`, which is whole lines of the parser's block, under `root`. */
node_id perf_frames_follow(struct perf_frames *frames, struct chain_trail *trail, node_id root,
                           struct slice chain);

void perf_frames_deinit(struct perf_frames *frames);

/* Says whether the line starts with an address. */
bool perf_is_frame(struct slice line);
