// The errors of a series' estimates, and the tests of whether they can be trusted. docs/ising.md defines both.
#pragma once

#include "stages/outputs/series.h"

// The graver come later.
typedef enum { DOUBT_NONE, DOUBT_SELDOM_CHANGES, DOUBT_TOO_FEW, DOUBT_DISAGREEMENT, DOUBT_DRIFT } Doubt;

// A quantity, by its moments.
typedef struct {
    int mean, square;
    bool is_centered; // Its true mean is known to be zero.
} Observable;

typedef struct {
    double tau; // In frames of the series: 1/2 plus the sum of the autocorrelations. Zero if it never changes.
    Doubt doubt;
} Diagnosis;

Diagnosis series_diagnose(const Series *series, Observable observable);
// How many times `tau` a series must be long.
double series_taus_needed(const Series *series);

// A function of the moments' means.
typedef double (*Estimator)(const double *means, const void *context);

// By the jackknife, over replicas or over blocks much longer than `tau`.
double series_error(const Series *series, double tau, Estimator estimator, const void *context);
