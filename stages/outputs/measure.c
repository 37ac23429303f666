// measure: a table of a lattice's sums, frame by frame.
#include "stages/stage.h"

#include <inttypes.h>

typedef struct {
    TableOptions table;
} Options;

static const Option table[] = {TABLE_OPTIONS, {0}};

static bool begin(const Task *task, Sink *sink) {
    return sink_print(sink, "frame,step,population,density%s",
                      task->inputs[0].spins.present ? ",magnetization,energy" : "") &&
           task_write_moving_keys(task, sink) && sink_print(sink, "\n");
}

static bool record(const Task *task, Sink *sink, const Sample *sample) {
    const double cells = (double)rect_area(rect_of(task->shape.size));
    const uint64_t population = sample->tally.population;
    return sink_print(sink, "%d,%" PRIu64 ",%" PRIu64 ",%.15g", sample->frame, sample->step, population,
                      (double)population / cells) &&
           (!sample->spins.present ||
            sink_print(sink, ",%.15g,%.15g", sample_magnetization(sample, cells), sample_energy(sample, cells))) &&
           task_write_moving_values(task, sink, sample->frame) && sink_print(sink, "\n");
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
    .inputs = {TABLE_INPUT},
    STAGE_OPTIONS(table),
    .begin = begin,
    .record = record,
};
