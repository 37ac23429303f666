#include "kernels/code/ptx.h"

#include "kernels/code/ptx_calls.h"

#include <inttypes.h>
#include <stdlib.h>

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
    [OP_STENCIL] =
        "add.rn.$t %real0, $a, $b; add.rn.$t $r, $c, $d; add.rn.$t $r, %real0, $r; fma.rn.$t $r, $e, $f, $r;",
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
    char *const resolved = fclose(code) != 0 || failed ? NULL : ptx_resolve_calls(text);
    free(text);
    return resolved;
}

const char *ptx_type(const Graph *graph) {
    return graph_is_single(graph) ? "f32" : "f64";
}

void ptx_declare(const Graph *graph, int variables, FILE *code) {
    fprintf(code, ".reg .%s %%term<%d>, %%variable<%d>, %%real<2>;\n", ptx_type(graph), graph->count,
            MAX(variables, 1));
    fprintf(code, ".reg .pred %%mask<%d>, %%more;\n.reg .b32 %%steps, %%slice, %%column, %%row, %%word<3>;\n",
            graph->count);
    fputs(".reg .f64 %double<4>;\n.reg .b64 %given<16>, %result<4>, %stream0;\nmov.b64 %stream0, 0;\n", code);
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

// Sets %double0 and onwards to `count` terms.
static void put_as_doubles(const Graph *graph, const int *terms, int count, FILE *code) {
    for (int i = 0; i < count; i++) {
        fprintf(code, "%s %%double%d, %%term%d; ", graph_is_single(graph) ? "cvt.f64.f32" : "mov.f64", i, terms[i]);
    }
}

#define FUNCTION_NAME(name, cost) #name,
static const char *const FUNCTION_NAMES[] = {FUNCTION_TABLE(FUNCTION_NAME)};

// Begins a call whose first arguments are `bytes` of the Environment, from `offset` on.
static void put_call_head(const char *name, int results, size_t offset, size_t bytes, FILE *code) {
    for (size_t word = 0; word < bytes / 8; word++) {
        fprintf(code, "ld.param.u64 %%given%zu, [kernel_param_0+%zu]; ", word, offset + 8 * word);
    }
    fprintf(code, "\nCALL call_%s %d", name, results);
    for (size_t word = 0; word < bytes / 8; word++) {
        fprintf(code, " 64:%%given%zu", word);
    }
}

static void put_random_call(const char *name, const Term *term, FILE *code) {
    fprintf(code, "add.u32 %%word0, %%steps, %d; ", (int)term->constant);
    put_call_head(name, 2, offsetof(Environment, random_key), sizeof(uint64_t), code);
    fprintf(code, " 64:%%stream%d 32:%%slice 32:%%column 32:%%row 32:%%word0 32:%d", term->operands[0], term->index);
}

// Calls a function of functions.cuh that gives two floats in each word.
static void put_float_call(const Graph *graph, int number, FILE *code) {
    const Term *const term = graph_term(graph, number);
    if (term->operation == OP_FLOAT_RANDOM) {
        put_random_call("float_random", term, code);
    } else {
        fprintf(code, "\nCALL call_float_%s 1 32:%%term%d 32:%%term%d 32:%%term%d", FUNCTION_NAMES[term->index],
                term->operands[0], term->operands[1], term->operands[2]);
    }
    for (int i = 0; i < OPERATIONS[term->operation].results; i += 2) {
        fprintf(code, "\nmov.b64 {%%term%d, %%term%d}, %%result%d;", number + i, number + i + 1, i / 2);
    }
}

// Calls a function of functions.cuh that gives doubles.
static void put_call(const Graph *graph, int number, FILE *code) {
    static const char *const readers[] = {[OP_READ] = "read_number",
                                          [OP_READ_COLOR] = "read_color",
                                          [OP_SAMPLE] = "sample_number",
                                          [OP_SAMPLE_COLOR] = "sample_color"};
    const Term *const term = graph_term(graph, number);
    const Operation operation = term->operation;
    put_as_doubles(graph, term->operands, operation == OP_RANDOM ? 0 : 3, code);
    if (operation == OP_RANDOM) {
        put_random_call("random", term, code);
        fprintf(code, " 32:%d\n", graph_is_single(graph));
    } else if (operation >= OP_READ) {
        put_call_head(readers[operation], 4, offsetof(Environment, inputs) + (size_t)term->index * sizeof(InputPicture),
                      sizeof(InputPicture), code);
        fprintf(code, " 32:%d 32:%%slice 32:%%column 32:%%row 64:%%double0 64:%%double1\n", (int)term->constant);
    } else {
        put_call_head(operation == OP_CALL         ? FUNCTION_NAMES[term->index]
                      : operation == OP_FLAT_NOISE ? "flat_noise"
                                                   : "solid_noise",
                      2, offsetof(Environment, noise_key), operation == OP_CALL ? 0 : sizeof(uint64_t), code);
        fputs(" 64:%double0 64:%double1 64:%double2\n", code);
    }
    for (int i = 0; i < OPERATIONS[term->operation].results; i++) {
        fprintf(code, "%s %%term%d, %%result%d; ", graph_is_single(graph) ? "cvt.rn.f32.f64" : "mov.f64", number + i,
                i);
    }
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
    } else if (term->operation == OP_PARAMETER) {
        fprintf(code, "ld.param.%s %%term%d, [kernel_param_0+%zu];", ptx_type(graph), number,
                graph_is_single(graph) ? offsetof(Environment, floats) + (size_t)term->index * sizeof(float)
                                       : offsetof(Environment, parameters) + (size_t)term->index * sizeof(double));
    } else if (term->operation == OP_FLOAT_CALL || term->operation == OP_FLOAT_RANDOM) {
        put_float_call(graph, number, code);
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
    put_as_doubles(graph, parts, is_color ? 4 : 1, code);
    fputs(is_color ? "\nCALL call_pixel 1 64:%double0 64:%double1 64:%double2 64:%double3\n"
                   : "mov.b64 %result0, %double0;\n",
          code);
}
