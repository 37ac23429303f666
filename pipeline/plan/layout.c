// Fits all buffers into one allocation. Blocks that are never in use at the same time share their memory.
#include "pipeline/base/text.h"
#include "pipeline/plan/passes.h"

#include <stdlib.h>

enum { ALIGNMENT = 256 };
// A cap on a block's size. No machine has this much memory, and thousands of such blocks still add up within 64 bits.
static const size_t LARGEST_BLOCK = (size_t)1 << 48;

// Whether the node's inputs are read more than once. A run on demand may be asked for the same frame again.
static bool reads_again(const Plan *plan, const Node *node) {
    const bool is_on_demand = plan->config->source->selection.is_on_demand;
    if (node_has_schedule(node) || node_reads_rows(node) || (plan->frames == 1 && !is_on_demand)) {
        return false;
    }
    return node_is_output(node) ? is_on_demand || every_next(node->every, 1) < plan->frames : !node->kept;
}

// Chooses the nodes that are computed once and kept. That depends on their readers, so later nodes go first. If there
// are strips, a picture is kept only if each strip would otherwise compute all of it.
static void choose_kept(const Plan *plan, bool may_keep) {
    for (int i = 0; i < plan->count; i++) {
        plan->order[i]->kept = plan->order[i]->recomputed = plan->order[i]->is_read_whole = false;
    }
    for (int i = plan->count - 1; i >= 0; i--) {
        Node *const node = plan->order[i];
        node->kept = plan->strips > 1
                         ? node->is_read_whole && node_is_picture(node) && (!node->varies || plan->frames == 1)
                         : may_keep && node->recomputed && !node->varies && node->worth_keeping;
        const bool again = reads_again(plan, node) && (node->varies || node->recomputed || node_is_output(node));
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            if (node->inputs[slot].node) {
                node->inputs[slot].node->recomputed |= again;
                node->inputs[slot].node->is_read_whole |= node->task.whole_inputs >> slot & 1;
            }
        }
    }
}

static void set_lifetimes(const Plan *plan) {
    const Block forever = {.last = plan->count};
    for (int index = 0; index < plan->count; index++) {
        Node *const node = plan->order[index];
        for (int i = 0; i < NODE_BLOCKS; i++) {
            const bool lasts = i == BLOCK_RESIDENT || i == node->gathered_port ||
                               (i < MAX_PORTS && (node->kept || node_accumulates(node)));
            node->blocks[i] = lasts ? forever : (Block){.first = index, .last = index};
        }
        if (node->gathered_port >= 0) {
            const size_t row_bytes = MIN(node_port_bytes(node, node->gathered_port, (Rect){0}), LARGEST_BLOCK);
            node->blocks[node->gathered_port].bytes =
                MAX(MIN((size_t)MIN(plan->frames, (int)GATHERED_FRAMES), GATHERED_BYTES / row_bytes), 1) * row_bytes;
        }
        if (node->task.reads_on_device) {
            Demand demand = {0};
            node->stage->needs(&node->task, (Rect){0}, &demand);
            node->blocks[BLOCK_RESIDENT].bytes = MIN(demand.resident_bytes, LARGEST_BLOCK);
        }
        node->extent = (Rect){0};
        node->pixels_asked = 0;
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            const Link link = node->inputs[slot];
            if (link.node) {
                link.node->blocks[link.port].last = MAX(link.node->blocks[link.port].last, index);
            }
        }
    }
}

static void require(Block *block, size_t bytes) {
    block->bytes = MAX(block->bytes, MIN(bytes, LARGEST_BLOCK));
}

typedef struct {
    Plan *plan;
    bool pictures_are_due; // An output is due in the frame that is being measured.
} Measuring;

// Treats every pass that a frame could have as due, so that memory suffices for all of them.
static bool may_be_due(void *context, const Node *node, PassKind kind, int frame) {
    (void)context;
    return kind != PASS_SIMULATION_INPUTS || node_is_driven(node) || frame == 0;
}

