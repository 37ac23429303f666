// Chooses the form of a stream by a model of a GPU's speed. The model is fitted to an H200, and the choice never
// affects a result.
#include "kernels/code/ptx_calls.h"
#include "kernels/models/stream.h"

enum { SCHEDULERS = 4, SCHEDULER_REGISTERS = 512, MOST_SHARED_BYTES = 48 << 10 };
// Limits that keep compiling fast.
enum { MOST_INSTRUCTIONS = 6000, MOST_FUSED_INSTRUCTIONS = 2400 };
enum { MOST_PREFETCHED = 32, MEMORY_CYCLES = 700, CACHED_BYTES = 24 << 20 };
// For one multiprocessor: from the main memory, and from the L2 cache.
static const double BYTES_PER_CYCLE[] = {14, 22};

// What a warp does in one iteration. Values are counted for one lane.
typedef struct {
    int arithmetic, calls;
    int kept, loaded, received; // Held values, by where they come from.
    int loads, transactions;    // The latter of 128 bytes each, from the L1 cache or through shared memory.
    int sums, window;           // For convolutions: the running sums, and the most values that one needs at once.
    unsigned planes_read;
    int planes_written;
} Iteration;

static void count_convolution(const Stream *stream, const Convolution *convolution, Iteration *iteration) {
    const int *const reach = convolution->reach;
    const int rows = 2 * reach[AXIS_Y] + 1;
    const int products =
        convolution->is_even[AXIS_Y] ? convolution->count * (reach[AXIS_Y] + 1) / rows : convolution->count;
    iteration->arithmetic += stream->form.columns * (products + rows + reach[AXIS_X] * (1 + 3 * reach[AXIS_Z]));
    iteration->loads += convolution->moves ? products : 0;
    iteration->sums += stream->form.columns * rows;
    // The compiler loads the layers of a solid kernel far ahead.
    const int window = reach[AXIS_Z] ? MIN(convolution->count, 100) : MIN(2 * reach[AXIS_X], 32);
    iteration->window = MAX(iteration->window, window + (convolution->is_even[AXIS_Y] ? rows / 2 : rows));
}

static void count_stage(const Stream *stream, const PassFacts *facts, Iteration *iteration) {
    const SiteGrid *const grid = &stream->program->grid;
    const int edge_cost = grid->edges == EDGE_WRAP ? 0 : count_bits(facts->fields) * (grid_clamps(grid) ? 3 : 1);
    iteration->arithmetic += stream->form.columns * (facts->cost + edge_cost) + 2;
    iteration->calls += stream->form.columns * facts->calls;
    for (int i = 0; i < facts->reading_count; i++) {
        const Reading *const reading = &stream->program->readings[facts->readings[i]];
        if (reading->kind == READ_CONVOLUTION) {
            count_convolution(stream, &stream->program->convolutions[reading->kernel], iteration);
        }
    }
}

static Iteration count_iteration(const Stream *stream) {
    const int columns = stream->form.columns;
    const int words = (int)program_site_bytes(stream->program) / 4;
    Iteration iteration = {.transactions = stream->exchange_count * columns * words};
    for (int stage = 0; stage < stream->stage_count; stage++) {
        count_stage(stream, &stream->facts[stream->stages[stage].pass], &iteration);
    }
    for (int i = 0; i < stream->held_count; i++) {
        const Held held = stream->held[i];
        if (stream->younger[i] != NOT_HELD) {
            iteration.kept++;
        } else if (!signal_is_computed(held.signal)) {
            const bool is_first = !stream_loads_vector(stream, held) || modulo(held.column, columns) == 0;
            iteration.loaded++;
            iteration.loads += is_first;
            iteration.transactions += is_first * columns * words;
            iteration.planes_read |= 1U << held.signal;
        } else if (!held_is_own(stream, held)) {
            iteration.received++;
            iteration.transactions += words;
        }
    }
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        iteration.planes_written += stream->last[plane] != plane;
    }
    return iteration;
}

// Returns the most registers that allow as many warps as `needed` registers do, or 0 if a thread cannot have that many.
static int round_registers(int needed) {
    static const int counts[] = {64, 80, 96, 128, 168, 255};
    for (int i = 0; i < COUNT(counts); i++) {
        if (needed <= counts[i]) {
            return counts[i];
        }
    }
    return 0;
}

static bool is_cached(const Stream *stream, const Iteration *iteration) {
    const int planes = count_bits(iteration->planes_read) + iteration->planes_written;
    return (uint64_t)planes * grid_sites(&stream->program->grid) * program_site_bytes(stream->program) <= CACHED_BYTES;
}

