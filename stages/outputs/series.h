// A series of samples of any length in fixed memory, as sums over bins that double in length as they run out. From the
// bins come the means, the autocorrelation time and jackknife errors.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SERIES_MOMENTS = 6, SERIES_BINS = 1024 };

// Compensated: `low` holds what rounding has taken from `high`.
typedef struct {
    double high, low;
} Sum;

// Starts as zeros. It holds no pointer, so it can be stored as it is.
typedef struct {
    int64_t count;
    int64_t doublings; // A bin holds 2^doublings samples.
    Sum bins[SERIES_BINS][SERIES_MOMENTS];
} Series;

// A function of the moments' means.
typedef double (*Estimator)(const double *means, const void *context);

void series_add(Series *series, const double *moments);
// Whether series_add can have led to these counts.
bool series_is_whole(const Series *series);
double series_estimate(const Series *series, Estimator estimator, const void *context);
// In samples: 1/2 plus the sum of the autocorrelations. The next moment is this one's square. Zero if it never changes.
double series_tau(const Series *series, int moment);
// By the jackknife, over blocks much longer than `tau`.
double series_error(const Series *series, double tau, Estimator estimator, const void *context);
