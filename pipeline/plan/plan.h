// A plan says which nodes are computed, in what order and in which memory. All of that is known before a kernel runs.
#pragma once

#include "pipeline/base/warnings.h"
#include "pipeline/config/config.h"
#include "pipeline/plan/inputs.h"

// The arrays that tables read are collected on the device, up to these limits, and then downloaded together.
enum { GATHERED_FRAMES = 4096, GATHERED_BYTES = 8 << 20 };

// A range of device memory. It is in use from the node at index `first` in the plan's order to the node at `last`.
typedef struct {
    size_t bytes, offset;
    int first, last;
    void *data;
} Block;

// A node has one block for each port, followed by these two.
enum { BLOCK_SCRATCH = MAX_PORTS, BLOCK_RESIDENT, NODE_BLOCKS };

typedef struct {
    double share; // The fraction of the run that is done.
    int frames;   // The run's total number of frames.
    double cell_updates;
    const char *note; // If not NULL, names a stage's slow work on the host, and `share` is the fraction of that work.
    // For additive work: the units that this run has counted, what they are called, and the stage's latest news.
    uint64_t counted;
    const char *unit, *status;
} Progress;

typedef struct Node Node;
typedef struct Plan Plan;
typedef struct Quoted Quoted;
typedef struct History History;

typedef struct {
    Node *node; // NULL for an input that is absent.
    int port;
} Link;

// One stage at one scale. A node may also be an adapter: a stage that the planner has inserted, such as a resize.
struct Node {
    Task task;
    const StageConfig *config;
    const Stage *stage;
    Plan *plan;
    Scale scale;
    Link inputs[MAX_INPUTS];
    Node *next;        // The next node that belongs to the same stage of the config.
    int index;         // The node's position in plan->order.
    int gathered_port; // The port whose array tables read, or -1.

    // Animated options are stored afresh for each frame. `describe` then runs again, from the types in `undescribed`.
    Rows animated;
    Pool frame_pool;
    BufferType *undescribed;

    // By row: the choice's index or the number that an automatic option has resolved to, for the rows in `chosen_rows`.
    int64_t chosen[MAX_OPTIONS];
    Rows chosen_rows;
    const Value *probed; // On a stage's first node: the number that the stage's probe has found, or NULL.

    const Quoted *quoted; // The list of the other options that the stage shows, as a caption does.
    Pool quote_pool;

    int64_t every; // A root is due in every Nth frame, or as EVERY_LOG or EVERY_LAST says.
    Clock clock;   // The clock of the simulation that this node is, or that it shows.
    // Digests of: the node's own settings; those with its inputs in frame 0; those with its inputs in all frames.
    Digest own_key, first_key, key;
    Digest own_state_key; // Like `own_key`, but without the options that only change the view.
    Digest unit_key;      // Like `key`, but without the number of units, so that additive work can be extended.
    History *history;     // What node_history_key has worked out so far.

    Block blocks[NODE_BLOCKS];
    Rect extent;         // The bounding box of all the rectangles that are read from the node during the run.
    double pixels_asked; // The pixels that the node would compute during the run if it were not kept.
    double seconds, host_seconds;
    double cell_updates; // For a simulation: the cell updates that this run has done, not counting resumed work.

    // The caller of a pass sets `due` and `ready`, and plan_regions sets the rest of this group.
    unsigned due, wanted; // Masks of ports: those that the pass asks for, and those that the node must compute.
    bool ready; // The node needs no input: a kept picture is already computed, or a simulation has read its input.
    Rect rect;
    size_t scratch_bytes, resident_bytes; // The memory that the stage demands for computing `rect`.

