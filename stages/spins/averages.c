// The form of `statistics` that averages thermal spins.
#include "stages/formats/csv.h"
#include "stages/outputs/statistics.h"
#include "stages/spins/observables.h"

#include <inttypes.h>

// From FIRST_VALUE up to COLUMN_WARNING, each quantity has two columns: its value and its error.
enum { COLUMN_SAMPLES, COLUMN_TAU, FIRST_VALUE, COLUMN_WARNING = FIRST_VALUE + 2 * QUANTITIES, COLUMNS };

#define WITH_ERROR(name) name, name "_error"
const char *const SPIN_COLUMNS[COLUMNS + 1] = {"samples",
                                               "tau",
                                               WITH_ERROR("energy"),
                                               WITH_ERROR("abs_magnetization"),
                                               WITH_ERROR("specific_heat"),
                                               WITH_ERROR("susceptibility"),
                                               WITH_ERROR("binder"),
                                               WITH_ERROR("magnetization"),
                                               WITH_ERROR("m2"),
                                               WITH_ERROR("m4"),
                                               WITH_ERROR("xi"),
                                               WITH_ERROR("staggered_magnetization"),
                                               WITH_ERROR("staggered_susceptibility"),
                                               WITH_ERROR("staggered_binder"),
                                               "warning"};

// Counts the samples in each phase near a first-order transition. The struct is saved byte for byte in checkpoints.
typedef struct {
    Coexistence coexistence;
    uint64_t ordered_samples, disordered_samples;
} Visits;

typedef struct {
    int columns[COLUMNS], count;
    Visits visits;
    Ensemble ensemble;
} State;
_Static_assert(sizeof(State) <= sizeof((StatisticsState *)NULL)->own, "the stage's state holds it");

typedef struct {
    Trust trust;
    double signed_tau; // The `tau` to use for the signed m, or zero if the error of m is withheld.
    PhaseVerdict phase;
} Findings;

static bool is_of_quantity(int column) {
    return column >= FIRST_VALUE && column < COLUMN_WARNING;
}

static bool is_error(int column) {
    return is_of_quantity(column) && (column - FIRST_VALUE) % 2;
}

static Quantity quantity_of(int column) {
    return (Quantity)((column - FIRST_VALUE) / 2);
}

static bool needs_modes(const char *listed) {
    bool needs = !listed;
    for (int i = 0; listed && listed[i]; i++) {
        needs |= listed[i] - 1 >= FIRST_VALUE + 2 * BASIC_QUANTITIES;
    }
    return needs;
}

// Lists the columns. The series keeps only the moments that those columns need.
static bool describe(Task *task) {
    const char *const listed = ((const StatisticsOptions *)task->options)->columns;
    State *const state = statistics_own(task);
    state->ensemble.type = task->inputs;
    statistics_series(task)->moments = needs_modes(listed) ? ALL_MOMENTS : BASIC_MOMENTS;
    SpinSampling *const sampling = task->inputs->meaning.cells.spins.sampling;
    if (sampling) {
        sampling->wants_modes |= needs_modes(listed);
    }
    state->count = 0;
    for (int i = 0; listed ? listed[i] : i < COLUMNS; i++) {
        const int column = listed ? listed[i] - 1 : i;
        if (listed || !is_of_quantity(column) || quantity_estimator(quantity_of(column), task->inputs)) {
            state->columns[state->count++] = column;
        }
    }
    return true;
}

static bool check(Task *task) {
    const CellModel *const model = &task->inputs[0].meaning.cells;
    if (!model->spins.is_thermal) {
        return TASK_FAIL(task, NULL, "`%s` must read an `ising`, a `potts` or a `simulate` stage", task->name);
    }
    if (model->animated_option) {
        return statistics_refuse_motion(task, model->animated_option);
    }
    if (model->spins.temperature == 0) {
        return TASK_FAIL(task, NULL,
                         "at `temperature: 0` spins freeze where chance leaves them, and have no equilibrium "
                         "to average; use `measure`");
    }
    if (model->lacks_warmup) {
        return TASK_FAIL(
            task, NULL,
            "averages need a lattice in equilibrium: give the `%s` stage a `warmup`, such as `warmup: 1000`",
            model->spins.is_potts ? "potts" : "ising");
    }
    return true;
}

