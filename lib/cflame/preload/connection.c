/* Reaching cflame's socket. */
#include "lib/cflame/preload/connection.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

#include "lib/cflame/sampler/kernel.h"
#include "lib/format/preload.h"

/* A program that is ending waits for its last samples to be taken, but no longer than this. */
static const struct timeval patience = {.tv_sec = 10};

/* A daemon can outlive cflame and its folder, whose name anyone may then take. */
static bool leads_to_this_user(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

int connection_open(const char *path)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = (int)syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (syscall(SYS_connect, fd, &address, sizeof address) == 0 && leads_to_this_user(fd))
        return fd;
    kernel_close(fd);
    errno = ECONNREFUSED;
    return -1;
}

void connection_report_signal(const char *path)
{
    char marker[sizeof(struct sockaddr_un) + sizeof PRELOAD_SIGNAL_TAKEN];
    snprintf(marker, sizeof marker, "%s" PRELOAD_SIGNAL_TAKEN, path);
    kernel_close(kernel_open(marker, O_WRONLY | O_CREAT | O_EXCL));
}
