/* Laying out and escaping reports. */
#include "render/report/page.h"

#include "lib/base/text.h"
#include "lib/profile/amount.h"
#include "render/label.h"

void page_init(struct page *page, enum page_style style, const struct profile *profile,
               struct output *output)
{
    *page = (struct page){.style = style, .profile = profile, .output = output, .is_blank = true};
}

void page_deinit(struct page *page)
{
    ARRAY_FREE(&page->cell_starts);
    buffer_deinit(&page->cells);
    buffer_deinit(&page->scratch);
}

static struct buffer *target(struct page *page)
{
    return page->columns ? &page->cells : &page->output->buffer;
}

static struct page *add_markup(struct page *page, const char *text, const char *markdown)
{
    buffer_add_string(&page->output->buffer, page->style == PAGE_TEXT ? text : markdown);
    page->is_blank = false;
    return page;
}

struct page *page_paragraph(struct page *page)
{
    return page->is_blank ? add_markup(page, "", "") : add_markup(page, "\n", "\n");
}

struct page *page_heading(struct page *page)
{
    return add_markup(page_paragraph(page), "", "### ");
}

struct page *page_fact(struct page *page, const char *label)
{
    buffer_format(&page->output->buffer, page->style == PAGE_TEXT ? "  %-10s" : "- **%s:** ",
                  label);
    return page;
}

struct page *page_item(struct page *page)
{
    return add_markup(page, "    ", "- ");
}

void page_end_line(struct page *page)
{
    buffer_add_byte(&page->output->buffer, '\n');
    output_drain(page->output);
}

static void add_repeated(struct buffer *out, char byte, size_t count)
{
    memset(buffer_room(out, count), byte, count);
    out->size += count;
}

/* Appends `text` with a backslash before each of the `special` bytes. */
static void add_escaped(struct buffer *out, struct slice text, const char *special)
{
    struct buffer printable = {0};
    text_add_printable(&printable, text);
    for (size_t i = 0; i < printable.size; i++) {
        if (strchr(special, printable.data[i]))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, printable.data[i]);
    }
    buffer_deinit(&printable);
}

static void add_words(struct page *page, struct slice words)
{
    if (page->style == PAGE_TEXT)
        text_add_printable(target(page), words);
    else
        add_escaped(target(page), words, "\\`*_[]<>|&~#$");
}

static struct buffer *fresh_scratch(struct page *page)
{
    page->scratch.size = 0;
    return &page->scratch;
}

void page_say(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *words = memory_vformat(format, arguments);
    va_end(arguments);
    add_words(page, slice_of(words));
    free(words);
}

void page_count(struct page *page, uint64_t count, const char *singular)
{
    amount_add_count(target(page), count);
    if (singular)
        page_say(page, " %s%s", singular, count == 1 ? "" : "s");
}

void page_share(struct page *page, uint64_t part, uint64_t whole)
{
    amount_add_share(fresh_scratch(page), part, whole);
    add_words(page, buffer_slice(&page->scratch));
}

void page_weight(struct page *page, uint64_t weight)
{
    amount_add_weight(fresh_scratch(page), page->profile, weight);
    add_words(page, buffer_slice(&page->scratch));
}

void page_time(struct page *page, uint64_t nanoseconds)
{
    amount_add_time(target(page), nanoseconds);
}

void page_name(struct page *page, struct slice name)
{
    if (page->style == PAGE_TEXT || name.size == 0) {
        add_words(page, name);
        return;
    }
    /* A code span ends at a run of as many backticks as opened it. */
    size_t fence = 1;
    for (size_t i = 0, run = 0; i < name.size; i++) {
        run = name.data[i] == '`' ? run + 1 : 0;
        fence = MAX(fence, run + 1);
    }
    struct buffer *out = target(page);
    add_repeated(out, '`', fence);
    add_repeated(out, ' ', fence > 1);
    add_escaped(out, name, page->columns ? "|" : "");
    add_repeated(out, ' ', fence > 1);
    add_repeated(out, '`', fence);
}

void page_short_name(struct page *page, struct slice name, size_t columns)
{
    struct label_forms forms = {0};
    label_forms_set(&forms, name, name);
    label_add_fitted(fresh_scratch(page), &forms, columns);
    page_name(page, buffer_slice(&page->scratch));
    label_forms_deinit(&forms);
}

void page_open_table(struct page *page, const struct page_column *columns, size_t count)
{
    page->columns = columns;
    page->column_count = count;
    page->cells.size = page->cell_starts.count = 0;
    for (size_t i = 0; i < count; i++)
        page_say(page_cell(page), "%s", columns[i].title ?: "");
}

struct page *page_cell(struct page *page)
{
    ARRAY_PUSH(&page->cell_starts, page->cells.size);
    return page;
}

static struct slice cell_text(const struct page *page, size_t cell)
{
    size_t end =
        cell + 1 < page->cell_starts.count ? page->cell_starts.items[cell + 1] : page->cells.size;
    return slice_skip(slice_take(buffer_slice(&page->cells), end), page->cell_starts.items[cell]);
}

static void write_text_row(struct page *page, size_t first, const size_t *widths)
{
    struct buffer *out = &page->output->buffer;
    size_t gap = 0; /* held back, so that no line ends in blanks */
    for (size_t i = 0; i < page->column_count; i++) {
        if (!page->columns[i].title)
            continue;
        struct slice text = cell_text(page, first + i);
        size_t padding = widths[i] - text_columns(text);
        gap += 2 + (page->columns[i].is_words ? 0 : padding);
        if (text.size) {
            add_repeated(out, ' ', gap);
            buffer_add(out, text);
            gap = 0;
        }
        gap += page->columns[i].is_words ? padding : 0;
    }
    page_end_line(page);
}

static void write_markdown_row(struct page *page, size_t first)
{
    struct buffer *out = &page->output->buffer;
    for (size_t i = 0; i < page->column_count; i++)
        if (page->columns[i].title)
            buffer_format(out, "| %.*s ", SLICE_ARGS(cell_text(page, first + i)));
    buffer_add_string(out, "|\n");
    if (first > 0)
        return;
    for (size_t i = 0; i < page->column_count; i++)
        if (page->columns[i].title)
            buffer_add_string(out, page->columns[i].is_words ? "| --- " : "| --: ");
    buffer_add_string(out, "|\n");
}

void page_close_table(struct page *page)
{
    size_t *widths = memory_zeroed(page->column_count, sizeof *widths);
    for (size_t first = 0; first < page->cell_starts.count; first += page->column_count) {
        for (size_t i = 0; i < page->column_count; i++) {
            size_t width = text_columns(cell_text(page, first + i));
            widths[i] = MAX(widths[i], width);
        }
    }
    add_markup(page, "", "\n");
    for (size_t first = 0; first < page->cell_starts.count; first += page->column_count) {
        if (page->style == PAGE_TEXT)
            write_text_row(page, first, widths);
        else
            write_markdown_row(page, first);
    }
    free(widths);
    page->columns = nullptr;
}
