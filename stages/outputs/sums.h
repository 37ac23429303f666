// The sums over cells that tables read, as a small array: a Tally, or for cells on a plane a PlaneTally.
#pragma once

#include "kernels/outputs/tally.h"
#include "kernels/plane/box.h"
#include "stages/stage.h"

typedef struct {
    Tally canvas;    // Its live cells, with the hash of the whole.
    PlaneSums whole; // In the canvas's coordinates.
} PlaneTally;

// Makes them of any cells. A lattice has them as a port of its own.
extern const Stage sums_stage;

BufferType sums_type(const BufferType *cells);

typedef struct {
    OutputOptions output;
    int format;
} TableOptions;

// clang-format off
#define SUMS_PORT {.name = "sums", .kinds = KIND_ARRAY, .help = "What `measure` and `statistics` read"}
#define SUMS_INPUT {.name = "in", .kinds = KIND_CELLS, .prefers_lattice = true, .reduction = &sums_stage, \
                    .help = "By default, the nearest earlier lattice"}
#define TABLE_OPTIONS \
    OUTPUT_OPTIONS, \
    {COMMON(TableOptions, format, CHOICE), .fallback = "csv", CHOICES("csv"), .help = "The file's format"}
// clang-format on

// Both for each spin.
static inline double tally_magnetization(const Tally *tally, const Meaning *meaning) {
    return (2 * (double)tally->population - meaning->sites) / meaning->sites;
}

static inline double tally_energy(const Tally *tally, const Meaning *meaning) {
    const Spins spins = meaning->cells.spins;
    const double alignment = 2 * (meaning->sites - (double)tally->bonds) / meaning->sites;
    return 0 - spins.coupling * alignment - spins.field * tally_magnetization(tally, meaning);
}
