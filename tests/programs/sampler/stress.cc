/* stress SECONDS PLUGIN does, all at once, the things that hang or crash samplers. With -DLINKED it
 * also starts, rotates and stops the sampler itself. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "scenes.h"

#ifdef LINKED
#include "lib/cflame/cflame.h"
#endif

static std::atomic<bool> is_over;
static std::atomic<int> signals_seen;
static const char *plugin;

/* A sanitizer's own locks do not survive fork(), so with one, nothing else runs meanwhile. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
static std::mutex turns;
#define AWAY_FROM_FORK() std::lock_guard<std::mutex> turn(turns)
#else
#define AWAY_FROM_FORK() (void)0
#endif

static void allocate()
{
    std::vector<std::string> strings;
    for (size_t i = 0; i < 500; i++)
        strings.emplace_back(i * 37 % 5000, 'x');
}

static void start_threads()
{
    AWAY_FROM_FORK();
    std::thread first(allocate), second(allocate);
    first.join();
    second.join();
}

static void load()
{
    AWAY_FROM_FORK();
    void *library = dlopen(plugin, RTLD_NOW);
    EXPECT(library);
    reinterpret_cast<void (*)(int)>(dlsym(library, "plugin_run"))(500);
    dlclose(library);
}

static void throw_and_catch()
{
    AWAY_FROM_FORK();
    for (int i = 0; i < 100; i++) {
        try {
            throw std::runtime_error("expected");
        } catch (const std::exception &) {
        }
    }
}

static void fork_and_exec()
{
    static unsigned count;
    pid_t child;
    {
        AWAY_FROM_FORK();
        child = fork();
    }
    if (child == 0) {
        if (count % 2)
            execlp("true", "true", nullptr);
        _exit(count % 2);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    count++;
}

static void count_signal(int)
{
    signals_seen++;
}

static void watch_errno_and_handlers()
{
    volatile int *error = &errno;
    *error = EDOM;
    for (int i = 0; i < 1000000; i++)
        EXPECT(*error == EDOM);
    int before = signals_seen;
    raise(SIGPROF);
    raise(SIGUSR1);
    EXPECT(signals_seen == before + 2);
}

static void control(long seconds)
{
#ifdef LINKED
    cflame_sampler_options options = {sizeof options, "out.perf"};
    for (time_t end = time(nullptr) + seconds; time(nullptr) <= end;) {
        {
            AWAY_FROM_FORK();
            EXPECT(cflame_sampler_start(&options) == 0);
        }
        for (int i = 0; i < 8; i++) {
            usleep(50000);
            EXPECT(cflame_sample_thread(gettid(), 30000) == 0);
            EXPECT(cflame_sampler_rotate(i % 2 ? "out.perf" : "other.perf") == 0);
        }
        AWAY_FROM_FORK();
        EXPECT(cflame_sampler_stop() == 0);
    }
#else
    EXPECT(sleep(seconds) == 0);
#endif
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3);
    plugin = argv[2];
    signal(SIGPROF, count_signal);
    signal(SIGUSR1, count_signal);
    std::vector<std::thread> threads;
    std::atomic<int> started{0};
    for (auto task :
         {start_threads, load, throw_and_catch, fork_and_exec, watch_errno_and_handlers})
        threads.emplace_back([task, &started] {
            for (started++; started < 5;)
                usleep(1000);
            for (; !is_over; usleep(200))
                task();
        });
    control(strtol(argv[1], nullptr, 10));
    is_over = true;
    for (std::thread &thread : threads)
        thread.join();
    EXPECT(signal(SIGPROF, SIG_DFL) == count_signal && signal(SIGUSR1, SIG_DFL) == count_signal);
}
