// The stage that the runner inserts before an output, to turn the samples of `antialias` into pixels.
#include "kernels/each/average.h"
#include "stages/registry.h"

#include <pthread.h>
#include <stdlib.h>

static float linear[CHANNEL_MAX + 1];

static void fill_linear(void) {
    for (int value = 0; value <= CHANNEL_MAX; value++) {
        linear[value] = (float)srgb_to_linear((double)value / CHANNEL_MAX);
    }
}

static int samples_of(const Task *task) {
    return task->inputs[0].size.width / task->shape.size.width;
}

static bool describe(Task *task) {
    task->shape = shape_resized(task->inputs[0], task->shape.size);
    task->upload_bytes = sizeof linear;
    return true;
}

static bool prepare(Task *task) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_linear);
    return task_upload_copy(task, linear);
}

static void needs(const Task *task, Rect rect, Rect *inputs) {
    const int samples = samples_of(task);
    inputs[0] = (Rect){rect.x * samples, rect.y * samples, rect.width * samples, rect.height * samples};
}

static void compute(const Task *task) {
    const Average average = {task->in[0], samples_of(task), task->resident};
    RUN_KERNEL(average, task->device, &average, task->out);
}

const Stage *registry_averager(void) {
    static const Option none[] = {{0}};
    static const Stage stage = {.name = "(antialias)",
                                .inputs = {{.name = "in", .kinds = KIND_IMAGE}},
                                .gives = KIND_IMAGE,
                                .options = none,
                                .describe = describe,
                                .prepare = prepare,
                                .needs = needs,
                                .compute = compute};
    return &stage;
}
