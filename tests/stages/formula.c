// `formula` and `calc` against plain loops.
#include "tests/support/formulas.h"

enum { WIDTH = 38, HEIGHT = 14, PIXELS = WIDTH * HEIGHT };
#define UNIT_I ((double complex)I)

static double complex point_of(int pixel, double span) {
    const int row = pixel / WIDTH;
    return (pixel % WIDTH - WIDTH / 2.0 + (row - HEIGHT / 2.0) * UNIT_I) * span / WIDTH;
}

typedef struct {
    Array count, u, v;
} Ports;

// `options` must define the outputs `u` and `v`.
static Ports render_ports(const char *options) {
    run(TEXT("size: [%d, %d]\nstages: [{type: formula, %s}, {type: save, path: count.npy}, "
             "{type: save, in: formula.u, path: u.npy}, {type: save, in: formula.v, path: v.npy}]",
             WIDTH, HEIGHT, options),
        "");
    return (Ports){read_array("out/count.npy"), read_array("out/u.npy"), read_array("out/v.npy")};
}

static Ports evaluate(const char *expression, const char *options) {
    return render_ports(TEXT("start: 'z = pixel; w = %s', step: z = z, iterations: 0, outputs: {u: w, v: im(w)}, %s",
                             expression, options));
}

static double complex exact_orbit(const Expression *const *steps, int pixel, int iterations, double *count) {
    Bindings at = {{point_of(pixel, WIDTH), 1, 0}, point_of(pixel, WIDTH), 2 - UNIT_I, 0};
    for (;; at.n++) {
        double norms = 0;
        for (int i = 0; i < DRAWN_VARIABLES; i++) {
            norms += creal(at.variables[i] * conj(at.variables[i]));
        }
        if (norms > 900 || at.n == iterations) {
            *count = norms > 900 ? at.n : HUGE_VAL;
            break;
        }
        for (int i = 0; i < DRAWN_VARIABLES; i++) {
            const double complex value = expression_value(steps[i], &at);
            at.variables[i] = MAX(MIN(creal(value), 40), -40) + MAX(MIN(cimag(value), 40), -40) * UNIT_I;
        }
    }
    return at.variables[0] + 100 * at.variables[1] + 10000 * at.variables[2] + at.n;
}

TEST_UNITS(random_formulas_of_whole_numbers_equal_the_plain_loop) {
    for (int round = 0; round < 12; round++) {
        const Expression *steps[DRAWN_VARIABLES];
        const char *text = "";
        for (int i = 0; i < DRAWN_VARIABLES; i++) {
            steps[i] = expression_draw(3, true);
            text = TEXT("%st = %s; %c = max(min(t, 40), -40) + i*max(min(im(t), 40), -40);", text,
                        expression_text(steps[i]), 'a' + i);
        }
        const int iterations = round % 4 ? random_int(0, 9) : 600;
        test_options.least_strips = random_int(1, 3);
        const Ports got = render_ports(
            TEXT("span: %d, iterations: %d, params: {k: 2-i}, start: a = pixel; b = 1; c = 0, step: '%s', until: "
                 "norm(a) + norm(b) + norm(c) > 900, "
                 "outputs: {u: a + 100*b + 1e4*c + n, v: im(a + 100*b + 1e4*c)}, inside: {u: a + 100*b + 1e4*c + n}",
                 WIDTH, iterations, text));
        for (int i = 0; i < PIXELS; i++) {
            double count = 0;
            const double complex end = exact_orbit(steps, i, iterations, &count);
            CHECK(got.count.values[i] == count && got.u.values[i] == creal(end) &&
                      got.v.values[i] == (isinf(count) ? HUGE_VAL : cimag(end)),
                  "pixel %d is %g, %g, not %g, %g, in %s", i, got.count.values[i], got.u.values[i], count, creal(end),
                  text);
        }
    }
}

