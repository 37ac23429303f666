// Reads PNG, JPEG, TIFF, WebP, PPM and PGM files. The format is recognized by the file's content, not by its name.
#pragma once

#include "stages/formats/file.h"
#include "stages/formats/pictures/exif.h"

#define PICTURE_MAX_PIXELS (INT64_C(1) << 31)

extern const InputFormat PICTURE_FORMAT;

typedef enum { PICTURE_OTHER, PICTURE_PNG, PICTURE_JPEG, PICTURE_TIFF, PICTURE_WEBP, PICTURE_PNM } PictureKind;

// Recognizes the format from the file's first bytes, and rewinds the file.
PictureKind picture_kind(FILE *file);

// What the decoder has learned about a file, apart from its samples.
typedef struct {
    // The colours were decided by EXIF, cICP or black point compensation, all of which gridloom 2.0 ignored.
    bool has_revised_colors;
    char notice[256]; // A warning for the user, or empty.
} PictureRemarks;

// picture_measure reads only the header, and closes `file`. picture_decode decodes the picture into *samples, which the
// caller frees. With `to_srgb`, the file's colour profile is applied.
bool picture_measure(FILE *file, const char *path, bool to_srgb, SampleLayout *layout, PictureRemarks *remarks,
                     Error *error);
bool picture_decode(const FileBytes *file, bool to_srgb, SampleLayout *layout, void **samples, PictureRemarks *remarks,
                    Error *error);
size_t picture_bytes(const SampleLayout *layout);

// Passes a picture's rows to `reader` from the top down, ignoring any EXIF orientation. Only one row is in memory at a
// time, except for an interlaced PNG, a TIFF or a WebP.
typedef void (*RowReader)(void *context, Size size, int y, const Pixel *pixels);
bool picture_scan(const char *path, RowReader reader, void *context, Error *error);

// Passes a PNG's text chunks to `reader`, which returns whether it wants the text. The chunks after the pixels are read
// only if the reader wants none of the chunks before the pixels.
typedef bool (*TextReader)(void *context, const char *key, const char *text);
bool png_read_texts(const char *path, TextReader reader, void *context, Error *error);

// One decoding in progress: what the caller asks for, and what the format's decoder fills in.
typedef struct {
    FILE *file;
    bool header_only, to_srgb;
    ColorProfile *profile; // The profile to convert from. NULL if the samples need no conversion.
    bool profile_refused;  // The format's library has rejected the file's profile as damaged.
    SampleLayout layout;   // As the file stores the pixels. The orientation is applied afterwards.
    int orientation;       // EXIF's code from 1 to 8.
    PictureRemarks remarks;
    uint8_t *samples;
    TextReader text_reader; // If not NULL, the rows are not kept.
    RowReader row_reader;
    void *context;
    bool row_by_row; // `samples` holds only the latest row. A decoder that needs all the rows clears this flag first.
    int rows_given;
    Pixel *pixels;
    Error *error;
} Decoding;

bool decode_png(Decoding *decoding);
bool decode_jpeg(Decoding *decoding);
bool decode_tiff(Decoding *decoding);
bool decode_webp(Decoding *decoding);
bool decode_pnm(Decoding *decoding);

// A decoder calls this once it knows the picture's shape. Checks the size, and allocates the samples unless
// `header_only` is set.
bool decoding_start(Decoding *decoding, int64_t width, int64_t height, int channels, int depth);
// Returns the memory for row `y`. With `row_by_row`, all the rows above must be complete.
uint8_t *decoding_row(Decoding *decoding, int y);
// Takes the colour profile from the EXIF tags, for a file that states its colours in no other way.
bool decoding_use_exif_colors(Decoding *decoding, const Exif *exif);
// Records a warning for the user. Only the first warning is kept.
PRINTF_LIKE(2) void decoding_notice(Decoding *decoding, const char *format, ...);

static inline bool decoding_lacks_memory(const Decoding *decoding) {
    return FAIL(decoding->error, STATUS_UNAVAILABLE, "there is too little memory to decode it");
}

static inline bool decoding_is_cut_off(const Decoding *decoding) {
    return FAIL(decoding->error, STATUS_MALFORMED, "the file is cut off");
}
