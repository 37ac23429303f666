// Models that users write, against plain references.
#include "tests/support/test.h"

#include <mpfr.h>

static const char *const EDGES[] = {"clamp", "wrap", "mirror", "zero"};

typedef struct {
    int sides[3];
    int edges;
    double *values;
} Box3;

static int volume_of(const Box3 *box) {
    return box->sides[0] * box->sides[1] * box->sides[2];
}

static double value_at(const Box3 *box, int site, int dx, int dy, int dz) {
    const int offset[] = {dx, dy, dz};
    int index = 0;
    for (int axis = 0, stride = 1; axis < 3; stride *= box->sides[axis++]) {
        const int side = box->sides[axis];
        int at = site / stride % side + offset[axis];
        while (at < 0 || at >= side) {
            if (box->edges == 3) {
                return 0;
            }
            at = box->edges == 0   ? clamp_int(at, 0, side - 1)
                 : box->edges == 1 ? modulo(at, side)
                 : at < 0          ? -1 - at
                                   : 2 * side - 1 - at;
        }
        index += at * stride;
    }
    return box->values[index];
}

// Runs a model, and returns one field as doubles, with all its slices.
static Array field_of(const Box3 *box, const char *options, const char *field) {
    return render(box->sides[0], box->sides[1],
                  TEXT("{type: simulate, depth: %d, edges: %s, %s}, {type: calc, inputs: {a: simulate.%s}, value: a}",
                       box->sides[2], EDGES[box->edges], options, field));
}

static Box3 next_box(const Box3 *box) {
    Box3 next = *box;
    next.values = pool_take(&test_pool, (size_t)volume_of(box) * sizeof(double));
    return next;
}

static void expect_values(Array got, const Box3 *wanted, double tolerance, const char *what) {
    assert_int_equal(got.width * got.height, volume_of(wanted));
    for (int i = 0; i < volume_of(wanted); i++) {
        CHECK(fabs(got.values[i] - wanted->values[i]) <= tolerance, "%s, %dx%dx%d, %s: site %d is %.17g, not %.17g",
              what, wanted->sides[0], wanted->sides[1], wanted->sides[2], EDGES[wanted->edges], i, got.values[i],
              wanted->values[i]);
    }
}

static double whole_laplacian(const Box3 *u, int i) {
    const double flat = value_at(u, i, 1, 0, 0) + value_at(u, i, -1, 0, 0) + value_at(u, i, 0, 1, 0) +
                        value_at(u, i, 0, -1, 0) - 4 * u->values[i];
    return u->sides[2] > 1 ? flat + value_at(u, i, 0, 0, 1) + value_at(u, i, 0, 0, -1) - 2 * u->values[i] : flat;
}

static double mod_64(double value) {
    return value - 64 * floor(value / 64);
}

// Small whole numbers are exact in any order of arithmetic. The last lattice is large enough for the CPU to tile.
TEST_UNITS(passes_and_offsets_match_a_plain_loop) {
    static const int shapes[][3] = {{1, 9, 1}, {259, 2, 1}, {67, 31, 1}, {13, 6, 5}, {300, 101, 1}};
    static const char model[] = "fields: {p: floor(64*random()), q: floor(64*random())}, update: ['p = mod(p + "
                                "laplacian(q) + 7i, 64); q = mod(p + p[0, 0] + 3*q[-2, 1], 64)', 'for k = 1 to 3; "
                                "if q > 20*k; break; endif; p = mod(p + q[k, -k, 1], 64); endfor']";
    for (int i = 0; i < 4 * COUNT(shapes); i++) {
        Box3 p = {{shapes[i / 4][0], shapes[i / 4][1], shapes[i / 4][2]}, i % 4, NULL};
        const char *const options = TEXT("precision: %s, %s", i % 3 && p.sides[0] < 300 ? "single" : "double", model);
        Box3 q = p;
        p.values = field_of(&p, TEXT("%s, warmup: 0", options), "p").values;
        q.values = field_of(&p, TEXT("%s, warmup: 0", options), "q").values;
        for (int step = 0; step < 7; step++) {
            const Box3 before[] = {p, q};
            p = next_box(&p);
            q = next_box(&q);
            for (int site = 0; site < volume_of(&p); site++) {
                p.values[site] = mod_64(before[0].values[site] + whole_laplacian(&before[1], site));
                q.values[site] =
                    mod_64(p.values[site] + before[0].values[site] + 3 * value_at(&before[1], site, -2, 1, 0));
            }
            for (int site = 0; site < volume_of(&p); site++) {
                for (int k = 1; k <= 3 && q.values[site] <= 20 * k; k++) {
                    p.values[site] = mod_64(p.values[site] + value_at(&q, site, k, -k, 1));
                }
            }
        }
        expect_values(field_of(&p, TEXT("%s, steps: 7", options), "p"), &p, 0, "p");
    }
}

