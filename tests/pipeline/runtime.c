#include "pipeline/runtime/runtime.h"

#include "pipeline/record/stored.h"
#include "tests/support/test.h"

#include <signal.h>

static Error run_on(Runtime *runtime, const char *config, const char *folder) {
    write_text("a.yaml", config);
    Error error = {0};
    Source source;
    Outcome outcome;
    assert_true(source_open(&source, "a.yaml", "a.yaml", NULL, 0, &error));
    assert_true(runtime_run(runtime, &source, folder, false, &outcome, &error) == (error.status == STATUS_OK));
    source_free(&source);
    return error;
}

static void cancel_at_once(void *context, const Progress *progress) {
    if (progress->cell_updates > 1e6) {
        cancel_raise(context, SIGINT);
    }
}

TEST_UNITS(runs_one_config_after_another_whatever_became_of_the_last) {
    static const char soup[] = "size: 33x17\nstages: [{type: random}, {type: life}, {type: save, path: a.npy}]";
    Cancel cancel = {0};
    Runtime runtime;
    runtime_open(&runtime, &(RuntimeOptions){.backend = test_device->unit == UNIT_CUDA ? BACKEND_CUDA : BACKEND_CPU,
                                             .run.cancel = &cancel,
                                             .listener = {.on_progress = cancel_at_once, .context = &cancel}});
    assert_int_equal(run_on(&runtime, soup, "first").status, STATUS_OK);
    const void *const stream = runtime.gpu.stream;
    expect_error(run_on(&runtime, "size: 8x8\nstages: [{type: lief}]", "wrong"), STATUS_CONFIG, "lief");
    expect_error(run_on(&runtime, "size: 64x64\nstages: [{type: random}, {type: life, steps: 1e12}]", "long"),
                 (Status)(STATUS_SIGNAL + SIGINT), "signal");
    cancel_raise(&cancel, 0);
    assert_int_equal(run_on(&runtime, TEXT("%s\nsweep: {life.steps: [1, 2, 3]}", soup), "sweep").status, STATUS_OK);
    assert_int_equal(run_on(&runtime, soup, "again").status, STATUS_OK);
    assert_ptr_equal(runtime.gpu.stream, stream);
    runtime_close(&runtime);
    expect_same_files("again/a.npy", "first/a.npy");
    expect_same_files("sweep/life.steps=1/a.npy", "first/a.npy");
}

static Workload workload_of(const char *config) {
    write_text("a.yaml", config);
    Job job;
    Error error;
    Source source;
    assert_true(source_open(&source, "a.yaml", "a.yaml", NULL, 0, &error) &&
                job_open(&job, &source, NULL, 0, NULL, &error));
    const Workload workload = plan_workload(&job.plan, NULL, 16);
    job_close(&job);
    source_free(&source);
    return workload;
}

TEST(auto_goes_by_the_work_and_by_the_gpu) {
    Runtime runtime;
    runtime_open(&runtime, &(RuntimeOptions){0});
    assert_false(runtime_wants_gpu(&runtime, workload_of("size: 320x200\nstages: [{type: mandelbrot}]")));
    assert_false(runtime_wants_gpu(&runtime, workload_of("size: 64x64\nstages: [{type: random}, {type: life}]")));
    assert_false(runtime_wants_gpu(
        &runtime, workload_of("size: 400x250\nframes: 5000\nstages: [{type: random}, {type: life}, {type: trail}]")));
    assert_true(runtime_wants_gpu(&runtime,
                                  workload_of("size: 8192x8192\nstages: [{type: random}, {type: life, steps: 1e5}]")));
    const Workload fractal = workload_of("size: 30000x30000\nstages: [{type: mandelbrot, center: -0.775+0.137i, "
                                         "span: 0.001, iterations: 5000, precision: double}]");
    assert_true(runtime_wants_gpu(&runtime, fractal));
    runtime.gpu_tried = true;
    runtime.gpu_state = DEVICE_READY;
    runtime.gpu = (Device){.multiprocessors = 8, .double_ratio = 2};
    assert_true(runtime_wants_gpu(&runtime, fractal));
    runtime.gpu.double_ratio = 64;
    assert_false(runtime_wants_gpu(&runtime, fractal));
}
