/* The sections of a perf.data file. */
#include "collapse/perf_stream/file_layout.h"

enum {
    FEATURE_BITS = 256
};

/* As much of the section as the file has. */
static struct slice contents(struct slice file, struct perf_section section)
{
    return slice_take(slice_skip(file, section.offset), section.size);
}

/* Each entry is an attribute and then the section of its ids, which a pipe would have inline. */
static struct error *read_attributes(struct slice file, const struct perf_file_header *header,
                                     struct description *description)
{
    struct slice entries = contents(file, header->attributes);
    struct perf_section ids;
    if (entries.size < header->attributes.size)
        return error_new("the file is cut short, or damaged, before its list of events");
    if (header->attribute_size < 2 * sizeof ids || entries.size < header->attribute_size)
        return error_new("the file's list of events is damaged");

    struct buffer body = {0};
    struct error *error = nullptr;
    size_t id_bytes = 0;
    while (!error && entries.size >= header->attribute_size) {
        uint32_t size = (uint32_t)(header->attribute_size - sizeof ids);
        body.size = 0;
        buffer_add(&body, slice_take(entries, size));
        memcpy(body.data + offsetof(struct perf_attribute, size), &size, sizeof size);
        entries = slice_skip(entries, size);
        perf_take(&entries, &ids, sizeof ids);
        buffer_add(&body, contents(file, ids));
        id_bytes += body.size - size;
        error = id_bytes > file.size ? error_new("the file's list of events is damaged")
                                     : perf_events_add(&description->events, buffer_slice(&body));
    }
    buffer_deinit(&body);
    return error;
}

static bool has_feature(const struct perf_file_header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

static void read_features(struct slice file, const struct perf_file_header *header,
                          struct description *description)
{
    struct slice table = slice_skip(slice_skip(file, header->data.offset), header->data.size);
    struct perf_section section;
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++)
        if (has_feature(header, feature) && perf_take(&table, &section, sizeof section))
            description_add_feature(description, feature, contents(file, section));
    description->has_parts = has_feature(header, PERF_FEATURE_DIRECTORY);
}

struct error *file_layout_read(struct slice file, struct description *description,
                               struct slice *records, bool *is_cut_short)
{
    struct perf_file_header header;
    struct slice start = file;
    if (!perf_take(&start, &header, sizeof header))
        return error_new("the file is cut short within its header");
    if (header.preamble.size < sizeof header)
        return error_new("the file's header is damaged");
    TRY(read_attributes(file, &header, description));

    /* perf fills in the size of the data last of all. */
    if (header.data.size == 0)
        header.data.size = UINT64_MAX;
    *records = contents(file, header.data);
    *is_cut_short = records->size < header.data.size;
    read_features(file, &header, description);
    return nullptr;
}
