// A sum or a product is first "loose": its low part is a correction that may exceed half a unit of the high part. A
// loose pair can go on into a sum, so a fused operation is normalized only once. An error is about 2^-104 of the
// largest operand.
#include "kernels/code/double_double.h"

static TermPair single_term(int term) {
    return (TermPair){term, ZERO};
}

static int add(Graph *graph, int a, int b) {
    return a == ZERO ? b : b == ZERO ? a : GRAPH_ADD(graph, ADD, a, b);
}

static int negate(Graph *graph, int a) {
    return a == ZERO ? ZERO : GRAPH_ADD(graph, NEGATE, a);
}

static int multiply_add(Graph *graph, int a, int b, int c) {
    return a == ZERO || b == ZERO ? c : GRAPH_ADD(graph, FMA, a, b, c);
}

static int choose(Graph *graph, int mask, int yes, int no) {
    return yes == no ? yes : GRAPH_ADD(graph, SELECT, mask, yes, no);
}

static TermPair pair_negate(Graph *graph, TermPair a) {
    const int high = negate(graph, a.high);
    return (TermPair){high, negate(graph, a.low)};
}

// A correction that is not finite is dropped, so that infinities behave as they do in doubles. The low part of an
// infinity is then NaN.
static TermPair normalize(Graph *graph, TermPair loose) {
    if (loose.low == ZERO) {
        return loose;
    }
    const int size = GRAPH_ADD(graph, ABS, loose.low);
    const int low =
        choose(graph, GRAPH_ADD(graph, LESS, size, graph_constant(graph, (double)INFINITY)), loose.low, ZERO);
    const int high = GRAPH_ADD(graph, ADD, loose.high, low);
    return (TermPair){high, GRAPH_ADD(graph, SUBTRACT, low, GRAPH_ADD(graph, SUBTRACT, high, loose.high))};
}

// Knuth's two-sum of the high parts, plus the low parts.
static TermPair loose_sum(Graph *graph, TermPair a, TermPair b) {
    if (a.high == ZERO || b.high == ZERO) {
        return a.high == ZERO ? b : a;
    }
    const int sum = GRAPH_ADD(graph, ADD, a.high, b.high);
    const int from_b = GRAPH_ADD(graph, SUBTRACT, sum, a.high);
    const int lost_of_a = GRAPH_ADD(graph, SUBTRACT, a.high, GRAPH_ADD(graph, SUBTRACT, sum, from_b));
    const int lost = GRAPH_ADD(graph, ADD, lost_of_a, GRAPH_ADD(graph, SUBTRACT, b.high, from_b));
    return (TermPair){sum, add(graph, lost, add(graph, a.low, b.low))};
}

static TermPair loose_product(Graph *graph, TermPair a, TermPair b) {
    const int product = GRAPH_ADD(graph, MULTIPLY, a.high, b.high);
    const int lost = GRAPH_ADD(graph, FMA, a.high, b.high, GRAPH_ADD(graph, NEGATE, product));
    if (a.high == b.high && a.low == b.low) {
        return (TermPair){product, multiply_add(graph, add(graph, a.high, a.high), a.low, lost)};
    }
    return (TermPair){product, multiply_add(graph, a.low, b.high, multiply_add(graph, a.high, b.low, lost))};
}

// Returns a*b + c*d + e, or a*b - c*d + e.
static TermPair two_products(Graph *graph, const TermPair *of, bool subtracts) {
    const TermPair first = loose_sum(graph, loose_product(graph, of[0], of[1]), of[4]);
    const TermPair second = loose_product(graph, of[2], of[3]);
    return normalize(graph, loose_sum(graph, first, subtracts ? pair_negate(graph, second) : second));
}

static TermPair pair_multiply_add(Graph *graph, TermPair a, TermPair b, TermPair c) {
    return normalize(graph, loose_sum(graph, loose_product(graph, a, b), c));
}

// Returns a - b * root in doubles, for a `root` that nearly cancels a.
static int remainder_of(Graph *graph, TermPair a, TermPair b, int root) {
    const int minus = GRAPH_ADD(graph, NEGATE, root);
    return multiply_add(graph, minus, b.low, add(graph, GRAPH_ADD(graph, FMA, minus, b.high, a.high), a.low));
}

