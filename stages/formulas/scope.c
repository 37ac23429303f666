// The names of a formula: functions, constants, parameters, inputs and variables.
#include "stages/formulas/parser.h"

#include <ctype.h>

#define BUILTIN_ROW(name, fewest, most) {#name, fewest, most},
const Builtin BUILTINS[] = {BUILTIN_TABLE(BUILTIN_ROW)};

// The part of pi that REAL_PI lacks.
static const double PI_LOW = 0x1.1a62633145c07p-53;

size_t syntax_name_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && isdigit((unsigned char)text[length]))) {
        length++;
    }
    return length;
}

bool is_named(const char *text, const char *name) {
    return syntax_name_length(text) == strlen(name) && strncmp(text, name, strlen(name)) == 0;
}

int find_builtin(const char *text) {
    for (int i = 0; i < COUNT(BUILTINS); i++) {
        if (is_named(text, BUILTINS[i].name)) {
            return i;
        }
    }
    return -1;
}

Symbol *find_symbol(Scope *scope, const char *text) {
    for (int i = 0; i < scope->count; i++) {
        if (is_named(text, scope->symbols[i].name)) {
            return &scope->symbols[i];
        }
    }
    return NULL;
}

bool is_operator_word(const char *text) {
    return is_named(text, "not") || is_named(text, "and") || is_named(text, "or");
}

// `name` need not end with a NUL: only the identifier with which it begins is used.
Symbol *scope_add(Scope *scope, const char *name, NodeKind kind, int index) {
    Symbol *const known = find_symbol(scope, name);
    const int builtin = find_builtin(name);
    if ((known && !known->gives_way) || (builtin >= 0 && builtin <= NODE_if) || is_operator_word(name)) {
        return NULL;
    }
    Symbol *const symbol = known ? known : &scope->symbols[scope->count++];
    *symbol = (Symbol){.meaning = {kind, .index = index}, .is_fixed = true};
    memcpy(symbol->name, name, syntax_name_length(name));
    if (kind == NODE_VARIABLE) {
        symbol->meaning.index = scope->variables++;
        scope->flow.holds[symbol->meaning.index] = HOLDS_NUMBER;
    }
    return symbol;
}

void scope_open(Scope *scope, const Complex *parameters, Uses *uses) {
    *scope = (Scope){.symbols = {{"i", {NODE_IMAGINARY, .number = 1}, .is_fixed = true},
                                 {"pi", {NODE_REAL, .number = REAL_PI, .low = PI_LOW}, .is_fixed = true},
                                 {"inf", {NODE_REAL, .number = (double)INFINITY}, .is_fixed = true},
                                 {"frame", {NODE_FRAME, .index = 0}, .gives_way = true},
                                 {"time", {NODE_TIME, .index = 0}, .gives_way = true}},
                     .count = 5,
                     .parameters = parameters,
                     .uses = uses};
    memset(scope->flow.holds, HOLDS_NOTHING, sizeof scope->flow.holds);
}

void flow_merge(Flow *flow, const Flow *other) {
    if (flow->is_unreachable) {
        *flow = other->is_unreachable ? *flow : *other;
        return;
    }
    for (int i = 0; !other->is_unreachable && i < COUNT(flow->holds); i++) {
        flow->holds[i] |= other->holds[i];
    }
}
