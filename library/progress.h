// The line that tells how fast a run goes and how long it will take.
#pragma once

#include "pipeline/run/run.h"

typedef struct {
    double began, shown_at;
    double first_share, first_seconds; // The baseline for the speed, taken late enough to exclude resumed work.
    char text[384];
} ProgressLine;

// Returns whether line->text has been written afresh, which happens at most five times a second and not in a run's
// first half second.
bool progress_update(ProgressLine *line, const Progress *progress);
