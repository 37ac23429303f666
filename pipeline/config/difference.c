// Finds which key differs between two configs, so that a message can say why work is done again.
#include "pipeline/config/config.h"

static const char *differing_option(const Option *table, const OptionValue *one, const OptionValue *other) {
    for (int row = 0; table[row].name; row++) {
        const bool is_passed_over =
            table == SETTINGS && (strcmp(table[row].name, "frames") == 0 || strcmp(table[row].name, "version") == 0);
        // A choice such as `auto` has the same digest as the provisional number, though a probe may give another.
        const bool one_is_a_choice = table[row].provisional && !one[row].curve != !other[row].curve;
        if (one_is_a_choice || (!is_passed_over && !digest_equal(option_digest(&table[row], &one[row]),
                                                                 option_digest(&table[row], &other[row])))) {
            return table[row].name;
        }
    }
    return NULL;
}

// Returns the first option at which two tables differ, or NULL. Mappings such as `params` make tables differ.
static const char *differing_row(const Option *one, const Option *other) {
    while (one->name && other->name && strcmp(one->name, other->name) == 0) {
        one++;
        other++;
    }
    return one->name ? one->name : other->name;
}

static const char *differing_key(const StageConfig *one, const StageConfig *other) {
    if (!other || other->stage->name != one->stage->name) {
        return "type";
    }
    const char *const row = differing_row(one->stage->options, other->stage->options);
    if (row) {
        return row;
    }
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        const PortName a = one->inputs[slot];
        const PortName b = other->inputs[slot];
        if (a.port != b.port || strcmp(a.stage ? a.stage->name : "", b.stage ? b.stage->name : "") != 0) {
            return (one->stage->inputs[slot].name ? one : other)->stage->inputs[slot].name;
        }
    }
    return differing_option(one->stage->options, one->options, other->options);
}

const char *config_difference(Pool *pool, const Config *one, const Config *other, const char *stage, bool scales) {
    const char *key = differing_option(SETTINGS, one->options, other->options);
    const bool is_of_pictures = key && (strcmp(key, "scale") == 0 || strcmp(key, "antialias") == 0);
    if (key && (scales || !is_of_pictures)) {
        return key;
    }
    bool *const leads = pool_take(pool, (size_t)one->stage_count * sizeof *leads);
    for (int i = one->stage_count - 1; i >= 0; i--) {
        const StageConfig *const own = &one->stages[i];
        if (stage && !leads[i] && strcmp(own->name, stage) != 0) {
            continue;
        }
        const StageConfig *const before = config_stage_named(other, own->name);
        if ((key = differing_key(own, before))) {
            return before ? pool_print(pool, "%s.%s", own->name, key) : "stages";
        }
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            leads[own->inputs[slot].stage ? own->inputs[slot].stage - one->stages : i] = true;
        }
    }
    return NULL;
}
