/* Samples itself into out.perf while main calls outer, outer calls middle, and middle calls leaf.
 */
#include "../burn.h"
#include "lib/cflame/cflame.h"

CALLED void leaf(void)
{
    for (int i = 0; i < 1000000; i++)
        sink = sink * 31 + 7;
}

CALLED void middle(void)
{
    leaf();
    sink++;
}

CALLED void outer(void)
{
    while (cflame_sampler_written() < 10)
        middle();
}

int main(void)
{
    struct cflame_sampler_options options = {sizeof options, "out.perf"};
    if (cflame_sampler_start(&options) != 0)
        return 1;
    outer();
    return cflame_sampler_stop();
}
