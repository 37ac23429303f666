// The CUDA passes of every walker.
#include "kernels/escape/relay.cuh"

#define WALKER_DEFINE(name, Job, Orbit)                                                                                \
    static __device__ __forceinline__ void name##_leg(const Job *job, const Pass *pass, Orbit orbit) {                 \
        double value = 0;                                                                                              \
        if (name##_advance(job, &orbit, pass->until - pass->from, &value)) {                                           \
            *field_at(&pass->out, orbit.column, orbit.row) = value;                                                    \
        } else {                                                                                                       \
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
    void ON_UNIT(name)(Device * device, const Job *job, View out, void *scratch) {                                     \
        const Relay<Job> relay = {name##_first, name##_later, sizeof(Orbit), job->escape.iterations, 1ULL << 31};      \
        relay_run(device, relay, job, out, scratch);                                                                   \
    }

#include "kernels/escape/deep.h"
#include "kernels/escape/formula.h"
