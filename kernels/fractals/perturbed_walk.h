// The algorithm of perturbed.h: it follows one pixel's orbit, and stores the pixel's values. This file is included once
// for each form, with these macros, which it undefines:
//
//     Form        the form's name, which becomes part of every name here
//     Real        float or double
//     Bla         the type of an entry of the BLA table
//     IS_SQUARE   1 if the form serves z^2 + c alone
//     ARITHMETIC  the header that defines the functions declared under "The arithmetic"
#define OWN(name) JOIN(JOIN(perturbed_, Form), _##name)
#define Orbit JOIN(Orbit_, Form)
#define Colored JOIN(Colored_, Form)
#define Loop JOIN(Loop_, Form)
#define Folded JOIN(Folded_, Form)
#define Number OF_REAL(Cartesian) // A complex number.
#define Scaled OF_REAL(Scaled)
#define FinePoint OF_REAL(FinePoint)
#define AXES (IS_SQUARE ? 1 : 2)

typedef struct {
    Number d; // The offset from the reference is d * 2^exponent. The mantissa need not be normalized.
    // The derivatives of z by one unit of the picture along the real axis and, for a variant, along the imaginary axis.
    // The true values are these times 2^change_exponent.
    Number changes[AXES];
    int exponent, change_exponent;
    uint32_t count; // The iterations so far.
    uint32_t at;    // The index of the reference's current point.
    int column, row;
    uint8_t reference; // An index into job->references.
    bool past_first;   // The orbit has passed the count's bailout, and its count is stored.
} Orbit;

// The variables of the fast loop, which iterates without touching d's exponent.
typedef struct {
    const Number *points; // The current reference's.
    Number point, z;
    Number dc; // In the scale of d.
    int dc_size;
    Real safe; // The loop stops when |z|^2 reaches this.
    // Only for an arithmetic that runs the loop on a scaled d.
    Real scale;  // 2^exponent, or zero if d is negligible beside Z.
    Real weight; // At least scale^2, so that the test for rebasing also notices a d that outgrows its scale.
    Real small;  // If the mantissa's norm is below this, d may take a BLA step or need another scale.
    Real least;  // If |z|^2 is below this, the power of z could underflow.
} Loop;

// The arithmetic. These functions round differently, or decide differently between steps that round differently.

// Stores d in the orbit, and chooses its exponent.
PORTABLE void OWN(set_d)(Orbit *orbit, Scaled d, Scaled dc);
// Returns the reference's current point.
PORTABLE Scaled OWN(point)(const Perturbed *job, const Orbit *orbit);
// Returns the floor of log2 |z|^2, and whether |a| < |b|. The arithmetics differ only at or near zero.
PORTABLE int OWN(size)(Scaled z);
PORTABLE bool OWN(is_less)(Scaled a, Scaled b);
// Returns a BLA step's factor, which is `columns` * 2^exponent, times z.
PORTABLE Scaled OWN(times)(const Number *columns, int exponent, Scaled z);
// Takes *d through the BLA step of `length` iterations, or through one iteration if `length` is zero, at any size of d
// and z. Returns the derivative of that map.
PORTABLE Bla OWN(jump)(const Perturbed *job, const Orbit *orbit, uint32_t length, Scaled point, Scaled z, Scaled *d,
                       Scaled dc);
