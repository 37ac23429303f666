// A user's formula on the CPU. Threads take chunks of pixels as they come free.
#include "kernels/formulas/formula.h"

#include <stdio.h>
#include <stdlib.h>

enum { TILE_COLUMNS = 128, TILE_ROWS = 64 };
enum { CHUNK = 2048, STEPS_BETWEEN_WATCHES = 32, STEPS_BETWEEN_POLLS = 1 << 10 };

#define Real Floats
#define Scalar float
#include "kernels/formulas/chunk.h"
#undef Real
#undef Scalar
#define Real Doubles
#define Scalar double
#include "kernels/formulas/chunk.h"

// How the pixels, counted row by row, are shared out. A piece is `runs` runs of up to `length` pixels, each `stride`
// pixels after the one before.
typedef struct {
    size_t length, stride, runs;
} Pieces;

// Sampling may cross the input's rows, and then a tile reads far fewer cache lines than one long run does. A small
// picture gets smaller pieces, so that every thread has several.
static Pieces choose_pieces(const Formula *formula, Rect rect, int threads) {
    const size_t share = round_up(rect_area(rect) / (size_t)(4 * threads) + 1, MOST_LANES);
    if (formula->graph.samples && !formula->has_orbit && rect.width >= 4 * TILE_COLUMNS) {
        return (Pieces){TILE_COLUMNS, (size_t)rect.width, MIN(share / TILE_COLUMNS, (size_t)TILE_ROWS)};
    }
    const size_t length = MIN(share, (size_t)CHUNK);
    return (Pieces){length, length, 1};
}

void ON_UNIT(formula)(Device *device, const FormulaCode *code, const FormulaJob *job, void *scratch) {
    (void)scratch;
    const size_t pixels = rect_area(job->view.rect);
    const size_t value_bytes = (size_t)code->formula->variables * CHUNK * sizeof(double);
    const bool is_single = graph_is_single(&code->formula->graph);
    const int threads = threads_for(device, pixels * (1 + job->iterations / 8 + (size_t)code->finish.count / 16));
    const Pieces pieces = choose_pieces(code->formula, job->view.rect, threads);
    const size_t across = (pieces.stride - 1) / pieces.length + 1;
    const size_t count = across * ((pixels + pieces.stride * pieces.runs - 1) / (pieces.stride * pieces.runs));
    bool lacks_memory = false;
#pragma omp parallel num_threads(threads) reduction(|| : lacks_memory)
    {
        Machine machine = {.environment = &job->environment, .cancel = device->cancel};
        lacks_memory = !ON_UNIT(machine_open)(&machine, &code->bytecode, is_single, value_bytes);
#pragma omp for schedule(dynamic)
        for (size_t piece = 0; piece < count; piece++) {
            const size_t offset = piece % across * pieces.length;
            size_t first = piece / across * pieces.runs * pieces.stride + offset;
            for (size_t run = 0; !lacks_memory && run < pieces.runs && first < pixels && !cancel_signal(device->cancel);
                 run++, first += pieces.stride) {
                (is_single ? run_chunk_Floats : run_chunk_Doubles)(
                    &machine, code, job, first, (int)MIN(MIN(pieces.length, pieces.stride - offset), pixels - first));
            }
        }
        free(machine.memory);
    }
    if (lacks_memory) {
        snprintf(device->failure, sizeof device->failure, "too little memory for a formula");
    }
}
