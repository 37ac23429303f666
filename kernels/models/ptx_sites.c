#include "kernels/models/ptx_sites.h"

#include "kernels/models/ptx_parts.h"

#include <inttypes.h>

static const char *const COORDINATES[AXES] = {"%column", "%row", "%layer"};

// Finds the site that has the number %at in %group, and skips to the next if it lies past the lattice.
static void put_place(const Emitter *emitter, int pass) {
    const SiteGrid *const grid = &emitter->program->grid;
    const Groups *const groups = &emitter->program->passes[pass].groups;
    const int across = groups_extent(groups, grid, AXIS_X);
    if (groups_replica_sites(groups, grid) * (uint64_t)grid->replicas > INT32_MAX) {
        PUT(emitter,
            "div.u64 %%wide0, %%at, %d; cvt.u32.u64 %%replica, %%wide0; cvt.u32.u64 %%t0, %%at;\n"
            "mad.lo.s32 %%column, %%replica, %d, %%t0;\n",
            across, -across);
    } else {
        PUT(emitter, "cvt.u32.u64 %%replica, %%at;\n");
        ptx_divide(emitter, "%replica", across, "%column");
    }
    for (int axis = AXIS_Y; axis < AXES; axis++) {
        ptx_divide(emitter, "%replica", groups_extent(groups, grid, axis), COORDINATES[axis]);
    }
    if (grid->replicas == 1) {
        // The compiler can then find the key of the random numbers once for all threads.
        PUT(emitter, "mov.u32 %%replica, 0;\n");
    }
    PUT(emitter, groups->is_checkerboard ? "add.u32 %%t0, %%row, %%layer; add.u32 %%t0, %%t0, %%group;\n"
                                         : "mov.u32 %%t0, %%group;\n");
    for (int axis = 0; axis < AXES; axis++) {
        const int period = groups->periods[axis];
        const char *const name = COORDINATES[axis];
        ptx_divide(emitter, "%t0", period, "%t1");
        PUT(emitter, "mad.lo.u32 %s, %s, %d, %%t1;\n", name, name, period);
        if (grid->sides[axis] % period) {
            PUT(emitter, "setp.ge.u32 %%test, %s, %d; @%%test bra NEXT%d;\n", name, grid->sides[axis], pass);
        }
    }
    PUT(emitter, "mad.lo.u32 %%slice, %%replica, %d, %%layer;\n", grid->sides[AXIS_Z]);
}

// Sets %wide0 to the address of a site of %replica. An index of 32 bits takes fewer instructions.
static void put_address(const Emitter *emitter, const char *array, int number, const char *const *place) {
    const SiteGrid *const grid = &emitter->program->grid;
    if (grid_sites(grid) > UINT32_MAX) {
        ptx_row_address(emitter, array, number, place[AXIS_Y], place[AXIS_Z]);
        PUT(emitter, "mad.wide.u32 %%wide0, %s, %d, %%wide0;\n", place[AXIS_X], emitter->site_bytes);
        return;
    }
    PUT(emitter, "mov.u32 %%t3, %%replica; ");
    for (int axis = AXIS_Z; axis >= AXIS_X; axis--) {
        PUT(emitter, "mad.lo.u32 %%t3, %%t3, %d, %s; ", grid->sides[axis], place[axis]);
    }
    PUT(emitter, "mul.wide.u32 %%wide0, %%t3, %d; add.u64 %%wide0, %%wide0, %%%s%d;\n", emitter->site_bytes, array,
        number);
}

