// Turns a scene back into a config or a `gridloom run` command.
#include "library/preview/describe.h"
#include "pipeline/base/text.h"
#include "pipeline/record/resolved.h"

#include <unistd.h>

// A stored config has only the base names of files, so this puts the paths back. Paths from the config stay as they are
// written, and paths from the command line become absolute.
static void restore_paths(Scene *scene, const StageConfig *stage, json_t *object) {
    Pool *const pool = &scene->source.pool;
    for (int row = 0; stage->stage->options[row].name; row++) {
        const Option *const option = &stage->stage->options[row];
        const Value *const value = stage->values[row];
        if (option_names_file(option, value)) {
            const char *path = value->origin->is_file ? value->text : option_path(pool, &stage->options[row], -1);
            if (!value->origin->is_file && path[0] != '/') {
                path = pool_print(pool, "%s/%s", pool_adopt(pool, get_current_dir_name()), path);
            }
            json_object_set_new(object, option->name, json_string(path));
        }
    }
}

const char *export_config(Scene *scene) {
    const Config *const config = &scene->job.config;
    json_t *const json = json_deep_copy(scene->job.provenance.config);
    for (int i = 0; i < config->stage_count; i++) {
        json_t *const object = json_array_get(json_object_get(json, "stages"), (size_t)i);
        restore_paths(scene, &config->stages[i], object);
        if (strcmp(config->stages[i].name, config->stages[i].stage->name) == 0) {
            json_object_del(object, "name");
        }
    }
    Pool *const pool = &scene->source.pool;
    const Value *const tree = resolved_tree(pool, source_origin(&scene->source), json);
    json_decref(json);
    return tree || FAIL(scene->error, STATUS_CONFIG, "the config is nested too deep") ? tree_yaml(pool, tree, 3) : NULL;
}

// Showing a port takes added stages, which overrides cannot add. The command then reads the whole config from a pipe.
const char *export_command(Scene *scene, const char *config) {
    Source *const source = &scene->source;
    const char *const path = pool_print(&source->pool, source->path[0] == '-' ? "./%s" : "%s", source->path);
    char *text = NULL;
    size_t size = 0;
    FILE *const stream = pool_require(open_memstream(&text, &size));
    if (scene->port) {
        fputs("printf %s", stream);
        shell_put_word(stream, config);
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