static double weight_at(int dx, int dy, int dz, bool is_even) {
    const double r = sqrt(dx * dx + dy * dy + dz * dz) / 5;
    return r >= 1 ? 0 : is_even ? r * (1 - r) : 9 + dx - dy * r + dz;
}

// A radius of 5 has offsets such as (3, 4) exactly on its rim.
TEST_UNITS(convolutions_match_a_plain_sum) {
    static const int shapes[][3] = {{7, 3, 1}, {280, 9, 1}, {12, 7, 4}};
    for (int i = 0; i < 4 * COUNT(shapes); i++) {
        Box3 u = {{shapes[i / 4][0], shapes[i / 4][1], shapes[i / 4][2]}, i % 4, NULL};
        const bool is_even = random_int(0, 1);
        const bool is_single = i % 3 == 0;
        const char *const options =
            TEXT("fields: {u: random()}, update: 'u = convolve(u, k)', precision: %s, kernels: {k: "
                 "{radius: 5, weight: %s}}",
                 is_single ? "single" : "double", is_even ? "r*(1 - r)" : "9 + dx - dy*r + dz");
        u.values = field_of(&u, TEXT("%s, warmup: 0", options), "u").values;
        const Box3 wanted = next_box(&u);
        for (int site = 0; site < volume_of(&u); site++) {
            double total = 0;
            for (int tap = 0; tap < (u.sides[2] > 1 ? 11 * 11 * 11 : 11 * 11); tap++) {
                const int dz = u.sides[2] > 1 ? tap / 121 - 5 : 0;
                const double weight = weight_at(tap % 11 - 5, tap / 11 % 11 - 5, dz, is_even);
                wanted.values[site] += weight * value_at(&u, site, tap % 11 - 5, tap / 11 % 11 - 5, dz);
                total += weight;
            }
            wanted.values[site] /= total;
        }
        expect_values(field_of(&u, options, "u"), &wanted, is_single ? 1e-6 : 1e-14, options);
    }
}

// Each site takes a rank above those that it reads, so it ends unlike every other site that it reads.
TEST_UNITS(no_site_reads_its_own_sublattice) {
    static const int offsets[][3] = {{1, 0, 0}, {-2, 1, 0}, {1, 1, 0}, {0, 3, 0}, {1, 0, -1}};
    for (int i = 0; i < 4 * COUNT(offsets); i++) {
        const int *const d = offsets[i / 4];
        const bool wraps = i % 4 == 1;
        Box3 rank = {{wraps ? 12 : 11, wraps ? 6 : 7, d[2] ? 4 : 1}, i % 4, NULL};
        const char *const options =
            TEXT("order: sublattices, fields: {rank: 0, site: 1 + column + 20*row + 400*layer}, update: 'rank = 1 + "
                 "max(rank[%d, %d, %d], rank[%d, %d, %d])'",
                 d[0], d[1], d[2], -d[0], -d[1], -d[2]);
        Box3 sites = rank;
        rank.values = field_of(&rank, options, "rank").values;
        sites.values = field_of(&rank, options, "site").values;
        for (int site = 0; site < volume_of(&rank); site++) {
            const double other = value_at(&sites, site, d[0], d[1], d[2]);
            const bool reads_back = other > 0 && other - sites.values[site] == d[0] + 20 * d[1] + 400 * d[2];
            CHECK(rank.values[site] > 0 &&
                      (!reads_back || value_at(&rank, site, d[0], d[1], d[2]) != rank.values[site]),
                  "%s, %s: site %d", options, EDGES[rank.edges], site);
        }
    }
    const Array first = render(
        6, 1, "{type: simulate, precision: double, order: sublattices, fields: {s: 0}, update: 's = s[1, 0] + 1'}");
    assert_true(first.values[0] == 1 && first.values[1] == 2);
    // The clamped offset takes column 2 to column 0, so two groups would not do.
    const Array clamped =
        render(4, 1,
               "{type: simulate, precision: double, order: sublattices, edges: clamp, fields: {s: 0}, "
               "update: 's = s[-3, 0] + 1'}");
    assert_true(clamped.values[0] == 1 && clamped.values[2] == 2);
}

