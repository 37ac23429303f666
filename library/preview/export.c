// Turns a scene back into a `gridloom run` command, or into a config that keeps the file's comments and layout.
#include "library/preview/describe.h"
#include "pipeline/base/text.h"
#include "pipeline/config/edit.h"
#include "pipeline/config/mappings.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

// The config while it is being edited.
typedef struct {
    Scene *scene;
    Pool *pool;
    const Value *tree;
    const char *text; // NULL if there is no text, or if an edit could not be made in the text.
} Draft;

static void apply(Draft *draft, Edit edit) {
    draft->text = draft->text ? edit_text(draft->pool, draft->text, &edit) : NULL;
    draft->tree = edit_tree(draft->pool, draft->tree, &edit);
}

static const char *index_text(Pool *pool, long index) {
    return pool_print(pool, "%ld", index);
}

// A key such as `params.k` or `update.2` is a path within its stage. The items of a list count from 1 there.
static Edit edit_of_option(Pool *pool, int stage, const char *key, const Value *value) {
    Edit edit = {{"stages", index_text(pool, stage)}, value};
    char *rest = pool_print(pool, "%s", key);
    for (int depth = 2; rest && depth < EDIT_MOST_DEPTH; depth++) {
        const char *const part = strsep(&rest, ".");
        edit.path[depth] = isdigit((unsigned char)*part) ? index_text(pool, strtol(part, NULL, 10) - 1) : part;
    }
    return edit;
}

// Whether the value comes from the sweep's first job, or is the scene's own.
static bool is_of_scene(const Draft *draft, const char *stage, const char *option) {
    const char *const key = stage ? pool_print(draft->pool, "%s.%s", stage, option) : option;
    bool found = false;
    for (int i = 0; i < draft->scene->override_count; i++) {
        found |= strcmp(draft->scene->overrides[i].key, key) == 0;
    }
    return found;
}

// A path from the command line becomes absolute.
static const Value *value_to_write(Pool *pool, const StageConfig *stage, int row) {
    const Value *const value = stage->values[row];
    if (!value) {
        return NULL;
    }
    if (stage->picks[row].picked == value) {
        return stage->picks[row].written;
    }
    if (!option_names_file(&stage->stage->options[row], value) || value->origin->is_file || value->origin->is_stored) {
        return value;
    }
    const char *const path = option_path(pool, &stage->options[row], -1);
    return tree_scalar(pool, value->origin,
                       path[0] == '/' ? path
                                      : pool_print(pool, "%s/%s", pool_adopt(pool, get_current_dir_name()), path));
}

static void write_option(Draft *draft, int index, const char *key, const Value *value) {
    const StageConfig *const stage = &draft->scene->job.config.stages[index];
    if (value != mappings_value(draft->pool, stage->place, key) && !is_of_scene(draft, stage->name, key)) {
        apply(draft, edit_of_option(draft->pool, index, key, value));
    }
}

// Unless `migrates`, the values that a migration has added are left out.
static void write_stage(Draft *draft, int index, bool migrates) {
    const Source *const source = &draft->scene->source;
    const StageConfig *const stage = &draft->scene->job.config.stages[index];
    if (index >= draft->scene->own_stages) {
        apply(draft, (Edit){{"stages", index_text(draft->pool, index)}, stage->place});
        return;
    }
    for (int slot = 0; slot < MAX_INPUTS && stage->stage->inputs[slot].name; slot++) {
        write_option(draft, index, stage->stage->inputs[slot].name, stage->input_names[slot]);
    }
    for (int row = 0; stage->stage->options[row].name; row++) {
        const char *const name = stage->stage->options[row].name;
        if (migrates || source_overrides(source, pool_print(draft->pool, "%s.%s", stage->name, name))) {
            write_option(draft, index, name, value_to_write(draft->pool, stage, row));
        }
    }
}

// An override takes its key out of the sweep, and out of each of the sweep's cases.
static void write_sweep(Draft *draft) {
    const Source *const source = &draft->scene->source;
    if (source->sweep != map_value(draft->tree, "sweep")) {
        apply(draft, (Edit){{"sweep"}, source->sweep});
    }
    const Value *const cases = source->sweep ? map_value(source->sweep, "cases") : NULL;
    for (int i = 0; source->sweep && i < source->override_count; i++) {
        const char *const key = source->overrides[i].key;
        if (map_value(map_value(draft->tree, "sweep"), key)) {
            apply(draft, (Edit){{"sweep", key}, NULL});
        }
        for (int number = 0; cases && number < cases->count; number++) {
            if (map_value(cases->entries[number].value, key)) {
                apply(draft, (Edit){{"sweep", "cases", index_text(draft->pool, number), key}, NULL});
            }
        }
    }
    if (source->sweep && map_value(draft->tree, "sweep")->count == 0) {
        apply(draft, (Edit){{"sweep"}, NULL});
    }
}

// A migration may differ from job to job, so a sweep of an earlier format keeps its version.
const char *export_config(Scene *scene) {
    const Config *const config = &scene->job.config;
    Pool *const pool = &scene->source.pool;
    const Origin *const origin = scene->base_root->origin;
    Draft draft = {scene, pool, scene->base_root,
                   origin->text && strlen(origin->text) == origin->bytes ? origin->text : NULL};
    const bool migrates = !scene->source.sweep || config->settings.version == CONFIG_VERSION;
    for (int i = 0; i < config->stage_count; i++) {
        write_stage(&draft, i, migrates);
    }
    write_sweep(&draft);
    for (int row = 0; SETTINGS[row].name; row++) {
        const char *const name = SETTINGS[row].name;
        const bool is_version = strcmp(name, "version") == 0;
        if (is_version && migrates) {
            apply(&draft, (Edit){{name}, tree_scalar(pool, origin, index_text(pool, CONFIG_VERSION))});
        } else if (!is_version && (migrates || source_overrides(&scene->source, name)) &&
                   config->values[row] != map_value(draft.tree, name) && !is_of_scene(&draft, NULL, name)) {
            apply(&draft, (Edit){{name}, config->values[row]});
        }
    }
    return draft.text ? draft.text : tree_yaml(pool, draft.tree, 3);
}

// Showing a port takes added stages, which overrides cannot add. The command then reads the whole config from a pipe.
const char *export_command(Scene *scene) {
    Source *const source = &scene->source;
    const char *const path = pool_print(&source->pool, source->path[0] == '-' ? "./%s" : "%s", source->path);
    char *text = NULL;
    size_t size = 0;
    FILE *const stream = pool_require(open_memstream(&text, &size));
    if (scene->port) {
        fputs("printf %s", stream);
        shell_put_word(stream, export_config(scene));
        fputs(" | gridloom run /dev/stdin --out outputs/preview --as", stream);
    } else {
        fputs("gridloom run", stream);
    }
    shell_put_word(stream, path);
    bool has_dashes = false;
    for (const Override *override = source->overrides;
         !scene->port && override < source->overrides + source->override_count; override++) {
        fputs(override->key[0] == '-' && !has_dashes ? " --" : "", stream);
        has_dashes |= override->key[0] == '-';
        shell_put_word(stream, pool_print(&source->pool, "%s=%s", override->key, override->text));
    }
    fclose(stream);
    return pool_adopt(&source->pool, text);
}
