// Runs a pass at one batch of sites on the CPU. sites_cpu.c includes this file once for each precision, with Real as
// the vector's type and Scalar as a lane's.

#define VECTOR_LANES ((int)(sizeof(Real) / sizeof(Scalar)))

// Copies `count` values of a row, from column x on and `period` apart. `row` is NULL for a row of zeros.
static void OF_REAL(gather)(const SiteGrid *grid, const Scalar *row, int x, int period, int count,
                            Scalar *restrict to) {
    const int width = grid->sides[AXIS_X];
    int first = 0;
    int end = row ? count : 0;
    for (; first < end && x + first * period < 0; first++) {
        const int column = edge_fold(x + first * period, width, grid->edges);
        to[first] = column == PAST_EDGE ? 0 : row[column];
    }
    for (; first < end && x + (end - 1) * period >= width; end--) {
        const int column = edge_fold(x + (end - 1) * period, width, grid->edges);
        to[end - 1] = column == PAST_EDGE ? 0 : row[column];
    }
    if (!row) {
        memset(to, 0, (size_t)count * sizeof *to);
    } else if (period == 1 && first < end) {
        memcpy(to + first, row + x + first, (size_t)(end - first) * sizeof *to);
    } else if (period == 2) {
        for (ptrdiff_t i = first; i < end; i++) {
            to[i] = row[x + 2 * i];
        }
    } else {
        for (ptrdiff_t i = first; i < end; i++) {
            to[i] = row[x + period * i];
        }
    }
}

// Returns the row of a plane at an offset from a stretch, or NULL for a row of zeros.
static Scalar *OF_REAL(row_at)(const Worker *worker, const Stretch *stretch, int plane, int dy, int dz) {
    const int64_t start = grid_row_start(worker->grid, stretch->y + dy, stretch->z + dz);
    return start < 0 ? NULL : (Scalar *)worker->job.planes[plane] + replica_start(worker, stretch) + start;
}

PORTABLE Real OF_REAL(load_pair)(const Scalar *middle, int dx, bool is_even) {
    Real one;
    Real other;
    memcpy(&one, middle + dx, sizeof one);
    memcpy(&other, middle - dx, sizeof other);
    return is_even && dx ? one + other : one;
}

// Adds the taps from `first` up to `end`, which have one dy and one dz, to the sums of `count` lanes. `lines` holds the
// rows at dz and, if that is paired, at -dz.
PORTABLE void OF_REAL(add_taps)(const Tap *first, const Tap *end, const Scalar *const *lines, const bool is_even,
                                const bool has_two_lines, int count, Real *sums) {
    enum { VECTORS = GROUP_BYTES / sizeof(Real) < 4 ? GROUP_BYTES / sizeof(Real) : 4 };
    for (int lane = 0; lane < count; lane += VECTORS * VECTOR_LANES, sums += VECTORS) {
        Real own[VECTORS];
        memcpy(own, sums, sizeof own);
        for (const Tap *tap = first; tap < end; tap++) {
            const Real weight = (Scalar)tap->weight - (Real){0};
            UNROLL
            for (int i = 0; i < VECTORS; i++) {
                Real value = OF_REAL(load_pair)(lines[0] + lane + i * VECTOR_LANES, tap->offset[AXIS_X], is_even);
                if (has_two_lines) {
                    value += OF_REAL(load_pair)(lines[1] + lane + i * VECTOR_LANES, tap->offset[AXIS_X], is_even);
                }
                own[i] = OF_REAL(fma)(weight, value, own[i]);
            }
        }
        memcpy(sums, own, sizeof own);
    }
}

