// What a stage implements. docs/architecture.md has an example of each kind.
//
// Two facts decide a stage's kind: whether it has ports, and how its results combine.
//
//                  With ports      Without ports (an output)
//   Independent    a picture       files of pictures, as `save` writes
//   Sequential     a simulation    a table; or, with no options, a monitor that may end the run
//   Additive       a picture that  a search, as `census` is
//                  adds up samples
#pragma once

#include "stages/task.h"

#include <xxhash.h>

typedef enum {
    COMBINE_INDEPENDENT, // Any frame can be computed without the others.
    COMBINE_SEQUENTIAL,  // A state goes from frame to frame.
    COMBINE_ADDITIVE     // The results for any ranges of task->units add up, in any order.
} Combination;

// How an input is read when the run's `scale` or `antialias` is not 1.
typedef enum {
    READ_SCALED,      // At the stage's own scale. A lattice is resized to that scale.
    READ_ANTIALIASED, // Like READ_SCALED, but an image is supersampled as the top-level `antialias` asks.
    READ_UNSCALED     // A lattice is read cell for cell.
} InputScaling;

typedef struct {
    const char *name;
    unsigned kinds;
    bool optional;
    bool prefers_lattice; // By default the input is the nearest earlier lattice, and not simply the previous stage.
    bool draws_replicas;  // If the source offers `replicas`, the stage draws them itself and needs no buffer.
    // The plan does not compare the input's size with the others'. If this is the first input, the stage's ports begin
    // with a source's size.
    bool has_any_size;
    InputScaling reading;
    // Optional: a stage that reduces the input to an array, which is what this stage then reads. If the source has a
    // port of the array's name, that port is read instead. A reduction with this stage's option table gets the same
    // values.
    const Stage *reduction;
    int most_names; // If not zero, this is the stage's only input: a mapping from up to this many names to sources.
    const char *help;
} Input;

typedef struct {
    const char *name;
    unsigned kinds; // With several kinds, the port has its first input's kind unless `describe` chooses another.
    bool in_state;  // The port's buffer is part of a simulation's state, so the plan gives it no memory.
    const char *help;
} Port;

typedef struct FractalView FractalView;
typedef struct ReportTable ReportTable;

// The table of a finished run, with the facts that its stage gave.
typedef struct {
    const char *path;
    const json_t *facts;
} RunTable;

// What computing one rectangle takes.
typedef struct {
    Rect inputs[MAX_INPUTS]; // The rectangle to be read of each input. Each begins as the rectangle that is computed.
    size_t scratch_bytes;    // For task->scratch, which lasts while the rectangle is computed.
    size_t resident_bytes;   // For task->resident, which lasts for the whole run.
} Demand;

// The sizes that a source proposes for a config that states none. Both begin as zeros.
typedef struct {
    Size own;     // The source's own size, such as a picture file's. The first such size becomes the canvas.
    Size fitting; // A canvas that suits the source, used only if no source has its own size.
} CanvasHint;

// A search for the value of an option that is `provisional`, by sampling the frames of the whole run.
typedef struct {
    int frames;                          // 1 if no option of the stage is animated.
    bool (*seek)(Task *task, int frame); // Gives the task the options of a frame.
    int64_t least;  // If not zero, the user asks for at least this value, whatever the option says.
    int64_t number; // The result. It stays zero if no frame needs a probe.
} Probe;

// The work of one call to `advance`: steps of a simulation, or units of an additive stage. A table gets the step that
// it shows as both `from` and `to`. If `period` is not zero, the array in task->out has a zeroed row for the end of
// each period.
typedef struct {
    uint64_t from, to, period;
} Steps;

// A file's bytes, in device memory.
typedef struct {
    const void *data;
    size_t bytes;
} Packed;

// A file that holds consecutive frames of a film or a stack.
typedef struct {
    const char *path;
    uint64_t end; // The number of frames in this segment and in all before it.
} SegmentFile;

