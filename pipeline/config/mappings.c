#include "pipeline/config/mappings.h"

#include "stages/formulas/syntax.h"

// Returns the mapping under `key`, which has no entries if it is absent or blank. Returns NULL after an error.
static const Value *read_mapping(const Value *written, const char *key, int most, Error *error) {
    static const Value none = {.kind = VALUE_MAP};
    const Value *const map = map_value(written, key);
    if (!map || (map->kind == VALUE_SCALAR && !map->text[0])) {
        return &none;
    }
    bool good = (map->kind == VALUE_MAP && map->count <= most) ||
                FAIL_AT(map, error, "`%s` is a mapping of up to %d names, such as {a: ..., b: ...}", key, most);
    for (int i = 0; good && i < map->count; i++) {
        const Value *const name = map->entries[i].key;
        const size_t length = syntax_name_length(name->text);
        good = (length > 0 && length <= SYNTAX_LONGEST_NAME && !name->text[length]) ||
               FAIL_AT(name, error,
                       "a name is up to %d letters, digits and underscores, with no digit first, not `%.80s`%s",
                       SYNTAX_LONGEST_NAME, name->text, strchr(name->text, ':') ? "; put a space after the colon" : "");
    }
    return good ? map : NULL;
}

static bool add_port(Stage *stage, const Value *name, Error *error) {
    Port *port = stage->ports;
    for (; port->name; port++) {
        if (strcmp(port->name, name->text) == 0) {
            return FAIL_AT(name, error, "`%s` already has a port `%s`", stage->name, name->text);
        }
    }
    *port = (Port){.name = name->text, .kinds = KIND_FIELD};
    return true;
}

static bool expand_options(Pool *pool, Stage *stage, const Value *written, Error *error) {
    Option *row = pool_take(pool, (MAX_OPTIONS + 1) * sizeof *row);
    const Option *option = stage->options;
    for (stage->options = row; option->name; option++) {
        if (!option->most_names) {
            *row++ = *option;
            continue;
        }
        const Value *const map = read_mapping(written, option->name, option->most_names, error);
        if (!map) {
            return false;
        }
        for (int i = 0; i < map->count; i++, row++) {
            *row = *option;
            row->name = pool_print(pool, "%s.%s", option->name, map->entries[i].key->text);
            row->offset += (size_t)i * (option->type == OPTION_COMPLEX ? sizeof(Complex) : sizeof(const char *));
            row->most_names = 0;
            if (option->flags & OPTION_NAMES_PORTS && !add_port(stage, map->entries[i].key, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool expand_inputs(Pool *pool, Stage *stage, const Value *written, Error *error) {
    const Input input = stage->inputs[0];
    const Value *const map = read_mapping(written, input.name, input.most_names, error);
    stage->inputs[0] = (Input){0};
    for (int i = 0; map && i < map->count; i++) {
        stage->inputs[i] = (Input){.name = pool_print(pool, "%s.%s", input.name, map->entries[i].key->text),
                                   .kinds = input.kinds,
                                   .has_any_size = input.has_any_size};
    }
    return map;
}

const Stage *mappings_expand(Pool *pool, const Stage *stage, const Value *written, Error *error) {
    bool has_mapping = stage->inputs->most_names > 0;
    for (const Option *option = stage->options; option->name; option++) {
        has_mapping |= option->most_names > 0;
    }
    if (!has_mapping) {
        return stage;
    }
    Stage *const copy = memcpy(pool_take(pool, sizeof *stage), stage, sizeof *stage);
    const bool good = expand_options(pool, copy, written, error) &&
                      (!stage->inputs->most_names || expand_inputs(pool, copy, written, error));
    return good ? copy : NULL;
}

const Value *mappings_value(Pool *pool, const Value *written, const char *key) {
    const char *const dot = strchr(key, '.');
    return dot ? map_value(map_value(written, pool_print(pool, "%.*s", (int)(dot - key), key)), dot + 1)
               : map_value(written, key);
}
