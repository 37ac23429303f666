// Escape time of z^2 + c on the GPU: four floating-point operations an iteration.
#include "kernels/escape/relay.cuh"

#define Real float
#include "kernels/escape/passes.cuh"
#undef Real
#define Real double
#include "kernels/escape/passes.cuh"
#undef Real

void ON_UNIT(escape)(Device *device, const Escape *escape, View out, void *scratch) {
    const Relay<Escape> floats = {first_pass_float, later_pass_float, sizeof(Survivor), escape->iterations, 1ULL << 37};
    const Relay<Escape> doubles = {first_pass_double, later_pass_double, sizeof(Survivor), escape->iterations,
                                   1ULL << 33};
    relay_run(device, escape->single ? floats : doubles, escape, out, scratch);
}
