/* Records of mappings, and finding the file that each one meant. */
#pragma once

#include "collapse/perf_stream/description.h"
#include "collapse/perf_stream/image.h"

enum mapped_kind {
    MAPPED_MODULE,
    MAPPED_GENERATED_CODE,
    MAPPED_JIT_DUMP,
    MAPPED_DATA,
    MAPPED_KERNEL,
};

struct mapped_file {
    enum mapped_kind kind;
    struct perf_mmap map;
    struct slice path; /* in the record */
    struct build_id build_id;
    uint64_t inode, generation;
};

/* Reads a PERF_KIND_MMAP or PERF_KIND_MMAP2 record. Returns false if it is too short. */
bool mapped_file_read(struct mapped_file *file, struct slice record);

/* Returns a reference to a module's image, and nullptr for anything else; of the kernel's mapping
 * it takes note. Call it as soon as the record arrives, while the file is likely still there. */
struct image *mapped_file_open(const struct mapped_file *file, uint64_t time,
                               const struct description *description, struct images *images);
