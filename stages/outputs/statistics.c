// statistics: equilibrium averages of thermal spins, with their errors. docs/ising.md defines the estimators.
#include "stages/outputs/series.h"
#include "stages/outputs/sums.h"

#include <inttypes.h>

enum { TAUS_FOR_ERRORS = 50 };
// The first four are of differences from the first sample, so that a variance keeps its digits on any lattice.
enum { ENERGY, ENERGY_2, SIZE, SIZE_2, MAGNETIZATION_2, MAGNETIZATION_4 };

typedef struct {
    TableOptions table;
} Options;

// A checkpoint holds its bytes, so its layout is fixed.
typedef struct {
    uint64_t first_population, first_bonds, unused[2];
    Series series;
} State;

static const Option table[] = {TABLE_OPTIONS, {0}};

static Tally first_of(const Task *task) {
    const State *const state = task->state;
    return (Tally){.population = state->first_population, .bonds = state->first_bonds};
}

static bool check(Task *task) {
    const OutputOptions *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    if (in->meaning.cells.spins.temperature == 0) {
        return TASK_FAIL(task, NULL, "`%s` must read an `ising` stage", task->name);
    }
    if (in->meaning.cells.moving_option) {
        return TASK_FAIL(
            task, NULL,
            "there is no equilibrium while `%s` moves: give it one value and put it in a `sweep`, or use `measure`",
            in->meaning.cells.moving_option);
    }
    if (in->meaning.cells.lacks_warmup) {
        return TASK_FAIL(
            task, NULL,
            "averages need a lattice in equilibrium: give the `ising` stage a `warmup`, such as `warmup: 10000`");
    }
    return options->every != EVERY_LAST ||
           TASK_FAIL(task, &options->every, "averages need many frames, so `every` cannot be last");
}

static double spin_count(const Task *task) {
    return task->inputs[0].meaning.sites;
}

static bool start(Task *task) {
    return sink_print(task->sink,
                      "samples,tau,energy,energy_error,abs_magnetization,abs_magnetization_error,specific_heat,"
                      "specific_heat_error,susceptibility,susceptibility_error,binder,binder_error\n");
}

static bool advance(Task *task, Steps steps) {
    (void)steps;
    State *const state = task->state;
    const Tally *const tally = task->in[0].data;
    const Spins model = task->inputs[0].meaning.cells.spins;
    const double spins = spin_count(task);
    if (state->series.count == 0) {
        state->first_population = tally->population;
        state->first_bonds = tally->bonds;
    }
    const double up = 2 * (double)tally->population - spins;
    const double first_up = 2 * (double)state->first_population - spins;
    const double broken = (double)tally->bonds - (double)state->first_bonds;
    const double energy = (2 * model.coupling * broken - model.field * (up - first_up)) / spins;
    const double size = (fabs(up) - fabs(first_up)) / spins;
    const double square = up / spins * (up / spins);
    series_add(&state->series, (const double[]){energy, energy * energy, size, size * size, square, square * square});
    return true;
}

static bool save(const Task *task, Sink *sink) {
    return sink_write(sink, task->state, sizeof(State));
}

static bool load(Task *task, FILE *file, uint64_t size) {
    State *const state = task->state;
    return size == sizeof *state && fread(state, sizeof *state, 1, file) == 1 && state->series.count > 0 &&
           series_is_whole(&state->series);
}

static double energy(const double *means, const void *context) {
    const Task *const task = context;
    const Tally first = first_of(task);
    return tally_energy(&first, &task->inputs[0].meaning) + means[ENERGY];
}

static double abs_magnetization(const double *means, const void *context) {
    const Task *const task = context;
    const Tally first = first_of(task);
    return fabs(tally_magnetization(&first, &task->inputs[0].meaning)) + means[SIZE];
}

static double response(const double *means, int moment, const Task *task) {
    return spin_count(task) * MAX(0, means[moment + 1] - means[moment] * means[moment]) /
           task->inputs[0].meaning.cells.spins.temperature;
}

static double specific_heat(const double *means, const void *task) {
    return response(means, ENERGY, task) / ((const Task *)task)->inputs[0].meaning.cells.spins.temperature;
}

static double susceptibility(const double *means, const void *task) {
    return response(means, SIZE, task);
}

static double binder(const double *means, const void *task) {
    (void)task;
    return 1 - means[MAGNETIZATION_4] / (3 * means[MAGNETIZATION_2] * means[MAGNETIZATION_2]);
}

// What has no value is left empty.
static bool write_number(Sink *sink, double number) {
    return isfinite(number) ? sink_print(sink, ",%.15g", number) : sink_print(sink, ",");
}

static bool finish(const Task *task, Sink *sink) {
    static const Estimator estimators[] = {energy, abs_magnetization, specific_heat, susceptibility, binder};
    const OutputOptions *const options = task->options;
    const Series *const series = &((const State *)task->state)->series;
    const double taus[] = {series_tau(series, ENERGY), series_tau(series, SIZE)};
    const double tau = MAX(taus[0], taus[1]);
    const double tau_frames = tau * (double)options->every;
    const bool enough = tau > 0 && (double)series->count >= TAUS_FOR_ERRORS * tau;
    if (tau == 0) {
        task_warn(task, "%s has no errors: the energy and |m| never changed in %" PRId64 " samples", options->path,
                  series->count);
    } else if (!enough) {
        task_warn(task,
                  "%s has no errors: they need %d times the autocorrelation time, which is at least %.3g frames; "
                  "raise `frames` to %.0f or more",
                  options->path, TAUS_FOR_ERRORS, tau_frames, ceil(2 * TAUS_FOR_ERRORS * tau_frames));
    }
    bool written =
        sink_print(sink, "%" PRId64, series->count) && write_number(sink, tau > 0 ? tau_frames : (double)NAN);
    for (int i = 0; written && i < COUNT(estimators); i++) {
        written = write_number(sink, series_estimate(series, estimators[i], task)) &&
                  write_number(sink, enough ? series_error(series, tau, estimators[i], task) : (double)NAN);
    }
    return written && sink_print(sink, "\n");
}

const Stage statistics_stage = {
    .name = "statistics",
    .summary =
        "Writes one CSV row of an `ising` stage's equilibrium averages, with errors that allow for autocorrelation",
    .notes = "It needs an `ising` stage that states its `warmup` and whose options do not move. [The Ising "
             "model](ising.md) defines the columns.",
    .example = "- {type: random, size: [16, 16]}\n"
               "- {type: ising, temperature: 2.5, warmup: 1000}\n"
               "- {type: statistics, path: averages.csv}\n",
    .inputs = {SUMS_INPUT},
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .check = check,
    .output = &(const OutputOps){.state = {start, advance, save, load}, .summarizes = true, .finish = finish},
};
