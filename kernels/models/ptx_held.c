// Generates the code that brings a stream's values into registers: from memory, from other lanes and from other layers.
#include "kernels/models/ptx_stream.h"

enum { ROWS_AHEAD = 4 };

static bool is_loaded(const Stream *stream, int index) {
    return !signal_is_computed(stream->held[index].signal) && stream->younger[index] == NOT_HELD;
}

// Returns the operand for a load of `count` values.
static const char *got_operand(int count) {
    return count == 1 ? "%got0" : count == 2 ? "{%got0, %got1}" : "{%got0, %got1, %got2, %got3}";
}

const char *ptx_vector(const Stream *stream) {
    return stream->form.columns == 1 ? "" : stream->form.columns == 2 ? ".v2" : ".v4";
}

void ptx_own_columns(const IterationWriter *writer, int signal, int age) {
    const int columns = writer->stream->form.columns;
    for (int column = 0; column < columns; column++) {
        PUT(writer->emitter, "%s%%held%d%s",
            column        ? ", "
            : columns > 1 ? "{"
                          : "",
            stream_find(writer->stream, (Held){signal, 0, column, age}), column && column == columns - 1 ? "}" : "");
    }
}

// Loads a value, and any others of its vector, into the registers `name`<n>, for the iteration with this `newest` row.
static void put_load(IterationWriter *writer, Held held, const char *name, const char *newest) {
    const Emitter *const emitter = writer->emitter;
    const Stream *const stream = writer->stream;
    const int count = stream_loads_vector(stream, held) ? stream->form.columns : 1;
    const int first = held.column - modulo(held.column, count);
    ptx_fold(emitter, "%t1", newest, -held.age, AXIS_Y);
    ptx_fold(emitter, "%t2", "%deep", held.dz, AXIS_Z);
    ptx_row_address(emitter, "plane", held.signal, "%t1", "%t2");
    PUT(emitter, "cvt.u64.u32 %%wide1, %%%s%d; add.u64 %%wide0, %%wide0, %%wide1; ld.global.nc%s.%s %s, [%%wide0];\n",
        count > 1 ? "aligned" : "bytes", COLUMN_BIAS + first, count > 1 ? ptx_vector(stream) : "", emitter->type,
        got_operand(count));
    PUT(emitter, "setp.eq.u32 %%inside, 0, 0;\n");
    if (stream->program->grid.edges == EDGE_ZERO) {
        ptx_test_inside(emitter, "%left", first, AXIS_X);
        ptx_test_inside(emitter, newest, -held.age, AXIS_Y);
        ptx_test_inside(emitter, "%deep", held.dz, AXIS_Z);
    }
    for (held.column = first; held.column < first + count; held.column++) {
        const int index = stream_find(stream, held);
        if (index != NOT_HELD && is_loaded(stream, index)) {
            PUT(emitter, "selp.%s %%%s%d, %%got%d, %%zero, %%inside;\n", emitter->type, name, index,
                held.column - first);
            writer->is_set[index] = true;
        }
    }
}

static void put_prefetch(IterationWriter *writer, const char *newest) {
    for (int i = 0; writer->stream->prefetches && i < writer->stream->held_count; i++) {
        if (is_loaded(writer->stream, i) && !writer->is_set[i]) {
            put_load(writer, writer->stream->held[i], "next", newest);
        }
    }
}

static int exchange_bytes(const Emitter *emitter, const Stream *stream) {
    return stream->form.layers * STREAM_LANES * stream->form.columns * emitter->site_bytes;
}

// Shared memory has two banks. An iteration reads the one at %bank, and writes the other.
void ptx_open_held(const Emitter *emitter, const Stream *stream) {
    const int columns = stream->form.columns;
    int least = 0;
    int most = columns - 1;
    PUT(emitter,
        ".reg .%s %%held<%d>, %%next<%d>, %%got<4>;\n.reg .b32 %%x<%d>, %%bytes<%d>, %%aligned<%d>, %%bank, %%ahead;\n",
        emitter->type, stream->held_count + 1, stream->held_count + 1, 2 * COLUMN_BIAS, 2 * COLUMN_BIAS,
        2 * COLUMN_BIAS);
    for (int i = 0; i < stream->held_count; i++) {
        least = MIN(least, stream->held[i].column);
        most = MAX(most, stream->held[i].column);
        PUT(emitter, "mov.%s %%held%d, %%zero;\n", emitter->type, i);
    }
    for (int column = least - modulo(least, columns); column <= most; column++) {
        ptx_fold(emitter, "%t0", "%left", column, AXIS_X);
        PUT(emitter,
            "mov.b32 %%x%d, %%t0; mul.lo.u32 %%t0, %%t0, %d; mov.b32 %%bytes%d, %%t0; and.b32 %%aligned%d, %%t0, %d;\n",
            COLUMN_BIAS + column, emitter->site_bytes, COLUMN_BIAS + column, COLUMN_BIAS + column,
            -columns * emitter->site_bytes);
    }
    if (stream->exchange_count > 0) {
        PUT(emitter, ".shared .align 16 .b8 exchange[%d];\nmov.u32 %%bank, 0;\n",
            2 * stream->exchange_count * exchange_bytes(emitter, stream));
    }
    put_prefetch(&(IterationWriter){emitter, stream, .next_sum = 0}, "%down");
}