static bool start(Task *task) {
    const State *const state = statistics_own(task);
    bool written = true;
    for (int i = 0; written && i < state->count; i++) {
        written = csv_write_field(task->sink, SPIN_COLUMNS[state->columns[i]], i == 0);
    }
    return written && sink_print(task->sink, "\n");
}

static void count_visit(Visits *visits, const Tally *tally) {
    visits->ordered_samples += tally->bonds <= visits->coexistence.ordered_bonds;
    visits->disordered_samples += tally->bonds >= visits->coexistence.disordered_bonds;
}

static bool advance(Task *task, Steps steps) {
    (void)steps;
    State *const state = statistics_own(task);
    if (statistics_series(task)->count == 0) {
        state->ensemble.first = observe_first(task->inputs, sums_of_replica(task, 0), statistics_series(task)->moments);
        state->visits.coexistence = task->inputs->meaning.cells.spins.sampling->coexistence;
    }
    for (int64_t replica = 0; replica < statistics_series(task)->replicas; replica++) {
        double moments[ALL_MOMENTS];
        const Tally *const tally = sums_of_replica(task, replica);
        observe(&state->ensemble, tally, statistics_series(task)->moments, moments);
        count_visit(&state->visits, tally);
        series_add(statistics_series(task), replica, moments);
    }
    return true;
}

// The Visits come last, and are saved only if the stable phase is in doubt.
static bool save(const Task *task, Sink *sink) {
    const State *const state = statistics_own(task);
    return sink_write(sink, &state->ensemble.first, sizeof(FirstSample)) &&
           series_save(statistics_series(task), sink) &&
           (state->visits.coexistence.verdict == PHASE_CLEAR || sink_write(sink, &state->visits, sizeof(Visits)));
}

static bool load(Task *task, FILE *file, uint64_t size) {
    State *const state = statistics_own(task);
    const uint64_t plain_size = sizeof(FirstSample) + series_saved_bytes(statistics_series(task));
    const bool has_visits = size == plain_size + sizeof(Visits);
    return (size == plain_size || has_visits) && fread(&state->ensemble.first, sizeof(FirstSample), 1, file) == 1 &&
           series_load(statistics_series(task), file) &&
           (!has_visits || fread(&state->visits, sizeof(Visits), 1, file) == 1);
}

// A run that has visited both phases and passes the tests of the errors has weighted the phases correctly.
static PhaseVerdict phase_of(const Visits *visits, Doubt doubt) {
    const bool mixes = visits->ordered_samples > 0 && visits->disordered_samples > 0 && doubt == DOUBT_NONE;
    return mixes ? PHASE_CLEAR : (PhaseVerdict)visits->coexistence.verdict;
}

// Tests the series. At zero field, slow changes of m's sign affect only the error of `magnetization`.
static Findings findings_of(const Task *task) {
    const Series *const series = statistics_series(task);
    const Spins spins = task->inputs->meaning.cells.spins;
    const bool has_all = series->moments == ALL_MOMENTS;
    Findings findings = {0};
    trust_examine(task, (Observable){MOMENT_ENERGY, MOMENT_ENERGY_2, false}, "the energy", &findings.trust);
    trust_examine(task, (Observable){MOMENT_SIZE, MOMENT_SIZE_2, false}, "|m|", &findings.trust);
    if (has_all && spins.coupling < 0) {
        trust_examine(task, (Observable){MOMENT_STAGGERED_SIZE, MOMENT_STAGGERED_SIZE_2, false}, "the staggered |m|",
                      &findings.trust);
    }
    if (has_all && spins.field != 0) {
        trust_examine(task, (Observable){MOMENT_M, MOMENT_M_2, false}, "m", &findings.trust);
    }
    findings.phase = phase_of(&((const State *)statistics_own(task))->visits, findings.trust.doubt);
    findings.signed_tau = findings.trust.tau;
    if (has_all && spins.field == 0 && !spins.is_potts) {
        const Diagnosis sign = series_diagnose(series, (Observable){MOMENT_M, MOMENT_M_2, true});
        findings.signed_tau = sign.doubt == DOUBT_NONE ? MAX(findings.trust.tau, sign.tau) : 0;
    }
    return findings;
}

