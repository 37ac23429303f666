// The `load` stage: reads a picture file or a saved field, or one file for each frame, and fits it to the canvas.
#include "kernels/pictures/place.h"
#include "stages/formats/pictures/field_read.h"
#include "stages/stage.h"

#include <stdlib.h>

typedef enum { FIT_COVER, FIT_CONTAIN, FIT_STRETCH, FIT_TILE } Fit;

typedef enum { PROFILE_CONVERT, PROFILE_IGNORE } ProfileUse;

typedef struct {
    SourceOptions source;
    const char *path;
    Fit fit;
    ProfileUse profile;
} Options;

typedef struct {
    // The layout of each frame's file. A header is read only once, and the decoded file must later fit the memory that
    // was planned from that header.
    SampleLayout *layouts;
    int measured;
    size_t most_bytes;
    void *samples;    // The decoded file, kept until it is uploaded.
    int decoded_file; // The number of the latest decoded file plus one, or zero if there is none.
    bool has_warned;
} State;

static const Option table[] = {
    {OPTION(path, INPUT_PATH), .flags = OPTION_REQUIRED, .format = &PICTURE_FORMAT,
     .help = "A PNG, JPEG, TIFF, WebP, PPM or PGM file, or a .npy of two axes; with {frame}, one for each frame"},
    {OPTION(fit, CHOICE), .fallback = "cover", CHOICES("cover", "contain", "stretch", "tile"),
     .help = "cover crops the picture, contain leaves transparent margins, stretch distorts, tile repeats"},
    {OPTION(profile, CHOICE), .fallback = "convert", CHOICES("convert", "ignore"),
     .help =
         "convert turns the colours of the file's profile into sRGB, and ignore takes the samples as they are stored"},
    SOURCE_OPTIONS,
    {0},
};

static int file_number(const Task *task) {
    return task->runner->animated_option(task, NULL) ? task->frame : 0;
}

static SampleLayout *layout_of(const Task *task) {
    return &((State *)task->state)->layouts[file_number(task)];
}

static bool is_field(const SampleLayout *layout) {
    return layout->channels == 1;
}

// Warns of the decoder's notice, but only once for a whole sequence of files.
static void pass_on_notice(const Task *task, const PictureRemarks *remarks, bool is_told_elsewhere) {
    State *const state = task->state;
    if (remarks->notice[0] && !state->has_warned && !is_told_elsewhere) {
        task_warn(task, "%s: %s", ((const Options *)task->options)->path, remarks->notice);
    }
    state->has_warned |= remarks->notice[0] != '\0';
}

static bool read_header(const Task *task, SampleLayout *layout, PictureRemarks *remarks) {
    const Options *const options = task->options;
    FILE *const file = task->runner->open_input(task, &options->path);
    if (!file) {
        return file_fail(options->path, task->error);
    }
    const bool good = field_measure(file, options->path, layout, task->error);
    if (good && !is_field(layout)) {
        return picture_measure(file, options->path, options->profile == PROFILE_CONVERT, layout, remarks, task->error);
    }
    fclose(file);
    return good;
}

// Reads the header of this frame's file, unless it is already known. It relies on the plan first describing the frames
// in order.
static bool measure(Task *task) {
    const Options *const options = task->options;
    State *const state = task->state;
    if (file_number(task) < state->measured) {
        return true;
    }
    if ((state->measured & (state->measured - 1)) == 0) {
        SampleLayout *const grown = realloc(state->layouts, (size_t)MAX(2 * state->measured, 1) * sizeof *grown);
        if (!grown) {
            return FAIL_FOR_MEMORY(task);
        }
        state->layouts = grown;
    }
    SampleLayout *const layout = &state->layouts[state->measured];
    *layout = (SampleLayout){0};
    PictureRemarks remarks = {0};
    if (!read_header(task, layout, &remarks)) {
        return task_blame(task, &options->path);
    }
    if (is_field(layout) != is_field(state->layouts)) {
        error_set(task->error, STATUS_MALFORMED,
                  "%s differs in kind from the first file: all are pictures, or all fields", options->path);
        return task_blame(task, &options->path);
    }
    // At another scale, the same stage at scale 1 has already given the warning.
    pass_on_notice(task, &remarks, task->unscaled != NULL);
    task->derived |= remarks.has_revised_colors;
    state->most_bytes = MAX(state->most_bytes, picture_bytes(layout));
    state->measured++;
    return true;
}

static int fitted(int side, int to, int from) {
    return (int)real_clamp(rint((double)side * to / from), 1, 1 << 30);
}