// Returns the number in a column of a table's last row.
static double last_number(const char *path, const char *name) {
    return strtod(
        shell(0, TEXT("awk -F, 'NR == 1 {for (i = 1; i <= NF; i++) if ($i == \"%s\") at = i} END {print $at == \"\" ? "
                      "\"nan\" : $at}' %s",
                      name, path)),
        NULL);
}

// The last lattice has more terms than one band holds.
TEST_UNITS(means_are_exact) {
    static const char *const starts[] = {"(random() - 0.5)*2^floor(250*random() - 140)",
                                         "if(row == 0, 2^70, if(row == 1, -2^70, random()))", "-1e-42*random()"};
    for (int i = 0; i < 2 * COUNT(starts) + 1; i++) {
        const bool is_large = i == 2 * COUNT(starts);
        const char *observe = "total: mean(u)";
        for (int k = 0; is_large && k < 15; k++) {
            observe = TEXT("%s, o%d: mean(u) + mean(u) + mean(u) + mean(u)", observe, k);
        }
        run(TEXT("size: [211, %d]\nstages: [{type: simulate, replicas: 2, precision: %s, fields: {u: '%s'}, update: u "
                 "= u, observe: "
                 "{%s}}, {type: measure, path: m.csv}, {type: calc, inputs: {a: simulate}, value: a}, {type: save, "
                 "path: u.npy}]",
                 is_large ? 200 : 45, i % 2 ? "single" : "double", starts[i / 2 % COUNT(starts)], observe),
            "");
        const Array u = read_array("out/u.npy");
        const int sites = u.width * u.height / 2;
        MPFR_DECL_INIT(sum, 2200);
        mpfr_set_zero(sum, 1);
        for (int site = sites; site < 2 * sites; site++) {
            mpfr_add_d(sum, sum, u.values[site], MPFR_RNDN);
        }
        assert_string_equal(TEXT("%.15g", last_number("out/m.csv", "total")),
                            TEXT("%.15g", mpfr_get_d(sum, MPFR_RNDN) / sites));
    }
}

TEST_UNITS(counters_and_moving_values_follow_the_frames) {
    static const char config[] = "frames: 4\nstages: [{type: simulate, size: [5, 3], replicas: 2, first_replica: 6, "
                                 "precision: double, warmup: 10, steps: "
                                 "3, step: 4294967281, params: {k: 2}, kernels: {w: {radius: 1, weight: k, normalize: "
                                 "false}}, fields: {u: k + replica, "
                                 "one: 1, f: 0, last: -1}, update: 'u = u + convolve(one, w); f = f + frame; last = "
                                 "n'}, {type: measure, path: m.csv}]";
    run(config, "");
    expect_phrases(read_text("out/m.csv"), "frame,step,replica,u,one,f,last\n0,4294967291,6,28,1,0,4294967290\n|"
                                           "\n3,4294967300,7,47,1,18,4294967299\n");
    run(config, "simulate.params.k={from: 1, to: 4}");
    expect_phrases(read_text("out/m.csv"), "last,simulate.params.k\n|\n3,4294967300,7,45,1,18,4294967299,4\n");
}

static const double *draws_of(const char *precision, const char *options) {
    return render(90, 50,
                  TEXT("{type: simulate, precision: %s, fields: {u: 0}, update: u = random() + normal(), %s}, "
                       "{type: calc, inputs: {a: simulate}, value: a}",
                       precision, options))
        .values;
}

