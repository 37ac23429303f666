#include "pipeline/record/resolved.h"

#include "pipeline/config/option.h"
#include "pipeline/config/scalar.h"

#include <ctype.h>
#include <stdlib.h>

static json_t *text_json(const char *text, const Value *place, Error *error) {
    json_t *const json = json_string(text);
    if (!json) {
        FAIL_AT(place, error, "this is not UTF-8 text, so it could not be recorded");
    }
    return json;
}

// A number with more digits than a double keeps stays as it is written.
json_t *resolved_value(const Value *value, Error *error) {
    double number = 0;
    if (value->kind == VALUE_SCALAR && !scalar_short(value->text, &number)) {
        return text_json(value->text, value, error);
    }
    if (value->kind == VALUE_SCALAR) {
        return fabs(number) < 1e15 && number == floor(number) ? json_integer((json_int_t)number) : json_real(number);
    }
    json_t *const json = pool_require(value->kind == VALUE_LIST ? json_array() : json_object());
    for (int i = 0; i < value->count; i++) {
        const Entry entry = value->entries[i];
        json_t *const part = resolved_value(entry.value, error);
        if ((entry.key ? json_object_set_new(json, entry.key->text, part) : json_array_append_new(json, part)) != 0) {
            json_decref(json);
            return NULL;
        }
    }
    return json;
}

static json_t *option_json(const Option *option, const Value *value, Error *error) {
    const Value *const choices = map_value(value, "pick");
    if (choices) {
        json_t *const list = pool_require(json_array());
        bool good = true;
        for (int i = 0; good && i < choices->count; i++) {
            good = json_array_append_new(list, option_json(option, choices->entries[i].value, error)) == 0;
        }
        json_t *const pick = good ? pool_require(json_pack("{sO}", "pick", list)) : NULL;
        json_decref(list);
        return pick;
    }
    Pool pool = {0};
    uint64_t seed = 0;
    const char *text = option_is_text(option) && value->kind == VALUE_SCALAR ? value->text : NULL;
    if (option_names_file(option, value)) {
        text = option_file_name(&pool, option, value);
    } else if (option->type == OPTION_SEED && scalar_whole(value->text, &seed)) {
        text = pool_print(&pool, "%llu", (unsigned long long)seed);
    }
    json_t *const json = text ? text_json(text, value, error) : resolved_value(value, error);
    pool_free(&pool);
    return json;
}

// A key such as `params.k` goes within its mapping. Keys such as `update.1` come in order, and make up a list.
static bool set_key(json_t *object, const char *key, json_t *value) {
    const char *const dot = strchr(key, '.');
    if (!dot) {
        return (json_is_array(object) ? json_array_append_new(object, value)
                                      : json_object_set_new(object, key, value)) == 0;
    }
    char *const name = pool_require(strndup(key, (size_t)(dot - key)));
    if (!json_object_get(object, name)) {
        json_object_set_new(object, name, isdigit((unsigned char)dot[1]) ? json_array() : json_object());
    }
    const bool good = set_key(json_object_get(object, name), dot + 1, value);
    free(name);
    return good;
}

// `picks` may be NULL. A pick is kept unless a migration or a caption has replaced the picked value.
static bool add_options(json_t *object, const Option *table, const Value *const *values, const Pick *picks,
                        Error *error) {
    bool good = true;
    for (int row = 0; good && table[row].name; row++) {
        const bool keeps_pick = picks && picks[row].can_be_stored && picks[row].picked == values[row];
        good = !values[row] || set_key(object, table[row].name,
                                       option_json(&table[row], keeps_pick ? picks[row].written : values[row], error));
    }
    return good;
}

json_t *resolved_config(const Config *config, Error *error) {
    json_t *const root = pool_require(json_pack("{si}", "version", CONFIG_VERSION));
    json_t *const stages = pool_require(json_array());
    bool good = add_options(root, SETTINGS, config->values, NULL, error);
    json_object_set_new(root, "stages", stages);
    for (const StageConfig *stage = config->stages; good && stage < config->stages + config->stage_count; stage++) {
        json_t *const object = pool_require(json_pack("{ssss}", "type", stage->stage->name, "name", stage->name));
        json_array_append_new(stages, object);
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            if (stage->input_names[slot]) {
                set_key(object, stage->stage->inputs[slot].name, json_string(stage->input_names[slot]->text));
            }
        }
        good = add_options(object, stage->stage->options, stage->values, stage->picks, error);
    }
    if (!good) {
        json_decref(root);
    }
    return good ? root : NULL;
}

const char *resolved_text(Pool *pool, const json_t *json, size_t flags) {
    return pool_adopt(pool, json_dumps(json, flags | JSON_DIGITS | JSON_ENCODE_ANY));
}

static const Value *tree_at(Pool *pool, const Origin *origin, json_t *json, int depth) {
    if (!json_is_array(json) && !json_is_object(json)) {
        return tree_scalar(pool, origin,
                           json_is_string(json) ? pool_print(pool, "%s", json_string_value(json))
                                                : resolved_text(pool, json, 0));
    }
    const size_t count = json_array_size(json) + json_object_size(json);
    Value *const value = pool_take(pool, sizeof *value);
    *value = (Value){json_is_array(json) ? VALUE_LIST : VALUE_MAP, "",
                     .entries = pool_take(pool, count * sizeof(Entry)), .origin = origin};
    void *member = json_object_iter(json);
    for (size_t i = 0; i < count && depth < TREE_MAX_DEPTH; i++, member = json_object_iter_next(json, member)) {
        Entry *const entry = &value->entries[value->count++];
        entry->key = member ? tree_scalar(pool, origin, pool_print(pool, "%s", json_object_iter_key(member))) : NULL;
        entry->value =
            tree_at(pool, origin, member ? json_object_iter_value(member) : json_array_get(json, i), depth + 1);
        if (!entry->value) {
            return NULL;
        }
    }
    return (size_t)value->count == count ? value : NULL;
}

const Value *resolved_tree(Pool *pool, const Origin *origin, json_t *json) {
    return tree_at(pool, origin, json, 0);
}
