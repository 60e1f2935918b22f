/* The threads that name sites. */
#include "collapse/perf_stream/naming_pool.h"

#include "collapse/perf_stream/naming.h"

void naming_pool_init(struct naming_pool *pool, unsigned most_threads, bool show_addresses)
{
    *pool = (struct naming_pool){.most_threads = most_threads, .show_addresses = show_addresses};
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->has_work, nullptr);
    pthread_cond_init(&pool->made_progress, nullptr);
}

void naming_pool_deinit(struct naming_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->threads.count; i++)
        pthread_join(pool->threads.items[i], nullptr);
    ARRAY_FREE(&pool->threads);
    ARRAY_FREE(&pool->waiting);
    pthread_cond_destroy(&pool->made_progress);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
}

/* Called with the lock held, which it lets go of meanwhile. */
static void name_next_image(struct naming_pool *pool)
{
    struct image *image = pool->waiting.items[--pool->waiting.count];
    pool->busy++;
    do {
        site_list sites = image->unnamed;
        image->unnamed = (site_list){0};
        pthread_mutex_unlock(&pool->lock);
        naming_name_sites(image, &sites, pool->show_addresses);
        ARRAY_FREE(&sites);
        pthread_mutex_lock(&pool->lock);
    } while (image->unnamed.count && !pool->is_stopping);
    image->is_scheduled = false;
    pool->busy--;
    pthread_cond_signal(&pool->made_progress);
}

static void *work(void *argument)
{
    struct naming_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        if (pool->waiting.count)
            name_next_image(pool);
        else
            pthread_cond_wait(&pool->has_work, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

/* If no thread can be started, the work waits for naming_pool_finish(). */
static void schedule(struct naming_pool *pool, struct image *image)
{
    if (image->is_scheduled)
        return;
    image->is_scheduled = true;
    ARRAY_PUSH(&pool->waiting, image);
    pthread_cond_signal(&pool->has_work);
    if (pool->threads.count < MIN(pool->most_threads, pool->busy + pool->waiting.count)) {
        pthread_t thread;
        struct error *error = worker_start(&thread, work, pool);
        if (!error)
            ARRAY_PUSH(&pool->threads, thread);
        error_free(error);
    }
}

void naming_pool_prepare(struct naming_pool *pool, struct image *image)
{
    pthread_mutex_lock(&pool->lock);
    schedule(pool, image);
    pthread_mutex_unlock(&pool->lock);
}

void naming_pool_submit(struct naming_pool *pool, struct site *const *sites, size_t count)
{
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < count; i++) {
        if (!sites[i]->frames) {
            ARRAY_PUSH(&sites[i]->image->unnamed, sites[i]);
            schedule(pool, sites[i]->image);
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

void naming_pool_finish(struct naming_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->waiting.count || pool->busy) {
        if (pool->waiting.count)
            name_next_image(pool);
        else
            pthread_cond_wait(&pool->made_progress, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}
