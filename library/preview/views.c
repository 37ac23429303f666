// Lists the stages of a picture that have a `view`, for an Explorer to answer a question about them.
#include "library/preview/describe.h"
#include "pipeline/plan/probes.h"

static size_t text_length(const Exploration *exploration, const Task *task, const char *option) {
    const Value *const value = ((const Node *)task->node)->config->values[option_row(task->stage->options, option)];
    return value && value->kind != VALUE_MAP ? strlen(tree_text(&((Plan *)exploration->context)->pool, value)) : 0;
}

static bool probe_above(const Exploration *exploration, const Task *task, int64_t least, int64_t *number) {
    return plan_probe_above(exploration->context, task->node, least, number);
}

// If the stage's size is not the picture's, as before a `crop`, only the rectangle that is read counts as shown.
static ShownStage shown_stage(const Node *node, Size picture) {
    const Size size = node_size(node);
    const bool is_uncropped =
        size.width == picture.width * node->scale.samples && size.height == picture.height * node->scale.samples;
    const int row = probed_row(node->stage);
    return (ShownStage){&node->task, is_uncropped ? rect_of(size) : node->rect,
                        node->chosen_rows >> row & 1 ? node->chosen[row] : 0};
}

json_t *describe_views(Scene *scene, Explorer explorer, const Cancel *cancel) {
    Plan *const plan = &scene->job.plan;
    for (int i = 0; i < plan->count; i++) {
        plan->order[i]->due = node_root_ports(plan->order[i]);
    }
    if (!plan_regions(plan, scene->source.excerpt.frame, 0)) {
        return NULL;
    }
    // A stage may run at several scales, and is listed at the first.
    bool *const is_listed = pool_take(&plan->pool, (size_t)plan->config->stage_count * sizeof *is_listed);
    ShownStage *const stages = pool_take(&plan->pool, (size_t)plan->config->stage_count * sizeof *stages);
    int count = 0;
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        if (node_is_picture(node) && node->stage->view && !rect_empty(node->rect) &&
            !is_listed[node->config - plan->config->stages]) {
            is_listed[node->config - plan->config->stages] = true;
            stages[count++] = shown_stage(node, scene_size(scene));
        }
    }
    return explorer(&(Exploration){stages, count, text_length, probe_above, plan, cancel, scene->error});
}
