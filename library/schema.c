// `gridloom schema`: makes a JSON Schema from the option tables. No option is required, since an override may supply
// it. Numbers may also be strings, because YAML 1.1 parsers read 1e3 as a string.
#include "library/call.h"
#include "pipeline/config/phrases.h"
#include "stages/registry.h"

#include <ctype.h>

#define NUMBER_PATTERN "^ *[-+\u2212]?(0[xX][0-9a-fA-F]+|[0-9_]*\\.?[0-9_]*([eE][-+]?[0-9]+)?) *$"

static json_t *refer(const char *name) {
    char address[64];
    snprintf(address, sizeof address, "#/definitions/%s", name);
    return json_pack("{ss}", "$ref", address);
}

static json_t *any_of(json_t *one, json_t *other) {
    return json_pack("{s[oo]}", "anyOf", one, other);
}

static json_t *of_type(const char *type) {
    return json_pack("{ss}", "type", type);
}

static json_t *mapping(json_t *properties) {
    return json_pack("{sssosb}", "type", "object", "properties", properties, "additionalProperties", false);
}

static json_t *list(json_t *item, int least, int most) {
    return json_pack("{sssosisi}", "type", "array", "items", item, "minItems", least, "maxItems", most);
}

static json_t *number_of(const Option *option) {
    json_t *const number = of_type("number");
    if (option->low < option->high) {
        // An extent may be too small for a double, which a validator reads as zero, so its minimum is inclusive.
        json_object_set_new(
            number, option->flags & OPTION_ABOVE_LOW && option->type != OPTION_EXTENT ? "exclusiveMinimum" : "minimum",
            json_real(option->low));
        json_object_set_new(number, "maximum", json_real(option->high));
    }
    json_t *const either = any_of(number, refer("numeral"));
    return option->word ? any_of(either, json_pack("{s[s]}", "enum", option->word)) : either;
}

static json_t *choice_of(const Option *option) {
    json_t *const choices = json_array();
    for (const char *const *choice = option->choices; *choice; choice++) {
        json_array_append_new(choices, json_string(*choice));
        if (isdigit((unsigned char)**choice)) {
            json_array_append_new(choices, json_loads(*choice, JSON_DECODE_ANY, NULL));
        }
    }
    return json_pack("{so}", "enum", choices);
}

static json_t *moving(json_t *value) {
    return any_of(value, any_of(refer("motion"), refer("pick")));
}

static json_t *value_of(const Option *option) {
    switch (option->type) {
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        return moving(option->choices ? any_of(choice_of(option), number_of(option)) : number_of(option));
    case OPTION_SEED:
        return any_of(json_pack("{s[s]}", "enum", "date"), number_of(option));
    case OPTION_BOOLEAN:
        return any_of(of_type("boolean"),
                      json_pack("{s[ssssssii]}", "enum", "true", "false", "yes", "no", "on", "off", 0, 1));
    case OPTION_CHOICE:
        return choice_of(option);
    case OPTION_CHOICES:
        return any_of(choice_of(option), json_pack("{sssosisb}", "type", "array", "items", choice_of(option),
                                                   "minItems", 1, "uniqueItems", true));
    case OPTION_NUMBERS:
        return option->flags & OPTION_SERIES
                   ? any_of(list(moving(number_of(option)), 2, RAMP_MAX_COLORS),
                            mapping(json_pack("{sososo}", "from", number_of(option), "to", number_of(option), "count",
                                              number_of(&(Option){0}))))
                   : moving(list(moving(number_of(option)), 2, RAMP_MAX_COLORS));
    case OPTION_COMPLEX:
        return refer("complex");
    case OPTION_PAIR:
    case OPTION_POINT:
        return moving(list(moving(number_of(option)), 2, 2));
    case OPTION_EXTENT:
        return moving(any_of(number_of(option), list(moving(number_of(option)), 2, 2)));
    case OPTION_SIZE:
        return any_of(any_of(number_of(option), list(number_of(option), 2, 2)),
                      json_pack("{ssss}", "type", "string", "pattern", "[0-9] *[xX\u00d7] *[0-9]"));
    case OPTION_COLOR:
        return refer("color");
    case OPTION_COLORS: {
        json_t *const colors = moving(list(refer("color"), 1, RAMP_MAX_COLORS));
        return option->choices
                   ? any_of(any_of(choice_of(option), json_pack("{ssss}", "type", "string", "pattern", "\\.")), colors)
                   : colors;
    }
    default:
        return refer("text");
    }
}

// Returns the schema of a mapping from up to `most` names to `value`, or `value` itself if `most` is zero.
static json_t *named(json_t *value, int most) {
    return most ? json_pack("{sssosi}", "type", "object", "additionalProperties", value, "maxProperties", most) : value;
}

