#include "stages/formulas/reals.h"

#include "kernels/math/oklab.h"

static int floor_of(Graph *graph, int a) {
    return GRAPH_ADD(graph, FLOOR, a);
}

static int least(Graph *graph, int a, int b) {
    return terms_select(graph, GRAPH_ADD(graph, LESS, b, a), b, a);
}

static int greatest(Graph *graph, int a, int b) {
    return terms_select(graph, GRAPH_ADD(graph, LESS, a, b), b, a);
}

static int clamp(Graph *graph, int value, int low, int high) {
    return least(graph, greatest(graph, value, low), high);
}

static int with_sign_of(Graph *graph, int size, int a) {
    const int is_negative = GRAPH_ADD(graph, LESS, a, ZERO);
    return terms_select(graph, is_negative, terms_negate(graph, size), size);
}

static int sign(Graph *graph, int a) {
    const int one = with_sign_of(graph, graph_constant(graph, 1), a);
    return terms_select(graph, GRAPH_ADD(graph, LESS, ZERO, GRAPH_ADD(graph, ABS, a)), one, ZERO);
}

// Adding one half before the floor would round up the greatest number below a half.
static int round_away(Graph *graph, int a) {
    const int size = GRAPH_ADD(graph, ABS, a);
    const int whole = floor_of(graph, size);
    const int rest = terms_subtract(graph, size, whole);
    const int rises = GRAPH_ADD(graph, AT_MOST, graph_constant(graph, 0.5), rest);
    return with_sign_of(graph, terms_select(graph, rises, terms_add(graph, whole, graph_constant(graph, 1)), whole), a);
}

// The quotient may round up to a whole number, and the remainder then has the wrong sign.
static int remainder_of(Graph *graph, int a, int b) {
    const int times = floor_of(graph, terms_divide(graph, a, b));
    const int rest = terms_multiply_add(graph, terms_negate(graph, b), times, a);
    const int is_opposite = GRAPH_ADD(graph, LESS, terms_multiply(graph, rest, sign(graph, b)), ZERO);
    return terms_select(graph, is_opposite, terms_add(graph, rest, b), rest);
}

static int times(Graph *graph, double factor, int a, int added) {
    return terms_multiply_add(graph, graph_constant(graph, factor), a, added);
}

static int smoothstep(Graph *graph, int low, int high, int value) {
    const int width = terms_subtract(graph, high, low);
    const int share = parts_divide(graph, parts_real(terms_subtract(graph, value, low)), parts_real(width)).re;
    const int t = clamp(graph, share, ZERO, graph_constant(graph, 1));
    const int square = terms_multiply(graph, t, t);
    return terms_multiply(graph, square, times(graph, -2, t, graph_constant(graph, 3)));
}

static int leading(Graph *graph, int a) {
    return graph->precision == GRAPH_DOUBLE_DOUBLE && a != ZERO ? GRAPH_ADD(graph, LEADING, a) : a;
}

int reals_apply(Graph *graph, NodeKind function, int a, int b, int c) {
    if (function == NODE_min || function == NODE_max) {
        return (function == NODE_min ? least : greatest)(graph, a, b);
    }
    a = leading(graph, a);
    b = leading(graph, b);
    c = leading(graph, c);
    switch (function) {
    case NODE_floor:
        return floor_of(graph, a);
    case NODE_ceil:
        return terms_negate(graph, floor_of(graph, terms_negate(graph, a)));
    case NODE_round:
        return round_away(graph, a);
    case NODE_trunc:
        return with_sign_of(graph, floor_of(graph, GRAPH_ADD(graph, ABS, a)), a);
    case NODE_fract:
        return terms_subtract(graph, a, floor_of(graph, a));
    case NODE_sign:
        return sign(graph, a);
    case NODE_mod:
        return remainder_of(graph, a, b);
    case NODE_clamp:
        return clamp(graph, a, b, c);
    default:
        return smoothstep(graph, a, b, c);
    }
}

static int logarithm(Graph *graph, int a) {
    return parts_call(graph, FUNCTION_log, a, ZERO, ZERO).re;
}

// The Box-Muller transform.
int reals_normal(Graph *graph, int first, int second) {
    const int log = logarithm(graph, terms_subtract(graph, graph_constant(graph, 1), first));
    const int radius = GRAPH_ADD(graph, SQRT, times(graph, -2, log, ZERO));
    return terms_multiply(graph, radius, parts_cos(graph, parts_real(times(graph, 2 * REAL_PI, second, ZERO))).re);
}

// The weights are those of pixel_luma, in a form that gives a grey exactly its own level.
int reals_luma(Graph *graph, const int *channels) {
    const int with_red = times(graph, 0.2126, terms_subtract(graph, channels[0], channels[1]), channels[1]);
    return times(graph, 0.0722, terms_subtract(graph, channels[2], channels[1]), with_red);
}

// The sRGB transfer function, as in srgb_from_linear.
static int encode(Graph *graph, int light) {
    const int root = parts_exp(graph, parts_real(times(graph, 1 / 2.4, logarithm(graph, light), ZERO))).re;
    const int curved = times(graph, 1.055, root, graph_constant(graph, -0.055));
    const int is_dark = GRAPH_ADD(graph, AT_MOST, light, graph_constant(graph, 0.04045 / 12.92));
    return terms_select(graph, is_dark, times(graph, 12.92, light, ZERO), curved);
}

void reals_oklch(Graph *graph, int *channels) {
    // How much the a and the b of Oklab add to the cube root of each cone response.
    static const double from_lab[3][2] = {
        {0.3963377774, 0.2158037573}, {-0.1055613458, -0.0638541728}, {-0.0894841775, -1.2914855480}};
    static const double to_rgb[3][3] = CONES_TO_RGB;
    const ComplexTerms turn = parts_exp(graph, (ComplexTerms){ZERO, times(graph, REAL_PI / 180, channels[2], ZERO)});
    const ComplexTerms ab = parts_multiply_add(graph, turn, parts_real(channels[1]), parts_real(ZERO));
    int light[3] = {ZERO, ZERO, ZERO};
    for (int cone = 0; cone < 3; cone++) {
        const int root = times(graph, from_lab[cone][1], ab.im, times(graph, from_lab[cone][0], ab.re, channels[0]));
        const int response = terms_multiply(graph, terms_multiply(graph, root, root), root);
        for (int i = 0; i < 3; i++) {
            light[i] = times(graph, to_rgb[i][cone], response, light[i]);
        }
    }
    for (int i = 0; i < 3; i++) {
        channels[i] = encode(graph, light[i]);
    }
}