// An estimate for one pixel, or for one cell and step, from which `--backend auto` chooses. For a table or a monitor,
// the times are what a simulation spends on each cell to fill one row of the array that the stage reads.
typedef struct {
    double core_ns;             // On one CPU core.
    double grain;               // The number of pixels or cells that keep one more core busy.
    double gpu_ns;              // On an H100.
    double gpu_doubles;         // Operations on doubles, which most GPUs are slow at.
    double launch_ns;           // The least time that a GPU takes for a step of any size.
    double compile_seconds;     // Spent once on a GPU, before the first step.
    const char *doubles_remedy; // Optional: an option that would avoid most of the operations on doubles.
    uint64_t likely_steps;      // For a monitor: the number of steps within which it is expected to end the run.
    size_t frame_bytes;         // For a monitor: the host memory that it keeps for each frame.
} Cost;

struct Stage {
    const char *name;
    const char *summary;
    const char *notes;    // Optional: paragraphs of Markdown for the reference.
    const char *example;  // A list of stages in YAML, which runs on any canvas.
    const char *featured; // Optional: the names of the options that people change most, parted by spaces.
    int version;          // Raised when the stage's results change, so that nothing stored before counts as up to date.
    Combination combination;
    Input inputs[MAX_INPUTS];
    Port ports[MAX_PORTS];
    const Option *options; // Ends with an empty row.
    size_t options_size, state_size;
    // For an additive stage: what its units are called, in the plural. An additive picture has an option of this name,
    // which states their number.
    const char *unit;
    bool is_random;
    bool texts_are_formulas; // The stage's text options are in the language of formulas.
    // A picture that reduces its whole input to an array. The input comes in strips from the top down, each as
    // task->part.
    bool accumulates;
    // A simulation that reads its input in every frame and takes one step then. Others read their input only in
    // `start`.
    bool is_driven;
    bool has_no_summary;         // A table whose last rows say nothing of the run, so a sweep's summary passes over it.
    bool lists_animated_options; // A table that has a column for each animated option of the config.

    // Planning. Every callback is optional.
    // Sets the task's second paragraph of members. It runs again in each frame in which an option is animated, and may
    // then change only the meaning of the outputs.
    bool (*describe)(Task *task);
    // Checks what the option table cannot, for every frame and at each scale that runs, before anything is computed.
    bool (*check)(Task *task);
    bool (*suggest_canvas)(Task *task, CanvasHint *hint);
    // Runs on the CPU before the keys are made, with a task that serves nothing else. It gives at most one warning.
    bool (*probe)(Task *task, Probe *probe);
    // For a fractal: where it looks in this frame. The centre is initialized, and may be given more digits.
    bool (*view)(const Task *task, FractalView *view);
    // For the preview's controls: adds notes on options, with explain_implied and explain_option.
    void (*explain)(const Task *task, json_t *notes);
    void (*needs)(const Task *task, Rect rect, Demand *demand);
    Cost (*cost)(const Task *task);
    // Slow work on the host, such as decoding a file. It runs in parallel with other stages and with the GPU's start.
    bool (*prepare)(Task *task);
    // Frees task->state when the plan is freed.
    void (*release)(const Task *task);

    // Pictures and files of pictures. An additive picture has been given all its units before these are called.
    // Optional: brings task->resident up to date for the frame, before each `compute`.
    bool (*upload)(Task *task);
    // Queues the kernels that fill task->out. An array begins as zeros. An output packs its file's rows into
    // task->out[0].
    void (*compute)(const Task *task);
    // For an output whose layout `is_compressed`: waits for the device and returns the bytes that `compute` has made.
    Packed (*compressed)(const Task *task);
    // An output's files are begun, written and finished on a writer thread.
    bool (*begin)(const Task *task, Sink *sink);
    bool (*write)(const Task *task, Sink *sink, const uint8_t *rows, int count);
    // Writes one file with the frames of all the segments, without encoding them again.
    bool (*join)(const Task *task, Sink *sink, const SegmentFile *segments, int count);