// A GPU waits for loads in batches, so loads that are issued before the first use of the last ones can delay that use.
// A convolution has few warps to hide such a delay. This makes the next row's number depend on the last loads, through
// a zero that the compiler cannot know: the job's `group`.
static void put_await(const IterationWriter *writer) {
    int last = writer->stream->held_count - 1;
    while (!is_loaded(writer->stream, last)) {
        last--;
    }
    PUT(writer->emitter,
        writer->emitter->site_bytes == sizeof(float) ? "mov.b32 %%t0, %%next%d; " : "mov.b64 {%%t0, %%t1}, %%next%d; ",
        last);
    PUT(writer->emitter,
        "ld.param.u32 %%t1, [kernel_param_0+%zu]; and.b32 %%t0, %%t0, %%t1; add.s32 %%ahead, %%ahead, %%t0;\n",
        offsetof(SiteJob, group));
}

void ptx_take_prefetched(IterationWriter *writer) {
    PUT(writer->emitter, "add.s32 %%ahead, %%down, 1;\n");
    if (stream_is_one_convolution(writer->stream)) {
        put_await(writer);
    }
    for (int i = 0; writer->stream->prefetches && i < writer->stream->held_count; i++) {
        if (is_loaded(writer->stream, i)) {
            PUT(writer->emitter, "mov.%s %%held%d, %%next%d;\n", writer->emitter->type, i, i);
        }
    }
    put_prefetch(writer, "%ahead");
    for (unsigned planes = writer->stream->far_planes; planes; planes &= planes - 1) {
        ptx_fold(writer->emitter, "%t1", "%down", ROWS_AHEAD, AXIS_Y);
        ptx_row_address(writer->emitter, "plane", lowest_bit(planes), "%t1", "%layer");
        PUT(writer->emitter,
            "cvt.u64.u32 %%wide1, %%aligned%d; add.u64 %%wide0, %%wide0, %%wide1; prefetch.global.L2 [%%wide0];\n",
            COLUMN_BIAS);
    }
}

// Sets %test if the column just left of the lane's own, or just right of them, lies past an edge.
static void test_side_edge(const Emitter *emitter, const Stream *stream, int column) {
    PUT(emitter, "setp.eq.s32 %%test, %%left, %d;\n",
        column < 0 ? 0 : stream->program->grid.sides[AXIS_X] - stream->form.columns);
}

static void put_shuffle(const IterationWriter *writer, Held held, int index) {
    const Emitter *const emitter = writer->emitter;
    const Stream *const stream = writer->stream;
    const int columns = stream->form.columns;
    const int source = stream_find(stream, (Held){held.signal, 0, modulo(held.column, columns), held.age});
    PUT(emitter, "add.s32 %%t0, %%lane, %d; and.b32 %%t0, %%t0, 31;\n", (int)divide_down(held.column, columns));
    if (emitter->site_bytes == sizeof(float)) {
        PUT(emitter, "shfl.sync.idx.b32 %%held%d, %%held%d, %%t0, 31, -1;\n", index, source);
    } else {
        PUT(emitter,
            "mov.b64 {%%t1, %%t2}, %%held%d; shfl.sync.idx.b32 %%t1, %%t1, %%t0, 31, -1; "
            "shfl.sync.idx.b32 %%t2, %%t2, %%t0, 31, -1; mov.b64 %%held%d, {%%t1, %%t2};\n",
            source, index);
    }
    if (grid_clamps(&stream->program->grid)) {
        test_side_edge(emitter, stream, held.column);
        PUT(emitter, "selp.%s %%held%d, %%held%d, %%held%d, %%test;\n", emitter->type, index,
            stream_find(stream, (Held){held.signal, 0, held.column < 0 ? 0 : columns - 1, held.age}), index);
    }
}

