// What the parts of lower.h share: the state while one text is lowered, and the terms of a value.
#pragma once

#include "stages/formulas/reals.h"

enum { NONE = -1 };
// Masks that are known without a term.
enum { ALWAYS = -2, NEVER = -3 };

// The terms of a number, whose last two parts are ZERO, or of a colour's four channels.
typedef union {
    int parts[4];
    ComplexTerms number;
} ValueTerms;

// The value of a syntax node. The members after `terms` record how the value was made, so that an operator which takes
// it directly can fuse with that operation.
typedef struct {
    ValueTerms terms;
    int mask; // The mask term if the value is a condition's, or else NONE.
    bool is_product, is_modulus;
    ComplexTerms of[2]; // The two factors of a product, or the argument of a modulus.
} Lowered;

// A variable that lasts from step to step, or from turn to turn, is first assumed to be real. If an attempt shows that
// it has more parts, the graph is built again.
typedef struct {
    // A bit for each part that is not always ZERO, between the steps of an orbit and between the turns of any loop.
    uint8_t stored_parts[SYNTAX_MOST_VARIABLES], carried_parts[SYNTAX_MOST_VARIABLES];
    bool have_grown;
} Assumptions;

typedef struct {
    Graph *graph;
    Assumptions *assumptions;
    ValueTerms variables[SYNTAX_MOST_VARIABLES];
    int steps; // The term for `n`.
    unsigned opaque_inputs;
    bool has_frame_columns;
} Lowering;

static inline ValueTerms value_of_number(ComplexTerms number) {
    return (ValueTerms){.parts = {number.re, number.im, ZERO, ZERO}};
}

static inline Lowered lowered_of(ValueTerms terms) {
    return (Lowered){terms, NONE, false, false, {{0}}};
}

// lower_values.c
// `values` holds the values of the earlier nodes.
Lowered lower_value(const Lowering *lowering, const Syntax *syntax, const SyntaxNode *node, const Lowered *values);
// Reads an input at the offset or the place (a, b).
ValueTerms lower_input(const Lowering *lowering, const SyntaxNode *node, int a, int b);
// Returns the Environment's parameters `first` and `first` + 1.
ComplexTerms lower_parameter(Graph *graph, int first);
// Returns the mask that is true where a value holds as a condition.
int lowered_mask(Graph *graph, Lowered value);

// lower_blocks.c
// Lowers a text for the pixels in the mask `wanted`, and returns its last value. Other pixels skip its loops.
Lowered lower_text(Lowering *lowering, const Syntax *syntax, int wanted);
// These take ALWAYS and NEVER too.
int mask_not(Graph *graph, int mask);
int mask_or(Graph *graph, int a, int b);
ValueTerms value_select(Graph *graph, int mask, ValueTerms yes, ValueTerms no);
// Adds the parts that `value` has to *parts, which is a member of the assumptions.
void assume_parts(Assumptions *assumptions, uint8_t *parts, ValueTerms value);