// Sets the loop's `dc` and scale. Returns false if the fast loop cannot run at d's exponent.
PORTABLE bool OWN(loop_begin)(const Perturbed *job, const Orbit *orbit, Loop *loop, Scaled dc);
// Sets loop->z from loop->point, and may rebase. Returns false if the next iteration is not for the fast loop.
PORTABLE bool OWN(loop_admits)(const Perturbed *job, Orbit *orbit, Loop *loop);
// Stores the derivatives in the orbit, and chooses their exponent.
PORTABLE void OWN(set_changes)(const Perturbed *job, Orbit *orbit, const Scaled *changes);
// Keeps the derivatives in range in the fast loop. Returns the exponent of the picture's unit in their scale.
PORTABLE int OWN(rescale_changes)(const Perturbed *job, Orbit *orbit);
// Prepares the derivatives for the distance estimate, and returns the exponent to use with them.
PORTABLE int OWN(finish_changes)(Orbit *orbit);
// Returns the value of z that is compared with the bailout and coloured. `z` is the sum with all exponents.
PORTABLE Scaled OWN(tested_z)(const Perturbed *job, const Orbit *orbit, Scaled z);
// Returns the relative distance from a bailout within which rounding could put |z|^2 on the wrong side.
PORTABLE Real OWN(tolerance)(void);
// Returns whether one orbit can pass the count's bailout and go on to a greater one.
PORTABLE bool OWN(has_two_bailouts)(void);

PORTABLE Scaled OWN(d)(const Orbit *orbit) {
    return OF_REAL(scaled)(orbit->d, orbit->exponent);
}

PORTABLE Scaled OWN(offset)(const Perturbed *job, int column, int row) {
    return OF_REAL(scaled_narrow)(wide_complex(viewport_offset(&job->escape.view, column, row), job->exponent));
}

PORTABLE Scaled OWN(dc)(const Perturbed *job, const Orbit *orbit) {
    return job->escape.julia ? OF_REAL(scaled)(OF_REAL(cartesian)(0, 0), 0)
                             : OWN(offset)(job, orbit->column, orbit->row);
}

// Returns a vector of length `unit` along the real axis (0) or the imaginary axis (1).
PORTABLE Number OWN(along)(int axis, Real unit) {
    return OF_REAL(cartesian)(axis ? 0 : unit, axis ? unit : 0);
}

PORTABLE Orbit OWN(start)(const Perturbed *job, int column, int row) {
    Orbit orbit = {{0, 0}, {{0, 0}}, 0, job->exponent, 0, 1, column, row, 1, false};
    UNROLL
    for (int axis = 0; axis < AXES; axis++) {
        orbit.changes[axis] = OWN(along)(axis, (Real)job->escape.unit);
    }
    const Scaled offset = OWN(offset)(job, column, row);
    OWN(set_d)(&orbit, offset, offset);
    return orbit;
}

PORTABLE const Bla *OWN(bla)(const Perturbed *job, const Orbit *orbit, uint32_t length) {
    return (const Bla *)job->references[orbit->reference].bla + bla_index(orbit->at, length);
}

// Returns whether a BLA step of `length` iterations begins at the orbit's point, and is valid for these sizes.
PORTABLE bool OWN(bla_is_valid)(const Perturbed *job, const Orbit *orbit, uint32_t length, int d_size, int dc_size) {
    return ((orbit->at - 1) & (length - 1)) == 0 && length <= job->references[orbit->reference].last - orbit->at &&
           length <= job->escape.iterations - orbit->count && d_size < OWN(bla)(job, orbit, length)->d_limit &&
           dc_size < OWN(bla)(job, orbit, length)->dc_limit;
}

// Returns the length of the longest valid BLA step, or zero.
PORTABLE uint32_t OWN(bla_longest)(const Perturbed *job, const Orbit *orbit, int d_size, int dc_size) {
    uint32_t length = 0;
    for (uint32_t longer = BLA_SHORTEST; OWN(bla_is_valid)(job, orbit, longer, d_size, dc_size); longer *= 2) {
        length = longer;
    }
    return length;
}

PORTABLE Scaled OWN(bla_apply)(const Bla *bla, Scaled d, Scaled dc) {
    return OF_REAL(scaled_add)(OWN(times)(bla->a, bla->a_exponent, d), OWN(times)(bla->b, bla->b_exponent, dc));
}

PORTABLE int OWN(power)(const Perturbed *job) {
    return IS_SQUARE ? 2 : job->escape.power;
}

PORTABLE Variant OWN(variant)(const Perturbed *job) {
    return IS_SQUARE ? VARIANT_NONE : job->escape.variant;
}

