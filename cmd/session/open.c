/* Starting a browser. */
#include "cmd/session/open.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not every libc declares it */

enum {
    /* An opener that is going to fail does so at once; a browser may run for hours. */
    PATIENCE_MILLISECONDS = 300,
    POLL_MILLISECONDS = 10,
};

static const char *first_graph(const struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->destinations.count; i++) {
        const struct destination *destination = &pipeline->destinations.items[i];
        bool is_graph = destination->writer == writer_named("svg") ||
                        destination->writer == writer_named("html");
        if (is_graph && strcmp(destination->path, "-") != 0)
            return destination->path;
    }
    return nullptr;
}

/* The browser outlives us, so it gets none of our pipes, ignored signals or Ctrl-C. */
static int start_detached(pid_t *pid, char *const *argv)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(pid, argv[0], &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static struct error *launch(const char *program, char *path)
{
    pid_t pid;
    int failure = start_detached(&pid, (char *[]){(char *)program, path, nullptr});
    if (failure)
        return error_system(failure, "cannot run %s (BROWSER can name another program)", program);
    int status = 0;
    for (int waited = 0; waited < PATIENCE_MILLISECONDS && waitpid(pid, &status, WNOHANG) == 0;
         waited += POLL_MILLISECONDS)
        usleep(POLL_MILLISECONDS * 1000);
    return status ? error_new("%s failed (BROWSER can name another program)", program) : nullptr;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_input(const struct pipeline *pipeline, const char *path)
{
    struct stat wanted, input;
    if (stat(path, &wanted) != 0)
        return false;
    bool found = fstat(STDIN_FILENO, &input) == 0 && is_same_file(&input, &wanted);
    for (size_t i = 0; i < pipeline->operands.count && !found; i++)
        found = stat(pipeline->operands.items[i], &input) == 0 && is_same_file(&input, &wanted);
    return found;
}

void open_choose_output(struct pipeline *pipeline, const char *stem)
{
    static char name[64];
    if (!pipeline->render.svg.open)
        return;
    snprintf(name, sizeof name, "%s.svg", stem);
    for (unsigned number = 1; is_input(pipeline, name); number++)
        snprintf(name, sizeof name, "%s_%u.svg", stem, number);
    pipeline->default_output = name;
}

struct error *open_outputs(const struct pipeline *pipeline)
{
    if (!pipeline->render.svg.open)
        return nullptr;
    const char *graph = first_graph(pipeline), *browser = getenv("BROWSER");
    if (!graph)
        return error_new("--open needs an SVG or HTML file, as in -o flamegraph.svg");
    char *path = realpath(graph, nullptr); /* which no program takes for an option or a URL */
    struct error *error = path ? launch(browser && *browser ? browser : DESKTOP_OPENER, path)
                               : error_system(errno, "%s", graph);
    free(path);
    return error_context(error, "--open");
}
