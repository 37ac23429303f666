// Parses the language of `formula`, `calc` and `simulate` into a syntax tree whose names and types are resolved.
// docs/formulas.md defines the language.
#pragma once

#include "kernels/models/convolution.h"
#include "stages/error.h"

enum {
    SYNTAX_LONGEST_TEXT = 16384,
    SYNTAX_DEEPEST = 64, // For expressions, and for blocks.
    SYNTAX_LONGEST_NAME = 32,
    SYNTAX_MOST_VARIABLES = 96,
    SYNTAX_MOST_TURNS = 65536, // Of a loop together with the loops around it.
    SYNTAX_FARTHEST_OFFSET = 64
};
#define BARS_ADVICE "|z| has two meanings, so write abs(z) for the modulus, or norm(z) for its square"

// Each function's name, and the fewest and the most arguments that it takes. The names up to `if` are reserved. A
// variable, a parameter or an input hides a later one.
// clang-format off
#define BUILTIN_TABLE(DO) \
    DO(abs, 1, 1) DO(norm, 1, 1) DO(re, 1, 1) DO(im, 1, 1) DO(conj, 1, 1) DO(arg, 1, 1) DO(sqrt, 1, 1) DO(exp, 1, 1) \
    DO(log, 1, 1) DO(sin, 1, 1) DO(cos, 1, 1) DO(tan, 1, 1) DO(sinh, 1, 1) DO(cosh, 1, 1) DO(tanh, 1, 1) \
    DO(floor, 1, 1) DO(min, 2, 2) DO(max, 2, 2) DO(if, 3, 3) \
    DO(asin, 1, 1) DO(acos, 1, 1) DO(atan, 1, 1) DO(ceil, 1, 1) DO(round, 1, 1) DO(trunc, 1, 1) DO(fract, 1, 1) \
    DO(sign, 1, 1) DO(mod, 2, 2) DO(clamp, 3, 3) DO(smoothstep, 3, 3) DO(mix, 3, 3) DO(random, 0, 0) DO(normal, 0, 0) \
    DO(noise, 1, 2) DO(rgb, 3, 3) DO(rgba, 4, 4) DO(oklch, 3, 3)
// clang-format on
#define BUILTIN_CONSTANT(name, fewest, most) NODE_##name,

typedef enum {
    BUILTIN_TABLE(BUILTIN_CONSTANT) NODE_REAL, // The constant `number`.
    NODE_IMAGINARY,
    NODE_STEPS,
    NODE_FRAME,
    NODE_TIME,
    NODE_X,
    NODE_Y,
    NODE_CENTERED,  // The `pixel` of `calc`.
    NODE_PARAMETER, // Parameter number `index`.
    NODE_VARIABLE,
    NODE_INPUT,   // Input number `index`, of the Kind `number`, at the offset that any operands give.
    NODE_SAMPLE,  // Like NODE_INPUT, at the place that its operand gives.
    NODE_CHANNEL, // Channel number `index` of a colour, or its luma.
    // These are for a lattice. There a field is an input too, whose `index` is that of its plane.
    NODE_COLUMN,
    NODE_ROW,
    NODE_LAYER,
    NODE_Z, // Of a lattice with `number` layers.
    NODE_REPLICA,
    NODE_LAPLACIAN, // Of plane number `index`.
    NODE_CONVOLVE,  // Of plane number `index`, with kernel number `turns`.
    NODE_MEAN,      // Mean number `index` of the stage, over the sites of its operand.
    NODE_NEGATE,
    NODE_NOT,
    NODE_POWER,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_AT_MOST,
    NODE_AT_LEAST,
    NODE_LESS,
    NODE_GREATER,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_AND,
    NODE_OR,
    // Statements. The statements of a block lie between the two nodes that bound it.
    NODE_ASSIGN, // Assigns to variable number `index`.
    NODE_THEN,   // Its operand is the condition. An `elseif` is a whole `if` within the other branch.
    NODE_ELSE,
    NODE_END_IF,
    NODE_FOR, // Gives variable number `index` the `turns` values from `number` on.
    NODE_END_FOR,
    NODE_BREAK
} NodeKind;

