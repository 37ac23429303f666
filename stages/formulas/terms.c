#include "stages/formulas/terms.h"

int terms_long_constant(Graph *graph, double number, double low) {
    const bool keeps_low = graph->precision == GRAPH_DOUBLE_DOUBLE && low != 0;
    return graph_add(graph, (Term){OP_CONSTANT, .constant = number, .low = keeps_low ? low : 0});
}

bool terms_is_constant(const Graph *graph, int term, double *number) {
    *number = graph_term(graph, term)->constant;
    return graph_term(graph, term)->operation == OP_CONSTANT;
}

bool terms_is_double(const Graph *graph, int term, double *number) {
    return terms_is_constant(graph, term, number) && graph_term(graph, term)->low == 0;
}

int terms_negate(Graph *graph, int a) {
    double number = 0;
    if (terms_is_constant(graph, a, &number)) {
        return number == 0 ? a : terms_long_constant(graph, -number, -graph_term(graph, a)->low);
    }
    return graph_term(graph, a)->operation == OP_NEGATE ? graph_term(graph, a)->operands[0]
                                                        : GRAPH_ADD(graph, NEGATE, a);
}

int terms_select(Graph *graph, int mask, int yes, int no) {
    return yes == no ? yes : GRAPH_ADD(graph, SELECT, mask, yes, no);
}

static int without_negative_zero(Graph *graph, int a) {
    return terms_is_constant(graph, a, &(double){0}) ? a : GRAPH_ADD(graph, ADD, a, ZERO);
}

int terms_result(Graph *graph, int a) {
    const int infinity = graph_constant(graph, (double)INFINITY);
    const int size = GRAPH_ADD(graph, ABS, a);
    const int is_finite = GRAPH_ADD(graph, LESS, size, infinity);
    return terms_select(graph, is_finite, without_negative_zero(graph, a), infinity);
}

int terms_add(Graph *graph, int a, int b) {
    return a == ZERO ? b : b == ZERO ? a : GRAPH_ADD(graph, ADD, a, b);
}

int terms_subtract(Graph *graph, int a, int b) {
    return b == ZERO ? a : a == ZERO ? terms_negate(graph, b) : GRAPH_ADD(graph, SUBTRACT, a, b);
}

static bool is_one(const Graph *graph, int a) {
    double number = 0;
    return terms_is_double(graph, a, &number) && number == 1;
}

int terms_multiply_add(Graph *graph, int a, int b, int c) {
    if (a == ZERO || b == ZERO) {
        return c;
    }
    if (is_one(graph, a) || is_one(graph, b)) {
        return terms_add(graph, is_one(graph, a) ? b : a, c);
    }
    return c == ZERO ? GRAPH_ADD(graph, MULTIPLY, a, b) : GRAPH_ADD(graph, FMA, a, b, c);
}

int terms_multiply(Graph *graph, int a, int b) {
    return terms_multiply_add(graph, a, b, ZERO);
}

int terms_divide(Graph *graph, int a, int b) {
    return a == ZERO ? ZERO : GRAPH_ADD(graph, DIVIDE, a, b);
}

static ComplexTerms both_results(int term) {
    return (ComplexTerms){term, graph_result(term, 1)};
}

ComplexTerms parts_call(Graph *graph, Function function, int a, int b, int c) {
    const Operation call = graph->precision == GRAPH_ALL_SINGLE ? OP_FLOAT_CALL : OP_CALL;
    return both_results(graph_add(graph, (Term){call, (int)function, .operands = {a, b, c}}));
}

ComplexTerms parts_negate(Graph *graph, ComplexTerms z) {
    const int re = terms_negate(graph, z.re);
    return (ComplexTerms){re, terms_negate(graph, z.im)};
}

ComplexTerms parts_add(Graph *graph, ComplexTerms a, ComplexTerms b) {
    const int re = terms_add(graph, a.re, b.re);
    return (ComplexTerms){re, terms_add(graph, a.im, b.im)};
}

ComplexTerms parts_subtract(Graph *graph, ComplexTerms a, ComplexTerms b) {
    const int re = terms_subtract(graph, a.re, b.re);
    return (ComplexTerms){re, terms_subtract(graph, a.im, b.im)};
}

