// Every form of a model's kernels gives the bits of the plain CPU.
#include "pipeline/batch/job.h"
#include "pipeline/record/stored.h"
#include "stages/models/state.h"
#include "tests/support/test.h"

#define TWO_FIELDS "fields: {u: random(), v: random()/3}, "
#define KERNELS                                                                                                        \
    "params: {k: {from: 1, to: 2}}, kernels: {ring: {radius: 4.5, weight: r*(1 - r)}, lean: {radius: 3, weight: "      \
    "4 + dx - dy*r + dz}, moving: {radius: 2, weight: k + r + dy/9}}, "

static const struct {
    const char *options;
    bool is_solid;
} MODELS[] = {
    {TWO_FIELDS
     "update: 'w = u*v^2; u = u + 0.16*laplacian(u) - w + 0.035*(1 - u); v = v + 0.08*laplacian(v) + w - 0.1*v'",
     false},
    {"fields: {u: random(), v: random(), still: random()}, update: ['u = fract(3*u[1, 1] + v[-1, 0] + still[0, -1] + "
     "random())', 'v = fract(u[-1, -1] - 2*u[0, 1] + v[1, -1] + (column + 3*row + 5*replica + n)/7)']",
     false},
    {TWO_FIELDS "update: 'for k = -2 to 1; u = fract(u + v[3*k, k]); if u > 0.9; break; endif; endfor; "
                "for k = 1 to 3; v = fract(v + u[0, 4]); if v < 0.1; break; endif; endfor'",
     false},
    {TWO_FIELDS KERNELS
     "update: 'u = fract(9*convolve(u, ring) + convolve(v, lean)); v = v[1, 1] - convolve(u, moving)'",
     false},
    {TWO_FIELDS KERNELS "update: 'u = fract(9*convolve(u, ring) + u[0, 1])'", false},
    {TWO_FIELDS "update: 'u = u + 0.1*laplacian(u) + v; v = v - 0.1*u'", true},
    {TWO_FIELDS
     "update: 'u = fract(u[1, 0, 1] + u[0, -1, -1] + v[-1, 1, 1] + layer/7 + random()); v = u - v[0, 0, -1]'",
     true},
    {TWO_FIELDS KERNELS
     "update: ['u = fract(9*convolve(u, ring) + convolve(v, lean))', 'v = u[0, 1, -2] - convolve(u, moving)']",
     true},
    {TWO_FIELDS "update: 'p = u[1, 0] + v*i; u = fract(tanh(p)/sqrt(p + 1) + asin(p) + atan(p)); "
                "v = fract(arg(p) + log(p + 2) + sinh(normal()) + exp(-v) + cos(1e6*u) + noise(p))'",
     false},
    {TWO_FIELDS "order: sublattices, update: ['u = fract(u[1, 0] + 2*u[0, -1] + v[0, 0, 1] + random())', "
                "'v = fract(v[1, 1] + v[-2, 0, 1] + u)']",
     true},
    {TWO_FIELDS KERNELS "order: sublattices, update: 'u = fract(9*convolve(u, lean) + v)'", false},
};
enum { FORMS = 5 };

// A model, and how a GPU is to run it.
typedef struct {
    Source source;
    Job job;
    const Task *task;
    Model *model;
    SiteCode code;
    const char *text;
} Trial;

// The last two forms are separate launches and a resident kernel. The others fuse steps, where that is possible.
static void trial_open(Trial *trial, int number) {
    static const char *const edges[] = {"wrap", "clamp", "mirror", "zero"};
    static const int widths[] = {6, 36, 64, 96, 128, 131, 132, 262, 300};
    const int form = number % FORMS;
    const int model = number / FORMS / COUNT(edges);
    const bool is_double = random_int(0, 2) == 0;
    const int multiple = strstr(MODELS[model].options, "sublattices") && number / FORMS % COUNT(edges) == 0 ? 6 : 1;
    const int width = (int)round_up((size_t)widths[random_int(0, COUNT(widths) - 1)], (size_t)multiple);
    const int height = multiple * random_int(1, 30 / multiple);
    const int depth = !MODELS[model].is_solid ? 1 : multiple > 1 ? 6 : random_int(0, 3) ? random_int(2, 19) : 8;
    trial->text = TEXT(
        "frames: 2\nstages: [{type: simulate, size: [%d, %d], depth: %d, replicas: %d, edges: %s, precision: %s, %s}]",
        width, height, depth, random_int(1, 3), edges[number / FORMS % COUNT(edges)], is_double ? "double" : "single",
        MODELS[model].options);
    write_text("a.yaml", trial->text);
    Error error = {0};
    CHECK(source_open(&trial->source, "a.yaml", "a.yaml", NULL, 0, &error) &&
              job_open(&trial->job, &trial->source, NULL, 0, NULL, &error),
          "%s", error.message);
    trial->task = &trial->job.plan.stages[0]->task;
    trial->model = trial->task->state;
    int columns = is_double ? 1 << form % 2 : 1 << form % 3;
    while (width % columns) {
        columns /= 2;
    }
    trial->code = (SiteCode){&trial->model->programs[PROGRAM_UPDATE],
                             .method = form == FORMS - 1   ? METHOD_RESIDENT
                                       : form == FORMS - 2 ? METHOD_SEPARATE
                                                           : METHOD_FUSED,
                             .best_steps = depth > 1 ? 2 : random_int(2, 3),
                             .wanted = {.columns = columns, .band_rows = random_int(1, 20)}};
    trial->text =
        TEXT("%s, in form %d with %d steps and %d columns", trial->text, form, trial->code.best_steps, columns);
}

static void trial_close(Trial *trial) {
    site_code_clear(&trial->code);
    job_close(&trial->job);
    source_free(&trial->source);
}

