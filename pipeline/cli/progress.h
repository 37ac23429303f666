// One line on the terminal that tells how far a run is, how fast it goes and how long it will take.
#pragma once

#include "pipeline/run/run.h"

typedef struct {

    double began, shown_at;
    double first_share, first_seconds; // The pace is taken from here, once all that was resumed has been counted.
} ProgressLine;

// A run that is over in a moment shows nothing.
void progress_show(ProgressLine *line, const Progress *progress);
void progress_clear(ProgressLine *line);