ComplexTerms parts_multiply_add(Graph *graph, ComplexTerms a, ComplexTerms b, ComplexTerms c) {
    if (a.re != ZERO && a.im != ZERO && b.re != ZERO && b.im != ZERO) {
        return both_results(a.re == b.re && a.im == b.im
                                ? GRAPH_ADD(graph, SQUARE_ADD, a.re, a.im, c.re, c.im)
                                : GRAPH_ADD(graph, MULTIPLY_ADD, a.re, a.im, b.re, b.im, c.re, c.im));
    }
    const int minus_im = terms_negate(graph, a.im);
    const int re = terms_multiply_add(graph, minus_im, b.im, terms_multiply_add(graph, a.re, b.re, c.re));
    return (ComplexTerms){re, terms_multiply_add(graph, a.im, b.re, terms_multiply_add(graph, a.re, b.im, c.im))};
}

static ComplexTerms scaled(Graph *graph, ComplexTerms z, int scale) {
    return parts_multiply_add(graph, z, parts_real(scale), parts_real(ZERO));
}

int parts_norm(Graph *graph, ComplexTerms z, int scale) {
    z = scale == ZERO ? z : scaled(graph, z, scale);
    return z.im == ZERO ? terms_multiply(graph, z.re, z.re) : GRAPH_ADD(graph, NORM, z.re, z.im);
}

// A complex divisor is scaled first, so that its norm neither overflows nor underflows.
ComplexTerms parts_divide(Graph *graph, ComplexTerms a, ComplexTerms b) {
    if (b.im == ZERO) {
        const int divisor = without_negative_zero(graph, b.re);
        const int re = GRAPH_ADD(graph, DIVIDE, a.re, divisor);
        return (ComplexTerms){re, terms_divide(graph, a.im, divisor)};
    }
    const int scale = GRAPH_ADD(graph, UNIT, b.re, b.im);
    const ComplexTerms conjugate = scaled(graph, (ComplexTerms){b.re, terms_negate(graph, b.im)}, scale);
    const ComplexTerms product = parts_multiply_add(graph, a, conjugate, parts_real(ZERO));
    const int norm = parts_norm(graph, conjugate, ZERO);
    const int re = GRAPH_ADD(graph, DIVIDE, product.re, norm);
    return scaled(graph, (ComplexTerms){re, terms_divide(graph, product.im, norm)}, scale);
}

int parts_abs(Graph *graph, ComplexTerms z) {
    if (z.re == ZERO || z.im == ZERO) {
        return GRAPH_ADD(graph, ABS, z.re == ZERO ? z.im : z.re);
    }
    const int scale = GRAPH_ADD(graph, UNIT, z.re, z.im);
    const int root = GRAPH_ADD(graph, SQRT, parts_norm(graph, z, scale));
    return terms_multiply(graph, root, GRAPH_ADD(graph, UNIT, scale, scale));
}

static bool is_positive(const Graph *graph, ComplexTerms z) {
    return z.im == ZERO && graph->entries[z.re].is_positive;
}

int parts_arg(Graph *graph, ComplexTerms z) {
    if (z.im != ZERO) {
        return parts_call(graph, FUNCTION_arg, z.re, z.im, ZERO).re;
    }
    const int is_negative = GRAPH_ADD(graph, LESS, z.re, ZERO);
    return is_positive(graph, z) ? ZERO : terms_select(graph, is_negative, graph_constant(graph, REAL_PI), ZERO);
}

ComplexTerms parts_sqrt(Graph *graph, ComplexTerms z) {
    if (is_positive(graph, z)) {
        return parts_real(GRAPH_ADD(graph, SQRT, z.re));
    }
    if (z.im != ZERO) {
        return parts_call(graph, FUNCTION_sqrt, z.re, z.im, ZERO);
    }
    const int root = GRAPH_ADD(graph, SQRT, parts_abs(graph, z));
    const int is_negative = GRAPH_ADD(graph, LESS, z.re, ZERO);
    const int re = terms_select(graph, is_negative, ZERO, root);
    return (ComplexTerms){re, terms_select(graph, is_negative, root, ZERO)};
}

