#include "pipeline/config/curve.h"

#include "pipeline/config/pace.h"
#include "pipeline/config/scalar.h"

static void set_share(Position *position, Wide share, bool backward) {
    const Position forward = *position;
    position->from = backward ? forward.to : forward.from;
    position->to = backward ? forward.from : forward.to;
    position->share = share;
    position->backward = backward;
}

Wide position_signed_share(const Position *position) {
    if (position->first == position->last || (position->backward && position->share.mantissa == 0)) {
        return wide_of(1);
    }
    return (Wide){position->backward ? -position->share.mantissa : position->share.mantissa, position->share.exponent};
}

static bool follow_share(const Curve *curve, int frame, Position *position, Error *error) {
    Wide share;
    if (!curve_number(curve->share, frame, 0, &share, error)) {
        return false;
    }
    const bool is_at_end = wide_real(share) == 1;
    set_share(position, is_at_end ? wide_of(0) : (Wide){fabs(share.mantissa), share.exponent},
              is_at_end || share.mantissa < 0);
    return true;
}

// The share is measured from the nearer keyframe, so that a tiny distance from either end keeps its precision.
static bool follow_pace(const Curve *curve, int frame, Position *position, Error *error) {
    Wide done;
    Wide left;
    if (!pace_shares(curve->pace, frame, &done, &left, error)) {
        return false;
    }
    if (done.mantissa != 0 || left.mantissa != 0) {
        const bool backward = wide_less(left, done);
        set_share(position, backward ? left : done, backward);
    }
    return true;
}

bool curve_position(const Curve *curve, int frame, Position *position, Error *error) {
    int key = 0;
    for (int after = curve->kind == CURVE_DRAW ? 1 : curve->count - (curve->share != NULL); after - key > 1;) {
        const int middle = (key + after) / 2;
        *(curve->keys[middle].frame <= frame ? &key : &after) = middle;
    }
    const Key from = curve->keys[key];
    const Key to = curve->keys[MIN(key + 1, curve->count - 1)];
    *position = (Position){from.curve, to.curve, curve->kind == CURVE_DRAW ? curve->draw : wide_of(0),
                           from.frame, to.frame, false};
    if (curve->share) {
        return follow_share(curve, frame, position, error);
    }
    if (curve->kind == CURVE_DRAW || key == curve->count - 1 || frame <= from.frame) {
        return true;
    }
    const double t = (double)(frame - from.frame) / (to.frame - from.frame);
    position->share = wide_of(curve->smooth ? t * t * (3 - 2 * t) : t);
    return !curve->pace || follow_pace(curve, frame, position, error);
}

static int formula_frame(const Curve *curve, int frame) {
    return MIN(frame, curve->formula.frames - 1);
}

// Draws a whole number from `a` to `b`. Each number has the stretch from itself to the next, on a linear or a
// logarithmic scale.
static double draw_whole(bool geometric, double a, double b, double share) {
    if (!geometric) {
        return MIN(a, b) + floor(share * (fabs(b - a) + 1));
    }
    const double low = MIN(fabs(a), fabs(b));
    return copysign(floor(low * real_power((MAX(fabs(a), fabs(b)) + 1) / low, share)), a);
}

static bool mix_numbers(const Curve *curve, Wide a, Wide b, Wide share, Wide *number, Error *error) {
    const Wide way = wide_subtract(b, a);
    Wide mixed = wide_add(a, wide_multiply(way, share));
    const bool geometric = curve->geometric && way.mantissa != 0;
    if (geometric && a.mantissa * b.mantissa <= 0) {
        return FAIL_AT(curve->value, error,
                       curve->kind == CURVE_DRAW
                           ? "the ends of a geometric draw must both be above zero, or both below"
                           : "a geometric motion cannot reach or cross zero; write `ease: linear`");
    }
    if (curve->kind == CURVE_DRAW && curve->is_integer) {
        mixed = wide_of(draw_whole(geometric, wide_real(a), wide_real(b), wide_real(share)));
    } else if (geometric) {
        mixed = wide_multiply(a, wide_exp2(wide_real(share) * wide_log2(wide_divide(b, a))));
    }
    *number = wide_clamp(mixed, a, b);
    return true;
}

bool curve_number(const Curve *curve, int frame, int part, Wide *number, Error *error) {
    Wide a;
    Wide b;
    Position position;
    switch (curve->kind) {
    case CURVE_CONSTANT:
        *number = curve->numbers[part];
        return true;
    case CURVE_FORMULA:
        *number = wide_of(curve->formula.parts[part][formula_frame(curve, frame)]);
        return true;
    case CURVE_LIST:
        return curve_number(curve->keys[part].curve, frame, 0, number, error);
    case CURVE_POLAR: {
        if (!curve_number(curve->keys[0].curve, frame, 0, &a, error) ||
            !curve_number(curve->keys[1].curve, frame, 0, &b, error)) {
            return false;
        }
        const Complex turn = real_turn(wide_real(b));
        *number = wide_multiply(a, wide_of(part ? turn.im : turn.re));
        return true;
    }
    default:
        return curve_position(curve, frame, &position, error) && curve_number(position.from, frame, part, &a, error) &&
               curve_number(position.to, frame, part, &b, error) &&
               mix_numbers(curve, a, b, position.share, number, error);
    }
}

