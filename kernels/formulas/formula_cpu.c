// A user's formula on the CPU. Threads take chunks of pixels as they come free.
#include "kernels/formulas/formula.h"

#include <stdio.h>
#include <stdlib.h>

enum { CHUNK = 2048, STEPS_BETWEEN_WATCHES = 32, STEPS_BETWEEN_POLLS = 1 << 10 };

#define Real Floats
#define Scalar float
#include "kernels/formulas/chunk.h"
#undef Real
#undef Scalar
#define Real Doubles
#define Scalar double
#include "kernels/formulas/chunk.h"

void ON_UNIT(formula)(Device *device, const FormulaCode *code, const FormulaJob *job, void *scratch) {
    (void)scratch;
    const size_t pixels = rect_area(job->view.rect);
    const size_t slot_bytes = (size_t)code->bytecode.slots * SLOT_STRIDE;
    const size_t bytes = slot_bytes + (size_t)code->formula->variables * CHUNK * sizeof(double);
    const int threads = threads_for(device, pixels * (1 + job->iterations / 8 + (size_t)code->finish.count / 16));
    // A small picture gets smaller chunks, so that every thread has several.
    const size_t chunk = MIN(round_up(pixels / (size_t)(4 * threads) + 1, SLOT_BYTES / sizeof(float)), (size_t)CHUNK);
    bool lacks_memory = false;
#pragma omp parallel num_threads(threads) reduction(|| : lacks_memory)
    {
        char *const memory = aligned_alloc(sizeof(Words), bytes);
        Machine machine = {memory, SLOT_BYTES, &job->environment, device->cancel, .now = 0};
        lacks_memory = !memory;
        if (memory) {
            memset(memory, 0, slot_bytes);
            (graph_is_single(&code->formula->graph) ? interpret_Floats : interpret_Doubles)(&machine,
                                                                                            &code->bytecode.setup);
        }
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < pixels; first += chunk) {
            if (memory && !cancel_signal(device->cancel)) {
                (graph_is_single(&code->formula->graph) ? run_chunk_Floats : run_chunk_Doubles)(
                    &machine, code, job, first, (int)MIN(chunk, pixels - first));
            }
        }
        free(memory);
    }
    if (lacks_memory) {
        snprintf(device->failure, sizeof device->failure, "too little memory for a formula");
    }
}
