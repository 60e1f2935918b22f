/* Writes folded stacks: "root;caller;leaf WEIGHT", one line a stack, sorted bytewise by stack. */
#include "lib/profile/outline.h"
#include "render/writer.h"

/* A row whose own line is written and whose descendants' lines are not. */
struct open_row {
    uint32_t row;
    uint32_t next_child; /* 0 until its descendants' turn has come */
    size_t path_size;    /* of the stack that leads to it */
};

struct folder {
    const struct profile *profile;
    struct catalog catalog;
    struct outline outline;
    struct buffer path; /* "root;caller;" */
    ARRAY(struct open_row) open;
    struct output *output;
};

static struct slice label_of(const struct folder *folder, uint32_t row)
{
    return folder->catalog.entries.items[folder->outline.rows[row].entry].label;
}

static void add_line(struct folder *folder, uint32_t row, struct tally self,
                     const struct tally *before)
{
    struct buffer *out = &folder->output->buffer;
    buffer_add(out, buffer_slice(&folder->path));
    buffer_add(out, label_of(folder, row));
    buffer_add_byte(out, ' ');
    if (before) {
        buffer_add_decimal(out, before->weight, folder->profile->facts.scale);
        buffer_add_byte(out, ' ');
    }
    buffer_add_decimal(out, self.weight, folder->profile->facts.scale);
    buffer_add_byte(out, '\n');
    output_drain(folder->output);
}

static inline void write_line(struct folder *folder, uint32_t row)
{
    struct tally self = folder->outline.rows[row].self;
    const struct tally *before =
        folder->outline.baseline ? &folder->outline.baseline[row] : nullptr;
    if (!tally_is_empty(self) || (before && !tally_is_empty(*before)))
        add_line(folder, row, self, before);
}

/* "parse.cold" sorts after its sibling "parse", but before that one's descendants, "parse;...". */
static bool precedes_descendants(struct slice later_label, struct slice label)
{
    return later_label.size > label.size && (uint8_t)later_label.data[label.size] < ';' &&
           slice_starts_with(later_label, label);
}

/* Goes on through only children, which have no siblings to take turns with. */
static void enter(struct folder *folder, struct open_row *open)
{
    const struct outline_row *rows = folder->outline.rows;
    uint32_t row = open->row, end = rows[row].end;
    for (;; write_line(folder, ++row)) {
        buffer_add(&folder->path, label_of(folder, row));
        buffer_add_byte(&folder->path, ';');
        if (rows[row + 1].end != end || row + 2 == end)
            break;
    }
    open->row = row;
    open->next_child = row + 1;
}

/* `parent` is the place in `open` of the row whose children are being written. The rows above it
 * there are children whose descendants wait for later siblings that sort before them. */
static void write_stacks(struct folder *folder)
{
    const struct outline_row *rows = folder->outline.rows;
    write_line(folder, 0);
    ARRAY_PUSH(&folder->open, (struct open_row){.next_child = 1});
    for (size_t parent = 0;;) {
        struct open_row *top = &folder->open.items[folder->open.count - 1];
        struct open_row *current = &folder->open.items[parent];
        uint32_t child = current->next_child;
        bool has_child = child < rows[current->row].end;

        if (top != current && !(has_child && precedes_descendants(label_of(folder, child),
                                                                  label_of(folder, top->row)))) {
            enter(folder, top);
            parent = folder->open.count - 1;
        } else if (has_child) {
            write_line(folder, child);
            current->next_child = rows[child].end;
            if (rows[child].end > child + 1)
                ARRAY_PUSH(&folder->open, (struct open_row){child, 0, folder->path.size});
        } else if (parent > 0) {
            folder->path.size = current->path_size;
            folder->open.count--;
            do
                parent--;
            while (!folder->open.items[parent].next_child);
        } else {
            return;
        }
    }
}

static struct error *write_folded(const struct profile *profile,
                                  const struct render_options *options, struct output *output)
{
    struct label_style style = options->labels;
    style.suffixes = true;
    struct folder folder = {.profile = profile, .output = output};
    catalog_init(&folder.catalog, profile, SAME_LABEL, style);
    outline_init(&folder.outline, profile, &folder.catalog);
    write_stacks(&folder);
    ARRAY_FREE(&folder.open);
    buffer_deinit(&folder.path);
    outline_deinit(&folder.outline);
    catalog_deinit(&folder.catalog);
    return nullptr;
}

const struct writer folded_writer = {.name = "folded", .suffix = ".folded", .write = write_folded};
