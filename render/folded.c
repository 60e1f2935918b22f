/* Writes folded stacks: "root;caller;leaf WEIGHT", one line a stack, sorted bytewise by stack.
 *
 * Each thread walks the outline in that order. It writes some pieces of the way, and leaps over the
 * subtrees that lie in the other threads' pieces. */
#include "lib/base/ordered_output.h"
#include "lib/base/workers.h"
#include "lib/profile/outline.h"
#include "render/writer.h"

enum {
    PIECE_ROWS = 8192,
    MOST_FOLDERS = 4, /* more would only wait for the output */
};

struct job {
    const struct profile *profile;
    struct catalog catalog;
    struct outline outline;
    struct ordered_output output;
};

/* A row that has been passed, and whose descendants have not. */
struct open_row {
    uint32_t row;
    uint32_t next_child; /* 0 until its descendants' turn has come */
    size_t path_size;    /* of the stack that leads to it */
};

/* One thread's walk. */
struct folder {
    const struct job *job;
    struct buffer path; /* "root;caller;" */
    ARRAY(struct open_row) open;
    /* The place in `open` of the row whose children are being passed. The rows above it there are
     * children whose descendants wait for later siblings that sort before them. */
    size_t parent;
    uint64_t passed;     /* rows */
    uint64_t start, end; /* of the piece, by that count */
    struct output_piece piece;
};

static struct slice label_of(const struct job *job, uint32_t row)
{
    return job->catalog.entries.items[job->outline.rows[row].entry].label;
}

static void write_line(struct folder *folder, uint32_t row)
{
    const struct job *job = folder->job;
    struct buffer *out = &folder->piece.text;
    buffer_add(out, buffer_slice(&folder->path));
    buffer_add(out, label_of(job, row));
    buffer_add_byte(out, ' ');
    if (job->outline.baseline) {
        buffer_add_decimal(out, job->outline.baseline[row].weight, job->profile->facts.scale);
        buffer_add_byte(out, ' ');
    }
    buffer_add_decimal(out, job->outline.rows[row].self.weight, job->profile->facts.scale);
    buffer_add_byte(out, '\n');
    piece_drain(&folder->piece);
}

static inline void pass_row(struct folder *folder, uint32_t row)
{
    const struct outline *outline = &folder->job->outline;
    bool has_line = !tally_is_empty(outline->rows[row].self) ||
                    (outline->baseline && !tally_is_empty(outline->baseline[row]));
    if (folder->passed++ >= folder->start && has_line)
        write_line(folder, row);
}

/* "parse.cold" sorts after its sibling "parse", but before that one's descendants, "parse;...". */
static bool precedes_descendants(struct slice later_label, struct slice label)
{
    return later_label.size > label.size && (uint8_t)later_label.data[label.size] < ';' &&
           slice_starts_with(later_label, label);
}

/* Turns to the descendants of the top row. It goes on through only children, which have no siblings
 * to take turns with. */
static void enter(struct folder *folder, struct open_row *top)
{
    const struct outline_row *rows = folder->job->outline.rows;
    uint32_t row = top->row, end = rows[row].end;
    if (folder->passed + (end - row - 1) <= folder->start) {
        folder->passed += end - row - 1;
        folder->open.count--;
        return;
    }
    for (;; pass_row(folder, ++row)) {
        buffer_add(&folder->path, label_of(folder->job, row));
        buffer_add_byte(&folder->path, ';');
        if (rows[row + 1].end != end || row + 2 == end || folder->passed == folder->end)
            break;
    }
    top->row = row;
    top->next_child = row + 1;
    folder->parent = folder->open.count - 1;
}

static void leave(struct folder *folder)
{
    folder->path.size = folder->open.items[--folder->open.count].path_size;
    do
        folder->parent--;
    while (!folder->open.items[folder->parent].next_child);
}

static void take_step(struct folder *folder)
{
    const struct job *job = folder->job;
    const struct outline_row *rows = job->outline.rows;
    struct open_row *top = &folder->open.items[folder->open.count - 1];
    struct open_row *current = &folder->open.items[folder->parent];
    uint32_t child = current->next_child;
    bool has_child = child < rows[current->row].end;

    if (top != current &&
        !(has_child && precedes_descendants(label_of(job, child), label_of(job, top->row)))) {
        enter(folder, top);
    } else if (has_child) {
        pass_row(folder, child);
        current->next_child = rows[child].end;
        if (rows[child].end > child + 1)
            ARRAY_PUSH(&folder->open, (struct open_row){child, 0, folder->path.size});
    } else {
        leave(folder);
    }
}

static void write_pieces(void *context, [[maybe_unused]] unsigned index)
{
    struct job *job = context;
    struct folder folder = {.job = job, .piece.owner = &job->output};
    ARRAY_PUSH(&folder.open, (struct open_row){.next_child = 1});
    while ((folder.start = piece_start(&folder.piece) * PIECE_ROWS) < job->outline.count) {
        folder.end = MIN(folder.start + PIECE_ROWS, job->outline.count);
        if (folder.passed == 0)
            pass_row(&folder, 0);
        while (folder.passed < folder.end)
            take_step(&folder);
        piece_finish(&folder.piece);
    }
    buffer_deinit(&folder.piece.text);
    ARRAY_FREE(&folder.open);
    buffer_deinit(&folder.path);
}

static struct error *write_folded(const struct profile *profile,
                                  const struct render_options *options, struct output *output)
{
    struct label_style style = options->labels;
    style.suffixes = true;
    struct job job = {.profile = profile};
    catalog_init(&job.catalog, profile, SAME_LABEL, style);
    outline_init(&job.outline, profile, &job.catalog);
    ordered_output_init(&job.output, output);
    unsigned worthwhile = MIN(1 + job.outline.count / (4 * PIECE_ROWS), MOST_FOLDERS);
    workers_run(MIN(options->threads, worthwhile), write_pieces, &job);
    ordered_output_deinit(&job.output);
    outline_deinit(&job.outline);
    catalog_deinit(&job.catalog);
    return nullptr;
}

const struct writer folded_writer = {.name = "folded", .suffix = ".folded", .write = write_folded};
