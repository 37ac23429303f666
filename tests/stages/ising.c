#include "kernels/math/random.h"
#include "tests/support/lattices.h"

#include <xxhash.h>

typedef struct {
    double temperature, coupling, field;
    bool metropolis;
} Model;

static const char *stage_for(Model model, const char *more) {
    return TEXT("{type: ising, temperature: %.17g, coupling: %.17g, field: %.17g, update: %s, %s}", model.temperature,
                model.coupling, model.field, model.metropolis ? "metropolis" : "heat-bath", more);
}

static int spin_at(Array cells, int x, int y) {
    return 2 * cells.cells[modulo(y, cells.height) * cells.width + modulo(x, cells.width)] - 1;
}

// As docs/ising.md defines it.
static bool draws_below(uint64_t chance, int x, int y, uint32_t step) {
    const uint64_t key = XXH3_64bits_withSeed("ising", 5, 0);
    const uint32_t place = (uint32_t)(x / 32 | (x + y) % 2 << 20);
    for (uint32_t digit = 0; chance < 1ULL << 40 && digit < 8; digit++) {
        if (random_words(key, place | digit / 4 << 21, (uint32_t)y / 2, step, 0).v[digit % 4] >> x % 32 & 1) {
            return chance >> (39 - digit) & 1;
        }
    }
    return chance == 1ULL << 40 ||
           random_words(key, place | (uint32_t)(2 + x % 32) << 21, (uint32_t)y / 2, step, 0).v[0] < (uint32_t)chance;
}

static void plain_sweep(Array cells, Model model, uint32_t step) {
    for (int at = 0; at < 2 * cells.width * cells.height; at++) {
        const int x = at % cells.width;
        const int y = at / cells.width % cells.height;
        if ((x + y) % 2 == at / (cells.width * cells.height)) {
            const int sum = spin_at(cells, x - 1, y) + spin_at(cells, x + 1, y) + spin_at(cells, x, y - 1) +
                            spin_at(cells, x, y + 1);
            const double pull = model.coupling * sum + model.field;
            const double weight = exp(-2 * fabs(pull) / model.temperature);
            const uint64_t chance = (uint64_t)rint(0x1p40 * (model.metropolis ? weight : weight / (1 + weight)));
            uint8_t *const spin = &cells.cells[y * cells.width + x];
            *spin = (pull > 0) != ((!model.metropolis || *spin == (pull > 0)) && draws_below(chance, x, y, step));
        }
    }
}

static double plain_energy(Array cells, Model model) {
    double energy = 0;
    for (int at = 0; at < cells.width * cells.height; at++) {
        const int x = at % cells.width;
        const int y = at / cells.width;
        energy -= spin_at(cells, x, y) *
                  (model.coupling * (spin_at(cells, x + 1, y) + spin_at(cells, x, y + 1)) + model.field);
    }
    return energy / (cells.width * cells.height);
}

static void expect_plain_sweeps(void) {
    static const Size sizes[] = {{2, 2},   {4, 2},   {2, 70},    {30, 6},    {32, 4},   {34, 10},
                                 {64, 64}, {98, 18}, {254, 250}, {330, 200}, {4100, 70}};
    static const double temperatures[] = {2.269, 0.9, 7, 1e-300, 1e300};
    for (int i = 0; i < 2 * COUNT(sizes); i++) {
        const Model model = {temperatures[i % 5], i % 3 ? 1 : -0.7, i / 2 % 2 ? 0.4 * (i % 7 - 3) : 0, i % 2};
        const Array cells = random_cells(sizes[i / 2].width, sizes[i / 2].height, 0.5);
        const char *const stage = stage_for(model, "warmup: 1, steps: 1");
        run(TEXT("size: [%d, %d]\nframes: 5\nstages: [%s, %s, {type: measure, path: m.csv, every: 2}, {type: save, "
                 "path: a.npy, every: last}]",
                 cells.width, cells.height, pattern_stage_for(cells), stage),
            "");
        for (uint32_t step = 0; step < 5; step++) {
            plain_sweep(cells, model, step);
            const int row = (int)step / 2;
            assert_true(step % 2 || (csv_number("out/m.csv", row, 2) == population(cells) &&
                                     fabs(csv_number("out/m.csv", row, 5) - plain_energy(cells, model)) < 1e-9));
        }
        expect_same_arrays(read_array("out/a.npy"), cells, stage);
    }
}

TEST_UNITS(equals_one_spin_at_a_time) {
    expect_plain_sweeps();
}

TEST_UNITS(the_kernels_of_large_lattices_hold_at_small_sizes) {
    if (test_device->unit != UNIT_CUDA) {
        skip();
    }
    test_device->tuned_only = true;
    expect_plain_sweeps();
}

// Large enough for a GPU's threads to take many rows each.
TEST_UNITS(large_lattices_agree_with_the_cpu) {
    if (test_device->unit != UNIT_CUDA) {
        skip();
    }
    write_text("a.yaml", "size: [20002, 14006]\nframes: 3\nstages: [{type: random}, {type: ising, temperature: 2.3}, "
                         "{type: measure, path: m.csv},"
                         "{type: save, path: a.png, every: last}]");
    shell(0, "for field in 0 0.1; do for backend in cpu cuda; do gridloom run a.yaml ising.field=$field --backend "
             "$backend --out $backend; done;"
             "cmp cpu/a.png cuda/a.png && cmp cpu/m.csv cuda/m.csv || exit; done");
}

