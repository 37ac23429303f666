// Adds runs of cells to a quadtree, in any order. It holds back the leaves that they fall in, up to a limit.
#pragma once

#include "kernels/plane/quadtree.h"

// The rest begins as zeros.
typedef struct {
    Quadtree *tree;
    Map indices; // Of the leaves that are held back, by their corners.
    uint32_t *words;
    MapKey last_key;
    uint32_t *last;
} Painter;

// A RunReader, in the coordinates of the tree's users. Runs that overlap have one state.
bool painter_add_run(void *painter, Box run, int state);
// Adds what is held back, and frees it even if the tree has a fault.
bool painter_finish(Painter *painter);
