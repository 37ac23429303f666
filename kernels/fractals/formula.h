// Escape time with any power and variant, and with the derivative that a distance needs.
#pragma once

#include "kernels/fractals/walker.h"

typedef struct {
    Escape escape;
} Formula;

typedef struct {
    Complex z;
    // The change of z over one unit of the real axis and of the imaginary. Only a variant needs the second.
    Complex changes[2];
    uint32_t count;
    int column, row;
    bool past_first; // It has passed the first bailout, and its count is stored.
} FormulaOrbit;

PORTABLE FormulaOrbit formula_start(const Formula *formula, int column, int row) {
    const double unit = formula->escape.unit;
    const FormulaOrbit orbit = {
        escape_point(&formula->escape, column, row), {{unit, 0}, {0, unit}}, 0, column, row, false};
    return orbit;
}
#define formula_float_start formula_start
#define formula_double_start formula_start

PORTABLE double formula_distance(const Escape *escape, const FormulaOrbit *orbit, double norm) {
    const Complex z = orbit->z;
    const Complex *const changes = orbit->changes;
    const Complex outward = {z.re * changes[0].re + z.im * changes[0].im, z.re * changes[1].re + z.im * changes[1].im};
    return escape_distance(norm, escape->variant ? complex_abs(outward) / sqrt(norm) : complex_abs(changes[0]));
}

// `rounded_norm` is in the orbit's own precision, which is how the kernel for z^2 + c has it.
PORTABLE void formula_store(const Escape *escape, const FormulaOrbit *orbit, bool escaped, double rounded_norm) {
    const double norm = fma(orbit->z.re, orbit->z.re, orbit->z.im * orbit->z.im);
    if (!orbit->past_first) {
        escape_put(escape, ESCAPE_COUNT, orbit->column, orbit->row, (double)INFINITY);
    }
    if (escape->fields[ESCAPE_SMOOTH]) {
        const bool plain = escape->power == 2 && !escape->variant;
        escape_put(escape, ESCAPE_SMOOTH, orbit->column, orbit->row,
                   escaped ? escape_smooth(escape, orbit->count, plain ? rounded_norm : norm) : (double)INFINITY);
    }
    if (escape->fields[ESCAPE_DISTANCE]) {
        escape_put(escape, ESCAPE_DISTANCE, orbit->column, orbit->row,
                   escaped ? formula_distance(escape, orbit, norm) : (double)INFINITY);
    }
}

// Takes the changes through one step from z, given z^(power - 1) after the variant has folded z by `signs`.
PORTABLE void formula_follow_changes(const Escape *escape, Complex *changes, Complex signs, Complex lower) {
    const Complex slope = {escape->power * lower.re, escape->power * lower.im};
    const double added = escape->julia ? 0 : escape->unit;
    UNROLL
    for (int axis = 0; axis < 2; axis++) {
        if (axis == 0 || escape->variant) {
            const Complex folded = {changes[axis].re * signs.re, changes[axis].im * signs.im};
            const Complex constant = {axis ? 0 : added, axis ? added : 0};
            changes[axis] = complex_multiply_add(slope, folded, constant);
        }
    }
}

#define Real float
#include "kernels/fractals/formula_steps.h"
#undef Real
#define Real double
#include "kernels/fractals/formula_steps.h"
#undef Real

WALKER(formula_float, Formula, FormulaOrbit)
WALKER(formula_double, Formula, FormulaOrbit)
