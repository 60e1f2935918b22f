/* The views that are only text: help, and a program's output. */
#pragma once

#include "render/terminal/flame.h"

/* Draws from line `scroll` on, and returns the scroll that it could honour. */
int help_draw(bool is_live, int scroll, struct canvas *canvas, struct area area);

/* Draws the end of `output`, less `scroll` lines, and returns the scroll that it could honour. */
int output_draw(struct slice output, int scroll, struct canvas *canvas, struct area area);
