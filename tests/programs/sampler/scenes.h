/* For test programs that play one of several scenes, named by their first argument. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

struct scene {
    const char *name;
    void (*play)(char **arguments);
};

/* `scenes` ends with a NULL name. */
static inline int play_scene(const struct scene *scenes, char **argv)
{
    while (scenes->name && strcmp(scenes->name, argv[1]) != 0)
        scenes++;
    EXPECT(scenes->name);
    scenes->play(argv + 2);
    return 0;
}
