#include "pipeline/config/mappings.h"

#include "pipeline/config/phrases.h"
#include "stages/formulas/syntax.h"

#include <ctype.h>
#include <stdlib.h>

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

// The new port comes before the stage's arrays, since the first port stands for the whole stage.
static bool add_port(Stage *stage, const Value *name, Error *error) {
    Port *port = stage->ports;
    for (; port->name; port++) {
        if (strcmp(port->name, name->text) == 0) {
            return FAIL_AT(name, error, "`%s` already has a port `%s`", stage->name, name->text);
        }
    }
    for (; port > stage->ports && port[-1].kinds == KIND_ARRAY; port--) {
        *port = port[-1];
    }
    *port = (Port){.name = name->text, .kinds = KIND_FIELD, .in_state = stage->combination == COMBINE_SEQUENTIAL};
    return true;
}

// Returns the row for element `index` of the option's array.
static Option element_row(Pool *pool, const Option *option, int index, const char *name) {
    Option row = *option;
    row.name = pool_print(pool, "%s.%s", option->name, name);
    row.offset += (size_t)index * option->element_bytes;
    row.most_names = row.most_items = 0;
    return row;
}

// This function and the next two add rows at *end, and move it past them.
static bool add_members(Pool *pool, const Option *element, const Value *written, Option **end, Error *error) {
    Names keys = {0};
    for (const Option *member = element->members; member->name; member++, ++*end) {
        names_add(&keys, member->name);
        **end = *member;
        (*end)->name = pool_print(pool, "%s.%s", element->name, member->name);
        (*end)->offset += element->offset;
    }
    return written->kind == VALUE_MAP
               ? map_check_keys(written, &keys, pool_print(pool, "`%s`", element->name), error)
               : FAIL_AT(written, error, "`%s` must be %s", element->name, option_accepts(pool, element));
}

static bool add_names(Pool *pool, Stage *stage, const Option *option, const Value *written, Option **end,
                      Error *error) {
    const Value *const map = read_mapping(written, option->name, option->most_names, error);
    bool good = map;
    for (int i = 0; good && i < map->count; i++) {
        const Option element = element_row(pool, option, i, map->entries[i].key->text);
        if (option->members) {
            good = add_members(pool, &element, map->entries[i].value, end, error);
        } else {
            *(*end)++ = element;
            good = !(option->flags & OPTION_NAMES_PORTS) || add_port(stage, map->entries[i].key, error);
        }
    }
    return good;
}

static bool add_items(Pool *pool, const Option *option, const Value *list, Option **end, Error *error) {
    if (list->count < 1 || list->count > option->most_items) {
        return FAIL_AT(list, error, "`%s` must be %s", option->name, option_accepts(pool, option));
    }
    for (int i = 0; i < list->count; i++) {
        *(*end)++ = element_row(pool, option, i, pool_print(pool, "%d", i + 1));
    }
    return true;
}

static bool expand_options(Pool *pool, Stage *stage, const Value *written, Error *error) {
    Option *end = pool_take(pool, (MAX_OPTIONS + 1) * sizeof *end);
    const Option *option = stage->options;
    bool good = true;
    for (stage->options = end; good && option->name; option++) {
        const Value *const value = map_value(written, option->name);
        if (option->most_names) {
            good = add_names(pool, stage, option, written, &end, error);
        } else if (option->most_items && value && value->kind == VALUE_LIST) {
            good = add_items(pool, option, value, &end, error);
        } else {
            *end = *option;
            end++->most_items = 0;
        }
    }
    return good;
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
        has_mapping |= option->most_names > 0 || option->most_items > 0;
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
    const char *const end = strchrnul(key, '.');
    const Value *const value = isdigit((unsigned char)*key)
                                   ? written->entries[strtol(key, NULL, 10) - 1].value
                                   : map_value(written, pool_print(pool, "%.*s", (int)(end - key), key));
    return *end ? mappings_value(pool, value, end + 1) : value;
}
