// Works out which values a stream holds in registers, and where each comes from.
#include "kernels/models/stream.h"

#include <stdlib.h>

// A value is kept for at most this many iterations between two uses. After a longer wait it is fetched again.
enum { LONGEST_WAIT = 2 };
enum { MOST_ROWS_ABOVE = 256, FEWEST_OWN_COLUMNS = 8 };

int stream_find(const Stream *stream, Held held) {
    for (int i = stream->held_count - 1; i >= 0; i--) {
        const Held *const other = &stream->held[i];
        if (other->column == held.column && other->age == held.age && other->signal == held.signal &&
            other->dz == held.dz) {
            return i;
        }
    }
    return NOT_HELD;
}

// A stream that comes to MOST_HELD values is refused later.
static void hold(Stream *stream, Held held) {
    if (stream->held_count < MOST_HELD && stream_find(stream, held) == NOT_HELD) {
        stream->held[stream->held_count++] = held;
    }
}

static Held aged(Held held, int iterations) {
    held.age += iterations;
    return held;
}

Held stream_held_at(const Stream *stream, const StreamStage *stage, int plane, int column, const int *offset) {
    const int signal = stage->reads[plane];
    return (Held){signal, offset[AXIS_Z], column + offset[AXIS_X],
                  stage->lag - stream->signals[signal].lag - offset[AXIS_Y]};
}

// Makes the stage wait for a reading, and widens `halos` to serve it. Sets *above to the rows that it needs above.
static bool admit_reading(const Stream *stream, const Reading *reading, StreamStage *stage, int *halos, int *above) {
    const Signal *const signal = &stream->signals[stage->reads[reading->plane]];
    const bool is_computed = signal_is_computed(stage->reads[reading->plane]);
    const bool clamps = is_computed && grid_clamps(&stream->program->grid);
    const int *const offset = reading->offset;
    if (reading->kind == READ_CONVOLUTION) {
        const int reach = stream->program->convolutions[reading->kernel].reach[AXIS_Y];
        stage->lag = MAX(stage->lag, reach);
        *above = MAX(*above, reach);
        return !is_computed;
    }
    // A value from another layer arrives one iteration late.
    const bool is_received = is_computed && offset[AXIS_Z] != 0;
    stage->lag = MAX(stage->lag, signal->lag + (clamps ? MAX(offset[AXIS_Y], 0) : offset[AXIS_Y]) + is_received);
    *above = MAX(*above, -offset[AXIS_Y]);
    bool is_possible = !is_received || stream->form.layers > 1;
    for (int axis = 0; is_computed && axis < AXES; axis++) {
        halos[axis] = MAX(halos[axis], signal->halos[axis] + abs(offset[axis]));
        is_possible &= !clamps || abs(offset[axis]) <= 1;
    }
    return is_possible;
}

// A convolution needs only the newest of its rows.
static void hold_window(Stream *stream, const StreamStage *stage, const Reading *reading) {
    const Convolution *const convolution = &stream->program->convolutions[reading->kernel];
    for (const Tap *tap = convolution->taps; tap < convolution->taps + convolution->count; tap++) {
        for (int i = 0; stream->held_count < MOST_HELD && i < 4 * stream->form.columns; i++) {
            const int offset[AXES] = {
                i & 1 && convolution->is_even[AXIS_X] ? -tap->offset[AXIS_X] : tap->offset[AXIS_X],
                convolution->reach[AXIS_Y],
                i & 2 && convolution->is_even[AXIS_Z] ? -tap->offset[AXIS_Z] : tap->offset[AXIS_Z]};
            hold(stream, stream_held_at(stream, stage, reading->plane, i / 4, offset));
        }
    }
}

static void hold_reading(Stream *stream, const StreamStage *stage, const Reading *reading) {
    for (int column = 0; column < stream->form.columns; column++) {
        const Held held = stream_held_at(stream, stage, reading->plane, column, reading->offset);
        hold(stream, held);
        if (signal_is_computed(held.signal) && grid_clamps(&stream->program->grid)) {
            hold(stream, aged(held, reading->offset[AXIS_Y]));
        }
    }
}

static bool add_stage(Stream *stream, int pass) {
    const PassFacts *const facts = &stream->facts[pass];
    StreamStage *const stage = &stream->stages[stream->stage_count++];
    *stage = (StreamStage){pass, .lag = stream->stage_count > 1 ? stage[-1].lag : 0};
    memcpy(stage->reads, stream->last, sizeof stage->reads);
    Signal given = {0};
    int above = 0;
    bool good = stream->signal_count + count_bits(facts->fields) <= MOST_SIGNALS && facts->taps < 16 * MOST_HELD;
    for (int i = 0; good && i < facts->reading_count; i++) {
        const Reading *const reading = &stream->program->readings[facts->readings[i]];
        good = reading->kind > READ_CONVOLUTION || admit_reading(stream, reading, stage, given.halos, &above);
    }
    for (int i = 0; good && i < facts->reading_count; i++) {
        const Reading *const reading = &stream->program->readings[facts->readings[i]];
        if (reading->kind <= READ_CONVOLUTION) {
            (reading->kind == READ_PLANE ? hold_reading : hold_window)(stream, stage, reading);
        }
    }
    given.lag = stage->lag;
    stream->rows_above += above;
    for (unsigned fields = good ? facts->fields : 0; fields; fields &= fields - 1) {
        const int signal = stream->signal_count++;
        stream->signals[signal] = given;
        stream->last[FIRST_FIELD_PLANE + lowest_bit(fields)] = stage->gives[lowest_bit(fields)] = signal;
        for (int column = 0; column < stream->form.columns; column++) {
            hold(stream, (Held){signal, .column = column});
        }
    }
    for (int axis = 0; axis < AXES; axis++) {
        stream->halos[axis] = MAX(stream->halos[axis], given.halos[axis]);
    }
    return good && stream->held_count < MOST_HELD;
}

