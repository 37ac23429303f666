#include "pipeline/batch/job.h"
#include "pipeline/record/stored.h"
#include "tests/support/test.h"

static const char ART[] =
    "{type: julia, c: -0.123+0.745i, span: 2.5}, {type: mask, select: outside}, "
    "{type: shadow, radius: %d, offset: [%d, %d]}, {type: fill, colors: [black, white]}, {type: colorize, in: julia}, "
    "{type: composite, mask: mask, shadow: shadow, front: fill, back: colorize}";

static const char *art(int unit) {
    return TEXT(ART, 3 * unit, 2 * unit, -unit);
}

TEST_UNITS(shared_memory_and_strips_change_nothing) {
    const Array wanted = render(150, 90, art(4));
    test_options.separate_buffers = false;
    expect_same_arrays(render(150, 90, art(4)), wanted, "one allocation");
    test_options.memory = 100000;
    expect_same_arrays(render(150, 90, art(4)), wanted, "capped");
}

TEST_UNITS(scale_multiplies_every_length) {
    expect_same_arrays(render_with("size: [400, 240]\nscale: 0.25", art(8)), render(100, 60, art(2)), "a quarter");
}

TEST_UNITS(only_inputs_go_up_and_only_the_file_comes_down) {
    write_text("a.ppm", "P6 2 1 255\nabcdef");
    test_device->bytes_up = test_device->bytes_down = 0;
    run(TEXT("size: [50, 30]\nstages: [{type: load, path: a.ppm}, %s, {type: save, path: a.png}]", art(1)),
        "composite.front=load");
    assert_int_equal(test_device->bytes_up, 6);
    assert_int_equal(test_device->bytes_down, 50 * 30 * 3);
}

TEST(a_long_chain_needs_two_buffers_and_an_unread_stage_none) {
    const char *chain = "{type: mandelbrot}";
    for (int i = 0; i < 20; i++) {
        chain = TEXT("%s, {type: mask, threshold: 0.5}, {type: colorize}", chain);
    }
    write_text("a.yaml", TEXT("size: 64x64\nstages: [{type: fill, size: 9999x9999}, %s]", chain));
    Job job;
    Error error;
    Source source;
    assert_true(source_open(&source, "a.yaml", "a.yaml", NULL, 0, &error) &&
                job_open(&job, &source, NULL, 0, NULL, &error) && plan_layout(&job.plan, false, SIZE_MAX, 1));
    assert_int_equal(job.plan.bytes, 64 * 64 * 8 + 64 * 8);
    job_close(&job);
    source_free(&source);
}

TEST(too_little_memory_is_refused_before_anything_is_written) {
    test_options.memory = 100;
    expect_refused("{type: fill}, {type: save, path: a.png}", STATUS_UNAVAILABLE, "too little memory|100 B");
}

TEST(sizes_past_the_limit_are_refused) {
    expect_error(try_run("size: 16777217x1\nstages: [{type: fill}]", ""), STATUS_CONFIG, "16777216");
    expect_error(try_run("size: 16777216x1\nscale: 2\nstages: [{type: fill}]", ""), STATUS_CONFIG, "16777216");
    expect_error(try_run("size: 9x9\nscale: 1000\nstages: [{type: fill}, {type: mask}, {type: shadow}]", ""),
                 STATUS_CONFIG, "`radius` becomes 64000");
}
