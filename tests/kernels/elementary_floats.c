// Compares the elementary functions in floats with those in doubles.
#include "kernels/math/elementary_floats.h"
#include "tests/support/test.h"

static float random_float_between(int least, int most) {
    return (float)(ldexp(random_real(1, 2), random_int(least, most)) * (random_int(0, 1) ? 1 : -1));
}

// `floor` is the least size that the error is measured against.
static void expect_near(FloatPair got, Complex wanted, double floor, const char *name, float a, float b) {
    const double size = MAX(MAX(hypot(wanted.re, wanted.im), floor), (double)FLT_MIN);
    const bool is_same = got.re == (float)wanted.re && got.im == (float)wanted.im;
    const double error = hypot((double)got.re - wanted.re, (double)got.im - wanted.im) / size;
    CHECK(is_same || error <= 4 * (double)FLT_EPSILON, "%s(%a, %a) is %a, %a: off by %.3g", name, (double)a, (double)b,
          (double)got.re, (double)got.im, error);
}

#define EXPECT(name, a, b, c, floor)                                                                                   \
    expect_near(float_##name(a, b, c), function_##name((double)(a), (double)(b), (double)(c)), floor, #name, a, b)

TEST(float_functions_are_within_4_epsilons) {
    for (int i = 0; i < 20000; i++) {
        const float wide = random_float_between(-149, 126);
        const float other = i % 2 ? random_float_between(-149, 126) : wide * (float)random_real(-1, 1);
        const float middling = random_float_between(-20, 6);
        const float angle = random_float_between(-20, 45);
        const FloatPair turn = float_cis(angle, 0, 0);
        EXPECT(cis, angle, 0.0F, 0.0F, 0);
        EXPECT(exp, middling, 1.0F, 0.0F, 0);
        EXPECT(hyperbolic, middling, 1.0F, 0.0F, 0);
        EXPECT(hyperbolic, middling, 0.0F, 1.0F, 0);
        EXPECT(tanh, middling, 1.0F, 0.0F, 0);
        EXPECT(tanh, middling, turn.re, turn.im, 0);
        EXPECT(log, wide, 0.0F, 0.0F, 0);
        EXPECT(log, wide, other, 0.0F, 1);
        EXPECT(arg, wide, other, 0.0F, 0);
        EXPECT(sqrt, wide, other, 0.0F, 0);
        EXPECT(asinh, wide, 0.0F, 0.0F, 0);
        EXPECT(atan_imaginary, middling, turn.re, 0.0F, 0);
    }
}

TEST(float_functions_keep_to_their_limits) {
    assert_true(float_exp(-INFINITY, 1, 0).re == 0 && isinf(float_exp(89, 1, 0).re) && isnan(float_exp(NAN, 1, 0).re));
    assert_true(float_log(0, 0, 0).re == -INFINITY && float_log(1, 0, 0).re == 0 && isnan(float_log(NAN, 0, 0).re));
    assert_true(float_tanh(1e30F, 1, 0).re == 1 && isnan(float_cis(INFINITY, 0, 0).re));
    assert_true(fabsf(float_cis(FLT_MAX, 0, 0).re) <= 1);
}
