// Fits all buffers into one allocation. Blocks that are never in use at the same step share their memory.
#include "pipeline/plan/plan.h"
#include "pipeline/text.h"

#include <stdlib.h>

enum { ALIGNMENT = 256 };
// No machine has more, and thousands of blocks of this size still add up within 64 bits.
static const size_t LARGEST_BLOCK = (size_t)1 << 48;

// Whether the node's inputs are read in more than one frame.
static bool reads_again(const Plan *plan, const Node *node) {
    if (node_is_lattice(node) || node_is_table(node) || plan->frames == 1) {
        return false;
    }
    return node_is_output(node) ? node->every != EVERY_LAST && node->every < plan->frames : node->moves;
}

static void set_lifetimes(const Plan *plan) {
    const Block forever = {.last = plan->count};
    for (int step = 0; step < plan->count; step++) {
        Node *const node = plan->order[step];
        node->blocks[BLOCK_OUTPUT] = node->blocks[BLOCK_SCRATCH] =
            node_has_state(node) ? forever : (Block){.first = step, .last = step};
        node->blocks[BLOCK_RESIDENT] = node->blocks[BLOCK_TALLIES] = forever;
        node->blocks[BLOCK_TALLIES].bytes =
            node_is_tallied(node) ? (size_t)MIN(plan->frames, (int)TALLY_SLOTS) * sizeof(Tally) : 0;
        node->kept = false;
        node->due = node->root && !node_is_table(node);
        node->extent = (Rect){0};
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            Node *const input = node->inputs[slot];
            if (input) {
                input->kept |= plan->strips == 1 && !input->moves && reads_again(plan, node);
                Block *const block = &input->blocks[BLOCK_OUTPUT];
                *block = input->kept ? forever : (Block){.first = block->first, .last = MAX(block->last, step)};
            }
        }
    }
}

static void require(Block *block, size_t bytes) {
    block->bytes = MAX(block->bytes, MIN(bytes, LARGEST_BLOCK));
}

static bool measure_pass(Plan *plan, const Pass *pass) {
    if (!plan_regions(plan, pass)) {
        return false;
    }
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        const Stage *const stage = node->stage;
        require(&node->blocks[BLOCK_RESIDENT], node->resident_bytes);
        if (!rect_empty(node->rect)) {
            require(&node->blocks[BLOCK_OUTPUT], node_output_bytes(node));
            require(&node->blocks[BLOCK_SCRATCH], stage->needs_spare     ? node_output_bytes(node)
                                                  : stage->scratch_bytes ? stage->scratch_bytes(&node->task, node->rect)
                                                                         : 0);
        }
    }
    return true;
}

// Every pass that a frame can have. Unless `thorough` it looks only at two strips, which may give too little.
static bool measure_frame(Plan *plan, int frame, bool thorough) {
    bool good = measure_pass(plan, &(Pass){.kind = PASS_STATE, .frame = frame});
    for (int i = 0; good && i < plan->count; i++) {
        good = !node_is_tallied(plan->order[i]) ||
               measure_pass(plan, &(Pass){PASS_TALLY, frame, .tallied = plan->order[i]});
    }
    for (int strip = plan->strips - 1; good && strip >= 0; strip -= thorough ? 1 : plan->strips / 2 + 1) {
        good = measure_pass(plan, &(Pass){PASS_PICTURES, frame, strip, NULL});
    }
    return good;
}

// Frames differ only where an option that moves may change a rectangle or a scratch block.
static bool measure_frames(Plan *plan, bool thorough) {
    bool differ = false;
    for (int i = 0; i < plan->count; i++) {
        differ |= plan->order[i]->moving && (plan->order[i]->stage->needs || plan->order[i]->stage->scratch_bytes);
    }
    bool good = true;
    for (int frame = differ ? plan->frames - 1 : 0; good && frame >= 0; frame -= thorough ? 1 : plan->frames / 8 + 1) {
        good = measure_frame(plan, frame, thorough);
    }
    return good;
}

static int larger_first(const void *a, const void *b) {
    const Block *const one = *(Block *const *)a;
    const Block *const other = *(Block *const *)b;
    return one->bytes != other->bytes ? (one->bytes < other->bytes ? 1 : -1) : one->first - other->first;
}

// The largest first, each in the lowest gap that is free for its whole life. Placed blocks are kept in order of offset.
static size_t place_blocks(Block **blocks, int count) {
    qsort(blocks, (size_t)count, sizeof(Block *), larger_first);
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        Block *const block = blocks[i];
        block->offset = 0;
        for (int j = 0; j < i; j++) {
            const Block *const other = blocks[j];
            if (other->first <= block->last && block->first <= other->last &&
                other->offset < block->offset + block->bytes) {
                block->offset = MAX(block->offset, round_up(other->offset + other->bytes, ALIGNMENT));
            }
        }
        int at = i;
        for (; at > 0 && blocks[at - 1]->offset > block->offset; at--) {
            blocks[at] = blocks[at - 1];
        }
        blocks[at] = block;
        total = MAX(total, block->offset + block->bytes);
    }
    return total;
}

// Sets plan->bytes.
static bool measure(Plan *plan, Block **blocks, int strips, bool thorough) {
    plan->strips = strips;
    set_lifetimes(plan);
    if (!measure_frames(plan, thorough)) {
        return false;
    }
    int count = 0;
    for (int i = 0; i < plan->count * NODE_BLOCKS; i++) {
        blocks[count] = &plan->order[i / NODE_BLOCKS]->blocks[i % NODE_BLOCKS];
        count += blocks[count]->bytes > 0;
    }
    plan->bytes = place_blocks(blocks, count);
    return true;
}

bool plan_layout(Plan *plan, size_t budget, int least_strips) {
    Block **const blocks = pool_take(&plan->pool, (size_t)plan->count * NODE_BLOCKS * sizeof(Block *));
    int tallest = 1;
    for (int i = 0; i < plan->count; i++) {
        tallest =
            MAX(tallest,
                plan->order[i]->root && plan->order[i]->stage->compute ? plan->order[i]->task.shape.size.height : 1);
    }
    for (int strips = clamp_int(least_strips, 1, tallest);; strips = MIN(tallest, strips + 1 + strips / 8)) {
        if (!measure(plan, blocks, strips, false) || (plan->bytes <= budget && !measure(plan, blocks, strips, true))) {
            return false;
        }
        if (plan->bytes <= budget) {
            return true;
        }
        if (strips == tallest) {
            return FAIL(plan->error, STATUS_UNAVAILABLE,
                        "%s: too little memory: this needs at least %s, and may use %s", plan->config->source->path,
                        bytes_text(plan->bytes).text, bytes_text(budget).text);
        }
    }
}
