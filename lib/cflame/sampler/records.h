/* perf's records, added to the sink. Readers put them in order of time, round by round. */
#pragma once

#include "lib/cflame/sampler/capture.h"
#include "lib/format/perf.h"

/* All that a stream starts with. Nothing that follows may be from before `time`. */
void records_begin(const struct cflame_sampler_options *options, uint64_t time);

/* With its thread's name, where that is news. */
void records_add_sample(const struct sample *sample);

void records_add_mapping(struct perf_mmap2 mapping, const char *path, uint64_t time);
void records_add_exit(int thread_id, uint64_t time);
void records_add_lost(uint64_t count, uint64_t time);
void records_end_round(void);
