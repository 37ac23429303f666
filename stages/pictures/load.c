// load: a picture file, fitted to the canvas.
#include "kernels/each/place.h"
#include "stages/formats/pictures/picture.h"
#include "stages/stage.h"

#include <stdlib.h>

typedef enum { FIT_COVER, FIT_CONTAIN, FIT_STRETCH, FIT_TILE } Fit;

typedef struct {
    SourceOptions source;
    const char *path;
    Fit fit;
} Options;

typedef struct {
    SampleLayout layout;
    int loaded_frame;
} State;

static const Option table[] = {
    {OPTION(path, INPUT_PATH), .flags = OPTION_REQUIRED,
     .help = "A PNG, JPEG, PPM or PGM file; with {frame}, one for each frame"},
    {OPTION(fit, CHOICE), .fallback = "cover", CHOICES("cover", "contain", "stretch", "tile"),
     .help = "cover crops the picture, contain leaves transparent margins, stretch distorts, tile repeats"},
    SOURCE_OPTIONS,
    {0},
};

static SampleLayout *layout_of(const Task *task) {
    return &((State *)task->state)->layout;
}

static bool read_file(Task *task, void **samples) {
    const Options *const options = task->options;
    if (!picture_read(options->path, layout_of(task), samples, task->error)) {
        task_blame(task, &options->path);
        return false;
    }
    return true;
}

static int fitted(int side, int to, int from) {
    return (int)real_clamp(rint((double)side * to / from), 1, 1 << 30);
}

static Rect area_of(const Task *task) {
    const Options *const options = task->options;
    const Size file = layout_of(task)->size;
    const Size canvas = task->shape.size;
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

static bool own_size(Task *task, Size *size) {
    const bool read = read_file(task, NULL);
    *size = layout_of(task)->size;
    return read;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    const SampleLayout *const layout = layout_of(task);
    if (!read_file(task, NULL)) {
        return false;
    }
    const Rect area = area_of(task);
    const bool margins = options->fit == FIT_CONTAIN && !size_equal((Size){area.width, area.height}, task->shape.size);
    task->shape.alpha = layout->channels == 4 || margins;
    task->upload_bytes = picture_bytes(layout);
    return true;
}

static bool prepare(Task *task) {
    const Options *const options = task->options;
    return read_file(task, &task->upload) &&
           (picture_bytes(layout_of(task)) == task->upload_bytes ||
            FAIL(task->error, STATUS_MALFORMED, "%s changed while it was being read", options->path));
}

static bool refresh(Task *task) {
    State *const state = task->state;
    if (!task_moving_option(task) || state->loaded_frame == task->frame) {
        return true;
    }
    const bool read = prepare(task);
    if (read) {
        device_upload(task->device, task->resident, task->upload, task->upload_bytes);
    }
    free(task->upload);
    task->upload = NULL;
    state->loaded_frame = task->frame;
    return read;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Place place = {task->resident, *layout_of(task), area_of(task), options->fit == FIT_TILE};
    RUN_KERNEL(place, task->device, &place, task->out);
}

const Stage load_stage = {
    .name = "load",
    .summary = "An image from a file, turned upright and fitted to the canvas",
    .notes = "The format is known by content. Samples are taken as stored: colour profiles and gamma are ignored. With "
             "no top-level `size`, the first file's is the canvas.",
    .example = "- {type: load, path: configs/pictures/sky.jpg, fit: contain}\n",
    .gives = KIND_IMAGE,
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .own_size = own_size,
    .describe = describe,
    .prepare = prepare,
    .refresh = refresh,
    .compute = compute,
};