// Returns cos(angle) + i sin(angle).
static ComplexTerms cis(Graph *graph, int angle) {
    return angle == ZERO ? parts_real(graph_constant(graph, 1)) : parts_call(graph, FUNCTION_cis, angle, ZERO, ZERO);
}

// Calls a function whose two results are proportional to the two `factors`, so that a ZERO factor gives a ZERO result.
static ComplexTerms call_times(Graph *graph, Function function, int a, ComplexTerms factors) {
    const ComplexTerms results = parts_call(graph, function, a, factors.re, factors.im);
    return (ComplexTerms){factors.re == ZERO ? ZERO : results.re, factors.im == ZERO ? ZERO : results.im};
}

static ComplexTerms swapped(ComplexTerms z) {
    return (ComplexTerms){z.im, z.re};
}

ComplexTerms parts_exp(Graph *graph, ComplexTerms z) {
    return z.re == ZERO ? cis(graph, z.im) : call_times(graph, FUNCTION_exp, z.re, cis(graph, z.im));
}

ComplexTerms parts_log(Graph *graph, ComplexTerms z) {
    const int re = parts_call(graph, FUNCTION_log, z.re, z.im, ZERO).re;
    return (ComplexTerms){re, parts_arg(graph, z)};
}

static ComplexTerms parts_select(Graph *graph, int mask, ComplexTerms yes, ComplexTerms no) {
    const int re = terms_select(graph, mask, yes.re, no.re);
    return (ComplexTerms){re, terms_select(graph, mask, yes.im, no.im)};
}

// Returns a mask that is true where `mask` is and `imaginary` is zero.
static int and_is_real(Graph *graph, int mask, int imaginary) {
    return imaginary == ZERO ? mask : GRAPH_ADD(graph, AND, mask, GRAPH_ADD(graph, EQUAL, imaginary, ZERO));
}

static int is_zero(Graph *graph, ComplexTerms z) {
    return and_is_real(graph, GRAPH_ADD(graph, EQUAL, z.re, ZERO), z.im);
}

// Returns the value of base^exponent for a base of zero: what multiplying out would give for a whole exponent, and
// otherwise 0. These terms do not read the base, so for a parameter they are computed once and not in every step.
static ComplexTerms power_of_zero(Graph *graph, ComplexTerms base, ComplexTerms exponent) {
    const ComplexTerms zero = parts_real(ZERO);
    double number = 0;
    if (terms_is_constant(graph, exponent.re, &number) && (number > 0 || number != floor(number))) {
        return zero;
    }
    const ComplexTerms one = parts_real(graph_constant(graph, 1));
    const int written_zero = graph_constant(graph, 0);
    const ComplexTerms reciprocal =
        parts_divide(graph, one, (ComplexTerms){written_zero, base.im == ZERO ? ZERO : written_zero});
    const int is_whole = GRAPH_ADD(graph, EQUAL, GRAPH_ADD(graph, FLOOR, exponent.re), exponent.re);
    const int is_negative = GRAPH_ADD(graph, LESS, exponent.re, ZERO);
    const int divides = and_is_real(graph, GRAPH_ADD(graph, AND, is_whole, is_negative), exponent.im);
    const ComplexTerms otherwise = parts_select(graph, is_zero(graph, exponent), one, zero);
    return parts_select(graph, divides, reciprocal, otherwise);
}

ComplexTerms parts_power(Graph *graph, ComplexTerms a, ComplexTerms b) {
    const ComplexTerms power = parts_exp(graph, parts_multiply_add(graph, b, parts_log(graph, a), parts_real(ZERO)));
    const ComplexTerms at_zero = power_of_zero(graph, a, b);
    return parts_select(graph, is_zero(graph, a), at_zero, power);
}

ComplexTerms parts_sinh(Graph *graph, ComplexTerms z) {
    const ComplexTerms turn = cis(graph, z.im);
    return z.re == ZERO ? (ComplexTerms){ZERO, turn.im} : call_times(graph, FUNCTION_hyperbolic, z.re, turn);
}