static void fill_short_waits(Stream *stream) {
    _Static_assert(LONGEST_WAIT == 2, "only one age can lie between two uses");
    for (int i = stream->held_count - 1; i >= 0; i--) {
        if (stream_find(stream, aged(stream->held[i], -LONGEST_WAIT)) != NOT_HELD) {
            hold(stream, aged(stream->held[i], -1));
        }
    }
}

static void add_exchange(Stream *stream, Held held) {
    int i = 0;
    while (i < stream->exchange_count &&
           (stream->exchanges[i].signal != held.signal || stream->exchanges[i].age != held.age)) {
        i++;
    }
    stream->exchanges[MIN(i, MOST_SIGNALS - 1)] = (Held){held.signal, .age = held.age};
    stream->exchange_count += i == stream->exchange_count && i < MOST_SIGNALS;
}

// A computed value from another lane or layer must be held there. A lane's own computed values cannot be fetched again,
// so they are kept from the start. The list grows during the loop.
static void hold_sources(Stream *stream) {
    for (int i = 0; i < stream->held_count; i++) {
        const Held held = stream->held[i];
        if (!signal_is_computed(held.signal)) {
            continue;
        }
        if (held_is_own(stream, held)) {
            hold(stream, aged(held, held.age > 0 ? -1 : 0));
        } else if (stream_find(stream, aged(held, -1)) == NOT_HELD) {
            for (int column = 0; column < stream->form.columns; column++) {
                hold(stream, (Held){held.signal, 0, column, held.age - (held.dz != 0)});
            }
            if (held.dz != 0) {
                add_exchange(stream, held);
            }
        }
    }
}

// Returns how many pieces of `length`, each with two halos, cover an axis, or 0 if the halos leave too little. One
// piece needs no halo if it meets itself around a torus, or if it holds both of two edges that are repeated.
static int cover_axis(Stream *stream, int axis, int length, int fewest) {
    const SiteGrid *const grid = &stream->program->grid;
    const int side = grid->sides[axis];
    int *const halo = &stream->halos[axis];
    *halo = (grid->edges == EDGE_WRAP && side == length) || (grid_clamps(grid) && side <= length) ? 0 : *halo;
    return length - 2 * *halo >= fewest ? divide_up(side, length - 2 * *halo) : 0;
}

bool stream_plan(Stream *stream, const SiteProgram *program, const PassFacts *facts, StreamForm form) {
    *stream = (Stream){program, facts, form, .signal_count = MOST_PLANES};
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        stream->last[plane] = plane;
    }
    bool good = form.steps * form.passes <= MOST_STAGES_OF_STREAM && program->grid.sides[AXIS_X] % form.columns == 0 &&
                (size_t)form.columns * program_site_bytes(program) <= 16;
    for (int stage = 0; good && stage < form.steps * form.passes; stage++) {
        good = add_stage(stream, form.first_pass + stage % form.passes);
    }
    if (!good) {
        return false;
    }
    fill_short_waits(stream);
    hold_sources(stream);
    for (int i = 0; i < stream->held_count; i++) {
        stream->younger[i] = stream_find(stream, aged(stream->held[i], -1));
    }
    stream->halos[AXIS_X] = form.columns * divide_up(stream->halos[AXIS_X], form.columns);
    stream->strips = cover_axis(stream, AXIS_X, STREAM_LANES * form.columns, FEWEST_OWN_COLUMNS);
    stream->tiles = cover_axis(stream, AXIS_Z, form.layers, 1);
    return stream->strips && stream->tiles && stream->held_count < MOST_HELD && stream->rows_above <= MOST_ROWS_ABOVE &&
           stream->stages[stream->stage_count - 1].lag <= MOST_ROWS_ABOVE &&
           (form.layers > 1) == (stream->exchange_count > 0);
}

// Where edges are repeated or mirrored, the columns past an edge are no vector.
bool stream_loads_vector(const Stream *stream, Held held) {
    const int columns = stream->form.columns;
    const int first = held.column - modulo(held.column, columns);
    int loaded = 0;
    for (held.column = first; held.column < first + columns; held.column++) {
        const int index = stream_find(stream, held);
        loaded += index != NOT_HELD && stream->younger[index] == NOT_HELD;
    }
    return loaded > 1 && (first == 0 || !grid_clamps(&stream->program->grid));
}

int64_t stream_units(const Stream *stream) {
    const SiteGrid *const grid = &stream->program->grid;
    return (int64_t)stream->strips * stream->tiles * divide_up(grid->sides[AXIS_Y], stream->form.band_rows) *
           grid->replicas;
}
