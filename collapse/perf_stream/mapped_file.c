/* Records of mappings. */
#include "collapse/perf_stream/mapped_file.h"

#include <sys/mman.h>

#include "collapse/perf_stream/replaced.h"
#include "lib/base/clock.h"

#define KERNEL_PATH "[kernel.kallsyms]"

static bool is_anonymous(struct slice path)
{
    static const char *const prefixes[] = {"//anon", "[anon",     "[heap]",        "[stack",
                                           "/SYSV",  "/dev/zero", "/anon_hugepage"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (slice_starts_with(path, slice_of(prefixes[i])))
            return true;
    return path.size == 0;
}

bool mapped_file_read(struct mapped_file *file, struct slice record)
{
    struct perf_header header = perf_header_of(record);
    struct slice body = perf_body_of(record);
    struct perf_mmap2 fields = {.protection = header.misc & PERF_MISC_MMAP_DATA ? 0 : PROT_EXEC};
    bool is_long = header.kind == PERF_KIND_MMAP2;
    if (!perf_take(&body, &fields, is_long ? sizeof fields : sizeof fields.map))
        return false;

    *file = (struct mapped_file){MAPPED_MODULE, fields.map, slice_split(&body, '\0')};
    if (is_long && header.misc & PERF_MISC_MMAP_BUILD_ID) {
        file->build_id =
            build_id_of(slice_take(KEY_OF(fields.build_id.bytes), fields.build_id.size));
    } else {
        file->inode = fields.file.inode;
        file->generation = fields.file.generation;
    }

    if ((header.misc & PERF_MISC_MODE) == PERF_MISC_KERNEL)
        file->kind = MAPPED_KERNEL;
    else if (jit_is_dump(file->path))
        file->kind = MAPPED_JIT_DUMP;
    else if (!(fields.protection & PROT_EXEC))
        file->kind = MAPPED_DATA;
    else if (is_anonymous(file->path))
        file->kind = MAPPED_GENERATED_CODE;
    return true;
}

static void note_kernel(const struct mapped_file *file, const struct description *description,
                        struct images *images)
{
    struct slice anchor = file->path;
    if (images->kernel_in_use || !slice_strip_prefix(&anchor, SLICE(KERNEL_PATH)))
        return;
    snprintf(images->kernel_anchor, sizeof images->kernel_anchor, "%.*s", SLICE_ARGS(anchor));
    snprintf(images->kernel_release, sizeof images->kernel_release, "%s",
             description->release ?: "");
    images->kernel_identity = (struct kernel_identity){
        .build_id = file->build_id.size ? file->build_id
                                        : description_build_id(description, SLICE(KERNEL_PATH)),
        .release = slice_of(images->kernel_release),
        .recorded_at = description->file_written / SECOND,
        .anchor = slice_of(images->kernel_anchor),
        .anchor_address = file->map.offset,
    };
}

struct image *mapped_file_open(const struct mapped_file *file, uint64_t time,
                               const struct description *description, struct images *images)
{
    if (file->kind == MAPPED_KERNEL)
        note_kernel(file, description, images);
    if (file->kind != MAPPED_MODULE)
        return nullptr;

    struct module_request request = {
        .path = file->path,
        .build_id = file->build_id,
        .inode = file->inode,
        .not_after = description->file_written ? description->file_written / SECOND + 1 : 0,
        .kernel_release = slice_of(description->release ?: ""),
        .pid = file->map.task.pid,
        .start = file->map.start,
        .end = file->map.start + file->map.size,
    };
    if (request.build_id.size == 0) {
        request.build_id = description_build_id(description, file->path);
        if (!images->options.symfs && !images->options.live &&
            replaced_since_mapping(description, file, time, &request.build_id))
            request.build_id = build_id_of(SLICE("replaced")); /* which no file has */
    }
    struct image *image = images_open_module(images, &request);

    /* A file in memory holds a program, or the code that .NET or PCRE2 generates. */
    if (slice_starts_with(file->path, SLICE("/memfd:")) && module_problem(image->module)) {
        image_release(image);
        return nullptr;
    }
    return image;
}
