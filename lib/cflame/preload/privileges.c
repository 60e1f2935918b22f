/* Hooks for the libc calls that the sampler's own thread would make fail. */
#include <errno.h>

#include "lib/cflame/preload/originals.h"
#include "lib/cflame/sampler/sampler.h"

/* libc declares these with parameter names that are reserved to it.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */

/* ---- Namespaces, some of which only a process of one thread may enter ---- */

struct namespace_call {
    int fd, flags, error;
};

static void call_unshare(void *context)
{
    struct namespace_call *call = context;
    call->error = original()->unshare(call->flags) ? errno : 0;
}

static void call_setns(void *context)
{
    struct namespace_call *call = context;
    call->error = original()->setns(call->fd, call->flags) ? errno : 0;
}

static int call_alone(void (*action)(void *), struct namespace_call call)
{
    sampler_without_writer(action, &call);
    errno = call.error ?: errno;
    return call.error ? -1 : 0;
}

int unshare(int flags)
{
    return call_alone(call_unshare, (struct namespace_call){.flags = flags});
}

int setns(int fd, int type)
{
    return call_alone(call_setns, (struct namespace_call){fd, type});
}

/* ---- Users and groups ---- */

/* libc makes these calls in every thread, and aborts if they fail in only some. The writer must
 * also connect while the process still may. */
#define WITH_MATCHING_WRITER(name, parameters, arguments)                                          \
    int name parameters                                                                            \
    {                                                                                              \
        sampler_match_writer();                                                                    \
        return original()->name arguments;                                                         \
    }

WITH_MATCHING_WRITER(setuid, (uid_t user), (user))
WITH_MATCHING_WRITER(seteuid, (uid_t user), (user))
WITH_MATCHING_WRITER(setreuid, (uid_t real, uid_t effective), (real, effective))
WITH_MATCHING_WRITER(setresuid, (uid_t real, uid_t effective, uid_t saved),
                     (real, effective, saved))
WITH_MATCHING_WRITER(setgid, (gid_t group), (group))
WITH_MATCHING_WRITER(setegid, (gid_t group), (group))
WITH_MATCHING_WRITER(setregid, (gid_t real, gid_t effective), (real, effective))
WITH_MATCHING_WRITER(setresgid, (gid_t real, gid_t effective, gid_t saved),
                     (real, effective, saved))
WITH_MATCHING_WRITER(setgroups, (size_t count, const gid_t *groups), (count, groups))
WITH_MATCHING_WRITER(initgroups, (const char *user, gid_t group), (user, group))

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