static Rect area_of(const Task *task) {
    const Options *const options = task->options;
    const Size file = layout_of(task)->size;
    const Size canvas = task->outputs[0].size;
    if (options->fit == FIT_TILE) {
        return (Rect){0, 0, (int)real_clamp(rint(file.width * task->scale), 1, 1 << 30),
                      (int)real_clamp(rint(file.height * task->scale), 1, 1 << 30)};
    }
    Size size = canvas;
    if (options->fit != FIT_STRETCH) {
        const bool wider = (int64_t)file.width * canvas.height > (int64_t)file.height * canvas.width;
        if (wider == (options->fit == FIT_COVER)) {
            size.width = fitted(file.width, canvas.height, file.height);
        } else {
            size.height = fitted(file.height, canvas.width, file.width);
        }
    }
    return (Rect){(canvas.width - size.width) / 2, (canvas.height - size.height) / 2, size.width, size.height};
}

static bool suggest_canvas(Task *task, CanvasHint *hint) {
    const bool read = measure(task);
    hint->own = read ? layout_of(task)->size : hint->own;
    return read;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    if (!measure(task)) {
        return false;
    }
    const SampleLayout *const layout = layout_of(task);
    const Rect area = area_of(task);
    const bool margins =
        options->fit == FIT_CONTAIN && !size_equal((Size){area.width, area.height}, task->outputs[0].size);
    if (is_field(layout)) {
        task->outputs[0] = buffer_of_kind(KIND_FIELD, task->outputs[0].size);
        task->outputs[0].meaning.has_inside = true;
    }
    task->outputs[0].meaning.alpha = !is_field(layout) && (layout->channels == 4 || margins);

    return true;
}

static bool prepare(Task *task) {
    const Options *const options = task->options;
    FileBytes file;
    SampleLayout layout;
    PictureRemarks remarks = {0};
    State *const state = task->state;
    state->decoded_file = 1 + file_number(task);
    bool good = task->runner->read_input(task, &options->path, &file);
    if (good && !(is_field(layout_of(task)) ? field_decode(&file, &layout, &state->samples, task->error)
                                            : picture_decode(&file, options->profile == PROFILE_CONVERT, &layout,
                                                             &state->samples, &remarks, task->error))) {
        good = task_blame(task, &options->path);
    }
    pass_on_notice(task, &remarks, false);
    free(file.data);
    return good &&
           (memcmp(&layout, layout_of(task), sizeof layout) == 0 || input_has_changed(options->path, task->error));
}

static void release(const Task *task) {
    const State *const state = task->state;
    free(state->layouts);
    free(state->samples);
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    (void)rect;
    demand->resident_bytes = ((const State *)task->state)->most_bytes;
}

static void drop_samples(State *state) {
    free(state->samples);
    state->samples = NULL;
}

static bool upload(Task *task) {
    State *const state = task->state;
    if (state->decoded_file != 1 + file_number(task)) {
        drop_samples(state);
        if (!prepare(task)) {
            return false;
        }
    }
    if (state->samples) {
        device_upload(task->device, task->resident, state->samples, picture_bytes(layout_of(task)));
    }
    drop_samples(state);
    return true;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Place place = {task->resident, *layout_of(task), area_of(task), options->fit == FIT_TILE};
    if (is_field(&place.layout)) {
        RUN_KERNEL(place_field, task->device, &place, task->out[0]);
    } else {
        RUN_KERNEL(place, task->device, &place, task->out[0]);
    }
}

const Stage load_stage = {
    .name = "load",
    .featured = "fit",
    .summary = "An image from a file, turned upright and fitted to the canvas, or a field from a .npy",
    .notes =
        "The format is known by content. Little CMS converts the colours to sRGB, relative colorimetric, and CMYK "
        "with black point compensation. The first of these counts: a PNG's `cICP`; an ICC profile; a PNG's `sRGB`, "
        "or its `gAMA` and `cHRM`; EXIF, as a camera marks Adobe RGB; a TIFF's chromaticities and transfer "
        "function. A file with none, with one of sRGB or with a `gAMA` of 1/2.2 keeps its samples. A `cICP` is "
        "read for primaries 1, 9 and 12 and transfers 8 and 13, and any other is ignored with a warning.\n\n"
        "A TIFF may be grey, paletted, RGB, YCbCr, CMYK or Lab, with unsigned integers or with floats from 0 to "
        "1. Of several pages, or of an animated WebP, the first is loaded, with a warning. With no top-level "
        "`size`, the first file's is the canvas.\n\n"
        "A field is resized by the nearest value. Its margins, and values that are not finite, are +infinity. "
        "`colorize` gives it the range [0, 1]; for a fractal's counts, write `period: 9, curve: sqrt`.",
    .example = "- {type: load, path: configs/pictures/sky.jpg, fit: contain}\n",
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .prepare = prepare,

    .release = release,
    .suggest_canvas = suggest_canvas,
    .needs = needs,
    .upload = upload,
    .compute = compute,
};
