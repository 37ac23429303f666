// The `text` stage: a caption. The host fills the letters' outlines, only where there are letters, and the device
// paints that coverage.
#include "kernels/pictures/ink.h"
#include "stages/pictures/anchor.h"
#include "stages/stage.h"
#include "stages/text/font.h"
#include "stages/text/template.h"

#include <stdlib.h>

typedef struct {
    SourceOptions source;
    const char *text, *font;
    double height, margin;
    Pixel color;
    Anchor anchor;
} Options;

static const Option table[] = {
    {OPTION(text, TEXT), .flags = OPTION_REQUIRED,
     .help = "One line or several. {frame}, {step}, {seed} and any option's key, as in {ising.temperature:.2f}, are "
             "filled in. {{ is a brace"},
    {OPTION(font, INPUT_PATH), .flags = OPTION_FIXED, .format = &FONT_FORMAT,
     .help = "A TrueType or OpenType file. By default DejaVu Sans"},
    {OPTION(height, NUMBER), .fallback = "0.04", RANGE(0, 10), .flags = OPTION_ABOVE_LOW,
     .help = "From one line to the next, as a share of the canvas's height"},
    {OPTION(color, COLOR), .fallback = "white", .help = "The letters' colour"},
    {OPTION(anchor, CHOICE), .fallback = "bottom-right", ANCHOR_CHOICES,
     .help = "Where the caption lies, and the side on which its lines are aligned"},
    {OPTION(margin, NUMBER), .fallback = "0.02", RANGE(-10, 10),
     .help = "The gap to the edge, as a share of the canvas's height"},
    SOURCE_OPTIONS,
    {0},
};

// A glyph at its place in the picture.
typedef struct {
    unsigned index;
    Pair origin;
    Rect box; // The pixels that the glyph may touch.
} PlacedGlyph;

typedef struct {
    Font *font;
    PlacedGlyph *glyphs; // This frame's glyphs that may touch the picture.
    size_t count;
    Rect inked; // The rectangle whose coverage task->scratch holds.
    char caption[TEMPLATE_MOST_BYTES + 1];
} State;

static bool open_font(Task *task) {
    // Where Debian and Ubuntu, Fedora, Arch and openSUSE put the font. NULL is the config's folder.
    static const char *const folders[] = {"/usr/share/fonts/truetype/dejavu", "/usr/share/fonts/dejavu-sans-fonts",
                                          "/usr/share/fonts/TTF", "/usr/share/fonts/truetype", NULL};
    const Options *const options = task->options;
    State *const state = task->state;
    FileBytes file;
    if (!(options->font
              ? task->runner->read_input(task, &options->font, &file)
              : task->runner->find_input(task, &options->font, "DejaVuSans.ttf", folders, COUNT(folders), &file))) {
        free(file.data);
        if (!options->font && task->error->status == STATUS_MISSING) {
            error_append(task->error, "; install DejaVu Sans (fonts-dejavu-core), or name a `font`");
        }
        return false;
    }
    state->font = font_open(&file, task->error);
    return state->font || task_blame(task, &options->font);
}

static bool describe(Task *task) {
    task->outputs[0].meaning.alpha = true;
    return template_describe(task, &((const Options *)task->options)->text) &&
           (((State *)task->state)->font || open_font(task));
}

static double pixels_a_unit(const Task *task) {
    const Options *const options = task->options;
    return options->height * task->outputs->size.height / font_metrics(((const State *)task->state)->font).line;
}

// Returns the pixels of the picture that lie within a box.
static Rect pixels_within(Size picture, Pair least, Pair most) {
    const int left = (int)real_clamp(floor(least.x), 0, picture.width);
    const int top = (int)real_clamp(floor(least.y), 0, picture.height);
    return (Rect){left, top, (int)real_clamp(ceil(most.x), left, picture.width) - left,
                  (int)real_clamp(ceil(most.y), top, picture.height) - top};
}

