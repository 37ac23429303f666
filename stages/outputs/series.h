// Accumulates the moments of any number of Monte Carlo samples in fixed memory. It keeps sums over bins of consecutive
// frames, and sums over groups of replicas. When the bins run out, neighbouring bins are merged in pairs.
#pragma once

#include "stages/sink.h"

enum { SERIES_MOST_MOMENTS = 32, SERIES_BINS = 1024, SERIES_MOST_GROUPS = 256 };

// A compensated sum: `low` holds the rounding errors of `high`.
typedef struct {
    double high, low;
} Sum;

// The caller sets `moments` and `replicas`, and the rest starts as zeros.
typedef struct {
    int moments;
    int64_t replicas;
    int64_t count;     // The number of frames so far.
    int64_t doublings; // A bin holds 2^doublings frames.
    // Each bin and each group has `moments` sums. A bin sums the frames' means over the replicas.
    Sum bins[SERIES_BINS * SERIES_MOST_MOMENTS];
    double groups[SERIES_MOST_GROUPS * SERIES_MOST_MOMENTS];
    double frame[SERIES_MOST_MOMENTS]; // The sums over the current frame's replicas so far.
} Series;

// Adds one sample. Within each frame, the replicas must come in order.
void series_add(Series *series, int64_t replica, const double *moments);
bool series_save(const Series *series, Sink *sink);
size_t series_saved_bytes(const Series *series);
// Reads what series_save wrote. Returns false unless the file holds a valid series for these `moments` and `replicas`.
bool series_load(Series *series, FILE *file);

// Returns the number of bins in use. The last bin may be only partly full.
static inline int series_bins(const Series *series) {
    return (int)((series->count - 1) >> series->doublings) + 1;
}

// Returns the number of groups, which is zero for a single replica. Replica k belongs to group k modulo that number.
static inline int series_groups(const Series *series) {
    return series->replicas > 1 ? (int)MIN(series->replicas, (int64_t)SERIES_MOST_GROUPS) : 0;
}

// Sets `means` from the bins from `first` to before `end`. Returns the number of frames in those bins.
double series_means(const Series *series, int first, int end, double *means);
// Sets `means` from one group of replicas. Returns the number of replicas in the group.
double series_group_means(const Series *series, int group, double *means);