// Convolves a stretch of consecutive sites, in the order that convolution.h defines.
static void OF_REAL(convolve_stretch)(const Worker *worker, const Stretch *stretch, const Reading *reading,
                                      Scalar *to) {
    enum { VECTORS = SLOT_BYTES / sizeof(Real), LINE = SLOT_BYTES / sizeof(Scalar) + 2 * (size_t)INT8_MAX };
    const Convolution *const convolution = &worker->code->program->convolutions[reading->kernel];
    const int reach = convolution->reach[AXIS_X];
    const int count = (int)round_up((size_t)stretch->count, GROUP_BYTES / sizeof(Scalar));
    const bool is_inside = stretch->x >= reach && stretch->x + count + reach <= worker->grid->sides[AXIS_X];
    Scalar copies[2][LINE] = {{0}};
    Real totals[VECTORS] = {{0}};
    Real sums[VECTORS] = {{0}};
    for (const Tap *first = convolution->taps, *end = first; first < convolution->taps + convolution->count;
         first = end) {
        while (!end++->ends_row && end->offset[AXIS_Z] == first->offset[AXIS_Z]) {
        }
        const bool has_two_lines = convolution->is_even[AXIS_Z] && first->offset[AXIS_Z];
        const Scalar *lines[2] = {NULL, NULL};
        for (int i = 0; i <= has_two_lines; i++) {
            const Scalar *const row = OF_REAL(row_at)(worker, stretch, reading->plane, first->offset[AXIS_Y],
                                                      i ? -first->offset[AXIS_Z] : first->offset[AXIS_Z]);
            lines[i] = row && is_inside ? row + stretch->x : copies[i] + reach;
            if (!row || !is_inside) {
                OF_REAL(gather)(worker->grid, row, stretch->x - reach, 1, stretch->count + 2 * reach, copies[i]);
            }
        }
        if (convolution->is_even[AXIS_X] && !has_two_lines) {
            OF_REAL(add_taps)(first, end, lines, true, false, count, sums);
        } else {
            OF_REAL(add_taps)(first, end, lines, convolution->is_even[AXIS_X], has_two_lines, count, sums);
        }
        for (int i = 0; end[-1].ends_row && i < count / VECTOR_LANES; i++) {
            totals[i] += sums[i];
            sums[i] = (Real){0};
        }
    }
    memcpy(to, totals, (size_t)stretch->count * sizeof *to);
}

static void OF_REAL(read_stretch)(const Worker *worker, const Stretch *stretch, const Reading *reading, Scalar *to) {
    const int period = groups_of(worker)->periods[AXIS_X];
    if (reading->kind == READ_PLANE) {
        OF_REAL(gather)
        (worker->grid,
         OF_REAL(row_at)(worker, stretch, reading->plane, reading->offset[AXIS_Y], reading->offset[AXIS_Z]),
         stretch->x + reading->offset[AXIS_X], period, stretch->count, to);
    } else if (reading->kind == READ_CONVOLUTION && period == 1) {
        OF_REAL(convolve_stretch)(worker, stretch, reading, to);
    } else if (reading->kind == READ_CONVOLUTION) {
        const Convolution *const convolution = &worker->code->program->convolutions[reading->kernel];
        const Scalar *const replica =
            (const Scalar *)worker->job.planes[reading->plane] + replica_start(worker, stretch);
        for (int i = 0; i < stretch->count; i++) {
            to[i] = JOIN(convolve_, Scalar)(replica, worker->grid, convolution->taps, convolution->count,
                                            convolution_evens(convolution), stretch->x + i * period, stretch->y,
                                            stretch->z);
        }
    } else {
        const Scalar value =
            (Scalar)(reading->kind == READ_LAYER  ? (uint64_t)stretch->z
                     : reading->kind == READ_STEP ? worker->step
                                                  : worker->job.first_replica + (uint64_t)stretch->replica);
        for (int i = 0; i < stretch->count; i++) {
            to[i] = value;
        }
    }
}

// Returns the lanes of the pass's reading number `index`, which lie either in its plane or in its slot.
PORTABLE Scalar *OF_REAL(read_lanes)(const Worker *worker, int index, int number, bool is_direct) {
    const Reading *const reading = &worker->code->program->readings[number];
    const Stretch *const first = worker->stretches;
    const int x = first->x + reading->offset[AXIS_X];
    if (is_direct && worker->rows[index] && x >= 0 && x + first->count <= worker->grid->sides[AXIS_X]) {
        return (Scalar *)worker->rows[index] + x;
    }
    Scalar *const slot = (Scalar *)(void *)(worker->machine.memory + (size_t)number * SLOT_STRIDE);
    for (const Stretch *stretch = first; stretch < first + worker->stretch_count; stretch++) {
        OF_REAL(read_stretch)(worker, stretch, reading, slot + stretch->lane);
    }
    return slot;
}

static Scalar *OF_REAL(target_at)(const Worker *worker, int target, const Stretch *stretch) {
    void *const array = worker->code->program->targets == TARGETS_FIELDS
                            ? worker->job.planes[FIRST_FIELD_PLANE + target]
                            : worker->job.targets[target];
    return (Scalar *)array + (stretch_start(worker, stretch) - worker->job.first_site);
}

static void OF_REAL(scatter)(const Worker *worker, int target, const Scalar *restrict lanes) {
    const ptrdiff_t period = groups_of(worker)->periods[AXIS_X];
    for (const Stretch *stretch = worker->stretches; stretch < worker->stretches + worker->stretch_count; stretch++) {
        Scalar *const to = OF_REAL(target_at)(worker, target, stretch);
        for (ptrdiff_t i = 0; i < stretch->count; i++) {
            to[i * period] = lanes[stretch->lane + i];
        }
    }
}