TEST_UNITS(random_numbers_depend_on_the_replica_and_the_step_alone) {
    for (int i = 0; i < 2; i++) {
        const char *const precision = i ? "double" : "single";
        const double *const both = draws_of(precision, "replicas: 2, step: 4294967290, steps: 9");
        assert_memory_equal(both + 4500, draws_of(precision, "first_replica: 1, step: 4294967298"),
                            4500 * sizeof(double));
        const double *const early = draws_of(precision, "step: 2");
        double moments[4] = {0};
        for (int site = 0; site < 4500; site++) {
            moments[0] += both[site] / 4500;
            moments[1] += (both[site] - 0.5) * (both[site] - 0.5) / 4500;
            moments[2] += (both[site] - 0.5) * (both[4500 + site] - 0.5) / 4500;
            moments[3] += (both[site] - 0.5) * (early[site] - 0.5) / 4500;
        }
        assert_true(fabs(moments[0] - 0.5) < 0.06 && fabs(moments[1] - 13.0 / 12) < 0.09);
        assert_true(fabs(moments[2]) < 0.07 && fabs(moments[3]) < 0.07);
    }
}

TEST_UNITS(inputs_give_their_layers_and_replicas) {
    static const char soup[] =
        "{type: random, depth: 3, replicas: 2, states: 5}, {type: calc, name: flat, value: 10*floor(7*x)}, ";
    const Array cells = render(7, 4, "{type: random, depth: 3, replicas: 2, states: 5}");
    const Array got = render(7, 4,
                             TEXT("%s{type: simulate, precision: double, inputs: {c: random, f: flat}, fields: {u: f}, "
                                  "update: 'u = u + c[0, 0, 1]'}, {type: slice, layer: 1}",
                                  soup));
    assert_int_equal(got.height, 8);
    for (int i = 0; i < 56; i++) {
        assert_int_equal((int)got.values[i], 10 * (i % 7) + cells.cells[i / 28 * 84 + 56 + i % 28]);
    }
}

TEST_UNITS(a_field_that_is_not_finite_ends_the_run) {
    static const char config[] =
        "size: [71, 42]\nframes: 7\nstages: [{type: simulate, fields: {calm: 1, wild: column == 70 and "
        "row == 41}, update: wild = 2*wild, steps: 30}, {type: save, path: 'f{frame}.npy'}]";
    expect_error(try_run(config, ""), STATUS_CONFIG, "`wild` is no longer finite by step 1");
    assert_true(exists("out/f00003.npy") && !exists("out/f00004.npy"));
    expect_error(try_run(config, "simulate.update=calm = if(n == 41 and column == 3, inf, 0)"), STATUS_CONFIG,
                 "`calm`|step 4");
    expect_error(try_run(config, "simulate.fields.calm=log(0)"), STATUS_CONFIG, "`calm` is not finite at its start");
}

// Each site of u is a series of variance 1 whose autocorrelation falls by 0.8 a step, so tau is 4.5. c only diffuses.
TEST_UNITS(statistics_tests_all_but_the_conserved_observables) {
    static const char config[] = "size: 4\nframes: 1000\nstages: [{type: simulate, replicas: 16, warmup: 50, fields: "
                                 "{u: normal(), c: random() - 0.5}, "
                                 "update: 'u = 0.8*u + 0.6*normal(); c = c + 0.01*laplacian(c)', observe: {m: mean(u), "
                                 "m2: mean(u)^2, mass: mean(c)}, "
                                 "derived: {variance: sites*(m2 - m^2)}}, {type: statistics, path: s.csv}]";
    run(config, "");
    expect_phrases(read_text("out/s.csv"),
                   "samples,tau,m,m_error,m2,m2_error,mass,mass_error,variance,variance_error,warning\n16000,|,\n");
    const double error = last_number("out/s.csv", "variance_error");
    assert_true(error > 0.012 && error < 0.05 && fabs(last_number("out/s.csv", "variance") - 1) < 3 * error);
    assert_true(fabs(last_number("out/s.csv", "tau") - 5.5) < 2.5 && last_number("out/s.csv", "mass_error") > 0.005);
    run(config, "simulate.observe.mass=mean(c) + n/1e3");
    assert_true(isnan(last_number("out/s.csv", "m_error")));
    expect_phrases(read_text("out/s.csv"), "mass drifts");
}

