#include "tests/fuzz/targets.h"

#include "pipeline/batch/batch.h"
#include "pipeline/record/stored.h"
#include "pipeline/report/report.h"
#include "stages/formats/location.h"
#include "stages/formats/palettes/palette.h"
#include "stages/formats/patterns/pattern.h"
#include "stages/formats/pictures/picture.h"
#include "stages/formats/text_file.h"
#include "tests/support/scratch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { SMALL_BYTES = 1 << 20, FEW = 30, PATIENCE_NANOSECONDS = 100000000 };

// Valid input may ask for any amount of work, so a signal ends it.
static bool run_briefly(Job *job, bool dry) {
    Device device;
    device_open_cpu(&device, 1);
    timer_t timer = NULL;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = interrupt_raise, .sa_flags = SA_RESTART}, NULL);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = PATIENCE_NANOSECONDS}, NULL);
    const bool good = job_assess(job, &(RunOptions){.memory = SMALL_BYTES, .dry = dry, .separate_buffers = true}) &&
                      (!job->reason || (run_prepare(&job->plan, 1) && job_run(job, &device)));
    timer_delete(timer);
    interrupt_raise(0);
    return good;
}

static bool is_small(const Job *job) {
    bool small = true;
    for (int i = 0; i < job->plan.count; i++) {
        small &= rect_area(rect_of(job->plan.order[i]->task.shape.size)) <= SMALL_BYTES / 16;
    }
    return small;
}

static bool run_source(Source *source, bool dry, Error *error) {
    Sweep sweep = {.jobs = 1};
    Config config = {0};
    Job job = {0};
    bool good = !source->sweep || sweep_read(&sweep, source, error);
    const Combination last = good ? sweep_job(&sweep, sweep.jobs - 1) : (Combination){0};
    good = good && config_load(&config, source, last.overrides, last.count, error);
    if (good && config.settings.frames <= FEW) {
        good = job_open(&job, source, last.overrides, last.count, "out", error) &&
               (!is_small(&job) || run_briefly(&job, dry));
    }
    job_close(&job);
    config_free(&config);
    return good;
}

static bool run_file(const char *path, bool dry, Error *error) {
    Source source;
    const bool good = source_open(&source, path, path, NULL, 0, error) && run_source(&source, dry, error);
    source_free(&source);
    return good;
}

static bool read_config(Error *error) {
    return run_file("input", true, error);
}

static bool read_pattern(Error *error) {
    PatternText text = {0};
    Pattern pattern = {0};
    const bool good = pattern_load("input", &text, error) && pattern_measure(&text, &pattern, error);
    View cells = {NULL, pattern.live, KIND_CELLS, pattern.states};
    if (good && view_bytes(cells) > 0 && view_bytes(cells) <= SMALL_BYTES &&
        (cells.data = calloc(1, view_bytes(cells)))) {
        pattern_paint(&text, cells);
    }
    free(cells.data);
    free((char *)text.text);
    return good;
}

static bool read_rule(Error *error) {
    Lines lines;
    Rule rule;
    Grid grid = {true, {1, 1}};
    const bool good = lines_open(&lines, "input", error) && rule_parse(lines.text, &rule, error) &&
                      (!rule_grid(lines.text) || grid_parse(rule_grid(lines.text), &grid, error));
    if (good && !rule_parse(rule_text(rule, grid).text, &rule, error)) {
        abort();
    }
    lines_close(&lines);
    return good;
}

static bool read_picture(Error *error) {
    SampleLayout layout;
    void *samples = NULL;
    const bool good = picture_read("input", &layout, NULL, error) &&
                      (picture_bytes(&layout) > SMALL_BYTES || picture_read("input", &layout, &samples, error));
    free(samples);
    return good;
}

static uint8_t *load_input(size_t *size) {
    char *text = NULL;
    text_file_read("input", SIZE_MAX, &text, size, &(Error){0});
    // In memory of just its size, so that a read past its end is seen.
    return pool_require(realloc(text, MAX(*size, 1)));
}

static bool read_exif(Error *error) {
    (void)error;
    size_t size = 0;
    uint8_t *const data = load_input(&size);
    const int orientation = exif_orientation(data, size);
    free(data);
    return orientation >= 1 && orientation <= 8;
}

static bool read_palette(Error *error) {
    Palette palette = {0};
    const bool good = palette_read("input", true, &palette, error);
    free(palette.colors);
    return good;
}

static bool read_location(Error *error) {
    Location location;
    const bool good = location_read(&location, "input", error);
    location_close(&location);
    return good;
}

static void replace_in_out(const char *path, bool sealed) {
    size_t size = 0;
    uint8_t *const data = load_input(&size);
    if (sealed && size >= sizeof(Digest)) {
        const Digest seal = XXH3_128bits(data, size - sizeof seal);
        memcpy(data + size - sizeof seal, &seal, sizeof seal);
    }
    scratch_remove("out");
    mkdir("out", 0777);
    scratch_write(path, data, size);
    free(data);
}

// Its digest is made right, so that what lies behind that check is reached.
static bool read_checkpoint(Error *error) {
    replace_in_out("out/run.state", true);
    if (symlink("../tests/data/fuzz/checkpoint.csv", "out/s.csv") != 0) {
        abort();
    }
    return run_file("tests/data/fuzz/checkpoint.yaml", false, error);
}

static bool read_record(Error *error) {
    replace_in_out("out/run.json", false);
    json_t *const record = record_require("out", error);
    Source source = {0};
    const bool good = record && report_write("out", error) &&
                      source_from_record(&source, record, "out", NULL, 0, error) && run_source(&source, true, error);
    source_free(&source);
    json_decref(record);
    return run_file("tests/data/fuzz/checkpoint.yaml", false, error) && good;
}

const FuzzTarget FUZZ_TARGETS[] = {{"config", read_config},     {"pattern", read_pattern},
                                   {"rule", read_rule},         {"picture", read_picture},
                                   {"exif", read_exif},         {"palette", read_palette},
                                   {"location", read_location}, {"checkpoint", read_checkpoint},
                                   {"record", read_record},     {0}};
