#include "stages/formats/palettes/palette.h"

#include "stages/formats/foreign.h"

#include <ctype.h>
#include <stdlib.h>

// Fractint reads only this many colours of a .map file, so authors often put their notes after them.
enum { FRACTINT_COLORS = 256 };

typedef struct {
    double red, green, blue;
} Channels;

static bool is_comment(Lines *lines) {
    return lines_take(lines, ";") || lines_take(lines, "#");
}

// Some files write 256 for 255.
static bool read_channels(Lines *lines, Channels *color) {
    return lines_number(lines, "red", 0, 256, &color->red) && lines_number(lines, "green", 0, 256, &color->green) &&
           lines_number(lines, "blue", 0, 256, &color->blue);
}

static bool add_color(const Lines *lines, Channels color, double alpha, Palette *palette) {
    if (palette->count == PALETTE_MAX_COLORS) {
        return LINES_FAIL(lines, "a palette has at most %d colours", PALETTE_MAX_COLORS);
    }
    palette->colors[palette->count++] = pixel_round(257 * color.red, 257 * color.green, 257 * color.blue, 257 * alpha);
    return true;
}

// Called after a line that is not a colour. Returns whether the rest of the file is mostly text too. If it is mostly
// colours, the bad line is a mistake in a longer palette.
static bool rest_is_text(Lines *lines) {
    Lines rest = *lines;
    rest.error = &(Error){0};
    int balance = 0;
    while (lines_next(&rest)) {
        balance += is_comment(&rest) ? 0 : read_channels(&rest, &(Channels){0}) ? -1 : 1;
    }
    return balance >= -1;
}

// Reads the lines of a .map file. Each has red, green and blue, and then any text.
static bool read_lines(Lines *lines, Channels *colors, int *count) {
    Error *const error = lines->error;
    do {
        Channels color;
        if (is_comment(lines)) {
            continue;
        }
        if (!read_channels(lines, &color)) {
            const bool ends = *count == FRACTINT_COLORS && rest_is_text(lines);
            error->status = ends ? STATUS_OK : error->status;
            return ends;
        }
        if (*count == PALETTE_MAX_COLORS) {
            return LINES_FAIL(lines, "a palette has at most %d colours", PALETTE_MAX_COLORS);
        }
        lines_echo(lines);
        colors[(*count)++] = color;
    } while (lines_next(lines));
    return true;
}

// Reads a Fractint .map file. Channels run from 0 to 255, or from 0 to 1 if no value in the file exceeds 1.
static bool read_map(Lines *lines, Palette *palette) {
    Channels *const colors = malloc(PALETTE_MAX_COLORS * sizeof *colors);
    const bool read = colors ? read_lines(lines, colors, &palette->count)
                             : FAIL(lines->error, STATUS_UNAVAILABLE, "too little memory to read %s", lines->path);
    double most = 0;
    for (int i = 0; read && i < palette->count; i++) {
        most = MAX(MAX(most, colors[i].red), MAX(colors[i].green, colors[i].blue));
    }
    const double unit = most > 1 ? 257 : CHANNEL_MAX;
    for (int i = 0; read && i < palette->count; i++) {
        palette->colors[i] =
            pixel_round(unit * colors[i].red, unit * colors[i].green, unit * colors[i].blue, CHANNEL_MAX);
    }
    free(colors);
    return read;
}

// Reads the rest of a `Channels:` line, with which Aseprite adds an alpha column to the .gpl format.
static bool read_channel_names(Lines *lines, Palette *palette) {
    palette->has_alpha_column = lines_take(lines, "RGBA");
    if (palette->has_alpha_column) {
        lines_echo(lines);
    }
    return palette->has_alpha_column || lines_take(lines, "RGB") ||
           LINES_FAIL(lines, "`Channels` is RGB or RGBA, not `%.20s`", lines->at);
}