    // Sequential and additive stages. The state may have any form and size, on the host or on the device.
    // Makes the first state. A table writes its header, and an additive stage forgets its counts.
    bool (*start)(Task *task);
    // A table gets each frame's array, on the host unless it `reads_on_device`. An additive stage or an unbounded
    // simulation does as much as suits it and sets task->reached. If such a stage fails, its state at task->reached is
    // still valid, and is saved.
    bool (*advance)(Task *task, Steps steps);
    // Any device can load what another has saved. `load` takes the place of `start`, except that an additive stage adds
    // the bytes to its counts. It returns false if the bytes are no valid state.
    bool (*save)(const Task *task, Sink *sink);
    bool (*load)(Task *task, FILE *file, uint64_t size);
    // For a simulation: fills task->out[port] from the state, or sets the data of a port that is `in_state`.
    bool (*show)(Task *task, int port);
    // Optional: frees the stage's device memory when the run ends, while the device is still open.
    void (*end)(const Task *task);

    // Outputs. All are optional.
    // Writes the end of a file; for a search, the whole file. A table that has this callback sums up the whole run, so
    // a sweep's summary prefers it to other tables.
    bool (*finish)(Task *task, Sink *sink);
    // For `verify`, after a dry run whose bytes had this digest: whether the file has the same content in other bytes.
    bool (*has_content)(const Task *task, const char *path, XXH128_hash_t digest);
    // For `report`: describes the figures of a CSV file that a stage of this type has written. Returns false if the
    // page should list the file's rows instead. See stages/figures/report.h.
    bool (*report)(const ReportTable *table);
    // For a `report` of several runs: writes the sum of their tables, and sets *facts to that table's. Refuses runs
    // that do not add up.
    bool (*add_tables)(const RunTable *tables, int count, Sink *sink, json_t **facts);
};

// If a stage can do without an input, its options begin with a SourceOptions. An output's options begin with an
// OutputOptions.
#define COMMON(Type, member, kind) PART(0, Type, member, kind)
// Like COMMON, for a struct that lies `base` bytes into the options.
#define PART(base, Type, member, kind) .name = #member, .type = OPTION_##kind, .offset = (base) + offsetof(Type, member)

typedef struct {
    Size size;
} SourceOptions;

enum { EVERY_LAST = -1, EVERY_LOG = -2 };
typedef struct {
    const char *path;
    int64_t every;
} OutputOptions;

static inline bool output_is_piped(const OutputOptions *options) {
    return strcmp(options->path, "-") == 0;
}

// clang-format off
#define SOURCE_OPTIONS \
    {COMMON(SourceOptions, size, SIZE), .flags = OPTION_PIXELS | OPTION_DERIVED, .help = "Its own size, in place of the canvas's"}
#define OUTPUT_PATH_OPTION \
    {COMMON(OutputOptions, path, OUTPUT_PATH), .flags = OPTION_REQUIRED, .help = "The file, within the output folder; - is standard output"}
#define OUTPUT_OPTIONS \
    OUTPUT_PATH_OPTION, \
    {COMMON(OutputOptions, every, INTEGER), .fallback = "1", RANGE(1, INT32_MAX), CHOICES("last", "log"), \
     .flags = OPTION_FIXED | OPTION_DERIVED, .help = "Frames 0, N, 2N and so on; only the last; or 0, 1, 2, 4, 8 and so on"}
#define GIVES(kind) .ports = {{.name = "out", .kinds = (kind)}}
// clang-format on

#define STAGE_OPTIONS(table) .options = (table), .options_size = sizeof(Options)
extern const Option NO_OPTIONS[];

// The `needs` of a stage that reads the whole of its one input.
void stage_needs_all(const Task *task, Rect rect, Demand *demand);

static inline bool stage_has_ports(const Stage *stage) {
    return stage->ports[0].name != NULL;
}

static inline bool stage_is_simulation(const Stage *stage) {
    return stage_has_ports(stage) && stage->combination == COMBINE_SEQUENTIAL;
}