static void put_plane_reading(const Emitter *emitter, int number) {
    static const char *const folded[AXES] = {"%t0", "%t1", "%t2"};
    const Reading *const reading = &emitter->program->readings[number];
    PUT(emitter, "setp.eq.u32 %%inside, 0, 0;\n");
    for (int axis = 0; axis < AXES; axis++) {
        if (reading->offset[axis] == 0) {
            PUT(emitter, "mov.u32 %s, %s;\n", folded[axis], COORDINATES[axis]);
            continue;
        }
        ptx_fold_from_inside(emitter, folded[axis], COORDINATES[axis], reading->offset[axis], axis);
        if (emitter->program->grid.edges == EDGE_ZERO) {
            ptx_test_inside(emitter, COORDINATES[axis], reading->offset[axis], axis);
        }
    }
    put_address(emitter, "plane", reading->plane, folded);
    PUT(emitter, "ld.global.%s %%real0, [%%wide0]; selp.%s %%variable%d, %%real0, %%zero, %%inside;\n", emitter->type,
        emitter->type, number);
}

static void put_convolution(const Emitter *emitter, int number) {
    const Reading *const reading = &emitter->program->readings[number];
    const Convolution *const convolution = &emitter->program->convolutions[reading->kernel];
    const SiteGrid *const grid = &emitter->program->grid;
    const bool is_single = graph_is_single(&emitter->program->graph);
    ptx_row_address(emitter, "plane", reading->plane, "0", "0");
    PUT(emitter, "CALL call_convolve_%s 64:%%wide0 64:%%taps%d 32:%d 32:%u 32:%d 32:%d 32:%d 32:%d",
        is_single ? "float 1" : "double 2", reading->kernel, convolution->count, convolution_evens(convolution),
        grid->sides[AXIS_X], grid->sides[AXIS_Y], grid->sides[AXIS_Z], (int)grid->edges);
    PUT(emitter, " 32:%%column 32:%%row 32:%%layer\n");
    PUT(emitter, is_single ? "mov.b64 {%%variable%d, %%real0}, %%result0;\n" : "mov.b64 %%variable%d, %%result0;\n",
        number);
}

static void put_stores(const Emitter *emitter, int pass) {
    const SiteProgram *const program = emitter->program;
    const bool is_in_place = program->targets == TARGETS_FIELDS;
    for (int target = 0; target < MOST_TARGETS; target++) {
        const int value = program->passes[pass].values[target];
        if (value == NO_TERM) {
            continue;
        }
        put_address(emitter, is_in_place ? "plane" : "target", is_in_place ? FIRST_FIELD_PLANE + target : target,
                    COORDINATES);
        if (program->targets == TARGETS_ARRAYS) {
            PUT(emitter, "mad.lo.s64 %%wide0, %%first, %d, %%wide0;\n", -emitter->site_bytes);
        } else {
            ptx_check(emitter, "", target, value);
        }
        PUT(emitter, "st.global.%s [%%wide0], %%term%d;\n", emitter->type, value);
    }
}

// Runs a pass at the sites of %group from %at up to %end, in strides of %stride.
static void put_site_loop(const Emitter *emitter, int pass) {
    const SiteProgram *const program = emitter->program;
    const PassFacts *const facts = &emitter->facts[pass];
    PUT(emitter, "setp.ge.u64 %%test, %%at, %%end; @%%test bra DONE%d;\nSITE%d: .pragma \"nounroll\";\n", pass, pass);
    put_place(emitter, pass);
    for (int i = 0; i < facts->reading_count; i++) {
        const ReadingKind kind = program->readings[facts->readings[i]].kind;
        if (kind == READ_PLANE) {
            put_plane_reading(emitter, facts->readings[i]);
        } else if (kind == READ_CONVOLUTION) {
            put_convolution(emitter, facts->readings[i]);
        } else {
            ptx_read_counter(emitter, facts->readings[i], 0);
        }
    }
    bool needed[GRAPH_MOST_TERMS] = {false};
    pass_mark_needed(program, &program->passes[pass], needed);
    PUT(emitter, "cvt.u32.u64 %%steps, %%step;\n");
    ptx_compute(&program->graph, needed, false, emitter->code);
    put_stores(emitter, pass);
    PUT(emitter,
        "NEXT%d: add.u64 %%at, %%at, %%stride; setp.lt.u64 %%test, %%at, %%end; @%%test bra SITE%d;\nDONE%d:\n", pass,
        pass, pass);
}

