/* A library to load and unload. -DWORKER=NAME names the function that does its work. */
#include "../burn.h"

#ifndef WORKER
#define WORKER worker
#endif

CALLED void WORKER(int microseconds_to_burn)
{
    burn(microseconds_to_burn);
}

void plugin_run(int microseconds_to_burn);
void plugin_run(int microseconds_to_burn)
{
    WORKER(microseconds_to_burn);
    sink++;
}
