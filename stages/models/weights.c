// Turns the `weight` of a model's kernel into a list of taps, and finds the symmetries of the weights.
#include "stages/models/model.h"

#include <stdlib.h>

// A sum of weights that is this much smaller than the sum of their magnitudes counts as zero.
static const double LEAST_SUM = 1e-12;

// A kernel's weights, at each site of a square or a cube around the offset zero.
typedef struct {
    const SiteGrid *grid;
    double *weights;
    size_t count;
    double radius;
} Cube;

static void find_offset(const Cube *cube, size_t site, int *offset) {
    for (int axis = 0; axis < AXES; axis++) {
        const int side = cube->grid->sides[axis];
        offset[axis] = (int)(site % (size_t)side) - side / 2;
        site /= (size_t)side;
    }
}

static size_t site_at(const Cube *cube, const int *offset) {
    const int *const sides = cube->grid->sides;
    return (size_t)(grid_row_start(cube->grid, offset[AXIS_Y] + sides[AXIS_Y] / 2, offset[AXIS_Z] + sides[AXIS_Z] / 2) +
                    offset[AXIS_X] + sides[AXIS_X] / 2);
}

static bool counts(const Cube *cube, const int *offset) {
    return offset[AXIS_X] * offset[AXIS_X] + offset[AXIS_Y] * offset[AXIS_Y] + offset[AXIS_Z] * offset[AXIS_Z] <
           cube->radius * cube->radius;
}

// Clears the weights that do not count, and scales and rounds the others.
static bool settle(const Task *task, const KernelOptions *options, const Cube *cube) {
    double sum = 0;
    double magnitudes = 0;
    for (size_t site = 0; site < cube->count; site++) {
        int offset[AXES];
        find_offset(cube, site, offset);
        cube->weights[site] = counts(cube, offset) ? cube->weights[site] : 0;
        if (!isfinite(cube->weights[site])) {
            return TASK_FAIL(task, &options->weight, "this weight is not finite at dx = %d, dy = %d, dz = %d",
                             offset[AXIS_X], offset[AXIS_Y], offset[AXIS_Z]);
        }
        sum += cube->weights[site];
        magnitudes += fabs(cube->weights[site]);
    }
    if (options->normalize && !(fabs(sum) > LEAST_SUM * magnitudes)) {
        return TASK_FAIL(task, &options->weight,
                         "these weights sum to zero, and cannot be scaled to sum to 1; write `normalize: false`");
    }
    for (size_t site = 0; site < cube->count; site++) {
        const double weight = options->normalize ? cube->weights[site] / sum : cube->weights[site];
        cube->weights[site] = model_is_single(task) ? (double)(float)weight : weight;
    }
    return true;
}

static bool is_even(const Cube *cube, int axis) {
    for (size_t site = 0; site < cube->count; site++) {
        int offset[AXES];
        find_offset(cube, site, offset);
        offset[axis] = -offset[axis];
        if (cube->weights[site] != cube->weights[site_at(cube, offset)]) {
            return false;
        }
    }
    return true;
}

// A weight of zero is left out, unless it can move.
static void list_row(const Cube *cube, int dy, Convolution *convolution) {
    const int *const sides = cube->grid->sides;
    const int first = convolution->count;
    for (int dz = convolution->is_even[AXIS_Z] ? 0 : -sides[AXIS_Z] / 2; dz <= sides[AXIS_Z] / 2; dz++) {
        for (int dx = convolution->is_even[AXIS_X] ? 0 : -sides[AXIS_X] / 2; dx <= sides[AXIS_X] / 2; dx++) {
            const int offset[AXES] = {dx, dy, dz};
            const double weight = cube->weights[site_at(cube, offset)];
            if (convolution->moves ? !counts(cube, offset) : weight == 0) {
                continue;
            }
            convolution->taps[convolution->count++] =
                (Tap){weight, (float)weight, {(int8_t)dx, (int8_t)dy, (int8_t)dz}, false};
            for (int axis = 0; axis < AXES; axis++) {
                convolution->reach[axis] = MAX(convolution->reach[axis], abs(offset[axis]));
            }
        }
    }
    if (convolution->count > first) {
        convolution->taps[convolution->count - 1].ends_row = true;
    }
}

size_t model_most_taps(const Model *model, int kernel) {
    return grid_sites(&model->programs[PROGRAM_WEIGHTS + kernel].grid);
}

// Code has the symmetries of the kernels built in, so it is made again if they change.
static void list_taps(const Cube *cube, Model *model, Convolution *convolution) {
    const unsigned evens = convolution_evens(convolution);
    *convolution = (Convolution){convolution->taps, .moves = convolution->moves};
    for (int axis = 0; axis < AXES; axis++) {
        convolution->is_even[axis] = is_even(cube, axis);
    }
    for (int dy = -cube->grid->sides[AXIS_Y] / 2; dy <= cube->grid->sides[AXIS_Y] / 2; dy++) {
        list_row(cube, dy, convolution);
    }
    for (int role = 0; evens != convolution_evens(convolution) && role <= PROGRAM_TERMS; role++) {
        site_code_clear(&model->codes[role]);
    }
}

bool model_weigh(const Task *task, Model *model, int kernel, int frame) {
    const KernelOptions *const options = &((const ModelOptions *)task->options)->kernels[kernel];
    Convolution *const convolution = &model->convolutions[kernel];
    const size_t count = model_most_taps(model, kernel);
    const Cube cube = {&model->programs[PROGRAM_WEIGHTS + kernel].grid, malloc(count * sizeof(double)), count,
                       options->radius};
    convolution->taps = convolution->taps ? convolution->taps : malloc(count * sizeof(Tap));
    SiteJob job = {.targets = {cube.weights}, .steps = 1};
    model_bind(task, model, frame, &job.environment);
    const bool good =
        ((cube.weights && convolution->taps && sites_run_on_host(&model->codes[PROGRAM_WEIGHTS + kernel], &job)) ||
         FAIL_FOR_MEMORY(task)) &&
        settle(task, options, &cube);
    if (good) {
        list_taps(&cube, model, convolution);
    }
    free(cube.weights);
    model->uploaded_kernels &= ~(1U << kernel);
    return good;
}
