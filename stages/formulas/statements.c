// Parses a formula's statements and blocks, and follows which variables are set on every path through them.
#include "stages/formulas/parser.h"

#include <xxhash.h>

// The keywords from KEYWORD_ELSEIF on end a block.
typedef enum {
    KEYWORD_NONE,
    KEYWORD_IF,
    KEYWORD_FOR,
    KEYWORD_BREAK,
    KEYWORD_ELSEIF,
    KEYWORD_ELSE,
    KEYWORD_ENDIF,
    KEYWORD_ENDFOR
} Keyword;
static const char *const KEYWORDS[] = {"", "if", "for", "break", "elseif", "else", "endif", "endfor"};

#define FAIL_HERE(parser, ...) (parser_fail(parser, __VA_ARGS__), failed())
#define FAIL_UNEXPECTED(parser, wanted) (parser_fail_unexpected(parser, wanted), failed())

// Returns the parser as it would be after the name that comes next.
static Parser after_name(const Parser *parser) {
    Parser ahead = *parser;
    ahead.at += syntax_name_length(ahead.at);
    skip_blanks(&ahead, false);
    return ahead;
}

static bool is_at_assignment(const Parser *parser) {
    const Parser ahead = after_name(parser);
    return syntax_name_length(parser->at) > 0 && is_at(&ahead, "=") && !is_at(&ahead, "==");
}

// A keyword is an ordinary name if it is assigned to, or if the scope has that name. `if (a, b, c)` is the function.
static Keyword find_keyword(const Parser *parser) {
    if (is_at_assignment(parser) || find_symbol(parser->scope, parser->at)) {
        return KEYWORD_NONE;
    }
    Parser ahead = after_name(parser);
    skip_blanks(&ahead, true);
    for (Keyword keyword = KEYWORD_IF; keyword <= KEYWORD_ENDFOR; keyword++) {
        if (is_at(parser, KEYWORDS[keyword])) {
            return keyword == KEYWORD_IF && *ahead.at == '(' && has_own_comma(ahead.at) ? KEYWORD_NONE : keyword;
        }
    }
    return KEYWORD_NONE;
}

static bool end_statement(Parser *parser, const char *wanted) {
    return take(parser, ";") || take(parser, "\n") || !*parser->at || FAIL_UNEXPECTED(parser, wanted);
}

static bool end_expression(Parser *parser) {
    return end_statement(parser, "an operator, a `;` or a new line");
}

static bool take_bare_keyword(Parser *parser) {
    *parser = after_name(parser);
    return end_statement(parser, "a `;` or a new line");
}

static bool add_marker(Parser *parser, NodeKind kind) {
    return add_node(parser, (SyntaxNode){kind, .count = 0}) != NO_NODE;
}

static bool is_loop_variable(const Parser *parser, const Symbol *symbol) {
    const OpenLoop *loop = parser->loop;
    while (loop && loop->variable != symbol->meaning.index) {
        loop = loop->outer;
    }
    return loop && symbol->meaning.kind == NODE_VARIABLE;
}

// Records that the variable at `name` is set, and returns its index, or NO_NODE.
static int set_variable(Parser *parser, const char *name, bool is_color) {
    Scope *const scope = parser->scope;
    const int length = (int)syntax_name_length(name);
    Symbol *symbol = find_symbol(scope, name);
    if (length > SYNTAX_LONGEST_NAME) {
        return parser_fail(parser, name, "a name has at most %d characters", SYNTAX_LONGEST_NAME);
    }
    if (!symbol || symbol->gives_way) {
        if (scope->variables == SYNTAX_MOST_VARIABLES) {
            return parser_fail(parser, name, "a formula has at most %d variables", SYNTAX_MOST_VARIABLES);
        }
        if ((symbol = scope_add(scope, name, NODE_VARIABLE, 0))) {
            symbol->is_fixed = false;
        }
    }
    if (!symbol || symbol->is_fixed) {
        return parser_fail(parser, name, "`%.*s` cannot be assigned; choose another name", length, name);
    }
    if (is_loop_variable(parser, symbol)) {
        return parser_fail(parser, name, "`%s` counts the turns of a loop, and cannot be assigned within it",
                           symbol->name);
    }
    if (symbol->plane && is_color) {
        return parser_fail(parser, name, "`%s` is a field, which takes a number, not a colour", symbol->name);
    }
    scope->flow.holds[symbol->meaning.index] = is_color ? HOLDS_COLOR : HOLDS_NUMBER;
    return symbol->meaning.index;
}

