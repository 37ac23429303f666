// The runner's answers to a stage's questions about its own options.
#include "pipeline/plan/plan.h"

static const Value *stated_value(const Task *task, const void *member) {
    const Node *const node = (const Node *)task;
    for (int i = 0; member && node->stage->options[i].name; i++) {
        if ((const char *)task->options + node->stage->options[i].offset == member) {
            return node->config->values[i];
        }
    }
    return NULL;
}

bool task_given(const Task *task, const void *member) {
    return stated_value(task, member);
}

void task_blame(const Task *task, const void *member) {
    const Value *const value = stated_value(task, member);
    value_blame(value ? value : ((const Node *)task)->config->place, task->error);
}
