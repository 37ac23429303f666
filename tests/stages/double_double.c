// `formula` in double-doubles, against MPFR.
#include "tests/support/test.h"

enum { WIDTH = 25, HEIGHT = 15, PIXELS = WIDTH * HEIGHT, BITS = 300, ITERATIONS = 700 };

static double exact_count(const char *re, const char *im, double pitch, int pixel) {
    mpfr_t c[2];
    mpfr_t z[2];
    mpfr_t spare;
    mpfr_inits2(BITS, c[0], c[1], z[0], z[1], spare, NULL);
    for (int part = 0; part < 2; part++) {
        const int place = part ? pixel / WIDTH : pixel % WIDTH;
        mpfr_set_str(c[part], part ? im : re, 10, MPFR_RNDN);
        mpfr_add_d(c[part], c[part], (place - (part ? HEIGHT : WIDTH) / 2.0) * pitch, MPFR_RNDN);
        mpfr_set(z[part], c[part], MPFR_RNDN);
    }
    int count = 0;
    for (; mpfr_hypot(spare, z[0], z[1], MPFR_RNDN), count <= ITERATIONS && mpfr_cmp_ui(spare, 2) <= 0; count++) {
        mpfr_fmms(spare, z[0], z[0], z[1], z[1], MPFR_RNDN);
        mpfr_fmma(z[1], z[0], z[1], z[0], z[1], MPFR_RNDN);
        mpfr_add(z[0], spare, c[0], MPFR_RNDN);
        mpfr_add(z[1], z[1], c[1], MPFR_RNDN);
    }
    mpfr_clears(c[0], c[1], z[0], z[1], spare, NULL);
    return count > ITERATIONS ? HUGE_VAL : count;
}

TEST_UNITS(deep_counts_equal_those_of_mpfr) {
    static const char re[] = "0.000000000000000000000000317";
    static const char im[] = "1.000000000000000000000000129";
    const Array got =
        render(WIDTH, HEIGHT,
               TEXT("{type: formula, center: [%s, %s], span: 25e-26, start: z = pixel, step: z = z^2 + pixel, "
                    "until: abs(z) > 2, iterations: %d}",
                    re, im, ITERATIONS));
    int varied = 0;
    for (int i = 0; i < PIXELS; i++) {
        CHECK(got.values[i] == exact_count(re, im, 1e-26, i), "pixel %d is %g", i, got.values[i]);
        varied += got.values[i] != got.values[0];
    }
    assert_true(varied > PIXELS / 2);
}

// Most cases are identities whose two sides differ by 1e-25, which doubles would lose.
TEST_UNITS(every_digit_counts) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1e25*(1.0000000000000000000000001 - 1)", 1},
        {"1e25*(k - 0.1) + 1e25*im(k - 0.3i)", 5},
        {"1e25*(pi - 3.1415926535897932384626433)", 0.83279502884},
        {"1e25*(1/3 - 0.3333333333333333333333333)", 1 / 3.0},
        {"1e25*(sqrt(2) - 1.4142135623730950488016887)", 0.24209698078},
        {"1e25*abs(sqrt(k)^2 - k) + 1e25*abs(sqrt(-k)^2 + k) + 1e25*abs(k^-3*k*k*k - 1)", 0},
        {"1e25*(abs(0.3 - 0.4i) - 0.5 + norm(conj(0.1 + 0.2i)) - 0.05 + abs(-0.1) - 0.1)", 0},
        {"1e25*(max(0.1, k) - min(0.1, k) + mix(0.1, k, 0.5) - 0.1)", 3},
        {"(k > 0.1) + 2*(k >= 0.1) + 4*(k == 0.1) + 8*(k <= 0.1) + 16*(0.1 <= 0.1) + 32*(abs(0.1*i + 0*k) < 0.1)", 19},
        {"floor(1 - 1e-25) + fract(1 - 1e-25) + 1e25*(exp(1 + 1e-25) - exp(1))", 1},
        {"min(inf + k, 2) + 1/(inf*re(k)) + (inf + k == inf) + (1e300*1e300*re(k) > 1)", 4},
        {"s = 0; for j = 1 to 10; s = s + k; endfor; 1e24*(s - 1)", 2}};
    for (int i = 0; i < COUNT(cases); i++) {
        const Array got = render(
            2, 1,
            TEXT("{type: formula, precision: double-double, params: {k: "
                 "0.1000000000000000000000002+0.3000000000000000000000003i}, "
                 "start: z = 0, step: z = z, outputs: {u: '%s'}}, {type: calc, inputs: {u: formula.u}, value: u}",
                 cases[i].text));
        CHECK(fabs(got.values[1] - cases[i].value) < 1e-5, "%s is %.17g", cases[i].text, got.values[1]);
    }
}

TEST_UNITS(auto_changes_precision_from_frame_to_frame) {
    static const char config[] =
        "size: 16x2\nframes: 2\nstages: [{type: formula, center: -1.9, span: {from: 1e-12, to: 1e-20}, start: z = "
        "pixel, "
        "step: z = z^2 + pixel, iterations: 40, outputs: {z: z}}, {type: save, in: formula.z, path: '{frame}.npy'}]";
    run(config, "");
    const Array frames[] = {read_array("out/00000.npy"), read_array("out/00001.npy")};
    run(config, "formula.precision=double-double");
    expect_same_arrays(read_array("out/00001.npy"), frames[1], "the deep frame");
    assert_true(read_array("out/00000.npy").values[19] != frames[0].values[19]);
    run(config, "formula.precision=double|formula.span=1e-12");
    expect_same_arrays(read_array("out/00000.npy"), frames[0], "the shallow frame");
    expect_error(try_run(config, "version=2"), STATUS_CONFIG, "`precision: auto`|at frame 1");
}
