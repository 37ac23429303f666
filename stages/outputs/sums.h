// The sums over cells that tables read, as a small array: for each replica a Tally and its Modes, or for cells on a
// plane a PlaneTally.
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
// Cells of this type, with the sums that they have.
Lattice sums_lattice(const BufferType *type, View cells);
// In a table's `advance`.
const Tally *sums_of_replica(const Task *task, int64_t index);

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

// These take the type of an array, and are of one replica.
double sums_sites(const BufferType *type);
// The pairs of sites that lie so far apart along an axis.
double sums_pairs(const BufferType *type, int distance);
// How many spins are up, or have Potts's commonest state.
uint64_t tally_leading(const Tally *tally, const BufferType *type);
// The magnetization of all spins together, if so many lead.
double spins_moment(uint64_t leading, const BufferType *type);
// For each spin.
double spins_energy(uint64_t leading, uint64_t bonds, const BufferType *type);
