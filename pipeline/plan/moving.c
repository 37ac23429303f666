// A node's options, frame by frame.
#include "pipeline/plan/plan.h"

Reading node_reading(Node *node, Pool *pool, int frame) {
    return (Reading){.pool = pool,
                     .zoom = node->zoom,
                     .timeline = &node->timeline,
                     .frame = frame,
                     .stage_key = node->task.random_key,
                     .error = node->task.error};
}

bool node_read_options(Node *node) {
    Plan *const plan = node->plan;
    node->timeline = (Timeline){.pool = &plan->pool, .frames = (int)plan->config->settings.frames};
    node->moving = ALL_ROWS;
    const Reading reading = node_reading(node, &plan->pool, 0);
    if (!options_read(&reading, node->stage->options, node->config->values, &node->moving,
                      (void *)node->task.options)) {
        return false;
    }
    return !node->moving || node->timeline.frames <= MAX_MOVING_FRAMES ||
           FAIL_AT(node->config->place, plan->error, "`%s.%s` moves, so `frames` is at most %d", node->task.name,
                   task_moving_option(&node->task), MAX_MOVING_FRAMES);
}

bool node_seek(Node *node, int frame) {
    Task *const task = &node->task;
    const bool same = !node->moving || task->frame == frame;
    task->frame = frame;
    if (same) {
        return true;
    }
    pool_free(&node->frame_pool);
    const Reading reading = node_reading(node, &node->frame_pool, frame);
    const bool had_alpha = task->shape.alpha;
    task->shape = node->undescribed;
    const bool good = options_read(&reading, node->stage->options, node->config->values, &(Rows){node->moving},
                                   (void *)task->options) &&
                      (!node->stage->describe || node->stage->describe(task));
    task->shape.alpha |= had_alpha;
    node->resident_bytes = MAX(node->resident_bytes, task->upload_bytes);
    return good;
}

bool node_survey(Node *node, bool (*check)(Task *task)) {
    const int frames = node->moving ? node->plan->frames : 1;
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
