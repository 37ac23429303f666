// Copies cells or a field into a plane of a model. An input with one layer, or one replica, serves them all.
#pragma once

#include "kernels/core/each.h"
#include "kernels/models/grid.h"

typedef struct {
    View in;
    size_t layer_stride, replica_stride; // In bytes. Zero if the input has only one.
    SiteGrid grid;
    void *plane;
    bool is_single;
} Import;

// Rows are numbered through all layers and replicas.
PORTABLE void import_plane_at(const Import *import, int x, int row) {
    const int *const sides = import->grid.sides;
    const int slice = row / sides[AXIS_Y];
    const int y = row % sides[AXIS_Y];
    View in = import->in;
    in.data = (char *)in.data + (size_t)(slice % sides[AXIS_Z]) * import->layer_stride +
              (size_t)(slice / sides[AXIS_Z]) * import->replica_stride;
    const double value = in.kind == KIND_CELLS ? cell_state(&in, x, y) : *field_at(&in, x, y);
    const size_t site = (size_t)row * (size_t)sides[AXIS_X] + (size_t)x;
    if (import->is_single) {
        ((float *)import->plane)[site] = (float)value;
    } else {
        ((double *)import->plane)[site] = value;
    }
}

EACH_ITEM(import_plane, Import)
