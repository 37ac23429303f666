// A task is one stage at one scale, as the stage's own functions see it. Through the Runner it asks about its config.
#pragma once

#include "stages/buffer.h"
#include "stages/exact.h"
#include "stages/option.h"
#include "stages/run_facts.h"
#include "stages/sink.h"

#include <jansson.h>

enum { MAX_INPUTS = 8, MAX_PORTS = 16, REDUCED_INPUT = MAX_INPUTS - 1 };

typedef struct Stage Stage;
typedef struct Task Task;

// Gets an option's key, such as `ising.temperature`, and its value as text. Returns false to stop.
typedef bool (*OptionVisitor)(void *context, const char *key, const char *value);

// A simulation has taken warmup + steps * N steps at frame N.
typedef struct {
    uint64_t warmup, steps;
    uint64_t offset; // Added to the steps that outputs show. The runner fills it in.
} Clock;

static inline uint64_t clock_step(Clock clock, int frame) {
    return clock.warmup + clock.steps * (uint64_t)frame;
}

// The value of any option of the config, in the task's frame.
typedef struct {
    bool is_described_only; // Set by `describe`, which gets only `is_animated`, as the value may not be known yet.
    bool is_animated;
    enum { QUOTE_TEXT, QUOTE_REAL, QUOTE_COMPLEX, QUOTE_PAIR } form;
    Exact number;     // The caller initializes both parts.
    const char *text; // Valid until the next call.
} Quote;

// In these calls `member` points into task->options, and stands for the option stored there.
typedef struct {
    // Whether the config or an override states the option.
    bool (*given)(const Task *task, const void *member);
    // Adds a line and column of the config to task->error. They point to the byte at `offset` in the option's text, or
    // to the whole value if `offset` is SIZE_MAX. If `member` is NULL or not stated, they point to the stage.
    void (*blame)(const Task *task, const void *member, size_t offset);
    // Reads a complex option in this frame, with all the digits that `exact` can hold.
    bool (*exact)(const Task *task, const void *member, Exact *exact);
    // The smallest positive number that the config writes in the option, in any key of an animated value, or else 1.
    Wide (*least)(const Task *task, const void *member);
    // For `describe`: gives the option's `word` a number, which changes task->options but not the parsed config.
    bool (*bind_word)(const Task *task, const void *member, Wide number);
    // The option's name if it is animated, or NULL. With a NULL `member`, the name of the first option that is
    // animated.
    const char *(*animated_option)(const Task *task, const void *member);
    // Reads the file that the option names in this frame. Fails if the content differs from what the run has recorded.
    // The caller frees file->data in either case.
    bool (*read_input)(const Task *task, const void *member, FileBytes *file);
    // Opens that file to read only its header, which is not checked against the digest. NULL with errno set on failure.
    FILE *(*open_input)(const Task *task, const void *member);
    // For `describe`: looks for a file called `name` in `folders`, where NULL stands for the config's folder, and reads
    // the file as this option's input.
    bool (*find_input)(const Task *task, const void *member, const char *name, const char *const *folders, int count,
                       FileBytes *file);
    // Records what an automatic option has come to: the index of a choice, or a whole number.
    void (*choose)(const Task *task, const void *member, int choice);
    // Visits each animated number or colour of the whole config, with its value in this frame.
    bool (*visit_animated)(const Task *task, OptionVisitor visit, void *context);
    // Gets the option of a key such as `seed` or `ising.temperature`. A key that `describe` asks for enters the node's
    // key.
    bool (*quote)(const Task *task, const char *key, Quote *quote);
    // Gets the clock of the nearest earlier lattice, with its offset. False if there is none.
    bool (*lattice_clock)(const Task *task, Clock *clock);
    // Tells the user of something that is not an error. Any thread may call it.
    void (*warn)(const Task *task, const char *text);
    // Reports the share that is done of long work on the host. False, with the error set, once the run is to stop.
    bool (*progress)(const Task *task, const char *work, double share);
    // From `needs` on: the number of strips in which the plan computes each picture.
    int (*strips)(const Task *task);
} Runner;

typedef struct {
    Clock clock;
    const Stage
        *monitor;      // Optional: a table with no file, which reads the simulation in every frame and may end the run.
    bool is_unbounded; // The memory and the cost of a step are not known beforehand.
} Schedule;

// How an output's frames are divided among files.
typedef enum {
    SPAN_FRAME,          // A file for each frame.
    SPAN_RUN,            // One file, written from start to end.
    SPAN_FIXED_SEGMENTS, // One file that is joined from segments. Their ends affect the frames, so the ends are fixed.
    SPAN_FREE_SEGMENTS   // One file that is joined from segments, which may end at any frame.
} FileSpan;

typedef struct {
    size_t row_bytes; // Of one packed row.
    FileSpan span;
    bool captioned;              // The files hold the sink's captions.
    bool is_verified_by_content; // Many files stand for the same pixels, so `verify` asks `has_content` and nothing
                                 // else.
    // Unless the run is dry, `compute` makes the file's bytes, and `write` is not called. Several files may then be
    // open at once.
    bool is_compressed;
    bool is_picture; // The files show colours, and are not numbers or cells.
    bool waits;      // `compute` leaves data on the host for the writer, so the run waits until the rows are written.
    bool loops; // The file has one lap of the cycle that a monitor ends the run with, in place of the run's frames.
} FileLayout;

// After a run has ended in a cycle, it goes once more round the cycle for the outputs that loop.
typedef struct {
    const json_t *ending; // The monitor's facts, whose `repeat_frames` is the cycle's length. NULL outside the lap.
    int frame;            // Counted from the run's last frame.
} Lap;