PORTABLE FinePoint OWN(fine)(const Perturbed *job, const Orbit *orbit) {
    return ((const FinePoint *)job->references[orbit->reference].fine)[orbit->at];
}

// Returns z as the variant folds it, before z is raised to the power. A GPU's fast loop cannot afford branches here.
PORTABLE Number OWN(fold)(const Perturbed *job, Number z) {
    const Variant variant = OWN(variant)(job);
    const bool is_ship = variant == VARIANT_BURNING_SHIP;
    return OF_REAL(cartesian)(OF_REAL(change_sign)(z.re, is_ship, variant == VARIANT_MIRROR),
                              OF_REAL(change_sign)(z.im, is_ship, variant == VARIANT_TRICORN));
}

// Returns |x + d| - |x| without cancellation, and sets *sign to the sign of x + d.
PORTABLE Real OWN(abs_difference)(Real x, Real d, Real *sign) {
    const Real sum = x + d;
    *sign = sum < 0 ? -1 : 1;
    return *sign * ((sum < 0) == (x < 0) ? d : x + sum);
}

typedef struct {
    Number d;     // fold(Z + d) - fold(Z), in the scale of d.
    Number signs; // What the fold multiplies the parts of z by.
} Folded;

PORTABLE Folded OWN(fold_d)(const Perturbed *job, const Orbit *orbit, Scaled d) {
    Folded folded = {d.mantissa, {1, 1}};
    if (OWN(variant)(job) == VARIANT_BURNING_SHIP) {
        const FinePoint fine = OWN(fine)(job, orbit);
        folded.d.re = OWN(abs_difference)(fine.mantissas.re * OF_REAL(two_to)(fine.re_exponent - d.exponent),
                                          d.mantissa.re, &folded.signs.re);
        folded.d.im = OWN(abs_difference)(fine.mantissas.im * OF_REAL(two_to)(fine.im_exponent - d.exponent),
                                          d.mantissa.im, &folded.signs.im);
    } else {
        folded.d = OWN(fold)(job, folded.d);
        folded.signs = OWN(fold)(job, folded.signs);
    }
    return folded;
}

// Returns (z^power - point^power) / (z - point), and sets *lower to z^(power - 1).
PORTABLE Number OWN(power_quotient)(Number point, Number z, int power, Number *lower) {
    Number quotient = OF_REAL(cartesian)(point.re + z.re, point.im + z.im);
    *lower = z;
    for (int k = 2; k < power; k++) {
        *lower = OF_REAL(cartesian_multiply)(*lower, z);
        quotient = OF_REAL(cartesian_multiply_add)(quotient, point, *lower);
    }
    return quotient;
}

// In this file `sums` may be a constant NULL, which compiles the colouring away.
PORTABLE void OWN(visit)(const Perturbed *job, const Orbit *orbit, PixelSums *sums, Scaled z) {
    if (sums) {
        sums_visit(&sums->sums, &job->escape, sums->c, OF_REAL(scaled_widen)(z).mantissa, z.exponent,
                   orbit->count == 0);
    }
}

PORTABLE void OWN(loop_follow)(Loop *loop, const ReferenceOrbit *reference) {
    loop->points = (const Number *)__builtin_assume_aligned(reference->points, 16);
}

PORTABLE void OWN(loop_rebase)(const Perturbed *job, Orbit *orbit, Loop *loop) {
    orbit->d = loop->z;
    orbit->at = orbit->reference = 0;
    loop->point = OF_REAL(cartesian)(0, 0);
    OWN(loop_follow)(loop, &job->references[0]);
}

