// The options of `simulate`.
#pragma once

#include "kernels/formulas/job.h"
#include "kernels/models/program.h"
#include "stages/lattice.h"
#include "stages/models/observables.h"
#include "stages/slices.h"

typedef enum { ORDER_SYNCHRONOUS, ORDER_SUBLATTICES } UpdateOrder;
typedef enum { MODEL_SINGLE, MODEL_DOUBLE } ModelPrecision;

typedef struct {
    double radius;
    const char *weight;
    bool normalize;
} KernelOptions;

typedef struct {
    SourceOptions source;
    ClockOptions clock;
    SliceOptions slices;
    EdgeMode edges;
    UpdateOrder order;
    ModelPrecision precision;
    const char *fields[MOST_FIELDS], *update[MOST_PASSES];
    const char *observe[MOST_OBSERVABLES], *derived[MOST_OBSERVABLES];
    KernelOptions kernels[MOST_KERNELS];
    Complex params[FORMULA_MOST_PARAMETERS];
} ModelOptions;
