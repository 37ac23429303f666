#include "stages/formats/palettes/palette.h"

#include <stdlib.h>

// A colour a line: red, green and blue from 0 to 255, then any text. Some files write 256 for 255.
static bool read_map(Lines *lines, Palette *palette) {
    do {
        if (lines_take(lines, ";") || lines_take(lines, "#")) {
            continue;
        }
        double red = 0;
        double green = 0;
        double blue = 0;
        if (!lines_number(lines, "red", 0, 256, &red) || !lines_number(lines, "green", 0, 256, &green) ||
            !lines_number(lines, "blue", 0, 256, &blue)) {
            return false;
        }
        if (palette->count == PALETTE_MAX_COLORS) {
            return LINES_FAIL(lines, "a palette has at most %d colours", PALETTE_MAX_COLORS);
        }
        palette->colors[palette->count++] = pixel_round(257 * red, 257 * green, 257 * blue, CHANNEL_MAX);
    } while (lines_next(lines));
    return true;
}

bool palette_read(const char *path, bool cyclic, Palette *palette, Error *error) {
    Lines lines;
    *palette = (Palette){.colors = malloc(PALETTE_MAX_COLORS * sizeof(Pixel))};
    bool good = lines_open(&lines, path, error) &&
                (palette->colors || FAIL(error, STATUS_UNAVAILABLE, "too little memory to read %s", path));
    if (good && lines_next(&lines)) {
        good = lines_take(&lines, "GIMP Gradient") ? gradient_read(&lines, cyclic, palette) : read_map(&lines, palette);
    }
    good = good && (palette->count > 0 || LINES_FAIL(&lines, "the palette has no colours"));
    lines_close(&lines);
    return good;
}