// The fast loop. It takes up to `steps` iterations, until the arithmetic declines one or |z|^2 reaches `safe`, and
// returns the number of steps left. `with_changes` is a constant.
PORTABLE uint32_t OWN(run)(const Perturbed *job, Orbit *orbit, PixelSums *sums, uint32_t steps, Real safe, Scaled dc,
                           int dc_size, const bool with_changes) {
    const int power = OWN(power)(job);
    const Real unit = job->escape.julia ? 0 : (Real)job->escape.unit;
    const uint32_t first = orbit->count;
    const uint32_t end = first + MIN(steps, job->escape.iterations - first);
    Loop loop = {NULL, {0, 0}, {0, 0}, {0, 0}, dc_size, safe, 0, 0, 0, 0};
    if (!OWN(loop_begin)(job, orbit, &loop, dc)) {
        return steps;
    }
    OWN(loop_follow)(&loop, &job->references[orbit->reference]);
    for (; orbit->count < end; orbit->count++, orbit->at++) {
        loop.point = loop.points[orbit->at];
        if (!OWN(loop_admits)(job, orbit, &loop)) {
            break;
        }
        OWN(visit)(job, orbit, sums, OF_REAL(scaled_loose)(loop.z, 0));
        const Folded folded = OWN(fold_d)(job, orbit, OF_REAL(scaled_loose)(orbit->d, orbit->exponent));
        Number lower;
        const Number quotient = OWN(power_quotient)(OWN(fold)(job, loop.point), OWN(fold)(job, loop.z), power, &lower);
        if (with_changes) {
            const Number slope = OF_REAL(cartesian)((Real)power * lower.re, (Real)power * lower.im);
            const Real added = unit * OF_REAL(two_to)(OWN(rescale_changes)(job, orbit));
            UNROLL
            for (int axis = 0; axis < AXES; axis++) {
                const Number change = OF_REAL(cartesian)(orbit->changes[axis].re * folded.signs.re,
                                                         orbit->changes[axis].im * folded.signs.im);
                orbit->changes[axis] = OF_REAL(cartesian_multiply_add)(slope, change, OWN(along)(axis, added));
            }
        }
        orbit->d = OF_REAL(cartesian_multiply_add)(quotient, folded.d, loop.dc);
    }
    return steps - (orbit->count - first);
}

// The slow step, for any size of d: rebases if needed, and takes the longest valid BLA step, or else one iteration.
// Sets *derivative to the derivative of that map. If `inner` is not NULL and its table would choose another length,
// returns false and leaves the orbit unchanged.
PORTABLE bool OWN(stride)(const Perturbed *job, const Perturbed *inner, Orbit *orbit, PixelSums *sums, Scaled point,
                          Scaled z, Scaled dc, int dc_size, Bla *derivative) {
    const uint32_t at = orbit->at;
    const uint8_t reference = orbit->reference;
    Scaled d = OWN(d)(orbit);
    if (OWN(is_less)(z, d) || at == job->references[reference].last) {
        d = z;
        point = OF_REAL(scaled)(OF_REAL(cartesian)(0, 0), 0);
        orbit->at = orbit->reference = 0;
    }
    const int d_size = OWN(size)(d);
    const uint32_t length = OWN(bla_longest)(job, orbit, d_size, dc_size);
    if (inner && OWN(bla_longest)(inner, orbit, d_size, dc_size) != length) {
        orbit->at = at;
        orbit->reference = reference;
        return false;
    }
    OWN(visit)(job, orbit, sums, z);
    const OrbitSums *const jumped = job->references[orbit->reference].sums;
    if (sums && length && jumped) {
        sums_append(&sums->sums, &jumped[bla_index(orbit->at, length)]);
    }
    *derivative = OWN(jump)(job, orbit, length, point, z, &d, dc);
    OWN(set_d)(orbit, d, dc);
    orbit->count += MAX(length, 1);
    orbit->at += MAX(length, 1);
    return true;
}

