// Parses the functions that only the texts of a lattice have: `laplacian`, `convolve` and `mean`.
#include "stages/formulas/parser.h"
#include "stages/names.h"

#include <stdio.h>

bool check_may_be_local(Parser *parser, const char *name) {
    const int length = (int)syntax_name_length(name);
    return !parser->scope->needs_mean ||
           parser_fail(parser, name, "`%.*s` differs from site to site, so it can be read only within mean(...)",
                       length, name) != NO_NODE;
}

static void skip_name(Parser *parser) {
    parser->at += syntax_name_length(parser->at);
    skip_blanks(parser, true);
}

// Reads the name of a field or of an input, which must be a whole argument.
static bool read_plane(Parser *parser, const Symbol *function, SyntaxNode *call) {
    const char *const start = parser->at;
    const Symbol *const symbol = find_symbol(parser->scope, start);
    skip_name(parser);
    if (!symbol || !(symbol->plane || symbol->meaning.kind == NODE_INPUT) ||
        !(is_at(parser, ",") || is_at(parser, ")"))) {
        return parser_fail(
                   parser, start,
                   "`%s` takes the name of an input, or of a field that has started; for any other value, add a "
                   "field and set it in an earlier pass of `update`",
                   function->name) != NO_NODE;
    }
    call->index = symbol->plane ? symbol->plane : symbol->meaning.index;
    return true;
}

static bool read_kernel(Parser *parser, SyntaxNode *call) {
    const LatticeNames *const lattice = parser->scope->lattice;
    if (!take(parser, ",") || lattice->kernel_count == 0) {
        return parser_fail(parser, parser->at,
                           "`convolve` takes a field and a name from `kernels`, as in convolve(u, ring)") != NO_NODE;
    }
    char name[SYNTAX_LONGEST_NAME + 2];
    snprintf(name, sizeof name, "%.*s", (int)syntax_name_length(parser->at), parser->at);
    Names known = {0};
    for (int i = 0; i < lattice->kernel_count; i++) {
        names_add(&known, lattice->kernels[i]);
    }
    if ((call->turns = names_find(&known, name)) < 0) {
        parser_fail(parser, parser->at, "`kernels` has no `%s`", name);
        names_suggest(&known, name, parser->error);
        return false;
    }
    skip_name(parser);
    return true;
}

static bool read_mean(Parser *parser, const char *name, SyntaxNode *call) {
    Scope *const scope = parser->scope;
    if (!scope->needs_mean) {
        return parser_fail(parser, name, "`mean` is only for `observe`, and cannot be within another `mean`") !=
               NO_NODE;
    }
    scope->needs_mean = false;
    call->operands[call->count++] = read_inner(parser);
    scope->needs_mean = true;
    call->index = scope->uses->means++;
    return call->operands[0] != NO_NODE &&
           (!parser->syntax->nodes[call->operands[0]].is_color ||
            parser_fail(parser, name, "`mean` needs a number here, not a colour") != NO_NODE);
}

int read_lattice_call(Parser *parser, const char *name, const Symbol *symbol) {
    SyntaxNode call = symbol->meaning;
    if (!is_at(parser, "(")) {
        return parser_fail(parser, name, "`%s` takes its arguments in brackets", symbol->name);
    }
    open_bracket(parser);
    const bool good = call.kind == NODE_MEAN ? read_mean(parser, name, &call)
                                             : read_plane(parser, symbol, &call) &&
                                                   (call.kind != NODE_CONVOLVE || read_kernel(parser, &call));
    return good && close_bracket(parser, ')') ? add_node(parser, call) : NO_NODE;
}
