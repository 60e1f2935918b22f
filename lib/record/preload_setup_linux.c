/* Getting the sampler into a command. */
#include "lib/record/preload_setup_linux.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/format/preload.h"
#include "lib/record/descriptor.h"
#include "lib/record/injection_linux.h"

const char *preload_unmet_option(const struct recorder *recorder)
{
    const struct request *request = recorder->request;
    const struct {
        bool is_asked;
        const char *option;
    } options[] = {
        {request->all_cpus, "--all-cpus"},
        {!request->held, "--pid"},
        {request->event != nullptr, "--event"},
        {request->wall_clock, "--wall"},
        {request->call_graph.unwinding == UNWINDING_FRAME_POINTERS, "--call-graph fp"},
        {request->argument_count > 0, "--recorder-arg"},
        {recorder->sudo != nullptr, "--sudo"},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].is_asked)
            return options[i].option;
    return nullptr;
}

/* A script, or a file that cannot be read, gets the benefit of the doubt. */
static const char *obstacle_in_file(int fd)
{
    Elf64_Ehdr file;
    if (pread(fd, &file, sizeof file, 0) != sizeof file ||
        memcmp(file.e_ident, ELFMAG, SELFMAG) != 0)
        return nullptr;
    if (file.e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program";
    for (size_t i = 0; i < file.e_phnum; i++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(file.e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return nullptr;
    }
    return "is statically linked";
}

static const char *obstacle_in(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                     (status.st_mode & S_ISGID && status.st_gid != getgid())))
        return "is set-uid or set-gid";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *obstacle = obstacle_in_file(fd);
    descriptor_close(&fd);
    return obstacle;
}

struct error *preload_check_program(const char *name)
{
    char *path = nullptr;
    const char *obstacle = child_find_program(name, nullptr, &path) ? nullptr : obstacle_in(path);
    free(path);
    if (!obstacle)
        return nullptr;
    return error_new(
        "%s %s, so the preload recorder cannot enter it\n"
        "Use --recorder perf, which says what it needs, or link the program with libcflame",
        name, obstacle);
}

struct error *preload_add_environment(struct recorder *recorder, const char *socket_path)
{
    word_list *environment = &recorder->environment;
    TRY(injection_add_library(environment, "libcflame-preload.so"));
    /* A program built with AddressSanitizer would refuse to start behind another library. */
    injection_extend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    words_add(environment, PRELOAD_SOCKET "=%s", socket_path);
    words_add(environment, PRELOAD_RECORDER "=%d", getpid());
    words_add(environment, PRELOAD_FREQUENCY "=%u", recorder->frequency);
    words_add(environment, PRELOAD_STACK_SIZE "=%u", recorder->request->call_graph.stack_size);
    return nullptr;
}