static TermPair pair_divide(Graph *graph, TermPair a, TermPair b) {
    const int quotient = GRAPH_ADD(graph, DIVIDE, a.high, b.high);
    return normalize(graph,
                     (TermPair){quotient, GRAPH_ADD(graph, DIVIDE, remainder_of(graph, a, b, quotient), b.high)});
}

static TermPair pair_sqrt(Graph *graph, TermPair a) {
    const int root = GRAPH_ADD(graph, SQRT, a.high);
    const int rest = remainder_of(graph, a, single_term(root), root);
    return normalize(graph, (TermPair){root, GRAPH_ADD(graph, DIVIDE, rest, add(graph, root, root))});
}

// Corrects the complex root r of z by one step of Newton's method, which adds (z - r^2) / 2r.
static void correct_complex_root(Graph *graph, const TermPair *z, TermPair *root) {
    const TermPair x = root[0];
    const TermPair y = root[1];
    const int re = two_products(graph, (const TermPair[]){y, y, x, x, z[0]}, true).high;
    const int im = pair_multiply_add(graph, single_term(negate(graph, add(graph, x.high, x.high))), y, z[1]).high;
    const int norm = GRAPH_ADD(graph, NORM, x.high, y.high);
    const int u = GRAPH_ADD(graph, DIVIDE, x.high, add(graph, norm, norm));
    const int v = GRAPH_ADD(graph, DIVIDE, y.high, add(graph, norm, norm));
    const int minus_re_v = GRAPH_ADD(graph, MULTIPLY, negate(graph, re), v);
    root[0] = normalize(graph, (TermPair){x.high, GRAPH_ADD(graph, FMA, re, u, GRAPH_ADD(graph, MULTIPLY, im, v))});
    root[1] = normalize(graph, (TermPair){y.high, GRAPH_ADD(graph, FMA, im, u, minus_re_v)});
}

// The low parts decide if the high parts are equal. The tests are such that the NaN of an infinity counts as equal.
static int pair_compare(Graph *graph, Operation operation, TermPair a, TermPair b) {
    const int is_tied = GRAPH_ADD(graph, EQUAL, a.high, b.high);
    const int is_below = GRAPH_ADD(graph, LESS, a.low, b.low);
    const int is_above = GRAPH_ADD(graph, LESS, b.low, a.low);
    if (operation == OP_EQUAL) {
        return GRAPH_ADD(graph, AND, is_tied, GRAPH_ADD(graph, NOT, GRAPH_ADD(graph, OR, is_below, is_above)));
    }
    const int wins_tie =
        GRAPH_ADD(graph, AND, is_tied, operation == OP_LESS ? is_below : GRAPH_ADD(graph, NOT, is_above));
    const int holds = GRAPH_ADD(graph, OR, GRAPH_ADD(graph, LESS, a.high, b.high), wins_tie);
    return operation == OP_EXCEEDS ? GRAPH_ADD(graph, NOT, holds) : holds;
}

// Applies the term's operation to the high parts, and sets each of its results.
static void rewrite_on_high_parts(Graph *graph, Term term, const TermPair *of, TermPair *results) {
    for (int i = 0; i < OPERATIONS[term.operation].operands; i++) {
        term.operands[i] = of[i].high;
    }
    term.low = 0;
    const int first = graph_add(graph, term);
    for (int i = 0; i < OPERATIONS[term.operation].results; i++) {
        results[i] = single_term(graph_result(first, i));
    }
}