enum { CHANNEL_ALPHA = 3, CHANNEL_LUMA };

typedef struct {
    NodeKind kind;
    int operands[4], count; // The indices of earlier nodes.
    int index;              // For a random number, it tells the call from all others of the stage.
    int turns;
    double number, low; // `low` is the part of a written number that a double cannot hold.
    bool is_color;
} SyntaxNode;

// The nodes of a tree, in the order of evaluation. If the text has a value, the last node is that value.
typedef struct {
    SyntaxNode *nodes; // From malloc.
    int count;
} Syntax;

static inline bool syntax_gives_color(const Syntax *syntax) {
    return syntax->count > 0 && syntax->nodes[syntax->count - 1].is_color;
}

// How the texts of a stage read one input.
typedef struct {
    bool at_pixel, by_offset, by_sampling;
    int reach[AXES]; // The greatest offset along each axis.
} InputUse;

// What the texts of a stage depend on.
typedef struct {
    bool frame, time, random, noise;
    InputUse inputs[MOST_PLANES];
    int means; // The number of NODE_MEANs.
    // A bit for each parameter that bounds a loop or is part of an offset. The trees hold for its present value alone.
    uint32_t fixed_parameters;
} Uses;

typedef struct {
    char name[SYNTAX_LONGEST_NAME + 1];
    SyntaxNode meaning;
    bool is_fixed;     // The name cannot be assigned to.
    bool gives_way;    // A variable, a parameter or an input may take the name.
    bool is_step_only; // Only `step` sets this variable, and the text being parsed comes after `step`.
    bool is_local;     // The name's value differs from site to site of a lattice.
    int plane;         // For the variable that is a lattice's field: the field's plane. Otherwise zero.
} Symbol;

// What only the texts of a lattice have.
typedef struct {
    char kernels[MOST_KERNELS][SYNTAX_LONGEST_NAME + 1];
    int kernel_count;
} LatticeNames;

// What a variable may hold, over all the paths to a place in the text. It can be read if just one bit is set.
enum { HOLDS_NOTHING = 1, HOLDS_NUMBER = 2, HOLDS_COLOR = 4 };
typedef struct {
    uint8_t holds[SYNTAX_MOST_VARIABLES];
    bool is_unreachable; // Every path has met a `break`.
} Flow;

// The names that the texts of one stage share. A text that is parsed in a copy keeps its variables to itself.
typedef struct {
    Symbol symbols[2 * SYNTAX_MOST_VARIABLES];
    int count, variables;
    Flow flow;
    const Complex *parameters; // The present value of each parameter.
    Uses *uses;
    const LatticeNames *lattice; // NULL unless the texts are a lattice's.
    bool needs_mean;             // What is local can be read only within `mean`.
} Scope;

typedef enum {
    TEXT_START,     // Statements.
    TEXT_STEP,      // Statements that run any number of times, which may be none.
    TEXT_CONDITION, // One expression, which is a number.
    TEXT_VALUE      // An expression, after any statements.
} TextKind;

// Returns the length of the name that `text` begins with, or zero.
size_t syntax_name_length(const char *text);

// Starts a scope that has the constants `i`, `pi` and `inf`, and the names `frame` and `time`, which give way.
void scope_open(Scope *scope, const Complex *parameters, Uses *uses);
// Adds a name that cannot be assigned to. A variable gets the next free index, and holds a number. Returns NULL if the
// name is taken.
Symbol *scope_add(Scope *scope, const char *name, NodeKind kind, int index);

// Returns the value of an offset's node, given the parameters and, by variable, the values of the loops' variables.
int syntax_offset(const Syntax *syntax, int node, const Complex *parameters, const int *counters);

typedef struct {
    const char *text;
    TextKind kind;
    const char *name; // Tells the text from the stage's others, so that it draws random numbers of its own.
} SourceText;

// Parses a text, and adds the variables that it sets to the scope. After an error, *offset is the error's place in the
// text.
bool syntax_parse(Syntax *syntax, SourceText source, Scope *scope, size_t *offset, Error *error);