// Applies the chain rule for a stride.
PORTABLE void OWN(stride_changes)(const Perturbed *job, Orbit *orbit, const Bla *derivative) {
    const Real unit = job->escape.julia ? 0 : (Real)job->escape.unit;
    Scaled changes[AXES];
    UNROLL
    for (int axis = 0; axis < AXES; axis++) {
        changes[axis] = OWN(bla_apply)(derivative, OF_REAL(scaled)(orbit->changes[axis], orbit->change_exponent),
                                       OF_REAL(scaled)(OWN(along)(axis, unit), job->exponent));
    }
    OWN(set_changes)(job, orbit, changes);
}

PORTABLE bool OWN(is_between_bailouts)(const Orbit *orbit) {
    return OWN(has_two_bailouts)() && orbit->past_first;
}

// Returns whether |z|^2, which is `norm`, is past the last bailout. Stores the count when it passes the first.
PORTABLE bool OWN(escapes)(const Perturbed *job, Orbit *orbit, Scaled point, Real norm) {
    const Escape *const escape = &job->escape;
    const Real first = (Real)escape->first_limit;
    if (!OWN(is_between_bailouts)(orbit)) {
        orbit->past_first =
            OF_REAL(fabs)(norm - first) > first * OWN(tolerance)()
                ? norm > first
                : reference_exceeds_margin(&job->references[orbit->reference].details[orbit->at],
                                           OF_REAL(scaled_widen)(point), OF_REAL(scaled_widen)(OWN(d)(orbit)));
        if (orbit->past_first) {
            escape_put(escape, ESCAPE_COUNT, orbit->column, orbit->row, orbit->count);
        }
    }
    return orbit->past_first &&
           (!OWN(has_two_bailouts)() || norm > (Real)escape->limit || (Real)escape->limit == first);
}

// Stores the values of an orbit that has ended at the point `last`.
PORTABLE void OWN(store)(const Perturbed *job, Orbit *orbit, PixelSums *sums, Scaled last, bool escaped) {
    const Escape *const escape = &job->escape;
    const Complex z = wide_complex_plain(OF_REAL(scaled_widen)(last));
    const double norm = complex_norm(z);
    if (!orbit->past_first) {
        escape_put(escape, ESCAPE_COUNT, orbit->column, orbit->row, (double)INFINITY);
    }
    if (escape->fields[ESCAPE_SMOOTH]) {
        escape_put(escape, ESCAPE_SMOOTH, orbit->column, orbit->row,
                   escaped ? escape_smooth(escape, orbit->count, norm) : (double)INFINITY);
    }
    if (escape->fields[ESCAPE_DISTANCE]) {
        const double scale = real_two_to(OWN(finish_changes)(orbit));
        const Complex changes[] = {{(double)orbit->changes[0].re, (double)orbit->changes[0].im},
                                   {(double)orbit->changes[AXES - 1].re, (double)orbit->changes[AXES - 1].im}};
        const double slope = escape_slope(escape, z, norm, changes) * scale;
        escape_put(escape, ESCAPE_DISTANCE, orbit->column, orbit->row,
                   escaped ? escape_distance(norm, slope) : (double)INFINITY);
    }
    if (sums) {
        sums_store(&sums->sums, escape, sums->c, z, orbit->count, escaped, orbit->column, orbit->row);
    }
}

// Returns the |z|^2 below which an orbit is surely within the least bailout.
PORTABLE Real OWN(first_safe)(const Perturbed *job) {
    return (Real)job->escape.first_limit * (1 - OWN(tolerance)());
}