ComplexTerms parts_cosh(Graph *graph, ComplexTerms z) {
    const ComplexTerms turn = cis(graph, z.im);
    return z.re == ZERO ? parts_real(turn.re) : swapped(call_times(graph, FUNCTION_hyperbolic, z.re, swapped(turn)));
}

ComplexTerms parts_tanh(Graph *graph, ComplexTerms z) {
    const ComplexTerms turn = cis(graph, z.im);
    return z.re == ZERO ? (ComplexTerms){ZERO, terms_divide(graph, turn.im, turn.re)}
                        : call_times(graph, FUNCTION_tanh, z.re, turn);
}

// Swapping the real and imaginary parts turns sin into sinh and tan into tanh. cos z is cosh iz.
ComplexTerms parts_sin(Graph *graph, ComplexTerms z) {
    return swapped(parts_sinh(graph, swapped(z)));
}

ComplexTerms parts_cos(Graph *graph, ComplexTerms z) {
    return parts_cosh(graph, (ComplexTerms){terms_negate(graph, z.im), z.re});
}

ComplexTerms parts_tan(Graph *graph, ComplexTerms z) {
    return swapped(parts_tanh(graph, swapped(z)));
}

// Returns a*b + c*d.
static int sum_of_products(Graph *graph, int a, int b, int c, int d) {
    return terms_multiply_add(graph, a, b, terms_multiply(graph, c, d));
}

// The formulas of asin and acos are those of Kahan, "Branch cuts for complex elementary functions", 1987. They are
// built from the roots of 1 - z and 1 + z, and neither cancels digits nor overflows.
typedef struct {
    ComplexTerms below, above;
    int imaginary; // Of asin z, and the negative of that of acos z.
} ArcRoots;

static ArcRoots arc_roots(Graph *graph, ComplexTerms z) {
    const ComplexTerms one = parts_real(graph_constant(graph, 1));
    const ComplexTerms below = parts_sqrt(graph, parts_subtract(graph, one, z));
    const ComplexTerms above = parts_sqrt(graph, parts_add(graph, one, z));
    const int sinh = sum_of_products(graph, below.re, above.im, terms_negate(graph, below.im), above.re);
    return (ArcRoots){below, above, parts_call(graph, FUNCTION_asinh, sinh, ZERO, ZERO).re};
}

ComplexTerms parts_asin(Graph *graph, ComplexTerms z) {
    const ArcRoots roots = arc_roots(graph, z);
    const int cosine =
        sum_of_products(graph, roots.below.re, roots.above.re, terms_negate(graph, roots.below.im), roots.above.im);
    return (ComplexTerms){parts_arg(graph, (ComplexTerms){cosine, z.re}), roots.imaginary};
}

ComplexTerms parts_acos(Graph *graph, ComplexTerms z) {
    const ArcRoots roots = arc_roots(graph, z);
    const int half = parts_arg(graph, (ComplexTerms){roots.above.re, roots.below.re});
    const int re = terms_add(graph, half, half);
    return (ComplexTerms){re, terms_negate(graph, roots.imaginary)};
}

// The real part is half the argument of 1 - |z|^2 + 2i re(z). That number is halved, so that its imaginary part cannot
// overflow, and the sign of re(z) decides the result where its real part does.
ComplexTerms parts_atan(Graph *graph, ComplexTerms z) {
    const int one = graph_constant(graph, 1);
    const int half = graph_constant(graph, 0.5);
    if (z.im == ZERO) {
        return parts_real(parts_arg(graph, (ComplexTerms){one, z.re}));
    }
    const int below = terms_subtract(graph, one, z.im);
    const int above = terms_add(graph, one, z.im);
    const int rest = sum_of_products(graph, below, above, terms_negate(graph, z.re), z.re);
    const int angle = parts_arg(graph, (ComplexTerms){terms_multiply(graph, rest, half), z.re});
    const int re = terms_multiply(graph, angle, half);
    return (ComplexTerms){re, parts_call(graph, FUNCTION_atan_imaginary, z.re, z.im, ZERO).re};
}
