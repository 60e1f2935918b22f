/* Keeping the stream's idea of this process's code up to date. Only the writer thread uses it.
 *
 * Changes are seen after the fact, so a new mapping is dated back to cover the samples that wait.
 * But if a library was unloaded meanwhile, there is no telling whose an address was, and those
 * samples get no name from anything that came or went. */
#pragma once

#include <stdint.h>

/* For a new stream, which knows of no mappings. */
void maps_forget(void);

bool maps_cover(uint64_t address);

/* Says whether they seem to have changed, and another look would still cost under 0.5% of a core.
 */
bool maps_are_due(uint64_t now);

/* Writes records for what has changed. The waiting samples were taken after `since`. */
void maps_update(uint64_t since, bool any_unloaded);
