// Each thread sums many groups of words, so that only a few thousand warps add to the result.
#include "kernels/outputs/tally.cuh"

enum { THREADS = 256, BLOCKS_EACH = 8 };

// `blocks` are those of a replica. `plain` stands for one layer of two states and no modes.
template <bool plain>
static __global__ void __launch_bounds__(THREADS, plain ? 0 : 2)
    sum_groups(const __grid_constant__ Lattice lattice, unsigned blocks) {
    Lattice own = lattice_part(&lattice, blockIdx.x / blocks, 1);
    if (plain) {
        own.cells.states = 2;
        own.layers = 1;
        own.modes = 0;
    }
    tally_together(&own, blockIdx.x % blocks * THREADS + threadIdx.x, blocks * THREADS, own.tallies);
}

void ON_UNIT(tally)(Device *device, const Lattice *lattice) {
    const size_t groups =
        (size_t)divide_up(cells_words(lattice->cells.rect.width), TALLY_GROUP) * lattice_rows(lattice);
    const size_t most = divide_up(BLOCKS_EACH * device->multiprocessors, lattice->replicas);
    const unsigned blocks = (unsigned)MIN((groups + THREADS - 1) / THREADS, most);
    const bool plain = lattice->cells.states == 2 && lattice->layers == 1 && lattice->modes == 0;
    LAUNCH((plain ? sum_groups<true> : sum_groups<false>), device, blocks * lattice->replicas, THREADS, *lattice,
           blocks);
}
