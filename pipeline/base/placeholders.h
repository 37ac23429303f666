// Paths that hold {frame}, {step} or ~.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLACE_FRAME "{frame}"
#define PLACE_STEP "{step}"

typedef struct {
    char text[PATH_MAX];
} Path;

bool path_varies(const char *pattern);
// Of the placeholder that the text begins with, or zero.
size_t placeholder_length(const char *text);
// Whether a shell would take its first folder for a home: ~/a or ~name/a.
bool path_starts_at_home(const char *path);
// What ~ stands for.
const char *home_folder(void);
// With no `step`, {step} stays. The path is cut off if it is too long, which no file system would take either.
Path path_expand(const char *pattern, int frame, const uint64_t *step);
// Cut off in the same way.
Path path_join(const char *folder, const char *name);
