/* Starting and reaping child processes. */
#include "lib/record/child.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/record/descriptor.h"
#include "lib/record/system.h"

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it

void words_add(word_list *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_RESERVE(words, words->count + 2);
    words->items[words->count++] = memory_vformat(format, arguments);
    words->items[words->count] = nullptr;
    va_end(arguments);
}

void words_split(word_list *words, const char *text)
{
    for (struct slice rest = slice_of(text); rest.size;) {
        struct slice word = slice_split(&rest, ' ');
        if (word.size)
            words_add(words, "%.*s", SLICE_ARGS(word));
    }
}

void words_quote(struct buffer *out, const char *const *argv)
{
    for (; *argv; argv++) {
        bool plain = **argv && !strpbrk(*argv, " \t\n'\"\\$`*?[]{}()<>|&;#~!");
        const char *quote = plain ? "" : "'";
        buffer_add_string(out, quote);
        for (const char *next = *argv; *next; next++)
            buffer_add(out, *next == '\'' ? SLICE("'\\''") : (struct slice){next, 1});
        buffer_format(out, "%s%s", quote, argv[1] ? " " : "");
    }
}

void words_free(word_list *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    ARRAY_FREE(words);
}

/* Takes `candidate`, and keeps it in `*path` if it can be run. */
static int try_program(char *candidate, char **path)
{
    struct stat file;
    int failure = 0;
    if (stat(candidate, &file) != 0)
        failure = errno == EACCES ? ENOENT : errno; /* a closed folder in PATH proves nothing */
    else if (S_ISDIR(file.st_mode))
        failure = EISDIR;
    else if (access(candidate, X_OK) != 0)
        failure = errno;
    if (failure)
        free(candidate);
    else
        *path = candidate;
    return failure;
}

int child_find_program(const char *name, const char *folders, char **path)
{
    if (strchr(name, '/'))
        return access(name, F_OK) == 0 ? try_program(memory_copy_string(name), path) : errno;

    int failure = ENOENT;
    char *list = memory_copy_string(folders ?: getenv("PATH") ?: "/bin:/usr/bin");
    for (char *rest = list; rest && failure;) {
        const char *folder = strsep(&rest, ":");
        int result = try_program(memory_format("%s/%s", *folder ? folder : ".", name), path);
        if (result == 0 || result == EACCES)
            failure = result;
    }
    free(list);
    return failure;
}

/* The child starts with every signal blocked, so that it runs none of our handlers. */
static pid_t fork_masked(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = fork();
    if (pid != 0)
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return pid;
}

[[noreturn]] static void become(const struct child_setup *setup, char *const *environment)
{
    if (setup->background)
        setpgid(0, 0);
    const int standard[] = {setup->input, setup->output, setup->errors};
    for (int fd = 0; fd < (int)COUNT_OF(standard); fd++)
        if (standard[fd])
            dup2(standard[fd], fd);
    if (setup->before_exec)
        setup->before_exec();

    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);

    execve(setup->argv[0], setup->argv, environment);
    descriptor_write(STDERR_FILENO, slice_of(setup->argv[0]));
    descriptor_write(STDERR_FILENO, SLICE(" is not a program that this system can run\n"));
    _exit(127);
}

static bool is_set_in(char *const *settings, size_t count, const char *setting)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(settings[i], setting, strcspn(setting, "=") + 1) == 0)
            return true;
    return false;
}

static word_list environment_for(const struct child_setup *setup)
{
    word_list settings = {};
    if (setup->background)
        words_add(&settings, "LC_ALL=C");
    for (size_t i = 0; i < setup->environment.count; i++)
        words_add(&settings, "%s", setup->environment.items[i]);
    size_t changed = settings.count;
    for (char **inherited = environ; *inherited; inherited++)
        if (!is_set_in(settings.items, changed, *inherited))
            words_add(&settings, "%s", *inherited);
    return settings;
}

struct error *child_start(const struct child_setup *setup, pid_t *pid)
{
    word_list environment = environment_for(setup);
    *pid = fork_masked();
    if (*pid == 0)
        become(setup, environment.count ? environment.items : environ);
    struct error *error =
        *pid < 0 ? error_system(errno, "cannot start %s", setup->argv[0]) : nullptr;
    words_free(&environment);
    return error;
}

static void close_pipes(struct piped_child *child)
{
    descriptor_close(&child->input);
    descriptor_close(&child->output);
    descriptor_close(&child->errors);
}

struct error *piped_child_start(struct piped_child *child, struct child_setup setup)
{
    int input[2] = {-1, -1}, output[2] = {-1, -1}, errors[2] = {-1, -1};
    struct error *error =
        descriptor_pipe(input) ?: descriptor_pipe(output) ?: descriptor_pipe(errors);
    struct piped_child theirs = {0, input[READ_END], output[WRITE_END], errors[WRITE_END]};
    *child = (struct piped_child){0, input[WRITE_END], output[READ_END], errors[READ_END]};
    if (!error) {
        system_widen_pipe(child->output);
        setup.input = theirs.input;
        setup.output = theirs.output;
        setup.errors = theirs.errors;
        setup.background = true;
        error = child_start(&setup, &child->pid);
    }
    close_pipes(&theirs);
    if (error) {
        close_pipes(child);
        child->pid = 0;
    }
    return error;
}

int piped_child_finish(struct piped_child *child)
{
    close_pipes(child);
    int status = child_wait(child->pid);
    child->pid = 0;
    return status;
}

struct error *helper_start(struct helper *helper, const char *name, void (*run)(pid_t),
                           pid_t argument)
{
    int ends[2];
    TRY(descriptor_socket_pair(ends));
    pid_t pid = fork_masked();
    if (pid == 0) {
        dup2(ends[1], STDIN_FILENO);
        system_become_helper(name);
        run(argument);
        _exit(0);
    }
    struct error *error = pid < 0 ? error_system(errno, "cannot start a process") : nullptr;
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        *helper = (struct helper){pid, ends[0]};
    return error;
}

void helper_stop(struct helper *helper)
{
    if (!helper->pid)
        return;
    kill(helper->pid, SIGKILL);
    child_wait(helper->pid);
    close(helper->socket);
    helper->pid = 0;
}

int child_wait(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

char *child_describe_end(int status)
{
    if (!WIFSIGNALED(status))
        return memory_format("exited with status %d", WEXITSTATUS(status));
    return memory_format("was killed by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
}
