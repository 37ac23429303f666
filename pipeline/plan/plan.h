// What will be computed, in what order and in which memory. All of it is known before a kernel runs.
#pragma once

#include "pipeline/config/config.h"

// A stretch of device memory, and the steps during which it is in use.
typedef struct {
    size_t bytes, offset;
    int first, last;
    void *data;
} Block;

typedef enum { BLOCK_OUTPUT, BLOCK_SCRATCH, BLOCK_RESIDENT, NODE_BLOCKS } BlockRole;

typedef struct Node Node;

// A stage at a scale.
struct Node {
    Task task; // First, so that a stage's Task leads back to its node.
    const StageConfig *config;
    const Stage *stage;
    Node *inputs[MAX_INPUTS];
    Node *other_scale; // The next node of the same stage.
    bool scheduled;
    bool root; // Wanted for its own sake, and not for what reads it.
    int step;  // Its index in the order.
    Rect rect; // What is wanted of it in the current strip.
    Block blocks[NODE_BLOCKS];
    double seconds;
};

typedef struct {
    Pool pool;
    const Config *config;
    Size canvas;   // At scale 1.
    Node **stages; // Each stage at scale 1, in the config's order.
    Node **order;  // The nodes that run, each after its inputs.
    int count;
    int strips; // Each root is computed in this many bands of rows.
    size_t bytes;
    Error *error;
} Plan;

// graph.c. The plan must be freed whether or not this succeeds.
bool plan_build(Plan *plan, const Config *config, Error *error);
void plan_free(Plan *plan);

// regions.c: sets every node's `rect` for one strip.
bool plan_regions(Plan *plan, int strip);
size_t node_output_bytes(const Node *node);

// layout.c: chooses the fewest strips, from `least_strips`, that fit the budget, and gives every block its offset.
bool plan_layout(Plan *plan, size_t budget, int least_strips);

static inline bool node_is_output(const Node *node) {
    return node->stage->gives == KIND_NONE;
}

static inline const char *node_path(const Node *node) {
    return ((const OutputOptions *)node->task.options)->path;
}