static void put_one_group(const Emitter *emitter, const SitesForm *form) {
    PUT(emitter,
        "ld.param.u32 %%group, [kernel_param_0+%zu]; ld.param.u64 %%first, [kernel_param_0+%zu];\n"
        "ld.param.u64 %%end, [kernel_param_0+%zu]; add.u64 %%end, %%end, %%first;\n",
        offsetof(SiteJob, group), offsetof(SiteJob, first_site), offsetof(SiteJob, sites));
    PUT(emitter,
        "mov.u32 %%t0, %%tid.x; mad.wide.u32 %%at, %%t0, 1, %%first; mov.u32 %%t0, %%ctaid.x;\n"
        "mad.wide.u32 %%at, %%t0, %d, %%at; mov.u32 %%t0, %%nctaid.x; mul.wide.u32 %%stride, %%t0, %d;\n",
        form->threads, form->threads);
    put_site_loop(emitter, form->pass);
}

static void put_resident_pass(const Emitter *emitter, const SitesForm *form, int pass) {
    const SiteProgram *const program = emitter->program;
    const Groups *const groups = &program->passes[pass].groups;
    const uint64_t each = groups_replica_sites(groups, &program->grid);
    PUT(emitter,
        "mov.u32 %%group, 0;\nGROUP%d: .pragma \"nounroll\";\n"
        "mov.u32 %%t0, %%ctaid.x; mul.wide.u32 %%at, %%t0, %" PRIu64 "; add.u64 %%end, %%at, %" PRIu64 ";\n"
        "min.u64 %%end, %%end, %" PRIu64 "; mov.u32 %%t0, %%tid.x; mad.wide.u32 %%at, %%t0, 1, %%at;\n",
        pass, each * (uint64_t)form->block_replicas, each * (uint64_t)form->block_replicas,
        each * (uint64_t)program->grid.replicas);
    put_site_loop(emitter, pass);
    PUT(emitter, "bar.sync 0; add.u32 %%group, %%group, 1; setp.lt.u32 %%test, %%group, %d; @%%test bra GROUP%d;\n",
        groups->count, pass);
    for (unsigned fields = emitter->facts[pass].swaps; fields; fields &= fields - 1) {
        const int field = lowest_bit(fields);
        PUT(emitter, "mov.b64 %%wide0, %%target%d; mov.b64 %%target%d, %%plane%d; mov.b64 %%plane%d, %%wide0;\n", field,
            field, FIRST_FIELD_PLANE + field, FIRST_FIELD_PLANE + field);
    }
}

static void put_kernel(const Emitter *emitter, const void *context) {
    const SitesForm *const form = context;
    const int passes = emitter->program->pass_count;
    ptx_begin_kernel(emitter, form->threads, 0, form->pass, form->block_replicas ? passes : 1);
    PUT(emitter, ".reg .b64 %%first, %%at, %%end, %%stride;\n.reg .b32 %%group, %%left;\n");
    if (form->block_replicas) {
        PUT(emitter, "mov.u64 %%stride, %d; ld.param.u32 %%left, [kernel_param_0+%zu];\nSTEP: .pragma \"nounroll\";\n",
            form->threads, offsetof(SiteJob, steps));
        for (int pass = 0; pass < passes; pass++) {
            put_resident_pass(emitter, form, pass);
        }
        PUT(emitter,
            "add.u64 %%step, %%step, 1; sub.u32 %%left, %%left, 1; setp.ne.u32 %%test, %%left, 0; @%%test bra STEP;\n");
    } else {
        put_one_group(emitter, form);
    }
    ptx_end_kernel(emitter);
}

char *sites_ptx(const char *functions, const SiteProgram *program, const PassFacts *facts, SitesForm form) {
    return ptx_module(functions, program, facts, put_kernel, &form);
}