static bool measure_pass(void *context, PassKind kind, int frame, int strip) {
    const Measuring *const measuring = context;
    const bool is_run = measuring->pictures_are_due || kind == PASS_SIMULATION_INPUTS || kind == PASS_ARRAY;
    (void)frame;
    (void)strip;
    for (int i = 0; i < measuring->plan->count; i++) {
        Node *const node = measuring->plan->order[i];
        if (rect_empty(node->rect)) {
            continue;
        }
        for (int port = 0; port < MAX_PORTS; port++) {
            require(&node->blocks[port], node->wanted >> port & 1 && !node->stage->ports[port].in_state
                                             ? node_port_bytes(node, port, node->rect)
                                             : 0);
        }
        require(&node->blocks[BLOCK_SCRATCH], node->scratch_bytes);
        require(&node->blocks[BLOCK_RESIDENT], node->resident_bytes);
        node->extent = rect_around(node->extent, node->rect);
        node->pixels_asked += is_run ? (double)rect_area(node->rect) : 0;
    }
    return true;
}

// Measures the blocks that one frame needs. Unless `thorough`, it samples two strips and may underestimate.
static bool measure_frame(Plan *plan, int frame, bool thorough) {
    Measuring measuring = {plan, false};
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        node->ready = false;
        measuring.pictures_are_due |=
            node_root_ports(node) && every_is_due(node->every, frame, frame == plan->frames - 1);
    }
    return passes_of_frame(
        plan, &(FramePasses){frame, thorough ? 1 : plan->strips / 2 + 1, may_be_due, measure_pass, &measuring});
}

// Whether frames can need different memory, which takes an animated option in a stage that has `needs`.
static bool frames_differ(const Plan *plan) {
    bool differ = false;
    for (int i = 0; i < plan->count; i++) {
        differ |= plan->order[i]->animated && node_is_picture(plan->order[i]) && plan->order[i]->stage->needs;
    }
    return differ;
}

static bool measure_frames(Plan *plan, bool thorough) {
    set_lifetimes(plan);
    bool good = true;
    for (int frame = frames_differ(plan) ? plan->frames - 1 : 0; good && frame > 0;
         frame -= thorough ? 1 : plan->frames / 8 + 1) {
        good = measure_frame(plan, frame, thorough);
    }
    return good && measure_frame(plan, 0, thorough);
}

// Sets `worth_keeping`. For a window that pans across a large picture, computing the window in each frame is cheaper
// than computing the bounding box of its path once.
static bool weigh_keeping(Plan *plan) {
    bool may_pan = false;
    for (int i = 0; i < plan->count; i++) {
        may_pan |= plan->order[i]->animated && node_is_picture(plan->order[i]) && plan->order[i]->stage->needs &&
                   plan->order[i]->inputs[0].node;
        plan->order[i]->worth_keeping = true;
    }
    plan->strips = 1;
    choose_kept(plan, false);
    const bool good = !may_pan || measure_frames(plan, true);
    for (int i = 0; may_pan && i < plan->count; i++) {
        plan->order[i]->worth_keeping = (double)rect_area(plan->order[i]->extent) <= plan->order[i]->pixels_asked;
    }
    return good;
}

static int larger_first(const void *a, const void *b) {
    const Block *const one = *(Block *const *)a;
    const Block *const other = *(Block *const *)b;
    return one->bytes != other->bytes ? (one->bytes < other->bytes ? 1 : -1) : one->first - other->first;
}

// Greedy first fit: each block, largest first, takes the lowest gap that is free for its lifetime. Returns the total.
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

// Lays out the blocks for this number of strips, and sets plan->bytes.
static bool measure(Plan *plan, Block **blocks, int strips, bool thorough) {
    plan->strips = strips;
    choose_kept(plan, true);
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

bool plan_layout(Plan *plan, bool on_gpu, size_t budget, int least_strips) {
    Block **const blocks = pool_take(&plan->pool, (size_t)plan->count * NODE_BLOCKS * sizeof(Block *));
    int tallest = 1;
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        node->task.on_gpu = on_gpu;
        tallest = MAX(tallest, node_root_ports(node) && !node_is_simulation(node) ? node_size(node).height : 1);
    }
    if (!weigh_keeping(plan)) {
        return false;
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
