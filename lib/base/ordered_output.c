/* Taking turns at an output. */
#include "lib/base/ordered_output.h"

enum {
    MOST_HELD = 3 * OUTPUT_BLOCK
};

void ordered_output_init(struct ordered_output *ordered, struct output *output)
{
    *ordered = (struct ordered_output){.output = output};
    pthread_mutex_init(&ordered->lock, nullptr);
    pthread_cond_init(&ordered->turn_passed, nullptr);
}

void ordered_output_deinit(struct ordered_output *ordered)
{
    pthread_mutex_destroy(&ordered->lock);
    pthread_cond_destroy(&ordered->turn_passed);
}

uint64_t piece_start(struct output_piece *piece)
{
    return piece->number = piece->owner->started++;
}

static void write_in_turn(struct output_piece *piece, bool is_finished)
{
    struct ordered_output *ordered = piece->owner;
    pthread_mutex_lock(&ordered->lock);
    while (ordered->turn != piece->number)
        pthread_cond_wait(&ordered->turn_passed, &ordered->lock);
    output_write(ordered->output, buffer_slice(&piece->text));
    ordered->turn += is_finished;
    pthread_mutex_unlock(&ordered->lock);
    if (is_finished)
        pthread_cond_broadcast(&ordered->turn_passed);
    piece->text.size = 0;
}

void piece_drain(struct output_piece *piece)
{
    if (piece->text.size >= MOST_HELD)
        write_in_turn(piece, false);
}

void piece_finish(struct output_piece *piece)
{
    write_in_turn(piece, true);
}
