// measure: a table of a lattice's sums, frame by frame.
#include "stages/stage.h"

#include <inttypes.h>

typedef struct {
    OutputOptions output;
} Options;

static const Option table[] = {OUTPUT_OPTIONS, {0}};

static bool begin(const Task *task, Sink *sink) {
    return sink_print(sink, "frame,step,population,density%s\n",
                      task->inputs[0].spins.present ? ",magnetization,energy" : "");
}

static bool record(const Task *task, Sink *sink, const Sample *sample) {
    const double cells = (double)rect_area(rect_of(task->shape.size));
    const uint64_t population = sample->tally.population;
    return sink_print(sink, "%d,%" PRIu64 ",%" PRIu64 ",%.15g", sample->frame, sample->step, population,
                      (double)population / cells) &&
           (!sample->spins.present ||
            sink_print(sink, ",%.15g,%.15g", sample_magnetization(sample, cells), sample_energy(sample, cells))) &&
           sink_print(sink, "\n");
}

const Stage measure_stage = {
    .name = "measure",
    .summary =
        "Writes a CSV row for each frame: the population and density, and for spins their magnetization and energy",
    .example = "- {type: random}\n"
               "- {type: life}\n"
               "- {type: measure, path: population.csv}\n",
    .inputs = {{"in", KIND_CELLS, .prefers_lattice = true, .help = "By default, the nearest earlier lattice"}},
    STAGE_OPTIONS(table),
    .begin = begin,
    .record = record,
};