static size_t plane_bytes(const Trial *trial) {
    return grid_sites(&trial->model->grid) * program_site_bytes(trial->code.program);
}

static SiteJob job_of(const Trial *trial) {
    SiteJob job = {.step = 1000003, .first_replica = 5, .steps = 2 * (uint32_t)trial->code.best_steps};
    model_bind(trial->task, trial->model, 0, &job.environment);
    return job;
}

// Returns the fields of the start, one after another.
static char *start_fields(const Trial *trial) {
    char *const fields = pool_take(&test_pool, (size_t)trial->model->fields * plane_bytes(trial));
    uint64_t failures[MOST_FIELDS] = {0};
    SiteJob job = job_of(trial);
    job.steps = 1;
    job.failures = failures;
    for (int field = 0; field < trial->model->fields; field++) {
        job.planes[FIRST_FIELD_PLANE + field] = fields + (size_t)field * plane_bytes(trial);
    }
    assert_true(sites_run_on_host(&trial->model->codes[PROGRAM_START], &job));
    return fields;
}

// Each array has an allocation of its own, so that a sanitizer sees any access past its end.
static void step_fields(const Trial *trial, Device *device, SiteCode *code, char *fields) {
    const Backend *const backend = device->backend;
    const size_t bytes = plane_bytes(trial);
    uint64_t failures[MOST_FIELDS] = {0};
    SiteJob job = job_of(trial);
    job.failures = backend->allocate(device, sizeof failures);
    device_upload(device, job.failures, failures, sizeof failures);
    for (int field = 0; field < trial->model->fields; field++) {
        job.targets[field] = backend->allocate(device, bytes);
        job.planes[FIRST_FIELD_PLANE + field] = backend->allocate(device, bytes);
        device_upload(device, job.planes[FIRST_FIELD_PLANE + field], fields + (size_t)field * bytes, bytes);
    }
    for (int kernel = 0; kernel < trial->model->names.kernel_count; kernel++) {
        const Convolution *const convolution = &trial->model->convolutions[kernel];
        Tap *const taps = backend->allocate(device, (size_t)convolution->count * sizeof(Tap));
        device_upload(device, taps, convolution->taps, (size_t)convolution->count * sizeof(Tap));
        job.taps[kernel] = taps;
    }
    sites_run(device, code, &job);
    CHECK(device_fetch(device, failures, job.failures, sizeof failures), "%s: %s", trial->text, device->failure);
    for (int field = 0; field < trial->model->fields; field++) {
        CHECK(failures[field] == 0, "%s: field %d is not finite", trial->text, field);
        assert_true(device_fetch(device, fields + (size_t)field * bytes, job.planes[FIRST_FIELD_PLANE + field], bytes));
        backend->release(device, job.planes[FIRST_FIELD_PLANE + field]);
        backend->release(device, job.targets[field]);
    }
    for (int kernel = 0; kernel < trial->model->names.kernel_count; kernel++) {
        backend->release(device, (void *)job.taps[kernel]);
    }
    backend->release(device, job.failures);
}

// The CPU has one form, so it tries fewer lattices.
TEST_UNITS(every_form_gives_the_bits_of_the_plain_cpu) {
    const bool on_gpu = test_device->unit == UNIT_CUDA;
    const char *differences = "";
    int fused = 0;
    Device plain;
    device_open_cpu(&plain, 1);
    plain.unit = on_gpu ? plain.unit : UNIT_BASE;
    for (int number = 0; number < COUNT(MODELS) * 4 * FORMS; number += on_gpu ? 1 : 2 * FORMS + 1) {
        Trial trial;
        trial_open(&trial, number);
        const size_t bytes = (size_t)trial.model->fields * plane_bytes(&trial);
        char *const wanted = start_fields(&trial);
        char *const got = memcpy(pool_take(&test_pool, bytes), wanted, bytes);
        step_fields(&trial, &plain, &trial.model->codes[PROGRAM_UPDATE], wanted);
        assert_memory_not_equal(got, wanted, bytes);
        step_fields(&trial, test_device, &trial.code, got);
        differences = memcmp(got, wanted, bytes) == 0 ? differences : TEXT("%s\n%s", differences, trial.text);
        fused += trial.code.fused[trial.code.best_steps].kernel != NULL;
        trial_close(&trial);
    }
    CHECK(!differences[0], "these differ:%s", differences);
    assert_true(!on_gpu || fused >= 40);
}

#ifdef HAVE_CUDA
static void *assemble(Device *device, const char *code) {
    write_text("a.ptx", code);
    shell(0, "ptxas -O0 -arch=sm_90 a.ptx -o a.cubin");
    return device;
}

static void count_launch(Device *device, void *kernel, int columns, int rows, int threads,
                         const void *const *arguments) {
    (void)kernel, (void)arguments;
    assert_true(columns > 0 && rows == 1 && threads % STREAM_LANES == 0 && threads <= 1024);
    ++*(int *)device->context;
}

// ptxas stands in for the driver's compiler, so this test needs no GPU.
TEST(generated_kernels_are_valid_ptx) {
    if (shell_wait(shell_start("command -v ptxas >/dev/null")) != 0) {
        skip();
    }
    for (int number = 0; number < COUNT(MODELS) * 4 * FORMS; number += 3) {
        int launches = 0;
        const Backend backend = {.load_kernel = assemble, .launch = count_launch};
        Device device = {&backend, UNIT_CUDA, .multiprocessors = 4, .double_ratio = 2, .context = &launches};
        Trial trial;
        trial_open(&trial, number);
        SiteJob job = job_of(&trial);
        sites_run(&device, &trial.code, &job);
        CHECK(launches > 0 && !device.failure[0], "%s: %s", trial.text, device.failure);
        trial_close(&trial);
    }
}
#endif
