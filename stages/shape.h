// All that stages know of each other: a buffer's shape before anything is computed, and a lattice's sums each frame.
#pragma once

#include "kernels/each/colorize.h"
#include "kernels/tally/tally.h"
#include "stages/formats/patterns/rule.h"

// How a field's values are best coloured, known without looking at them.
typedef struct {
    double low, high;
    double period; // Of curved values. If not zero, colours repeat and the range does not count.
    Curve curve;
} Levels;

// The Hamiltonian of cells that are spins: E = -coupling * sum(s_i s_j) - field * sum(s_i), with live as +1.
typedef struct {
    bool present;
    double coupling, field;
    double temperature; // Zero if the spins have none.
} Spins;
#define SPINS_HAVE_TWO_STATES "spins have two states; a `mask` stage would keep the live cells alone"

typedef struct {
    Kind kind; // KIND_NONE for an optional input that is absent.
    Size size;
    bool endless; // Goes on past its canvas. If not, its views stop at the edge.
    // Belongs to a lattice, and so is computed only at scale 1. The runner resizes it where it becomes a picture.
    bool on_grid;

    bool alpha; // An image that may be other than opaque.

    bool has_inside;       // A field in which +infinity marks a set.
    bool stands_for_cells; // The density of a lattice that the scale has shrunk.
    Levels levels;

    int states;
    RuleText rule; // With its bounded grid. Empty if the cells come with none.
    bool drawn;    // A figure on a blank ground. Its rule is meant for whatever runs it, and dead edges suit it.
    Spins spins;
    // Why frames of thermal spins cannot be taken for equilibrium: the option that moves, or no stated warm-up.
    const char *moving_option;
    bool lacks_warmup;
} Shape;

// The same buffer at another size, where its grid and its Hamiltonian no longer hold.
static inline Shape shape_resized(Shape shape, Size size) {
    shape.size = size;
    shape.rule.text[strcspn(shape.rule.text, ":")] = '\0';
    shape.spins = (Spins){0};
    return shape;
}

typedef struct {
    int frame;
    uint64_t step;
    Tally tally;
    Spins spins;
} Sample;

// Both for each spin.
static inline double sample_magnetization(const Sample *sample, double spins) {
    return (2 * (double)sample->tally.population - spins) / spins;
}

static inline double sample_energy(const Sample *sample, double spins) {
    const double alignment = 2 * (spins - (double)sample->tally.bonds) / spins;
    return 0 - sample->spins.coupling * alignment - sample->spins.field * sample_magnetization(sample, spins);
}
