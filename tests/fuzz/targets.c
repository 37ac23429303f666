#include "tests/fuzz/targets.h"

#include "library/gridloom.h"
#include "pipeline/batch/batch.h"
#include "pipeline/record/stored.h"
#include "pipeline/report/report.h"
#include "stages/census/counts.h"
#include "stages/formats/file.h"
#include "stages/formats/location.h"
#include "stages/formats/palettes/palette.h"
#include "stages/formats/patterns/pattern.h"
#include "stages/formats/pictures/picture.h"
#include "tests/support/scratch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { SMALL_BYTES = 1 << 20, FEW = 30, PATIENCE_NANOSECONDS = 100000000 };

static Cancel cancel;

static void on_timer(int number) {
    cancel_raise(&cancel, number);
}

// Runs a job, but cancels it with a signal after a short time, since valid input may ask for any amount of work.
static bool run_briefly(Job *job, bool dry) {
    Device device;
    device_open_cpu(&device, 1);
    timer_t timer = NULL;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = PATIENCE_NANOSECONDS}, NULL);
    const bool good =
        job_assess(job,
                   &(RunOptions){.memory = SMALL_BYTES, .dry = dry, .cancel = &cancel, .separate_buffers = true}) &&
        (!job->reason || (run_prepare(&job->plan, 1, NULL) && job_run(job, &device)));
    timer_delete(timer);
    cancel_raise(&cancel, 0);
    return good;
}

static bool is_small(const Job *job) {
    bool small = true;
    for (int i = 0; i < job->plan.count; i++) {
        small &= rect_area(rect_of(node_size(job->plan.order[i]))) <= SMALL_BYTES / 16;
    }
    return small;
}

