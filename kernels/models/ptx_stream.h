// What the parts of a stream's generator share.
//
// %held<n> is held value n. %left is the lane's first column, %down the newest row and %deep the warp's layer, and any
// of these three may lie past an edge.
#pragma once

#include "kernels/models/ptx_parts.h"
#include "kernels/models/stream.h"

// %x<COLUMN_BIAS + n> is the lane's column n, folded. %bytes and %aligned have that column's offset in a row, and that
// of its vector.
enum { COLUMN_BIAS = 128 };

// The state while one iteration is written.
typedef struct {
    const Emitter *emitter;
    const Stream *stream;
    bool is_set[MOST_HELD];
    int next_sum; // The first of the registers %sum<n> that the next convolution has.
} IterationWriter;

// ptx_held.c
// Writes what comes before the loop.
void ptx_open_held(const Emitter *emitter, const Stream *stream);
// These two begin and end an iteration.
void ptx_take_prefetched(IterationWriter *writer);
void ptx_age_held(const IterationWriter *writer);
// Returns the index of a held value, after writing the code that fetches the value, if the iteration has not yet.
int ptx_held(IterationWriter *writer, Held held);
// Writes the operand for the lane's own columns of a signal, which is a vector if there are several.
void ptx_own_columns(const IterationWriter *writer, int signal, int age);
// Returns what an instruction's type needs before it, to move a lane's columns at once.
const char *ptx_vector(const Stream *stream);
