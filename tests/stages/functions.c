// The formula language's functions of real parts, its random numbers and its noise; and `frame` and `time`.
#include "kernels/math/noise.h"
#include "tests/support/test.h"

#include <complex.h>

enum { WIDTH = 301, HEIGHT = 131, PIXELS = WIDTH * HEIGHT };

static Array calc(const char *text) {
    return render(WIDTH, HEIGHT, TEXT("{type: calc, value: '%s'}", text));
}

TEST_UNITS(real_functions_have_their_values_at_the_edges) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"ceil(-1.5 + i) + 10*ceil(2) + 100*trunc(-2.7)", -181},
                 {"round(2.5) + 10*round(-0.5) + 100*round(0.49999999999999994) + 1000*round(-1.49)", -1007},
                 {"round(4503599627370497)", 4503599627370497},
                 {"fract(-0.25) + sign(-3 + i) + 10*sign(0) + 100*sign(1e-320)", 99.75},
                 {"mod(-1, 3) + 10*mod(1, -3) + 100*mod(6, 3)", -18},
                 {"mod(1, 0.1)", 0.09999999999999995},
                 {"clamp(5, 0, 2) + 10*clamp(-inf, 1, 2)", 12},
                 {"smoothstep(1, 3, 1.5) + 10*smoothstep(1, 3, 9) + 100*smoothstep(1, 3, 0)", 10.15625},
                 {"mix(2, 4i, 0.25) + im(mix(2, 4i, 0.25))", 2.5},
                 {"atan(inf) + atan(1e308 + 1e308i) + asin(1) - acos(-1)", REAL_PI / 2},
                 {"im(atan(i))", HUGE_VAL},
                 {"im(asin(2)) + im(acos(2)) + im(asin(0.5))", 0}};
    for (int i = 0; i < COUNT(cases); i++) {
        const double got = render(1, 1, TEXT("{type: calc, value: '%s'}", cases[i].text)).values[0];
        CHECK(got == cases[i].value, "%s is %.17g", cases[i].text, got);
    }
}

// The places come near zero, the branch points and the poles, and go far out. None lies on a cut.
TEST_UNITS(inverse_functions_are_within_4_ulp) {
    static const struct {
        const char *name;
        long double complex (*exact)(long double complex);
    } functions[] = {{"asin", casinl}, {"acos", cacosl}, {"atan", catanl}};
    static const char *const places[] = {"2*pixel",        "1e-200*pixel",   "1e300*pixel",          "1e9*pixel",
                                         "1 + 1e-9*pixel", "1e-9*pixel - i", "i + 1e-250*re(pixel)", "re(pixel)/2"};
    for (int i = 0; i < COUNT(functions) * COUNT(places); i++) {
        const char *const name = functions[i % COUNT(functions)].name;
        const char *const place = places[i / COUNT(functions)];
        Array parts[4];
        for (int j = 0; j < COUNT(parts); j++) {
            parts[j] = render(24, 14,
                              TEXT("{type: calc, value: '%s(%s(%s))'}", j % 2 ? "im" : "re", j < 2 ? "" : name, place));
        }
        for (int pixel = 0; pixel < 24 * 14; pixel++) {
            const long double complex wanted = functions[i % COUNT(functions)].exact(
                (long double)parts[0].values[pixel] + (long double)parts[1].values[pixel] * (long double complex)I);
            const long double complex got =
                (long double)parts[2].values[pixel] + (long double)parts[3].values[pixel] * (long double complex)I;
            CHECK(cabsl(got - wanted) <= 4 * 0x1p-52L * cabsl(wanted), "%s(%s) at pixel %d", name, place, pixel);
        }
    }
}

static double mean_product(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum / count;
}

// Each field has mean 0 and variance 1, so a mean product is a correlation, whose deviation is 1/sqrt(PIXELS).
TEST_UNITS(random_numbers_are_independent_and_have_their_moments) {
    static const char turn[] = "for j = 0 to 1; for k = 0 to 1; r = normal(); if 2*j + k == %d; break; endif; endfor; "
                               "if 2*j + k == %d; break; endif; endfor; r";
    const Array fields[] = {
        calc("normal()"),
        calc("a = normal(); normal()"),
        calc("a = b = normal(); a = random(); (random() - 0.5)*sqrt(12)"),
        calc(TEXT(turn, 0, 0)),
        calc(TEXT(turn, 1, 1)),
        calc(TEXT(turn, 2, 2)),
        render(WIDTH, HEIGHT, "{type: calc, name: other, value: normal()}"),
        render_with(TEXT("size: [%d, %d]\nseed: 1", WIDTH, HEIGHT), "{type: calc, value: normal()}")};
    for (int i = 0; i < COUNT(fields); i++) {
        for (int j = 0; j <= i; j++) {
            const double product = mean_product(fields[i].values, fields[j].values, PIXELS);
            CHECK(fabs(product - (i == j)) < 6 / sqrt(PIXELS), "fields %d and %d give %g", i, j, product);
        }
        for (int lag = 1; lag <= WIDTH; lag *= WIDTH) {
            assert_true(fabs(mean_product(fields[i].values, fields[i].values + lag, PIXELS - lag)) < 5 / sqrt(PIXELS));
        }
    }
    const Array squares = calc("normal()^2");
    assert_true(fabs(mean_product(squares.values, squares.values, PIXELS) - 3) < 50 / sqrt(PIXELS));
}

