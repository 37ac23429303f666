// What will be computed, in what order and in which memory. All of it is known before a kernel runs.
#pragma once

#include "pipeline/config/config.h"
#include "pipeline/config/option.h"
#include "pipeline/plan/inputs.h"
#include "pipeline/warnings.h"

// Tallies gather on the device until there are this many.
enum { TALLY_SLOTS = 4096 };

// A stretch of device memory, and the steps during which it is in use.
typedef struct {
    size_t bytes, offset;
    int first, last;
    void *data;
} Block;

// A lattice's spare buffer is its scratch.
typedef enum { BLOCK_OUTPUT, BLOCK_SCRATCH, BLOCK_RESIDENT, BLOCK_TALLIES, NODE_BLOCKS } BlockRole;

// The step that a lattice has reached at each frame.
typedef struct {
    uint64_t warmup, steps;
} Clock;

typedef struct {
    double share; // Of the whole run.
    double cell_updates;
    const char *note; // If not NULL, the share is that of this work of a stage's on the host.
} Progress;

typedef struct Node Node;
typedef struct Plan Plan;

// A stage at a scale.
struct Node {
    Task task; // First, so that a stage's Task leads back to its node.
    const StageConfig *config;
    const Stage *stage;
    Plan *plan;
    Zoom zoom;
    Node *inputs[MAX_INPUTS];
    Node *other_scale; // The next node of the same stage.
    int step;          // Its index in the order.

    // Options that move are read again for each frame, and the stage then describes itself again from `undescribed`.
    Rows moving;
    Timeline timeline;
    Pool frame_pool;
    Shape undescribed;
    size_t resident_bytes; // The most that any frame uploads.

    int64_t every; // A root is wanted every so many frames, or at EVERY_LAST.
    Clock clock;
    int64_t tally_every; // Outputs read its sums every so many frames, if this is not zero.
    Rect extent;         // All that will ever be asked of a kept node.
    Block blocks[NODE_BLOCKS];
    Rect rect; // What is wanted of it in the current pass.
    double seconds, host_seconds;

    bool scheduled;
    bool read;       // Another stage names it as an input.
    bool root;       // An output, or the last stage of a config that has none.
    bool has_clock;  // It is a lattice, or shows one.
    bool moves;      // From frame to frame.
    bool tally_last; // Outputs read its sums at the last frame.
    bool kept;       // It does not move but is read again and again, so it is computed once.
    bool due;        // A root is wanted in the current frame.
    bool ready;      // A kept node has been computed, or a lattice has its first state.
};

struct Plan {
    Pool pool;
    const Config *config;
    Size canvas;   // At scale 1.
    Node **stages; // Each stage at scale 1, in the config's order.
    Node **order;  // The nodes that run, each after its inputs.
    int count;
    bool has_outputs;
    int frames;
    int strips; // Each picture is computed in this many bands of rows.
    size_t bytes;
    Inputs inputs;
    Warnings warnings;
    void (*on_progress)(void *context, const Progress *progress);
    void *progress_context;
    Error *error;
};

// A frame is computed in passes, each of which runs the nodes that its roots need.
typedef enum {
    PASS_STATE,   // The stages with state that cannot put this frame off.
    PASS_TALLY,   // One node that is not a lattice, whole.
    PASS_PICTURES // One strip of each picture that is due.
} PassKind;

typedef struct {
    PassKind kind;
    int frame;
    int strip;
    const Node *tallied;
} Pass;

// graph.c. The plan must be freed whether or not this succeeds.
bool plan_build(Plan *plan, const Config *config, Error *error);
void plan_free(Plan *plan);
// Whether the stage of this index is computed for nothing: no stage reads it, and it is no root. That of a stored
// config is past mending, and does not count.
bool plan_leaves_unread(const Plan *plan, int index);
// The warning begins with the stage's place.
void plan_warn_unread(const Plan *plan, int index, Warnings *warnings);
// The precision at which that stage reads its complex options, or zero for doubles.
int plan_exact_bits(const Plan *plan, int index);

// moving.c
// Reads all of a new node's options, for frame 0.
bool node_read_options(Node *node);
// How they are read for a frame. What that allocates goes to the pool.
Reading node_reading(Node *node, Pool *pool, int frame);
// Makes the node's options and shape those of a frame.
bool node_seek(Node *node, int frame);
// Seeks every frame in which the options differ, and there calls `check` unless it is NULL.
bool node_survey(Node *node, bool (*check)(Task *task));

// timing.c: fills in what depends on the frames, once the order is known.
bool plan_time(Plan *plan);
bool every_is_due(int64_t every, int frame, bool last);
// Whether the node has work of its own in every frame, read or not.
bool node_is_restless(const Node *node);

// regions.c: sets every node's `rect` for one pass.
bool plan_regions(Plan *plan, const Pass *pass);
View node_view(const Node *node);
size_t node_output_bytes(const Node *node);

// layout.c: chooses the fewest strips, from `least_strips`, that fit the budget, and gives every block its offset.
bool plan_layout(Plan *plan, size_t budget, int least_strips);

static inline bool node_is_output(const Node *node) {
    return node->stage->gives == KIND_NONE;
}

// An output of sums, which writes one file for the whole run.
static inline bool node_is_table(const Node *node) {
    return node->stage->record;
}

static inline bool node_is_lattice(const Node *node) {
    return node->stage->advance;
}

static inline bool node_has_state(const Node *node) {
    return node_is_lattice(node) || node->stage->remembers;
}

static inline bool node_is_tallied(const Node *node) {
    return node->tally_every > 0 || node->tally_last;
}

static inline bool node_stops_on_repeat(const Node *node) {
    return node_is_lattice(node) && !node->plan->config->source->excerpt.output &&
           ((const LatticeOptions *)node->task.options)->stop == STOP_REPEAT;
}

static inline const OutputOptions *node_output(const Node *node) {
    return node->task.options;
}

static inline uint64_t clock_step(Clock clock, int frame) {
    return clock.warmup + clock.steps * (uint64_t)frame;
}
