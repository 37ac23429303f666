// An expression graph for arithmetic that is known only at run time, in floats or in doubles. Its nodes are called
// terms. ptx.h compiles it for a GPU, and bytecode.h for the CPU. Every operation has a defined rounding, so both give
// the same bits.
//
// The graph is in static single assignment form. A branch is a selection between the values of its two sides. A loop
// has a term at each end, and a term belongs to the innermost loop that any of its operands belongs to. So a term that
// is the same in every turn is computed before the loop.
#pragma once

#include "kernels/code/environment.h"
#include "kernels/math/elementary.h"
#include "kernels/plane/map.h"

enum { GRAPH_MOST_TERMS = 16384, GRAPH_DEEPEST_LOOP = 64, MOST_OPERANDS = 6, MOST_RESULTS = 4 };

// The first term of every graph: a zero that is known to be zero, so that operations on it can be left out. A zero that
// the user writes is a different term, because 0*inf is not zero.
enum { ZERO = 0 };

// The comments call a term's operands a to f. A term's value is a real number, or a mask, which is true or false.
typedef enum {
    OP_CONSTANT,
    OP_PARAMETER, // Parameter number `index`, which is the same for all pixels.
    OP_VARIABLE,  // Variable number `index`.
    OP_STEPS,     // The number of completed steps, plus `index`.
    OP_COLUMN,
    OP_ROW,
    OP_RESULT, // Result number `index` of the term a.
    OP_COPY,
    OP_LEADING, // The leading double of a. Only a graph that awaits double_double.h has it.
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FMA,
    OP_NEGATE,
    OP_ABS,
    OP_SQRT,
    OP_FLOOR,
    OP_NORM,    // fma(a, a, b * b)
    OP_UNIT,    // The normal power of two that brings the larger of |a| and |b| nearest to [1, 2).
    OP_SELECT,  // a ? b : c
    OP_STENCIL, // fma(e, f, (a + b) + (c + d))
    // These have two results.
    OP_SQUARE_ADD,   // (a + ib)^2 + (c + id), rounded as orbit_step does.
    OP_MULTIPLY_ADD, // (a + ib)(c + id) + (e + if), rounded as complex_multiply_add does.
    OP_CALL,         // Calls the Function `index`, which computes in doubles.
    OP_FLOAT_CALL,   // Calls the Function `index`, which computes in floats.
    // These read the Environment. Except for OP_FLOAT_RANDOM, they compute in doubles.
    OP_RANDOM,       // Two fractions for the call `index`, in the loop a, at the completed steps plus `constant`.
    OP_FLOAT_RANDOM, // Four such fractions.
    OP_FLAT_NOISE,
    OP_SOLID_NOISE,
    OP_READ, // Input number `index`, of the Kind `constant`, at the offset (a, b), which all pixels share.
    OP_READ_COLOR,
    OP_SAMPLE, // Input number `index`, of the Kind `constant`, at the place a + ib.
    OP_SAMPLE_COLOR,
    // These yield masks.
    OP_LESS,
    OP_AT_MOST,
    OP_EQUAL,
    OP_EXCEEDS,   // !(a <= b), for a and b that are not negative.
    OP_OVERFLOWS, // True if the mask a is, or b is NaN, or b is infinite and c is finite.
    OP_AND,
    OP_OR,
    OP_NOT,
    // Begins a loop of `constant` turns within the loop b, for the pixels in the mask a. Its own value is the mask of
    // the pixels that are still in the loop. What the loop gives for any other pixel is unspecified.
    OP_LOOP,
    OP_CARRIED, // A variable of the loop a, which starts as b. These terms directly follow their OP_LOOP.
    OP_TURN,    // The number of completed turns of the loop a.
    OP_END,     // Ends a turn of the loop a. If `index` is set, the pixels in the mask b leave the loop.
    OP_LAST     // The value of the OP_CARRIED b after the OP_END a.
} Operation;