// `of` holds the pairs of the term's operands.
static void rewrite_arithmetic(Graph *graph, const Term *term, const TermPair *of, TermPair *results) {
    const TermPair a = of[0];
    const TermPair b = of[1];
    switch (term->operation) {
    case OP_COPY:
    case OP_LEADING:
        *results = term->operation == OP_COPY ? a : single_term(a.high);
        break;
    case OP_ADD:
    case OP_SUBTRACT:
        *results = normalize(graph, loose_sum(graph, a, term->operation == OP_ADD ? b : pair_negate(graph, b)));
        break;
    case OP_MULTIPLY:
    case OP_FMA:
        *results = pair_multiply_add(graph, a, b, of[2]);
        break;
    case OP_DIVIDE:
        *results = pair_divide(graph, a, b);
        break;
    case OP_NEGATE:
        *results = pair_negate(graph, a);
        break;
    case OP_ABS:
        results->high = GRAPH_ADD(graph, ABS, a.high);
        results->low = GRAPH_ADD(graph, LESS, a.high, ZERO);
        results->low = choose(graph, results->low, negate(graph, a.low), a.low);
        break;
    case OP_SQRT:
        *results = pair_sqrt(graph, a);
        break;
    case OP_NORM:
        *results = two_products(graph, (const TermPair[]){a, a, b, b, single_term(ZERO)}, false);
        break;
    case OP_SELECT:
        results->high = choose(graph, a.high, b.high, of[2].high);
        results->low = choose(graph, a.high, b.low, of[2].low);
        break;
    case OP_SQUARE_ADD: {
        results[0] = two_products(graph, (const TermPair[]){a, a, b, b, of[2]}, true);
        const int twice = add(graph, a.high, a.high);
        results[1] = pair_multiply_add(graph, (TermPair){twice, add(graph, a.low, a.low)}, b, of[3]);
        break;
    }
    case OP_MULTIPLY_ADD:
        results[0] = two_products(graph, (const TermPair[]){a, of[2], b, of[3], of[4]}, true);
        results[1] = two_products(graph, (const TermPair[]){a, of[3], b, of[2], of[5]}, false);
        break;
    case OP_LESS:
    case OP_AT_MOST:
    case OP_EQUAL:
    case OP_EXCEEDS:
        *results = single_term(pair_compare(graph, term->operation, a, b));
        break;
    default:
        rewrite_on_high_parts(graph, *term, of, results);
    }
    if (term->operation == OP_CALL && term->index == FUNCTION_sqrt) {
        correct_complex_root(graph, of, results);
    }
}

static int close_loop(const Graph *from, const bool *needed, const Term *end, Graph *to, const TermPair *pairs) {
    const int loop = end->operands[0];
    for (int carried = loop + 1, last = graph_carried_end(from, loop); carried < last; carried++) {
        if (needed[carried]) {
            graph_set_next(to, pairs[carried].high, pairs[from->entries[carried].next].high);
            graph_set_next(to, pairs[carried].low, pairs[from->entries[carried].next].low);
        }
    }
    return graph_close_loop(to, pairs[end->operands[1]].high);
}

void double_double_rewrite(const Graph *from, const bool *needed, WideVariables variables, Graph *to, TermPair *pairs) {
    graph_open(to, GRAPH_DOUBLE);
    for (int number = 0; !to->is_full && number < from->count; number++) {
        const Term *const term = graph_term(from, number);
        const Operation operation = term->operation;
        TermPair *const pair = &pairs[number];
        TermPair of[MOST_OPERANDS] = {{0}};
        if (!needed[number] || operation == OP_RESULT) {
            continue;
        }
        for (int i = 0; i < OPERATIONS[operation].operands; i++) {
            of[i] = pairs[term->operands[i]];
        }
        if (operation == OP_LOOP) {
            *pair = single_term(graph_open_loop(to, of[0].high, (int)term->constant));
        } else if (operation == OP_CARRIED) {
            pair->high = graph_carry(to, of[1].high);
            pair->low = graph_carry(to, of[1].low);
        } else if (operation == OP_END) {
            *pair = single_term(close_loop(from, needed, term, to, pairs));
        } else {
            rewrite_arithmetic(to, term, of, pair);
        }
        if (operation == OP_LAST) {
            pair->low = GRAPH_ADD(to, LAST, of[0].high, of[1].low);
        } else if (operation == OP_CONSTANT && term->low != 0) {
            pair->low = graph_constant(to, term->low);
        } else if (operation == OP_PARAMETER) {
            pair->low = graph_add(to, (Term){OP_PARAMETER, .index = term->index + MOST_PARAMETERS});
        } else if (operation == OP_VARIABLE && term->index >= variables.first) {
            pair->low = graph_add(to, (Term){OP_VARIABLE, .index = term->index + variables.end - variables.first});
        }
    }
}
