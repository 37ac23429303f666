// Generates a stream's kernel: its place in the lattice, its loop, and the stages within the loop.
#include "kernels/models/ptx_stream.h"

#include <inttypes.h>

// The most rows of a convolution.
enum { MOST_ROWS = 2 * INT8_MAX + 1 };

// Finds the warp's strip, band, layer and replica. %owns is true for a lane that stores its results.
static void put_place(const Emitter *emitter, const Stream *stream) {
    const StreamForm *const form = &stream->form;
    const int *const sides = stream->program->grid.sides;
    const int *const halos = stream->halos;
    const int own_columns = STREAM_LANES * form->columns - 2 * halos[AXIS_X];
    const int own_layers = form->layers - 2 * halos[AXIS_Z];
    PUT(emitter,
        ".reg .b32 %%lane, %%warp, %%left, %%down, %%deep, %%top, %%rows, %%last;\n.reg .pred %%owns, %%counts;\n"
        "mov.u32 %%t0, %%tid.x; and.b32 %%lane, %%t0, 31; shr.u32 %%t0, %%t0, 5;\n"
        // The shuffle tells the compiler that all lanes have one value, for which it has cheaper registers.
        "shfl.sync.idx.b32 %%warp, %%t0, 0, 31, -1; mov.u32 %%t0, %%ctaid.x;\n");
    if (form->layers == 1) {
        PUT(emitter,
            "mad.lo.u32 %%t0, %%t0, %d, %%warp; mov.u32 %%warp, 0; setp.ge.u32 %%test, %%t0, %" PRId64
            "; @%%test ret;\n",
            STREAM_BLOCK_WARPS, stream_units(stream));
    }
    ptx_divide(emitter, "%t0", stream->tiles, "%t1");
    PUT(emitter,
        "add.s32 %%t2, %%warp, %d; setp.lt.u32 %%owns, %%t2, %d;\n"
        "mad.lo.s32 %%deep, %%t1, %d, %%t2; setp.lt.and.s32 %%owns, %%deep, %d, %%owns;\n",
        -halos[AXIS_Z], own_layers, own_layers, sides[AXIS_Z]);
    ptx_divide(emitter, "%t0", stream->strips, "%t1");
    PUT(emitter,
        "mad.lo.s32 %%t2, %%lane, %d, %d; setp.lt.and.u32 %%owns, %%t2, %d, %%owns;\n"
        "mad.lo.s32 %%left, %%t1, %d, %%t2; setp.lt.and.s32 %%owns, %%left, %d, %%owns;\n",
        form->columns, -halos[AXIS_X], own_columns, own_columns, sides[AXIS_X]);
    ptx_divide(emitter, "%t0", divide_up(sides[AXIS_Y], form->band_rows), "%t1");
    PUT(emitter,
        "mov.u32 %%replica, %s; mul.lo.u32 %%top, %%t1, %d; add.u32 %%last, %%top, %d;\n"
        "min.u32 %%last, %%last, %d; sub.u32 %%rows, %%last, %%top; selp.b32 %%rows, %%rows, 0, %%owns;\n"
        "add.s32 %%last, %%last, %d; add.s32 %%down, %%top, %d;\n",
        stream->program->grid.replicas > 1 ? "%t0" : "0", form->band_rows, form->band_rows, sides[AXIS_Y],
        stream->stages[stream->stage_count - 1].lag, -stream->rows_above);
    ptx_fold(emitter, "%layer", "%deep", 0, AXIS_Z);
    PUT(emitter, "mad.lo.u32 %%slice, %%replica, %d, %%layer;\n", sides[AXIS_Z]);
}

// Sets `to` to the sum of the values that a tap stands for along the x axis.
static void put_pair(IterationWriter *writer, const Convolution *convolution, Held middle, int dx, const char *to) {
    const Emitter *const emitter = writer->emitter;
    const int one = ptx_held(writer, (Held){middle.signal, middle.dz, middle.column + dx, middle.age});
    if (convolution->is_even[AXIS_X] && dx) {
        const int other = ptx_held(writer, (Held){middle.signal, middle.dz, middle.column - dx, middle.age});
        PUT(emitter, "add.rn.%s %s, %%held%d, %%held%d;\n", emitter->type, to, one, other);
    } else {
        PUT(emitter, "mov.%s %s, %%held%d;\n", emitter->type, to, one);
    }
}