static json_t *properties_of(Pool *pool, const Option *table);

// A stage's option may be picked, and a top-level setting may not.
static json_t *option_schema(Pool *pool, const Option *option, bool can_pick) {
    json_t *value = option->members ? mapping(properties_of(pool, option->members))
                    : can_pick      ? any_of(value_of(option), refer("pick"))
                                    : value_of(option);
    if (option->format && option->format->ending) {
        value = any_of(value, json_pack("{ssss+}", "type", "string", "pattern", "\\", option->format->ending));
    }
    return option->most_items ? any_of(value, list(json_incref(value), 1, option->most_items))
                              : named(value, option->most_names);
}

static json_t *properties_of(Pool *pool, const Option *table) {
    json_t *const properties = json_object();
    for (const Option *option = table; option->name; option++) {
        const char *const help =
            pool_print(pool, "%s. Takes %s.%s%s", option->help, option_accepts(pool, option),
                       option->fallback ? " Default: " : "", option->fallback ? option->fallback : "");
        json_object_set_new(
            properties, option->name,
            json_pack("{sss[o]}", "description", help, "allOf", option_schema(pool, option, table != SETTINGS)));
    }
    return properties;
}

static json_t *stage_schema(Pool *pool) {
    json_t *const types = json_array();
    json_t *const cases = json_array();
    for (const Stage *const *each = STAGES; *each; each++) {
        const Stage *const stage = *each;
        json_t *const properties = properties_of(pool, stage->options);
        json_object_set_new(properties, "type", json_pack("{ss}", "description", stage->summary));
        json_object_set_new(properties, "name", refer("text"));
        for (int i = 0; i < MAX_INPUTS && stage->inputs[i].name; i++) {
            json_object_set_new(properties, stage->inputs[i].name, named(refer("text"), stage->inputs[i].most_names));
        }
        json_array_append_new(types, json_string(stage->name));
        json_array_append_new(cases, json_pack("{s{s{s{ss}}s[s]}so}", "if", "properties", "type", "const", stage->name,
                                               "required", "type", "then", mapping(properties)));
    }
    return json_pack("{sss[s]s{s{so}}so}", "type", "object", "required", "type", "properties", "type", "enum", types,
                     "allOf", cases);
}

static json_t *definitions(Pool *pool) {
    const Option flag = {.type = OPTION_BOOLEAN};
    json_t *const part = moving(any_of(of_type("number"), refer("numeral")));
    json_t *const polar = mapping(json_pack("{sOsO}", "abs", part, "arg", part));
    json_t *const motion =
        mapping(json_pack("{s{}s{}sos{s[sss]}sos{}sososo}", "from", "to", "keys", of_type("object"), "ease", "enum",
                          "linear", "smooth", "geometric", "geometric", value_of(&flag), "share", "loop",
                          value_of(&flag), "random", list(json_object(), 2, 2), "formula", refer("text")));
    json_t *const pick = mapping(json_pack("{s{sssi}}", "pick", "type", "array", "minItems", 1));
    json_t *const color = any_of(json_pack("{s[sss]}", "enum", "black", "white", "transparent"),
                                 json_pack("{ssss}", "type", "string", "pattern",
                                           "^#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4}|([0-9a-fA-F]{4}){3,4})$"));
    return json_pack("{s{s[ss]}s{ssss}sososososo}", "text", "type", "string", "number", "numeral", "type", "string",
                     "pattern", NUMBER_PATTERN, "motion", motion, "pick", pick, "color", moving(color), "complex",
                     moving(any_of(refer("text"), any_of(polar, list(part, 2, 2)))), "stage", stage_schema(pool));
}

static bool write_schema(Call *call) {
    Pool *const pool = &call->source.pool;
    json_t *const properties = properties_of(pool, SETTINGS);
    json_t *const range =
        mapping(json_pack("{sososo}", "from", refer("text"), "to", refer("text"), "count", refer("text")));
    json_object_set_new(properties, "stages", list(refer("stage"), 1, MAX_STAGES));
    json_object_set_new(properties, "sweep",
                        json_pack("{ssssso}", "description", "One job for each combination of these overrides", "type",
                                  "object", "additionalProperties", any_of(of_type("array"), range)));
    json_t *const schema =
        pool_require(json_pack("{sssss[s]so}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                               "A gridloom config", "required", "stages", "definitions", definitions(pool)));
    json_object_update_new(schema, mapping(properties));
    fprintf(call->stream, "%s\n", resolved_text(pool, schema, JSON_INDENT(1)));
    json_decref(schema);
    return true;
}

bool gridloom_schema(GridloomBytes *json, GridloomError *error) {
    return call_run(&(Call){.result = json}, write_schema, error);
}
