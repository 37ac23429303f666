// Kernels that cover many slices in one launch. A slice is one layer of one replica. Such a kernel treats the slices as
// one tall picture, whose rows are numbered from 0 through all slices.
#pragma once

#include "kernels/core/each.h"

// Maps a row of the tall output to an input slice and to a y coordinate within the slice.
typedef struct {
    View in;       // The input's first slice.
    size_t stride; // The bytes from one input slice to the next.
    Rect rect;     // The rectangle that is computed in each output slice.
} SliceStack;

PORTABLE View stack_input(const SliceStack *stack, int row) {
    View slice = stack->in;
    slice.data = (char *)slice.data + (size_t)(row / stack->rect.height) * stack->stride;
    return slice;
}

PORTABLE int stack_y(const SliceStack *stack, int row) {
    return stack->rect.y + row % stack->rect.height;
}

// Returns the tall view of `count` slices that begin with `first`. For cells, each bit plane counts as a slice here.
PORTABLE View stack_output(View first, int64_t count) {
    first.rect.y = 0;
    first.rect.height = (int)(count * first.rect.height);
    return first;
}

PORTABLE double copy_field_slices_at(const SliceStack *stack, int x, int row) {
    const View in = stack_input(stack, row);
    return *field_at(&in, x, stack_y(stack, row));
}

EACH_VALUE(copy_field_slices, SliceStack)

// The arguments of copy_slices, which copies all slices of cells, or one layer of each replica.
typedef struct {
    View in, out;
    int first, stride; // Slice n of `out` is slice first + n * stride of `in`.
} Slices;

// A bit plane that the input lacks is cleared in the output.
PORTABLE void copy_slices_at(const Slices *slices, int word, int row) {
    const Rect rect = slices->out.rect;
    const size_t slice = (size_t)(row / rect.height);
    const int y = rect.y + row % rect.height;
    const View in = cells_slice(slices->in, (size_t)slices->first + slice * (size_t)slices->stride);
    for (int p = 0; p < cells_planes(slices->out.states); p++) {
        const View from = cells_plane(in, p < cells_planes(in.states) ? p : 0);
        const View to = cells_plane(cells_slice(slices->out, slice), p);
        cells_row(&to, y)[word] = p < cells_planes(in.states)
                                      ? cells_from(&from, rect.x + 32 * word, y) & low_bits(rect.width - 32 * word)
                                      : 0;
    }
}

EACH_ITEM(copy_slices, Slices)

// Returns the range for an EACH_ITEM kernel that visits every word in `slices` slices shaped like `cells`.
PORTABLE View each_word_of(View cells, int64_t slices) {
    return each_range(cells_words(cells.rect.width), (int)(slices * cells.rect.height));
}
