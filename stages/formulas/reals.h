// Builds the language's functions of real numbers from the terms of a graph.
#pragma once

#include "stages/formulas/syntax.h"
#include "stages/formulas/terms.h"

// Applies `floor`, `min`, `max`, or one of the functions from `ceil` to `smoothstep`.
int reals_apply(Graph *graph, NodeKind function, int a, int b, int c);
// Returns a Gaussian number, given two that are even from 0 up to 1.
int reals_normal(Graph *graph, int first, int second);
int reals_luma(Graph *graph, const int *channels);
// Replaces a lightness, a chroma and a hue in degrees by the stored red, green and blue of that colour.
void reals_oklch(Graph *graph, int *channels);