// Sets `text` to the `warning` column, which is empty if the errors can be trusted.
static void word_warning(const Task *task, const Findings *findings, char *text) {
    if (findings->phase == PHASE_UNKNOWN) {
        snprintf(text, FIELD_BYTES,
                 "the temperature is too near a first-order transition to tell the stable phase, "
                 "and the spins seldom pass between the phases");
    } else if (findings->phase == PHASE_MIXED) {
        snprintf(text, FIELD_BYTES,
                 "both phases of a first-order transition count on so small a lattice, "
                 "and the spins seldom pass between them: raise `frames`");
    } else if (findings->trust.tau == 0) {
        snprintf(text, FIELD_BYTES, "the energy and |m| never changed");
    } else {
        trust_word_doubt(task, &findings->trust, text);
    }
}

// Returns the column's number, or NaN if the field is to stay empty.
static double number_in(const Task *task, const Findings *findings, int column) {
    const State *const state = statistics_own(task);
    if (findings->phase == PHASE_UNKNOWN) {
        return (double)NAN;
    }
    if (column == COLUMN_TAU) {
        return trust_tau_in_frames(task, &findings->trust);
    }
    const Estimator estimator = quantity_estimator(quantity_of(column), task->inputs);
    const double tau = quantity_of(column) == QUANTITY_MAGNETIZATION ? findings->signed_tau : findings->trust.tau;
    if (!estimator ||
        (is_error(column) && (findings->trust.doubt != DOUBT_NONE || findings->phase != PHASE_CLEAR || tau == 0))) {
        return (double)NAN;
    }
    if (is_error(column)) {
        return series_error(statistics_series(task), tau, estimator, &state->ensemble);
    }
    double means[ALL_MOMENTS];
    series_means(statistics_series(task), 0, series_bins(statistics_series(task)), means);
    return estimator(means, &state->ensemble);
}

static void word_field(const Task *task, const Findings *findings, int column, char *text) {
    const Series *const series = statistics_series(task);
    if (column == COLUMN_SAMPLES) {
        snprintf(text, FIELD_BYTES, "%" PRId64, series->count * series->replicas);
    } else if (column == COLUMN_WARNING) {
        word_warning(task, findings, text);
    } else {
        statistics_word_number(number_in(task, findings, column), text);
    }
}

static bool finish(Task *task, Sink *sink) {
    const State *const state = statistics_own(task);
    const Findings findings = findings_of(task);
    char text[FIELD_BYTES];
    word_warning(task, &findings, text);
    if (text[0]) {
        task_warn(task, "%s has no %s: %s", ((const OutputOptions *)task->options)->path,
                  findings.phase == PHASE_UNKNOWN ? "values" : "errors", text);
    }
    bool written = true;
    for (int i = 0; written && i < state->count; i++) {
        word_field(task, &findings, state->columns[i], text);
        written = csv_write_field(sink, text, i == 0);
    }
    return written && sink_print(sink, "\n");
}

static bool has_same_values(const Task *task, const char *path, XXH128_hash_t digest) {
    (void)digest;
    const State *const state = statistics_own(task);
    FILE *const file = fopen(path, "rbe");
    const Findings findings = findings_of(task);
    CsvRow row = {0};
    bool same = file && csv_read_row(file, &row) && csv_read_row(file, &row) && row.count == state->count;
    for (int i = 0; same && i < state->count; i++) {
        const int column = state->columns[i];
        if (column == COLUMN_SAMPLES || (is_of_quantity(column) && !is_error(column))) {
            char text[FIELD_BYTES];
            word_field(task, &findings, column, text);
            same = strcmp(text, row.fields[i]) == 0;
        }
    }
    csv_free(&row);
    if (file) {
        fclose(file);
    }
    return same;
}

const Stage spin_averages = {
    .describe = describe,
    .check = check,
    .start = start,
    .advance = advance,
    .save = save,
    .load = load,
    .finish = finish,
    .has_content = has_same_values,
};
