// Fills outlines: finds the area of each pixel that they enclose. Each edge adds its signed area to the pixels on its
// right, in integers. So the inside is exactly full, the outside is exactly empty, and no pixel depends on which
// rectangle is filled.
#pragma once

#include "stages/option.h"

typedef struct {
    Rect rect;
    int32_t *changes; // Each pixel's signed area, minus the signed area of the pixel to its left.
    Pair pen;
} Coverage;

// Returns false if there is too little memory.
bool coverage_open(Coverage *coverage, Rect rect);
void coverage_close(Coverage *coverage);

// These draw from the pen, in pixels, and move the pen. Each contour must end where it began.
void coverage_line(Coverage *coverage, Pair to);
void coverage_quadratic(Coverage *coverage, Pair control, Pair to);
void coverage_cubic(Coverage *coverage, Pair first, Pair second, Pair to);

// Writes each pixel's coverage, from 0 to CHANNEL_MAX. Overlapping contours of one direction count once.
void coverage_finish(const Coverage *coverage, uint16_t *levels);
