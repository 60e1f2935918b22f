/* The boxes of the still picture: which are wide enough to draw, and where they go. */
#pragma once

#include "render/svg/scene.h"

/* In a differential, each stack is as wide as the larger of its two weights, so that what was
 * removed still has a box. */
struct box {
    uint32_t row;        /* in the scene's outline */
    double start, width; /* as shares of the full width */
    struct tally total;
    uint64_t total_before, self, self_before; /* of a differential */
};

struct layout {
    ARRAY(struct box) boxes;
    uint32_t depth; /* how many rows of boxes there are */
    double whole;   /* the weight that the full width stands for */
};

/* `least` is the narrowest box to keep, as a share of the full width. */
void layout_init(struct layout *layout, const struct scene *scene, double least);
void layout_deinit(struct layout *layout);