TEST_UNITS(random_formulas_give_the_same_bits_on_every_unit) {
    Device *const own = test_device;
    Device plain;
    device_open_cpu(&plain, 1);
    plain.unit = UNIT_BASE;
    int varied = 0;
    for (int round = 0; round < 30; round++) {
        const char *drawn[6];
        for (int i = 0; i < COUNT(drawn); i++) {
            drawn[i] = expression_text(expression_draw(3, false));
        }
        const char *const options =
            TEXT("span: %g, precision: %s, iterations: %d, params: {k: 0.3+1.1i}, start: a = pixel; b = k; c = re(a), "
                 "step: 't = %s; a = a*0.9 + t; b = %s; c = %s', until: 'abs(a) > 1e3 %s', outputs: {u: 'a + %s', v: "
                 "'im(%s)'}, inside: {u: a, v: c}",
                 round % 5 ? 5 : 1e9, round % 3 ? "double" : "single", round % 10 ? 7 : 530, drawn[0], drawn[1],
                 drawn[2], round % 2 ? "" : TEXT("or n > 2 and %s", drawn[3]), drawn[4], drawn[5]);
        test_device = &plain;
        test_options.least_strips = 1;
        const Ports wanted = render_ports(options);
        test_device = own;
        test_options.least_strips = random_int(1, 4);
        const Ports got = render_ports(options);
        expect_same_arrays(got.count, wanted.count, options);
        expect_same_arrays(got.u, wanted.u, options);
        expect_same_arrays(got.v, wanted.v, options);
        varied += got.u.values[3] != got.u.values[PIXELS - 9];
    }
    assert_true(varied > 15);
}

static long double complex reciprocal(long double complex z) {
    return 1 / z;
}

// The reference is the C library in long doubles, and the error is the modulus of the difference.
TEST_UNITS(complex_functions_are_within_4_ulp) {
    static const struct {
        const char *text;
        long double complex (*exact)(long double complex);
    } functions[] = {{"sqrt", csqrtl}, {"exp", cexpl},   {"log", clogl},   {"sin", csinl},   {"cos", ccosl},
                     {"tan", ctanl},   {"sinh", csinhl}, {"cosh", ccoshl}, {"tanh", ctanhl}, {"1/", reciprocal}};
    static const double spans[] = {WIDTH / 8.0, WIDTH * 64.0};
    for (int i = 0; i < COUNT(functions) * COUNT(spans); i++) {
        const double span = spans[i % COUNT(spans)];
        const Ports got = evaluate(TEXT("%s(z)", functions[i / COUNT(spans)].text), TEXT("span: %g", span));
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            const long double complex wanted =
                functions[i / COUNT(spans)].exact((long double complex)point_of(pixel, span));
            const long double size = cabsl(wanted);
            CHECK(!(size < 1e308L) || cabsl((long double complex)(got.u.values[pixel] + got.v.values[pixel] * UNIT_I) -
                                            wanted) <= 4 * 0x1p-52L * size + 1e-323L,
                  "%s at pixel %d of span %g", functions[i / COUNT(spans)].text, pixel, span);
        }
    }
}

TEST_UNITS(edge_values_and_precedence) {
    static const struct {
        const char *text;
        double re, im;
    } cases[] = {{"tanh(800) + tan(800i)", 1, 1},
                 {"sqrt(-4) + arg(-1) + arg(0) + arg(-0*k)", REAL_PI, 2},
                 {"-2^2 + 2^-1 + 0^0 + 0^2.5", -2.5, 0},
                 {"8/4/2 - 3 - 2*-1 + (not 1 < 0 and 0 or 1)", 1, 0},
                 {"abs(3e200*k - 4e200i*k)/5e200 + 1e-200*k/(1e-200i*k)", 1, -1},
                 {"(1/(-0*re(k)) > 0) + if(0/0, 5, 7)", 8, 0},
                 {"if(1, 2, 0/0) + (abs(1e-200i*k) > 0*k) + (abs(1e200*k) < 2e200*k)", 4, 0},
                 {"z*k - z*k + \u22121", -1, 0},
                 {"exp(-1e9*k) + cosh(710.4*k)/cosh(710.4)", 1, 0},
                 {"0*inf", HUGE_VAL, 0}};
    for (int i = 0; i < COUNT(cases); i++) {
        const Ports got = evaluate(cases[i].text, "params: {k: 1}");
        CHECK(got.u.values[1] == cases[i].re || fabs(got.u.values[1] - cases[i].re) < 1e-15, "%s is %.17g",
              cases[i].text, got.u.values[1]);
        CHECK(fabs(got.v.values[1] - cases[i].im) < 1e-15, "%s has the imaginary part %.17g", cases[i].text,
              got.v.values[1]);
    }
}

