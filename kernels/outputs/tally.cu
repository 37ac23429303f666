// Each thread sums many groups of words, so that only a few thousand warps add to the result.
#include "kernels/core/launch.cuh"
#include "kernels/outputs/tally.h"

enum { THREADS = 256, BLOCKS_EACH = 8 };

static __global__ void __launch_bounds__(THREADS)
    sum_groups(const __grid_constant__ TallyJob job, int groups, Tally *tally) {
    const unsigned first = blockIdx.x * THREADS + threadIdx.x;
    const unsigned stride = gridDim.x * THREADS;
    Tally sum = {0, 0, {0, 0}};
    // Steps by `stride` groups in reading order, with no division in the loop.
    for (int group = first % groups, y = first / groups; y < job.cells.rect.height;) {
        tally_group(&job, group * TALLY_GROUP, y, &sum);
        group += stride % groups;
        y += stride / groups + (group >= groups);
        group -= group >= groups ? groups : 0;
    }
    warp_add(&tally->population, sum.population);
    warp_add(&tally->bonds, sum.bonds);
    warp_add(&tally->dying, sum.dying);
    warp_add(&tally->hash[0], sum.hash[0]);
    warp_add(&tally->hash[1], sum.hash[1]);
}

void ON_UNIT(tally)(Device *device, const TallyJob *job, Tally *tally) {
    const int groups = divide_up(cells_words(job->cells.rect.width), TALLY_GROUP);
    const size_t blocks = ((size_t)groups * job->cells.rect.height + THREADS - 1) / THREADS;
    LAUNCH(sum_groups, device, (unsigned)MIN(blocks, (size_t)BLOCKS_EACH * device->multiprocessors), THREADS, *job,
           groups, tally);
}
