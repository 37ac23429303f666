// Reads picture files, known by their content. Samples are taken as stored: colour profiles and gamma are ignored.
#pragma once

#include "kernels/each/place.h"
#include "stages/error.h"

#include <stdio.h>

#define PICTURE_MAX_PIXELS (INT64_C(1) << 31)

// Gives the layout, and unless `samples` is NULL decodes the picture into memory that the caller frees.
bool picture_read(const char *path, SampleLayout *layout, void **samples, Error *error);
size_t picture_bytes(const SampleLayout *layout);

// What a format's reader fills in.
typedef struct {
    FILE *file;
    bool header_only;
    SampleLayout layout; // As stored; the steps are set afterwards.
    int orientation;     // As in EXIF.
    uint8_t *samples;
    Error *error;
} Decoding;

bool decode_png(Decoding *decoding);
bool decode_jpeg(Decoding *decoding);
bool decode_pnm(Decoding *decoding);

// For a reader that has found the size, the channels and the depth: checks them, and allocates unless `header_only`.
bool decoding_start(Decoding *decoding, int64_t width, int64_t height, int channels, int depth);
uint8_t *decoding_row(const Decoding *decoding, int y);

// The orientation, 1 to 8, in a block of EXIF data that begins with its TIFF header. 1 if it states none.
int exif_orientation(const uint8_t *data, size_t size);
