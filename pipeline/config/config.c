#include "pipeline/config/config.h"

#include "pipeline/base/text.h"
#include "pipeline/config/mappings.h"
#include "pipeline/config/migrations/migrate.h"
#include "stages/names.h"

#include "pipeline/config/phrases.h"
#include "pipeline/config/scalar.h"
#include "stages/registry.h"

#include <ctype.h>

#include <stdlib.h>

enum { LONGEST_NAME = 64 };

typedef Settings Options;

const Option SETTINGS[] = {
    {OPTION(size, SIZE),
     .help =
         "The canvas. By default, the size of the first source that has one, or else one that suits the first pattern"},
    {OPTION(frames, INTEGER), .fallback = "1", RANGE(1, 1e9), .help = "How many times the stages are evaluated"},
    {OPTION(seed, SEED), .fallback = "0",
     .help = "Chooses all random numbers. date acts as the override seed=YYYYMMDD for today"},
    {OPTION(scale, NUMBER), .fallback = "1", RANGE(1e-4, 1e4),
     .help = "Multiplies the size of every picture, and every option in pixels"},
    {OPTION(antialias, INTEGER), .fallback = "1", RANGE(1, 16),
     .help = "A saved image has this many samples each way in a pixel, averaged in linear light"},
    {OPTION(version, INTEGER), .fallback = "3", RANGE(1, CONFIG_VERSION),
     .help = "The version of the config format. 1 keeps the defaults of gridloom 1.0, and 2 those of 2.0"},
    {0},
};

typedef struct {
    Config *config;

    Names stage_names;
    Error *error;
} Loader;

const StageConfig *config_stage_named(const Config *config, const char *name) {
    for (const StageConfig *stage = config->stages; stage < config->stages + config->stage_count; stage++) {
        if (strcmp(stage->name, name) == 0) {
            return stage;
        }
    }
    return NULL;
}

void config_add_option_names(Names *names, const Option *table) {
    for (; table->name; table++) {
        names_add(names, table->name);
    }
}

// Adds the stage's keys: first its options in the order of their table, then its inputs.
static void add_stage_keys(Names *names, const Stage *stage) {
    config_add_option_names(names, stage->options);
    for (int i = 0; i < MAX_INPUTS && stage->inputs[i].name; i++) {
        names_add(names, stage->inputs[i].name);
    }
}

// Returns the slot for a key's value. `key` is an index into the list that add_stage_keys makes.
static const Value **stage_slot(StageConfig *stage, int key) {
    const int options = option_count(stage->stage->options);
    return key < options ? &stage->values[key] : &stage->input_names[key - options];
}

const Stage *config_find_type(const char *name, Error *error) {
    Names types = {0};
    for (const Stage *const *stage = STAGES; *stage; stage++) {
        names_add(&types, (*stage)->name);
    }
    const int index = names_find(&types, name);
    if (index < 0) {
        error_set(error, STATUS_CONFIG, "there is no stage of type `%.80s`", name);
        names_suggest(&types, name, error);
        return NULL;
    }
    return STAGES[index];
}

static bool read_type(const Loader *loader, StageConfig *stage) {
    const Value *const map = stage->place;
    if (map->kind != VALUE_MAP) {
        return FAIL_AT(map, loader->error, "a stage is a mapping with a `type`, such as {type: %s}", STAGES[0]->name);
    }
    const Value *const type = map_value(map, "type");
    if (!type) {
        for (int i = 0; i < map->count; i++) {
            if (strncmp(map->entries[i].key->text, "type:", 5) == 0) {
                return FAIL_AT(map->entries[i].key, loader->error, "put a space after the colon of `type:`");
            }
        }
        return FAIL_AT(map, loader->error, "this stage has no `type`");
    }
    if (!(stage->stage = config_find_type(type->text, loader->error))) {
        value_blame(type, loader->error);
    }
    return stage->stage;
}

// An override is STAGE.OPTION=VALUE, so a stage's name cannot hold `.` or `=`.
static bool is_good_name(const char *name) {
    bool good = name[0] && strlen(name) <= LONGEST_NAME;
    for (; *name; name++) {
        good &= *name != '.' && *name != '=' && !iscntrl((unsigned char)*name);
    }
    return good;
}