TEST_UNITS(an_overflow_ends_an_orbit_and_an_infinite_start_does_not) {
    static const struct {
        const char *start, *step, *until;
        double count;
    } cases[] = {{"z = 1", "z = z*1e100", "n > 9", 4},
                 {"z = 1; d = inf", "old = d; d = min(d, inf); z = z + 1", "z > 5", 5},
                 {"z = 1; d = inf", "d = d - if(n == 2, inf, 0)", "0", 3},
                 {"z = 1i; w = 1", "w = w*1e200; z = z*(0.6+0.8i)", "abs(z) > 2", 2},
                 {"z = 1+i", "z = z*if(n == 6, 0/0, 1)", "abs(z) > 2", 7},
                 {"z = 1", "t = 1/(n - 3)", "z < 0", 4}};
    for (int i = 0; i < COUNT(cases); i++) {
        const Array got = render(3, 2,
                                 TEXT("{type: formula, start: '%s', step: '%s', until: '%s'}", cases[i].start,
                                      cases[i].step, cases[i].until));
        CHECK(got.values[5] == cases[i].count, "%s ends after %g steps", cases[i].step, got.values[5]);
    }
}

TEST_UNITS(z_squared_plus_c_has_the_bits_of_julia) {
    for (int i = 0; i < 2; i++) {
        const char *const view =
            TEXT("center: 0.1-0.2i, span: [2.5, 1.5], rotate: 25, flip: true, iterations: 2200, precision: %s",
                 i ? "single" : "double");
        expect_same_arrays(render(131, 47,
                                  TEXT("{type: formula, params: {c: -0.8+0.156i}, start: z = pixel, step: z = z^2 + c, "
                                       "until: abs(z) > 2, %s}",
                                       view)),
                           render(131, 47, TEXT("{type: julia, c: -0.8+0.156i, %s}", view)), view);
    }
}

// With a small bailout or a large c, an orbit can come back from past the bailout, so the GPU must test every step.
TEST_UNITS(an_orbit_ends_at_its_first_step_past_the_bailout) {
    static const char stage[] = "{type: formula, center: -1.2, span: 2, iterations: 700, start: z = pixel, step: z = "
                                "z^2 + pixel, until: norm(z) > %g%s}";
    static const double limits[] = {0.9, 2.5, 3.9, 4, 1e6};
    for (int i = 0; i < COUNT(limits); i++) {
        expect_same_arrays(render(WIDTH, HEIGHT, TEXT(stage, limits[i], "")),
                           render(WIDTH, HEIGHT, TEXT(stage, limits[i], " and n >= 0")), "the counts");
    }
}

TEST_UNITS(calc_reads_fields_cells_and_places) {
    static const char sources[] = "{type: julia, c: -1}, {type: random}, {type: life, rule: B2/S/C5, steps: 3}";
    const Array smooth = render(WIDTH, HEIGHT, "{type: julia, c: -1, value: smooth}");
    const Array cells = render(WIDTH, HEIGHT, sources);
    test_options.least_strips = 3;
    const Array got = render(WIDTH, HEIGHT,
                             TEXT("%s, {type: calc, inputs: {a: julia.smooth, s: life}, params: {k: 2i}, value: 't = "
                                  "min(a, 3); t + s^2 + 10*x + im(k)*y'}",
                                  sources));
    for (int i = 0; i < PIXELS; i++) {
        const int row = i / WIDTH;
        const double wanted = MIN(smooth.values[i], 3) + cells.cells[i] * cells.cells[i] +
                              10 * (i % WIDTH + 0.5) / WIDTH + 2 * (row + 0.5) / HEIGHT;
        CHECK(isinf(smooth.values[i]) ? got.values[i] == HUGE_VAL : fabs(got.values[i] - wanted) < 1e-13,
              "pixel %d is %g", i, got.values[i]);
    }
}

