/* Choosing the nearest colour that a terminal has. */
#include "render/terminal/ink.h"

enum {
    FIRST_OF_CUBE = 16,
    TOP_LEVEL = 5,
    WHITE = 231,
    FIRST_GREY = 232,
    GREYS = 24,
    LEAST_CHROMA = 28, /* of a colour that does not look grey */
    BRIGHTER = 8,
};

struct channels {
    int of[3]; /* red, green and blue */
    int least, most;
};

static struct channels channels_of(colour value)
{
    int red = value >> 16 & 0xff, green = value >> 8 & 0xff, blue = value & 0xff;
    return (struct channels){
        {red, green, blue}, MIN(red, MIN(green, blue)), MAX(red, MAX(green, blue))};
}

enum colour_depth colour_depth_for(int terminal_colours)
{
    const char *refusal = getenv("NO_COLOR") ?: "", *claim = getenv("COLORTERM") ?: "";
    if (*refusal || terminal_colours < 8)
        return NO_COLOURS;
    if (terminal_colours > 256 || strcmp(claim, "truecolor") == 0 || strcmp(claim, "24bit") == 0)
        return TRUE_COLOURS;
    return terminal_colours == 256 ? INDEXED_COLOURS : BASIC_COLOURS;
}

/* The cube's levels are 0, 95, 135, 175, 215 and 255. */
static int level_of(int channel)
{
    return channel < 48 ? 0 : MAX((channel - 35) / 40, 1);
}

/* Rounding each channel alone would turn one pale blue lilac and the next teal. So the outer two
 * are kept apart, and the middle one keeps its place between them. The greys are 8, 18, and so on.
 */
int indexed_colour(colour wanted)
{
    struct channels channels = channels_of(wanted);
    int lightness = (channels.least + channels.most) / 2, chroma = channels.most - channels.least;
    if (chroma < LEAST_CHROMA)
        return lightness > 245 ? WHITE : FIRST_GREY + MIN(MAX(lightness - 3, 0) / 10, GREYS - 1);
    int low = MIN(level_of(channels.least), TOP_LEVEL - 2),
        high = MAX(level_of(channels.most), low + 2);
    int index = 0;
    for (size_t i = 0; i < COUNT_OF(channels.of); i++)
        index = index * (TOP_LEVEL + 1) + low +
                ((channels.of[i] - channels.least) * (high - low) + chroma / 2) / chroma;
    return FIRST_OF_CUBE + index;
}

/* Bits 0, 1 and 2 of these colours are red, green and blue. */
int basic_colour(colour wanted)
{
    struct channels channels = channels_of(wanted);
    int lightness = (channels.least + channels.most) / 2;
    if (channels.most - channels.least < LEAST_CHROMA)
        return lightness < 128 ? 0 : 7 + (lightness > 240 ? BRIGHTER : 0);
    int index = lightness > 140 ? BRIGHTER : 0;
    for (size_t i = 0; i < COUNT_OF(channels.of); i++)
        if (3 * (channels.of[i] - channels.least) > 2 * (channels.most - channels.least) ||
            (i == 0 && channels.of[0] > channels.of[1] + LEAST_CHROMA)) /* violet is not blue */
            index |= 1 << i;
    return index;
}
