// Parses a formula's expressions, and checks that colours and numbers are used where they belong.
#include "stages/exact.h"
#include "stages/formulas/parser.h"
#include "stages/names.h"

#include <ctype.h>
#include <stdlib.h>

// The precision at which a written number is read, to find its low part.
enum { WRITTEN_BITS = 128 };

typedef enum { LEVEL_OR, LEVEL_AND, LEVEL_NOT, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_SIGN } Level;

// A longer spelling comes before its prefix. The Unicode minus sign is accepted, because text is often copied from a
// page.
static const struct {
    const char *text;
    NodeKind kind;
    Level level;
} OPERATORS[] = {{"or", NODE_OR, LEVEL_OR},
                 {"and", NODE_AND, LEVEL_AND},
                 {"<=", NODE_AT_MOST, LEVEL_COMPARISON},
                 {">=", NODE_AT_LEAST, LEVEL_COMPARISON},
                 {"<", NODE_LESS, LEVEL_COMPARISON},
                 {">", NODE_GREATER, LEVEL_COMPARISON},
                 {"==", NODE_EQUAL, LEVEL_COMPARISON},
                 {"!=", NODE_UNEQUAL, LEVEL_COMPARISON},
                 {"+", NODE_ADD, LEVEL_SUM},
                 {"-", NODE_SUBTRACT, LEVEL_SUM},
                 {"\u2212", NODE_SUBTRACT, LEVEL_SUM},
                 {"*", NODE_MULTIPLY, LEVEL_PRODUCT},
                 {"/", NODE_DIVIDE, LEVEL_PRODUCT}};

static const char TYPES_ADVICE[] = "`.red` or `.luma` gives a number of a colour, and rgb(...) a colour of numbers";

static bool is_color(const Parser *parser, int node) {
    return parser->syntax->nodes[node].is_color;
}

// Returns whether an operation takes these operands. `colors` has a bit for each operand that is a colour.
static bool takes_colors(NodeKind kind, unsigned colors) {
    switch (kind) {
    case NODE_MULTIPLY:
        return true;
    case NODE_DIVIDE:
        return colors == 1;
    case NODE_ADD:
    case NODE_SUBTRACT:
    case NODE_mix:
        return colors == 3;
    default:
        return kind == NODE_if && colors == 6;
    }
}

// Adds the operation that is written as `spelling` at `at`. The result is a colour if an operand is.
static int add_operation(Parser *parser, const char *at, const char *spelling, SyntaxNode node) {
    unsigned colors = 0;
    for (int i = 0; i < node.count; i++) {
        if (node.operands[i] == NO_NODE) {
            return NO_NODE;
        }
        colors |= (unsigned)is_color(parser, node.operands[i]) << i;
    }
    if (colors && !takes_colors(node.kind, colors)) {
        const bool pairs = takes_colors(node.kind, node.kind == NODE_if ? 6 : 3) && colors != (1U << node.count) - 1;
        return parser_fail(parser, at, "`%s` %s: %s", spelling,
                           pairs ? "cannot take a colour together with a number" : "needs a number here, not a colour",
                           TYPES_ADVICE);
    }
    node.is_color |= colors != 0;
    return add_node(parser, node);
}

static double low_part_of(const char *text, double leading) {
    MPFR_DECL_INIT(exact, WRITTEN_BITS);
    mpfr_strtofr(exact, text, NULL, 10, MPFR_RNDN);
    mpfr_sub_d(exact, exact, leading, MPFR_RNDN);
    return mpfr_get_d(exact, MPFR_RNDN);
}

static int read_number(Parser *parser) {
    const char *const start = parser->at;
    char *end = NULL;
    const double number = strtod(start, &end);
    const bool imaginary = is_named(end, "i");
    parser->at = end + imaginary;
    if (tolower((unsigned char)start[1]) == 'x' || syntax_name_length(parser->at) > 0 || *parser->at == '(') {
        return parser_fail(parser, start, "write `*` between a number and what it multiplies, as in 2*z");
    }
    skip_blanks(parser, false);
    return isfinite(number) ? add_node(parser, (SyntaxNode){imaginary ? NODE_IMAGINARY : NODE_REAL, .number = number,
                                                            .low = low_part_of(start, number)})
                            : parser_fail(parser, start, "this number is too large");
}

