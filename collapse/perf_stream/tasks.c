/* Following forks, execs and exits. */
#include "collapse/perf_stream/tasks.h"

#include "lib/base/clock.h"

#define EXIT_GRACE (2 * SECOND)

static struct process *process_new(struct tasks *tasks, int32_t pid)
{
    struct process *process = memory_zeroed(1, sizeof *process);
    process->pid = pid;
    registry_put(&tasks->processes, (uint32_t)pid, process);
    return process;
}

static void process_forget_code(struct process *process)
{
    maps_clear(&process->code);
    image_release(process->jit);
    process->jit = nullptr;
    process->generates_code = false;
    process->runtime = RUNTIME_NONE;
}

static void thread_free(struct tasks *tasks, struct thread *thread)
{
    struct process *process = thread->process;
    if (--process->threads == 0) {
        registry_remove(&tasks->processes, (uint32_t)process->pid, process);
        process_forget_code(process);
        free(process);
    }
    buffer_deinit(&thread->deferred);
    free(thread);
}

static struct thread *thread_new(struct tasks *tasks, struct process *process, int32_t tid)
{
    struct thread *thread = memory_zeroed(1, sizeof *thread);
    thread->identity = (struct thread_identity){process->pid, tid};
    snprintf(thread->identity.name, sizeof thread->identity.name, tid ? ":%d" : "swapper", tid);
    thread->process = process;
    process->threads++;

    struct thread *earlier = registry_find(&tasks->threads, (uint32_t)tid);
    if (earlier)
        thread_free(tasks, earlier);
    registry_put(&tasks->threads, (uint32_t)tid, thread);
    return thread;
}

void tasks_deinit(struct tasks *tasks)
{
    for (size_t i = tasks->threads.count; i > 0; i--)
        thread_free(tasks, tasks->threads.items[i - 1].object);
    ARRAY_FREE(&tasks->threads);
    ARRAY_FREE(&tasks->processes);
}

static struct process *process_of(struct tasks *tasks, int32_t pid)
{
    return registry_find(&tasks->processes, (uint32_t)pid) ?: process_new(tasks, pid);
}

struct thread *tasks_thread(struct tasks *tasks, struct perf_task task)
{
    struct thread *thread = registry_find(&tasks->threads, (uint32_t)task.tid);
    if (thread && (thread->identity.pid == task.pid || task.pid == -1))
        return thread;
    return thread_new(tasks, process_of(tasks, task.pid), task.tid);
}

struct thread *tasks_fork(struct tasks *tasks, const struct perf_fork *fork, bool copy_maps)
{
    struct thread *parent = registry_find(&tasks->threads, (uint32_t)fork->parent_tid);
    struct thread_identity inherited = parent ? parent->identity : (struct thread_identity){0};

    struct process *process;
    if (fork->pid != fork->tid || !copy_maps) {
        process = process_of(tasks, fork->pid);
    } else {
        const struct process *from = registry_find(&tasks->processes, (uint32_t)fork->parent_pid);
        process = process_new(tasks, fork->pid);
        process->born = fork->time;
        if (from) {
            maps_copy(&process->code, &from->code);
            process->generates_code = from->generates_code;
            process->runtime = from->runtime;
        }
    }
    struct thread *thread = thread_new(tasks, process, fork->tid);
    if (parent)
        thread_rename(thread, slice_of(inherited.name));
    return thread;
}

void tasks_exit(struct tasks *tasks, struct thread *thread, uint64_t time)
{
    thread->has_exited = true;
    thread->exit_time = time;
    if (time < tasks->swept || time - tasks->swept < EXIT_GRACE)
        return;

    size_t kept = 0;
    for (size_t i = 0; i < tasks->threads.count; i++) {
        struct thread *other = tasks->threads.items[i].object;
        if (other->has_exited && other->exit_time < tasks->swept)
            thread_free(tasks, other);
        else
            tasks->threads.items[kept++] = tasks->threads.items[i];
    }
    tasks->threads.count = kept;
    tasks->swept = time;
}

void thread_rename(struct thread *thread, struct slice name)
{
    char *room = thread->identity.name;
    memset(room, 0, sizeof thread->identity.name);
    memcpy(room, name.data, MIN(name.size, sizeof thread->identity.name - 1));
}

void thread_exec(struct thread *thread, uint64_t time)
{
    /* Any thread that calls exec takes the place of the first, which has just exited. */
    thread->has_exited = false;
    process_forget_code(thread->process);
    thread->process->born = time;
}
