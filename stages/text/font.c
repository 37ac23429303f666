#include "stages/text/font.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include <fribidi.h>
#include <hb.h>
#include <stdlib.h>

const InputFormat FONT_FORMAT = {.most_bytes = (size_t)256 << 20};

struct Font {
    char *data;
    char name[256];
    FT_Library library;
    FT_Face face;
    hb_font_t *shaper;
    hb_buffer_t *buffer;
};

static bool lacks_memory(Error *error) {
    return FAIL(error, STATUS_UNAVAILABLE, "too little memory for the caption");
}

static bool is_damaged(const Font *font, FT_Error cause, Error *error) {
    return cause == FT_Err_Out_Of_Memory
               ? lacks_memory(error)
               : FAIL(error, STATUS_MALFORMED,
                      "cannot read %s: it is damaged, or is not a TrueType or OpenType font with outlines", font->name);
}

static bool open_faces(Font *font, size_t size, Error *error) {
    FT_Error cause = FT_Init_FreeType(&font->library);
    cause =
        cause ? cause : FT_New_Memory_Face(font->library, (const FT_Byte *)font->data, (FT_Long)size, 0, &font->face);
    if (cause || !FT_IS_SFNT(font->face) || !FT_IS_SCALABLE(font->face) || font_metrics(font).line <= 0) {
        return is_damaged(font, cause, error);
    }
    hb_blob_t *const blob = hb_blob_create(font->data, (unsigned)size, HB_MEMORY_MODE_READONLY, NULL, NULL);
    hb_face_t *const face = hb_face_create(blob, 0);
    const bool has_glyphs = hb_face_get_glyph_count(face) > 0;
    font->shaper = hb_font_create(face);
    font->buffer = hb_buffer_create();
    hb_face_destroy(face);
    hb_blob_destroy(blob);
    return has_glyphs || is_damaged(font, 0, error);
}

Font *font_open(FileBytes *file, Error *error) {
    Font *const font = calloc(1, sizeof *font);
    if (!font) {
        free(file->data);
        lacks_memory(error);
        return NULL;
    }
    font->data = file->data;
    snprintf(font->name, sizeof font->name, "%s", file->path);
    if (!open_faces(font, file->size, error)) {
        font_close(font);
        return NULL;
    }
    return font;
}

void font_close(Font *font) {
    if (font) {
        hb_buffer_destroy(font->buffer);
        hb_font_destroy(font->shaper);
        FT_Done_FreeType(font->library);
        free(font->data);
        free(font);
    }
}

// Half of the gap between lines goes above each line, as in CSS.
FontMetrics font_metrics(const Font *font) {
    const FT_FaceRec *const face = font->face;
    const double gap = face->height - face->ascender + face->descender;
    return (FontMetrics){face->height,
                         face->ascender + gap / 2,
                         {(double)face->bbox.xMin, (double)face->bbox.yMin},
                         {(double)face->bbox.xMax, (double)face->bbox.yMax}};
}

static bool refuse_character(const Font *font, FriBidiChar character, Error *error) {
    char text[8] = "";
    const bool is_visible = character > ' ' && (character < 0x7f || character > 0xa0);
    fribidi_unicode_to_charset(FRIBIDI_CHAR_SET_UTF8, &character, is_visible, text);
    return FAIL(error, STATUS_CONFIG, "%s has no character %s%sU+%04X; choose another `font`", basename(font->name),
                text, is_visible ? " " : "", (unsigned)character);
}

// Characters of one direction, as a range of the line in its logical order.
typedef struct {
    int first, count;
    bool is_backward;
} TextRun;

