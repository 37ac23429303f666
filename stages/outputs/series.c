#include "stages/outputs/series.h"

#include "kernels/math/real.h"

enum { WINDOW_TAUS = 6, BLOCK_TAUS = 20, FEWEST_BLOCKS = 5, MOST_BLOCKS = 100 };

static void sum_add(Sum *sum, double value) {
    const double next = sum->high + value;
    const double taken = next - sum->high;
    sum->low += (sum->high - (next - taken)) + (value - taken);
    sum->high = next;
}

static void sum_merge(Sum *sum, Sum other) {
    sum_add(sum, other.high);
    sum->low += other.low;
}

void series_add(Series *series, const double *moments) {
    if (series->count >> series->doublings == SERIES_BINS) {
        for (int bin = 0; bin < SERIES_BINS; bin++) {
            for (int moment = 0; moment < SERIES_MOMENTS; moment++) {
                const Sum sum = series->bins[bin][moment];
                series->bins[bin][moment] = (Sum){0};
                sum_merge(&series->bins[bin / 2][moment], sum);
            }
        }
        series->doublings++;
    }
    for (int moment = 0; moment < SERIES_MOMENTS; moment++) {
        sum_add(&series->bins[series->count >> series->doublings][moment], moments[moment]);
    }
    series->count++;
}

bool series_is_whole(const Series *series) {
    if (series->doublings < 0 || series->doublings > 32) {
        return false;
    }
    const int64_t room = (int64_t)SERIES_BINS << series->doublings;
    return series->count <= room && series->count >= (series->doublings ? room / 2 + 1 : 0);
}

// The last may not be full.
static int bins_used(const Series *series) {
    return (int)((series->count - 1) >> series->doublings) + 1;
}

// Leaves out the bins from `first` to before `end`. Gives the number of samples that remain.
static double means_without(const Series *series, int first, int end, double *means) {
    const int64_t left_out =
        MIN((int64_t)end << series->doublings, series->count) - ((int64_t)first << series->doublings);
    const double count = (double)(series->count - left_out);
    Sum sums[SERIES_MOMENTS] = {{0}};
    for (int bin = 0; bin < bins_used(series); bin++) {
        for (int moment = 0; (bin < first || bin >= end) && moment < SERIES_MOMENTS; moment++) {
            sum_merge(&sums[moment], series->bins[bin][moment]);
        }
    }
    for (int moment = 0; moment < SERIES_MOMENTS; moment++) {
        means[moment] = (sums[moment].high + sums[moment].low) / count;
    }
    return count;
}

double series_estimate(const Series *series, Estimator estimator, const void *context) {
    double means[SERIES_MOMENTS];
    means_without(series, 0, 0, means);
    return estimator(means, context);
}

// The bins' autocovariances add up to the variance of the mean, and the samples' own variance turns that into a time.
// The sum stops at Sokal's automatic window, several times its own value, past which it would gather only noise.
double series_tau(const Series *series, int moment) {
    double means[SERIES_MOMENTS];
    means_without(series, 0, 0, means);
    const double variance = means[moment + 1] - means[moment] * means[moment];
    if (!(variance > 0)) {
        return 0;
    }
    const int bins = (int)(series->count >> series->doublings);
    const double length = (double)((int64_t)1 << series->doublings);
    double deviations[SERIES_BINS];
    for (int bin = 0; bin < bins; bin++) {
        deviations[bin] = (series->bins[bin][moment].high + series->bins[bin][moment].low) / length - means[moment];
    }
    double own = 0;
    double sum = 0;
    double largest = 0;
    int lag = 0;
    for (; lag < bins && (lag < 2 || (lag - 1) * own < WINDOW_TAUS * largest); lag++) {
        double covariance = 0;
        for (int bin = lag; bin < bins; bin++) {
            covariance += deviations[bin] * deviations[bin - lag] / bins;
        }
        own = lag ? own : covariance;
        sum += lag ? covariance : covariance / 2;
        // In a short series the sum falls again, because its mean is taken from itself.
        largest = MAX(largest, sum);
    }
    return MAX(0.5, largest * length / variance);
}

double series_error(const Series *series, double tau, Estimator estimator, const void *context) {
    const double count = (double)series->count;
    const int blocks = (int)real_clamp(count / (BLOCK_TAUS * tau), FEWEST_BLOCKS, MOST_BLOCKS);
    const double whole = series_estimate(series, estimator, context);
    double sum = 0;
    for (int block = 0; block < blocks; block++) {
        double means[SERIES_MOMENTS];
        const double kept =
            means_without(series, bins_used(series) * block / blocks, bins_used(series) * (block + 1) / blocks, means);
        // Weighted so that blocks need not be of one length.
        const double shift = (estimator(means, context) - whole) * kept / count;
        sum += shift * shift;
    }
    return sqrt(sum * blocks / (blocks - 1));
}
