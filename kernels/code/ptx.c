#include "kernels/code/ptx.h"

#include <inttypes.h>
#include <stdlib.h>

_Static_assert(offsetof(Environment, parameters) == 0 && sizeof(CallSite) == 24 && sizeof(Quad) == 32,
               "the generated code states these offsets and sizes");

// The PTX for each simple operation. $a to $f are the operands, $r and $s the results, $t the type, $w its width in
// bits and $i the term's index.
static const char *const PATTERNS[] = {
    [OP_VARIABLE] = "mov.$t $r, %variable$i;",
    [OP_STEPS] = "add.u32 %word0, %steps, $i; cvt.rn.$t.u32 $r, %word0;",
    [OP_COLUMN] = "cvt.rn.$t.s32 $r, %column;",
    [OP_ROW] = "cvt.rn.$t.s32 $r, %row;",
    [OP_RESULT] = "",
    [OP_COPY] = "mov.$t $r, $a;",
    [OP_ADD] = "add.rn.$t $r, $a, $b;",
    [OP_SUBTRACT] = "sub.rn.$t $r, $a, $b;",
    [OP_MULTIPLY] = "mul.rn.$t $r, $a, $b;",
    [OP_DIVIDE] = "div.rn.$t $r, $a, $b;",
    [OP_FMA] = "fma.rn.$t $r, $a, $b, $c;",
    [OP_NEGATE] = "neg.$t $r, $a;",
    [OP_ABS] = "abs.$t $r, $a;",
    [OP_SQRT] = "sqrt.rn.$t $r, $a;",
    [OP_FLOOR] = "cvt.rmi.$t.$t $r, $a;",
    [OP_NORM] = "mul.rn.$t $r, $b, $b; fma.rn.$t $r, $a, $a, $r;",
    [OP_SELECT] = "selp.$t $r, $b, $c, $a;",
    [OP_SQUARE_ADD] = ("fma.rn.$t $r, $a, $a, $c; neg.$t $s, $b; fma.rn.$t $r, $s, $b, $r; "
                       "add.rn.$t $s, $a, $a; fma.rn.$t $s, $s, $b, $d;"),
    [OP_MULTIPLY_ADD] = ("fma.rn.$t $r, $a, $c, $e; neg.$t $s, $b; fma.rn.$t $r, $s, $d, $r; "
                         "fma.rn.$t $s, $a, $d, $f; fma.rn.$t $s, $b, $c, $s;"),
    [OP_LESS] = "setp.lt.$t $r, $a, $b;",
    [OP_AT_MOST] = "setp.le.$t $r, $a, $b;",
    [OP_EQUAL] = "setp.eq.$t $r, $a, $b;",
    // Compares the bits as integers, which leaves the floating-point unit free.
    [OP_EXCEEDS] = "{ .reg .b$w %one, %other; mov.b$w %one, $a; mov.b$w %other, $b; setp.gt.u$w $r, %one, %other; }",
    [OP_AND] = "and.pred $r, $a, $b;",
    [OP_OR] = "or.pred $r, $a, $b;",
    [OP_NOT] = "not.pred $r, $a;",
    [OP_CARRIED] = "mov.$t $r, $b;",
    [OP_LAST] = "mov.$t $r, $b;"};

// Patterns that differ by type: for doubles, then for floats. A double's high word holds its exponent, and is enough to
// tell a quiet NaN from infinity.
static const char *const TYPED_PATTERNS[][2] = {
    [OP_PARAMETER] = {"ld.param.f64 $r, [kernel_param_0+8*$i];",
                      "ld.param.f64 %double0, [kernel_param_0+8*$i]; cvt.rn.f32.f64 $r, %double0;"},
    [OP_UNIT] =
        {"mov.b64 {%word2, %word0}, $a; mov.b64 {%word2, %word1}, $b; "
         "and.b32 %word0, %word0, 0x7ff00000; and.b32 %word1, %word1, 0x7ff00000; max.u32 %word0, %word0, %word1; "
         "max.u32 %word0, %word0, 0x00100000; min.u32 %word0, %word0, 0x7fd00000; "
         "sub.u32 %word0, 0x7fe00000, %word0; mov.b32 %word2, 0; mov.b64 $r, {%word2, %word0};",
         "mov.b32 %word0, $a; mov.b32 %word1, $b; "
         "and.b32 %word0, %word0, 0x7f800000; and.b32 %word1, %word1, 0x7f800000; max.u32 %word0, %word0, %word1; "
         "max.u32 %word0, %word0, 0x00800000; min.u32 %word0, %word0, 0x7e800000; "
         "sub.u32 %word0, 0x7f000000, %word0; mov.b32 $r, %word0;"},
    [OP_OVERFLOWS] = {"mov.b64 {%word2, %word0}, $b; mov.b64 {%word2, %word1}, $c; "
                      "and.b32 %word0, %word0, 0x7fffffff; and.b32 %word1, %word1, 0x7fffffff; "
                      "setp.lt.u32 $r, %word1, 0x7ff00000; selp.b32 %word1, 0x7fefffff, 0x7ff00000, $r; "
                      "setp.gt.or.u32 $r, %word0, %word1, $a;",
                      "testp.finite.f32 $r, $c; selp.f32 %real0, 0f7f7fffff, 0f7f800000, $r; abs.f32 %real1, $b; "
                      "setp.gtu.or.f32 $r, %real1, %real0, $a;"}};

