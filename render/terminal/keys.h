/* What the user can do, in terms that owe nothing to curses. */
#pragma once

#define CONTROL(letter) ((letter) & 0x1f)

/* Any other key is the byte that it sends. */
enum key {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 256,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    WHEEL_UP,
    WHEEL_DOWN,
    CLICK,
    RIGHT_CLICK,
};

struct event {
    int key;
    int column, row; /* of a click */
};

/* How many rows a key moves through a list, or 0. */
int rows_for_key(int key, int page);
