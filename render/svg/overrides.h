/* The two files with which FlameGraph's users change how named functions look. */
#pragma once

#include "render/svg/scene.h"

/* Applies the --nameattr file and ./palette.map, if the options ask, and adds the scene's new names
 * to the map. */
[[nodiscard]] struct error *overrides_apply(struct scene *scene);
