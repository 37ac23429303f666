// How long a view of a fractal will take, from a sample of its orbits.
#pragma once

#include "kernels/fractals/escape.h"
#include "stages/stage.h"

typedef enum { METHOD_VECTORS, METHOD_FORMULA, METHOD_DEEP } Method;

// `escape` has no fields. Unless doubles can tell its pixels apart, the length of its orbits is a guess.
Cost escape_cost(const Escape *escape, Method method, bool with_distance, bool doubles_suffice);
