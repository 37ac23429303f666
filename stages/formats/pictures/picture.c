#include "stages/formats/pictures/picture.h"

#include "stages/option.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

size_t picture_bytes(const SampleLayout *layout) {
    return rect_area(rect_of(layout->size)) * (size_t)(layout->channels * layout->depth / 8);
}

bool decoding_start(Decoding *decoding, int64_t width, int64_t height, int channels, int depth) {
    if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE || width * height > PICTURE_MAX_PIXELS) {
        return FAIL(decoding->error, STATUS_MALFORMED,
                    "it is %" PRId64 "x%" PRId64 ", and a picture has from 1 to %d pixels a side and at most %" PRId64
                    " in all",
                    width, height, MAX_SIDE, PICTURE_MAX_PIXELS);
    }
    decoding->layout = (SampleLayout){.size = {(int)width, (int)height}, .channels = channels, .depth = depth};
    if (!decoding->header_only && !(decoding->samples = malloc(picture_bytes(&decoding->layout)))) {
        return FAIL(decoding->error, STATUS_UNAVAILABLE, "there is too little memory to decode it");
    }
    return true;
}

uint8_t *decoding_row(const Decoding *decoding, int y) {
    return decoding->samples + picture_bytes(&decoding->layout) / (size_t)decoding->layout.size.height * (size_t)y;
}

static SampleLayout turn_upright(SampleLayout layout, int orientation) {
    const Size stored = layout.size;
    const bool mirror_columns = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool mirror_rows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const bool transpose = orientation >= 5;
    const int64_t column_step = mirror_columns ? -1 : 1;
    const int64_t row_step = mirror_rows ? -stored.width : stored.width;
    layout.origin =
        (mirror_columns ? stored.width - 1 : 0) + (mirror_rows ? (int64_t)(stored.height - 1) * stored.width : 0);
    layout.step_x = transpose ? row_step : column_step;
    layout.step_y = transpose ? column_step : row_step;
    layout.size = transpose ? (Size){stored.height, stored.width} : stored;
    return layout;
}

static bool decode(Decoding *decoding) {
    const int first = getc(decoding->file);
    if (ferror(decoding->file)) {
        return FAIL(decoding->error, STATUS_MISSING, "%s", strerror(errno));
    }
    ungetc(first, decoding->file);
    switch (first) {
    case 0x89:
        return decode_png(decoding);
    case 0xff:
        return decode_jpeg(decoding);
    case 'P':
        return decode_pnm(decoding);
    default:
        return FAIL(decoding->error, STATUS_MALFORMED,
                    first == EOF ? "the file is empty" : "it is not a PNG, JPEG, PPM or PGM file");
    }
}

bool picture_read(const char *path, SampleLayout *layout, void **samples, Error *error) {
    Decoding decoding = {.file = fopen(path, "rbe"), .header_only = !samples, .orientation = 1, .error = error};
    const bool read = decoding.file ? decode(&decoding) : FAIL(error, STATUS_MISSING, "%s", strerror(errno));
    if (decoding.file) {
        fclose(decoding.file);
    }
    if (!read) {
        free(decoding.samples);
        error_prefix(error, "cannot read %s: ", path);
        return false;
    }
    *layout = turn_upright(decoding.layout, decoding.orientation);
    if (samples) {
        *samples = decoding.samples;
    }
    return true;
}
