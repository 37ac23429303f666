#include "stages/outputs/series.h"
#include "tests/support/test.h"

static double mean(const double *means, const void *context) {
    (void)context;
    return means[0];
}

// An autoregressive series has tau = (1 + r) / (2 (1 - r)), and a known error of its mean.
TEST(tau_and_errors_match_a_known_process) {
    static const double memories[] = {0, 0.8, 0.99};
    enum { SAMPLES = 150001, RUNS = 12 };
    for (int i = 0; i < COUNT(memories); i++) {
        const double r = memories[i];
        const double tau = (1 + r) / (2 * (1 - r));
        double taus = 0;
        double errors = 0;
        for (int repeat = 0; repeat < RUNS; repeat++) {
            Series *const series = pool_take(&test_pool, sizeof *series);
            double value = 0;
            for (int sample = 0; sample < SAMPLES; sample++) {
                value = r * value + sqrt(3 * (1 - r * r)) * random_real(-1, 1);
                series_add(series, (const double[SERIES_MOMENTS]){value, value * value});
            }
            taus += series_tau(series, 0) / RUNS;
            errors += series_error(series, series_tau(series, 0), mean, NULL) / RUNS;
        }
        CHECK(fabs(taus / tau - 1) < 0.12 && fabs(errors / sqrt(2 * tau / SAMPLES) - 1) < 0.1, "r %g: tau %g, error %g",
              r, taus, errors);
    }
}

TEST(sums_lose_no_digits) {
    Series *const series = pool_take(&test_pool, sizeof *series);
    for (int sample = 0; sample < 3000; sample++) {
        const double values[] = {1e20, 3, -1e20};
        series_add(series, (const double[SERIES_MOMENTS]){values[sample % 3]});
    }
    assert_true(series_estimate(series, mean, NULL) == 1);
}
