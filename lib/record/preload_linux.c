/* Recording with libcflame's sampler, which LD_PRELOAD puts into the command and its children. It
 * needs no permissions. Each process connects to our socket and writes a stream in perf's format.
 */
#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/leftovers.h"
#include "lib/base/workers.h"
#include "lib/format/preload.h"
#include "lib/record/descriptor.h"
#include "lib/record/preload_merger.h"
#include "lib/record/preload_setup_linux.h"

#define SOCKET_NAME "/samples"
#define ROUND_TIME (100 * MILLISECOND)
#define LAST_CALL (60 * MILLISECOND) /* a process that runs on writes every 20 ms */

enum {
    READ_SIZE = 256 << 10,
    HIGHEST_FREQUENCY = 10000,
};

/* Places in the list for poll(). The connections follow. */
enum {
    WATCH_DISMISSAL,
    WATCH_LISTENER,
    WATCH_CONNECTIONS,
};

struct connection {
    int fd;
    struct tributary stream;
};

struct preload {
    struct recorder *recorder;
    char *folder, *marker;
    struct sockaddr_un address;
    int listener, dismissal[2];
    pthread_t thread;
    bool has_thread;

    /* The thread's: */
    ARRAY(struct connection) connections;
    ARRAY(struct pollfd) watched;
    struct buffer bytes;
    struct merger merger;
    bool is_full; /* there is no descriptor for another connection */
    bool entered; /* the command itself has connected */
};

/* ---- The thread that listens ---- */

static void accept_all(struct preload *preload)
{
    for (int fd; (fd = accept4(preload->listener, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;)
        ARRAY_PUSH(&preload->connections, (struct connection){fd});
    preload->is_full = errno == EMFILE || errno == ENFILE;
}

/* Two processes in different PID namespaces may have one number, and would get each other's names.
 * After an exec, by contrast, the older connection has been closed. */
static bool has_living_namesake(const struct preload *preload, const struct connection *connection)
{
    for (size_t i = 0; i < preload->connections.count; i++) {
        const struct connection *other = &preload->connections.items[i];
        if (other != connection && other->stream.pid == connection->stream.pid &&
            poll(&(struct pollfd){other->fd, POLLRDHUP}, 1, 0) == 0)
            return true;
    }
    return false;
}

/* Returns false when the connection is of no more use. */
static bool receive(struct preload *preload, struct connection *connection)
{
    struct tributary *stream = &connection->stream;
    bool is_new = stream->pid == 0;
    size_t merged = preload->merger.out.size;
    preload->bytes.size = 0;
    buffer_room(&preload->bytes, READ_SIZE);
    if (!descriptor_read(connection->fd, &preload->bytes) ||
        !merger_feed(&preload->merger, stream, buffer_slice(&preload->bytes)))
        return false;
    if (is_new && stream->pid && has_living_namesake(preload, connection)) {
        preload->merger.out.size = merged;
        stream->round.size = 0;
        return false;
    }
    preload->entered |= stream->pid == preload->recorder->request->pids.items[0];
    return true;
}

static void hang_up(struct preload *preload, size_t index)
{
    struct connection *connection = &preload->connections.items[index];
    merger_end(&preload->merger, &connection->stream);
    close(connection->fd);
    *connection = preload->connections.items[--preload->connections.count];
    preload->is_full = false;
}

/* Waits up to `timeout` for anything to happen, deals with it, and says whether anything did. */
static bool serve(struct preload *preload, int dismissal, uint64_t timeout)
{
    preload->watched.count = 0;
    ARRAY_PUSH(&preload->watched, (struct pollfd){dismissal, POLLIN});
    ARRAY_PUSH(&preload->watched,
               (struct pollfd){preload->is_full ? -1 : preload->listener, POLLIN});
    for (size_t i = 0; i < preload->connections.count; i++)
        ARRAY_PUSH(&preload->watched, (struct pollfd){preload->connections.items[i].fd, POLLIN});
    if (poll(preload->watched.items, preload->watched.count, (int)(timeout / MILLISECOND)) <= 0)
        return false;

    for (size_t i = preload->connections.count; i-- > 0;)
        if (preload->watched.items[WATCH_CONNECTIONS + i].revents &&
            !receive(preload, &preload->connections.items[i]))
            hang_up(preload, i);
    if (preload->watched.items[WATCH_LISTENER].revents)
        accept_all(preload);
    return true;
}

static void deliver(struct preload *preload)
{
    const struct recorder_client *client = &preload->recorder->client;
    if (preload->merger.out.size)
        client->deliver(client->context, 0, buffer_slice(&preload->merger.out));
    preload->merger.out.size = 0;
}

/* Takes all that ended processes have left, and the next round of those that run on. */
static void serve_last(struct preload *preload)
{
    uint64_t last_call = clock_now() + LAST_CALL, deadline = last_call + SECOND;
    for (uint64_t now; (now = clock_now()) < deadline; deliver(preload)) {
        bool waits = preload->connections.count && now < last_call;
        if (!serve(preload, -1, waits ? last_call - now : 0))
            break;
    }
    while (preload->connections.count)
        hang_up(preload, 0);
    deliver(preload);
}

static void *listen_until_dismissed(void *argument)
{
    struct preload *preload = argument;
    system_hurry();
    uint64_t round_end = 0;
    do {
        serve(preload, preload->dismissal[READ_END], ROUND_TIME);
        if (clock_now() >= round_end) {
            merger_end_round(&preload->merger);
            round_end = clock_now() + ROUND_TIME;
        }
        deliver(preload);
    } while (!preload->watched.items[WATCH_DISMISSAL].revents);
    serve_last(preload);
    return nullptr;
}

/* ---- The recorder ---- */

static struct error *make_folder(struct preload *preload)
{
    const char *parent = getenv("TMPDIR") ?: "";
    size_t room = sizeof preload->address.sun_path - sizeof "/cflame-XXXXXX" SOCKET_NAME;
    parent = parent[0] == '/' && strlen(parent) <= room ? parent : "/tmp";
    char *folder = memory_format("%s/cflame-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        struct error *error =
            error_system(errno, "cannot create a folder in %s (TMPDIR names another)", parent);
        free(folder);
        return error;
    }
    leftover_add(preload->folder = folder);
    preload->marker = memory_format("%s" SOCKET_NAME PRELOAD_SIGNAL_TAKEN, folder);
    snprintf(preload->address.sun_path, sizeof preload->address.sun_path, "%s" SOCKET_NAME, folder);
    leftover_add(preload->address.sun_path);
    leftover_add(preload->marker);
    return nullptr;
}

static struct error *prepare(struct recorder *recorder)
{
    const struct request *request = recorder->request;
    struct preload *preload = recorder->state = memory_new(1, sizeof *preload);
    *preload =
        (struct preload){recorder, .address = {AF_UNIX}, .listener = -1, .dismissal = {-1, -1}};
    const char *option = preload_unmet_option(recorder);
    if (option)
        return error_new("the preload recorder samples a command's CPU time from inside it, so it "
                         "takes no %s",
                         option);
    if (request->frequency > HIGHEST_FREQUENCY)
        return error_new("--freq: the preload recorder takes at most %d", HIGHEST_FREQUENCY);
    recorder->frequency = request->frequency ?: DEFAULT_FREQUENCY;
    recorder->stack_size = request->call_graph.stack_size ?: LARGEST_STACK_COPY;
    recorder->works_inside = true;
    TRY(preload_check_program(request->program));
    TRY(make_folder(preload));
    return preload_add_environment(recorder, preload->address.sun_path);
}

static struct error *start(struct recorder *recorder)
{
    struct preload *preload = recorder->state;
    struct rlimit limit; /* each process takes a descriptor */
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});

    preload->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (preload->listener < 0 ||
        bind(preload->listener, (struct sockaddr *)&preload->address, sizeof preload->address) ||
        listen(preload->listener, SOMAXCONN))
        return error_system(errno, "cannot listen on %s", preload->address.sun_path);
    TRY(descriptor_pipe(preload->dismissal));
    TRY(worker_start(&preload->thread, listen_until_dismissed, preload));
    preload->has_thread = true;
    return nullptr;
}

