// measure: a table of a lattice's sums, frame by frame.
#include "stages/formats/csv.h"
#include "stages/outputs/sums.h"

#include <inttypes.h>

typedef struct {
    TableOptions table;
} Options;

static const Option table[] = {TABLE_OPTIONS, {0}};

static bool write_key(void *sink, const char *key, const char *value) {
    (void)value;
    return csv_write_field(sink, key, false);
}

static bool write_value(void *sink, const char *key, const char *value) {
    (void)key;
    return csv_write_field(sink, value, false);
}

static bool start(Task *task) {
    return sink_print(task->sink, "frame,step,population,density%s",
                      task->inputs[0].meaning.cells.spins.present ? ",magnetization,energy" : "") &&
           task->runner->visit_moving(task, write_key, task->sink) && sink_print(task->sink, "\n");
}

static bool advance(Task *task, Steps steps) {
    const Tally *const tally = task->in[0].data;
    const Meaning *const meaning = &task->inputs[0].meaning;
    return sink_print(task->sink, "%d,%" PRIu64 ",%" PRIu64 ",%.15g", task->frame, steps.to, tally->population,
                      (double)tally->population / meaning->sites) &&
           (!meaning->cells.spins.present || sink_print(task->sink, ",%.15g,%.15g", tally_magnetization(tally, meaning),
                                                        tally_energy(tally, meaning))) &&
           task->runner->visit_moving(task, write_value, task->sink) && sink_print(task->sink, "\n");
}

const Stage measure_stage = {
    .name = "measure",
    .summary =
        "Writes a CSV row a frame: population, density, for spins magnetization and energy, and each option that moves",
    .notes = "The columns are `frame,step,population,density`; after `majority` or `ising` also "
             "`magnetization,energy`, each per spin; then one for each option that moves, such as `ising.temperature`.",
    .example = "- {type: random}\n"
               "- {type: life}\n"
               "- {type: measure, path: population.csv}\n",
    .inputs = {SUMS_INPUT},
    STAGE_OPTIONS(table),
    .output = &(const OutputOps){.state = {.start = start, .advance = advance}, .lists_motion = true},
};
