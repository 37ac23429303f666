// When each node has work to do.
#include "pipeline/plan/plan.h"

bool every_is_due(int64_t every, int frame, bool last) {
    return every == EVERY_LAST ? last : frame % every == 0;
}

bool node_is_restless(const Node *node) {
    return node_stops_on_repeat(node) || node->stage->remembers;
}

static bool set_clock(const Plan *plan, Node *node) {
    const LatticeOptions *const options = node->task.options;
    const int64_t warmup = task_given(&node->task, &options->warmup) ? options->warmup : options->steps;
    node->has_clock = true;
    node->clock = (Clock){(uint64_t)warmup, (uint64_t)options->steps};
    return (double)options->steps * plan->frames < 0x1p62 ||
           TASK_FAIL(&node->task, &options->steps, "`steps` times `frames` is more than 2^62");
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

static void ask_for_tallies(Node *node, int64_t every) {
    node->tally_last |= every == EVERY_LAST;
    node->tally_every = common_divisor(node->tally_every, every == EVERY_LAST ? 0 : every);
}

bool plan_time(Plan *plan) {
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        for (int slot = MAX_INPUTS - 1; slot >= 0; slot--) {
            const Node *const input = node->inputs[slot];
            node->moves |= input && input->moves;
            if (input && input->has_clock) {
                node->has_clock = true;
                node->clock = input->clock;
            }
        }
        if (node_is_lattice(node) && !set_clock(plan, node)) {
            return false;
        }
        node->moves |= node_has_state(node) || node->moving;
        const bool only_last = node_is_lattice(node) || plan->config->source->excerpt.output;
        node->every = only_last ? EVERY_LAST : node_is_output(node) ? node_output(node)->every : 1;
        if (node_is_table(node)) {
            ask_for_tallies(node->inputs[0], node->every);
        }
        if (node_stops_on_repeat(node)) {
            ask_for_tallies(node, 1);
        }
    }
    return true;
}