static bool run_source(Source *source, bool dry, Error *error) {
    Sweep sweep = {.jobs = 1};
    Config config = {0};
    Job job = {0};
    bool good = !source->sweep || sweep_read(&sweep, source, error);
    const SweepJob last = good ? sweep_job(&sweep, sweep.jobs - 1) : (SweepJob){0};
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

// An input file's extract must itself be readable, and extracting it again must change nothing.
static void check_extract(const InputFormat *format) {
    char *texts[2] = {NULL, NULL};
    FileBytes file;
    bool good = file_read("input", SMALL_BYTES, &file, &(Error){0});
    for (int i = 0; good && i < COUNT(texts); i++) {
        char *const text = texts[i] = pool_require(calloc(1, SMALL_BYTES + 1));
        FILE *const stream = pool_require(fmemopen(text, SMALL_BYTES, "w"));
        good = format->extract(&file, stream) && fflush(stream) == 0;
        fclose(stream);
        if (i > 0 && (!good || strcmp(text, texts[0]) != 0)) {
            abort();
        }
        free(file.data);
        file = (FileBytes){"input", pool_require(strdup(text)), .size = strlen(text)};
    }
    free(file.data);
    free(texts[0]);
    free(texts[1]);
}

static bool read_pattern(Error *error) {
    check_extract(&PATTERN_FORMAT);
    FileBytes file;
    PatternText text = {0};
    Pattern pattern = {0};
    const bool good = file_read("input", SMALL_BYTES, &file, error) && pattern_unpack(&file, &text, error) &&
                      pattern_measure(&text, &pattern, error);
    Quadtree tree = {0};
    PlaneSums sums;
    if (good && (pattern.is_macrocell || pattern.population <= SMALL_BYTES) &&
        !(pattern_load(&text, &pattern, &tree, error) && quadtree_sums(&tree, true, &sums, &(double){0}) &&
          (pattern.layers > 1 || (sums.box.width == pattern.live.width && sums.box.height == pattern.live.height))) &&
        tree.fault != TREE_TOO_WIDE) {
        abort();
    }
    quadtree_close(&tree);
    free(file.data);
    return good;
}

static bool read_rule(Error *error) {
    FileBytes file;
    Rule rule;
    Grid grid;
    const bool good = file_read("input", SMALL_BYTES, &file, error) && rule_parse(file.data, &rule, error) &&
                      (!rule_grid(file.data) || grid_parse(rule_grid(file.data), &grid, error));
    const RuleText text = good ? rule_text(&rule) : (RuleText){""};
    if (good && (!rule_parse(text.text, &rule, error) || strcmp(rule_text(&rule).text, text.text) != 0)) {
        abort();
    }
    free(file.data);
    return good;
}

static bool read_rule_file(Error *error) {
    check_extract(&RULE_FORMAT);
    FileBytes file;
    RuleFile read = {.has_colors = false};
    const bool good = file_read("input", SMALL_BYTES, &file, error) && rule_file_read(&file, &read, error);
    for (int state = 0; good && state < read.rule.states; state++) {
        const uint8_t cells[] = {(uint8_t)state, (uint8_t)(state / 2), 0};
        if (diagram_next(&read.rule.diagram, cells, (int[PLACES]){0, 1, 2, 2, 0, 1}) >= (uint32_t)read.rule.states) {
            abort();
        }
    }
    free(read.rule.diagram.entries);
    free(file.data);
    return good;
}

static bool read_picture(Error *error) {
    SampleLayout layout;
    PictureRemarks remarks;
    void *samples = NULL;
    FileBytes file = {0};
    const bool good =
        picture_measure(file_open_stream("input"), "input", true, &layout, &remarks, error) &&
        (picture_bytes(&layout) > SMALL_BYTES || (file_read("input", SIZE_MAX, &file, error) &&
                                                  picture_decode(&file, true, &layout, &samples, &remarks, error)));
    free(file.data);
    free(samples);
    return good;
}

static uint8_t *load_input(size_t *size) {
    char *text = NULL;
    text_file_read("input", SIZE_MAX, &text, size, &(Error){0});
    // The allocation has exactly the text's size, so that AddressSanitizer sees any read past the end.
    return pool_require(realloc(text, MAX(*size, 1)));
}

static bool read_exif(Error *error) {
    (void)error;
    size_t size = 0;
    uint8_t *const data = load_input(&size);
    const int orientation = exif_from_block(data, size).orientation;
    free(data);
    return orientation >= 1 && orientation <= 8;
}

static bool read_palette(Error *error) {
    Palette palette = {0};
    FileBytes file;
    check_extract(&PALETTE_FORMAT);
    const bool good = file_read("input", SMALL_BYTES, &file, error) && palette_read(&file, true, &palette, error);
    free(file.data);
    free(palette.colors);
    if (file_read("input", SMALL_BYTES, &file, &(Error){0})) {
        file.part = "Tide";
        palette_read(&file, false, &palette, &(Error){0});
        free(palette.colors);
    }
    free(file.data);
    return good;
}

static bool read_location(Error *error) {
    FileBytes file;
    check_extract(&LOCATION_FORMAT);
    const bool good = file_read("input", SMALL_BYTES, &file, error) && location_read(&(Location){0}, &file, error);
    free(file.data);
    return good;
}

// Runs a config with the input as the text of the option `key`.
static bool run_with_text(const char *config, const char *key, Error *error) {
    FileBytes file;
    Source source = {0};
    char *override = NULL;
    scratch_write("text.yaml", config, strlen(config));
    const bool good = file_read("input", SMALL_BYTES, &file, error) &&
                      asprintf(&override, "%s=%s", key, file.data) > 0 &&
                      source_open(&source, "text.yaml", "text.yaml", (const char *const[]){override}, 1, error) &&
                      run_source(&source, true, error);
    source_free(&source);
    free(override);
    free(file.data);
    return good;
}

// The second frame is in double-doubles.
static bool read_formula(Error *error) {
    return run_with_text(
        "size: 5x3\nframes: 2\nstages: [{type: fill}, {type: random}, {type: calc, value: x}, "
        "{type: formula, inputs: {p: fill, c: random, f: calc}, edges: mirror, span: {from: 4, to: 1e-20}, "
        "params: {k: 0.5, last: 3}, start: z = pixel, step: z = z, until: abs(z) > 9, iterations: 2, outputs: {a: z}}, "
        "{type: save, in: formula.a, path: 'b{frame}.npy'}]",
        "formula.step", error);
}

static bool read_plot(Error *error) {
    return run_with_text("size: 5x3\nstages: [{type: scatter, params: {k: 0.5}, start: z = random(), step: z = z + k, "
                         "until: abs(z) > 9, iterations: 3, orbits: 2, outputs: {a: z}}, {type: save, path: b.npy}]",
                         "scatter.plot", error);
}

static bool read_model(Error *error) {
    return run_with_text(
        "size: 5x3\nframes: 2\nstages: [{type: random, depth: 2}, {type: simulate, inputs: {c: random}, "
        "edges: mirror, order: sublattices, params: {k: {from: 1, to: 2}}, fields: {u: c, v: x}, "
        "kernels: {ring: {radius: 2, weight: k}}, update: u = u}, {type: measure, path: m.csv}]",
        "simulate.update", error);
}

static bool read_caption(Error *error) {
    return run_with_text(
        "size: 50x30\nframes: 2\nstages: [{type: random}, {type: ising, temperature: {from: 1, to: 2}}, "
        "{type: julia, c: 0.3i}, {type: text, text: a, height: 0.3}, {type: save, path: 'b{frame}.npy'}]",
        "text.text", error);
}

static bool read_apgcode(Error *error) {
    return run_with_text(
        "size: 9\nstages: [{type: pattern, apgcode: xp2_7}, {type: life, edges: none}, {type: save, path: b.rle}]",
        "pattern.apgcode", error);
}

// Runs a config that names the input.
static bool run_config(const char *config, Error *error) {
    scratch_write("named.yaml", config, strlen(config));
    return run_file("named.yaml", true, error);
}

static bool read_font(Error *error) {
    return run_config(
        "size: 50x30\nstages: [{type: text, text: ABC, height: 0.5, font: input}, {type: save, path: b.npy}]", error);
}

static bool read_field(Error *error) {
    return run_config("size: 5x3\nstages: [{type: load, path: input}, {type: save, path: b.npy}]", error);
}

// Edits the input as the preview's download does.
static bool read_download(Error *error) {
    static const char *const query[] = {"set=julia.span=5",
                                        "set=julia.rotate=null",
                                        "set=calc.value=a = k\na",
                                        "set=calc.params.k=[1, 2]",
                                        "set=seed=3",
                                        "set=frames=1",
                                        "port=julia",
                                        NULL};
    GridloomBytes text;
    GridloomError cause;
    const bool good =
        gridloom_preview(NULL, &(GridloomConfig){.file = "input"}, "/config.yaml", query, &text, &cause) ||
        FAIL(error, (Status)cause.status, "%s", cause.message);
    gridloom_bytes_free(&text);
    return good;
}

// Reads the input as one stored part of a `scatter`.
static bool read_sums(Error *error) {
    static const char config[] =
        "size: 5x3\nstages: [{type: scatter, start: z = random(), step: z = z, orbits: 2, outputs: {a: z}}]";
    scratch_write("sums.yaml", config, strlen(config));
    Device device;
    device_open_cpu(&device, 1);
    Source source;
    Job job = {0};
    FILE *const file = pool_require(fopen("input", "r"));
    bool good = source_open(&source, "sums.yaml", "sums.yaml", NULL, 0, error);
    source.selection.is_on_demand = true;
    good = good && job_open(&job, &source, NULL, 0, NULL, error) &&
           job_assess(&job, &(RunOptions){.separate_buffers = true}) && run_prepare(&job.plan, 1, NULL) &&
           job_run(&job, &device);
    Task *const task = good ? &job.plan.order[0]->task : NULL;
    good = good && task->stage->start(task) &&
           (task->stage->load(task, file, 0) || FAIL(error, STATUS_MALFORMED, "it has no sums"));
    fclose(file);
    job_close(&job);
    source_free(&source);
    return good;
}

static bool read_disorder(Error *error) {
    scratch_remove("input.npy");
    return symlink("input", "input.npy") == 0 &&
           run_config("size: 4x2\nstages: [{type: random}, {type: ising, temperatures: [1, 2], steps: 10, "
                      "bonds: input.npy}, {type: histogram, of: energy, path: h.csv}]",
                      error);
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

// The input's digest is corrected first, so that the fuzzer reaches the code behind the digest check.
static bool read_checkpoint(Error *error) {
    replace_in_out("out/run.state", true);
    // A checkpoint of format 1 can be read only together with its run's record.
    if (symlink("../tests/data/fuzz/checkpoint.csv", "out/s.csv") != 0 ||
        symlink("../tests/data/fuzz/record/two-frames.json", "out/run.json") != 0) {
        abort();
    }
    return run_file("tests/data/fuzz/checkpoint.yaml", false, error);
}

static bool read_record(Error *error) {
    replace_in_out("out/run.json", false);
    json_t *const record = record_require("out", error);
    Source source = {0};
    Warnings warnings = {0};
    const bool good = record && report_write("out", &warnings, error) &&
                      source_from_record(&source, record, "out", NULL, 0, error) && run_source(&source, true, error);
    source_free(&source);
    json_decref(record);
    warnings_free(&warnings);
    return run_file("tests/data/fuzz/checkpoint.yaml", false, error) && good;
}

// Reads the input as one stored part of a census.
static bool read_census(Error *error) {
    Counts counts = {0};
    FILE *const file = pool_require(fopen("input", "r"));
    const bool good = (counts_load(&counts, file) || FAIL(error, STATUS_MALFORMED, "it is no census")) &&
                      counts_write_csv(&counts, (CsvStyle){.is_named = true}, &(Sink){.error = error});
    fclose(file);
    counts_free(&counts);
    return good;
}

const FuzzTarget FUZZ_TARGETS[] = {{"config", read_config},
                                   {"pattern", read_pattern},
                                   {"rule", read_rule},
                                   {"rule_file", read_rule_file},
                                   {"picture", read_picture},
                                   {"exif", read_exif},
                                   {"palette", read_palette},
                                   {"location", read_location},
                                   {"checkpoint", read_checkpoint},
                                   {"record", read_record},
                                   {"formula", read_formula},
                                   {"plot", read_plot},
                                   {"model", read_model},
                                   {"census", read_census},
                                   {"disorder", read_disorder},
                                   {"caption", read_caption},
                                   {"apgcode", read_apgcode},
                                   {"font", read_font},
                                   {"field", read_field},
                                   {"download", read_download},
                                   {"sums", read_sums},
                                   {0}};
