#include "stages/formats/pictures/picture.h"

#include "stages/option.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

// The limit allows for the bulkiest format, a plain-text PPM, with up to 18 bytes a pixel.
const InputFormat PICTURE_FORMAT = {.most_bytes = (size_t)48 << 30};

size_t picture_bytes(const SampleLayout *layout) {
    return rect_area(rect_of(layout->size)) * (size_t)(layout->channels * layout->depth / 8);
}

bool decoding_start(Decoding *decoding, int64_t width, int64_t height, int channels, int depth) {
    const bool too_many =
        width <= MAX_SIDE && height <= MAX_SIDE && width * height > PICTURE_MAX_PIXELS && !decoding->row_by_row;
    if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE || too_many) {
        return FAIL(decoding->error, STATUS_MALFORMED,
                    "it is %" PRId64 "x%" PRId64 ", and a picture has from 1 to %d pixels a side and at most %" PRId64
                    " in all",
                    width, height, MAX_SIDE, PICTURE_MAX_PIXELS);
    }
    decoding->layout = (SampleLayout){.size = {(int)width, (int)height}, .channels = channels, .depth = depth};
    if (decoding->header_only) {
        return true;
    }
    decoding->samples = malloc(picture_bytes(&decoding->layout) / (size_t)(decoding->row_by_row ? height : 1));
    decoding->pixels = malloc((size_t)width * sizeof(Pixel));
    return (decoding->samples && decoding->pixels) || decoding_lacks_memory(decoding);
}

bool decoding_use_exif_colors(Decoding *decoding, const Exif *exif) {
    const bool good =
        !exif->states_colors || profile_from_colorimetry(&exif->colors, &decoding->profile, decoding->error);
    decoding->remarks.has_revised_colors |= decoding->profile != NULL;
    return good;
}

void decoding_notice(Decoding *decoding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!decoding->remarks.notice[0]) {
        vsnprintf(decoding->remarks.notice, sizeof decoding->remarks.notice, format, arguments);
    }
    va_end(arguments);
}

static uint8_t *row_of(const Decoding *decoding, int y) {
    const size_t row_bytes = picture_bytes(&decoding->layout) / (size_t)decoding->layout.size.height;
    return decoding->samples + (decoding->row_by_row ? 0 : row_bytes * (size_t)y);
}

static void give_rows(Decoding *decoding, int end) {
    for (; decoding->row_reader && decoding->rows_given < end; decoding->rows_given++) {
        Place row = {row_of(decoding, decoding->rows_given), decoding->layout, {0}, false};
        row.layout.step_x = 1;
        for (int x = 0; x < row.layout.size.width; x++) {
            decoding->pixels[x] = place_sample(&row, x, 0);
        }
        decoding->row_reader(decoding->context, row.layout.size, decoding->rows_given, decoding->pixels);
    }
}

uint8_t *decoding_row(Decoding *decoding, int y) {
    give_rows(decoding, decoding->row_by_row ? y : 0);
    return row_of(decoding, y);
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

PictureKind picture_kind(FILE *file) {
    uint8_t head[12] = {0};
    const size_t size = fread(head, 1, sizeof head, file);
    fseeko(file, 0, SEEK_SET);
    if (memcmp(head, "II*", 3) == 0 || memcmp(head, "II+", 3) == 0 || memcmp(head, "MM\0", 3) == 0) {
        return PICTURE_TIFF;
    }
    if (memcmp(head, "RIFF", 4) == 0 && (size < sizeof head || memcmp(head + 8, "WEBP", 4) == 0)) {
        return PICTURE_WEBP;
    }
    if (head[0] == 'P' && head[1] && strchr("2356", head[1])) {
        return PICTURE_PNM;
    }
    return head[0] == 0x89 ? PICTURE_PNG : head[0] == 0xff ? PICTURE_JPEG : PICTURE_OTHER;
}

static bool decode(Decoding *decoding) {
    static bool (*const decoders[])(Decoding *) = {[PICTURE_PNG] = decode_png,
                                                   [PICTURE_JPEG] = decode_jpeg,
                                                   [PICTURE_TIFF] = decode_tiff,
                                                   [PICTURE_WEBP] = decode_webp,
                                                   [PICTURE_PNM] = decode_pnm};
    const PictureKind kind = picture_kind(decoding->file);
    if (ferror(decoding->file)) {
        return FAIL(decoding->error, STATUS_MISSING, "%s", strerror(errno));
    }
    return kind != PICTURE_OTHER
               ? decoders[kind](decoding)
               : FAIL(decoding->error, STATUS_MALFORMED,
                      getc(decoding->file) == EOF ? "the file is empty"
                                                  : "it is not a PNG, JPEG, TIFF, WebP, PPM, PGM or .npy file");
}

static bool convert_to_srgb(Decoding *decoding) {
    const SampleLayout stored = decoding->layout;
    decoding->layout = profile_layout(decoding->profile, stored);
    if (decoding->header_only) {
        return true;
    }
    uint8_t *const samples = decoding->samples;
    void *const converted = decoding->samples = malloc(picture_bytes(&decoding->layout));
    const bool good = converted ? profile_convert(decoding->profile, stored, samples, converted, decoding->error)
                                : FAIL(decoding->error, STATUS_UNAVAILABLE, "there is too little memory to convert it");
    free(samples);
    return good;
}

// Decodes and closes decoding->file, which is NULL if it failed to open. On success the caller frees the samples.
static bool decode_file(Decoding *decoding, const char *path) {
    if (!decoding->file) {
        return file_fail(path, decoding->error);
    }
    errno = 0;
    const bool read = decode(decoding) && (!decoding->profile || convert_to_srgb(decoding));
    if (!read) {
        error_blame_memory(decoding->error, "decode it");
    }
    fclose(decoding->file);
    profile_free(decoding->profile);
    if (read) {
        give_rows(decoding, decoding->layout.size.height);
    } else {
        free(decoding->samples);
        decoding->samples = NULL;
        error_prefix(decoding->error, "cannot read %s: ", path);
    }
    free(decoding->pixels);
    return read;
}

bool picture_measure(FILE *file, const char *path, bool to_srgb, SampleLayout *layout, PictureRemarks *remarks,
                     Error *error) {
    Decoding decoding = {file, .header_only = true, .to_srgb = to_srgb, .orientation = 1, .error = error};
    const bool read = decode_file(&decoding, path);
    *layout = turn_upright(decoding.layout, decoding.orientation);
    *remarks = decoding.remarks;
    return read;
}

bool picture_decode(const FileBytes *file, bool to_srgb, SampleLayout *layout, void **samples, PictureRemarks *remarks,
                    Error *error) {
    Decoding decoding = {fmemopen(file->data, file->size, "rb"), .to_srgb = to_srgb, .orientation = 1, .error = error};
    const bool read = decode_file(&decoding, file->path);
    *layout = turn_upright(decoding.layout, decoding.orientation);
    *samples = decoding.samples;
    *remarks = decoding.remarks;
    return read;
}

static bool pass_through(Decoding decoding, const char *path) {
    decoding.file = file_open_stream(path);
    decoding.row_by_row = true;
    const bool read = decode_file(&decoding, path);
    free(decoding.samples);
    return read;
}

bool picture_scan(const char *path, RowReader reader, void *context, Error *error) {
    return pass_through((Decoding){.row_reader = reader, .context = context, .error = error}, path);
}

bool png_read_texts(const char *path, TextReader reader, void *context, Error *error) {
    return pass_through((Decoding){.text_reader = reader, .context = context, .error = error}, path);
}