static bool read_stage(Loader *loader, StageConfig *stage) {
    if (!read_type(loader, stage)) {
        return false;
    }
    Names keys = {0};
    add_stage_keys(&keys, stage->stage);

    names_add(&keys, "name");
    names_add(&keys, "type");
    if (!map_check_keys(stage->place, &keys, pool_print(&loader->config->pool, "`%s`", stage->stage->name),
                        loader->error)) {
        return false;
    }
    if (!(stage->stage = mappings_expand(&loader->config->pool, stage->stage, stage->place, loader->error))) {
        return false;
    }
    keys.count = 0;
    add_stage_keys(&keys, stage->stage);
    for (int key = 0; key < keys.count; key++) {
        *stage_slot(stage, key) = mappings_value(&loader->config->pool, stage->place, keys.names[key]);
    }
    const Value *const name = map_value(stage->place, "name");
    if (name && !is_good_name(name->text)) {
        return FAIL_AT(name, loader->error, "a `name` is 1 to %d characters, with no `.` or `=`", LONGEST_NAME);
    }
    if (name && names_find(&loader->stage_names, name->text) >= 0) {
        return FAIL_AT(name, loader->error, "another stage is already named `%s`", name->text);
    }
    stage->name = name ? name->text : NULL;
    names_add(&loader->stage_names, name ? name->text : "");
    return true;
}

// Names the unnamed stages. This runs after all explicit names are known, so that a default name never takes one.
static void name_the_rest(Loader *loader) {
    int unnamed[MAX_STAGES]; // Each unnamed stage's ordinal among the unnamed stages of its type, from 1.
    Config *const config = loader->config;
    for (int i = 0; i < config->stage_count; i++) {
        StageConfig *const stage = &config->stages[i];
        int number = 1;
        for (int earlier = i - 1; !stage->name && earlier >= 0 && number == 1; earlier--) {
            number += config->stages[earlier].stage->name == stage->stage->name ? unnamed[earlier] : 0;
        }
        unnamed[i] = stage->name ? 0 : number;
        for (; !stage->name; number++) {
            const char *const name =
                number > 1 ? pool_print(&config->pool, "%s%d", stage->stage->name, number) : stage->stage->name;
            stage->name = names_find(&loader->stage_names, name) < 0 ? name : NULL;
        }
        loader->stage_names.names[i] = stage->name;
    }
}

static bool read_root(Loader *loader) {
    Config *const config = loader->config;
    const Value *const root = config->source->root;
    if (root->kind != VALUE_MAP) {
        return FAIL_AT(root, loader->error, "%s; it needs `stages:` and a list of stages",
                       root->kind == VALUE_SCALAR && !root->text[0] ? "the config is empty" : "a config is a mapping");
    }
    Names keys = {0};
    config_add_option_names(&keys, SETTINGS);
    for (int key = 0; key < keys.count; key++) {
        config->values[key] = map_value(root, keys.names[key]);
    }
    // The version is checked before the keys, because a later version may have keys that are unknown here.
    const Value *const version = map_value(root, "version");
    if (version && strtod(version->text, NULL) > CONFIG_VERSION) {
        return FAIL_AT(version, loader->error,
                       "this config has format version %.20s, and this gridloom reads up to %d: upgrade it",
                       version->text, CONFIG_VERSION);
    }
    names_add(&keys, "stages");
    names_add(&keys, "sweep");
    if (!map_check_keys(root, &keys, "a config", loader->error)) {
        return false;
    }
    const Value *const stages = map_value(root, "stages");
    if (!stages || stages->kind != VALUE_LIST || stages->count < 1 || stages->count > MAX_STAGES) {
        return FAIL_AT(stages ? stages : root, loader->error,
                       "a config needs `stages`: a list of 1 to %d, each begun with `- `", MAX_STAGES);
    }
    config->stages = pool_take(&config->pool, (size_t)stages->count * sizeof *config->stages);
    for (; config->stage_count < stages->count; config->stage_count++) {
        config->stages[config->stage_count].place = stages->entries[config->stage_count].value;
        if (!read_stage(loader, &config->stages[config->stage_count])) {
            return false;
        }
    }
    name_the_rest(loader);
    return true;
}

static int find_or_suggest(const Names *names, const char *name, const Value *place, const char *complaint,
                           Error *error) {
    const int index = names_find(names, name);
    if (index < 0) {
        FAIL_AT(place, error, "%s `%.80s`", complaint, name);
        names_suggest(names, name, error);
    }
    return index;
}

static bool is_ambiguous(const Option *option, const Value *axis) {
    double number = 0;
    return option && option->type == OPTION_COMPLEX && axis->kind == VALUE_LIST && axis->count == 2 &&
           scalar_number(axis->entries[0].value->text, &number) && scalar_number(axis->entries[1].value->text, &number);
}

// Wraps an override's text in a scalar whose origin names the override in error messages.
static const Value *typed_value(Pool *pool, const Override *override) {
    Origin *const origin = pool_take(pool, sizeof *origin);
    *origin = (Origin){.name = pool_print(pool, "override `%.100s=%.100s`", override->key, override->text),
                       .folder = "",
                       .is_restricted = override->is_restricted};
    return tree_scalar(pool, origin, override->text);
}

