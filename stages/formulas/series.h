// The values of an option's `{formula: TEXT}`: a text of `frame` and `time`, evaluated for all frames at once.
#pragma once

#include "stages/formulas/lower.h"

typedef struct {
    Formula formula;
    Uses uses;
    bool is_color;
} Series;

// After an error, *offset is its place in the text. Call series_free in either case.
bool series_read(Series *series, const char *text, size_t *offset, Error *error);
// Computes the frames from 0 up to `count`, as Pixels in `first` if the text gives a colour, and otherwise as real
// parts in `first` and imaginary parts in `second`, which may be NULL. Returns false if memory runs out.
bool series_compute(const Series *series, RunFacts run, int count, void *first, double *second);
void series_free(Series *series);
