// Paths that hold {frame} or {step}.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define PLACE_FRAME "{frame}"
#define PLACE_STEP "{step}"

typedef struct {
    char text[PATH_MAX];
} Path;

bool path_varies(const char *pattern);
// With no `step`, {step} stays. The path is cut off if it is too long, which no file system would take either.
Path path_expand(const char *pattern, int frame, const uint64_t *step);
// Cut off in the same way.
Path path_join(const char *folder, const char *name);