static int read_level(Parser *parser, Level level);

static int read_nested(Parser *parser, Level level) {
    if (parser->depth == SYNTAX_DEEPEST) {
        return parser_fail(parser, parser->at, "this is nested more than %d deep", SYNTAX_DEEPEST);
    }
    parser->depth++;
    const int value = read_level(parser, level);
    parser->depth--;
    return value;
}

int read_inner(Parser *parser) {
    return read_nested(parser, LEVEL_OR);
}

void open_bracket(Parser *parser) {
    parser->brackets++;
    parser->at++;
    skip_blanks(parser, true);
}

bool close_bracket(Parser *parser, char bracket) {
    if (*parser->at != bracket) {
        return parser_fail_unexpected(parser, bracket == ')' ? "`)`" : "`]`") != NO_NODE;
    }
    parser->brackets--;
    parser->at++;
    skip_blanks(parser, false);
    return true;
}

// Reads the arguments between round brackets into the node's operands. Its `count` may then exceed their room.
static bool read_arguments(Parser *parser, SyntaxNode *node) {
    open_bracket(parser);
    for (bool more = !is_at(parser, ")"); more; more = take(parser, ",")) {
        const int value = read_inner(parser);
        if (value == NO_NODE) {
            return false;
        }
        node->operands[MIN(node->count, COUNT(node->operands) - 1)] = value;
        node->count++;
    }
    return close_bracket(parser, ')');
}

static int fail_arguments(Parser *parser, const char *name, const Builtin *builtin) {
    if (builtin->most == 0) {
        return parser_fail(parser, name, "`%s` takes no argument: write %s()", builtin->name, builtin->name);
    }
    return builtin->fewest < builtin->most ? parser_fail(parser, name, "`%s` takes %d or %d arguments, in brackets",
                                                         builtin->name, builtin->fewest, builtin->most)
                                           : parser_fail(parser, name, "`%s` takes %d argument%s, in brackets",
                                                         builtin->name, builtin->most, builtin->most > 1 ? "s" : "");
}

static int read_call(Parser *parser, const char *name, NodeKind kind) {
    const Builtin *const builtin = &BUILTINS[kind];
    SyntaxNode call = {kind, .is_color = kind == NODE_rgb || kind == NODE_rgba || kind == NODE_oklch};
    const bool has_brackets = is_at(parser, "(");
    if (has_brackets && !read_arguments(parser, &call)) {
        return NO_NODE;
    }
    if (!has_brackets || call.count < builtin->fewest || call.count > builtin->most) {
        return fail_arguments(parser, name, builtin);
    }
    if (kind == NODE_random || kind == NODE_normal) {
        if (!check_may_be_local(parser, name)) {
            return NO_NODE;
        }
        call.index = (int)(parser->next_call++ & INT32_MAX);
        parser->scope->uses->random = true;
    }
    parser->scope->uses->noise |= kind == NODE_noise;
    return add_operation(parser, name, builtin->name, call);
}

static int read_offsets(Parser *parser, SyntaxNode read) {
    InputUse *const use = &parser->scope->uses->inputs[read.index];
    use->by_offset = true;
    open_bracket(parser);
    const int most = parser->scope->lattice ? AXES : 2;
    for (read.count = 0; read.count < 2 || (read.count < most && is_at(parser, ",")); read.count++) {
        if (read.count > 0 && !take(parser, ",")) {
            return parser_fail(parser, parser->at, "an offset has two numbers, as in a[1, 0]%s",
                               most > 2 ? ", or three" : "");
        }
        const char *const start = parser->at;
        const int first = parser->syntax->count;
        read.operands[read.count] = read_inner(parser);
        if (read.operands[read.count] == NO_NODE || !check_offset(parser, start, first, &use->reach[read.count])) {
            return NO_NODE;
        }
    }
    return close_bracket(parser, ']') ? add_node(parser, read) : NO_NODE;
}

