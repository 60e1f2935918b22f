/* An output made of numbered pieces, which several threads prepare at once. Each piece is written
 * in its turn, and a thread that gets far ahead waits, so memory does not grow with the output. */
#pragma once

#include <pthread.h>

#include "lib/base/output.h"

struct ordered_output {
    struct output *output;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    uint64_t turn; /* the piece that is to be written next */
    _Atomic uint64_t started;
};

/* One thread's piece. Set `owner` and zero the rest; release `text` afterwards. */
struct output_piece {
    struct ordered_output *owner;
    uint64_t number;
    struct buffer text; /* append here */
};

void ordered_output_init(struct ordered_output *ordered, struct output *output);
void ordered_output_deinit(struct ordered_output *ordered);

/* Gives the piece the next number, from 0, and returns that. A piece must be finished unless no
 * later one will be. */
uint64_t piece_start(struct output_piece *piece);

/* Writes what the piece holds, if that is much. Call it now and then. */
void piece_drain(struct output_piece *piece);

void piece_finish(struct output_piece *piece);
