// A TrueType or OpenType font. FriBidi orders a line, HarfBuzz shapes it, and FreeType reads the unhinted outlines. All
// lengths are in the font's own units, with y upwards, so nothing is rounded to pixels.
#pragma once

#include "stages/text/coverage.h"

typedef struct Font Font;

extern const InputFormat FONT_FORMAT;

// Takes over file->data, even after a failure. Returns NULL with the error set.
Font *font_open(FileBytes *file, Error *error);
void font_close(Font *font);

typedef struct {
    double line;      // From one baseline to the next.
    double baseline;  // From the top of a line down to its baseline.
    Pair least, most; // The box that holds any glyph.
} FontMetrics;

FontMetrics font_metrics(const Font *font);

typedef struct {
    unsigned index;
    Pair at; // From the start of the line's baseline.
} Glyph;

// A line of text from left to right. The caller frees `glyphs`, even after a failure.
typedef struct {
    Glyph *glyphs;
    size_t count;
    double width;
} ShapedLine;

// Shapes `bytes` of UTF-8. A character that the font lacks is an error with STATUS_CONFIG.
bool font_shape(Font *font, const char *text, int bytes, ShapedLine *line, Error *error);
// Draws a glyph whose origin is at the pixel `origin`, with `scale` pixels to a unit.
bool font_draw(Font *font, unsigned index, Pair origin, double scale, Coverage *coverage, Error *error);
