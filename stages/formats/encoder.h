// The file formats that `save` writes. Each takes packed rows from the top down.
#pragma once

#include "kernels/each/pack.h"
#include "stages/stage.h"

// One file being written.
typedef struct {
    Shape shape;
    Packing packing;
    size_t row_bytes;
    void *state; // The encoder's own, for `release` to free.
} Encoding;

typedef struct {
    const char *name; // Also the file's ending.
    unsigned kinds;
    // `depth` is the bits a channel that the user wants.
    Packing (*packing)(const Shape *shape, int depth);
    bool (*begin)(Encoding *encoding, Sink *sink);
    // With no `write`, rows go to the file as they are. `finish` and `release` are optional too.
    bool (*write)(Encoding *encoding, Sink *sink, const uint8_t *rows, int count);
    bool (*finish)(Encoding *encoding, Sink *sink);
    void (*release)(Encoding *encoding);
} Encoder;

extern const Encoder png_encoder, ppm_encoder, npy_encoder;