static bool read_gpl_color(Lines *lines, Palette *palette) {
    Channels color;
    double alpha = 255;
    const bool read =
        read_channels(lines, &color) && (!palette->has_alpha_column || lines_number(lines, "alpha", 0, 256, &alpha));
    lines_echo(lines);
    return read && add_color(lines, color, alpha, palette);
}

// Reads a GIMP palette (.gpl) from just past its signature. `Name:`, `Columns:` and `Channels:` lines are optional, and
// a colour's name may follow its numbers.
static bool read_gpl(Lines *lines, Palette *palette) {
    lines_echo(lines);
    bool good = true;
    while (good && lines_next(lines)) {
        if (lines_take(lines, "Channels:")) {
            good = read_channel_names(lines, palette);
        } else if (!is_comment(lines) && !lines_take(lines, "Name:") && !lines_take(lines, "Columns:")) {
            good = read_gpl_color(lines, palette);
        }
    }
    return good;
}

// In a Kalles Fraktaler file, the `Colors:` line holds all the colours, each as blue, green and red.
static bool read_kalles_fraktaler(Lines *lines, Palette *palette) {
    while (!lines_take(lines, "Colors:")) {
        if (!lines_next(lines)) {
            return LINES_FAIL(lines, "it has no line `Colors:`, and so no palette");
        }
    }
    while (*lines->at) {
        Channels color;
        if (!lines_number(lines, "blue", 0, 255, &color.blue) || !lines_number(lines, "green", 0, 255, &color.green) ||
            !lines_number(lines, "red", 0, 255, &color.red) || !add_color(lines, color, 255, palette)) {
            return false;
        }
    }
    lines_echo(lines);
    return true;
}

// Recognizes the format. A .map file has no signature: it begins with a number or a comment, and may end with any text.
static bool read_any(Lines *lines, const char *name, bool cyclic, Palette *palette) {
    if (name) {
        return lines_have(lines, "gradient:") ? ugr_read(lines, name, cyclic, palette)
                                              : FAIL(lines->error, STATUS_CONFIG, PALETTE_NAME_NEEDS_UGR);
    }
    if (lines_take(lines, "GIMP Gradient")) {
        return gradient_read(lines, cyclic, palette);
    }
    if (lines_take(lines, "GIMP Palette")) {
        return read_gpl(lines, palette);
    }
    if (isdigit((unsigned char)*lines->at) && !strchr(lines->at, '{')) {
        return read_map(lines, palette);
    }
    if (lines_have(lines, "gradient:")) {
        return ugr_read(lines, NULL, cyclic, palette);
    }
    return lines_have(lines, "Colors:") || (isalpha((unsigned char)*lines->at) && strchr(lines->at, ':'))
               ? read_kalles_fraktaler(lines, palette)
               : read_map(lines, palette);
}

static bool read_palette(FileBytes *file, bool cyclic, Palette *palette, FILE *echo, Error *error) {
    Lines lines;
    *palette = (Palette){.colors = malloc(PALETTE_MAX_COLORS * sizeof(Pixel))};
    bool good = lines_open(&lines, file, echo, error) &&
                (palette->colors || FAIL(error, STATUS_UNAVAILABLE, "too little memory to read %s", file->path));
    if (good && lines_next(&lines)) {
        good = read_any(&lines, file->part, cyclic, palette);
    }
    return (good && (palette->count > 0 || LINES_FAIL(&lines, "the palette has no colours"))) ||
           foreign_refuse(file->path, "a palette is a .map, .gpl, .ggr, .ugr, .kfp or .kfr file", error);
}

bool palette_read(FileBytes *file, bool cyclic, Palette *palette, Error *error) {
    return read_palette(file, cyclic, palette, NULL, error);
}

static bool extract(FileBytes *file, FILE *to) {
    Palette palette;
    const bool read = read_palette(file, false, &palette, to, &(Error){0});
    free(palette.colors);
    return read;
}

const InputFormat PALETTE_FORMAT = {LINES_MAX_BYTES, .extract = extract};