TEST(params_are_options_and_a_png_holds_them) {
    write_text("a.yaml",
               "size: 8\nframes: 3\nstages:\n- {type: calc, params: {k: {from: 0, to: 1}, r: {random: [0, 0.1]}}, "
               "value: k*x + r}\n"
               "- {type: calc, inputs: {a: calc}, value: a}\n- {type: colorize}\n- {type: save, path: '{frame}.png'}\n"
               "- {type: mask, in: calc, threshold: 0.3}\n- {type: measure, path: m.csv}\n");
    expect_phrases(shell(0, "gridloom check a.yaml"), "calc.params.r=0.0");
    shell(0, "gridloom run a.yaml --out out && gridloom verify out/00001.png && gridloom verify out");
    expect_phrases(read_text("out/m.csv"), "calc.params.k|0.5+0i");
    expect_phrases(shell(0, "gridloom run a.yaml --out out calc.params.k=1 --verbose"), "calc.params.k");
    expect_phrases(shell(78, "gridloom run a.yaml calc.params.kk=1"), "did you mean `params.k`");
}

TEST(mistakes_are_shown_where_they_are) {
    static const char *const cases[][2] = {
        {"step: z = sqirt(z)", ":5:13:|`sqrt`"},
        {"step: \"z = 2*pixle\"", ":5:16:|`pixel`"},
        {"step: |\n    w = 1 # sqirt(\n\n    z = z + sqirt(w)", ":8:13:"},
        {"step: z = z\n    + q", ":6:7:|`q` is read before"},
        {"step: t = z\n  until: t > 2", ":6:10:|only `step` sets `t`"},
        {"step: z = 2z", ":5:13:|`*`"},
        {"step: z = (z + 1", ":5:19:|`)`"},
        {"step: z = min(z)", "2 arguments"},
        {"step: pi = 3", "cannot be assigned"},
        {"step: z = 1 < z < 2", "do not chain"},
        {"step: z = z**2", "`^`"},
        {"step: z = sqr(z)", "z^2"},
        {"step: z = |z|", "abs(z)|norm(z)"},
        {"step: z = z\n  until: |z| > 2", ":6:|abs(z)|norm(z)"},
        {"step: z = z\n  until: z = 2", "`==`"},
        {"step: z = z\n  outputs: {a: if(z, 0, if(z, 0, 1))}", ":6:16:|quotes"},
        {"step: z = z\n  outputs: {count: z}", "already has a port"},
        {"step: z = z\n  params: {n: 1}", ":6:15:|another name"},
        {"step: k = z\n  params: {k: 1}", "cannot be assigned"},
        {"step: z = z\n  params: {a.b: 1}", "letters"},
        {"step: z = z\n  params: [1]", "mapping"},
        {"step: z = z\n  until: 0\n  outputs: {trap: z}\n  inside: {trp: z}", "did you mean `trap`"},
        {"step: z = z\n  span: 1e-15\n  precision: double", "`precision: auto`"},
        {"step: z = z\n  span: 1e-30", "`mandelbrot`"}};
    for (int i = 0; i < COUNT(cases); i++) {
        expect_error(try_run(TEXT("size: 8\nstages:\n- type: formula\n  start: z = pixel\n  %s\n", cases[i][0]), ""),
                     STATUS_CONFIG, cases[i][1]);
    }
    expect_error(try_run("size: 8\nstages: [{type: calc, value: x}]", "calc.value=x + z"), STATUS_CONFIG,
                 "override|character 5");
    expect_refused("{type: random}, {type: calc, inputs: {x: random}, value: x}", STATUS_CONFIG, "another name");
}

static const char *repeated(const char *text, int times) {
    char *const all = pool_take(&test_pool, strlen(text) * (size_t)times + 1);
    for (char *end = all; times > 0; times--) {
        end = stpcpy(end, text);
    }
    return all;
}

TEST(a_formula_may_be_long_up_to_its_limits) {
    assert_true(render(2, 1, TEXT("{type: calc, value: %sx}", repeated("x+", 7999))).values[0] == 2000);
    assert_true(render(2, 1, TEXT("{type: calc, value: %sx%s}", repeated("(", 64), repeated(")", 64))).values[0] ==
                0.25);
    expect_refused(TEXT("{type: calc, value: %sx}", repeated("x+", 9000)), STATUS_CONFIG, "16384 bytes");
    expect_refused(TEXT("{type: calc, value: %sx}", repeated("(", 65)), STATUS_CONFIG, "64 deep");
    expect_refused(TEXT("{type: calc, value: %sx}", repeated("x^", 65)), STATUS_CONFIG, "64 deep");
    expect_refused(TEXT("{type: calc, value: z = x + i; %sz}", repeated("z = z^z; ", 1800)), STATUS_CONFIG,
                   "operations");
}
