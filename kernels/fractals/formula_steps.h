// The steps of formula.h, in one precision. Included once for each.
#include "kernels/fractals/orbit.h"

// (x, y) times (u, v), plus (re, im).
PORTABLE void OF_REAL(formula_multiply)(Real *x, Real *y, Real u, Real v, Real re, Real im) {
    const Real next = OF_REAL(fma)(-*y, v, OF_REAL(fma)(*x, u, re));
    *y = OF_REAL(fma)(*y, u, OF_REAL(fma)(*x, v, im));
    *x = next;
}

PORTABLE void OF_REAL(formula_step)(const Escape *escape, Real *x, Real *y, Real re, Real im, Complex *changes) {
    const bool ship = escape->variant == VARIANT_BURNING_SHIP;
    const bool fold_x = ship && *x < 0;
    const bool fold_y = ship ? *y < 0 : escape->variant == VARIANT_TRICORN;
    *x = fold_x ? -*x : *x;
    *y = fold_y ? -*y : *y;
    Real u = *x;
    Real v = *y;
    for (int power = 2; power < escape->power; power++) {
        OF_REAL(formula_multiply)(&u, &v, *x, *y, 0, 0);
    }
    if (escape->fields[ESCAPE_DISTANCE]) {
        const Complex signs = {fold_x ? -1.0 : 1.0, fold_y ? -1.0 : 1.0};
        const Complex lower = {(double)u, (double)v};
        formula_follow_changes(escape, changes, signs, lower);
    }
    if (escape->power == 2) {
        OF_REAL(orbit_step)(x, y, re, im);
    } else {
        OF_REAL(formula_multiply)(x, y, u, v, re, im);
    }
}

// Takes steps until the orbit is past the limit, or has come to `until`. Tells whether it has repeated instead.
PORTABLE bool OF_REAL(formula_follow)(const Escape *escape, FormulaOrbit *orbit, Complex c, Real limit,
                                      uint32_t until) {
    Real x = (Real)orbit->z.re;
    Real y = (Real)orbit->z.im;
    Real saved_x = x;
    Real saved_y = y;
    bool repeated = false;
    for (uint32_t next_save = 0; !repeated && orbit->count < until && OF_REAL(orbit_norm)(x, y) <= limit;) {
        if (orbit->count >= next_save) {
            saved_x = x;
            saved_y = y;
            next_save = orbit->count + orbit->count / 2 + ESCAPE_BLOCK;
        }
        OF_REAL(formula_step)(escape, &x, &y, (Real)c.re, (Real)c.im, orbit->changes);
        orbit->count++;
        repeated = x == saved_x && y == saved_y;
    }
    orbit->z.re = (double)x;
    orbit->z.im = (double)y;
    return repeated;
}

PORTABLE bool JOIN(OF_REAL(formula), _advance)(const Formula *formula, FormulaOrbit *orbit, uint32_t steps) {
    const Escape *const escape = &formula->escape;
    const Complex c = escape->julia ? escape->c : escape_point(escape, orbit->column, orbit->row);
    const uint32_t until = orbit->count + MIN(steps, escape->iterations - orbit->count);
    for (;;) {
        const Real limit = (Real)(orbit->past_first ? escape->limit : escape->first_limit);
        const bool repeated = OF_REAL(formula_follow)(escape, orbit, c, limit, until);
        const Real norm = OF_REAL(orbit_norm)((Real)orbit->z.re, (Real)orbit->z.im);
        const bool escaped = !(norm <= limit);
        if (escaped && !orbit->past_first) {
            escape_put(escape, ESCAPE_COUNT, orbit->column, orbit->row, orbit->count);
            orbit->past_first = true;
        } else if (escaped || repeated || orbit->count == escape->iterations) {
            formula_store(escape, orbit, escaped, (double)norm);
            return true;
        } else {
            return false;
        }
    }
}
