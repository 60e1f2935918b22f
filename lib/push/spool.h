/* Requests that wait on disk for a server: a file each, named so that the oldest sorts first.
 *
 * Each recipient has a folder of its own, so nothing goes where it was not meant to. The
 * files hold no credentials and only their owner can read them. Any number of threads and processes
 * may share a spool. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct spool {
    char *folder;
    uint64_t most_bytes;
};

/* Creates the folder for this recipient under `parent`, if need be. */
[[nodiscard]] struct error *spool_init(struct spool *spool, const char *parent,
                                       const char *recipient, uint64_t most_bytes);
void spool_deinit(struct spool *spool);

/* Stores a request. `*dropped` is how many of the oldest were deleted to stay within the size. */
[[nodiscard]] struct error *spool_add(const struct spool *spool, struct slice request,
                                      size_t *dropped);

/* The paths of what waits, oldest first. */
typedef ARRAY(char *) spool_listing;

spool_listing spool_list(const struct spool *spool);
void spool_listing_free(spool_listing *listing);

/* A request that nobody else will send or drop until it is released. */
struct claim {
    const char *path;
    int fd;
    struct buffer request;
    uint64_t stored; /* nanoseconds since 1970 */
};

/* Returns false if the request is gone, or somebody else has it. `path` must outlive the claim. */
bool spool_claim(const char *path, struct claim *claim);

/* With `is_done`, the request leaves the spool. */
void spool_release(struct claim *claim, bool is_done);
