/* Reading input files. */
#include "cmd/session/read.h"

#include <libutil.h>
#include <unistd.h>

#include "cmd/message.h"
#include "lib/base/clock.h"
#include "lib/base/decode.h"
#include "lib/profile/merge.h"
#include "lib/profile/transform.h"

enum {
    LONGEST_QUOTE = 60
};

struct progress {
    struct input_watcher watcher;
    const char *name;
    uint64_t due; /* when to show it next */
};

static void show_progress(struct input_watcher *watcher, uint64_t position, uint64_t size)
{
    struct progress *progress = (struct progress *)watcher;
    uint64_t now = clock_now();
    if (now < progress->due)
        return;
    progress->due = now + SECOND / 10;
    char amount[sizeof "999 MB"];
    humanize_number(amount, sizeof amount, (int64_t)position, "B", HN_AUTOSCALE,
                    HN_DECIMAL | HN_DIVISOR_1000);
    if (position <= size)
        message_status("read %s (%u%%) of %s", amount, (unsigned)(position * 100 / size),
                       progress->name);
    else
        message_status("read %s of %s", amount, progress->name);
}

static void add_format_names(struct buffer *out)
{
    for (const struct reader *const *reader = readers; *reader; reader++)
        buffer_format(out, "%s%s", reader == readers ? "" : ", ", (*reader)->name);
}

static void add_what_was_seen(struct buffer *out, struct slice head)
{
    static const struct {
        const char *signature, *description;
    } known[] = {
        {"\177ELF", "an executable (to profile a program, run: cflame -- PROGRAM)"},
        {"\3757zXZ", "compressed with xz (unpack it first)"},
        {"BZh", "compressed with bzip2 (unpack it first)"},
        {"PK\3\4", "a zip archive (unpack it first)"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (slice_starts_with(head, slice_of(known[i].signature))) {
            buffer_format(out, "this is %s", known[i].description);
            return;
        }
    }
    struct slice text = slice_trim(head);
    if (memchr(head.data, '\0', head.size)) {
        buffer_add_string(out, "this is binary data that starts with");
        for (size_t i = 0; i < MIN(head.size, 8); i++)
            buffer_format(out, " %02x", (uint8_t)head.data[i]);
        return;
    }
    struct slice line = slice_trim(slice_split(&text, '\n'));
    buffer_format(out, "found no stacks in text that starts with '%.*s'",
                  SLICE_ARGS(slice_take(line, LONGEST_QUOTE)));
    if (line.size > READER_HEAD_SIZE / 2)
        buffer_add_string(out, ", on a very long line (the limit is 16 MiB)");
}

static struct error *no_reader(const char *format, struct slice head)
{
    struct buffer text = {0};
    if (format)
        buffer_format(&text, "--input-format: there is no format '%s'", format);
    else
        add_what_was_seen(&text, head);
    buffer_add_string(&text, "\nthe input formats are: ");
    add_format_names(&text);
    struct error *error = error_new("%s", buffer_string(&text));
    buffer_deinit(&text);
    return error;
}

static bool has_only_carriage_returns(struct slice head)
{
    head = slice_trim(head);
    return memchr(head.data, '\r', head.size) && !memchr(head.data, '\n', head.size) &&
           !memchr(head.data, '\0', head.size);
}

static struct error *read_input(const struct reading *reading, struct input *input,
                                struct profile *profile)
{
    struct slice head;
    TRY(input_decode(input));
    TRY(input_peek(input, READER_HEAD_SIZE, &head));
    if (input->ended && slice_trim(head).size == 0) {
        profile_note(profile, false, "%s is empty", input->name);
        return nullptr;
    }
    if (has_only_carriage_returns(head))
        return error_new(
            "its lines end in a carriage return alone; convert it with tr '\\r' '\\n'");
    for (const struct reader *const *reader = readers; *reader; reader++) {
        if (reading->format ? strcmp((*reader)->name, reading->format) == 0
                            : (*reader)->recognise(head)) {
            message_detail("reading %s in the %s format", input->name, (*reader)->name);
            return (*reader)->read(input, &reading->options, profile);
        }
    }
    return no_reader(reading->format, head);
}

static struct error *read_file(const struct reading *reading, const char *path,
                               struct profile *profile)
{
    struct input input;
    TRY(input_open(&input, path));
    if (isatty(input.fd))
        message("reading from the terminal; name a file, or see --help");
    struct progress progress = {{show_progress}, input.name, clock_now() + SECOND};
    input.watcher = &progress.watcher;

    struct profile part;
    profile_init(&part, profile->detail);
    struct error *error = read_input(reading, &input, &part);
    /* Before merging, since samples can be added where periods in different units cannot. */
    if (!error && reading->weigh_by_samples)
        profile_weigh_by_samples(&part);
    if (!error)
        error = profile_merge_recording(profile, &part);
    error = error_context(error, "%s", input.name);
    profile_deinit(&part);
    input_close(&input);
    return error;
}

static bool folder_has(const char *folder, const char *name)
{
    char *path = memory_format("%s/%s", folder, name);
    bool has = access(path, F_OK) == 0;
    free(path);
    return has;
}

bool read_is_perf_folder(const char *path)
{
    return strcmp(path, "-") != 0 && folder_has(path, "data") &&
           (folder_has(path, "data.0") || folder_has(path, "kcore_dir"));
}

struct error *read_files(const struct reading *reading, const char *const *paths, size_t count,
                         struct profile *profile)
{
    if (count == 0)
        return read_file(reading, "-", profile);
    for (size_t i = 0; i < count; i++) {
        /* Its "data" leads the reader to the rest. */
        char *inside = read_is_perf_folder(paths[i]) ? memory_format("%s/data", paths[i]) : nullptr;
        struct error *error = read_file(reading, inside ?: paths[i], profile);
        free(inside);
        TRY(error);
    }
    return nullptr;
}
