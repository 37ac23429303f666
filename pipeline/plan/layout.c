// Fits all buffers into one allocation. Blocks that are never in use at the same step share their memory.
#include "pipeline/plan/plan.h"
#include "pipeline/text.h"

#include <stdlib.h>

enum { ALIGNMENT = 256 };
// No machine has more, and thousands of blocks of this size still add up within 64 bits.
static const size_t LARGEST_BLOCK = (size_t)1 << 48;

static void set_lifetimes(const Plan *plan) {
    for (int step = 0; step < plan->count; step++) {
        Node *const node = plan->order[step];
        node->blocks[BLOCK_OUTPUT] = node->blocks[BLOCK_SCRATCH] = (Block){.first = step, .last = step};
        node->blocks[BLOCK_RESIDENT] = (Block){.last = plan->count};
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            if (node->inputs[slot]) {
                node->inputs[slot]->blocks[BLOCK_OUTPUT].last = step;
            }
        }
    }
}

static void require(Block *block, size_t bytes) {
    block->bytes = MAX(block->bytes, MIN(bytes, LARGEST_BLOCK));
}

static bool measure_strip(Plan *plan, int strip) {
    if (!plan_regions(plan, strip)) {
        return false;
    }
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        require(&node->blocks[BLOCK_RESIDENT], node->task.upload_bytes);
        if (!rect_empty(node->rect)) {
            require(&node->blocks[BLOCK_OUTPUT], node_output_bytes(node));
            require(&node->blocks[BLOCK_SCRATCH],
                    node->stage->scratch_bytes ? node->stage->scratch_bytes(&node->task, node->rect) : 0);
        }
    }
    return true;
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

// Sets plan->bytes. Unless `thorough` it looks only at two strips, which may give too little.
static bool measure(Plan *plan, Block **blocks, int strips, bool thorough) {
    plan->strips = strips;
    set_lifetimes(plan);
    for (int strip = strips - 1; strip >= 0; strip -= thorough ? 1 : strips / 2 + 1) {
        if (!measure_strip(plan, strip)) {
            return false;
        }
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
        tallest = MAX(tallest, plan->order[i]->root ? plan->order[i]->task.shape.size.height : 1);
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
                        "%s: too little memory: this needs at least %s, and may use %s", plan->config->path,
                        bytes_text(plan->bytes).text, bytes_text(budget).text);
        }
    }
}
