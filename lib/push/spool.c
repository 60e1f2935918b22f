/* A folder of waiting requests. */
#include "lib/push/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/hash.h"
#include "lib/base/output.h"

#define SUFFIX ".push"

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

struct error *spool_init(struct spool *spool, const char *parent, const char *recipient,
                         uint64_t most_bytes)
{
    XXH128_hash_t hash = XXH3_128bits(recipient, strlen(recipient));
    spool->folder = memory_format("%s/%016" PRIx64 "%016" PRIx64 "/", parent, (uint64_t)hash.high64,
                                  (uint64_t)hash.low64);
    spool->most_bytes = most_bytes;

    make_folders(spool->folder);
    if (mkdir(spool->folder, 0700) != 0 && errno != EEXIST)
        return error_system(errno, "cannot create %s", spool->folder);
    struct stat status;
    if (stat(spool->folder, &status) != 0 || access(spool->folder, W_OK) != 0)
        return error_system(errno, "cannot use %s", spool->folder);
    if (status.st_uid != geteuid() || (status.st_mode & 022))
        return error_new("another user can write to %s", spool->folder);
    return nullptr;
}

void spool_deinit(struct spool *spool)
{
    free(spool->folder);
}

static int is_request(const struct dirent *entry)
{
    return slice_ends_with(slice_of(entry->d_name), SLICE(SUFFIX));
}

spool_listing spool_list(const struct spool *spool)
{
    spool_listing listing = {0};
    struct dirent **entries = nullptr;
    int count = scandir(spool->folder, &entries, is_request, alphasort);
    for (int i = 0; i < count; i++) {
        ARRAY_PUSH(&listing, memory_format("%s%s", spool->folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return listing;
}

void spool_listing_free(spool_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->items[i]);
    ARRAY_FREE(listing);
}

bool spool_claim(const char *path, struct claim *claim)
{
    *claim = (struct claim){path, open(path, O_RDONLY | O_CLOEXEC)};
    if (claim->fd < 0)
        return false;
    /* Its last holder may have finished with it between our open and our lock. */
    struct stat status;
    if (flock(claim->fd, LOCK_EX | LOCK_NB) == 0 && fstat(claim->fd, &status) == 0 &&
        status.st_nlink > 0) {
        claim->stored = (uint64_t)status.st_mtime * SECOND;
        claim->request.size = (size_t)status.st_size;
        claim->request.data = memory_new(claim->request.size, 1);
        if (read(claim->fd, claim->request.data, claim->request.size) == status.st_size)
            return true;
    }
    spool_release(claim, false);
    return false;
}

void spool_release(struct claim *claim, bool is_done)
{
    if (is_done)
        unlink(claim->path);
    close(claim->fd);
    buffer_deinit(&claim->request);
}

/* Keeps the newest requests that fit, and always the very newest. Returns how many it deleted. */
static size_t trim(const struct spool *spool)
{
    spool_listing listing = spool_list(spool);
    size_t dropped = 0;
    uint64_t bytes = 0;
    for (size_t i = listing.count; i-- > 0;) {
        struct stat status;
        if (stat(listing.items[i], &status) == 0)
            bytes += (uint64_t)status.st_size;
        struct claim claim;
        if (bytes > spool->most_bytes && i + 1 < listing.count &&
            spool_claim(listing.items[i], &claim)) {
            spool_release(&claim, true);
            dropped++;
        }
    }
    spool_listing_free(&listing);
    return dropped;
}

struct error *spool_add(const struct spool *spool, struct slice request, size_t *dropped)
{
    char *path = memory_format("%s%020" PRIu64 "-%08x" SUFFIX, spool->folder,
                               clock_read(CLOCK_REALTIME), arc4random());
    struct output output;
    struct error *error = output_open(&output, path, 0600);
    free(path);
    if (!error) {
        output_write(&output, request);
        error = output_commit(&output);
    }
    *dropped = trim(spool);
    return error;
}
