// The CUDA passes of every walker.
#include "kernels/fractals/compaction.cuh"

#define WALKER_DEFINE(name, Job, Orbit)                                                                                \
    static __device__ __forceinline__ void name##_leg(const Job *job, const Pass *pass, Orbit orbit) {                 \
        if (!name##_advance(job, &orbit, pass->until - pass->from)) {                                                  \
            ((Orbit *)pass->next)[atomicAdd(pass->next_count, 1)] = orbit;                                             \
        }                                                                                                              \
    }                                                                                                                  \
    static __global__ void __launch_bounds__(THREADS, 1)                                                               \
        name##_first(const __grid_constant__ Job job, const __grid_constant__ Pass pass) {                             \
        EACH_PIXEL_OF(pass, column, row) {                                                                             \
            name##_leg(&job, &pass, name##_start(&job, column, row));                                                  \
        }                                                                                                              \
    }                                                                                                                  \
    static __global__ void __launch_bounds__(THREADS, 1)                                                               \
        name##_later(const __grid_constant__ Job job, const __grid_constant__ Pass pass) {                             \
        EACH_SURVIVOR_OF(pass, i) {                                                                                    \
            name##_leg(&job, &pass, ((const Orbit *)pass.queue)[i]);                                                   \
        }                                                                                                              \
    }                                                                                                                  \
    void ON_UNIT(name)(Device * device, const Job *job, void *scratch) {                                               \
        const Passes<Job> passes = {name##_first, name##_later, sizeof(Orbit), 1ULL << 31};                            \
        passes_run(device, passes, job, scratch);                                                                      \
    }

#include "kernels/fractals/deep_pair.h"
#include "kernels/fractals/formula.h"
