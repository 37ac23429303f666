// The tests' common helpers. Each test runs in an empty folder. Memory that a helper returns is freed after the test.
#pragma once

#include "pipeline/run/run.h"
#include "stages/life/repeat.h"
#include "tests/support/scratch.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

// A program with no sanitizer, such as Python, cannot load a library that has one.
#ifndef IS_SANITIZED
#define IS_SANITIZED false
#endif

// A test of host code.
#define TEST(name)                                                                                                     \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        test_register(__FILE__, #name, name, false);                                                                   \
    }                                                                                                                  \
    static void name(void)

// A test that runs once on each unit: plain CPU, AVX2, AVX-512 and CUDA. One that is absent is reported as skipped.
#define TEST_UNITS(name)                                                                                               \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        test_register(__FILE__, #name, name, true);                                                                    \
    }                                                                                                                  \
    static void name(void)

void test_register(const char *file, const char *name, void (*body)(void), bool on_units);

extern Device *test_device;
extern Pool test_pool;
// The options for `run` and `render`. Each test begins with --force, unshared buffers, and `out` as the folder.
extern RunOptions test_options;
extern const char *test_folder;
extern RunReport test_report; // The last run's report, without its `ending`.
extern Repeat test_repeat;    // The repeat that ended the last run, or zeros.
extern Cancel test_cancel;    // Cancels any run in this process.

#define TEXT(...) pool_print(&test_pool, __VA_ARGS__)
#define CHECK(holds, ...)                                                                                              \
    do {                                                                                                               \
        if (!(holds)) {                                                                                                \
            fail_msg("%s", TEXT(__VA_ARGS__));                                                                         \
            abort();                                                                                                   \
        }                                                                                                              \
    } while (0)

// The generator is seeded again, with the same seed, before each test.
uint32_t random_word(void);
int random_int(int low, int high);
double random_real(double low, double high);

typedef struct {
    uint8_t *data; // Followed by a zero.
    size_t size;
} Bytes;

Bytes read_file(const char *path);
const char *read_text(const char *path);
void write_text(const char *path, const char *text);
bool exists(const char *path);
void expect_same_files(const char *one, const char *other);

// A buffer as a .npy file holds it.
typedef struct {
    Kind kind;
    int width, height;
    union {
        void *data;
        uint8_t *cells;
        double *values;
        Pixel *pixels;
    };
} Array;

Array array_new(Kind kind, int width, int height);
Array read_array(const char *path);
// Writes a .npy file. `type` and `shape` are as in its header.
void write_array(const char *path, const char *type, bool is_fortran, const char *shape, const void *values,
                 size_t bytes);
void expect_same_arrays(Array got, Array wanted, const char *what);
// Fails unless each channel is within `tolerance` of the wanted value, on a scale of 0 to 255.
void expect_color(Pixel got, double red, double green, double blue, double alpha, double tolerance);
// Writes the pixels as a 16-bit PNG, and returns the YAML of a stage called `name` that loads the file.
const char *load_stage_for(const char *name, Array image);
Array random_image(int width, int height, bool alpha);
Array random_cells(int width, int height, double density);
// Returns the YAML of stages that produce these cells.
const char *cells_stages_for(Array cells);

// Runs a config, saved as test.yaml, in this process. Overrides are separated by `|`.
Error try_run(const char *config, const char *overrides);
void run(const char *config, const char *overrides);
// An `on_progress` callback. `context` points to a double, which receives the number of cell updates so far.
void note_work(void *context, const Progress *progress);
// Runs the stages, which are YAML mappings separated by commas, and returns the last stage's output.
Array render_with(const char *top, const char *stages);
Array render(int width, int height, const char *stages);
// Fails unless the error has this status and holds each of the phrases, which are separated by `|`.
void expect_error(Error error, Status status, const char *phrases);
// Runs the stages on a small canvas, and checks the error as expect_error does.
void expect_refused(const char *stages, Status status, const char *phrases);

// Runs a shell command under `set -e` and expects this exit status. Returns the command's output.
const char *shell(int status, const char *command);
void expect_phrases(const char *text, const char *phrases);
// Returns the --backend flag for test_device. Skips the test on a vector unit that no flag can choose.
const char *backend_flag(void);
