#include "kernels/models/ptx_parts.h"

#include "kernels/code/ptx_calls.h"

#include <stdlib.h>

enum { FARTHEST_BEFORE_EDGE = 1024 };

char *ptx_module(const char *functions, const SiteProgram *program, const PassFacts *facts,
                 void (*write)(const Emitter *emitter, const void *context), const void *context) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *const code = open_memstream(&text, &bytes);
    if (!code) {
        return NULL;
    }
    fputs(functions, code);
    write(&(Emitter){code, program, facts, ptx_type(&program->graph), (int)program_site_bytes(program)}, context);
    const bool failed = ferror(code);
    char *const resolved = fclose(code) != 0 || failed ? NULL : ptx_resolve_calls(text);
    free(text);
    return resolved;
}

static void load_pointers(const Emitter *emitter, const char *name, size_t offset, int count) {
    PUT(emitter, ".reg .b64 %%%s<%d>;\n", name, count);
    for (int i = 0; i < count; i++) {
        PUT(emitter, "ld.param.u64 %%%s%d, [kernel_param_0+%zu];\n", name, i, offset + (size_t)i * sizeof(void *));
    }
}

// The kernels use generic addresses as global ones, which they are for all memory that CUDA allocates.
void ptx_begin_kernel(const Emitter *emitter, int threads, int registers, int first_pass, int passes) {
    const SiteProgram *const program = emitter->program;
    const char *const type = emitter->type;
    PUT(emitter, "\n.visible .entry kernel(.param .align 8 .b8 kernel_param_0[%zu])\n", sizeof(SiteJob));
    PUT(emitter, registers ? ".maxnreg %d\n{\n" : ".maxntid %d, 1, 1\n{\n", registers ? registers : threads);
    ptx_declare(&program->graph, program->reading_count, emitter->code);
    PUT(emitter, ".reg .b32 %%t<4>, %%replica, %%layer;\n.reg .b64 %%wide<3>, %%step;\n.reg .pred %%inside, %%test;\n");
    PUT(emitter, ".reg .%s %%zero, %%bad<%d>;\ncvt.rn.%s.u32 %%zero, 0;\n", type, MOST_FIELDS, type);
    for (int field = 0; field < MOST_FIELDS; field++) {
        PUT(emitter, "mov.%s %%bad%d, %%zero;\n", type, field);
    }
    load_pointers(emitter, "plane", offsetof(SiteJob, planes), MOST_PLANES);
    load_pointers(emitter, "target", offsetof(SiteJob, targets), MOST_TARGETS);
    load_pointers(emitter, "taps", offsetof(SiteJob, taps), MOST_KERNELS);
    PUT(emitter, "ld.param.u64 %%step, [kernel_param_0+%zu];\n", offsetof(SiteJob, step));
    bool needed[GRAPH_MOST_TERMS] = {false};
    for (int pass = first_pass; pass < first_pass + passes; pass++) {
        pass_mark_needed(program, &program->passes[pass], needed);
    }
    ptx_compute(&program->graph, needed, true, emitter->code);
}

void ptx_end_kernel(const Emitter *emitter) {
    PUT(emitter,
        "ld.param.u64 %%wide0, [kernel_param_0+%zu]; ld.param.u64 %%wide1, [kernel_param_0+%zu];\n"
        "ld.param.u32 %%t0, [kernel_param_0+%zu]; mad.wide.u32 %%wide1, %%t0, 1, %%wide1; not.b64 %%wide1, %%wide1;\n",
        offsetof(SiteJob, failures), offsetof(SiteJob, step), offsetof(SiteJob, steps));
    unsigned fields = 0;
    for (int pass = 0; pass < emitter->program->pass_count; pass++) {
        fields |= emitter->facts[pass].fields;
    }
    for (; fields; fields &= fields - 1) {
        const int field = lowest_bit(fields);
        PUT(emitter, "setp.nan.%s %%test, %%bad%d, %%bad%d; @%%test red.global.max.u64 [%%wide0+%d], %%wide1;\n",
            emitter->type, field, field, 8 * field);
    }
    PUT(emitter, "ret;\n}\n");
}

