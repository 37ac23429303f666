#include "stages/models/state.h"

#include "kernels/models/exact_sums.h"
#include "kernels/models/import.h"

#include <inttypes.h>

// The terms of the means are computed and summed in bands of at most this size, which stay in the cache.
enum { BAND_BYTES = 16 << 20 };

// Where each array lies in task->resident.
typedef struct {
    size_t planes[MOST_PLANES], spares[MOST_FIELDS], taps[MOST_KERNELS];
    size_t terms, table;
    size_t accumulators, failures; // These two come last, and begin as zeros.
    size_t bytes;
} Layout;

static const ModelOptions *options_of(const Task *task) {
    return task->options;
}

static const Model *model_of(const Task *task) {
    return &((const Simulation *)task->state)->model;
}

static size_t site_bytes(const Task *task) {
    return model_is_single(task) ? sizeof(float) : sizeof(double);
}

static size_t plane_bytes(const Task *task) {
    return grid_sites(&model_of(task)->grid) * site_bytes(task);
}

static bool has_plane(const Model *model, int plane) {
    return plane < FIRST_FIELD_PLANE ? plane < model->inputs : plane - FIRST_FIELD_PLANE < model->fields;
}

static size_t band_sites(const Task *task) {
    const Model *const model = model_of(task);
    return MIN(grid_sites(&model->grid), BAND_BYTES / site_bytes(task) / (size_t)MAX(model->uses.means, 1));
}

// The padding keeps the same site of different planes out of one set of a CPU's cache.
static size_t take(Layout *layout, size_t bytes) {
    const size_t offset = layout->bytes;
    layout->bytes += bytes ? round_up(bytes, LATTICE_ALIGNMENT) + 3 * (size_t)LATTICE_ALIGNMENT : 0;
    return offset;
}

static Layout layout_of(const Task *task) {
    const Model *const model = model_of(task);
    const size_t replicas = (size_t)model->grid.replicas;
    Layout layout = {0};
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        layout.planes[plane] = take(&layout, has_plane(model, plane) ? plane_bytes(task) : 0);
    }
    for (int field = 0; field < model->fields; field++) {
        layout.spares[field] = take(&layout, options_of(task)->order == ORDER_SYNCHRONOUS ? plane_bytes(task) : 0);
    }
    for (int kernel = 0; kernel < model->names.kernel_count; kernel++) {
        layout.taps[kernel] = take(&layout, model_most_taps(model, kernel) * sizeof(Tap));
    }
    const size_t means = task->ports_read >> model->fields & 1 ? (size_t)MAX(model->uses.means, 1) : 0;
    layout.terms = take(&layout, means * band_sites(task) * site_bytes(task));
    layout.table = take(&layout, means ? replicas * (size_t)model->table_width * sizeof(double) : 0);
    layout.accumulators = take(&layout, means * replicas * exact_words(model_is_single(task)) * sizeof(uint64_t));
    layout.failures = take(&layout, MOST_FIELDS * sizeof(uint64_t));
    return layout;
}

size_t simulation_bytes(const Task *task) {
    return layout_of(task).bytes;
}

static void *at(const Task *task, size_t offset) {
    return (char *)task->resident + offset;
}

static void place(Task *task) {
    Simulation *const simulation = task->state;
    const Layout layout = layout_of(task);
    SiteJob *const job = &simulation->job;
    *job = (SiteJob){.failures = at(task, layout.failures), .first_replica = task->outputs->meaning.first_replica};
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        job->planes[plane] = at(task, layout.planes[plane]);
    }
    for (int i = 0; i < MOST_FIELDS; i++) {
        job->targets[i] = at(task, layout.spares[i]);
    }
    for (int kernel = 0; kernel < MOST_KERNELS; kernel++) {
        job->taps[kernel] = at(task, layout.taps[kernel]);
    }
    task->device->backend->set(task->device, at(task, layout.accumulators), 0, layout.bytes - layout.accumulators);
    for (int role = 0; role <= PROGRAM_OBSERVABLES; role++) {
        site_code_clear(&simulation->model.codes[role]);
    }
    simulation->model.uploaded_kernels = 0;
    simulation->weighed_frame = -1;
    simulation->taken = 0;
}