// Sets %real0 to the sum of the values that a tap stands for.
static void put_folded(IterationWriter *writer, const Convolution *convolution, Held middle, int dx, int dz) {
    middle.dz = dz;
    put_pair(writer, convolution, middle, dx, "%real0");
    if (convolution->is_even[AXIS_Z] && dz) {
        middle.dz = -dz;
        put_pair(writer, convolution, middle, dx, "%real1");
        PUT(writer->emitter, "add.rn.%s %%real0, %%real0, %%real1;\n", writer->emitter->type);
    }
}

// Adds the tap's weight times %real0 to %part<row>.
static void put_product(const Emitter *emitter, int kernel, const Tap *tap, int row) {
    const Convolution *const convolution = &emitter->program->convolutions[kernel];
    const bool is_single = emitter->site_bytes == sizeof(float);
    if (convolution->moves) {
        PUT(emitter, "ld.global.nc.%s %%real1, [%%taps%d+%zu]; ", emitter->type, kernel,
            (size_t)(tap - convolution->taps) * sizeof *tap +
                (is_single ? offsetof(Tap, single) : offsetof(Tap, weight)));
    } else {
        PUT(emitter, is_single ? "mov.b32 %%real1, 0f%08" PRIx64 "; " : "mov.b64 %%real1, 0d%016" PRIx64 "; ",
            is_single ? float_bits(tap->single) : real_bits(tap->weight));
    }
    PUT(emitter, "fma.rn.%s %%part%d, %%real1, %%real0, %%part%d;\n", emitter->type, row, row);
}

// Adds to %part<reach + dy> the sum of the newest row under the kernel's row dy, for each dy from `least_dy` to
// `most_dy`. It goes through the row once, and so needs few registers.
static void put_row_sums(IterationWriter *writer, const Reading *reading, Held middle, int least_dy, int most_dy) {
    const Convolution *const convolution = &writer->stream->program->convolutions[reading->kernel];
    const Tap *const end = convolution->taps + convolution->count;
    const int *const reach = convolution->reach;
    const Tap *next[MOST_ROWS] = {NULL};
    for (const Tap *tap = end; tap-- > convolution->taps;) {
        next[reach[AXIS_Y] + tap->offset[AXIS_Y]] = tap;
    }
    for (int place = 0; place < (2 * reach[AXIS_Z] + 1) * (2 * reach[AXIS_X] + 1); place++) {
        const int dz = place / (2 * reach[AXIS_X] + 1) - reach[AXIS_Z];
        const int dx = place % (2 * reach[AXIS_X] + 1) - reach[AXIS_X];
        bool is_folded = false;
        for (int row = reach[AXIS_Y] + least_dy; row <= reach[AXIS_Y] + most_dy; row++) {
            const Tap *const tap = next[row];
            if (tap && tap->offset[AXIS_X] == dx && tap->offset[AXIS_Z] == dz) {
                if (!is_folded) {
                    put_folded(writer, convolution, middle, dx, dz);
                }
                is_folded = true;
                put_product(writer->emitter, reading->kernel, tap, row);
                next[row] = tap->ends_row ? NULL : tap + 1;
            }
        }
    }
}

// A convolution spends much of a short band on the rows around it, so there it skips what the band does not need. This
// begins a block that is skipped unless the row `behind` the newest lies within `margin` rows of the band.
static void put_skip(const IterationWriter *writer, int behind, int margin) {
    PUT(writer->emitter,
        "{ add.s32 %%t0, %%down, %d; setp.lt.s32 %%test, %%t0, %%top; add.s32 %%t0, %%down, %d; "
        "setp.ge.or.s32 %%test, %%t0, %%last, %%test; @%%test bra.uni SKIPPED;\n",
        margin - behind, writer->stream->stages->lag - margin - behind);
}

