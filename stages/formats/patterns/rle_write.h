// Writes RLE from runs of cells that come in the order of reading.
#pragma once

#include "stages/formats/patterns/pattern.h"

enum { RLE_LINE_LENGTH = 70 };

// The rest begins as zeros.
typedef struct {
    Sink *sink;
    bool many_states;
    int64_t left;
    PlanePoint end; // Of what has been written.
    Box held;       // The next run may go on with it.
    int state;
    int used;
    char line[RLE_LINE_LENGTH + 1];
} RleWriter;

// Writes the header. The rule may be empty.
bool rle_begin(RleWriter *writer, Box box, const char *rule);
// A RunReader.
bool rle_add_run(void *writer, Box run, int state);
bool rle_finish(RleWriter *writer);
