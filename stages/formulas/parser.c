// Moves the parser through a formula's text, and reports what it does not expect there.
#include "stages/formulas/parser.h"

#include "kernels/plane/map.h"

#include <ctype.h>

int parser_fail(Parser *parser, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(parser->error, STATUS_CONFIG, format, arguments);
    va_end(arguments);
    parser->at = at;
    return NO_NODE;
}

void skip_blanks(Parser *parser, bool lines_too) {
    for (const char *before = NULL; parser->at != before;) {
        before = parser->at;
        parser->at += strspn(parser->at, lines_too || parser->brackets ? " \t\r\n" : " \t\r");
        parser->at += *parser->at == '#' ? strcspn(parser->at, "\n") : strncmp(parser->at, "\u00a0", 2) == 0 ? 2 : 0;
    }
}

bool is_at(const Parser *parser, const char *text) {
    return isalpha((unsigned char)*text) ? is_named(parser->at, text) : strncmp(parser->at, text, strlen(text)) == 0;
}

bool take(Parser *parser, const char *text) {
    const bool found = is_at(parser, text);
    if (found) {
        parser->at += strlen(text);
        skip_blanks(parser, true);
    }
    return found;
}

bool has_own_comma(const char *open) {
    int depth = 0;
    for (const char *at = open; *at && depth <= SYNTAX_DEEPEST; at += *at == '#' ? strcspn(at, "\n") : 1) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth == 0 || (depth == 1 && *at == ',')) {
            return depth == 1;
        }
    }
    return false;
}

int parser_fail_unexpected(Parser *parser, const char *wanted) {
    static const char *const advice[][2] = {{"||", "write `or`"},
                                            {"|", BARS_ADVICE},
                                            {"&", "write `and`"},
                                            {"!", "write `not`"},
                                            {"*", "a power is written with `^`"},
                                            {"=", "a comparison is written `==`"}};
    if (!*parser->at || *parser->at == '\n') {
        return parser_fail(parser, parser->at, "%s is missing at the end", wanted);
    }
    for (int i = 0; i < COUNT(advice); i++) {
        if (is_at(parser, advice[i][0]) &&
            (*parser->at != '*' || (parser->syntax->count > 0 && parser->at[-1] == '*'))) {
            return parser_fail(parser, parser->at, "%s should come here; %s", wanted, advice[i][1]);
        }
    }
    int length = (int)MIN(MAX(syntax_name_length(parser->at), 1), SYNTAX_LONGEST_NAME);
    while ((parser->at[length] & 0xc0) == 0x80) {
        length++;
    }
    return parser_fail(parser, parser->at, "%s should come here, not `%.*s`", wanted, length, parser->at);
}

int add_node(Parser *parser, SyntaxNode node) {
    Syntax *const syntax = parser->syntax;
    for (int i = 0; i < node.count; i++) {
        if (node.operands[i] == NO_NODE) {
            return NO_NODE;
        }
    }
    if (!array_make_room(&syntax->nodes, (size_t)syntax->count, sizeof node)) {
        error_set(parser->error, STATUS_UNAVAILABLE, "too little memory for a formula");
        return NO_NODE;
    }
    syntax->nodes[syntax->count] = node;
    return syntax->count++;
}