typedef struct {
    int operands, results;
    int cost; // In additions, roughly.
    bool gives_mask;
    bool varies;      // The value can differ between pixels or steps, even if its operands do not.
    bool reads_place; // The value depends on the pixel's column and row.
} OperationTraits;

extern const OperationTraits OPERATIONS[];

typedef struct {
    Operation operation;
    int index;
    int operands[MOST_OPERANDS]; // The numbers of earlier terms.
    double constant;
    double low; // The rest of a constant, if the graph awaits double_double.h.
} Term;

typedef struct {
    Term term;
    int loop;         // The OP_LOOP that the term belongs to, or 0. An OP_LOOP belongs to itself.
    int next;         // For an OP_CARRIED: its value in the next turn.
    bool is_uniform;  // The value is the same for all pixels and steps.
    bool is_positive; // The value is never below zero.
} GraphEntry;

typedef enum {
    GRAPH_SINGLE, // Floats, whose functions are computed in doubles and then rounded.
    GRAPH_DOUBLE,
    GRAPH_DOUBLE_DOUBLE,
    GRAPH_ALL_SINGLE // Floats, whose functions are computed in floats.
} GraphPrecision;

// Equal terms are stored once (hash consing).
typedef struct {
    GraphEntry *entries;
    int count;
    Map known;
    GraphPrecision precision;
    int open_loop;    // While the graph is built: the innermost OP_LOOP that has no OP_END yet, or 0.
    bool reads_place; // Some term depends on the pixel's column and row.
    bool samples;     // Some term samples an input.
    bool is_full;     // There are too many terms, or memory has run out. graph_add then returns 0.
} Graph;

static inline bool graph_is_single(const Graph *graph) {
    return graph->precision == GRAPH_SINGLE || graph->precision == GRAPH_ALL_SINGLE;
}

static inline const Term *graph_term(const Graph *graph, int number) {
    return &graph->entries[number].term;
}

// Returns the OP_LOOP that encloses `loop`, or 0.
static inline int graph_outer_loop(const Graph *graph, int loop) {
    return graph_term(graph, loop)->operands[1];
}

// Returns the number of the term after the last OP_CARRIED of `loop`.
int graph_carried_end(const Graph *graph, int loop);

// Starts a graph that has the term ZERO.
void graph_open(Graph *graph, GraphPrecision precision);
// Adds a term unless the graph has it, and returns the term's number. Any further results have the next numbers.
int graph_add(Graph *graph, Term term);
#define GRAPH_ADD(graph, name, ...) graph_add(graph, (Term){OP_##name, .operands = {__VA_ARGS__}})
void graph_free(Graph *graph);

static inline int graph_constant(Graph *graph, double number) {
    return graph_add(graph, (Term){OP_CONSTANT, .constant = number});
}

// Returns result number `index` of a term that graph_add has returned.
static inline int graph_result(int term, int index) {
    return term == ZERO ? ZERO : term + index;
}

// A loop is built in this order: graph_open_loop, graph_carry for each variable that it changes, the terms of a turn,
// graph_set_next for each of those variables, and graph_close_loop. `breaks` is a mask term, or 0 for none.
int graph_open_loop(Graph *graph, int wanted, int turns);
int graph_carry(Graph *graph, int first);
void graph_set_next(Graph *graph, int carried, int next);
int graph_close_loop(Graph *graph, int breaks);

// Extends `needed`, which has a flag for each term, to every term that a needed term depends on.
void graph_mark_needed(const Graph *graph, bool *needed);
// Lists the needed terms in the order in which they are computed, and returns their number. A loop is listed as its
// OP_CARRIED terms, its OP_LOOP, the terms of a turn, and its OP_END.
int graph_order(const Graph *graph, const bool *needed, uint16_t *order);
// Returns about how many operations the needed terms take if no loop is left early, not counting the uniform terms.
int64_t graph_cost(const Graph *graph, const bool *needed);
