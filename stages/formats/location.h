// A place in the Mandelbrot set, from a Kalles Fraktaler .kfr file.
#pragma once

#include "stages/exact.h"
#include "stages/formats/lines.h"

typedef struct {
    const char *re, *im; // As written, for MPFR. They lie in the file's bytes.
    Complex center;
    Wide height;   // Of the view.
    double rotate; // As our options have them.
    bool flip;
    int64_t iterations, power;
} Location;

extern const InputFormat LOCATION_FORMAT;

bool location_read(Location *location, FileBytes *file, Error *error);
