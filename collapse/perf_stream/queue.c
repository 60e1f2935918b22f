/* A binary heap of records. */
#include "collapse/perf_stream/queue.h"

static bool comes_before(const struct queued_record *a, const struct queued_record *b)
{
    return a->time != b->time ? a->time < b->time : a->arrival < b->arrival;
}

static size_t memory_of(const struct queued_record *record)
{
    return sizeof *record + (record->copy ? record->bytes.size : 0);
}

void queue_push(struct queue *queue, struct queued_record record)
{
    record.arrival = queue->arrivals++;
    queue->memory += memory_of(&record);
    ARRAY_PUSH(&queue->heap, record);
    struct queued_record *heap = queue->heap.items;
    size_t hole = queue->heap.count - 1;
    for (; hole > 0 && comes_before(&record, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = record;
}

bool queue_pop(struct queue *queue, uint64_t until, struct queued_record *record)
{
    struct queued_record *heap = queue->heap.items;
    if (queue->heap.count == 0 || heap[0].time > until)
        return false;
    *record = heap[0];
    queue->memory -= memory_of(record);

    size_t last = --queue->heap.count, hole = 0;
    for (size_t child = 1; child < last; hole = child, child = 2 * child + 1) {
        if (child + 1 < last && comes_before(&heap[child + 1], &heap[child]))
            child++;
        if (!comes_before(&heap[child], &heap[last]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[last];
    return true;
}

void queued_record_release(struct queued_record *record)
{
    free(record->copy);
    image_release(record->image);
}

void queue_deinit(struct queue *queue)
{
    for (size_t i = 0; i < queue->heap.count; i++)
        queued_record_release(&queue->heap.items[i]);
    ARRAY_FREE(&queue->heap);
}