static int read_input(Parser *parser, const char *name, const Symbol *symbol) {
    SyntaxNode read = symbol->meaning;
    InputUse *const use = &parser->scope->uses->inputs[read.index];
    if (is_at(parser, "[")) {
        return read_offsets(parser, read);
    }
    if (!is_at(parser, "(")) {
        use->at_pixel = true;
        return add_node(parser, read);
    }
    if (parser->scope->lattice) {
        return parser_fail(parser, name, "a lattice reads `%s` at a site or at an offset, as in %s[1, 0]", symbol->name,
                           symbol->name);
    }
    use->by_sampling = true;
    read.kind = NODE_SAMPLE;
    if (!read_arguments(parser, &read)) {
        return NO_NODE;
    }
    return read.count == 1 ? add_operation(parser, name, symbol->name, read)
                           : parser_fail(parser, name, "`%s` is sampled at one complex place, as in %s(u + v*i)",
                                         symbol->name, symbol->name);
}

static int fail_unknown(Parser *parser, const char *start, bool is_call) {
    char name[SYNTAX_LONGEST_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)syntax_name_length(start), start);
    Names known = {0};
    for (int i = 0; is_call && i < COUNT(BUILTINS); i++) {
        names_add(&known, BUILTINS[i].name);
    }
    for (const Symbol *symbol = parser->scope->symbols; symbol < parser->scope->symbols + parser->scope->count;
         symbol++) {
        const NodeKind kind = symbol->meaning.kind;
        if (is_call ? kind == NODE_INPUT || (kind >= NODE_LAPLACIAN && kind <= NODE_MEAN) : !symbol->is_step_only) {
            names_add(&known, symbol->name);
        }
    }
    parser_fail(parser, start, is_call ? "there is no function `%s`" : "`%s` is read before anything has set it", name);
    if (!porting_knows(name)) {
        names_suggest(&known, name, parser->error);
    }
    return NO_NODE;
}

static int read_variable(Parser *parser, const char *name, const Symbol *symbol) {
    const unsigned holds = parser->scope->flow.holds[symbol->meaning.index];
    if (holds & HOLDS_NOTHING) {
        return parser_fail(parser, name,
                           symbol->is_step_only
                               ? "only `step` sets `%s`; to read it here, give it a value in `start` too"
                               : "`%s` is not set on every path to here; give it a value before the block",
                           symbol->name);
    }
    if (holds == (HOLDS_NUMBER | HOLDS_COLOR)) {
        return parser_fail(parser, name, "`%s` is a colour on one path to here, and a number on another", symbol->name);
    }
    return add_node(parser,
                    (SyntaxNode){NODE_VARIABLE, .index = symbol->meaning.index, .is_color = holds == HOLDS_COLOR});
}

static int read_name(Parser *parser) {
    const char *const name = parser->at;
    parser->at += syntax_name_length(name);
    skip_blanks(parser, false);
    const Symbol *const symbol = find_symbol(parser->scope, name);
    if (!symbol) {
        const int builtin = find_builtin(name);
        return builtin < 0 ? fail_unknown(parser, name, is_at(parser, "("))
                           : read_call(parser, name, (NodeKind)builtin);
    }
    const NodeKind kind = symbol->meaning.kind;
    if (symbol->is_local && !check_may_be_local(parser, name)) {
        return NO_NODE;
    }
    if (kind == NODE_INPUT) {
        return read_input(parser, name, symbol);
    }
    if (symbol->plane && is_at(parser, "[")) {
        return read_offsets(parser, (SyntaxNode){NODE_INPUT, .index = symbol->plane});
    }
    if (kind >= NODE_LAPLACIAN && kind <= NODE_MEAN) {
        return read_lattice_call(parser, name, symbol);
    }
    if (is_at(parser, "(") || is_at(parser, "[")) {
        return parser_fail(
            parser, name,
            is_at(parser, "(") ? "`%s` is no function; write `*` to multiply"
            : parser->scope->lattice
                ? "`%s` is neither an input nor a field that has started, so it cannot be read at an offset"
                : "`%s` is not one of `inputs`, so it cannot be read at an offset",
            symbol->name);
    }
    parser->scope->uses->frame |= kind == NODE_FRAME || kind == NODE_TIME;
    parser->scope->uses->time |= kind == NODE_TIME;
    return kind == NODE_VARIABLE ? read_variable(parser, name, symbol) : add_node(parser, symbol->meaning);
}