// Removes each device function whose name, which begins with `call_`, occurs only in its definition. The driver's
// compiler would drop them too, but only after parsing them.
static void drop_unused_functions(char *text) {
    for (char *begin = text; (begin = strstr(begin, "\n.func"));) {
        const char *const name = memmem(begin, strcspn(begin + 1, "\n"), "call_", strlen("call_"));
        const char *const end = name ? strstr(name, "\n}\n") : NULL;
        char call[40] = "";
        if (end) {
            snprintf(call, sizeof call, " %.*s, (", (int)strcspn(name, "("), name);
        }
        if (!end || strstr(text, call)) {
            begin++;
        } else {
            memmove(begin, end + 2, strlen(end + 2) + 1);
        }
    }
}

char *ptx_expand(const char *template_code, void (*fill)(const void *context, const Hook *hook, FILE *code),
                 const void *context) {
    static const char mark[] = "HOOK ";
    char *text = NULL;
    size_t bytes = 0;
    FILE *const code = open_memstream(&text, &bytes);
    if (!code) {
        return NULL;
    }
    const char *at = template_code;
    for (const char *found = NULL; (found = strstr(at, mark));) {
        fwrite(at, 1, (size_t)(found - at), code);
        Hook hook = {0};
        at = found + strlen(mark);
        for (int word = -1; *at != '\n'; word++) {
            const int length = (int)strcspn(at, " \n");
            snprintf(word < 0 ? hook.name : hook.operands[word], sizeof hook.name, "%.*s", length, at);
            at += length + (at[length] == ' ');
        }
        fill(context, &hook, code);
    }
    fputs(at, code);
    const bool failed = ferror(code);
    if (fclose(code) != 0 || failed) {
        free(text);
        return NULL;
    }
    drop_unused_functions(text);
    return text;
}

const char *ptx_type(const Graph *graph) {
    return graph_is_single(graph) ? "f32" : "f64";
}

void ptx_declare(const Graph *graph, int variables, FILE *code) {
    fprintf(code, ".reg .%s %%term<%d>, %%variable<%d>, %%real<2>;\n", ptx_type(graph), graph->count, variables);
    fprintf(code, ".reg .pred %%mask<%d>, %%more;\n.reg .b32 %%steps, %%slice, %%column, %%row, %%word<3>;\n",
            graph->count);
    fputs(".reg .f64 %double0;\n.reg .b64 %environment, %bits, %stream0;\nmov.b64 %stream0, 0;\n", code);
}

static void put_field(const Graph *graph, int number, char field, FILE *code) {
    const Term *const term = graph_term(graph, number);
    if (field == 't' || field == 'w') {
        fputs(ptx_type(graph) + (field == 'w'), code);
    } else if (field == 'i') {
        fprintf(code, "%d", term->index);
    } else {
        const int named = field >= 'r' ? number + field - 'r' : term->operands[field - 'a'];
        fprintf(code, "%%%s%d", OPERATIONS[graph_term(graph, named)->operation].gives_mask ? "mask" : "term", named);
    }
}

static void put_pattern(const Graph *graph, int number, FILE *code) {
    const Operation operation = graph_term(graph, number)->operation;
    for (const char *at = PATTERNS[operation] ? PATTERNS[operation] : TYPED_PATTERNS[operation][graph_is_single(graph)];
         *at; at++) {
        if (*at == '$') {
            put_field(graph, number, *++at, code);
        } else {
            putc(*at, code);
        }
    }
}

static void put_as_double(const Graph *graph, int term, FILE *code) {
    fprintf(code, "%s %%double0, %%term%d; ", graph_is_single(graph) ? "cvt.f64.f32" : "mov.f64", term);
}

// Declares a call's arguments a, b and so on, and sets them to `count` terms as doubles.
static void put_arguments(const Graph *graph, const int *terms, int count, FILE *code) {
    for (int i = 0; i < count; i++) {
        put_as_double(graph, terms[i], code);
        fprintf(code, ".param .b64 %c; st.param.f64 [%c], %%double0; ", 'a' + i, 'a' + i);
    }
}

#define FUNCTION_NAME(name, cost) #name,

