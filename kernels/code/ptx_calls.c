// The driver's compiler does not inline functions. Inlined, a function loses the work that its constant arguments
// decide, and reads the kernel's arguments as constants. So the calls are inlined here, up to a number that keeps
// compiling fast. The definitions that nothing calls are left out, which spares parsing them.
#include "kernels/code/ptx_calls.h"

#include "kernels/core/portable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 24, LONGEST_WORD = 32 };
static const char CALL[] = "CALL ", DEFINITION[] = "\n.func", PREFIX[] = "call_";

typedef struct {
    char name[LONGEST_WORD];
    int results, count;
    int widths[MOST_ARGUMENTS];
    char arguments[MOST_ARGUMENTS][LONGEST_WORD];
} Call;

static const char *line_end(const char *line) {
    return line + strcspn(line, "\n");
}

static const char *find_in_line(const char *line, const char *text) {
    return memmem(line, strcspn(line, "\n"), text, strlen(text));
}

// Copies the word at `at`, and returns its end.
static const char *read_word(const char *at, char *word) {
    const size_t length = strcspn(at, " \n");
    snprintf(word, LONGEST_WORD, "%.*s", (int)length, at);
    return at + length;
}

static Call read_call(const char *line) {
    Call call = {.count = 0};
    char *at = NULL;
    call.results = (int)strtol(read_word(line + strlen(CALL), call.name), &at, 10);
    for (const char *next = at; *next == ' '; call.count++) {
        call.widths[call.count] = (int)strtol(next, &at, 10);
        next = read_word(at + 1, call.arguments[call.count]);
    }
    return call;
}

static void put_real_call(const Call *call, FILE *out) {
    fprintf(out, "{ .param .align 8 .b8 result[%d]; ", 8 * call->results);
    for (int i = 0; i < call->count; i++) {
        fprintf(out, ".param .b%d given%d; st.param.b%d [given%d], %s; ", call->widths[i], i, call->widths[i], i,
                call->arguments[i]);
    }
    fprintf(out, "call (result), %s, (", call->name);
    for (int i = 0; i < call->count; i++) {
        fprintf(out, "%sgiven%d", i ? ", " : "", i);
    }
    fputs("); ", out);
    for (int i = 0; i < call->results; i++) {
        fprintf(out, "ld.param.b64 %%result%d, [result+%d]; ", i, 8 * i);
    }
    putc('}', out);
}

// Copies a line of a function's body, with a move in place of an access to an argument or a result.
static void put_inlined_line(const Call *call, const char *line, FILE *out) {
    const char *const load = find_in_line(line, "ld.param");
    const char *const store = find_in_line(line, "st.param");
    const char *const leave = find_in_line(line, "\tret;");
    if (load) {
        const char *const type = load + strlen("ld.param");
        const long argument = strtol(strstr(load, "_param_") + strlen("_param_"), NULL, 10);
        fprintf(out, "mov%.*s%s;\n", (int)strcspn(type, "["), type, call->arguments[argument]);
    } else if (store) {
        const char *const type = store + strlen("st.param");
        const char *const value = strchr(store, ']') + 1;
        const long offset = strtol(strstr(store, "func_retval0") + strlen("func_retval0"), NULL, 10);
        fprintf(out, "mov%.*s%%result%ld%.*s\n", (int)strcspn(type, "["), type, offset / 8,
                (int)(line_end(value) - value), value);
    } else {
        fprintf(out, "%.*s%s\n", (int)((leave ? leave : line_end(line)) - line), line, leave ? " bra RETURNED;" : "");
    }
}

// The body becomes a block, which keeps its registers and labels to itself.
static void put_inlined_call(const Call *call, const char *code, FILE *out) {
    char head[LONGEST_WORD + 1];
    snprintf(head, sizeof head, "%s(", call->name);
    const char *const body = strstr(strstr(code, head), "\n{\n") + 1;
    for (const char *line = body; *line != '}'; line = line_end(line) + 1) {
        put_inlined_line(call, line, out);
    }
    fputs("RETURNED: }", out);
}

// Returns the end of the definition that begins at `at`, if it is of a function for calls that none needs. Otherwise
// returns `at`.
static const char *skip_unused(const char *at, const char *code, bool inlines) {
    const char *const name = strncmp(at, DEFINITION, strlen(DEFINITION)) == 0 ? find_in_line(at + 1, PREFIX) : NULL;
    char call[sizeof CALL + LONGEST_WORD + 1];
    if (!name) {
        return at;
    }
    snprintf(call, sizeof call, "%s%.*s ", CALL, (int)strcspn(name, "("), name);
    return inlines || !strstr(code, call) ? strstr(name, "\n}\n") + strlen("\n}") : at;
}

char *ptx_resolve_calls(const char *code) {
    int calls = 0;
    for (const char *at = code; (at = strstr(at, CALL)); at++) {
        calls++;
    }
    const bool inlines = calls <= MOST_INLINED_CALLS;
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    if (!out) {
        return NULL;
    }
    for (const char *at = code; *at;) {
        const char *const after = skip_unused(at, code, inlines);
        const char *const line = at + (*at == '\n');
        if (after == at && strncmp(line, CALL, strlen(CALL)) != 0) {
            fwrite(at, 1, (size_t)(line_end(line) - at), out);
        } else if (after == at) {
            const Call call = read_call(line);
            putc('\n', out);
            inlines ? put_inlined_call(&call, code, out) : put_real_call(&call, out);
        }
        at = after == at ? line_end(line) : after;
    }
    const bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