static bool OF_REAL(are_finite)(const Scalar *lanes, int count) {
    int others = 0;
    for (int i = 0; i < count; i++) {
        others |= !(lanes[i] * 0 == 0);
    }
    return !others;
}

// Runs the worker's stretches, and forgets them. If `is_direct`, they are one stretch of run_row's, which fills whole
// groups of lanes.
static void OF_REAL(run_batch)(Worker *worker, bool is_direct) {
    const SiteProgram *const program = worker->code->program;
    const PassFacts *const facts = &worker->code->facts[worker->pass];
    const int *const values = program->passes[worker->pass].values;
    Machine *const machine = &worker->machine;
    machine->bytes = round_up((size_t)worker->lanes * sizeof(Scalar), GROUP_BYTES);
    if (facts->reads_place) {
        set_places(worker);
    }
    for (int i = 0; i < facts->reading_count; i++) {
        machine->slots[facts->readings[i]] = (char *)OF_REAL(read_lanes)(worker, i, facts->readings[i], is_direct);
    }
    const int targets = worker->code->bytecode.own_slots - program->reading_count;
    for (int target = 0; target < targets; target++) {
        const int slot = program->reading_count + target;
        machine->slots[slot] = is_direct && values[target] != NO_TERM
                                   ? (char *)OF_REAL(target_at)(worker, target, worker->stretches)
                                   : machine->memory + (size_t)slot * SLOT_STRIDE;
    }
    ON_UNIT(OF_REAL(interpret))(machine, &worker->code->routines[worker->pass]);
    for (int target = 0; target < targets; target++) {
        const Scalar *const lanes = (const Scalar *)(void *)machine->slots[program->reading_count + target];
        if (!is_direct && values[target] != NO_TERM) {
            OF_REAL(scatter)(worker, target, lanes);
        }
        if (target < MOST_FIELDS && worker->checked_fields >> target & 1 &&
            !OF_REAL(are_finite)(lanes, worker->lanes)) {
            shared_raise(&worker->job.failures[target], ~(worker->step + 1));
        }
    }
    worker->lanes = worker->stretch_count = 0;
}

// The interpreter reads and writes one array at a time, which leaves the processor's own prefetching little to go on.
PORTABLE void OF_REAL(prefetch_next_batch)(const Worker *worker, const Stretch *stretch) {
    const PassFacts *const facts = &worker->code->facts[worker->pass];
    const size_t start = stretch_start(worker, stretch) * sizeof(Scalar) + SLOT_BYTES;
    const size_t ahead = (size_t)facts->reach[AXIS_Y] * (size_t)worker->grid->sides[AXIS_X] * sizeof(Scalar);
    for (unsigned fields = facts->swaps; fields; fields &= fields - 1) {
        const uintptr_t from = (uintptr_t)worker->job.planes[FIRST_FIELD_PLANE + lowest_bit(fields)] + start + ahead;
        const uintptr_t to = (uintptr_t)worker->job.targets[lowest_bit(fields)] + start;
        UNROLL
        for (size_t at = 0; at < SLOT_BYTES; at += 64) {
            // NOLINTBEGIN(performance-no-int-to-ptr): the addresses may lie past the planes.
            __builtin_prefetch((const void *)(from + at), 0);
            __builtin_prefetch((const void *)(to + at), 1);
            // NOLINTEND(performance-no-int-to-ptr)
        }
    }
}

// Runs consecutive sites of one row, in batches. A pass that stores into the fields themselves must not see its own
// results, so its readings are copied.
static void OF_REAL(run_row)(Worker *worker, Stretch stretch) {
    const SiteProgram *const program = worker->code->program;
    const PassFacts *const facts = &worker->code->facts[worker->pass];
    for (int i = 0; stretch.count > 0 && i < facts->reading_count; i++) {
        const Reading *const reading = &program->readings[facts->readings[i]];
        worker->rows[i] =
            reading->kind == READ_PLANE && program->targets != TARGETS_FIELDS
                ? OF_REAL(row_at)(worker, &stretch, reading->plane, reading->offset[AXIS_Y], reading->offset[AXIS_Z])
                : NULL;
    }
    for (const int end = stretch.x + stretch.count; stretch.x < end; stretch.x += stretch.count) {
        stretch.count = MIN(end - stretch.x, (int)(SLOT_BYTES / sizeof(Scalar)));
        worker->stretches[worker->stretch_count++] = stretch;
        worker->lanes = stretch.count;
        if (!worker->is_cached) {
            OF_REAL(prefetch_next_batch)(worker, &stretch);
        }
        OF_REAL(run_batch)(worker, (size_t)stretch.count * sizeof(Scalar) % GROUP_BYTES == 0);
    }
}

#undef VECTOR_LANES
