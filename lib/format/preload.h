/* What cflame and the library that it preloads agree on. Needs only libc.
 *
 * cflame listens on a Unix socket in a folder that only its user can enter. Each process connects,
 * and writes a stream in perf's pipe layout. */
#pragma once

/* In the environment. */
#define PRELOAD_SOCKET "CFLAME_PRELOAD_SOCKET"
#define PRELOAD_RECORDER "CFLAME_PRELOAD_RECORDER" /* its PID */
#define PRELOAD_FREQUENCY "CFLAME_PRELOAD_FREQUENCY"
#define PRELOAD_STACK_SIZE "CFLAME_PRELOAD_STACK_SIZE"

/* A process whose program takes the sampler's signal creates the socket's path with this added. */
#define PRELOAD_SIGNAL_TAKEN ".signal-taken"
