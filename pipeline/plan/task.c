// The runner's answers to a stage's questions about its own options.
#include "pipeline/config/digits.h"
#include "pipeline/config/numbers.h"
#include "pipeline/config/phrases.h"
#include "pipeline/plan/plan.h"
#include "stages/formats/csv.h"

#include <stdlib.h>

// -1 if the member is not an option.
static int row_of(const Task *task, const void *member) {
    const Option *const table = ((const Node *)task)->stage->options;
    for (int row = 0; member && table[row].name; row++) {
        if ((const char *)task->options + table[row].offset == member) {
            return row;
        }
    }
    return -1;
}

static const Value *stated_value(const Task *task, const void *member) {
    const int row = row_of(task, member);
    return row < 0 ? NULL : ((const Node *)task)->config->values[row];
}

bool task_exact(const Task *task, const void *member, Exact *exact) {
    Node *const node = (Node *)task;
    Pool pool = {0};
    const Reading all = node_reading(node, &pool, task->frame);
    const Reading own = option_reading(&all, node->stage->options, node->config->values, row_of(task, member));
    const bool read = digits_read(&own, stated_value(task, member), exact);
    pool_free(&pool);
    return read;
}

Wide task_least(const Task *task, const void *member) {
    const Value *const value = stated_value(task, member);
    return value ? numbers_least(value) : wide_of(1);
}

bool task_progress(const Task *task, const char *work, double share) {
    const Plan *const plan = ((const Node *)task)->plan;
    if (plan->on_progress) {
        plan->on_progress(plan->progress_context, &(Progress){.share = share, .note = work});
    }
    return check_signals(task->error);
}

bool task_given(const Task *task, const void *member) {
    return stated_value(task, member);
}

void task_blame(const Task *task, const void *member) {
    const Value *const value = stated_value(task, member);
    value_blame(value ? value : ((const Node *)task)->config->place, task->error);
}

bool task_read_input(const Task *task, const void *member, FileBytes *file) {
    const InputFile *input = ((const Node *)task)->plan->inputs.files;
    while (input->value != stated_value(task, member) ||
           input->option != &((const Node *)task)->stage->options[row_of(task, member)]) {
        input++;
    }
    const bool read = input_read(input, task->frame, file, task->error);
    if (!read) {
        task_blame(task, member);
    }
    return read;
}

void task_warn(const Task *task, const char *format, ...) {
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&warning, STATUS_OK, format, arguments);
    va_end(arguments);
    warnings_add(&((const Node *)task)->plan->warnings, "%s", warning.message);
}

bool task_upload_copy(Task *task, const void *data) {
    task->upload = malloc(task->upload_bytes);
    return task->upload ? memcpy(task->upload, data, task->upload_bytes) != NULL
                        : FAIL(task->error, STATUS_UNAVAILABLE, "too little memory for `%s`", task->name);
}

const char *task_moving_option(const Task *task) {
    const Node *const node = (const Node *)task;
    return node->moving ? node->stage->options[__builtin_ctz(node->moving)].name : NULL;
}

// The keys if `frame` is negative. The values are read apart, because the node may be at another frame by now.
static bool write_moving(Node *node, Sink *sink, int frame) {
    Pool pool = {0};
    const Option *const table = node->stage->options;
    const Reading reading = node_reading(node, &pool, frame);
    void *const options = pool_take(&pool, node->stage->options_size);
    bool good = frame < 0 || options_read(&reading, table, node->config->values, &(Rows){node->moving}, options);
    for (int i = 0; good && table[i].name; i++) {
        if (node->moving >> i & 1 && !option_is_text(&table[i])) {
            good = csv_write_field(sink,
                                   frame < 0 ? pool_print(&pool, "%s.%s", node->task.name, table[i].name)
                                             : option_text(&pool, &table[i], options),
                                   false);
        }
    }
    pool_free(&pool);
    return good;
}

bool task_write_moving_values(const Task *task, Sink *sink, int frame) {
    const Plan *const plan = ((const Node *)task)->plan;
    bool good = true;
    for (int i = 0; good && i < plan->config->stage_count; i++) {
        good = !plan->stages[i]->moving || write_moving(plan->stages[i], sink, frame);
    }
    return good;
}

bool task_write_moving_keys(const Task *task, Sink *sink) {
    return task_write_moving_values(task, sink, -1);
}
