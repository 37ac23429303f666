// What a stage implements, and what it may ask of the runner. docs/architecture.md shows how to add one.
#pragma once

#include "kernels/device/device.h"
#include "kernels/each/colorize.h"
#include "kernels/view.h"
#include "stages/error.h"
#include "stages/option.h"

#include <stdio.h>

enum { MAX_INPUTS = 4 };

// How a field's values are best coloured, known without looking at them.
typedef struct {
    double low, high;
    double period; // Of curved values. If not zero, colours repeat and the range does not count.
    Curve curve;
} Levels;

// All that stages know of each other's buffers before anything is computed.
typedef struct {
    Kind kind; // KIND_NONE for an optional input that is absent.
    Size size;
    bool endless;    // Goes on past its canvas. If not, its views stop at the edge.
    bool alpha;      // An image that may be other than opaque.
    bool has_inside; // A field in which +infinity marks a set.
    Levels levels;
} Shape;

typedef struct {
    const char *name;
    unsigned kinds;
    bool optional;
    const char *help;
} Input;

// A stage at one scale, as its functions see it.
typedef struct {
    const char *name;
    const void *options; // The stage's own struct, with pixel sizes already scaled.
    void *state;         // The stage's own, zeroed at first.
    double scale;
    Shape inputs[MAX_INPUTS];
    Shape shape;

    // Data that lives on the device for the whole run, at `resident`. `describe` sets the size and `prepare` the data,
    // which the runner uploads and frees.
    size_t upload_bytes;
    void *upload;
    size_t row_bytes; // An output's `describe` sets the size of one packed row.

    // Set for `compute`. Each input's view holds at least what `needs` asked for, as far as that input exists.
    Device *device;
    View in[MAX_INPUTS];
    View out;
    const void *resident;
    void *scratch;

    Error *error;
} Task;

// An open file beside an output's place. The runner renames it once it is whole.
typedef struct {
    FILE *stream;
    int threads;
    Error *error;
} Sink;

// Only `compute` is required, and an output's `begin`, `write` and `finish`.
typedef struct {
    const char *name;
    const char *summary;
    const char *example; // A list of stages in YAML, which runs on any canvas.
    Input inputs[MAX_INPUTS];
    Kind gives;            // KIND_NONE for an output.
    const Option *options; // Ends with an empty row.
    size_t options_size, state_size;

    // A source that has a size of its own, such as a file's, sets *size. It becomes the canvas if there is no other.
    bool (*own_size)(Task *task, Size *size);
    // Adjusts task->shape, which begins with the kind that the stage gives and the size and extent of its inputs.
    bool (*describe)(Task *task);
    // Checks what the option table cannot, before anything is computed.
    bool (*check)(Task *task);
    // Slow work on the host, such as decoding. Runs beside other stages' and beside the GPU's start.
    bool (*prepare)(Task *task);
    void (*release)(const Task *task);

    // Adjusts the rectangle wanted of each input, which begins as `rect`.
    void (*needs)(const Task *task, Rect rect, Rect *inputs);
    size_t (*scratch_bytes)(const Task *task, Rect rect);
    // Queues the kernels that fill task->out. An output packs its rows there.
    void (*compute)(const Task *task);

    // These run on the writing thread, and get the packed rows from the top down.
    bool (*begin)(const Task *task, Sink *sink);
    bool (*write)(const Task *task, Sink *sink, const uint8_t *rows, int count);
    bool (*finish)(const Task *task, Sink *sink);
} Stage;

// The options of a stage with no inputs begin with a SourceOptions, and an output's with an OutputOptions.
typedef struct {
    Size size;
} SourceOptions;
#define SOURCE_OPTIONS                                                                                                 \
    {                                                                                                                  \
        .name = "size", .type = OPTION_SIZE, .offset = offsetof(SourceOptions, size), .flags = OPTION_PIXELS,          \
        .help = "Its own size, in place of the canvas's"                                                               \
    }

typedef struct {
    const char *path;
} OutputOptions;
#define OUTPUT_OPTIONS                                                                                                 \
    {                                                                                                                  \
        .name = "path", .type = OPTION_OUTPUT_PATH, .offset = offsetof(OutputOptions, path), .flags = OPTION_REQUIRED, \
        .help = "The file, within the output folder"                                                                   \
    }

#define STAGE_OPTIONS(table) .options = (table), .options_size = sizeof(Options)

// In these, `member` points into task->options and stands for that option. NULL stands for the whole stage.

// Whether the config or an override states the option.
bool task_given(const Task *task, const void *member);
// Adds the option's place in the config to task->error.
void task_blame(const Task *task, const void *member);
#define TASK_FAIL(task, member, ...)                                                                                   \
    (error_set((task)->error, STATUS_CONFIG, __VA_ARGS__), task_blame(task, member), failed())

bool sink_write(Sink *sink, const void *bytes, size_t count);
PRINTF_LIKE(2) bool sink_print(Sink *sink, const char *format, ...);