// Follows the orbit for up to *steps steps, and counts *steps down. `inner` is NULL, or the same job with a smaller
// bailout. The walk then returns WALK_PARTED before the first step that `inner` might take differently.
PORTABLE WalkEnd OWN(walk)(const Perturbed *job, const Perturbed *inner, Orbit *orbit, PixelSums *sums,
                           uint32_t *steps) {
    const Escape *const escape = &job->escape;
    const Scaled dc = OWN(dc)(job, orbit);
    const int dc_size = OWN(size)(dc);
    // Above `most`, the power of z could overflow in the fast loop.
    const Real most = OF_REAL(two_to)(2 * OF_REAL(RANGE) / OWN(power)(job));
    const Real first_safe = OWN(first_safe)(inner ? inner : job);
    for (;; --*steps) {
        const Real safe = MIN(OWN(is_between_bailouts)(orbit) ? (Real)escape->limit : first_safe, most);
        *steps = escape->fields[ESCAPE_DISTANCE] ? OWN(run)(job, orbit, sums, *steps, safe, dc, dc_size, true)
                                                 : OWN(run)(job, orbit, sums, *steps, safe, dc, dc_size, false);
        // A pause must not change the result, so the slow step is taken only where the fast loop has declined.
        if (*steps == 0 && orbit->count < escape->iterations) {
            return WALK_PAUSED;
        }
        const Scaled point = OWN(point)(job, orbit);
        const Scaled z = OF_REAL(scaled_add)(point, OWN(d)(orbit));
        const Scaled tested = OWN(tested_z)(job, orbit, z);
        const Real norm = OF_REAL(cartesian_norm)(tested.mantissa) * OF_REAL(two_to)(MIN(2 * tested.exponent, 120));
        if (inner && !(norm < safe)) {
            return WALK_PARTED;
        }
        const bool escaped = OWN(escapes)(job, orbit, point, norm);
        if (escaped || orbit->count == escape->iterations) {
            OWN(store)(job, orbit, sums, tested, escaped);
            return escaped ? WALK_ESCAPED : WALK_INSIDE;
        }
        Bla derivative;
        if (!OWN(stride)(job, inner, orbit, sums, point, z, dc, dc_size, &derivative)) {
            return WALK_PARTED;
        }
        if (escape->fields[ESCAPE_DISTANCE]) {
            OWN(stride_changes)(job, orbit, &derivative);
        }
    }
}

PORTABLE bool OWN(advance)(const Perturbed *job, Orbit *orbit, uint32_t steps) {
    return OWN(walk)(job, NULL, orbit, NULL, &steps) != WALK_PAUSED;
}

// Returns the iteration of a pixel at the offset `dc`, with the bound on its errors. Point 1 of the orbit of zero is
// the reference's c.
PORTABLE NoisyMap OWN(noisy_map)(const Perturbed *job, Complex dc) {
    const Complex center = job->references[0].plain[1];
    const Complex c = {center.re + dc.re, center.im + dc.im};
    const NoisyMap map = {c, OWN(power)(job), OWN(variant)(job), two_to_float(5 - OF_REAL(DIGITS)),
                          complex_size(c) + complex_size(dc) + 0.1F};
    return map;
}

// Tries to prove that the orbit never escapes, as trapping.h explains. If that succeeds, moves the orbit on to its last
// iteration, where the walk stores it as inside, and returns the length of a cycle. Otherwise returns zero.
PORTABLE uint32_t OWN(prove)(const Perturbed *job, Orbit *orbit, uint32_t longest) {
    // A proof takes about as long as four iterations for each period that it considers.
    if (orbit->count >= job->escape.iterations || (job->escape.iterations - orbit->count) / 4 < longest) {
        return 0;
    }
    const Complex point = job->references[orbit->reference].plain[orbit->at];
    const Complex d = wide_complex_plain(OF_REAL(scaled_widen)(OWN(d)(orbit)));
    const Complex z = {point.re + d.re, point.im + d.im};
    const NoisyMap map = OWN(noisy_map)(job, wide_complex_plain(OF_REAL(scaled_widen)(OWN(dc)(job, orbit))));
    const uint32_t period = trapping_period(map, z, noisy_error(&map, point, d), longest);
    orbit->count = period ? job->escape.iterations : orbit->count;
    return period;
}

#include "kernels/fractals/perturbed_colored.h"
#include ARITHMETIC

#undef OWN
#undef Orbit
#undef Colored
#undef Loop
#undef Folded
#undef Number
#undef Scaled
#undef FinePoint
#undef AXES
#undef Form
#undef Real
#undef Bla
#undef IS_SQUARE
#undef ARITHMETIC
