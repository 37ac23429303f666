// What a stage implements, and what it may ask of the runner. docs/architecture.md shows how to add one.
#pragma once

#include "kernels/device/device.h"
#include "stages/error.h"
#include "stages/exact.h"
#include "stages/formats/caption.h"
#include "stages/option.h"
#include "stages/shape.h"

#include <stdio.h>

enum { MAX_INPUTS = 4 };

typedef struct {
    const char *name;
    unsigned kinds;
    bool optional;
    bool prefers_lattice; // By default it reads the nearest earlier lattice, if there is one.
    bool takes_grid;      // It reads a lattice as it is, at any scale.
    bool antialiased;     // It reads an image as the top-level `antialias` asks.
    const char *help;
} Input;

// A stage at one scale, as its functions see it.
typedef struct {
    const char *name;
    const void *options; // The stage's own struct, with pixel sizes already scaled.
    void *state;         // The stage's own, zeroed at first.
    double scale;
    int frame;           // The one that the options hold for, when `compute` runs.
    uint64_t random_key; // From the seed and the stage's name.
    Shape inputs[MAX_INPUTS];
    Shape shape;
    const Shape *unscaled; // The same stage's shape at scale 1. NULL if this is it.

    // Data that lives on the device for the whole run, at `resident`. `describe` sets the size and `prepare` the data,
    // which the runner uploads and frees.
    size_t upload_bytes;
    void *upload;

    int exact_bits;   // `describe` sets the precision at which the stage calls task_exact, if it does.
    size_t row_bytes; // An output's `describe` sets the size of one packed row,
    bool one_file;    // whether all frames go to one file,
    bool captioned;   // whether its files hold captions,
    bool rereads;     // and whether they are verified through `reread`.

    // Set for `compute`. Each input's view holds at least what `needs` asked for, as far as that input exists.
    Device *device;
    View in[MAX_INPUTS];
    View out;
    void *resident;
    void *scratch;

    Error *error;
} Task;

// An open file beside an output's place. The runner renames it once it is whole.
typedef struct {
    FILE *stream; // NULL in a dry run, which only digests what is written.
    void *hasher;
    uint64_t bytes;
    const Caption *captions; // What a format that can hold text should hold. Ends with an empty one.
    int threads;
    Error *error;
} Sink;

// A picture stage needs only `compute`, and a lattice only `advance`. An output of pictures needs `compute`, `begin`
// and `write`; one of sums needs `begin` and `record`.
typedef struct {
    const char *name;
    const char *summary;
    const char *notes;   // Optional: paragraphs of Markdown for the reference.
    const char *example; // A list of stages in YAML, which runs on any canvas.
    Input inputs[MAX_INPUTS];
    unsigned gives;        // A kind; KIND_ANY if `describe` chooses it; KIND_NONE for an output.
    const Option *options; // Ends with an empty row.
    size_t options_size, state_size;

    // A source that has a size of its own, such as a file's, sets *size. It becomes the canvas if there is no other.
    bool (*own_size)(Task *task, Size *size);
    // Adjusts task->shape, which begins with the kind that the stage gives and the size and extent of its inputs.
    // It runs again in each frame in which options move, and may then change nothing of the shape but `alpha` and
    // `spins`.
    bool (*describe)(Task *task);
    // Checks what the option table cannot, for every frame and before anything is computed.
    bool (*check)(Task *task);
    // Slow work on the host, such as decoding. Runs beside other stages' and beside the GPU's start.
    bool (*prepare)(Task *task);
    // Work on the host that a frame may need before `compute`. It uploads to task->resident itself.
    bool (*refresh)(Task *task);
    void (*release)(const Task *task);

    // Adjusts the rectangle wanted of each input, which begins as `rect`.
    void (*needs)(const Task *task, Rect rect, Rect *inputs);
    size_t (*scratch_bytes)(const Task *task, Rect rect);
    // Queues the kernels that fill task->out. An output packs its rows there.
    void (*compute)(const Task *task);
    // It has state: it is computed whole and in every frame, and task->out still holds the frame before.
    bool remembers;

    // Queues the steps that follow `step`. The runner has given the lattice its first state, from its input.
    void (*advance)(const Task *task, Lattice *lattice, uint64_t step, uint64_t steps);
    bool needs_spare;
    bool takes_tallies; // It can fill lattice->tallies, and so go through many frames in one call.

    // For pictures these run on the writing thread, and `write` gets the packed rows from the top down.
    bool (*begin)(const Task *task, Sink *sink);
    bool (*write)(const Task *task, Sink *sink, const uint8_t *rows, int count);
    bool (*record)(const Task *task, Sink *sink, const Sample *sample);
    bool (*finish)(const Task *task, Sink *sink);
    // For a format in which many files stand for the same pixels. In a dry run the stage writes the pixels, and this
    // writes the same for a file. Both apply only where `describe` sets task->rereads.
    bool (*reread)(const char *path, Sink *sink);
    // A checkpoint stores the state of an output of sums as it lies in memory. This checks one that has been read back.
    bool (*is_whole)(const Task *task);
    bool summarizes; // Its row stands for the whole run, in a sweep's summary.
} Stage;

