// Neighbouring pixels followed in step, in vectors. Included once for each precision, with Real as the vector's type
// and Scalar as a lane's.
#include "kernels/escape/orbit.h"

#define Mask OF_REAL(Mask)
#define Lanes OF_REAL(Lanes)
#define WIDTH ((int)(sizeof(Real) / sizeof(Scalar)))
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; v++)

// A lane that is decided goes on being computed, and is ignored.
typedef struct {
    Real x[VECTORS], y[VECTORS], re[VECTORS], im[VECTORS];
    Real norm[VECTORS]; // At the last step tested while it ran.
    Mask running[VECTORS];
    Mask count[VECTORS]; // The last step that it has stayed within the bailout.
} Lanes;

// Tests the current step, and tells whether any lane still runs.
PORTABLE bool OF_REAL(lanes_test)(Lanes *lanes, Scalar limit) {
    Mask any = {0};
    EACH_VECTOR {
        const Real norm = OF_REAL(orbit_norm)(lanes->x[v], lanes->y[v]);
        lanes->norm[v] = SELECT(lanes->running[v], norm, lanes->norm[v]);
        lanes->running[v] &= norm <= limit;
        lanes->count[v] -= lanes->running[v];
        any |= lanes->running[v];
    }
    return MASK_ANY(any);
}

PORTABLE bool OF_REAL(lanes_walk)(Lanes *lanes, Scalar limit, uint32_t steps) {
    bool running = true;
    for (uint32_t step = 0; running && step < steps; step++) {
        EACH_VECTOR {
            OF_REAL(orbit_step)(&lanes->x[v], &lanes->y[v], lanes->re[v], lanes->im[v]);
        }
        running = OF_REAL(lanes_test)(lanes, limit);
    }
    return running;
}

// Takes a block of steps, unless some lane escapes within it.
PORTABLE bool OF_REAL(lanes_leap)(Lanes *lanes, Scalar limit) {
    Real x[VECTORS];
    Real y[VECTORS];
    EACH_VECTOR {
        x[v] = lanes->x[v];
        y[v] = lanes->y[v];
    }
    for (int step = 0; step < ESCAPE_BLOCK; step++) {
        EACH_VECTOR {
            OF_REAL(orbit_step)(&x[v], &y[v], lanes->re[v], lanes->im[v]);
        }
    }
    Mask escaped = {0};
    EACH_VECTOR {
        escaped |= lanes->running[v] & ~(OF_REAL(orbit_norm)(x[v], y[v]) <= limit);
    }
    if (MASK_ANY(escaped)) {
        return false;
    }
    EACH_VECTOR {
        lanes->x[v] = x[v];
        lanes->y[v] = y[v];
        lanes->count[v] += lanes->running[v] & ESCAPE_BLOCK;
    }
    return true;
}

// Afterwards a lane has escaped if its norm is beyond the limit.
PORTABLE void OF_REAL(lanes_follow)(Lanes *lanes, const Escape *escape, bool safe) {
    const Scalar limit = (Scalar)escape->limit;
    // Most pixels escape at once, so the first block is tested step by step.
    uint32_t done = MIN(escape->iterations, (uint32_t)ESCAPE_BLOCK);
    bool running = OF_REAL(lanes_test)(lanes, limit) && OF_REAL(lanes_walk)(lanes, limit, done);
    Real saved_x[VECTORS] = {{0}};
    Real saved_y[VECTORS] = {{0}};
    for (uint32_t next_save = 0; running && done < escape->iterations;) {
        if (done >= next_save) {
            EACH_VECTOR {
                saved_x[v] = lanes->x[v];
                saved_y[v] = lanes->y[v];
            }
            next_save = done + done / 2;
        }
        const uint32_t steps = MIN(escape->iterations - done, (uint32_t)ESCAPE_BLOCK);
        if (!(safe && steps == ESCAPE_BLOCK && OF_REAL(lanes_leap)(lanes, limit))) {
            OF_REAL(lanes_walk)(lanes, limit, steps);
        }
        done += steps;
        Mask any = {0};
        EACH_VECTOR {
            lanes->running[v] &= ~((lanes->x[v] == saved_x[v]) & (lanes->y[v] == saved_y[v]));
            any |= lanes->running[v];
        }
        running = MASK_ANY(any) && (done % STEPS_BETWEEN_POLLS != 0 || !interrupt_signal());
    }
}

static void OF_REAL(escape_span)(const Escape *restrict escape, const View *out, int left, int right, int y) {
    const Real zero = {0};
    for (int x = left; x < right && !interrupt_signal(); x += VECTORS * WIDTH) {
        Scalar start[2][VECTORS * WIDTH];
        for (int i = 0; i < VECTORS * WIDTH; i++) {
            const Complex point = escape_point(escape, MIN(x + i, right - 1), y);
            start[0][i] = (Scalar)point.re;
            start[1][i] = (Scalar)point.im;
        }
        Lanes lanes;
        Mask unsafe = {0};
        memcpy(lanes.x, start[0], sizeof lanes.x);
        memcpy(lanes.y, start[1], sizeof lanes.y);
        EACH_VECTOR {
            lanes.re[v] = escape->julia ? zero + (Scalar)escape->c.re : lanes.x[v];
            lanes.im[v] = escape->julia ? zero + (Scalar)escape->c.im : lanes.y[v];
            lanes.norm[v] = zero;
            lanes.count[v] = lanes.running[v] = ~(Mask)zero;
            unsafe |= OF_REAL(orbit_norm)(lanes.re[v], lanes.im[v]) > (Scalar)escape->safe_norm;
        }
        OF_REAL(lanes_follow)(&lanes, escape, !MASK_ANY(unsafe));
        double *const values = field_at(out, x, y);
        for (int i = 0; i < MIN(right - x, VECTORS * WIDTH); i++) {
            const Scalar norm = lanes.norm[i / WIDTH][i % WIDTH];
            values[i] = norm <= (Scalar)escape->limit
                            ? (double)INFINITY
                            : escape_value(escape, (uint32_t)lanes.count[i / WIDTH][i % WIDTH] + 1, (double)norm);
        }
    }
}

#undef Mask
#undef Lanes
#undef WIDTH
#undef EACH_VECTOR
