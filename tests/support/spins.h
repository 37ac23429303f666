// Spin models one site at a time, as docs/ising.md defines them.
#pragma once

#include "tests/support/lattices.h"

typedef struct {
    int sides[3]; // Width, height and layers.
    bool open;
    int states; // Zero for Ising.
    double temperature, coupling, field;
} Model;

int model_sites(const Model *model);
// A `random` stage and a spin stage, each with more options of its own.
const char *model_stages(const Model *model, const char *of_random, const char *of_spins);
// The site so far along an axis, or -1.
int model_beside(const Model *model, int site, int axis, int distance);

// One step of a stage that has its type's name and shared noise, under the seed 0.
void plain_step(const Model *model, const char *update, uint8_t *spins, uint64_t replica, uint64_t step);

// Sums over samples, each with a weight.
typedef struct {
    double weight, e, e2, m, order[2][3], power[2];
} Averages;

double plain_energy(const Model *model, const uint8_t *spins);
double plain_magnetization(const Model *model, const uint8_t *spins, bool staggered);
void averages_add(Averages *sums, const Model *model, const uint8_t *spins, double weight);
// Over every state, with Boltzmann's weights.
Averages exact_averages(const Model *model);

typedef struct {
    const char *name;
    double value;
} Estimate;
enum { MOST_ESTIMATES = 12 };
// The columns of `statistics` that the model has. Gives their number.
int averages_estimates(const Averages *sums, const Model *model, Estimate *estimates);
