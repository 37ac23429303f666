// A program that is run at the sites of a lattice: a model's start, its update, or what is measured of it. A program is
// a graph whose variables are readings, such as a neighbour's value, and a list of passes, each of which stores some of
// the graph's terms.
#pragma once

#include "kernels/code/graph.h"
#include "kernels/models/convolution.h"

enum { MOST_PASSES = 16, MOST_TARGETS = 64, MOST_READINGS = 4096, NO_TERM = -1 };

typedef enum { READ_PLANE, READ_CONVOLUTION, READ_LAYER, READ_REPLICA, READ_STEP } ReadingKind;

typedef struct {
    ReadingKind kind;
    int plane, kernel;
    int offset[AXES];
} Reading;

// How a pass visits the sites: one group after another. Group g has the sites whose coordinates, modulo `periods`, are
// the digits of g. On a checkerboard it has the sites whose coordinates add up to g, modulo 2.
typedef struct {
    int periods[AXES];
    int count;
    bool is_checkerboard;
} Groups;
#define ONE_GROUP ((Groups){{1, 1, 1}, 1, false})

typedef struct {
    int values[MOST_TARGETS]; // The term that is stored in each target, or NO_TERM.
    Groups groups;
} SitePass;

typedef enum {
    TARGETS_ARRAYS,       // Arrays of the caller's.
    TARGETS_SPARE_FIELDS, // Target i is a spare plane for field i, with which it changes places after the pass.
    TARGETS_FIELDS        // The fields themselves.
} TargetKind;

typedef struct {
    Graph graph;
    SiteGrid grid;
    TargetKind targets;
    bool is_update;    // The program runs many times, so it is worth the compiling of faster kernels.
    Reading *readings; // Variable i of the graph is readings[i].
    int reading_count;
    SitePass passes[MOST_PASSES];
    int pass_count;
    const Convolution *convolutions; // By kernel.
} SiteProgram;

void program_open(SiteProgram *program, GraphPrecision precision, SiteGrid grid, TargetKind targets);
// Returns the variable's term. Like graph_add, it may fill the graph.
int program_read(SiteProgram *program, Reading reading);
// Adds a pass of one group that stores nothing.
SitePass *program_add_pass(SiteProgram *program);
void program_free(SiteProgram *program);

static inline size_t program_site_bytes(const SiteProgram *program) {
    return graph_is_single(&program->graph) ? sizeof(float) : sizeof(double);
}

// Sets needed[term] for every term that the pass's values depend on.
void pass_mark_needed(const SiteProgram *program, const SitePass *pass, bool *needed);

// What a pass takes and does.
typedef struct {
    uint16_t readings[MOST_READINGS];
    int reading_count;
    int reach[AXES];  // Of its readings of fields.
    unsigned fields;  // A bit for each field that it sets.
    unsigned swaps;   // A bit for each field that changes places with its spare plane after the pass.
    bool reads_place; // The graph's operations need the column, the row and the slice.
    int cost;         // In operations at each site, not counting convolutions.
    int taps;         // Of its convolutions.
    int calls;
} PassFacts;
void pass_find_facts(const SiteProgram *program, const SitePass *pass, PassFacts *facts);
// Returns about how many operations all passes take at one site.
double program_cost(const SiteProgram *program);
// Returns a bit for each field that, once it is not finite at a site, stays so. Such a field need not be checked after
// every step.
unsigned program_sticky_fields(const SiteProgram *program);

// Chooses groups in which no site reads another. If the sides of a torus allow none, it sets *axis to one that does not
// fit, and returns the number of which that side should be a multiple. Otherwise it returns 0.
int pass_choose_groups(const SiteProgram *program, SitePass *pass, int *axis);

// A group's sites are numbered as if each axis had this many, although the last may lie past the lattice.
PORTABLE int groups_extent(const Groups *groups, const SiteGrid *grid, int axis) {
    return divide_up(grid->sides[axis], groups->periods[axis]);
}

PORTABLE uint64_t groups_replica_sites(const Groups *groups, const SiteGrid *grid) {
    return (uint64_t)groups_extent(groups, grid, AXIS_X) * (uint64_t)groups_extent(groups, grid, AXIS_Y) *
           (uint64_t)groups_extent(groups, grid, AXIS_Z);
}
