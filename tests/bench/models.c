// Models that users write, in floats. The rates count whole steps, and leave out compiling.
#include "tests/bench/bench.h"

#include <stdlib.h>

#define GRAY_SCOTT(diffusion)                                                                                          \
    "params: {feed: 0.035, kill: 0.06}, fields: {u: 1, v: 0.3*random()}, update: 'w = u*v^2; u = u + " diffusion       \
    "*laplacian(u) - w + feed*(1 - u); v = v + 0.08*laplacian(v) + w - (feed + kill)*v'"
#define LENIA(radius)                                                                                                  \
    "params: {mu: 0.15, sigma: 0.015, dt: 0.1}, fields: {u: 0.3*random()}, kernels: {shell: {radius: " radius          \
    ", weight: (4*r*(1 - r))^4}}, update: 'growth = 2*max(0, 1 - (convolve(u, shell) - mu)^2/(9*sigma^2))^4 - 1; "     \
    "u = clamp(u + dt*growth, 0, 1)'"
#define XY                                                                                                             \
    "params: {beta: 1.1199}, fields: {t: 0}, order: sublattices, update: 'h = exp(i*t[1, 0]) + exp(i*t[-1, 0]) + "     \
    "exp(i*t[0, 1]) + exp(i*t[0, -1]); tried = mod(t + 4*(random() - 0.5), 2*pi); "                                    \
    "t = if(random() < exp(beta*re((exp(i*tried) - exp(i*t))*conj(h))), tried, t)'"
#define CAHN_HILLIARD                                                                                                  \
    "fields: {c: 0.1*(random() - 0.5), mu: 0}, update: ['mu = c^3 - c - laplacian(c)', 'c = c + 0.01*laplacian(mu)']"
#define FOREST_FIRE                                                                                                    \
    "fields: {s: 0}, update: 'near = s[1, 0] == 2 or s[-1, 0] == 2 or s[0, 1] == 2 or s[0, -1] == 2; p = random(); "   \
    "s = if(s == 2, 0, if(s == 1, if(near or p < 1e-5, 2, 1), p < 0.01))'"
#define ALLEN_CAHN "fields: {u: random()}, update: 'u = u + 0.1*laplacian(u) + 0.05*(u - u^3)'"

typedef struct {
    const char *name, *options;
    int side, depth, replicas;
    double rough_rate, target; // In 1e9 sites a second, on a GPU.
} Work;

static const Work WORKS[] = {{"Gray-Scott, 8192^2", GRAY_SCOTT("0.16"), 8192, 1, 1, 1000, 700},
                             {"Gray-Scott, 1024^2", GRAY_SCOTT("0.16"), 1024, 1, 1, 400, 400},
                             {"Gray-Scott, 256^2", GRAY_SCOTT("0.16"), 256, 1, 1, 50, 50},
                             {"Lenia, R = 13, 4096^2", LENIA("13"), 4096, 1, 1, 70, 70},
                             {"Lenia, R = 13, 1024^2", LENIA("13"), 1024, 1, 1, 50, 50},
                             {"Lenia, R = 13, 1,024 of 128^2", LENIA("13"), 128, 1, 1024, 70, 70},
                             {"XY, 4096^2", XY, 4096, 1, 1, 75, 75},
                             {"XY, 256 of 32^2", XY, 32, 1, 256, 60, 0},
                             {"Cahn-Hilliard, 4096^2", CAHN_HILLIARD, 4096, 1, 1, 700, 0},
                             {"A forest fire, 4096^2", FOREST_FIRE, 4096, 1, 1, 250, 0},
                             {"Gray-Scott, 384^3", GRAY_SCOTT("0.12"), 384, 384, 1, 250, 0},
                             {"Allen-Cahn, 512^3", ALLEN_CAHN, 512, 512, 1, 500, 0},
                             {"Lenia, R = 40, 2048^2", LENIA("40"), 2048, 1, 1, 10, 0},
                             {"Lenia, R = 8, 128^3", LENIA("8"), 128, 128, 1, 20, 0}};

