// Describes a config's options as JSON, from which the page builds its controls.
#include "library/preview/describe.h"
#include "pipeline/config/phrases.h"

#include <inttypes.h>

static const char *control_of(const Option *option, bool texts_are_formulas) {
    switch (option->type) {
    case OPTION_INTEGER:
        return "integer";
    case OPTION_NUMBER:
        return "number";
    case OPTION_COMPLEX:
        return "complex";
    case OPTION_BOOLEAN:
        return "boolean";
    case OPTION_CHOICE:
        return "choice";
    case OPTION_COLOR:
        return "color";
    case OPTION_COLORS:
        return "colors";
    case OPTION_TEXT:
        return texts_are_formulas ? "formula" : "lines";
    default:
        return option_is_path(option) ? "path" : "text";
    }
}

// Returns a value's text as an override would write it, or NULL for no value.
static const char *value_text(Pool *pool, const Value *value) {
    if (!value || value->kind == VALUE_SCALAR) {
        return value ? value->text : NULL;
    }
    const char *const text = tree_yaml(pool, value, 0);
    return pool_print(pool, "%.*s", (int)strlen(text) - 1, text);
}

// The top-level settings, or one stage.
typedef struct {
    const char *name; // NULL for the settings.
    const char *featured;
    const Option *table;
    const Value *const *stated;
    const OptionValue *typed;
    bool texts_are_formulas;
    json_t *notes; // By option.
} Group;

static bool is_listed(const char *word, const char *list) {
    for (size_t length = 0; list && *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == strlen(word) && strncmp(list, word, length) == 0) {
            return true;
        }
    }
    return false;
}

// `now` is the value of a number or a colour in the frame that is shown, however the config states it.
static json_t *control_for(Scene *scene, const Group *group, int row) {
    Pool *const pool = &scene->source.pool;
    const Option *const option = &group->table[row];
    const OptionValue *const typed = &group->typed[row];
    json_t *const choices = pool_require(json_array());
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        json_array_append_new(choices, json_string(*choice));
    }
    json_t *const control = pool_require(
        json_pack("{ss ss ss ss? ss ss? sf sf so sb sb}", "key",
                  group->name ? pool_print(pool, "%s.%s", group->name, option->name) : option->name, "name",
                  option->name, "control", control_of(option, group->texts_are_formulas), "help", option->help,
                  "accepts", option_accepts(pool, option), "implied", option->fallback, "low", MAX(option->low, -1e300),
                  "high", MIN(option->high, 1e300), "choices", choices, "featured",
                  is_listed(option->name, group->featured), "moves", group->name && !(option->flags & OPTION_FIXED)));
    json_object_set_new(control, "value", json_string(value_text(pool, group->stated[row])));
    if (typed->curve) {
        json_object_set_new(
            control, "now",
            json_string(option_value_text(pool, option, typed, scene->source.excerpt.frame, &(Error){0})));
    }
    json_object_update(control, json_object_get(group->notes, option->name));
    return control;
}

// Frees group->notes.
static json_t *controls_of(Scene *scene, const Group *group) {
    json_t *const controls = pool_require(json_array());
    for (int row = 0; group->table[row].name; row++) {
        json_array_append_new(controls, control_for(scene, group, row));
    }
    json_decref(group->notes);
    return controls;
}

static json_t *notes_on_size(Size size) {
    json_t *const notes = pool_require(json_object());
    explain_implied(notes, "size", "%dx%d", size.width, size.height);
    return notes;
}

// Adds what the plan knows of every stage to the stage's own notes.
static json_t *notes_on(const Node *node) {
    const Task *const task = &node->task;
    json_t *const notes = notes_on_size(node_size(node));
    for (int row = 0; node->stage->options[row].name; row++) {
        if (node->chosen_rows >> row & 1 && node_chosen_name(node, row) && !node->stage->options[row].fallback) {
            explain_implied(notes, node->stage->options[row].name, "%s", node_chosen_name(node, row));
        }
    }
    if (node_has_schedule(node)) {
        explain_implied(notes, "warmup", "%" PRIu64, task->schedule.clock.warmup);
        explain_implied(notes, "step", "%" PRIu64, task->schedule.clock.offset + task->step_offset);
    }
    if (node->stage->explain) {
        node->stage->explain(task, notes);
    }
    return notes;
}

static void add_inputs(json_t *controls, Pool *pool, const StageConfig *stage) {
    const Input *const inputs = stage->stage->inputs;
    for (int slot = 0; slot < MAX_INPUTS && inputs[slot].name; slot++) {
        const StageConfig *const giver = stage->inputs[slot].stage;
        json_array_append_new(controls,
                              json_pack("{ss ss ss ss? ss ss? ss* s[]}", "key",
                                        pool_print(pool, "%s.%s", stage->name, inputs[slot].name), "name",
                                        inputs[slot].name, "control", "input", "help", inputs[slot].help, "accepts",
                                        "an earlier stage, or one of its ports", "implied", giver ? giver->name : NULL,
                                        "value", value_text(pool, stage->input_names[slot]), "choices"));
    }
}

json_t *describe_controls(Scene *scene) {
    const Plan *const plan = &scene->job.plan;
    const Config *const config = plan->config;
    Pool *const pool = &scene->source.pool;
    const Group settings = {
        NULL, "frames seed", SETTINGS, config->values, config->options, false, notes_on_size(plan->canvas)};
    json_t *const groups = pool_require(
        json_pack("[{ss ss s[] so}]", "name", "", "type", "", "ports", "controls", controls_of(scene, &settings)));
    for (int i = 0; i < scene->own_stages; i++) {
        const StageConfig *const stage = &config->stages[i];
        const Node *const node = plan->stages[i];
        json_t *const controls =
            controls_of(scene, &(Group){stage->name, stage->stage->featured, stage->stage->options, stage->values,
                                        stage->options, stage->stage->texts_are_formulas, notes_on(node)});
        add_inputs(controls, pool, stage);
        json_t *const ports = pool_require(json_array());
        for (int port = 0; port < MAX_PORTS; port++) {
            json_array_append_new(ports, json_string(scene_port_name(pool, node, port)));
        }
        json_array_append_new(groups, json_pack("{ss ss so so sb sb}", "name", stage->name, "type", stage->stage->name,
                                                "ports", ports, "controls", controls, "steps", node_has_schedule(node),
                                                "writes", node_is_output(node)));
    }
    return groups;
}
