// From a replica's sums to the moments of a series, and from their means to what `statistics` prints. docs/ising.md
// defines the estimators.
#pragma once

#include "stages/outputs/errors.h"
#include "stages/outputs/sums.h"

// Those of an energy or a size are of the difference from the first sample, so that a variance keeps its digits on any
// lattice. A series has the basic moments, or all.
enum {
    MOMENT_ENERGY,
    MOMENT_ENERGY_2,
    MOMENT_SIZE,
    MOMENT_SIZE_2,
    MOMENT_M_2,
    MOMENT_M_4,
    BASIC_MOMENTS,
    MOMENT_STAGGERED_SIZE = BASIC_MOMENTS,
    MOMENT_STAGGERED_SIZE_2,
    MOMENT_STAGGERED_2,
    MOMENT_STAGGERED_4,
    MOMENT_M,
    MOMENT_POWER_0,
    MOMENT_POWER_K,
    ALL_MOMENTS
};

// The first sample's counts. A checkpoint holds its bytes.
typedef struct {
    uint64_t leading, bonds, staggered, unused;
} FirstSample;

// An estimator's context.
typedef struct {
    const BufferType *type; // Of the sums.
    FirstSample first;
} Ensemble;

// Both are for so many moments.
FirstSample observe_first(const BufferType *type, const Tally *tally, int count);
void observe(const Ensemble *ensemble, const Tally *tally, int count, double *moments);

typedef enum {
    QUANTITY_ENERGY,
    QUANTITY_ABS_MAGNETIZATION,
    QUANTITY_SPECIFIC_HEAT,
    QUANTITY_SUSCEPTIBILITY,
    QUANTITY_BINDER,
    BASIC_QUANTITIES,
    QUANTITY_MAGNETIZATION = BASIC_QUANTITIES,
    QUANTITY_M2,
    QUANTITY_M4,
    QUANTITY_XI,
    QUANTITY_STAGGERED_MAGNETIZATION,
    QUANTITY_STAGGERED_SUSCEPTIBILITY,
    QUANTITY_STAGGERED_BINDER,
    QUANTITIES
} Quantity;

// NULL for one that these spins do not have.
Estimator quantity_estimator(Quantity quantity, const BufferType *type);