// Returns the first frame that shows at least `taken` steps. The runner need not stop at each frame unless an option
// moves, so task->frame may be an earlier one.
static int frame_of(const Task *task, uint64_t taken) {
    const Clock clock = task->schedule.clock;
    return taken <= clock.warmup || clock.steps == 0 ? 0 : (int)((taken - clock.warmup - 1) / clock.steps) + 1;
}

// Readies the job for the texts of a frame, after simulation->taken steps.
static bool bind(Task *task, int frame) {
    Simulation *const simulation = task->state;
    Model *const model = &simulation->model;
    SiteJob *const job = &simulation->job;
    model_bind(task, model, frame, &job->environment);
    job->step = task->step_offset + simulation->taken;
    job->steps = 1;
    // A replica draws the same numbers whatever the first replica is. The counter has only the lower half of the step.
    job->environment.random_key =
        random_key_of_slice(task->run.random_key, job->first_replica * (uint64_t)model->grid.sides[AXIS_Z]) +
        (job->step >> 32) * 0xa0761d6478bd642fULL;
    for (int kernel = 0; kernel < model->names.kernel_count; kernel++) {
        const Convolution *const convolution = &model->convolutions[kernel];
        if (convolution->moves && frame != simulation->weighed_frame && !model_weigh(task, model, kernel, frame)) {
            return false;
        }
        if (!(model->uploaded_kernels >> kernel & 1)) {
            device_upload(task->device, (void *)job->taps[kernel], convolution->taps,
                          (size_t)convolution->count * sizeof(Tap));
        }
        model->uploaded_kernels |= 1U << kernel;
    }
    simulation->weighed_frame = frame;
    return true;
}

// Waits for the device, so that nothing that comes of a field that is not finite is ever written or saved.
static bool check_finite(const Task *task, bool is_start) {
    uint64_t failures[MOST_FIELDS];
    if (!task_fetch(task, failures, ((const Simulation *)task->state)->job.failures, sizeof failures)) {
        return false;
    }
    int first = 0;
    for (int field = 1; field < MOST_FIELDS; field++) {
        first = failures[field] > failures[first] ? field : first;
    }
    if (!failures[first]) {
        return true;
    }
    const char *const *const start = &options_of(task)->fields[first];
    return is_start ? TASK_FAIL(task, start, "the field `%s` is not finite at its start", task_name_of(task, start))
                    : TASK_FAIL(task, options_of(task)->update,
                                "the field `%s` is no longer finite by step %" PRIu64
                                ": look for a time step that is too long, or a division by zero",
                                task_name_of(task, start), ~failures[first]);
}

bool model_start(Task *task) {
    Simulation *const simulation = task->state;
    const SiteGrid *const grid = &simulation->model.grid;
    place(task);
    for (int slot = 0; slot < simulation->model.inputs; slot++) {
        const BufferType *const type = &task->inputs[slot];
        const Import import = {task->in[slot],
                               type->layers > 1 ? buffer_stride_bytes(type, task->in[slot].rect, DIM_LAYER) : 0,
                               type->batch > 1 ? buffer_stride_bytes(type, task->in[slot].rect, DIM_REPLICA) : 0,
                               *grid,
                               simulation->job.planes[slot],
                               model_is_single(task)};
        RUN_KERNEL(import_plane, task->device, &import,
                   each_range(grid->sides[AXIS_X], grid->sides[AXIS_Y] * grid->sides[AXIS_Z] * grid->replicas));
    }
    if (!bind(task, 0)) {
        return false;
    }
    sites_run(task->device, &simulation->model.codes[PROGRAM_START], &simulation->job);
    return check_finite(task, true);
}

// Adds the terms of all sites to the accumulators. A band is either whole replicas or a part of one.
static void sum_terms(const Task *task, const Layout *layout) {
    Simulation *const simulation = task->state;
    Model *const model = &simulation->model;
    const uint64_t each = grid_replica_sites(&model->grid);
    const uint64_t sites = grid_sites(&model->grid);
    const size_t band = band_sites(task);
    SiteJob job = simulation->job;
    for (int sum = 0; sum < model->distinct_means; sum++) {
        job.targets[sum] = at(task, layout->terms + (size_t)sum * band * site_bytes(task));
    }
    for (; job.first_site < sites; job.first_site += job.sites) {
        job.sites =
            band < each ? MIN(band, each - job.first_site % each) : MIN(band - band % each, sites - job.first_site);
        sites_run(task->device, &model->codes[PROGRAM_TERMS], &job);
        uint64_t *const accumulators =
            (uint64_t *)at(task, layout->accumulators) +
            job.first_site / each * (size_t)model->distinct_means * exact_words(model_is_single(task));
        const ExactSums sums = {job.targets[0],        band,
                                MIN(job.sites, each),  (int)MAX(job.sites / each, 1),
                                model->distinct_means, model_is_single(task),
                                accumulators};
        RUN_KERNEL(exact_sums, task->device, &sums);
    }
}