// Several names may be assigned at once, but only on one line. So `z = #pixel` does not go on into the next statement.
static bool read_assignment(Parser *parser) {
    const char *names[SYNTAX_MOST_VARIABLES];
    int count = 0;
    do {
        names[count++] = parser->at;
        *parser = after_name(parser);
        parser->at++;
        skip_blanks(parser, false);
    } while (count < COUNT(names) && is_at_assignment(parser));
    skip_blanks(parser, true);
    const int value = read_expression(parser);
    for (int i = 0; value != NO_NODE && i < count; i++) {
        const int variable = set_variable(parser, names[i], parser->syntax->nodes[value].is_color);
        if (variable == NO_NODE) {
            return false;
        }
        // A field keeps the real part.
        const int kept = find_symbol(parser->scope, names[i])->plane
                             ? add_node(parser, (SyntaxNode){NODE_re, {value}, .count = 1})
                             : value;
        if (add_node(parser, (SyntaxNode){NODE_ASSIGN, {kept}, 1, .index = variable}) == NO_NODE) {
            return false;
        }
    }
    return value != NO_NODE && end_expression(parser);
}

static bool read_block(Parser *parser);

// Takes the keyword that must end the block of the statement at `start`.
static bool close_block(Parser *parser, const char *start, Keyword opening, Keyword closing) {
    if (find_keyword(parser) == closing) {
        return take_bare_keyword(parser);
    }
    if (*parser->at) {
        return FAIL_UNEXPECTED(parser, closing == KEYWORD_ENDIF ? "`endif`" : "`endfor`");
    }
    return FAIL_HERE(parser, start, "this `%s` has no `%s`", KEYWORDS[opening], KEYWORDS[closing]);
}

static bool read_if(Parser *parser) {
    const char *const start = parser->at;
    Flow *const flow = &parser->scope->flow;
    const Flow before = *flow;
    Flow after = {.is_unreachable = true};
    int branches = 0;
    for (Keyword keyword = KEYWORD_IF; keyword == KEYWORD_IF || keyword == KEYWORD_ELSEIF;
         keyword = find_keyword(parser)) {
        *parser = after_name(parser);
        if (add_node(parser, (SyntaxNode){NODE_THEN, {read_condition(parser)}, .count = 1}) == NO_NODE ||
            !end_expression(parser) || !read_block(parser) || !add_marker(parser, NODE_ELSE)) {
            return false;
        }
        flow_merge(&after, flow);
        *flow = before;
        branches++;
    }
    if (find_keyword(parser) == KEYWORD_ELSE) {
        const Parser ahead = after_name(parser);
        if (is_at(&ahead, "if")) {
            return FAIL_HERE(parser, parser->at, "write `elseif` as one word");
        }
        if (!take_bare_keyword(parser) || !read_block(parser)) {
            return false;
        }
    }
    flow_merge(flow, &after);
    while (branches > 0 && add_marker(parser, NODE_END_IF)) {
        branches--;
    }
    return branches == 0 && close_block(parser, start, KEYWORD_IF, KEYWORD_ENDIF);
}

static bool read_bound(Parser *parser, int *bound) {
    const char *const start = parser->at;
    const int first = parser->syntax->count;
    return read_expression(parser) != NO_NODE && take_loop_bound(parser, start, first, bound);
}