bool curve_color(const Curve *curve, int frame, int part, Pixel *color, Error *error) {
    if (curve->kind == CURVE_CONSTANT || curve->kind == CURVE_FORMULA) {
        *color = curve->kind == CURVE_CONSTANT ? curve->color : curve->formula.colors[formula_frame(curve, frame)];
        return true;
    }
    if (curve->kind == CURVE_LIST) {
        return curve_color(curve->keys[part].curve, frame, 0, color, error);
    }
    Position position;
    Pixel other;
    if (!curve_position(curve, frame, &position, error) || !curve_color(position.from, frame, part, color, error) ||
        !curve_color(position.to, frame, part, &other, error)) {
        return false;
    }
    *color = position.share.mantissa > 0 ? pixel_mix(*color, other, wide_real(position.share)) : *color;
    return true;
}

static void mix_exact(bool geometric, Wide way, mpfr_t from, mpfr_t to) {
    mpfr_t share;
    mpfr_init2(share, 53);
    exact_set_wide(share, way);
    if (geometric && !mpfr_equal_p(from, to)) {
        mpfr_div(to, to, from, MPFR_RNDN);
        mpfr_pow(to, to, share, MPFR_RNDN);
        mpfr_mul(from, from, to, MPFR_RNDN);
    } else {
        mpfr_sub(to, to, from, MPFR_RNDN);
        mpfr_fma(from, to, share, from, MPFR_RNDN);
    }
    mpfr_clear(share);
}

// Converts polar to Cartesian form. The length comes in exact->re, and the angle is in degrees.
static void turn_exact(Exact *exact, mpfr_t angle) {
    mpfr_const_pi(exact->im, MPFR_RNDN);
    mpfr_mul(angle, angle, exact->im, MPFR_RNDN);
    mpfr_div_ui(angle, angle, 180, MPFR_RNDN);
    mpfr_sin_cos(exact->im, angle, angle, MPFR_RNDN);
    mpfr_mul(exact->im, exact->im, exact->re, MPFR_RNDN);
    mpfr_mul(exact->re, angle, exact->re, MPFR_RNDN);
}

// Each child of a list or a polar pair is evaluated as a complex number, of which only the real part is used.
bool curve_exact(const Curve *curve, int frame, Exact *exact, Error *error) {
    if (curve->kind == CURVE_CONSTANT) {
        scalar_exact(curve->value->text, exact);
        return true;
    }
    if (curve->kind == CURVE_FORMULA) {
        mpfr_set_d(exact->re, curve->formula.parts[0][formula_frame(curve, frame)], MPFR_RNDN);
        mpfr_set_d(exact->im, curve->width > 1 ? curve->formula.parts[1][formula_frame(curve, frame)] : 0, MPFR_RNDN);
        return true;
    }
    const bool has_keys = curve->kind == CURVE_KEYS || curve->kind == CURVE_DRAW;
    Position position = {curve->keys[0].curve, curve->keys[curve->count - 1].curve, .share = wide_of(0)};
    if (has_keys && !curve_position(curve, frame, &position, error)) {
        return false;
    }
    Exact other;
    mpfr_inits2(mpfr_get_prec(exact->re), other.re, other.im, NULL);
    const bool good = curve_exact(position.from, frame, exact, error) && curve_exact(position.to, frame, &other, error);
    if (has_keys) {
        mix_exact(curve->geometric, position.share, exact->re, other.re);
        mix_exact(curve->geometric, position.share, exact->im, other.im);
    } else if (curve->kind == CURVE_POLAR) {
        turn_exact(exact, other.re);
    } else {
        mpfr_swap(exact->im, other.re);
    }
    mpfr_clears(other.re, other.im, NULL);
    return good;
}

Wide curve_least(const Curve *curve) {
    Wide least = curve->kind == CURVE_FORMULA ? curve->formula.least : wide_of(1);
    for (int i = 0; i < (curve->kind == CURVE_CONSTANT ? curve->width : curve->count); i++) {
        const Wide number = curve->kind == CURVE_CONSTANT ? curve->numbers[i] : curve_least(curve->keys[i].curve);
        least = number.mantissa > 0 && wide_less(number, least) ? number : least;
    }
    return least;
}