    bool scheduled;
    bool is_probe_quoted; // On a stage's first node: its probe's number is shown, so the probe runs in any case.
    bool is_prepared;
    bool read; // Another stage names this node as an input.
    bool root; // An output, a monitor, or the last stage of a config that has no output.
    bool has_clock;
    bool is_unbounded;   // The memory needed is not known beforehand. Always true for a search.
    bool varies;         // The result differs from frame to frame.
    bool reads_sequence; // The node depends on an input that has a file for each frame.
    bool recomputed;     // The node is read in more than one frame.
    bool worth_keeping;  // Computing `extent` once takes no more pixels than `pixels_asked`.
    bool is_read_whole;  // A reader needs the whole picture for each of its strips.
    bool kept;           // The node is computed only once, for all frames or for all strips.
};

// Callbacks through which stages report progress while the plan runs.
typedef struct {
    bool (*progress)(void *context, const Progress *progress); // Returns false, with the error set, to stop the run.
    void *context;
} PlanHooks;

struct Plan {
    Pool pool;
    const Config *config;  // The plan's own copy of the config.
    OptionValue **options; // By stage: that copy's options, in which words and probed options have become numbers.
    Size canvas;           // The canvas's size at scale 1.
    Node **stages;         // Each stage at scale 1, in the config's order.
    Node **order;          // The nodes that run, each after its inputs.
    int count;
    bool has_outputs;
    int unbounded_count; // The number of unbounded nodes, which share the memory that the buffers leave.
    int frames;
    int strips; // Each picture is computed in this many bands of rows.
    size_t bytes;
    Inputs inputs;
    Warnings warnings;
    PlanHooks hooks;
    Error *error;
};

// graph.c. Call plan_free even if plan_build fails.
bool plan_build(Plan *plan, const Config *parsed, Error *error);
void plan_free(Plan *plan);
// Whether to warn that the stage at `index` is neither read by another stage nor a root. Always false for a stored
// config, which the user cannot edit.
bool plan_leaves_unread(const Plan *plan, int index);
// Adds that warning, which begins with the stage's place in the config.
void plan_warn_unread(const Plan *plan, int index, Warnings *warnings);
// Whether the config's stage at `index` runs, at any scale.
bool plan_runs_stage(const Plan *plan, int index);
// Returns the bits of precision at which the stage at `index` reads its complex options, or zero for doubles.
int plan_exact_bits(const Plan *plan, int index);

// node.c
// The node is stored in *slot even after a failure, so that the caller can release it.
bool node_new(Plan *plan, const StageConfig *config, const Stage *stage, Scale scale, Node **slot);
// Calls the stage's `describe`, for every frame if an option is animated.
bool node_describe(Node *node);
// Calls the stage's `check`, for every frame if an option is animated.
bool node_check(Node *node);
// Evaluates the node's options and buffer types at `frame`.
bool node_seek(Node *node, int frame);
void node_release(Node *node);

// runner.c
extern const Runner PLAN_RUNNER;

// timing.c: sets each node's clock, `every` and `varies`. Call it once the order of the nodes is known.
bool plan_time(Plan *plan);
bool every_is_due(int64_t every, int frame, bool last);
// The number of due frames among the first `frames`, and the due frame with this index. Not for EVERY_LAST.
int64_t every_count(int64_t every, int64_t frames);
int64_t every_frame(int64_t every, int64_t index);
// Returns the first due frame at or after `frame`, or INT32_MAX for EVERY_LAST.
int every_next(int64_t every, int64_t frame);
// Returns the clock of a simulation's own steps. A driven simulation takes one step in each frame.
Clock node_own_clock(const Node *node);

// keys.c. Call inputs_digest first.
void plan_make_keys(Plan *plan);
// Nodes with equal keys give equal results in the first `frames` frames. Simulations go through equal states.
Digest node_key(const Node *node, int frames);
// The key of a saved state. Like node_key, but without the options that only change the view of a simulation.
Digest node_state_key(const Node *node, int frames);
// The key of a simulation's state at `step` in the cache, where the step lies within the plan's frames. The numbers of
// lattices count only as far as that step, so a state outlasts an edit of later keyframes.
Digest node_history_key(const Node *node, uint64_t step);
// Returns a digest of the keys and the `every` of all the roots, which identifies the results of a run.
Digest plan_identity(const Plan *plan);