// %sum<first + row> is the running sum of the site that has had the kernel's rows up to `row`. Returns the number of
// the last, which is complete.
static int put_convolution(IterationWriter *writer, const StreamStage *stage, const Reading *reading, int column) {
    const Emitter *const emitter = writer->emitter;
    const Convolution *const convolution = &writer->stream->program->convolutions[reading->kernel];
    const int reach = convolution->reach[AXIS_Y];
    const int first = writer->next_sum;
    const Held middle = stream_held_at(writer->stream, stage, reading->plane, column, (const int[]){0, reach, 0});
    const int inner = stream_is_one_convolution(writer->stream) && convolution->is_even[AXIS_Y] ? reach / 2 : 0;
    writer->next_sum += 2 * reach + 1;
    for (int row = 0; row <= 2 * reach; row++) {
        PUT(emitter, "mov.%s %%part%d, %%zero; ", emitter->type, row);
    }
    put_row_sums(writer, reading, middle, convolution->is_even[AXIS_Y] ? inner : -reach, reach);
    if (inner > 0) {
        put_skip(writer, stage->lag - reach, inner - 1);
        put_row_sums(writer, reading, middle, 0, inner - 1);
        PUT(emitter, "SKIPPED: }\n");
    }
    for (int row = 2 * reach; row >= 0; row--) {
        const int part = convolution->is_even[AXIS_Y] ? MAX(row, 2 * reach - row) : row;
        PUT(emitter, "add.rn.%s %%sum%d, %%part%d, ", emitter->type, first + row, part);
        row ? PUT(emitter, "%%sum%d;\n", first + row - 1) : PUT(emitter, "%%zero;\n");
    }
    return first + 2 * reach;
}

// A computed row past an edge that is repeated has no meaning, so the edge's own row is read in its place.
static void put_plane_reading(IterationWriter *writer, const StreamStage *stage, int number, int column) {
    const Emitter *const emitter = writer->emitter;
    const SiteGrid *const grid = &writer->stream->program->grid;
    const Reading *const reading = &writer->stream->program->readings[number];
    const int dy = reading->offset[AXIS_Y];
    Held held = stream_held_at(writer->stream, stage, reading->plane, column, reading->offset);
    const int index = ptx_held(writer, held);
    PUT(emitter, "mov.%s %%variable%d, %%held%d;\n", emitter->type, number, index);
    if (dy && signal_is_computed(held.signal) && grid_clamps(grid)) {
        held.age += dy;
        const int level = ptx_held(writer, held);
        PUT(emitter, "setp.eq.s32 %%test, %%down, %d; selp.%s %%variable%d, %%held%d, %%held%d, %%test;\n",
            stage->lag + (dy < 0 ? 0 : grid->sides[AXIS_Y] - 1), emitter->type, number, level, index);
    }
}

// A value past an edge of zeros is cleared, for the stages that read it.
static void put_results(const IterationWriter *writer, const StreamStage *stage, int column, unsigned checked) {
    const Emitter *const emitter = writer->emitter;
    const Stream *const stream = writer->stream;
    PUT(emitter, "setp.eq.u32 %%inside, 0, 0;\n");
    if (stream->program->grid.edges == EDGE_ZERO && stage < &stream->stages[stream->stage_count - 1]) {
        ptx_test_inside(emitter, "%left", 0, AXIS_X);
        ptx_test_inside(emitter, "%down", -stage->lag, AXIS_Y);
        ptx_test_inside(emitter, "%deep", 0, AXIS_Z);
    }
    for (unsigned fields = stream->facts[stage->pass].fields; fields; fields &= fields - 1) {
        const int field = lowest_bit(fields);
        const int value = stream->program->passes[stage->pass].values[field];
        PUT(emitter, "selp.%s %%held%d, %%term%d, %%zero, %%inside;\n", emitter->type,
            stream_find(stream, (Held){stage->gives[field], .column = column}), value);
        if (checked >> field & 1) {
            ptx_check(emitter, "@%counts", field, value);
        }
    }
}

// Returns a bit for each field whose last value the stage gives.
static unsigned stored_fields(const Stream *stream, const StreamStage *stage) {
    unsigned stored = 0;
    for (int field = 0; field < MOST_FIELDS; field++) {
        stored |= (unsigned)(stage->gives[field] == stream->last[FIRST_FIELD_PLANE + field]) << field;
    }
    return stored;
}

static void put_stores(const IterationWriter *writer, const StreamStage *stage) {
    const Emitter *const emitter = writer->emitter;
    for (unsigned fields = stored_fields(writer->stream, stage); fields; fields &= fields - 1) {
        PUT(emitter, "add.s32 %%t1, %%down, %d;\n", -stage->lag);
        ptx_row_address(emitter, "target", lowest_bit(fields), "%t1", "%deep");
        PUT(emitter, "mad.wide.u32 %%wide0, %%left, %d, %%wide0; @%%counts st.global%s.%s [%%wide0], ",
            emitter->site_bytes, ptx_vector(writer->stream), emitter->type);
        ptx_own_columns(writer, stage->gives[lowest_bit(fields)], 0);
        PUT(emitter, ";\n");
    }
}