// Adds the glyphs of line `number`, of `lines` in all.
static bool place_line(const Task *task, const ShapedLine *line, int number, int lines) {
    const Options *const options = task->options;
    State *const state = task->state;
    const FontMetrics metrics = font_metrics(state->font);
    const double scale = pixels_a_unit(task);
    const Size picture = task->outputs->size;
    const Pair corner = anchor_corner(options->anchor, options->margin, picture,
                                      (Pair){scale * line->width, scale * metrics.line * lines});
    const double baseline = corner.y + scale * (number * metrics.line + metrics.baseline);
    PlacedGlyph *const glyphs = realloc(state->glyphs, (state->count + line->count + 1) * sizeof *glyphs);
    if (!glyphs) {
        return FAIL_FOR_MEMORY(task);
    }
    state->glyphs = glyphs;
    for (const Glyph *glyph = line->glyphs; line->count > 0 && glyph < line->glyphs + line->count; glyph++) {
        const Pair origin = {corner.x + scale * glyph->at.x, baseline - scale * glyph->at.y};
        const Rect box =
            pixels_within(picture, (Pair){origin.x + scale * metrics.least.x, origin.y - scale * metrics.most.y},
                          (Pair){origin.x + scale * metrics.most.x, origin.y - scale * metrics.least.y});
        glyphs[state->count] = (PlacedGlyph){glyph->index, origin, box};
        state->count += !rect_empty(box);
    }
    return true;
}

static const char *next_line(const char *line) {
    const char *const end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

// Fills in this frame's caption, and sets the glyphs. A tab counts as a space.
static bool lay_out(Task *task) {
    const Options *const options = task->options;
    State *const state = task->state;
    if (!template_fill(task, &options->text, state->caption)) {
        return false;
    }
    for (char *tab = state->caption; (tab = strchr(tab, '\t'));) {
        *tab = ' ';
    }
    int lines = 0;
    for (const char *line = state->caption; *line; line = next_line(line)) {
        lines++;
    }
    state->count = 0;
    bool good = true;
    const char *line = state->caption;
    for (int number = 0; good && number < lines; number++, line = next_line(line)) {
        int bytes = (int)strcspn(line, "\n");
        bytes -= bytes > 0 && line[bytes - 1] == '\r';
        ShapedLine shaped;
        good = (font_shape(state->font, line, bytes, &shaped, task->error) || task_blame(task, &options->text)) &&
               place_line(task, &shaped, number, lines);
        free(shaped.glyphs);
    }
    return good;
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    (void)task;
    demand->scratch_bytes = rect_area(rect) * sizeof(uint16_t);
}

static bool draw_glyphs(const Task *task, Coverage *coverage) {
    const State *const state = task->state;
    const double scale = pixels_a_unit(task);
    bool good = true;
    for (size_t i = 0; good && i < state->count; i++) {
        const PlacedGlyph *const glyph = &state->glyphs[i];
        good = rect_empty(rect_overlap(glyph->box, coverage->rect)) ||
               (font_draw(state->font, glyph->index, glyph->origin, scale, coverage, task->error) &&
                check_cancel(task->cancel, task->error));
    }
    return good;
}

static bool upload(Task *task) {
    State *const state = task->state;
    if (!lay_out(task)) {
        return false;
    }
    state->inked = (Rect){0};
    for (size_t i = 0; i < state->count; i++) {
        state->inked = rect_around(state->inked, rect_overlap(state->glyphs[i].box, task->out[0].rect));
    }
    if (rect_empty(state->inked)) {
        return true;
    }
    const size_t bytes = rect_area(state->inked) * sizeof(uint16_t);
    uint16_t *const levels = malloc(bytes);
    Coverage coverage;
    const bool good =
        ((coverage_open(&coverage, state->inked) && levels) || FAIL_FOR_MEMORY(task)) && draw_glyphs(task, &coverage);
    if (good) {
        coverage_finish(&coverage, levels);
        device_upload(task->device, task->scratch, levels, bytes);
    }
    coverage_close(&coverage);
    free(levels);
    return good;
}

static void compute(const Task *task) {
    const Ink ink = {task->scratch, ((const State *)task->state)->inked, ((const Options *)task->options)->color};
    RUN_KERNEL(ink, task->device, &ink, task->out[0]);
}

static void release(const Task *task) {
    const State *const state = task->state;
    font_close(state->font);
    free(state->glyphs);
}

const Stage text_stage = {
    .name = "text",
    .summary = "A caption, on a transparent image",
    .notes = "[Captions](captions.md) tells how values are filled in, and how to lay a caption over a picture.",
    .example =
        "- {type: text, text: \"Frame {frame}\\nSeed {seed}\", height: 0.3, anchor: center, color: \"#ffd166\"}\n",
    .featured = "text height color anchor",
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .check = lay_out,
    .release = release,
    .needs = needs,
    .upload = upload,
    .compute = compute,
};
