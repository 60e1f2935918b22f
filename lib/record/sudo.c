/* Running other programs as root. */
#include "lib/record/sudo.h"

#include <signal.h>

#include "lib/base/clock.h"
#include "lib/record/descriptor.h"

/* The profiled process chooses the paths that we read, and one may be a FIFO or a device. */
#define READ_PATIENCE (10 * SECOND)
#define LARGEST_FILE ((size_t)1 << 30)

enum {
    MOST_REFUSALS = 2 /* sudo logs each one, and may send mail about it */
};

struct error *sudo_init(struct sudo *sudo, const char *flags)
{
    char *path;
    if (child_find_program("sudo", nullptr, &path) != 0)
        return error_new("--sudo: sudo is not in PATH; install it, or run cflame as root");
    *sudo = (struct sudo){.lock = PTHREAD_MUTEX_INITIALIZER};
    words_add(&sudo->command, "%s", path);
    words_split(&sudo->command, flags);
    free(path);
    return nullptr;
}

void sudo_deinit(struct sudo *sudo)
{
    words_free(&sudo->command);
    words_free(&sudo->refused);
}

static void add_command(const struct sudo *sudo, word_list *words, const char *mode)
{
    for (size_t i = 0; i < sudo->command.count; i++)
        words_add(words, "%s", sudo->command.items[i]);
    words_split(words, mode);
}

void sudo_add_prefix(const struct sudo *sudo, word_list *words)
{
    add_command(sudo, words, "-n --");
}

bool sudo_wants_password(const char *log)
{
    /* The second is how sudo-rs puts it. */
    return strstr(log, "a password is required") || strstr(log, "authentication is required");
}

static bool is_refusal(const char *log)
{
    return sudo_wants_password(log) || strstr(log, "not allowed to") ||
           strstr(log, "not in the sudoers file") || strstr(log, "may not run sudo") ||
           strstr(log, "I'm afraid I can't do that");
}

struct error *sudo_authenticate(const struct sudo *sudo)
{
    word_list words = {0};
    add_command(sudo, &words, "-v");
    pid_t pid;
    struct error *error = child_start(&(struct child_setup){.argv = words.items}, &pid);
    words_free(&words);
    if (!error && child_wait(pid) != 0)
        error = error_new("--sudo: sudo did not let you in, so nothing was run");
    return error;
}

struct error *sudo_explain(const char *log, const char *program)
{
    if (!is_refusal(log))
        return nullptr;
    return error_new("--sudo: sudo will not run %s for you%s\n"
                     "A line in sudoers such as this allows it: %s ALL=(root) NOPASSWD: %s",
                     program,
                     sudo_wants_password(log) ? " without asking for a password again" : "",
                     getenv("USER") ?: "USER", program);
}

static bool read_to_end(int fd, struct buffer *contents)
{
    while (contents->size < LARGEST_FILE && descriptor_wait(fd, READ_PATIENCE))
        if (!descriptor_read(fd, contents))
            return true;
    return false;
}

/* Appends what sudo and cat say to `log`. */
static struct error *run_cat(const struct sudo *sudo, const char *path, struct buffer *contents,
                             struct buffer *log)
{
    word_list words = {0};
    sudo_add_prefix(sudo, &words);
    words_add(&words, "cat");
    words_add(&words, "%s", path);
    struct piped_child cat;
    struct error *error = piped_child_start(&cat, (struct child_setup){words.items});
    words_free(&words);
    TRY(error);

    bool whole = read_to_end(cat.output, contents);
    if (whole)
        read_to_end(cat.errors, log);
    else
        kill(cat.pid, SIGTERM);
    if (piped_child_finish(&cat) != 0 || !whole)
        return error_new("cannot read %s through sudo", path);
    return nullptr;
}

static void note_refusal(struct sudo *sudo, const char *path)
{
    for (size_t i = 0; i < sudo->refused.count; i++)
        if (strcmp(sudo->refused.items[i], path) == 0)
            return;
    words_add(&sudo->refused, "%s", path);
}

struct error *sudo_read(void *context, const char *path, struct buffer *contents)
{
    struct sudo *sudo = context;
    if (path[0] != '/') /* cat might take it for an option */
        return error_new("%s is not an absolute path", path);

    pthread_mutex_lock(&sudo->lock);
    bool given_up = sudo->refused.count >= MOST_REFUSALS;
    struct buffer log = {0};
    struct error *error =
        given_up ? error_new("sudo does not allow cat") : run_cat(sudo, path, contents, &log);
    if (given_up || is_refusal(buffer_string(&log)))
        note_refusal(sudo, path);
    pthread_mutex_unlock(&sudo->lock);
    buffer_deinit(&log);
    return error;
}
