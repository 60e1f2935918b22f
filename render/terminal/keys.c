/* How far the keys scroll. */
#include "render/terminal/keys.h"

#include "lib/base/compiler.h"

enum {
    WHEEL_ROWS = 3,
    ALL_ROWS = INT32_MAX / 2,
};

int rows_for_key(int key, int page)
{
    const struct {
        int up, down, rows;
    } moves[] = {
        {PRESS_UP, PRESS_DOWN, 1},
        {WHEEL_UP, WHEEL_DOWN, WHEEL_ROWS},
        {PRESS_PAGE_UP, PRESS_PAGE_DOWN, page},
        {PRESS_HOME, PRESS_END, ALL_ROWS},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (key == moves[i].up || key == moves[i].down)
            return key == moves[i].up ? -moves[i].rows : moves[i].rows;
    return 0;
}
