// The weight of a state against one of less energy.
#pragma once

#include "kernels/math/real.h"

// A temperature of zero stands for the limit.
static inline double boltzmann_weight(double energy, double temperature) {
    return energy == 0 ? 1 : temperature == 0 ? 0 : real_exp(-energy / temperature);
}
