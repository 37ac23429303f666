// The lattice of a user's model. Each field and each input is a plane: an array with one number for each site, in the
// order replica, layer, row, column.
#pragma once

#include "kernels/code/environment.h"

enum { AXIS_X, AXIS_Y, AXIS_Z, AXES };
// The inputs' planes come first, and then the fields'.
enum { MOST_FIELDS = 8, FIRST_FIELD_PLANE = MOST_INPUTS, MOST_PLANES = FIRST_FIELD_PLANE + MOST_FIELDS };

typedef struct {
    int sides[AXES];
    int replicas;
    EdgeMode edges;
} SiteGrid;

PORTABLE uint64_t grid_replica_sites(const SiteGrid *grid) {
    return (uint64_t)grid->sides[AXIS_X] * (uint64_t)grid->sides[AXIS_Y] * (uint64_t)grid->sides[AXIS_Z];
}

PORTABLE uint64_t grid_sites(const SiteGrid *grid) {
    return grid_replica_sites(grid) * (uint64_t)grid->replicas;
}

enum { PAST_EDGE = -1 };

// Returns the coordinate that stands for `at` on an axis of `side` sites, or PAST_EDGE where there is a zero.
PORTABLE int edge_fold(int at, int side, EdgeMode edges) {
    if ((unsigned)at < (unsigned)side) {
        return at;
    }
    if (edges == EDGE_ZERO || edges == EDGE_CLAMP) {
        return edges == EDGE_ZERO ? (int)PAST_EDGE : at < 0 ? 0 : side - 1;
    }
    const int rest = modulo(at, edges == EDGE_WRAP ? side : 2 * side);
    return rest < side ? rest : 2 * side - 1 - rest;
}

// Returns the index within a replica of the first site of the row that stands for (y, z), or PAST_EDGE.
PORTABLE int64_t grid_row_start(const SiteGrid *grid, int y, int z) {
    const int row = edge_fold(y, grid->sides[AXIS_Y], grid->edges);
    const int layer = edge_fold(z, grid->sides[AXIS_Z], grid->edges);
    return row == PAST_EDGE || layer == PAST_EDGE ? (int64_t)PAST_EDGE
                                                  : ((int64_t)layer * grid->sides[AXIS_Y] + row) * grid->sides[AXIS_X];
}
