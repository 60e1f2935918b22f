/* The threads that name sites. */
#include "collapse/perf_stream/namer.h"

#include "collapse/perf_stream/naming.h"

void namer_init(struct namer *namer, unsigned most_threads, bool show_addresses)
{
    *namer = (struct namer){.most_threads = most_threads, .show_addresses = show_addresses};
    pthread_mutex_init(&namer->lock, NULL);
    pthread_cond_init(&namer->has_work, NULL);
    pthread_cond_init(&namer->made_progress, NULL);
}

void namer_deinit(struct namer *namer)
{
    pthread_mutex_lock(&namer->lock);
    namer->is_stopping = true;
    pthread_cond_broadcast(&namer->has_work);
    pthread_mutex_unlock(&namer->lock);
    for (size_t i = 0; i < namer->threads.count; i++)
        pthread_join(namer->threads.items[i], NULL);
    ARRAY_FREE(&namer->threads);
    ARRAY_FREE(&namer->waiting);
    pthread_cond_destroy(&namer->made_progress);
    pthread_cond_destroy(&namer->has_work);
    pthread_mutex_destroy(&namer->lock);
}

/* Called with the lock held, which it lets go of meanwhile. */
static void name_next_image(struct namer *namer)
{
    struct image *image = namer->waiting.items[--namer->waiting.count];
    namer->busy++;
    do {
        site_list sites = image->unnamed;
        image->unnamed = (site_list){0};
        pthread_mutex_unlock(&namer->lock);
        naming_name_sites(image, &sites, namer->show_addresses);
        ARRAY_FREE(&sites);
        pthread_mutex_lock(&namer->lock);
    } while (image->unnamed.count && !namer->is_stopping);
    image->is_scheduled = false;
    namer->busy--;
    pthread_cond_signal(&namer->made_progress);
}

static void *work(void *argument)
{
    struct namer *namer = argument;
    pthread_mutex_lock(&namer->lock);
    while (!namer->is_stopping) {
        if (namer->waiting.count)
            name_next_image(namer);
        else
            pthread_cond_wait(&namer->has_work, &namer->lock);
    }
    pthread_mutex_unlock(&namer->lock);
    return NULL;
}

/* If no thread can be started, the work waits for namer_finish(). */
static void schedule(struct namer *namer, struct image *image)
{
    if (image->is_scheduled)
        return;
    image->is_scheduled = true;
    ARRAY_PUSH(&namer->waiting, image);
    pthread_cond_signal(&namer->has_work);
    if (namer->threads.count < MIN(namer->most_threads, namer->busy + namer->waiting.count)) {
        pthread_t thread;
        struct error *error = worker_start(&thread, work, namer);
        if (!error)
            ARRAY_PUSH(&namer->threads, thread);
        error_free(error);
    }
}

void namer_prepare(struct namer *namer, struct image *image)
{
    pthread_mutex_lock(&namer->lock);
    schedule(namer, image);
    pthread_mutex_unlock(&namer->lock);
}

void namer_submit(struct namer *namer, struct site *const *sites, size_t count)
{
    pthread_mutex_lock(&namer->lock);
    for (size_t i = 0; i < count; i++) {
        if (!sites[i]->frames) {
            ARRAY_PUSH(&sites[i]->image->unnamed, sites[i]);
            schedule(namer, sites[i]->image);
        }
    }
    pthread_mutex_unlock(&namer->lock);
}

void namer_finish(struct namer *namer)
{
    pthread_mutex_lock(&namer->lock);
    while (namer->waiting.count || namer->busy) {
        if (namer->waiting.count)
            name_next_image(namer);
        else
            pthread_cond_wait(&namer->made_progress, &namer->lock);
    }
    pthread_mutex_unlock(&namer->lock);
}