static int read_atom(Parser *parser) {
    if (isdigit((unsigned char)parser->at[*parser->at == '.'])) {
        return read_number(parser);
    }
    if (syntax_name_length(parser->at) > 0 && !is_operator_word(parser->at)) {
        return read_name(parser);
    }
    if (!is_at(parser, "(")) {
        return parser_fail_unexpected(parser, "a value");
    }
    open_bracket(parser);
    const int value = read_inner(parser);
    return value != NO_NODE && close_bracket(parser, ')') ? value : NO_NODE;
}

// Reads an atom, and the name of a channel if one follows.
static int read_channel(Parser *parser) {
    static const char *const channels[] = {"red", "green", "blue", "alpha", [CHANNEL_LUMA] = "luma"};
    const int value = read_atom(parser);
    if (value == NO_NODE || *parser->at != '.' || syntax_name_length(parser->at + 1) == 0) {
        return value;
    }
    const char *const dot = parser->at++;
    if (!is_color(parser, value)) {
        return parser_fail(parser, dot, "this is a number, and only a colour has channels");
    }
    for (int i = 0; i < COUNT(channels); i++) {
        if (is_at(parser, channels[i])) {
            parser->at += strlen(channels[i]);
            skip_blanks(parser, false);
            return add_node(parser, (SyntaxNode){NODE_CHANNEL, {value}, 1, .index = i});
        }
    }
    return parser_fail(parser, dot, "the numbers of a colour are `.red`, `.green`, `.blue`, `.alpha` and `.luma`");
}

static int read_signed(Parser *parser) {
    const char *const sign = parser->at;
    if (take(parser, "-") || take(parser, "\u2212")) {
        return add_operation(parser, sign, "-",
                             (SyntaxNode){NODE_NEGATE, {read_nested(parser, LEVEL_SIGN)}, .count = 1});
    }
    if (take(parser, "+")) {
        return read_nested(parser, LEVEL_SIGN);
    }
    const int base = read_channel(parser);
    const char *const caret = parser->at;
    return base != NO_NODE && take(parser, "^")
               ? add_operation(parser, caret, "^",
                               (SyntaxNode){NODE_POWER, {base, read_nested(parser, LEVEL_SIGN)}, .count = 2})
               : base;
}

// Returns the index of the operator of this level that comes next, or -1.
static int find_operator(const Parser *parser, Level level) {
    for (int i = 0; i < COUNT(OPERATORS); i++) {
        if (OPERATORS[i].level == level && is_at(parser, OPERATORS[i].text)) {
            return i;
        }
    }
    return -1;
}

static int read_level(Parser *parser, Level level) {
    if (level == LEVEL_SIGN) {
        return read_signed(parser);
    }
    const char *at = parser->at;
    if (level == LEVEL_NOT && take(parser, "not")) {
        return add_operation(parser, at, "not", (SyntaxNode){NODE_NOT, {read_nested(parser, LEVEL_NOT)}, .count = 1});
    }
    int left = read_level(parser, level + 1);
    for (int found = 0, count = 0; left != NO_NODE && (found = find_operator(parser, level)) >= 0; count++) {
        at = parser->at;
        if (level == LEVEL_COMPARISON && count > 0) {
            return parser_fail(parser, at, "comparisons do not chain; join them with `and`");
        }
        take(parser, OPERATORS[found].text);
        left = add_operation(parser, at, OPERATORS[found].text,
                             (SyntaxNode){OPERATORS[found].kind, {left, read_level(parser, level + 1)}, .count = 2});
    }
    return left;
}

int read_expression(Parser *parser) {
    return read_level(parser, LEVEL_OR);
}

int read_condition(Parser *parser) {
    const char *const start = parser->at;
    const int value = read_expression(parser);
    return value != NO_NODE && is_color(parser, value)
               ? parser_fail(parser, start, "a condition is a number, not a colour: %s", TYPES_ADVICE)
               : value;
}
