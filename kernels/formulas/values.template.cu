// The kernel for `calc`, a user's formula of other pictures. It has no orbit, and so needs only a first pass.
#include "kernels/code/functions.cuh"
#include "kernels/code/hooks.cuh"
#include "kernels/formulas/job.h"
#include "kernels/fractals/compaction.cuh"

extern "C" __global__ void __launch_bounds__(PASS_THREADS)
    kernel(const __grid_constant__ FormulaJob job, const __grid_constant__ Pass pass) {
    HOOK("declare");
    EACH_PIXEL_OF(pass, column, row) {
        const int slice = formula_slice(&job, row);
        HOOK("place %0 %1 %2", ::"r"(slice), "r"(column), "r"(row - slice * job.slice_rows));
        HOOK("outputs %0 0", ::"l"(viewport_index(&job.view, column, row)));
    }
}