// Returns 1e9 sites a second, from the difference between two runs, the shorter of about `sites` sites.
static double rate_of(Device *device, const Work *work, double sites) {
    const double each = (double)work->side * work->side * work->depth * work->replicas;
    const int steps = 24 * (int)ceil(sites / each / 24);
    double seconds[2];
    for (int i = 0; i < 2; i++) {
        seconds[i] = time_stages(device,
                                 TEXT("stages: [{type: simulate, size: %d, depth: %d, replicas: %d, steps: %d, %s}]",
                                      work->side, work->depth, work->replicas, steps * (1 + 2 * i), work->options),
                                 " simulate ", device->unit == UNIT_CUDA ? 3 : 1)
                         .seconds;
    }
    return 2e-9 * steps * each / (seconds[1] - seconds[0]);
}

enum { PLAIN_SIDE = 2048, PLAIN_STEPS = 48 };

PORTABLE void plain_site(const float *const *rows, float *const *to, int left, int x, int right) {
    const float u = rows[1][x];
    const float v = rows[4][x];
    const float w = u * v * v;
    to[0][x] = u + 0.16F * (rows[1][left] + rows[1][right] + rows[0][x] + rows[2][x] - 4 * u) - w + 0.035F * (1 - u);
    to[1][x] = v + 0.08F * (rows[4][left] + rows[4][right] + rows[3][x] + rows[5][x] - 4 * v) + w - 0.095F * v;
}

// The loop that a user would write, compiled for this processor's vectors.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
plain_step(const float *from, float *to) {
    const size_t plane = (size_t)PLAIN_SIDE * PLAIN_SIDE;
    for (int y = 0; y < PLAIN_SIDE; y++) {
        const float *rows[6];
        for (int i = 0; i < COUNT(rows); i++) {
            rows[i] = from + (size_t)(i / 3) * plane + (size_t)modulo(y + i % 3 - 1, PLAIN_SIDE) * PLAIN_SIDE;
        }
        float *const out[] = {to + (size_t)y * PLAIN_SIDE, to + plane + (size_t)y * PLAIN_SIDE};
        plain_site(rows, out, PLAIN_SIDE - 1, 0, 1);
#pragma omp simd
        for (int x = 1; x < PLAIN_SIDE - 1; x++) {
            plain_site(rows, out, x - 1, x, x + 1);
        }
        plain_site(rows, out, PLAIN_SIDE - 2, PLAIN_SIDE - 1, 0);
    }
}

// Returns nanoseconds for each site.
static double time_plain_loop(void) {
    const size_t count = 2 * (size_t)PLAIN_SIDE * PLAIN_SIDE;
    const size_t padded = count + 272; // Keeps the loads and the stores out of each other's cache sets.
    float *const fields = pool_take(&bench_pool, 2 * padded * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        fields[i] = fields[padded + i] = i < count / 2 ? 1 : (float)(i * 2654435761U % 1000) * 3e-4F;
    }
    const double start = clock_seconds();
    for (size_t step = 0; step < PLAIN_STEPS; step++) {
        plain_step(fields + step % 2 * padded, fields + (1 - step % 2) * padded);
    }
    return 1e9 * (clock_seconds() - start) / PLAIN_STEPS / PLAIN_SIDE / PLAIN_SIDE;
}

BENCH(models) {
    for (const Work *work = WORKS; bench_has_gpu() && work < WORKS + COUNT(WORKS); work++) {
        report(TEXT("GPU: %s", work->name), rate_of(bench_gpu(), work, 2e7 * work->rough_rate), "1e9/s", 0, AT_LEAST,
               work->target);
    }
    const Work gray_scott = {"", GRAY_SCOTT("0.16"), PLAIN_SIDE, 1, 1, 0, 0};
    const double own = 1 / rate_of(bench_cpu(1), &gray_scott, 1e8);
    const double plain = time_plain_loop();
    report("One core: Gray-Scott, 2048^2", own, "ns", plain, AT_MOST, 0);
    report("  against a plain loop", own / plain, "times", 0, AT_MOST, 1.5);
    const Work others[] = {gray_scott, {"", LENIA("13"), 1024, 1, 1, 0, 0}, {"", XY, 1024, 1, 1, 0, 0}};
    static const char *const names[] = {"Gray-Scott, 2048^2", "Lenia, R = 13, 1024^2", "XY, 1024^2"};
    for (int i = 0; i < COUNT(others); i++) {
        report(TEXT("CPU: %s", names[i]), rate_of(bench_cpu(0), &others[i], i ? 2e7 : 2e8), "1e9/s", 0, AT_LEAST, 0);
    }
}
