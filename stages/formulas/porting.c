// Advice for texts that were written for Fractint or Ultra Fractal. docs/formulas.md has the same table.
#include "stages/formulas/parser.h"

#include <ctype.h>
#include <strings.h>

typedef enum { FORM_PIXEL, FORM_PERCENT, FORM_PAIR, FIRST_NAMED_FORM } Form;

static const struct {
    const char *name, *advice;
} FORMS[] = {[FORM_PIXEL] = {"#pixel", "write `pixel`, because `#` begins a comment"},
             [FORM_PERCENT] = {"%", "write mod(a, b)"},
             [FORM_PAIR] = {"(a, b)", "write a complex number as 0.3 + 0.5i, or a + b*i"},
             {"real", "write re(z)"},
             {"imag", "write im(z)"},
             {"flip", "write im(z) + re(z)*i"},
             {"sqr", "write z^2, or sqrt(z) for the root"},
             {"cabs", "write abs(z)"},
             {"while", "write `for k = 1 to 1000`, with an `if` around a `break`, and end it with `endfor`"}};

static int find_named_form(const char *text) {
    for (int form = FIRST_NAMED_FORM; form < COUNT(FORMS); form++) {
        if (is_named(text, FORMS[form].name)) {
            return form;
        }
    }
    return -1;
}

bool porting_knows(const char *name) {
    return find_named_form(name) >= 0;
}

// Returns the form that begins at `at`, or -1. A bracket after a name holds arguments.
static int find_form(const char *at, bool follows_name, Scope *scope) {
    if (*at == '#') {
        return strncasecmp(at + 1, "pixel", strlen("pixel")) == 0 && syntax_name_length(at + 1) == strlen("pixel")
                   ? FORM_PIXEL
                   : -1;
    }
    if (*at == '(') {
        return !follows_name && has_own_comma(at) ? FORM_PAIR : -1;
    }
    return *at == '%' ? FORM_PERCENT : find_symbol(scope, at) ? -1 : find_named_form(at);
}

void porting_advise(const char *text, Scope *scope, Error *error) {
    unsigned advised = 0;
    bool follows_name = false;
    for (const char *at = text; *at; at += *at == '#' ? strcspn(at, "\n") : MAX(syntax_name_length(at), 1)) {
        const int form = find_form(at, follows_name, scope);
        if (form >= 0 && !(advised >> form & 1)) {
            advised |= 1U << form;
            error_append(error, "; for `%s`, %s", FORMS[form].name, FORMS[form].advice);
        }
        follows_name = isspace((unsigned char)*at) ? follows_name : syntax_name_length(at) > 0;
    }
}
