#include "pipeline/config/digits.h"

#include "pipeline/config/motion.h"
#include "pipeline/config/scalar.h"

static void mix(const Stretch *stretch, mpfr_t from, mpfr_t to) {
    mpfr_t share;
    mpfr_init2(share, 53);
    exact_set_wide(share, stretch->share);
    if (stretch->geometric && !mpfr_equal_p(from, to)) {
        mpfr_div(to, to, from, MPFR_RNDN);
        mpfr_pow(to, to, share, MPFR_RNDN);
        mpfr_mul(from, from, to, MPFR_RNDN);
    } else {
        mpfr_sub(to, to, from, MPFR_RNDN);
        mpfr_fma(from, to, share, from, MPFR_RNDN);
    }
    mpfr_clear(share);
}

// From the length in exact->re and the angle in degrees.
static void turn(Exact *exact, mpfr_t angle) {
    mpfr_const_pi(exact->im, MPFR_RNDN);
    mpfr_mul(angle, angle, exact->im, MPFR_RNDN);
    mpfr_div_ui(angle, angle, 180, MPFR_RNDN);
    mpfr_sin_cos(exact->im, angle, angle, MPFR_RNDN);
    mpfr_mul(exact->im, exact->im, exact->re, MPFR_RNDN);
    mpfr_mul(exact->re, angle, exact->re, MPFR_RNDN);
}

// Each of a value's parts is read as a complex number of its own.
bool digits_read(const Reading *reading, const Value *value, Exact *exact) {
    if (value->kind == VALUE_SCALAR) {
        scalar_exact(value->text, exact);
        return true;
    }
    const bool moves = value_is_motion(value);
    const bool polar = !moves && value->kind == VALUE_MAP;
    Stretch stretch = {.from = {polar ? map_value(value, "abs") : value->entries[0].value, 0},
                       .to = {polar ? map_value(value, "arg") : value->entries[value->count - 1].value, 1}};
    if (moves && !motion_stretch(reading, &(Option){.type = OPTION_COMPLEX}, value, &stretch)) {
        return false;
    }
    const Reading first = reading_of_part(reading, stretch.from.index);
    const Reading second = reading_of_part(reading, stretch.to.index);
    Exact other;
    mpfr_inits2(mpfr_get_prec(exact->re), other.re, other.im, NULL);
    const bool good = digits_read(&first, stretch.from.value, exact) && digits_read(&second, stretch.to.value, &other);
    if (moves) {
        mix(&stretch, exact->re, other.re);
        mix(&stretch, exact->im, other.im);
    } else if (polar) {
        turn(exact, other.re);
    } else {
        mpfr_swap(exact->im, other.re);
    }
    mpfr_clears(other.re, other.im, NULL);
    return good;
}
