// Paths that hold {frame} or {step}.
#pragma once

#include "pipeline/plan/plan.h"

#include <limits.h>

typedef struct {
    char text[PATH_MAX];
} Path;

bool path_varies(const char *pattern);
// Cut off if it is too long, which no file system would take either.
Path path_expand(const char *pattern, int frame, uint64_t step);

// An output's file at a frame, within the output folder.
Path output_path(const Node *node, int frame);
// The frame at which an output may write this path, or -1.
int output_frame_of(const Plan *plan, const Node *node, const char *path);
// Refuses an output whose files would overwrite each other, or whose path asks for what there is not.
bool output_check_path(const Plan *plan, const Node *node);