// The language is stated, since HarfBuzz would otherwise take the locale's.
static bool shape_run(Font *font, const FriBidiChar *characters, int count, TextRun run, ShapedLine *line,
                      Error *error) {
    hb_buffer_t *const buffer = font->buffer;
    hb_buffer_clear_contents(buffer);
    hb_buffer_add_utf32(buffer, characters, count, (unsigned)run.first, run.count);
    hb_buffer_set_cluster_level(buffer, HB_BUFFER_CLUSTER_LEVEL_CHARACTERS);
    hb_buffer_set_direction(buffer, run.is_backward ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_language(buffer, hb_language_from_string("und", -1));
    hb_buffer_guess_segment_properties(buffer);
    hb_shape(font->shaper, buffer, NULL, 0);
    unsigned length = 0;
    const hb_glyph_info_t *const infos = hb_buffer_get_glyph_infos(buffer, &length);
    const hb_glyph_position_t *const places = hb_buffer_get_glyph_positions(buffer, NULL);
    Glyph *const glyphs = hb_buffer_allocation_successful(buffer)
                              ? realloc(line->glyphs, (line->count + length + 1) * sizeof *glyphs)
                              : NULL;
    if (!glyphs) {
        return lacks_memory(error);
    }
    line->glyphs = glyphs;
    for (unsigned i = 0; i < length; i++) {
        if (infos[i].codepoint == 0) {
            return refuse_character(font, characters[infos[i].cluster], error);
        }
        glyphs[line->count++] = (Glyph){infos[i].codepoint, {line->width + places[i].x_offset, places[i].y_offset}};
        line->width += places[i].x_advance;
    }
    return true;
}

// Sets *script if it is not known yet. Returns whether the character can be in a run of that script.
static bool suits_script(FriBidiChar character, hb_script_t *script) {
    const hb_script_t own = hb_unicode_script(hb_unicode_funcs_get_default(), character);
    const bool is_neutral = own == HB_SCRIPT_COMMON || own == HB_SCRIPT_INHERITED;
    *script = *script == HB_SCRIPT_INVALID && !is_neutral ? own : *script;
    return is_neutral || own == *script;
}

// `order` gives each visual position's logical index. A run is a stretch of positions with one embedding level and one
// script.
static bool shape_runs(Font *font, const FriBidiChar *characters, int count, const FriBidiStrIndex *order,
                       const FriBidiLevel *levels, ShapedLine *line, Error *error) {
    bool good = true;
    for (int start = 0, end = 0; good && start < count; start = end) {
        hb_script_t script = HB_SCRIPT_INVALID;
        while (end < count && levels[order[end]] == levels[order[start]] &&
               abs(order[end] - order[start]) == end - start && suits_script(characters[order[end]], &script)) {
            end++;
        }
        const TextRun run = {MIN(order[start], order[end - 1]), end - start, levels[order[start]] % 2 == 1};
        good = shape_run(font, characters, count, run, line, error);
    }
    return good;
}

// Runs Unicode's bidirectional algorithm. Marks are not moved, since HarfBuzz wants each run in its logical order.
static bool order_line(const FriBidiChar *characters, int count, FriBidiStrIndex *order, FriBidiLevel *levels) {
    FriBidiCharType *const types = calloc((size_t)count, sizeof *types);
    FriBidiBracketType *const brackets = calloc((size_t)count, sizeof *brackets);
    FriBidiParType direction = FRIBIDI_PAR_ON;
    bool good = types && brackets;
    if (good) {
        fribidi_get_bidi_types(characters, count, types);
        fribidi_get_bracket_types(characters, count, types, brackets);
        for (int i = 0; i < count; i++) {
            order[i] = i;
        }
        good = fribidi_get_par_embedding_levels_ex(types, brackets, count, &direction, levels) &&
               fribidi_reorder_line(0, types, count, 0, direction, levels, NULL, order);
    }
    free(types);
    free(brackets);
    return good;
}

bool font_shape(Font *font, const char *text, int bytes, ShapedLine *line, Error *error) {
    *line = (ShapedLine){0};
    const size_t most = (size_t)bytes + 1;
    FriBidiChar *const characters = calloc(most, sizeof *characters);
    FriBidiStrIndex *const order = calloc(most, sizeof *order);
    FriBidiLevel *const levels = calloc(most, sizeof *levels);
    const int count = characters ? fribidi_charset_to_unicode(FRIBIDI_CHAR_SET_UTF8, text, bytes, characters) : 0;
    const bool is_ordered =
        characters && order && levels && (count == 0 || order_line(characters, count, order, levels));
    const bool good =
        is_ordered ? shape_runs(font, characters, count, order, levels, line, error) : lacks_memory(error);
    free(characters);
    free(order);
    free(levels);
    return good;
}

typedef struct {
    Coverage *coverage;
    Pair origin;
    double scale;
} Drawing;

// The outline is doubled, so that the points which TrueType implies halfway between two others are whole numbers.
enum { OUTLINE_SHIFT = 1 };

static Pair pixel_of(const Drawing *drawing, const FT_Vector *point) {
    const double scale = drawing->scale / (1 << OUTLINE_SHIFT);
    return (Pair){drawing->origin.x + scale * (double)point->x, drawing->origin.y - scale * (double)point->y};
}

static int move_to(const FT_Vector *to, void *drawing) {
    ((Drawing *)drawing)->coverage->pen = pixel_of(drawing, to);
    return 0;
}

static int line_to(const FT_Vector *to, void *drawing) {
    coverage_line(((Drawing *)drawing)->coverage, pixel_of(drawing, to));
    return 0;
}

static int conic_to(const FT_Vector *control, const FT_Vector *to, void *drawing) {
    coverage_quadratic(((Drawing *)drawing)->coverage, pixel_of(drawing, control), pixel_of(drawing, to));
    return 0;
}

static int cubic_to(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to, void *drawing) {
    coverage_cubic(((Drawing *)drawing)->coverage, pixel_of(drawing, first), pixel_of(drawing, second),
                   pixel_of(drawing, to));
    return 0;
}

bool font_draw(Font *font, unsigned index, Pair origin, double scale, Coverage *coverage, Error *error) {
    static const FT_Outline_Funcs pen = {move_to, line_to, conic_to, cubic_to, OUTLINE_SHIFT, 0};
    FT_Error cause = FT_Load_Glyph(font->face, index, FT_LOAD_NO_SCALE);
    cause =
        cause ? cause : FT_Outline_Decompose(&font->face->glyph->outline, &pen, &(Drawing){coverage, origin, scale});
    return !cause || is_damaged(font, cause, error);
}