// Writes all the stage's convolutions, and lists the numbers of their results in `sums`.
static void put_convolutions(IterationWriter *writer, const StreamStage *stage, int *sums) {
    const PassFacts *const facts = &writer->stream->facts[stage->pass];
    for (int column = 0; column < writer->stream->form.columns; column++) {
        for (int i = 0; i < facts->reading_count; i++) {
            const Reading *const reading = &writer->stream->program->readings[facts->readings[i]];
            if (reading->kind == READ_CONVOLUTION) {
                *sums++ = put_convolution(writer, stage, reading, column);
            }
        }
    }
}

// %counts is true where the stage's row is one that the lane stores.
static void put_stage(IterationWriter *writer, int number, unsigned sticky_fields) {
    const Emitter *const emitter = writer->emitter;
    const Stream *const stream = writer->stream;
    const SiteProgram *const program = stream->program;
    const StreamStage *const stage = &stream->stages[number];
    const PassFacts *const facts = &stream->facts[stage->pass];
    const int later = number / stream->form.passes;
    bool needed[GRAPH_MOST_TERMS] = {false};
    pass_mark_needed(program, &program->passes[stage->pass], needed);
    int sums[4 * MOST_PLANES * MOST_KERNELS] = {0};
    const int *sum = sums;
    put_convolutions(writer, stage, sums);
    if (stream_is_one_convolution(stream)) {
        put_skip(writer, stage->lag, 0);
    }
    PUT(emitter, "sub.s32 %%t0, %%down, %%top; add.s32 %%t0, %%t0, %d; setp.lt.u32 %%counts, %%t0, %%rows;\n",
        -stage->lag);
    PUT(emitter, "cvt.u32.u64 %%steps, %%step; add.u32 %%steps, %%steps, %d;\n", later);
    ptx_fold(emitter, "%row", "%down", -stage->lag, AXIS_Y);
    for (int column = 0; column < stream->form.columns; column++) {
        PUT(emitter, "mov.b32 %%column, %%x%d;\n", COLUMN_BIAS + column);
        for (int i = 0; i < facts->reading_count; i++) {
            const ReadingKind kind = program->readings[facts->readings[i]].kind;
            if (kind == READ_PLANE) {
                put_plane_reading(writer, stage, facts->readings[i], column);
            } else if (kind == READ_CONVOLUTION) {
                PUT(emitter, "mov.%s %%variable%d, %%sum%d;\n", emitter->type, facts->readings[i], *sum++);
            } else {
                ptx_read_counter(emitter, facts->readings[i], later);
            }
        }
        ptx_compute(&program->graph, needed, false, emitter->code);
        put_results(writer, stage, column, ~sticky_fields | stored_fields(stream, stage));
    }
    put_stores(writer, stage);
    PUT(emitter, stream_is_one_convolution(stream) ? "SKIPPED: }\n" : "\n");
}

static void put_kernel(const Emitter *emitter, const void *context) {
    const Stream *const stream = context;
    const unsigned sticky_fields = program_sticky_fields(stream->program);
    ptx_begin_kernel(emitter, 0, stream->registers, stream->form.first_pass, stream->form.passes);
    put_place(emitter, stream);
    ptx_open_held(emitter, stream);
    // A stream with more running sums than a thread has registers is never chosen.
    PUT(emitter, ".reg .%s %%part<%d>, %%sum<%d>;\n", emitter->type, MOST_ROWS, stream->registers);
    for (int i = 0; i < stream->registers; i++) {
        PUT(emitter, "mov.%s %%sum%d, %%zero;\n", emitter->type, i);
    }
    PUT(emitter, "ITERATION: .pragma \"nounroll\";\n");
    for (int i = 0; i < stream->unrolled; i++) {
        IterationWriter writer = {emitter, stream, .next_sum = 0};
        ptx_take_prefetched(&writer);
        for (int stage = 0; stage < stream->stage_count; stage++) {
            put_stage(&writer, stage, sticky_fields);
        }
        ptx_age_held(&writer);
        PUT(emitter, "add.s32 %%down, %%down, 1;\n");
    }
    PUT(emitter, "setp.lt.s32 %%test, %%down, %%last; @%%test bra.uni ITERATION;\n");
    ptx_end_kernel(emitter);
}

char *stream_ptx(const char *functions, const Stream *stream) {
    return ptx_module(functions, stream->program, stream->facts, put_kernel, stream);
}