struct Task {
    const Runner *runner;
    void *node;         // The runner's own.
    const Stage *stage; // With an option, an input or a port for each name in its mappings.
    const char *name;
    const void *options; // The stage's own struct, for `frame`, with pixel sizes already scaled.
    void *state;         // The stage's own, zeroed at first.
    double scale;
    int frame;
    RunFacts run; // The node's key has the random key if the stage `is_random`. Other facts must go into `derived`.
    BufferType inputs[MAX_INPUTS];
    const BufferType *unscaled; // The first output of the same stage at scale 1. NULL if this task is at scale 1.

    // `describe` may change these. The outputs begin as buffer_following gives them.
    BufferType outputs[MAX_PORTS];
    int default_port;      // The port that the stage's bare name stands for.
    int exact_bits;        // The precision at which the stage reads complex options, or zero for doubles.
    uint64_t derived;      // A digest of what the derived options have come to, beyond the types of the outputs.
    uint64_t step_offset;  // Added to the steps that outputs show for this stage, modulo 2^64.
    uint64_t units;        // For an additive stage: the replicas or the orbits that it counts.
    bool reads_frame;      // The result depends on `frame`, even if no option is animated.
    unsigned whole_inputs; // A bit for each input that is read whole, whatever rectangle is computed.
    bool reads_on_device;  // For a table: `advance` gets each frame's array on the device, and `needs` gives it memory
                           // there.
    bool wants_probe;      // The stage's `probe` is to decide its provisional option.
    // Optional: a stage that reduces the whole first input to an array, which this stage reads as in[REDUCED_INPUT].
    const Stage *reduction;
    Schedule schedule; // For a simulation that is not driven.
    FileLayout layout; // For an output of pictures.

    // Set from `check` on: a bit for each port whose buffer the plan reads, and whether the plan runs on a GPU.
    unsigned ports_read;
    bool on_gpu;

    // Set while the task runs. Each input's view holds at least what `needs` asked for, as far as that input exists. A
    // port that is not wanted now has no data.
    Device *device;
    // The host threads that an output may encode with. Writer threads must not read device->threads, which the runner
    // raises while it computes a result that a sweep's jobs share.
    int encoder_threads;
    View in[MAX_INPUTS];
    View out[MAX_PORTS];
    Rect part;      // The strip of the input that an accumulating picture gets.
    void *resident; // Device memory that is the task's own for the whole run.
    void *scratch;
    Sink *sink;  // An output's open file.
    bool is_dry; // Outputs are only digested.
    // For a search or an unbounded simulation: the bytes that it may allocate on the device and on the host, which on
    // the CPU are the same memory.
    size_t device_budget, host_budget;
    const char *folder;   // The output folder, for temporary files that are too large for memory. It may be NULL.
    const Cancel *cancel; // Stops a long call.
    uint64_t last_step;   // The step that a simulation is to reach in this run.
    Lap lap;

    // Set by the stage while it runs.
    uint64_t reached; // The step or the unit that `advance` has come to.
    char status[96];  // An additive stage's latest news, for the progress line.
    // Members for run.json, which the runner takes over. An output gives them in `finish`. A monitor gives them in
    // `advance`, which ends the run; the member `message` is then told to the user. The member `results` maps columns
    // of a sweep's summary to their text.
    json_t *facts;

    Error *error;
};

// Replicas that their source draws on demand, so that they need no buffer.
struct Replicas {
    const Task *task; // The source's.
    // Fills `count` replicas on any device, beginning with the port's replica `first`. Any thread may call it.
    void (*draw)(const Task *task, Device *device, View slices, uint64_t first, int64_t count);
    const char *symmetry;
    double density;
};

static inline bool task_given(const Task *task, const void *member) {
    return task->runner->given(task, member);
}

// Returns false.
static inline bool task_blame(const Task *task, const void *member) {
    task->runner->blame(task, member, SIZE_MAX);
    return false;
}
#define TASK_FAIL(task, member, ...) (error_set((task)->error, STATUS_CONFIG, __VA_ARGS__), task_blame(task, member))

// The caller owns the result, which may be NULL.
static inline json_t *task_take_facts(Task *task) {
    json_t *const facts = task->facts;
    task->facts = NULL;
    return facts;
}

// For `explain`: notes the value that an option has while the config states none.
PRINTF_LIKE(3) void explain_implied(json_t *notes, const char *option, const char *format, ...);
// For `explain`: returns the object of further notes on an option.
json_t *explain_option(json_t *notes, const char *option);

PRINTF_LIKE(2) void task_warn(const Task *task, const char *format, ...);
// The user's name for an element of a mapping, such as `k` for `params.k`. NULL past the last.
const char *task_name_of(const Task *task, const void *member);
// Sets the error for an allocation that has failed.
void task_lacks_memory(const Task *task);
#define FAIL_FOR_MEMORY(task) (task_lacks_memory(task), failed())
// For a stage that gives or writes numbers. It fails if a stage before has dropped layers or replicas.
bool task_has_all_slices_of(const Task *task, const BufferType *input);
static inline bool task_input_has_all_slices(const Task *task) {
    return task_has_all_slices_of(task, task->inputs);
}
// Like device_fetch on the task's device, but sets the task's error if the device has failed.
bool task_fetch(const Task *task, void *to, const void *from, size_t bytes);
// Device memory to a file, and back. Reading fails unless there are just so many bytes.
bool task_save_memory(const Task *task, const void *memory, size_t bytes, Sink *sink);
bool task_load_memory(const Task *task, void *memory, size_t bytes, FILE *file, uint64_t size);
