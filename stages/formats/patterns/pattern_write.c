// RLE and plain text (.cells). Both keep the lattice's size and the place of every cell within it.
#include "stages/formats/encoder.h"
#include "stages/formats/patterns/pattern.h"

enum { LINE_LENGTH = 70 };

typedef struct {
    int rows_ended; // Since the last cell that was written.
    int used;
    char line[LINE_LENGTH + 2];
} Rle;

static Packing packing(const BufferType *type, int depth) {
    (void)depth;
    return (Packing){.channels = 1, .depth = type->states > 2 ? 8 : 1, .raw = true};
}

static int state_at(const Encoding *encoding, const uint8_t *row, int x) {
    return encoding->packing.depth == 8 ? row[x] : row[x >> 3] >> (7 - (x & 7)) & 1;
}

// Where the run that begins at x ends. Whole bytes of it are passed over at once.
static int run_end(const Encoding *encoding, const uint8_t *row, int x) {
    const int width = encoding->type.size.width;
    const int state = state_at(encoding, row, x);
    const bool bits = encoding->packing.depth == 1;
    while (x < width && state_at(encoding, row, x) == state) {
        x += bits && x % 8 == 0 && row[x >> 3] == 255 * state ? 8 : 1;
    }
    return MIN(x, width);
}

static bool end_line(Rle *rle, Sink *sink) {
    const size_t bytes = (size_t)rle->used + 1;
    rle->line[rle->used] = '\n';
    rle->used = 0;
    return sink_write(sink, rle->line, bytes);
}

static bool put_run(Rle *rle, Sink *sink, int count, StateTag tag) {
    char token[16];
    char *const end = token + sizeof token;
    char *start = end;
    if (tag.text[1]) {
        *--start = tag.text[1];
    }
    *--start = tag.text[0];
    for (int left = count > 1 ? count : 0; left > 0; left /= 10) {
        *--start = (char)('0' + left % 10);
    }
    if (rle->used + (end - start) > LINE_LENGTH && !end_line(rle, sink)) {
        return false;
    }
    while (start < end) {
        rle->line[rle->used++] = *start++;
    }
    return true;
}

static bool begin_rle(Encoding *encoding, Sink *sink) {
    const BufferType *const type = &encoding->type;
    return encoding_allocate(encoding, sink, sizeof(Rle)) &&
           sink_print(sink, "x = %d, y = %d%s%s\n", type->size.width, type->size.height,
                      type->meaning.cells.rule.text[0] ? ", rule = " : "", type->meaning.cells.rule.text);
}

static bool write_rle(Encoding *encoding, Sink *sink, const uint8_t *rows, int count) {
    Rle *const rle = encoding->state;
    const int width = encoding->type.size.width;
    bool written = true;
    for (; written && count > 0; count--, rows += encoding->row_bytes, rle->rows_ended++) {
        for (int x = 0, end = 0; written && x < width; x = end) {
            const int state = state_at(encoding, rows, x);
            end = run_end(encoding, rows, x);
            if (state > 0 || end < width) {
                written = (rle->rows_ended == 0 || put_run(rle, sink, rle->rows_ended, (StateTag){"$"})) &&
                          put_run(rle, sink, end - x, rle_state_tag(state, encoding->type.states > 2));
                rle->rows_ended = 0;
            }
        }
    }
    return written;
}

static bool finish_rle(Encoding *encoding, Sink *sink) {
    return put_run(encoding->state, sink, 1, (StateTag){"!"}) && end_line(encoding->state, sink);
}

const Encoder rle_encoder = {.name = "rle",
                             .kinds = KIND_CELLS,
                             .packing = packing,
                             .begin = begin_rle,
                             .write = write_rle,
                             .finish = finish_rle};

static bool begin_cells(Encoding *encoding, Sink *sink) {
    return encoding_allocate(encoding, sink, (size_t)encoding->type.size.width + 1) &&
           sink_print(sink, "!Name: gridloom\n");
}

static bool write_cells(Encoding *encoding, Sink *sink, const uint8_t *rows, int count) {
    char *const line = encoding->state;
    const int width = encoding->type.size.width;
    bool written = true;
    for (; written && count > 0; count--, rows += encoding->row_bytes) {
        for (int x = 0; x < width; x++) {
            line[x] = ".O"[state_at(encoding, rows, x)];
        }
        line[width] = '\n';
        written = sink_write(sink, line, (size_t)width + 1);
    }
    return written;
}

const Encoder cells_encoder = {.name = "cells",
                               .kinds = KIND_CELLS,
                               .two_states = true,
                               .packing = packing,
                               .begin = begin_cells,
                               .write = write_cells};