// `option` is NULL if the override sets one of a stage's inputs. The text `null` brings back the default, which
// a name within a mapping does not have.
static bool set_value(const Loader *loader, const Override *override, const Value *given, const Option *option,
                      const Value **slot) {
    if (override->axis && is_ambiguous(option, override->axis)) {
        const char *const first = override->axis->entries[0].value->text;
        const char *const second = override->axis->entries[1].value->text;
        return FAIL_AT(
            override->axis, loader->error,
            "this could be one complex number or two real ones: write [[%.40s, %.40s]] or [%.40s+0i, %.40s+0i]", first,
            second, first, second);
    }
    const char *const text = override->text;
    if (text && strcmp(text, "null") == 0 && strchr(override->key, '.') == strrchr(override->key, '.')) {
        *slot = NULL;
        return !override->is_restricted || !option || !option_is_path(option) ||
               FAIL_AT(given, loader->error, "only the config or the command line can name a file");
    }
    // A colour or a text is not parsed as YAML, because the shell has already removed the user's quotes. A pick is.
    const bool as_given =
        !text || text[0] == '#' ||
        (option && option_is_text(option) && text[0] != '"' && text[0] != '\'' && !starts_with(text, "{pick:"));
    *slot = as_given ? given : tree_parse(&loader->config->pool, given->origin, text, strlen(text), loader->error);
    return *slot &&
           (!override->is_restricted || !option || !(option_is_path(option) || option_names_file(option, *slot)) ||
            FAIL_AT(given, loader->error, "only the config or the command line can name a file"));
}

// Adds STAGE.OPTION for each stage that has an option of this name, to suggest in an error.
static void add_qualified_names(Names *names, Config *config, const char *option) {
    for (int i = 0; i < config->stage_count; i++) {
        Names keys = {0};
        add_stage_keys(&keys, config->stages[i].stage);
        if (names_find(&keys, option) >= 0) {
            names_add(names, pool_print(&config->pool, "%s.%s", config->stages[i].name, option));
        }
    }
}

static bool apply_override(const Loader *loader, const Override *override) {
    Config *const config = loader->config;
    const Value *const given = override->text ? typed_value(&config->pool, override) : override->value;
    const Value *const place = override->axis ? override->axis : given;
    const char *const dot = strchr(override->key, '.');
    Names keys = {0};
    if (!dot) {
        config_add_option_names(&keys, SETTINGS);
        Names meant = {0};
        if (names_find(&keys, override->key) < 0) {
            add_qualified_names(&meant, config, override->key);
        }
        const int row =
            find_or_suggest(meant.count ? &meant : &keys, override->key, place, "there is no setting", loader->error);
        return row >= 0 && set_value(loader, override, given, &SETTINGS[row], &config->values[row]);
    }
    const char *const name = pool_print(&config->pool, "%.*s", (int)(dot - override->key), override->key);
    const int index = find_or_suggest(&loader->stage_names, name, place, "no stage is named", loader->error);
    if (index < 0) {
        return false;
    }
    StageConfig *const stage = &config->stages[index];
    const Option *const table = stage->stage->options;
    add_stage_keys(&keys, stage->stage);
    const int key = find_or_suggest(&keys, dot + 1, place, "that stage has no option", loader->error);
    return key >= 0 &&
           set_value(loader, override, given, key < option_count(table) ? &table[key] : NULL, stage_slot(stage, key));
}

static bool apply_overrides(const Loader *loader, const Override *overrides, int count) {
    bool good = true;
    for (int i = 0; good && i < count; i++) {
        // A `sweep=` override has already been applied by source_take_overrides.
        good = (overrides[i].text && strcmp(overrides[i].key, "sweep") == 0) || apply_override(loader, &overrides[i]);
    }
    return good;
}

static const StageConfig *nearest_giver(const StageConfig *stages, int index, bool lattice) {
    for (int i = index - 1; i >= 0; i--) {
        if (lattice ? stage_is_simulation(stages[i].stage) && !stages[i].stage->is_driven
                    : stage_has_ports(stages[i].stage)) {
            return &stages[i];
        }
    }
    return lattice ? nearest_giver(stages, index, false) : NULL;
}

static bool find_port(const Loader *loader, const Value *name, const char *wanted, PortName *port) {
    Names ports = {0};
    for (int i = 0; i < MAX_PORTS && port->stage->stage->ports[i].name; i++) {
        names_add(&ports, port->stage->stage->ports[i].name);
    }
    if ((port->port = names_find(&ports, wanted)) >= 0) {
        return true;
    }
    FAIL_AT(name, loader->error, "`%s` has no port `%.80s`", port->stage->name, wanted);
    names_list(&ports, loader->error);
    return false;
}