TEST_UNITS(a_run_goes_on_from_its_saved_steps) {
    static const char config[] =
        "size: [33, 20]\nframes: 60\nstages: [{type: random}, {type: simulate, inputs: {c: random}, fields: {u: c}, "
        "steps: 3, kernels: "
        "{k: {radius: 2, weight: 1}}, update: [u = fract(3*u + c + random()), 'u = convolve(u, k)'], observe: {m: "
        "mean(u)}}, "
        "{type: statistics, path: s.csv}, {type: save, in: simulate, path: u.npy, every: last}]";
    test_folder = "whole";
    run(config, "");
    test_folder = "out";
    run(config, "frames=41");
    double work = 0;
    test_options.force = false;
    test_options.on_progress = note_work;
    test_options.context = &work;
    run(config, "");
    assert_true(work == 33 * 20 * 3 * 19);
    expect_same_files("out/u.npy", "whole/u.npy");
    expect_same_files("out/s.csv", "whole/s.csv");
    shell(0, "gridloom verify out --backend cpu");
}

TEST(mistakes_name_their_cause) {
    static const char *const cases[][2] = {
        {"update: u = 1", "needs `fields`"},
        {"fields: {u: 0}, update: []", "`update` must be text, or a list"},
        {"fields: {u: 0}, update: u = laplacian(2*u)", "`laplacian` takes the name"},
        {"fields: {u: 0}, update: u = mean(u)", "`mean` is only for `observe`"},
        {"fields: {u: 0}, update: 'w = u; u = w[1, 0]'", "`w` is neither an input nor a field"},
        {"fields: {u: 0, v: 'u[1, 0]'}, update: u = v", "a field that has started"},
        {"fields: {u: 0}, update: 'u = rgb(1, 1, 1)'", "number, not a colour"},
        {"fields: {sin: 0}, update: a = 1", "give the field another name"},
        {"fields: {u: 0}, update: u = u, observe: {a: u + mean(u)}", "`u` differs from site to site"},
        {"fields: {u: 0}, update: 'u = convolve(u, rung)', kernels: {ring: {radius: 2, weight: 1}}",
         "did you mean `ring`"},
        {"fields: {u: 0}, update: u = u, kernels: {k: {radius: 2}}", "needs `kernels.k.weight`"},
        {"fields: {u: 0}, update: u = u, kernels: {k: {radius: 2, wieght: 1}}", "did you mean `weight`"},
        {"fields: {u: 0}, update: u = u, kernels: {k: 3}", "{radius: ..., weight: ..., normalize: ...}"},
        {"fields: {u: 0}, update: u = u, kernels: {k: {radius: 2, weight: dx}}", "normalize: false"},
        {"fields: {u: 0}, update: u = u, kernels: {k: {radius: 2, weight: 1/r}}", "not finite at dx = 0"},
        {"fields: {u: 0}, update: 'u = u[1, 0]', order: sublattices, size: 7", "width is 7|multiple of 2"},
        {"fields: {u: 0}, update: 'for j = -64 to 64; for k = -64 to 64; u = u + u[j, k]; endfor; endfor'",
         "`convolve`"},
        {"fields: {step: 0}, update: step = 1}, {type: measure, path: m.csv", "has a column `step`"},
        {"fields: {u: 0}, update: u = u, derived: {u_error: u}}, {type: statistics, path: s.csv",
         "two columns `u_error`"},
        {"fields: {u: 0}, update: u = time}, {type: statistics, path: s.csv", "while `time` moves"}};
    for (int i = 0; i < COUNT(cases); i++) {
        expect_refused(TEXT("{type: simulate, %s}", cases[i][0]), STATUS_CONFIG, cases[i][1]);
    }
    expect_refused("{type: random, replicas: 3}, {type: simulate, replicas: 2, inputs: {c: random}, fields: {u: c}, "
                   "update: u = u}",
                   STATUS_CONFIG, "`c` has 3 replicas, but the lattice has 2");
}
