// Escape time of z^2 + c on the GPU: four floating-point operations an iteration.
#include "kernels/fractals/compaction.cuh"

#define Real float
#include "kernels/fractals/escape_passes.cuh"
#undef Real
#define Real double
#include "kernels/fractals/escape_passes.cuh"
#undef Real

void ON_UNIT(escape)(Device *device, const Escape *escape, void *scratch) {
    const Passes<Escape> floats = {first_pass_float, later_pass_float, sizeof(Survivor), 1ULL << 37};
    const Passes<Escape> doubles = {first_pass_double, later_pass_double, sizeof(Survivor), 1ULL << 33};
    passes_run(device, escape->single ? floats : doubles, escape, scratch);
}