// Sets %t0 to the address, in the bank whose offset is in %t3, of the column in %t0 of the warp in %t1.
static void put_exchange_address(const Emitter *emitter, const Stream *stream, int exchange) {
    const int row = STREAM_LANES * stream->form.columns;
    PUT(emitter,
        "and.b32 %%t0, %%t0, %d; and.b32 %%t1, %%t1, %d; mad.lo.u32 %%t0, %%t1, %d, %%t0; mov.u32 %%t1, exchange;\n"
        "mad.lo.u32 %%t0, %%t0, %d, %%t1; add.u32 %%t0, %%t0, %%t3; add.u32 %%t0, %%t0, %d;\n",
        row - 1, stream->form.layers - 1, row, emitter->site_bytes, exchange * exchange_bytes(emitter, stream));
}

static void put_receive(IterationWriter *writer, Held held) {
    const Emitter *const emitter = writer->emitter;
    const Stream *const stream = writer->stream;
    const int columns = stream->form.columns;
    const bool is_in_lane = held.column >= 0 && held.column < columns;
    const int count = is_in_lane ? columns : 1;
    const int first = is_in_lane ? 0 : held.column;
    int exchange = 0;
    while (stream->exchanges[exchange].signal != held.signal || stream->exchanges[exchange].age != held.age) {
        exchange++;
    }
    PUT(emitter, "mad.lo.s32 %%t0, %%lane, %d, %d; add.s32 %%t1, %%warp, %d; mov.u32 %%t3, %%bank;\n", columns, first,
        held.dz);
    if (grid_clamps(&stream->program->grid)) {
        PUT(emitter, "setp.eq.u32 %%inside, 0, 0;\n");
        ptx_test_inside(emitter, "%deep", held.dz, AXIS_Z);
        test_side_edge(emitter, stream, held.column);
        PUT(emitter, "selp.b32 %%t1, %%t1, %%warp, %%inside; @%%test add.s32 %%t0, %%t0, %d;\n",
            clamp_int(first, 0, columns - 1) - first);
    }
    put_exchange_address(emitter, stream, exchange);
    PUT(emitter, "ld.shared%s.%s %s, [%%t0];\n", count > 1 ? ptx_vector(stream) : "", emitter->type,
        got_operand(count));
    for (held.column = first; held.column < first + count; held.column++) {
        const int index = stream_find(stream, held);
        if (index != NOT_HELD && stream->younger[index] == NOT_HELD) {
            PUT(emitter, "mov.%s %%held%d, %%got%d;\n", emitter->type, index, held.column - first);
            writer->is_set[index] = true;
        }
    }
}

int ptx_held(IterationWriter *writer, Held held) {
    const int index = stream_find(writer->stream, held);
    if (writer->is_set[index] || writer->stream->younger[index] != NOT_HELD) {
        return index;
    }
    if (!signal_is_computed(held.signal)) {
        put_load(writer, held, "held", "%down");
    } else if (held.dz != 0) {
        put_receive(writer, held);
    } else if (!held_is_own(writer->stream, held)) {
        put_shuffle(writer, held, index);
    }
    writer->is_set[index] = true;
    return index;
}

static void put_exchanges(const IterationWriter *writer) {
    const Emitter *const emitter = writer->emitter;
    const Stream *const stream = writer->stream;
    PUT(emitter, "sub.u32 %%bank, %d, %%bank;\n", stream->exchange_count * exchange_bytes(emitter, stream));
    for (int i = 0; i < stream->exchange_count; i++) {
        PUT(emitter, "mul.lo.u32 %%t0, %%lane, %d; mov.u32 %%t1, %%warp; mov.u32 %%t3, %%bank;\n",
            stream->form.columns);
        put_exchange_address(emitter, stream, i);
        PUT(emitter, "st.shared%s.%s [%%t0], ", ptx_vector(stream), emitter->type);
        ptx_own_columns(writer, stream->exchanges[i].signal, stream->exchanges[i].age - 1);
        PUT(emitter, ";\n");
    }
    PUT(emitter, "bar.sync 0;\n");
}

// The values pass through %next, so that the order of the moves does not matter.
void ptx_age_held(const IterationWriter *writer) {
    const Stream *const stream = writer->stream;
    if (stream->exchange_count > 0) {
        put_exchanges(writer);
    }
    for (int i = 0; i < 2 * stream->held_count; i++) {
        const int index = i % stream->held_count;
        if (stream->younger[index] != NOT_HELD) {
            PUT(writer->emitter, i == index ? "mov.%s %%next%d, %%held%d;\n" : "mov.%s %%held%d, %%next%d;\n",
                writer->emitter->type, index, i == index ? stream->younger[index] : index);
        }
    }
}
