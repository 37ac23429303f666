// A place in the Mandelbrot set, from a Kalles Fraktaler .kfr file.
#pragma once

#include "stages/exact.h"
#include "stages/formats/lines.h"

typedef struct {
    Lines lines;         // Holds the text.
    const char *re, *im; // As written, for MPFR.
    Complex center;
    Wide height;   // Of the view.
    double rotate; // As our options have them.
    bool flip;
    int64_t iterations, power;
} Location;

// The location must be closed whether or not this succeeds.
bool location_read(Location *location, const char *path, Error *error);
void location_close(Location *location);