static bool observe(Task *task, int frame, double *row) {
    Simulation *const simulation = task->state;
    Model *const model = &simulation->model;
    const Layout layout = layout_of(task);
    if (!bind(task, frame)) {
        return false;
    }
    if (model->distinct_means > 0) {
        sum_terms(task, &layout);
        const ExactMeans means = {at(task, layout.accumulators), model->distinct_means,
                                  model_is_single(task),         (double)grid_replica_sites(&model->grid),
                                  at(task, layout.table),        model->table_width};
        RUN_KERNEL(exact_means, task->device, &means, each_range(model->distinct_means, model->grid.replicas));
    }
    SiteJob job = simulation->job;
    job.planes[0] = at(task, layout.table);
    for (int i = 0; i < 2 * model->observables.count; i++) {
        job.targets[i] = row + i;
    }
    sites_run(task->device, &model->codes[PROGRAM_OBSERVABLES], &job);
    return true;
}

// A run of steps ends where the texts' `frame` changes, and where the upper half of the step's number does.
static bool step_to(Task *task, uint64_t end) {
    Simulation *const simulation = task->state;
    const Clock clock = task->schedule.clock;
    for (; simulation->taken < end; simulation->taken += simulation->job.steps) {
        const int frame = frame_of(task, simulation->taken + 1);
        if (!bind(task, frame)) {
            return false;
        }
        const uint64_t last =
            simulation->model.uses.frame ? MIN(end, clock.warmup + clock.steps * (uint64_t)frame) : end;
        const uint64_t most = MIN((UINT64_C(1) << 32) - (uint32_t)simulation->job.step, UINT32_MAX);
        simulation->job.steps = (uint32_t)MIN(last - simulation->taken, most);
        sites_run(task->device, &simulation->model.codes[PROGRAM_UPDATE], &simulation->job);
    }
    return true;
}

bool model_advance(Task *task, Steps steps) {
    const Model *const model = model_of(task);
    double *row = task->out[model->fields].data;
    bool good = true;
    for (uint64_t end = steps.from + steps.period; good && steps.period && end <= steps.to; end += steps.period) {
        good = step_to(task, end) && observe(task, frame_of(task, end), row);
        row += (size_t)model->grid.replicas * (size_t)model->table_width;
    }
    return good && step_to(task, steps.to) && check_finite(task, false);
}

// The state is the number of steps taken, and then the planes.
bool model_save(const Task *task, Sink *sink) {
    const Simulation *const simulation = task->state;
    bool good = sink_write(sink, &simulation->taken, sizeof simulation->taken);
    for (int plane = 0; good && plane < MOST_PLANES; plane++) {
        good = !has_plane(&simulation->model, plane) ||
               task_save_memory(task, simulation->job.planes[plane], plane_bytes(task), sink);
    }
    return good;
}

bool model_load(Task *task, FILE *file, uint64_t size) {
    Simulation *const simulation = task->state;
    const Model *const model = &simulation->model;
    place(task);
    bool good = size == sizeof simulation->taken + (size_t)(model->inputs + model->fields) * plane_bytes(task) &&
                fread(&simulation->taken, sizeof simulation->taken, 1, file) == 1;
    for (int plane = 0; good && plane < MOST_PLANES; plane++) {
        good = !has_plane(model, plane) ||
               task_load_memory(task, simulation->job.planes[plane], plane_bytes(task), file, plane_bytes(task));
    }
    return good;
}

bool model_show(Task *task, int port) {
    const Simulation *const simulation = task->state;
    if (port == simulation->model.fields) {
        return observe(task, task->frame, task->out[port].data);
    }
    task->out[port].data = simulation->job.planes[FIRST_FIELD_PLANE + port];
    return true;
}
