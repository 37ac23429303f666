// The Ising model by checkerboard sweeps, one bit a spin. docs/ising.md defines the update and its random numbers.
//
// While it is swept, each layer is split: rows 2p and 2p + 1 exchange their odd columns, so that row 2p holds the spins
// of colour 0 (x + y even) of that pair of rows and row 2p + 1 those of colour 1, each still at its own x. That is done
// in place, unless the height is odd. Then it is done into the lattice's spare, whose layers have one row more.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/core/lattice.h"

enum { ISING_CLASSES = 13, ISING_DIGITS = 8 };

// The kernels are compiled for each of these. All but the last are on a torus.
typedef enum { FORM_SQUARE, FORM_SQUARE_FIELD, FORM_CUBIC, FORM_ANY } IsingForm;

// A spin's class is the sum of its neighbours' spins, plus 6. Each class favours one direction, and has a chance of
// going against it.
typedef struct {
    uint64_t key;
    bool symmetric;     // With no field, classes n and 12 - n have the same chance.
    uint32_t heat_bath; // All ones, or zero for Metropolis. So are the next two.
    uint32_t favoured[ISING_CLASSES];
    uint32_t digits[ISING_CLASSES][ISING_DIGITS]; // The chance's first binary digits.
    uint64_t rest[ISING_CLASSES];                 // Its next 32, and 2^32 for a chance of 1.
} Ising;

Ising ising_rule(uint64_t key, double temperature, double coupling, double field, bool heat_bath);

static inline IsingForm ising_form(const Ising *ising, const Lattice *lattice) {
    if (lattice->open || lattice->layers > 1) {
        return !lattice->open && ising->symmetric ? FORM_CUBIC : FORM_ANY;
    }
    return ising->symmetric ? FORM_SQUARE : FORM_SQUARE_FIELD;
}

// Takes the sweeps that follow `step`. A lattice of one replica may have no salts.
DECLARE_KERNEL(ising, const Ising *ising, const Lattice *lattice, uint64_t step, uint64_t steps);