// Zero times a value is NaN unless the value is finite.
void ptx_check(const Emitter *emitter, const char *guard, int field, int term) {
    PUT(emitter, "%s fma.rn.%s %%bad%d, %%term%d, %%zero, %%bad%d;\n", guard, emitter->type, field, term, field);
}

// The driver's compiler would divide in full. This is the multiplication of Granlund and Montgomery ("Division by
// invariant integers using multiplication", 1994).
void ptx_divide(const Emitter *emitter, const char *number, int divisor, const char *remainder) {
    const int shift = highest_bit((uint32_t)divisor);
    if (divisor == 1 << shift) {
        PUT(emitter, "and.b32 %s, %s, %d; shr.u32 %s, %s, %d;\n", remainder, number, divisor - 1, number, number,
            shift);
        return;
    }
    PUT(emitter, "mov.u32 %s, %s; mul.hi.u32 %s, %s, %u; shr.u32 %s, %s, %d; mad.lo.s32 %s, %s, %d, %s;\n", remainder,
        number, number, number, (uint32_t)((UINT64_C(1) << (32 + shift)) / (uint32_t)divisor + 1), number, number,
        shift, remainder, number, -divisor, remainder);
}

static void fold(const Emitter *emitter, const char *to, const char *from, int offset, int axis, bool is_inside) {
    const SiteGrid *const grid = &emitter->program->grid;
    const int side = grid->sides[axis];
    const int period = grid->edges == EDGE_MIRROR ? 2 * side : side;
    if (grid->edges == EDGE_CLAMP || grid->edges == EDGE_ZERO) {
        PUT(emitter, "add.s32 %s, %s, %d; max.s32 %s, %s, 0; min.s32 %s, %s, %d;\n", to, from, offset, to, to, to, to,
            side - 1);
        return;
    }
    if (is_inside) {
        PUT(emitter, "add.u32 %s, %s, %d; sub.u32 %%word2, %s, %d; min.u32 %s, %s, %%word2;\n", to, from,
            modulo(offset, period), to, period, to, to);
    } else {
        PUT(emitter, "add.s32 %%word2, %s, %d; ", from, offset + period * divide_up(FARTHEST_BEFORE_EDGE, period));
        ptx_divide(emitter, "%word2", period, to);
    }
    if (grid->edges == EDGE_MIRROR) {
        PUT(emitter, "sub.u32 %%word2, %d, %s; min.u32 %s, %s, %%word2;\n", period - 1, to, to, to);
    }
}

void ptx_fold(const Emitter *emitter, const char *to, const char *from, int offset, int axis) {
    fold(emitter, to, from, offset, axis, false);
}

void ptx_fold_from_inside(const Emitter *emitter, const char *to, const char *from, int offset, int axis) {
    fold(emitter, to, from, offset, axis, true);
}

void ptx_test_inside(const Emitter *emitter, const char *from, int offset, int axis) {
    PUT(emitter, "add.s32 %%word2, %s, %d; setp.lt.and.u32 %%inside, %%word2, %d, %%inside;\n", from, offset,
        emitter->program->grid.sides[axis]);
}

void ptx_row_address(const Emitter *emitter, const char *array, int number, const char *row, const char *layer) {
    const int *const sides = emitter->program->grid.sides;
    PUT(emitter,
        "mad.lo.u32 %%word2, %%replica, %d, %s; mad.lo.u32 %%word2, %%word2, %d, %s; "
        "mad.wide.u32 %%wide0, %%word2, %d, %%%s%d;\n",
        sides[AXIS_Z], layer, sides[AXIS_Y], row, sides[AXIS_X] * emitter->site_bytes, array, number);
}

void ptx_read_counter(const Emitter *emitter, int reading, int later) {
    const ReadingKind kind = emitter->program->readings[reading].kind;
    if (kind == READ_LAYER) {
        PUT(emitter, "cvt.u64.u32 %%wide0, %%layer; ");
    } else if (kind == READ_STEP) {
        PUT(emitter, "add.u64 %%wide0, %%step, %d; ", later);
    } else {
        PUT(emitter, "ld.param.u64 %%wide0, [kernel_param_0+%zu]; mad.wide.u32 %%wide0, %%replica, 1, %%wide0; ",
            offsetof(SiteJob, first_replica));
    }
    PUT(emitter, "cvt.rn.%s.u64 %%variable%d, %%wide0;\n", emitter->type, reading);
}
