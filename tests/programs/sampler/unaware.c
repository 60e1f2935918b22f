/* unaware SCENE [ARGUMENT...] does what could upset a sampler that was preloaded into it. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"
#include "scenes.h"

CALLED void *work(void *unused)
{
    burn(200000);
    return unused;
}

CALLED void *brief_work(void *unused)
{
    burn(12000);
    return unused;
}

static void masked_threads(char **arguments)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (int i = 0; i < 25; i++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, nullptr, brief_work, arguments) == 0);
        pthread_join(thread, nullptr);
    }
}

static void daemonise(char **arguments)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    usleep(100000);
    work(arguments);
    EXPECT(open("/dev/null", O_RDONLY) == 3);
    _exit(0);
}

static void *work_and_print(void *unused)
{
    work(unused);
    printf("left in the buffer");
    return unused;
}

static void end_main_thread(char **arguments)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, nullptr, work_and_print, arguments) == 0);
    pthread_exit(nullptr);
}

static void be_alone(char **arguments)
{
    EXPECT(unshare(CLONE_THREAD) == 0 || errno == EPERM); /* EINVAL if there is another thread */
    work(arguments);
}

static void drop_privileges(char **arguments)
{
    if (fork() > 0) {
        wait(nullptr);
        return;
    }
    EXPECT(setgid(1) == 0 && setuid(1) == 0);
    EXPECT(setuid(0) != 0); /* as careful programs check */
    work(arguments);
}

static void small_signal_stack(char **arguments)
{
    use_signal_stack(SMALLEST_SIGNAL_STACK);
    work(arguments);
}

static void plugins(char **paths)
{
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        ((void (*)(int))dlsym(library, "plugin_run"))(150000);
        dlclose(library);
    }
}

static void own_handler(int number)
{
    _Exit(number); /* nobody here sends it */
}

static void take_signal(char **arguments)
{
    signal(SIGURG, own_handler);
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGURG);
    sigprocmask(SIG_BLOCK, &mask, nullptr);
    EXPECT(sigprocmask(SIG_UNBLOCK, &mask, &mask) == 0 && sigismember(&mask, SIGURG));
    work(arguments);
    EXPECT(signal(SIGURG, own_handler) == own_handler);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"masked-threads", masked_threads},
        {"daemon", daemonise},
        {"end-main-thread", end_main_thread},
        {"drop-privileges", drop_privileges},
        {"alone", be_alone},
        {"small-signal-stack", small_signal_stack},
        {"plugins", plugins},
        {"take-signal", take_signal},
        {nullptr},
    };
    EXPECT(argc > 1);
    return play_scene(scenes, argv);
}
