// Describes a config's options as JSON, from which the page builds its controls.
#include "library/preview/describe.h"
#include "pipeline/config/phrases.h"

static const char *control_of(const Option *option) {
    switch (option->type) {
    case OPTION_INTEGER:
        return "integer";
    case OPTION_NUMBER:
        return "number";
    case OPTION_BOOLEAN:
        return "boolean";
    case OPTION_CHOICE:
        return "choice";
    case OPTION_COLOR:
        return "color";
    case OPTION_TEXT:
        return "lines";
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

static void add_control(json_t *controls, Pool *pool, const char *stage, const Option *option, const Value *value,
                        json_t *choices) {
    json_t *const control = json_pack("{ss ss ss ss? ss ss? sf sf so}", "key",
                                      stage ? pool_print(pool, "%s.%s", stage, option->name) : option->name, "name",
                                      option->name, "control", control_of(option), "help", option->help, "accepts",
                                      option_accepts(pool, option), "fallback", option->fallback, "low",
                                      MAX(option->low, -1e300), "high", MIN(option->high, 1e300), "choices", choices);
    json_object_set_new(control, "value", json_string(value_text(pool, value)));
    json_array_append_new(controls, control);
}

static json_t *controls_of(Pool *pool, const char *stage, const Option *table, const Value *const *values) {
    json_t *const controls = pool_require(json_array());
    for (int row = 0; table[row].name; row++) {
        json_t *const choices = pool_require(json_array());
        for (const char *const *choice = table[row].choices; choice && *choice; choice++) {
            json_array_append_new(choices, json_string(*choice));
        }
        add_control(controls, pool, stage, &table[row], values[row], choices);
    }
    return controls;
}

json_t *describe_controls(Scene *scene) {
    const Config *const config = &scene->job.config;
    Pool *const pool = &scene->source.pool;
    json_t *const groups = pool_require(json_pack("[{ss ss s[] so}]", "name", "", "type", "", "ports", "controls",
                                                  controls_of(pool, NULL, SETTINGS, config->values)));
    for (int i = 0; i < scene->own_stages; i++) {
        const StageConfig *const stage = &config->stages[i];
        const Input *const inputs = stage->stage->inputs;
        json_t *const controls = controls_of(pool, stage->name, stage->stage->options, stage->values);
        for (int slot = 0; slot < MAX_INPUTS && inputs[slot].name; slot++) {
            const StageConfig *const giver = stage->inputs[slot].stage;
            json_array_append_new(controls, json_pack("{ss ss ss ss? ss ss? ss* s[]}", "key",
                                                      pool_print(pool, "%s.%s", stage->name, inputs[slot].name), "name",
                                                      inputs[slot].name, "control", "input", "help", inputs[slot].help,
                                                      "accepts", "an earlier stage, or one of its ports", "fallback",
                                                      giver ? giver->name : NULL, "value",
                                                      value_text(pool, stage->input_names[slot]), "choices"));
        }
        json_t *const ports = pool_require(json_array());
        for (int port = 0; port < MAX_PORTS; port++) {
            json_array_append_new(ports, json_string(scene_port_name(pool, scene->job.plan.stages[i], port)));
        }
        json_array_append_new(groups, json_pack("{ss ss so so}", "name", stage->name, "type", stage->stage->name,
                                                "ports", ports, "controls", controls));
    }
    return groups;
}