// The options of a stage with no inputs begin with a SourceOptions, a lattice's with a LatticeOptions, and an output's
// with an OutputOptions.
#define COMMON(Type, member, kind) .name = #member, .type = OPTION_##kind, .offset = offsetof(Type, member)

typedef struct {
    Size size;
} SourceOptions;

typedef enum { STOP_NEVER, STOP_REPEAT } Stop;
typedef struct {
    int64_t steps, warmup;
    Stop stop;
} LatticeOptions;

enum { EVERY_LAST = -1 };
typedef struct {
    const char *path;
    int64_t every;
} OutputOptions;

typedef struct {
    OutputOptions output;
    int format;
} TableOptions;

static inline bool output_is_piped(const OutputOptions *options) {
    return strcmp(options->path, "-") == 0;
}

// clang-format off
#define SOURCE_OPTIONS \
    {COMMON(SourceOptions, size, SIZE), .flags = OPTION_PIXELS, .help = "Its own size, in place of the canvas's"}
#define LATTICE_OPTIONS \
    {COMMON(LatticeOptions, steps, INTEGER), .fallback = "1", RANGE(0, 1e15), .flags = OPTION_FIXED, \
     .help = "From one frame to the next"}, \
    {COMMON(LatticeOptions, warmup, INTEGER), RANGE(0, 1e15), .flags = OPTION_FIXED, \
     .help = "The steps before frame 0. By default `steps`; 0 shows the start"}, \
    {COMMON(LatticeOptions, stop, CHOICE), .fallback = "never", CHOICES("never", "repeat"), \
     .help = "repeat ends the run after the first frame whose lattice equals an earlier frame's"}
#define OUTPUT_OPTIONS \
    {COMMON(OutputOptions, path, OUTPUT_PATH), .flags = OPTION_REQUIRED, .help = "The file, within the output folder; - is standard output"}, \
    {COMMON(OutputOptions, every, INTEGER), .fallback = "1", RANGE(1, INT32_MAX), CHOICES("last"), \
     .flags = OPTION_FIXED, .help = "Frames 0, N, 2N and so on, or only the last"}
#define TABLE_OPTIONS \
    OUTPUT_OPTIONS, \
    {COMMON(TableOptions, format, CHOICE), .fallback = "csv", CHOICES("csv"), .help = "The file's format"}
#define TABLE_INPUT {.name = "in", .kinds = KIND_CELLS, .prefers_lattice = true, .help = "By default, the nearest earlier lattice"}
// clang-format on

#define STAGE_OPTIONS(table) .options = (table), .options_size = sizeof(Options)

// In these, `member` points into task->options and stands for that option. NULL stands for the whole stage.

// Whether the config or an override states the option.
bool task_given(const Task *task, const void *member);
// Adds the option's place in the config to task->error.
void task_blame(const Task *task, const void *member);
#define TASK_FAIL(task, member, ...)                                                                                   \
    (error_set((task)->error, STATUS_CONFIG, __VA_ARGS__), task_blame(task, member), failed())

// The content of the file that an option names at this frame. It fails if that is not what the run has seen and
// recorded. The caller frees file->data even then.
bool task_read_input(const Task *task, const void *member, FileBytes *file);
// Tells the user of something that is not an error, but that they would want to know. Any thread may call it.
PRINTF_LIKE(2) void task_warn(const Task *task, const char *format, ...);
// For `prepare`: makes task->upload a copy of task->upload_bytes of this data.
bool task_upload_copy(Task *task, const void *data);
// A complex option that the config states, at this frame, with all the digits that `exact` can hold.
bool task_exact(const Task *task, const void *member, Exact *exact);
// The least positive number that the config writes in an option, in any key of a moving value, or 1.
Wide task_least(const Task *task, const void *member);
// For long work in `refresh`. False, with the error set, once the run is to stop.
bool task_progress(const Task *task, const char *work, double share);
// The name of the first of the stage's options that moves, or NULL.
const char *task_moving_option(const Task *task);
// CSV fields, each after a comma, for all options of the config that move: their keys, and their values at a frame.
bool task_write_moving_keys(const Task *task, Sink *sink);
bool task_write_moving_values(const Task *task, Sink *sink, int frame);

bool sink_write(Sink *sink, const void *bytes, size_t count);
// All of an open file.
bool sink_copy(Sink *sink, FILE *file);
PRINTF_LIKE(2) bool sink_print(Sink *sink, const char *format, ...);
