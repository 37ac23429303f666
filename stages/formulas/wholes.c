// Evaluates the bounds of loops and the offsets of inputs, which must be known before any pixel is computed.
#include "stages/formulas/parser.h"

#include <stdlib.h>

// A float holds every whole number up to this.
enum { GREATEST_BOUND = 1 << 24 };

// An expression: the last `count` nodes of the tree.
typedef struct {
    const Parser *parser;
    const SyntaxNode *nodes;
    int first, count;
    double *values;                       // By node.
    bool reads[SYNTAX_MOST_VARIABLES];    // The loop variables that the expression reads.
    int variables[SYNTAX_MOST_VARIABLES]; // Their values in the turn that is being tried.
} Whole;

static double whole_power(double base, double exponent) {
    double power = exponent == floor(exponent) && exponent >= 0 && exponent <= 64 ? 1 : (double)NAN;
    for (int i = 0; i < exponent && !isnan(power); i++) {
        power *= base;
    }
    return power;
}

// `a` and `b` are the values of the operands, and for a variable `a` is its value. Returns NaN for a node that has no
// real value, or that may not be part of such an expression.
static double value_of_node(const SyntaxNode *node, double a, double b, const Complex *parameters) {
    switch (node->kind) {
    case NODE_REAL:
        return node->number;
    case NODE_PARAMETER:
        return parameters[node->index].im == 0 ? parameters[node->index].re : (double)NAN;
    case NODE_NEGATE:
        return -a;
    case NODE_ADD:
        return a + b;
    case NODE_SUBTRACT:
        return a - b;
    case NODE_MULTIPLY:
        return a * b;
    case NODE_DIVIDE:
        return a / b;
    case NODE_POWER:
        return whole_power(a, b);
    case NODE_VARIABLE:
    case NODE_re:
        return a;
    case NODE_abs:
        return fabs(a);
    case NODE_floor:
        return floor(a);
    case NODE_ceil:
        return ceil(a);
    case NODE_round:
        return round(a);
    case NODE_trunc:
        return trunc(a);
    case NODE_mod:
        return a - b * floor(a / b);
    case NODE_min:
        return MIN(a, b);
    case NODE_max:
        return MAX(a, b);
    default:
        return (double)NAN;
    }
}

// Returns NaN unless the expression's value is a whole number.
static double evaluate(const Whole *whole) {
    double value = 0;
    for (int i = 0; i < whole->count && !isnan(value); i++) {
        const SyntaxNode *const node = &whole->nodes[i];
        const double a = node->count > 0               ? whole->values[node->operands[0] - whole->first]
                         : node->kind != NODE_VARIABLE ? 0
                         : whole->reads[node->index]   ? whole->variables[node->index]
                                                       : (double)NAN;
        const double b = node->count > 1 ? whole->values[node->operands[1] - whole->first] : 0;
        value = whole->values[i] = value_of_node(node, a, b, whole->parser->scope->parameters);
    }
    return value == floor(value) ? value : (double)NAN;
}

static double value_of_tree(const Syntax *syntax, int number, const Complex *parameters, const int *counters) {
    const SyntaxNode *const node = &syntax->nodes[number];
    double operands[2] = {node->kind == NODE_VARIABLE ? counters[node->index] : 0, 0};
    for (int i = 0; i < MIN(node->count, COUNT(operands)); i++) {
        operands[i] = value_of_tree(syntax, node->operands[i], parameters, counters);
    }
    return value_of_node(node, operands[0], operands[1], parameters);
}

// check_offset has passed the offset in every turn.
int syntax_offset(const Syntax *syntax, int node, const Complex *parameters, const int *counters) {
    return (int)real_clamp(value_of_tree(syntax, node, parameters, counters), -SYNTAX_FARTHEST_OFFSET,
                           SYNTAX_FARTHEST_OFFSET);
}

// Returns the value of the greatest magnitude over the turns of `loop` and the loops around it, or NaN.
static double farthest_value(Whole *whole, const OpenLoop *loop) {
    if (!loop) {
        return evaluate(whole);
    }
    double farthest = 0;
    const int turns = whole->reads[loop->variable] ? loop->turns : 1;
    for (int turn = 0; turn < turns && !isnan(farthest); turn++) {
        whole->variables[loop->variable] = loop->first + turn;
        const double value = farthest_value(whole, loop->outer);
        farthest = fabs(value) <= fabs(farthest) ? farthest : value;
    }
    return farthest;
}

// Returns false if memory runs out. The expression may read the variables of `loop` and of the loops around it.
static bool find_farthest(Parser *parser, int first, const OpenLoop *loop, double *farthest) {
    const int count = parser->syntax->count - first;
    Whole whole = {parser, parser->syntax->nodes + first, first, count,
                   .values = calloc((size_t)count, sizeof(double))};
    if (!whole.values) {
        return FAIL(parser->error, STATUS_UNAVAILABLE, "too little memory for a formula");
    }
    for (const SyntaxNode *node = whole.nodes; node < whole.nodes + count; node++) {
        parser->scope->uses->fixed_parameters |= node->kind == NODE_PARAMETER ? 1U << node->index : 0;
        for (const OpenLoop *open = loop; node->kind == NODE_VARIABLE && open; open = open->outer) {
            whole.reads[node->index] |= open->variable == node->index;
        }
    }
    *farthest = farthest_value(&whole, loop);
    free(whole.values);
    return true;
}

bool take_loop_bound(Parser *parser, const char *start, int first, int *bound) {
    double value = 0;
    if (!find_farthest(parser, first, NULL, &value)) {
        return false;
    }
    parser->syntax->count = first;
    *bound = fabs(value) <= GREATEST_BOUND ? (int)value : 0;
    return fabs(value) <= GREATEST_BOUND ||
           parser_fail(
               parser, start,
               "a loop's bound is a whole number from %d to %d, made of constants and parameters; to end a loop "
               "sooner, use `break`",
               -GREATEST_BOUND, GREATEST_BOUND) != NO_NODE;
}

bool check_offset(Parser *parser, const char *start, int first, int *reach) {
    double value = 0;
    if (!find_farthest(parser, first, parser->loop, &value)) {
        return false;
    }
    const char *const advice = parser->scope->lattice ? "" : "; a(p) reads at any place";
    if (isnan(value)) {
        return parser_fail(parser, start,
                           "an offset is a whole number, made of constants, parameters and loop variables%s",
                           advice) != NO_NODE;
    }
    if (fabs(value) > SYNTAX_FARTHEST_OFFSET) {
        return parser_fail(parser, start, "an offset is at most %d pixels, and this one reaches %g%s",
                           SYNTAX_FARTHEST_OFFSET, value, advice) != NO_NODE;
    }
    *reach = MAX(*reach, (int)fabs(value));
    return true;
}
