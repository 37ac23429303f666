// What the page is told about a scene, beside its picture.
#pragma once

#include "library/preview/scene.h"

// controls.c: the options and their values, for the top-level settings and then for each stage.
json_t *describe_controls(Scene *scene);

// views.c: the explorer's answer about the stages of the picture that have a view. `cancel` may be NULL.
// Returns NULL after an error.
json_t *describe_views(Scene *scene, Explorer explorer, const Cancel *cancel);

// export.c: a config, and a shell command, that render the same picture.
const char *export_config(Scene *scene);
const char *export_command(Scene *scene);
