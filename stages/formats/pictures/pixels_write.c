// Writes a picture in a canonical form: its width, and then its pixels as 16-bit RGBA. `verify` compares PNGs in this
// form, so that packing and compression do not matter.
#include "stages/formats/encoder.h"
#include "stages/formats/pictures/picture.h"

static bool begin(Encoding *encoding, Sink *sink) {
    const int width = encoding->type.size.width;
    return encoding_allocate(encoding, sink, (size_t)width * sizeof(Pixel)) && sink_write(sink, &width, sizeof width);
}

static uint16_t packed_sample(const uint8_t *row, int depth, size_t index) {
    if (depth == 1) {
        return row[index / 8] >> (7 - index % 8) & 1 ? CHANNEL_MAX : 0;
    }
    return (uint16_t)(depth == 8 ? 257 * row[index] : row[2 * index] << 8 | row[2 * index + 1]);
}

static bool write_rows(Encoding *encoding, Sink *sink, const uint8_t *rows, int count) {
    const size_t width = (size_t)encoding->type.size.width;
    const size_t channels = (size_t)encoding->packing.channels;
    const size_t next = channels > 1;
    const int depth = encoding->packing.depth;
    Pixel *const pixels = encoding->state;
    bool written = true;
    for (int y = 0; written && y < count; y++, rows += encoding->row_bytes) {
        for (size_t x = 0; x < width; x++) {
            const size_t at = x * channels;
            pixels[x] = (Pixel){packed_sample(rows, depth, at), packed_sample(rows, depth, at + next),
                                packed_sample(rows, depth, at + 2 * next),
                                channels == 4 ? packed_sample(rows, depth, at + 3) : CHANNEL_MAX};
        }
        written = sink_write(sink, pixels, width * sizeof *pixels);
    }
    return written;
}

const Encoder pixels_encoder = {.begin = begin, .write = write_rows};

static void write_scanned(void *sink, Size size, int y, const Pixel *pixels) {
    if (y == 0) {
        sink_write(sink, &size.width, sizeof size.width);
    }
    sink_write(sink, pixels, (size_t)size.width * sizeof *pixels);
}

bool picture_reread(const char *path, Sink *sink) {
    FILE *const file = file_open_stream(path);
    if (!file) {
        return false;
    }
    const PictureKind kind = picture_kind(file);
    const bool good = kind == PICTURE_JPEG   ? jpeg_rewrite(file, sink)
                      : kind == PICTURE_TIFF ? tiff_rewrite(file, sink)
                                             : picture_scan(path, write_scanned, sink, sink->error);
    fclose(file);
    return good;
}
