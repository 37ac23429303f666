// Creates a node, and updates its options and buffer types for each frame.
#include "pipeline/plan/plan.h"

bool node_new(Plan *plan, const StageConfig *config, const Stage *stage, Scale scale, Node **slot) {
    Node *const node = pool_take(&plan->pool, sizeof *node);
    void *const options = pool_take(&plan->pool, stage->options_size);
    *node = (Node){.config = config,
                   .stage = stage,
                   .plan = plan,
                   .scale = scale,
                   .animated = stage == config->stage ? config->animated : 0,
                   .gathered_port = -1,
                   .task = {.runner = &PLAN_RUNNER,
                            .node = node,
                            .stage = stage,
                            .name = config->name,
                            .options = options,
                            .state = pool_take(&plan->pool, stage->state_size),
                            .scale = scale_total(scale),
                            .run = config->run,
                            .error = plan->error}};
    *slot = node;
    return options_store(stage->options, config->options, ALL_ROWS, scale, 0, &plan->pool, options, plan->error);
}

bool node_seek(Node *node, int frame) {
    Task *const task = &node->task;
    const bool same = !node->animated || task->frame == frame;
    task->frame = frame;
    if (same) {
        return true;
    }
    BufferType before[MAX_PORTS];
    memcpy(before, task->outputs, sizeof before);
    memcpy(task->outputs, node->undescribed, sizeof before);
    pool_free(&node->frame_pool);
    const bool good = options_store(node->stage->options, node->config->options, node->animated, node->scale, frame,
                                    &node->frame_pool, (void *)task->options, task->error) &&
                      (!node->stage->describe || node->stage->describe(task));
    for (int port = 0; port < MAX_PORTS; port++) {
        buffer_include(&task->outputs[port], &before[port]);
    }
    return good;
}

static bool survey(Node *node, bool (*check)(Task *task)) {
    const int frames = node->animated ? node->plan->frames : 1;
    for (int frame = 0; frame < frames; frame++) {
        if (!node_seek(node, frame) || (check && !check(&node->task))) {
            if (frames > 1) {
                error_append(node->task.error, " (at frame %d)", frame);
            }
            return false;
        }
    }
    return node_seek(node, 0);
}

bool node_describe(Node *node) {
    if (node->animated) {
        node->undescribed = memcpy(pool_take(&node->plan->pool, sizeof node->task.outputs), node->task.outputs,
                                   sizeof node->task.outputs);
    }
    return (!node->stage->describe || node->stage->describe(&node->task)) && survey(node, NULL);
}

bool node_check(Node *node) {
    return !node->stage->check || survey(node, node->stage->check);
}

void node_release(Node *node) {
    if (node->stage->release) {
        node->stage->release(&node->task);
    }
    json_decref(node->task.facts);
    pool_free(&node->quote_pool);
    pool_free(&node->frame_pool);
}
