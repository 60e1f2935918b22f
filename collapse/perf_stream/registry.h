/* Objects by number, for things that come and go. Numbers mostly rise, so a sorted array is quick.
 * All zeroes is an empty registry. */
#pragma once

#include "lib/base/memory.h"

struct registry_entry {
    uint32_t key;
    void *object;
};

typedef ARRAY(struct registry_entry) registry;

/* Returns nullptr if there is none. */
void *registry_find(const registry *entries, uint32_t key);

/* Replaces any object that has the key. */
void registry_put(registry *entries, uint32_t key, void *object);

/* Does nothing if another object has taken the key. */
void registry_remove(registry *entries, uint32_t key, const void *object);
