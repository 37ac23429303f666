#include "pipeline/config/picks.h"

#include "kernels/math/random.h"
#include "pipeline/config/option.h"

#include <xxhash.h>

static uint64_t key_of_name(const char *name, uint64_t key) {
    return XXH3_64bits_withSeed(name, strlen(name), key);
}

// Each part of a value has its own key, from its name in a mapping or its index in a list.
static uint64_t key_of_part(const Value *value, int index, uint64_t key) {
    return value->entries[index].key ? key_of_name(value->entries[index].key->text, key)
                                     : XXH3_64bits_withSeed(&index, sizeof index, key);
}

static const Value *resolve(Pool *pool, const Value *value, uint64_t key, Error *error) {
    const Value *const choices = map_value(value, "pick");
    if (choices) {
        if (value->count > 1 || choices->kind != VALUE_LIST || choices->count == 0) {
            FAIL_AT(value, error, "a pick is {pick: [A, B, C]}, with one value or more and no other key");
            return NULL;
        }
        const uint64_t bits = key_of_name("pick", key);
        const int index = (int)random_below((uint32_t)choices->count, (uint32_t)(bits >> 32), (uint32_t)bits);
        return resolve(pool, choices->entries[index].value, key_of_part(choices, index, key), error);
    }
    if (!tree_has_key(value, "pick")) {
        return value;
    }
    Value *const copy = tree_copy(pool, value);
    for (int i = 0; i < value->count; i++) {
        if (!(copy->entries[i].value = resolve(pool, value->entries[i].value, key_of_part(value, i, key), error))) {
            return NULL;
        }
    }
    return copy;
}

static bool may_name_file(const Option *option, const Value *value) {
    const Value *const choices = map_value(value, "pick");
    bool names = option_names_file(option, value);
    for (int i = 0; choices && i < choices->count; i++) {
        names |= may_name_file(option, choices->entries[i].value);
    }
    return names;
}

bool pick_resolve(Pool *pool, const Option *option, const Value *value, uint64_t stage_key, Pick *pick, Error *error) {
    *pick = (Pick){0};
    if (!value || !tree_has_key(value, "pick")) {
        return true;
    }
    // A text, such as a rule, can lead to a file by its bare name.
    const bool has_file = may_name_file(option, value);
    *pick = (Pick){value, resolve(pool, value, key_of_name(option->name, stage_key), error),
                   !has_file && !(option_is_text(option) && option->format)};
    return pick->picked && (!value->origin->is_restricted || !(has_file || option_is_path(option)) ||
                            FAIL_AT(value, error, "only the config or the command line can name a file"));
}
