// A file that is written beside its place and renamed when it is whole, so that an older one stays until then.
#pragma once

#include "stages/stage.h"

#include <limits.h>

typedef struct {
    Sink sink; // Its stream is NULL unless the draft is open.
    char path[PATH_MAX];
    char draft_path[PATH_MAX + 8];
} Draft;

// Errors go to sink.error, which the caller sets, and do not name the file.
bool draft_open(Draft *draft, const char *folder, const char *name);
bool draft_commit(Draft *draft);
// Names the file in the error, and gives false.
bool draft_blame(const Draft *draft);
// Does nothing to a draft that is not open.
void draft_discard(Draft *draft);
