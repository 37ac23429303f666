// The GPU's Life kernels. Each call takes one launch's worth of the steps, and gives how many that was.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/life/circuits.h"

// For small or narrow lattices, and for Generations.
int life_tiles(Device *device, const Life *life, const Lattice *lattice, uint64_t steps);
// Where life_takes_tallies says so. It takes all of the steps, in place.
void life_small(Device *device, const Life *life, const Lattice *lattice, uint64_t steps);
// For one replica of two states, and a width of at least 64.
int life_strips(Device *device, const Life *life, const Lattice *lattice, uint64_t steps);