static void dismiss(struct preload *preload)
{
    if (preload->has_thread) {
        descriptor_write(preload->dismissal[WRITE_END], SLICE("."));
        pthread_join(preload->thread, nullptr);
    }
    preload->has_thread = false;
    descriptor_close(&preload->listener);
}

static struct error *stop(struct recorder *recorder, [[maybe_unused]] bool surprise)
{
    struct preload *preload = recorder->state;
    dismiss(preload);
    if (access(preload->marker, F_OK) == 0)
        recorder->warning = "a program took over SIGURG, which the preload recorder samples with, "
                            "and was not sampled from then on; use --recorder perf";
    else if (!preload->entered)
        recorder->warning = "the command did not load the preload recorder's library, as when its "
                            "interpreter is static or privileged, or it has -fsanitize=thread; "
                            "use --recorder perf";
    return nullptr;
}

static void deinit(struct recorder *recorder)
{
    struct preload *preload = recorder->state;
    dismiss(preload);
    descriptor_close(&preload->dismissal[READ_END]);
    descriptor_close(&preload->dismissal[WRITE_END]);
    if (preload->folder) {
        leftover_remove(preload->address.sun_path);
        leftover_remove(preload->marker);
        leftover_remove(preload->folder);
    }
    free(preload->folder);
    free(preload->marker);
    ARRAY_FREE(&preload->connections);
    ARRAY_FREE(&preload->watched);
    buffer_deinit(&preload->bytes);
    buffer_deinit(&preload->merger.out);
    free(preload);
}

const struct recorder_kind preload_recorder = {"preload", prepare, start, nullptr, stop, deinit};
