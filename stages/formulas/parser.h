// What the parts of the formulas' recursive descent parser share. A function that reads a value returns its node, or
// NO_NODE after an error.
#pragma once

#include "stages/formulas/syntax.h"

enum { NO_NODE = -1 };

typedef struct {
    const char *name;
    int fewest, most; // Arguments.
} Builtin;

// By NodeKind.
extern const Builtin BUILTINS[NODE_REAL];

// A `for` loop that the parser is within.
typedef struct OpenLoop {
    const struct OpenLoop *outer;
    int variable, first, turns;
    int all_turns; // Together with the loops around it.
    Flow *breaks;  // The paths that have left the loop by `break`.
} OpenLoop;

typedef struct {
    const char *at; // The next character that is not blank. After an error, the error's place.
    Syntax *syntax;
    Scope *scope;
    int depth, blocks; // The number of open expressions, and of open blocks.
    int brackets;      // The number of open brackets. Within brackets a line's end is a blank.
    const OpenLoop *loop;
    uint32_t next_call; // The `index` of the next random number.
    Error *error;
} Parser;

// scope.c. A `text` need not end with a NUL: only the name with which it begins counts.
bool is_named(const char *text, const char *name);
// Returns the function's NodeKind, or -1.
int find_builtin(const char *text);
Symbol *find_symbol(Scope *scope, const char *text);
// Whether the name is `not`, `and` or `or`.
bool is_operator_word(const char *text);
// Joins the paths of `other` to those of `flow`.
void flow_merge(Flow *flow, const Flow *other);

// parser.c
PRINTF_LIKE(3) int parser_fail(Parser *parser, const char *at, const char *format, ...);
// Fails because `wanted` does not come next.
int parser_fail_unexpected(Parser *parser, const char *wanted);
void skip_blanks(Parser *parser, bool lines_too);
bool is_at(const Parser *parser, const char *text);
// Consumes `text` if it comes next. More must follow it, so any line ends after it are skipped too.
bool take(Parser *parser, const char *text);
// Whether the bracket at `open` has a comma that is not within further brackets.
bool has_own_comma(const char *open);
// Returns NO_NODE if an operand is NO_NODE.
int add_node(Parser *parser, SyntaxNode node);

// expressions.c
int read_expression(Parser *parser);
// Like read_expression, where a colour is an error.
int read_condition(Parser *parser);
// Like read_expression, for an expression within another.
int read_inner(Parser *parser);
void open_bracket(Parser *parser);
bool close_bracket(Parser *parser, char bracket);

// lattice_calls.c
// Reads the arguments of `laplacian`, `convolve` or `mean`, whose name is at `name`.
int read_lattice_call(Parser *parser, const char *name, const Symbol *symbol);
// Fails if the text is of the whole lattice here, and so cannot have what is at `name`.
bool check_may_be_local(Parser *parser, const char *name);

// wholes.c: expressions whose values are whole numbers that are known before any pixel is computed. These functions
// take an expression that has been read from `start` in the text into the nodes from `first` on.
// Sets *bound to the value of a loop's bound, and removes its nodes.
bool take_loop_bound(Parser *parser, const char *start, int first, int *bound);
// Checks an offset in every turn of the open loops, and raises *reach to its greatest magnitude.
bool check_offset(Parser *parser, const char *start, int first, int *reach);

// porting.c
// Whether the name is one that another program's formulas have, and for which there is advice.
bool porting_knows(const char *name);
// Appends to an error what to write for each form of another program that `text` has.
void porting_advise(const char *text, Scope *scope, Error *error);
