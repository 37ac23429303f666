// Implements the Runner calls of stages/task.h, through which a stage asks about its config.
#include "pipeline/config/phrases.h"
#include "pipeline/plan/quotes.h"

static const Node *node_of(const Task *task) {
    return task->node;
}

// Returns the row of the option that is stored at `member`, or -1 if there is none.
static int row_of(const Task *task, const void *member) {
    const Option *const table = node_of(task)->stage->options;
    for (int row = 0; member && table[row].name; row++) {
        if ((const char *)task->options + table[row].offset == member) {
            return row;
        }
    }
    return -1;
}

static const Value *stated_value(const Task *task, const void *member) {
    const int row = row_of(task, member);
    return row < 0 ? NULL : node_of(task)->config->values[row];
}

static const OptionValue *typed_value(const Task *task, const void *member) {
    return &node_of(task)->config->options[row_of(task, member)];
}

static bool given(const Task *task, const void *member) {
    return stated_value(task, member);
}

static void blame(const Task *task, const void *member, size_t offset) {
    const Value *const value = stated_value(task, member);
    if (value && offset != SIZE_MAX) {
        value_blame_within(value, offset, task->error);
    } else {
        value_blame(value ? value : node_of(task)->config->place, task->error);
    }
}

static bool exact(const Task *task, const void *member, Exact *number) {
    return curve_exact(typed_value(task, member)->curve, task->frame, number, task->error);
}

static Wide least(const Task *task, const void *member) {
    return curve_least(typed_value(task, member)->curve);
}

// The stage's node at scale 1 is described first, so its nodes at other scales are made from the bound values.
static bool bind_word(const Task *task, const void *member, Wide number) {
    Node *const node = task->node;
    Plan *const plan = node->plan;
    if (!typed_value(task, member)->curve->has_word) {
        return true;
    }
    const OptionReader reader = {&plan->pool, node->config->run, task->error, &number};
    const OptionValue *const bound = options_read(&reader, node->stage->options, node->config->values);
    for (int row = 0; bound && node->stage->options[row].name; row++) {
        plan->options[node->config - plan->config->stages][row].curve = bound[row].curve;
    }
    return bound && options_store(node->stage->options, node->config->options, ALL_ROWS, node->scale, task->frame,
                                  &plan->pool, (void *)task->options, task->error);
}

static bool read_input(const Task *task, const void *member, FileBytes *file) {
    return input_read(inputs_find(&node_of(task)->plan->inputs, typed_value(task, member)), task->frame, file,
                      task->error) ||
           task_blame(task, member);
}

static FILE *open_input(const Task *task, const void *member) {
    return input_open(inputs_find(&node_of(task)->plan->inputs, typed_value(task, member)), task->frame);
}

static bool find_input(const Task *task, const void *member, const char *name, const char *const *folders, int count,
                       FileBytes *file) {
    const Node *const node = node_of(task);
    const Search search = {node->config, row_of(task, member), name, folders, count};
    const InputFile *const input =
        inputs_search(&node->plan->inputs, &node->plan->pool, node->plan->config, &search, task->error);
    *file = (FileBytes){0};
    return (input && input_read(input, 0, file, task->error)) || task_blame(task, member);
}

static const char *animated_option(const Task *task, const void *member) {
    const Node *const node = node_of(task);
    const Rows rows = node->animated & (member ? (Rows)1 << row_of(task, member) : ALL_ROWS);
    return rows ? node->stage->options[rows_first(rows)].name : NULL;
}

static void choose(const Task *task, const void *member, int choice) {
    Node *const node = task->node;
    const int row = row_of(task, member);
    if (row >= 0) {
        node->chosen[row] = choice;
        node->chosen_rows |= (Rows)1 << row;
    }
}

// Evaluates the options into a temporary struct, because the stage's own node may be at another frame by now.
static bool visit_stage(const Task *task, const StageConfig *stage, OptionVisitor visit, void *context) {
    Pool pool = {0};
    const Option *const table = stage->stage->options;
    void *const options = pool_take(&pool, stage->stage->options_size);
    bool good =
        options_store(table, stage->options, stage->animated, (Scale){1, 1}, task->frame, &pool, options, task->error);
    for (int row = 0; good && table[row].name; row++) {
        good = !(stage->animated >> row & 1) || !stage->options[row].curve ||
               visit(context, pool_print(&pool, "%s.%s", stage->name, table[row].name),
                     option_text(&pool, &table[row], options));
    }
    pool_free(&pool);
    return good;
}

static bool visit_animated(const Task *task, OptionVisitor visit, void *context) {
    const Config *const config = node_of(task)->plan->config;
    bool good = true;
    for (int i = 0; good && i < config->stage_count; i++) {
        good = !config->stages[i].animated || visit_stage(task, &config->stages[i], visit, context);
    }
    return good;
}

static void warn(const Task *task, const char *text) {
    warnings_add(&node_of(task)->plan->warnings, "%s", text);
}

static bool progress(const Task *task, const char *work, double share) {
    const PlanHooks *const hooks = &node_of(task)->plan->hooks;
    return hooks->progress(hooks->context, &(Progress){.share = share, .note = work});
}

static int strips(const Task *task) {
    return node_of(task)->plan->strips;
}

const Runner PLAN_RUNNER = {
    given,      blame,      exact,  least,          bind_word,  animated_option,      read_input,
    open_input, find_input, choose, visit_animated, quotes_get, quotes_lattice_clock, warn,
    progress,   strips};