// Energy, |m|, specific heat, susceptibility and Binder cumulant of all 65536 states.
static void enumerate(Model model, double *exact) {
    const Array cells = array_new(KIND_CELLS, 4, 4);
    double sums[6] = {0};
    for (int state = 0; state < 1 << 16; state++) {
        for (int at = 0; at < 16; at++) {
            cells.cells[at] = state >> at & 1;
        }
        const double e = plain_energy(cells, model);
        const double m = abs(2 * population(cells) - 16) / 16.0;
        const double terms[] = {1, e, e * e, m, m * m, m * m * m * m};
        for (int i = 0; i < 6; i++) {
            sums[i] += terms[i] * exp(-16 * e / model.temperature);
        }
    }
    exact[0] = sums[1] / sums[0];
    exact[1] = sums[3] / sums[0];
    exact[2] = 16 * (sums[2] / sums[0] - exact[0] * exact[0]) / (model.temperature * model.temperature);
    exact[3] = 16 * (sums[4] / sums[0] - exact[1] * exact[1]) / model.temperature;
    exact[4] = 1 - sums[5] * sums[0] / (3 * sums[4] * sums[4]);
}

// Metropolis in a fixed order is ergodic only with a field, which leaves no tie to turn for certain.
TEST_UNITS(averages_agree_with_exact_enumeration) {
    static const Model models[] = {{2.4, 1, 0, false}, {2, -1, 0.7, false}, {3, 1, 0.4, true}, {2.5, -1, -0.9, true}};
    for (int i = 0; i < COUNT(models); i++) {
        run(TEXT("size: 4x4\nframes: 60000\nstages: [{type: random}, %s, {type: statistics, path: s.csv}]",
                 stage_for(models[i], "warmup: 100")),
            "");
        double exact[5];
        enumerate(models[i], exact);
        for (int k = 0; k < COUNT(exact); k++) {
            const double value = csv_number("out/s.csv", 0, 2 + 2 * k);
            const double error = csv_number("out/s.csv", 0, 3 + 2 * k);
            CHECK(error > 0 && error < 0.05 && fabs(value - exact[k]) < 4 * error,
                  "model %d, average %d: %g +- %g, exactly %g", i, k, value, error, exact[k]);
        }
    }
}

TEST_UNITS(a_moving_temperature_holds_for_its_frame) {
    const Array cells = random_cells(20, 8, 0.5);
    run(TEXT("size: 20x8\nframes: 3\nstages: [%s, {type: ising, temperature: {from: 3, to: 1}, field: {from: 0, to: "
             "1}, steps: 2},"
             "{type: measure, path: m.csv, every: last}, {type: save, path: a.npy, every: last}]",
             pattern_stage_for(cells)),
        "");
    for (uint32_t step = 0; step < 6; step++) {
        const uint32_t frame = step / 2;
        plain_sweep(cells, (Model){3 - frame, 1, 0.5 * frame, false}, step);
    }
    expect_same_arrays(read_array("out/a.npy"), cells, "annealed");
    assert_true(fabs(csv_number("out/m.csv", 0, 5) - plain_energy(cells, (Model){1, 1, 1, false})) < 1e-12);
}

TEST(a_short_or_frozen_run_has_no_errors_and_says_why) {
    write_text("a.yaml", "size: 32x32\nframes: 300\nstages: [{type: random, density: 1}, {type: ising, temperature: "
                         "2.3, warmup: 500}, {type: statistics, path: s.csv}]");
    expect_phrases(shell(0, "gridloom run a.yaml --backend cpu --out out"), "s.csv has no errors|raise `frames`");
    assert_string_equal(shell(0, "tail -1 out/s.csv | cut -d, -f1,4,6,8,10,12"), "300,,,,,\n");
    expect_phrases(shell(0, "gridloom run a.yaml --backend cpu --out out ising.temperature=1e-200"), "never changed");
    expect_phrases(read_text("out/s.csv"), "300,,-2,,1,,0,,0,,0.666666666666667,\n");
}

TEST(wrong_models_are_refused) {
    expect_refused("{type: random, size: 5x4}, {type: ising, temperature: 2}", STATUS_CONFIG, "even|[6, 4]");
    expect_refused("{type: random}, {type: ising, temperature: 0}", STATUS_CONFIG, "above 0");
    expect_refused("{type: random}, {type: majority}, {type: statistics, path: s.csv}", STATUS_CONFIG, "`ising`");
    expect_refused("{type: random}, {type: ising, temperature: 2}, {type: statistics, path: s.csv}", STATUS_CONFIG,
                   "warmup: ");
    expect_refused("{type: random}, {type: ising, temperature: 2, warmup: 1, field: {from: 0, to: 1}}, {type: "
                   "statistics, path: s.csv}",
                   STATUS_CONFIG, "`field` moves");
}
