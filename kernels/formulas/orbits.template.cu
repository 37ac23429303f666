// The kernel for one pass (kernels/fractals/passes.h) over the orbits of a user's formula. The same kernel serves the
// first pass and the later ones, so that the driver compiles the formula once.
#include "kernels/code/functions.cuh"
#include "kernels/code/hooks.cuh"
#include "kernels/formulas/job.h"
#include "kernels/fractals/compaction.cuh"

static __device__ __forceinline__ QueuedOrbit *queued(const FormulaJob *job, const void *queue, uint32_t index) {
    return (QueuedOrbit *)((char *)queue + index * job->orbit_bytes);
}

extern "C" __global__ void __launch_bounds__(PASS_THREADS)
    kernel(const __grid_constant__ FormulaJob job, const __grid_constant__ Pass pass) {
    HOOK("declare");
    const bool is_first = !pass.queue;
    EACH_ITEM_OF(pass, item) {
        QueuedOrbit orbit = {pass_pixel(&pass).x, pass_pixel(&pass).y + (int)item};
        uint32_t stops = 0;
        if (!is_first) {
            orbit = *queued(&job, pass.queue, item);
        } else if (!rect_holds(pass.band, orbit.column, orbit.row)) {
            return;
        }
        const Complex point = viewport_point(&job.view, orbit.column, orbit.row);
        HOOK("place 0 %0 %1", ::"r"(orbit.column), "r"(orbit.row));
        HOOK("point %0 %1", ::"d"(point.re), "d"(point.im));
        if (is_first) {
            HOOK("start %0", : "=r"(stops));
        } else {
            HOOK("load %0", ::"l"(queued(&job, pass.queue, item) + 1));
        }
        uint32_t steps = pass.from;
        if (!stops) {
            HOOK("steps %0 %1 %2", : "+r"(stops), "+r"(steps) : "r"(pass.until));
        }
        if (stops || steps == job.iterations) {
            const bool inside = !stops && job.has_inside;
            const size_t index = viewport_index(&job.view, orbit.column, orbit.row);
            if (job.fields[0]) {
                ((double *)job.fields[0])[index] = inside ? (double)INFINITY : (double)steps;
            }
            HOOK("inside %0", ::"d"(inside ? 1.0 : 0.0));
            HOOK("outputs %0 %1", ::"l"(index), "r"(steps));
        } else {
            QueuedOrbit *const next = queued(&job, pass.next, atomicAdd(pass.next_count, 1));
            *next = orbit;
            HOOK("store %0", ::"l"(next + 1));
        }
    }
}
