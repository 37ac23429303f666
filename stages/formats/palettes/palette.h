// Reads palette files: Fractint's .map, GIMP's .gpl and .ggr, Ultra Fractal's .ugr, and Kalles Fraktaler's .kfp and
// .kfr. The format is recognized by the file's content.
#pragma once

#include "kernels/math/color.h"
#include "stages/formats/lines.h"

#include <jansson.h>

enum { PALETTE_MAX_COLORS = 65536 };

// A list of colours, spaced evenly along the palette.
typedef struct {
    Pixel *colors; // The caller frees them, whether or not reading succeeds.
    int count;
    bool has_alpha_column; // The file is a .gpl with `Channels: RGBA`.
} Palette;

#define PALETTE_NAME_NEEDS_UGR "`palette_name` chooses a gradient of a .ugr file, and `palette` is no such file"

extern const InputFormat PALETTE_FORMAT;

// A gradient is sampled into a list of colours. If `cyclic`, the list omits the end point, where the palette wraps
// round. file->part names a gradient of a .ugr file.
bool palette_read(FileBytes *file, bool cyclic, Palette *palette, Error *error);

// Helpers of palette_read. gradient_read starts just past GIMP's signature, and ugr_read at the file's first line.
bool gradient_read(Lines *lines, bool cyclic, Palette *palette);
bool ugr_read(Lines *lines, const char *name, bool cyclic, Palette *palette);
// Appends the names of a .ugr file's gradients to the array `names`. Other files have none.
void ugr_list(FileBytes *file, json_t *names);
