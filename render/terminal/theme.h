/* The look of everything that is not a frame's own colour. It must read well on both light and dark
 * terminals, so text is coloured only together with its background. */
#pragma once

#include "render/terminal/canvas.h"

#define PLAIN ((struct style){0})
#define STRONG ((struct style){.emphasis = BOLD})
#define QUIET ((struct style){.emphasis = FAINT})

/* The selection, and the open tab. */
#define CHOSEN ((struct style){0xffffff, 0x6d28d9, BOLD, INVERSE})

#define NAMESAKE ((struct style){LABEL_COLOUR, 0xc4a5fd, 0, INVERSE | BOLD})
#define MATCHING ((struct style){LABEL_COLOUR, 0xff7ae6, 0, INVERSE | BOLD | UNDERLINED})
#define OUTSIDE_ZOOM ((struct style){0xd6d3d1, 0x57534e, 0, INVERSE | FAINT})

#define BADGE(fill) ((struct style){LABEL_COLOUR, fill, BOLD, INVERSE})
#define GOOD BADGE(0x7ddc7a)
#define NOTABLE BADGE(0xf7d05e)
#define BAD BADGE(0xff7a70)
#define COLD BADGE(0x8fd3f8)