// Returns the cycles of a launch, where a warp's iteration takes `busy` cycles of a scheduler and `least` in all.
static double launch_cycles(const Stream *stream, const Device *device, const Iteration *iteration, double busy,
                            double least) {
    const SiteGrid *const grid = &stream->program->grid;
    const int block_warps = MAX(stream->form.layers / SCHEDULERS, 1); // On one scheduler.
    const int64_t blocks = stream->form.layers > 1 ? stream_units(stream) : (stream_units(stream) - 1) / SCHEDULERS + 1;
    const int64_t queue = (blocks - 1) / device->multiprocessors + 1;
    const int at_once = SCHEDULER_REGISTERS / stream->registers / block_warps;
    const int rows = stream->form.band_rows + stream->rows_above + stream->stages[stream->stage_count - 1].lag;
    const int iterations = stream->unrolled * divide_up(rows, stream->unrolled);
    const int64_t waves = queue / at_once;
    const double round = (double)waves * MAX(at_once * block_warps * busy, least) +
                         (queue % at_once ? MAX((double)(queue % at_once * block_warps) * busy, least) : 0);
    const double plane_bytes = (double)grid_sites(grid) * (double)program_site_bytes(stream->program);
    const double loaded_bytes = (double)stream_units(stream) * stream->form.layers * iterations * STREAM_LANES *
                                stream->form.columns * (double)program_site_bytes(stream->program);
    const int planes_read = count_bits(iteration->planes_read);
    // About half of what is loaded twice comes from the cache.
    const double traffic = planes_read * (plane_bytes + loaded_bytes) / 2 + iteration->planes_written * plane_bytes;
    const double memory = traffic / (BYTES_PER_CYCLE[is_cached(stream, iteration)] * device->multiprocessors);
    const double computing = round * (iterations + 1);
    return LAUNCH_CYCLES + MAX(memory, computing) + MIN(memory, computing) / 4;
}

// Sets the stream's last members. Returns false if the stream is too large.
static bool settle(Stream *stream, const Iteration *iteration, int instructions) {
    const StreamForm form = stream->form;
    const int words = (int)program_site_bytes(stream->program) / 4;
    stream->prefetches = iteration->loaded * words <= MOST_PREFETCHED;
    stream->far_planes = is_cached(stream, iteration) ? 0 : iteration->planes_read;
    // Three iterations in a row let the kept values stay in their registers, and two do so for the prefetched ones.
    const int wanted = 12 * iteration->kept > instructions                           ? 3
                       : stream->prefetches && 32 * iteration->loaded > instructions ? 2
                                                                                     : 1;
    stream->unrolled =
        wanted * instructions <= MOST_FUSED_INSTRUCTIONS && wanted * iteration->calls <= MOST_INLINED_CALLS ? wanted
                                                                                                            : 1;
    const int working =
        3 * form.columns + (stream->prefetches || !iteration->sums ? MIN(iteration->loaded, MOST_PREFETCHED) : 0);
    stream->registers = round_registers(words * (iteration->kept + iteration->sums + iteration->window + working + 8) +
                                        24 + (iteration->calls ? 16 : 0) + (stream->unrolled > 2 ? 10 : 0));
    const bool is_least = form.columns == 1 && stream->stage_count == 1;
    if (!stream->registers ||
        instructions > (is_least || iteration->sums ? MOST_INSTRUCTIONS : MOST_FUSED_INSTRUCTIONS) ||
        (iteration->calls > MOST_INLINED_CALLS && !is_least) ||
        stream->registers * form.layers > SCHEDULERS * SCHEDULER_REGISTERS ||
        2 * stream->exchange_count * form.layers * STREAM_LANES * form.columns * 4 * words > MOST_SHARED_BYTES) {
        return false;
    }
    return true;
}

double stream_estimate(Stream *stream, const Device *device) {
    const Iteration iteration = count_iteration(stream);
    const StreamForm form = stream->form;
    const int words = (int)program_site_bytes(stream->program) / 4;
    const int instructions =
        iteration.arithmetic + words * iteration.received + 4 * (iteration.loads + iteration.planes_written) + 16;
    if (!settle(stream, &iteration, instructions)) {
        return (double)INFINITY;
    }
    const double issued = instructions + (stream->unrolled == 1 ? words * iteration.kept : 0);
    const double slow = words > 1 ? (double)iteration.arithmetic * device->double_ratio : 0;
    const double busy = MAX(MAX(issued, slow), SCHEDULERS * iteration.transactions) / 0.88;
    // A warp by itself cannot keep a scheduler busy, though a convolution's many sums let it come near.
    const double alone = (iteration.sums ? 1.1 : 1.5) * busy;
    const double least = stream->prefetches ? MAX(alone, MEMORY_CYCLES) : alone + MEMORY_CYCLES;
    const int height = stream->program->grid.sides[AXIS_Y];
    double best = (double)INFINITY;
    int best_rows = form.band_rows;
    for (int bands = 1; bands <= (form.band_rows ? 1 : height); bands += 1 + bands / 128) {
        stream->form.band_rows = form.band_rows ? form.band_rows : divide_up(height, bands);
        const double cycles =
            stream_units(stream) > INT32_MAX ? best : launch_cycles(stream, device, &iteration, busy, least);
        best_rows = cycles < best ? stream->form.band_rows : best_rows;
        best = MIN(best, cycles);
    }
    stream->form.band_rows = best_rows;
    return best;
}

double stream_choose(Stream *stream, const SiteProgram *program, const PassFacts *facts, StreamForm form,
                     const Device *device) {
    static const int layers[] = {1, 8, 16, 32};
    StreamForm best_form = form;
    double best = (double)INFINITY;
    for (int i = 0; i < 3 * (program->grid.sides[AXIS_Z] > 1 && form.steps * form.passes > 1 ? COUNT(layers) : 1);
         i++) {
        StreamForm tried = form;
        tried.columns = 1 << i % 3;
        tried.layers = layers[i / 3];
        const bool is_allowed =
            (!form.columns || form.columns == tried.columns) && (!form.layers || form.layers == tried.layers);
        const double cycles =
            is_allowed && stream_plan(stream, program, facts, tried) ? stream_estimate(stream, device) : best;
        best_form = cycles < best ? stream->form : best_form;
        best = MIN(best, cycles);
    }
    return isfinite(best) && stream_plan(stream, program, facts, best_form) ? stream_estimate(stream, device) : best;
}