// Reads from `for` to the end of its line, and sets the loop's variable and turns.
static bool read_loop_head(Parser *parser, OpenLoop *loop) {
    const char *const start = parser->at;
    *parser = after_name(parser);
    const char *const name = parser->at;
    if (!is_at_assignment(parser)) {
        return FAIL_HERE(parser, start, "a loop begins as in `for k = 1 to 10`");
    }
    *parser = after_name(parser);
    take(parser, "=");
    int last = 0;
    const Symbol *const known = find_symbol(parser->scope, name);
    if (known && known->plane) {
        return FAIL_HERE(parser, name, "`%s` is a field, and cannot count the turns of a loop", known->name);
    }
    if (!read_bound(parser, &loop->first) || !(take(parser, "to") || FAIL_UNEXPECTED(parser, "`to`")) ||
        !read_bound(parser, &last) || !end_expression(parser)) {
        return false;
    }
    loop->turns = MAX(last - loop->first + 1, 0);
    const int64_t all_turns = (int64_t)MAX(loop->turns, 1) * (loop->outer ? loop->outer->all_turns : 1);
    if (all_turns > SYNTAX_MOST_TURNS) {
        return FAIL_HERE(parser, start, "this loop%s takes %lld turns, and the most is %d",
                         loop->outer ? ", with the loops around it," : "", (long long)all_turns, SYNTAX_MOST_TURNS);
    }
    loop->all_turns = (int)all_turns;
    loop->variable = set_variable(parser, name, false);
    return loop->variable != NO_NODE;
}

// Statements that repeat must leave each variable with the type that it had before them.
static bool check_repeatable(Parser *parser, const char *start, const Flow *before) {
    const Scope *const scope = parser->scope;
    for (const Symbol *symbol = scope->symbols; !scope->flow.is_unreachable && symbol < scope->symbols + scope->count;
         symbol++) {
        const unsigned held = symbol->meaning.kind == NODE_VARIABLE ? before->holds[symbol->meaning.index] : 0;
        if ((held == HOLDS_NUMBER || held == HOLDS_COLOR) && scope->flow.holds[symbol->meaning.index] != held) {
            return FAIL_HERE(
                parser, start, "`%s` is a %s before these statements, which repeat, and cannot become a %s in them",
                symbol->name, held == HOLDS_COLOR ? "colour" : "number", held == HOLDS_COLOR ? "number" : "colour");
        }
    }
    return true;
}

static bool read_for(Parser *parser) {
    const char *const start = parser->at;
    Flow *const flow = &parser->scope->flow;
    const Flow before = *flow;
    Flow breaks = {.is_unreachable = true};
    OpenLoop loop = {parser->loop, .breaks = &breaks};
    if (!read_loop_head(parser, &loop) ||
        add_node(parser, (SyntaxNode){NODE_FOR, .index = loop.variable, .turns = loop.turns, .number = loop.first}) ==
            NO_NODE) {
        return false;
    }
    const Flow first_turn = *flow;
    parser->loop = &loop;
    const bool is_read = read_block(parser);
    parser->loop = loop.outer;
    if (!is_read || !check_repeatable(parser, start, &first_turn)) {
        return false;
    }
    flow_merge(flow, &breaks);
    *flow = loop.turns > 0 ? *flow : before;
    return add_marker(parser, NODE_END_FOR) && close_block(parser, start, KEYWORD_FOR, KEYWORD_ENDFOR);
}

static bool read_break(Parser *parser) {
    if (!parser->loop) {
        return FAIL_HERE(parser, parser->at, "`break` is not within a `for` loop");
    }
    flow_merge(parser->loop->breaks, &parser->scope->flow);
    parser->scope->flow.is_unreachable = true;
    return add_marker(parser, NODE_BREAK) && take_bare_keyword(parser);
}