static bool connect_input(const Loader *loader, int index, int slot) {
    StageConfig *const stages = loader->config->stages;
    StageConfig *const stage = &stages[index];
    const Input *const input = &stage->stage->inputs[slot];
    const Value *const name = stage->input_names[slot];
    if (!name) {
        stage->inputs[slot] = (PortName){
            strcmp(input->name, "in") == 0 ? nearest_giver(stages, index, input->prefers_lattice) : NULL, -1};
        return stage->inputs[slot].stage || input->optional ||
               FAIL_AT(stage->place, loader->error, "`%s` needs `%s`: the name of an earlier stage to read",
                       stage->name, input->name);
    }
    const char *const dot = strchrnul(name->text, '.');
    const char *const giver = pool_print(&loader->config->pool, "%.*s", (int)(dot - name->text), name->text);
    const int found = find_or_suggest(&loader->stage_names, giver, name, "no stage is named", loader->error);
    if (found < 0) {
        return false;
    }
    if (found >= index || !stage_has_ports(stages[found].stage)) {
        return FAIL_AT(name, loader->error, "`%s` cannot read `%s`, which %s", stage->name, giver,
                       found >= index ? "does not come before it" : "is an output");
    }
    stage->inputs[slot] = (PortName){&stages[found], -1};
    return !*dot || find_port(loader, name, dot + 1, &stage->inputs[slot]);
}

static bool complete_stage(const Loader *loader, int index) {
    const StageConfig *const stage = &loader->config->stages[index];
    for (int slot = 0; slot < MAX_INPUTS && stage->stage->inputs[slot].name; slot++) {
        if (!connect_input(loader, index, slot)) {
            return false;
        }
    }
    for (const Option *option = stage->stage->options; option->name; option++) {
        if (option->flags & OPTION_REQUIRED && !stage->values[option - stage->stage->options]) {
            return FAIL_AT(stage->place, loader->error, "`%s` needs `%s`: %s", stage->name, option->name,
                           option_accepts(&loader->config->pool, option));
        }
    }
    return true;
}

static bool outline(Loader *loader, const Source *source) {
    *loader->config = (Config){.source = source};
    return read_root(loader) && apply_overrides(loader, source->found, source->found_count) &&
           apply_overrides(loader, source->overrides, source->override_count);
}

bool config_outline(Config *config, const Source *source, Error *error) {
    return outline(&(Loader){.config = config, .error = error}, source);
}

static bool resolve_picks(Config *config, StageConfig *stage, Error *error) {
    const Option *const table = stage->stage->options;
    const Settings *const settings = &config->settings;
    Pick *const picks = pool_take(&config->pool, (size_t)option_count(table) * sizeof *picks);
    stage->picks = picks;
    stage->run = (RunFacts){(int)settings->frames, settings->seed,
                            XXH3_64bits_withSeed(stage->name, strlen(stage->name), settings->seed)};
    for (int row = 0; table[row].name; row++) {
        if (!pick_resolve(&config->pool, &table[row], stage->values[row], stage->run.random_key, &picks[row], error)) {
            return false;
        }
        stage->values[row] = picks[row].picked ? picks[row].picked : stage->values[row];
    }
    return true;
}

bool config_read_options(Config *config, StageConfig *stage, Error *error) {
    const Option *const table = stage->stage->options;
    stage->options = options_read(&(OptionReader){&config->pool, stage->run, error, NULL}, table, stage->values);
    stage->animated = stage->options ? options_animated(table, stage->options) : 0;
    return stage->options && (!stage->animated || config->settings.frames <= MAX_ANIMATED_FRAMES ||
                              FAIL_AT(stage->place, error, "`%s.%s` moves, so `frames` is at most %d", stage->name,
                                      table[rows_first(stage->animated)].name, MAX_ANIMATED_FRAMES));
}

bool config_load(Config *config, const Source *source, const Override *overrides, int override_count, Error *error) {
    Loader loader = {.config = config, .error = error};
    bool good =
        outline(&loader, source) && apply_overrides(&loader, overrides, override_count) &&
        (config->options =
             options_read(&(OptionReader){.pool = &config->pool, .error = error}, SETTINGS, config->values)) != NULL &&
        options_store(SETTINGS, config->options, ALL_ROWS, (Scale){1, 1}, 0, &config->pool, &config->settings, error);
    for (int i = 0; good && i < config->stage_count; i++) {
        good = complete_stage(&loader, i) && resolve_picks(config, &config->stages[i], error);
    }
    good = good && config_migrate(config, error);
    for (int i = 0; good && i < config->stage_count; i++) {
        good = config_read_options(config, &config->stages[i], error);
    }
    return good;
}

void config_free(Config *config) {
    pool_free(&config->pool);
}
