// Builds complex arithmetic from the real terms of a graph. A part that is known to be zero is the term ZERO, and
// operations on it are left out.
#pragma once

#include "kernels/code/graph.h"

// A complex value: the numbers of the terms for its real and imaginary parts.
typedef struct {
    int re, im;
} ComplexTerms;

// Returns the constant number + low. Only double-double arithmetic keeps `low`.
int terms_long_constant(Graph *graph, double number, double low);
// Returns whether the term is a constant. If so, *number is its leading double.
bool terms_is_constant(const Graph *graph, int term, double *number);
// Returns whether the term is a constant that a double holds exactly. If so, *number is its value.
bool terms_is_double(const Graph *graph, int term, double *number);
int terms_negate(Graph *graph, int a);
int terms_add(Graph *graph, int a, int b);
int terms_subtract(Graph *graph, int a, int b);
int terms_multiply(Graph *graph, int a, int b);
int terms_multiply_add(Graph *graph, int a, int b, int c);
int terms_divide(Graph *graph, int a, int b);
int terms_select(Graph *graph, int mask, int yes, int no);
// Returns `a` as an output stores it: -0 becomes +0, and any value that is not finite becomes +infinity.
int terms_result(Graph *graph, int a);

static inline ComplexTerms parts_real(int re) {
    return (ComplexTerms){re, ZERO};
}

// Returns both results of a function of elementary.h.
ComplexTerms parts_call(Graph *graph, Function function, int a, int b, int c);
ComplexTerms parts_negate(Graph *graph, ComplexTerms z);
ComplexTerms parts_add(Graph *graph, ComplexTerms a, ComplexTerms b);
ComplexTerms parts_subtract(Graph *graph, ComplexTerms a, ComplexTerms b);
// a * b + c, fused.
ComplexTerms parts_multiply_add(Graph *graph, ComplexTerms a, ComplexTerms b, ComplexTerms c);
ComplexTerms parts_divide(Graph *graph, ComplexTerms a, ComplexTerms b);
ComplexTerms parts_power(Graph *graph, ComplexTerms a, ComplexTerms b);
// Returns |z * scale|^2, or |z|^2 if `scale` is ZERO.
int parts_norm(Graph *graph, ComplexTerms z, int scale);
int parts_abs(Graph *graph, ComplexTerms z);
int parts_arg(Graph *graph, ComplexTerms z);
ComplexTerms parts_sqrt(Graph *graph, ComplexTerms z);
ComplexTerms parts_exp(Graph *graph, ComplexTerms z);
ComplexTerms parts_log(Graph *graph, ComplexTerms z);
ComplexTerms parts_sinh(Graph *graph, ComplexTerms z);
ComplexTerms parts_cosh(Graph *graph, ComplexTerms z);
ComplexTerms parts_tanh(Graph *graph, ComplexTerms z);
ComplexTerms parts_sin(Graph *graph, ComplexTerms z);
ComplexTerms parts_cos(Graph *graph, ComplexTerms z);
ComplexTerms parts_tan(Graph *graph, ComplexTerms z);
ComplexTerms parts_asin(Graph *graph, ComplexTerms z);
ComplexTerms parts_acos(Graph *graph, ComplexTerms z);
ComplexTerms parts_atan(Graph *graph, ComplexTerms z);