static bool read_nested_block(Parser *parser, bool (*read)(Parser *parser)) {
    if (parser->blocks == SYNTAX_DEEPEST) {
        return FAIL_HERE(parser, parser->at, "blocks are nested more than %d deep", SYNTAX_DEEPEST);
    }
    parser->blocks++;
    const bool good = read(parser);
    parser->blocks--;
    return good;
}

// Reads statements for as long as one comes next.
static bool read_statements(Parser *parser) {
    for (bool good = true; good;) {
        const Keyword keyword = find_keyword(parser);
        if (keyword == KEYWORD_IF || keyword == KEYWORD_FOR) {
            good = read_nested_block(parser, keyword == KEYWORD_IF ? read_if : read_for);
        } else if (keyword == KEYWORD_BREAK) {
            good = read_break(parser);
        } else if (is_at_assignment(parser)) {
            good = read_assignment(parser);
        } else if (!take(parser, ";")) {
            return true;
        }
    }
    return false;
}

// Reads statements up to a keyword that ends a block, or to the end of the text.
static bool read_block(Parser *parser) {
    if (!read_statements(parser)) {
        return false;
    }
    return !*parser->at || find_keyword(parser) != KEYWORD_NONE ||
           (*parser->at == '|'
                ? FAIL_UNEXPECTED(parser, "a statement")
                : FAIL_HERE(parser, parser->at, "a statement is `name = expression`, `if`, `for` or `break`"));
}

static bool check_no_block_ends(Parser *parser) {
    const Keyword keyword = find_keyword(parser);
    return keyword == KEYWORD_NONE || FAIL_HERE(parser, parser->at, "this `%s` belongs to no `%s`", KEYWORDS[keyword],
                                                keyword == KEYWORD_ENDFOR ? "for" : "if");
}

// An orbit may end before its first step, so later texts can read only what `start` has set.
static bool read_step(Parser *parser) {
    Scope *const scope = parser->scope;
    const char *const start = parser->at;
    const Flow before = scope->flow;
    const int known = scope->variables;
    if (!read_block(parser) || !check_no_block_ends(parser) || !check_repeatable(parser, start, &before)) {
        return false;
    }
    flow_merge(&scope->flow, &before);
    for (Symbol *symbol = scope->symbols; symbol < scope->symbols + scope->count; symbol++) {
        symbol->is_step_only = symbol->meaning.kind == NODE_VARIABLE && symbol->meaning.index >= known;
    }
    return true;
}

static bool read_text(Parser *parser, TextKind kind) {
    skip_blanks(parser, true);
    if (kind == TEXT_START || kind == TEXT_STEP) {
        return kind == TEXT_STEP ? read_step(parser) : read_block(parser) && check_no_block_ends(parser);
    }
    if (kind == TEXT_VALUE && !(read_statements(parser) && check_no_block_ends(parser))) {
        return false;
    }
    // The last expression may go on over several lines.
    parser->brackets = 1;
    if ((kind == TEXT_VALUE ? read_expression : read_condition)(parser) == NO_NODE) {
        return false;
    }
    take(parser, ";");
    return !*parser->at || FAIL_UNEXPECTED(parser, "an operator");
}

bool syntax_parse(Syntax *syntax, SourceText source, Scope *scope, size_t *offset, Error *error) {
    *offset = 0;
    if (strnlen(source.text, SYNTAX_LONGEST_TEXT + 1) > SYNTAX_LONGEST_TEXT) {
        return FAIL(error, STATUS_CONFIG, "a formula's text is at most %d bytes", SYNTAX_LONGEST_TEXT);
    }
    Parser parser = {source.text, syntax, scope, .next_call = (uint32_t)XXH3_64bits(source.name, strlen(source.name)),
                     .error = error};
    const bool good = read_text(&parser, source.kind);
    if (!good && error->status == STATUS_CONFIG) {
        porting_advise(source.text, scope, error);
    }
    *offset = (size_t)(parser.at - source.text);
    return good;
}