// regions.c: sets every node's `rect` and `wanted` for one strip, working back from the nodes that are due.
bool plan_regions(Plan *plan, int frame, int strip);
size_t node_port_bytes(const Node *node, int port, Rect rect);

// layout.c: chooses the fewest strips, at least `least_strips`, that fit in `budget` bytes, and places every block.
bool plan_layout(Plan *plan, bool on_gpu, size_t budget, int least_strips);

// The kinds of node; see the table in stages/stage.h.
static inline bool node_has_ports(const Node *node) {
    return stage_has_ports(node->stage);
}

static inline bool node_is_picture(const Node *node) {
    return node_has_ports(node) && node->stage->combination != COMBINE_SEQUENTIAL;
}

static inline bool node_is_simulation(const Node *node) {
    return stage_is_simulation(node->stage);
}

static inline bool node_is_additive(const Node *node) {
    return node->stage->combination == COMBINE_ADDITIVE;
}

static inline bool node_is_search(const Node *node) {
    return node_is_additive(node) && !node_has_ports(node);
}

static inline bool node_is_additive_picture(const Node *node) {
    return node_is_additive(node) && node_has_ports(node);
}

// Whether the node is a table or a monitor, which read an array on the host.
static inline bool node_reads_rows(const Node *node) {
    return !node_has_ports(node) && node->stage->combination == COMBINE_SEQUENTIAL;
}

// Whether the node writes to a `path`. Outputs and monitors are the nodes without ports, and only outputs have options.
static inline bool node_is_output(const Node *node) {
    return !node_has_ports(node) && node->stage->options->name;
}

static inline bool node_is_monitor(const Node *node) {
    return !node_has_ports(node) && !node->stage->options->name;
}

static inline bool node_is_driven(const Node *node) {
    return node->stage->is_driven;
}

// Whether the node is a simulation that reads its input only when it starts, and steps by a clock of its own.
static inline bool node_has_schedule(const Node *node) {
    return node_is_simulation(node) && !node_is_driven(node);
}

static inline bool node_accumulates(const Node *node) {
    return node->stage->accumulates;
}

static inline bool node_has_segments(const Node *node) {
    return node->task.layout.span == SPAN_FIXED_SEGMENTS || node->task.layout.span == SPAN_FREE_SEGMENTS;
}

// Whether the node writes the pictures of all its frames to one file: a film, or a stack of arrays.
static inline bool node_is_film(const Node *node) {
    return node->stage->write && node->task.layout.span != SPAN_FRAME;
}

// Returns the name of the choice that the automatic option in `row` has resolved to, or NULL for a number.
static inline const char *node_chosen_name(const Node *node, int row) {
    const Option *const option = &node->stage->options[row];
    return option->type == OPTION_INTEGER ? NULL : option->choices[node->chosen[row]];
}

// Whether the planner has inserted the node, as it does to resize or reduce an input.
static inline bool node_is_adapter(const Node *node) {
    return node->stage != node->config->stage;
}

// Returns the mask of ports that a root computes in strips. Zero for a table, a monitor or a node that is no root.
static inline unsigned node_root_ports(const Node *node) {
    return node->root && !node_reads_rows(node) ? 1U << node->task.default_port : 0;
}

static inline Size node_size(const Node *node) {
    return node->task.outputs[0].size;
}

static inline const OutputOptions *node_output(const Node *node) {
    return node->task.options;
}

// Whether the node is an output whose `path` is not standard output.
static inline bool node_writes_files(const Node *node) {
    return node_is_output(node) && !output_is_piped(node_output(node));
}

// Returns the step number that outputs show for `frame`, as in {step}.
static inline uint64_t node_shown_step(const Node *node, int frame) {
    return node->clock.offset + clock_step(node->clock, frame);
}
