// Tests libgridloom through its public header, and the Python package over it.
#include "library/gridloom.h"
#include "tests/support/test.h"

#include <signal.h>
#include <sys/resource.h>

#define SPINS                                                                                                          \
    "{size: [66, 30], frames: 9, stages: [{type: random}, {type: ising, temperature: 2.3, steps: 2}, "                 \
    "{type: trail}, {type: colorize}, {type: measure, path: m.csv}, {type: save, in: colorize, path: '{frame}.png'}, " \
    "{type: save, in: trail, path: '{frame}.npy'}]}"

static GridloomError error;
static int starts;

static void count_starts(void *context, GridloomEvent event, const char *text, double share) {
    (void)context;
    (void)text;
    (void)share;
    starts += event == GRIDLOOM_EVENT_START;
}

static GridloomRuntime *open_runtime(void) {
    backend_flag();
    starts = 0;
    GridloomRuntime *const runtime = gridloom_runtime_open(
        (const char *const[]){TEXT("backend=%s", device_backend_name(test_device)), NULL}, count_starts, NULL, &error);
    CHECK(runtime, "%s", error.message);
    return runtime;
}

static GridloomPipeline *open_pipeline(GridloomRuntime *runtime, const char *text) {
    GridloomPipeline *const pipeline =
        gridloom_pipeline_open(runtime, &(GridloomConfig){.text = text}, NULL, 0, &error);
    CHECK(pipeline, "%s", error.message);
    return pipeline;
}

static void expect_trail(GridloomPipeline *pipeline, int frame) {
    GridloomArray array;
    CHECK(gridloom_pipeline_array(pipeline, "trail", frame, GRIDLOOM_ON_HOST, &array, &error), "%s", error.message);
    assert_true(array.axes == 2 && array.gpu == -1 && strcmp(array.dtype, "<f8") == 0);
    expect_same_arrays((Array){KIND_FIELD, (int)array.shape[1], (int)array.shape[0], {array.data}},
                       read_array(TEXT("out/%05d.npy", frame)), "the array");
    gridloom_array_free(&array);
}

static void expect_file(GridloomBytes *bytes, const char *path) {
    const Bytes file = read_file(path);
    assert_int_equal(bytes->size, file.size);
    assert_memory_equal(bytes->data, file.data, file.size + 1);
    gridloom_bytes_free(bytes);
}

TEST_UNITS(a_pipeline_gives_the_files_of_a_run) {
    GridloomRuntime *const runtime = open_runtime();
    GridloomPipeline *const pipeline = open_pipeline(runtime, SPINS);
    run(SPINS, "seed=2");
    assert_true(gridloom_pipeline_set(pipeline, (const char *const[]){"seed=2", NULL}, &error));
    assert_false(gridloom_pipeline_set(pipeline, (const char *const[]){"seed=3", "size", NULL}, &error));
    assert_int_equal(error.status, GRIDLOOM_USAGE);
    for (int tried = 0; tried < 30; tried++) {
        const int frame = random_int(0, 8);
        GridloomBytes bytes;
        expect_trail(pipeline, frame);
        if (tried % 7 == 0) {
            assert_true(gridloom_pipeline_picture(pipeline, frame, &bytes, &error));
            expect_file(&bytes, TEXT("out/%05d.png", frame));
            assert_true(gridloom_pipeline_table(pipeline, "measure", &bytes, &error));
            expect_file(&bytes, "out/m.csv");
        }
    }
    gridloom_pipeline_close(pipeline);
    gridloom_runtime_close(runtime);
}

TEST_UNITS(frames_in_order_stay_within_one_run_until_a_cancel) {
    GridloomRuntime *const runtime = open_runtime();
    GridloomPipeline *const pipeline = open_pipeline(runtime, SPINS);
    run(SPINS, "");
    for (int frame = 0; frame < 12; frame++) {
        expect_trail(pipeline, frame / 2);
    }
    assert_int_equal(starts, 1);
    gridloom_cancel(runtime, SIGTERM);
    GridloomArray array;
    assert_false(gridloom_pipeline_array(pipeline, "trail", 8, GRIDLOOM_ON_HOST, &array, &error));
    assert_true(error.status == GRIDLOOM_CANCELLED + SIGTERM && !array.data);
    gridloom_cancel(runtime, 0);
    expect_trail(pipeline, 8);
    gridloom_pipeline_close(pipeline);
    gridloom_runtime_close(runtime);
}

TEST(a_limit_on_the_size_of_files_is_an_error_and_no_signal) {
    GridloomRuntime *const runtime =
        gridloom_runtime_open((const char *const[]){"backend=cpu", NULL}, NULL, NULL, &error);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    void (*const handler)(int) = signal(SIGXFSZ, SIG_DFL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
    GridloomBytes folder;
    const bool good = gridloom_run(runtime, &(GridloomConfig){.text = SPINS}, "out", &folder, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, handler);
    gridloom_runtime_close(runtime);
    assert_true(!good && error.status == GRIDLOOM_WRITE && !folder.data);
}

TEST(the_library_exports_what_its_header_declares_and_no_more) {
    shell(0, "folder=$(dirname \"$(command -v gridloom)\")\n"
             "grep -o 'gridloom_[a-z_]*(' \"$(pkg-config --variable=includedir gridloom)/gridloom.h\" | tr -d '(' | "
             "sort -u >declared\n"
             "nm --dynamic --defined-only --format=just-symbols \"$folder/libgridloom.so\" | sort | diff declared -");
}

TEST_UNITS(the_python_package_passes_its_tests) {
    backend_flag();
    if (IS_SANITIZED) {
        skip();
    }
    expect_phrases(shell(0, TEXT("export BACKEND=%s; " SCRATCH_PYTHON " python/tests/test_package.py",
                                 device_backend_name(test_device))),
                   "OK");
}
