// Buffer layouts, and fields of floats. To give floats any size and scale, a stage of the tests' own takes
// the place of `blur` and narrows its input.
#include "pipeline/batch/job.h"
#include "pipeline/record/stored.h"
#include "tests/support/test.h"

static bool describe_unchanged(Task *task) {
    task->outputs[0] = task->inputs[0];
    task->outputs[0].has_optional_slices = false;
    return true;
}

static bool describe_narrowed(Task *task) {
    describe_unchanged(task);
    task->outputs[0].element = ELEMENT_F32;
    return true;
}

// Works on the host, and finds every value through the layouts alone.
static void copy_values(const Task *task) {
    const Rect from = task->in[0].rect;
    const Rect to = task->out[0].rect;
    const BufferLayout in = buffer_layout(task->inputs, from);
    const BufferLayout out = buffer_layout(task->outputs, to);
    double *const doubles = pool_take(&test_pool, buffer_bytes(task->inputs, from));
    void *const values = pool_take(&test_pool, buffer_bytes(task->outputs, to));
    assert_true(device_fetch(task->device, doubles, task->in[0].data, buffer_bytes(task->inputs, from)));
    for (int64_t slice = 0; slice < buffer_slices(task->outputs); slice++) {
        for (int y = 0; y < to.height; y++) {
            for (int x = 0; x < to.width; x++) {
                const double value = doubles[slice * in.strides[DIM_LAYER] + (y + to.y - from.y) * in.strides[DIM_ROW] +
                                             x + to.x - from.x];
                const int64_t index = slice * out.strides[DIM_LAYER] + y * out.strides[DIM_ROW] + x;
                if (task->outputs->element == ELEMENT_F32) {
                    ((float *)values)[index] = (float)value;
                } else {
                    ((double *)values)[index] = value;
                }
            }
        }
    }
    device_upload(task->device, task->out[0].data, values, buffer_bytes(task->outputs, to));
}

// Runs `start`, then the stage `f`, then `rest`, and returns the file a.npy. `f` has floats if `narrows` is set, and
// otherwise passes its doubles on.
static Bytes run_through(const char *start, bool narrows, const char *rest) {
    write_text("test.yaml", TEXT("%s, {type: blur, name: f}, %s{type: save, path: a.npy}]", start, rest));
    Error error = {0};
    Source source;
    Job job = {.reason = "a test", .folder = test_folder};
    assert_true(source_open(&source, "test.yaml", "test.yaml", NULL, 0, &error) &&
                config_load(&job.config, &source, NULL, 0, &error));
    Stage stage;
    for (StageConfig *each = job.config.stages; each < job.config.stages + job.config.stage_count; each++) {
        if (strcmp(each->name, "f") == 0) {
            stage = *each->stage;
            stage.describe = narrows ? describe_narrowed : describe_unchanged;
            stage.needs = NULL;
            stage.compute = copy_values;
            each->stage = &stage;
        }
    }
    CHECK(plan_build(&job.plan, &job.config, &error), "%s", error.message);
    job.needs = pool_take(&test_pool, (size_t)job.plan.count * sizeof(Need));
    store_open(&job.store, &job.plan, job.folder, &job.lock);
    test_options.cancel = &test_cancel;
    CHECK(provenance_open(&job.provenance, &job.plan) && job_assess(&job, &test_options) &&
              run_prepare(&job.plan, test_device->threads, NULL) && job_run(&job, test_device),
          "%s", error.message);
    job_close(&job);
    source_free(&source);
    return read_file("out/a.npy");
}

// Floats hold every value of these fields exactly. The first has +infinity and no border, and the second has slices.
static const char FRACTAL[] = "size: [37, 23]\nstages: [{type: mandelbrot, value: count, iterations: 50}";
static const char TRAILS[] = "size: [37, 23]\nstages: [{type: random, replicas: 3, depth: 2}, {type: trail}";

static void expect_as_doubles(const char *start, const char *rest) {
    const Bytes wanted = run_through(start, false, rest);
    const Bytes got = run_through(start, true, rest);
    CHECK(got.size == wanted.size && memcmp(got.data, wanted.data, got.size) == 0, "floats differ in %s", rest);
}

TEST_UNITS(floats_are_read_as_the_same_doubles_would_be) {
    static const char *const readers[] = {"{type: calc, inputs: {a: f}, value: a/3 + x}, ",
                                          "{type: resize, size: [15, 40]}, ",
                                          "{type: colorize}, ",
                                          "{type: colorize, curve: equalize}, ",
                                          "{type: crop, at: [-3, 5], size: [20, 30]}, ",
                                          "{type: blur}, ",
                                          "{type: mask, threshold: 5}, ",
                                          "{type: colorize}, {type: light, height: f}, "};
    for (int i = 0; i < COUNT(readers); i++) {
        test_options.least_strips = i % 2 ? 4 : 1;
        expect_as_doubles(FRACTAL, readers[i]);
    }
    for (int i = 0; i < 2; i++) {
        expect_as_doubles(TRAILS, readers[i]);
        expect_as_doubles(TEXT("scale: 0.5\n%s", TRAILS), readers[i]);
        expect_as_doubles(TEXT("antialias: 2\n%s", FRACTAL), readers[2 + i]);
    }
}

TEST_UNITS(floats_are_saved_as_float32) {
    enum { HEADER = 128, VALUES = 3 * 2 * 23 * 37 };
    const char *const start = TEXT("%s, {type: calc, inputs: {a: trail}, value: a/3 + x*y}", TRAILS);
    const double *const wanted = (const void *)(run_through(start, false, "").data + HEADER);
    test_options.least_strips = 5;
    const Bytes file = run_through(start, true, "");
    expect_phrases((const char *)file.data + 10, "'<f4'|(3, 2, 23, 37)");
    assert_int_equal(file.size, HEADER + VALUES * sizeof(float));
    for (int i = 0; i < VALUES; i++) {
        assert_true(((const float *)(const void *)(file.data + HEADER))[i] == (float)wanted[i]);
    }
}

TEST(a_layout_has_the_strides_that_kernels_use) {
    const Rect rect = {-2, 3, 70, 5};
    BufferType cells = buffer_of_kind(KIND_CELLS, (Size){99, 99});
    cells.states = 5;
    cells.layers = 2;
    cells.batch = 7;
    const BufferLayout layout = buffer_layout(&cells, rect);
    assert_int_equal(layout.item_bytes, 4);
    assert_memory_equal(layout.shape, ((const int64_t[]){7, 2, 3, 5, 3, 1}), sizeof layout.shape);
    assert_memory_equal(layout.strides, ((const int64_t[]){90, 45, 15, 3, 1, 1}), sizeof layout.strides);
    assert_int_equal(buffer_stride_bytes(&cells, rect, DIM_LAYER), view_bytes(buffer_view(&cells, NULL, rect)));
    assert_int_equal(buffer_bytes(&cells, rect), 7 * 90 * 4);
    const BufferType image = buffer_of_kind(KIND_IMAGE, cells.size);
    assert_int_equal(buffer_stride_bytes(&image, rect, DIM_COLUMN), sizeof(Pixel));
}