// An orbit that stops with a chance of 1/4 in each test has a geometric length. Its one variable never changes, so a
// watch for cycles would wrongly call the long orbits inside.
TEST_UNITS(each_step_draws_anew) {
    for (int i = 0; i < 2; i++) {
        const Array counts =
            render(WIDTH, HEIGHT,
                   TEXT("{type: formula, start: z = 0, step: z = z, until: random() < 1/32, iterations: 2000, "
                        "precision: %s}",
                        i ? "single" : "double"));
        double sum = 0;
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            sum += counts.values[pixel];
        }
        CHECK(fabs(sum / PIXELS - 31) < 5 * 31.5 / sqrt(PIXELS), "the mean length is %g", sum / PIXELS);
    }
}

TEST_UNITS(each_replica_draws_its_own_numbers) {
    enum { SLICE_BYTES = 5 * 3 * sizeof(double) };
    static const char config[] =
        "size: 5x3\nstages: [{type: random, replicas: 2}, {type: calc, inputs: {a: random}, value: "
        "random()}, {type: save, path: a.npy}]";
    run(config, "");
    const Bytes both = read_file("out/a.npy");
    const uint8_t *const second = both.data + both.size - SLICE_BYTES;
    assert_memory_not_equal(second - SLICE_BYTES, second, sizeof(double));
    run(config, "random.replicas=1|random.first_replica=1");
    const Bytes one = read_file("out/a.npy");
    assert_memory_equal(one.data + one.size - SLICE_BYTES, second, SLICE_BYTES);
}

TEST_UNITS(noise_is_smooth_bounded_and_follows_the_seed_alone) {
    const Array flat = calc("noise(9*pixel)");
    const Array solid = calc("noise(9*pixel, 0.4 - 1e6)");
    expect_same_arrays(render(WIDTH, HEIGHT, "{type: calc, name: b, value: 'noise(9*pixel, 0*x)'}"), flat, "at t = 0");
    const Array reseeded =
        render_with(TEXT("size: [%d, %d]\nseed: 1", WIDTH, HEIGHT), "{type: calc, value: noise(9*pixel)}");
    assert_true(fabs(mean_product(flat.values, reseeded.values, PIXELS)) < 0.01);
    for (int i = 0; i < 2; i++) {
        const double *const values = (i ? solid : flat).values;
        const double variance = mean_product(values, values, PIXELS);
        CHECK(variance > 0.04 && variance < 0.12, "the variance is %g", variance);
        assert_true(mean_product(values, values + 1, PIXELS - 1) > 0.85 * variance);
    }
    // A crease would give a second difference of about the step, not of about its square.
    for (int i = 0; i < 20000; i++) {
        const double t = random_int(-50, 50) + random_real(-2e-4, 2e-4);
        const double other = random_real(-9, 9);
        double three[3];
        for (int j = 0; j < 3; j++) {
            const double moved = t + 1e-4 * (j - 1);
            three[j] = noise_at(7, i % 3 == 0 ? moved : other, i % 3 == 1 ? moved : other + 0.3,
                                i % 3 == 2 ? moved : -other, true);
        }
        assert_true(fabs(three[1]) <= 1 && fabs(three[0] - 2 * three[1] + three[2]) < 1e-6);
    }
}

// Runs a.yaml again, and lists the files of frame 1 that the run replaces.
static const char *rewritten(const char *overrides) {
    return shell(0, TEXT("rm -rf old && cp -al out old && gridloom run a.yaml --out out %s && cd out && "
                         "for name in *00001.npy; do [ $name -ef ../old/$name ] || echo $name; done",
                         overrides));
}

TEST(only_what_reads_time_or_the_seed_is_computed_again) {
    write_text("a.yaml", "size: 4\nframes: 2\nstages:\n"
                         "- {type: calc, value: frame}\n- {type: save, path: 'frame{frame}.npy'}\n"
                         "- {type: calc, value: time}\n- {type: save, path: 'time{frame}.npy'}\n"
                         "- {type: calc, value: noise(pixel)}\n- {type: save, path: 'noise{frame}.npy'}\n"
                         "- {type: calc, value: random()}\n- {type: save, path: 'random{frame}.npy'}\n");
    shell(0, "gridloom run a.yaml --out out");
    assert_true(read_array("out/time00001.npy").values[0] == 0.5 && read_array("out/frame00001.npy").values[0] == 1);
    expect_same_files("out/random00000.npy", "out/random00001.npy");
    assert_string_equal(rewritten("frames=4"), "time00001.npy\n");
    assert_true(read_array("out/time00001.npy").values[0] == 0.25);
    assert_string_equal(rewritten("frames=4 seed=1"), "noise00001.npy\nrandom00001.npy\n");
}