// Calls a function of functions.cuh.
static void put_call(const Graph *graph, int number, FILE *code) {
    static const char *const functions[] = {FUNCTION_TABLE(FUNCTION_NAME)};
    static const char *const queries[] = {[OP_RANDOM] = "random",
                                          [OP_FLAT_NOISE] = "flat_noise",
                                          [OP_SOLID_NOISE] = "solid_noise",
                                          [OP_READ] = "read",
                                          [OP_READ_COLOR] = "read_color",
                                          [OP_SAMPLE] = "sample",
                                          [OP_SAMPLE_COLOR] = "sample_color"};
    const Term *const term = graph_term(graph, number);
    const bool is_random = term->operation == OP_RANDOM;
    fputs("{ ", code);
    put_arguments(graph, is_random ? (const int[]){ZERO, ZERO, ZERO} : term->operands, 3, code);
    if (term->operation == OP_CALL) {
        fprintf(code, ".param .align 8 .b8 result[16]; call (result), call_%s, (a, b, c); ", functions[term->index]);
    } else {
        fprintf(code,
                ".param .b64 environment; st.param.b64 [environment], %%environment; "
                ".param .align 8 .b8 site[24]; st.param.b64 [site], %%stream%d; st.param.b32 [site+8], %%slice; "
                "st.param.b32 [site+12], %%column; st.param.b32 [site+16], %%row; "
                "add.u32 %%word0, %%steps, %d; st.param.b32 [site+20], %%word0; "
                ".param .b32 index; st.param.b32 [index], %d; .param .align 8 .b8 result[32]; "
                "call (result), call_%s%s, (environment, site, index, a, b, c); ",
                is_random ? term->operands[0] : 0, (int)term->constant, term->index, queries[term->operation],
                is_random && graph_is_single(graph) ? "_single" : "");
    }
    for (int i = 0; i < OPERATIONS[term->operation].results; i++) {
        fprintf(code, "ld.param.f64 %%double0, [result+%d]; %s %%term%d, %%double0; ", 8 * i,
                graph_is_single(graph) ? "cvt.rn.f32.f64" : "mov.f64", number + i);
    }
    putc('}', code);
}

// A loop is a block of its own, so that its registers and labels can be written several times in one kernel. The
// thread leaves the loop itself, so within the loop its mask is always true.
static void put_loop(const Graph *graph, int loop, FILE *code) {
    fprintf(code,
            "{ .reg .b32 %%turn%d; .reg .b64 %%stream%d; @!%%mask%d bra LEFT%d; setp.eq.u32 %%mask%d, 0, 0; "
            "mov.b32 %%turn%d, 0; mad.lo.u64 %%stream%d, %%stream%d, 0x%llx, 1; TURN%d:",
            loop, loop, graph_term(graph, loop)->operands[0], loop, loop, loop, loop, graph_outer_loop(graph, loop),
            STREAM_FACTOR, loop);
}

static void put_end(const Graph *graph, const Term *end, const bool *needed, FILE *code) {
    const int loop = end->operands[0];
    for (int carried = loop + 1, last = graph_carried_end(graph, loop); carried < last; carried++) {
        if (needed[carried]) {
            fprintf(code, "mov.%s %%term%d, %%term%d; ", ptx_type(graph), carried, graph->entries[carried].next);
        }
    }
    if (end->index) {
        fprintf(code, "@%%mask%d bra LEFT%d; ", end->operands[1], loop);
    }
    fprintf(code,
            "add.u32 %%turn%d, %%turn%d, 1; add.u64 %%stream%d, %%stream%d, 1; setp.lt.u32 %%more, %%turn%d, %d; "
            "@%%more bra TURN%d; LEFT%d: }",
            loop, loop, loop, loop, loop, (int)graph_term(graph, loop)->constant, loop, loop);
}

static void put_term(const Graph *graph, int number, const bool *needed, FILE *code) {
    const Term *const term = graph_term(graph, number);
    if (term->operation == OP_CONSTANT) {
        fprintf(code, "%s %%term%d, 0d%016" PRIx64 ";", graph_is_single(graph) ? "cvt.rn.f32.f64" : "mov.f64", number,
                real_bits(term->constant));
    } else if (term->operation >= OP_CALL && term->operation <= OP_SAMPLE_COLOR) {
        put_call(graph, number, code);
    } else if (term->operation == OP_LOOP) {
        put_loop(graph, number, code);
    } else if (term->operation == OP_TURN) {
        fprintf(code, "cvt.rn.%s.u32 %%term%d, %%turn%d;", ptx_type(graph), number, term->operands[0]);
    } else if (term->operation == OP_END) {
        put_end(graph, term, needed, code);
    } else {
        put_pattern(graph, number, code);
    }
}

void ptx_compute(const Graph *graph, const bool *needed, bool uniform, FILE *code) {
    uint16_t order[GRAPH_MOST_TERMS];
    const int count = graph_order(graph, needed, order);
    for (int i = 0; i < count; i++) {
        if (graph->entries[order[i]].is_uniform == uniform) {
            put_term(graph, order[i], needed, code);
            putc('\n', code);
        }
    }
}

void ptx_output(const Graph *graph, const int *parts, bool is_color, FILE *code) {
    if (is_color) {
        fputs("{ ", code);
        put_arguments(graph, parts, 4, code);
        fputs(
            ".param .align 8 .b8 result[8]; call (result), call_pixel, (a, b, c, d); ld.param.b64 %bits, [result]; }\n",
            code);
    } else {
        put_as_double(graph, parts[0], code);
        fputs("mov.b64 %bits, %double0;\n", code);
    }
}
