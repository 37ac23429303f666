#include "pipeline/record/stored.h"

#include "pipeline/base/text.h"
#include "pipeline/config/scalar.h"
#include "pipeline/folder/folder.h"
#include "pipeline/record/captions.h"
#include "stages/formats/pictures/picture.h"

#include <sys/stat.h>
#include <unistd.h>

static bool take_tree(Source *source, json_t *config, json_t *digests, json_t *extracts, Error *error) {
    Origin *const origin = source_origin(source);
    origin->is_stored = true;
    source->root = json_is_object(config) ? resolved_tree(&source->pool, origin, config) : NULL;
    source->digests = json_is_object(digests) ? resolved_tree(&source->pool, origin, digests) : NULL;
    source->extracts = resolved_tree(&source->pool, origin, json_is_object(extracts) ? extracts : json_null());
    return (source->root && source->digests && source->extracts && !map_value(source->root, "sweep")) ||
           FAIL(error, STATUS_MALFORMED, "%s: the config that it holds is damaged", source->path);
}

static void add_found(Source *source, const char *key, const char *text) {
    Origin *const origin = source_origin(source);
    origin->folder = "";
    source->found = pool_grow(&source->pool, source->found, source->found_count, sizeof(Override));
    source->found[source->found_count++] =
        (Override){key, .value = tree_scalar(&source->pool, origin, pool_print(&source->pool, "%s", text))};
}

// Looks for an input file where the record says, and then beside the source. A file with the right content wins over
// one that is merely there.
static bool find_input(Source *source, json_t *record, const char *key, const char *name, Digest digest, Error *error) {
    const char *const folder = source_origin(source)->folder;
    json_t *const input = json_object_get(json_object_get(record, "inputs"), key);
    Path candidates[3] = {[2] = path_join(folder, name)};
    if (strcmp(record_text(input, "name"), name) == 0) {
        record_find(input, folder, candidates);
    }
    for (int tried = 0; tried < 2 * COUNT(candidates); tried++) {
        const char *const path = candidates[tried % COUNT(candidates)].text;
        const bool by_content = tried < COUNT(candidates);
        if (by_content ? digest_matches(path, digest) : access(path_expand(path, 0, NULL).text, F_OK) == 0) {
            add_found(source, key, path);
            return true;
        }
    }
    return FAIL(error, STATUS_MISSING,
                "%s was made from %s, which is not there: put it beside it, or name it with %s=FILE", source->path,
                name, key);
}

// Notes where the record says that a file lies, for a stage that will look for the file by name, as `life` does for a
// rule.
static void locate_input(Source *source, json_t *record, const char *key, const char *digest_text) {
    Path candidates[2];
    Digest digest = {0};
    record_find(json_object_get(json_object_get(record, "inputs"), key), source_origin(source)->folder, candidates);
    for (int i = 0; i < COUNT(candidates) && digest_parse(digest_text, &digest); i++) {
        if (digest_matches(candidates[i].text, digest)) {
            source->located = pool_grow(&source->pool, source->located, source->located_count, sizeof(Located));
            source->located[source->located_count++] =
                (Located){key, pool_print(&source->pool, "%s", candidates[i].text)};
        }
    }
}

static bool find_inputs(Source *source, json_t *record, Error *error) {
    Config config = {0};
    bool good = config_outline(&config, source, error);
    for (const StageConfig *stage = config.stages; good && stage < config.stages + config.stage_count; stage++) {
        for (int row = 0; good && stage->stage->options[row].name; row++) {
            const Option *const option = &stage->stage->options[row];
            const Value *const value = stage->values[row];
            const char *const key = pool_print(&source->pool, "%s.%s", stage->name, option->name);
            const Value *const stored = map_value(source->digests, key);
            Digest digest = {0};
            if (stored && !option_names_file(option, value)) {
                locate_input(source, record, key, stored->text);
            }
            if (!value || !value->origin->is_stored) {
                continue;
            }
            // A picture that went to standard output comes back as a file.
            if (option->type == OPTION_OUTPUT_PATH && strcmp(value->text, "-") == 0 && source->excerpt.output &&
                strcmp(stage->name, source->excerpt.output) == 0) {
                add_found(source, key, "picture.png");
            }
            if (option_names_file(option, value)) {
                good = ((stored && digest_parse(stored->text, &digest)) ||
                        FAIL(error, STATUS_MALFORMED, "%s has no digest for the input of %s", source->path, key)) &&
                       (source_extract(source, key, option, value) ||
                        find_input(source, record, key, option_file_name(&config.pool, option, value), digest, error));
            }
        }
    }
    config_free(&config);
    return good;
}

static bool take_caption(void *captions, const char *key, const char *text) {
    return starts_with(key, CAPTION_PREFIX) &&
           json_object_set_new(captions, key + strlen(CAPTION_PREFIX), json_string(text)) == 0;
}

static bool take_captions(Source *source, json_t *captions, Error *error) {
    uint64_t format = 0;
    uint64_t frame = 0;
    if (!scalar_whole(record_text(captions, "format"), &format)) {
        return FAIL(error, STATUS_MALFORMED,
                    "%s holds no config: gridloom did not write it, or an editor has dropped its text", source->path);
    }
    if (format > CAPTION_FORMAT) {
        return FAIL(error, STATUS_MALFORMED, "%s has format %.20s, and this gridloom reads up to %d: upgrade it",
                    source->path, record_text(captions, "format"), CAPTION_FORMAT);
    }
    const bool has_frame = scalar_whole(record_text(captions, "frame"), &frame) && frame < INT32_MAX;
    source->excerpt = (Excerpt){pool_print(&source->pool, "%s", record_text(captions, "output")), .frame = (int)frame};
    json_t *const config = has_frame ? json_loads(record_text(captions, "config"), 0, NULL) : NULL;
    json_t *const digests = json_loads(record_text(captions, "inputs"), 0, NULL);
    json_t *const extracts = json_loads(record_text(captions, "extracts"), 0, NULL);
    const bool good = take_tree(source, config, digests, extracts, error);
    json_decref(extracts);
    json_decref(config);
    json_decref(digests);
    return good;
}

// A pipe is not looked into, because it can be read only once.
static bool is_png(const char *path) {
    struct stat status;
    FILE *const file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? pool_unless_exhausted(fopen(path, "rbe")) : NULL;
    const bool png = file && getc(file) == 0x89;
    if (file) {
        fclose(file);
    }
    return png;
}

bool source_open(Source *source, const char *file, const char *path, const char *const *words, int count,
                 Error *error) {
    *source = (Source){0};
    source->path = pool_print(&source->pool, "%s", path);
    if (!is_png(file)) {
        return source_read_yaml(source, file, error) && source_take_overrides(source, words, count, error);
    }
    json_t *const captions = pool_require(json_object());
    json_t *const record = record_read(source_origin(source)->folder, &(Error){0});
    const bool good = png_read_texts(file, take_caption, captions, error) && take_captions(source, captions, error) &&
                      source_take_overrides(source, words, count, error) && find_inputs(source, record, error);
    json_decref(captions);
    json_decref(record);
    return good;
}

static bool take_record(Source *source, json_t *record, const char *folder, Error *error) {
    *source = (Source){0};
    source->path = pool_print(&source->pool, "%s", path_join(folder, RECORD_FILE).text);
    json_t *const excerpt = json_object_get(record, "only");
    if (excerpt) {
        source->excerpt = (Excerpt){pool_print(&source->pool, "%s", record_text(excerpt, "output")),
                                    .frame = MIN(record_count(excerpt, "frame"), INT32_MAX - 1)};
    }
    json_t *const inputs = json_object_get(record, "inputs");
    json_t *const digests = pool_require(json_object());
    json_t *const extracts = pool_require(json_object());
    for (void *input = json_object_iter(inputs); input; input = json_object_iter_next(inputs, input)) {
        json_object_set(digests, json_object_iter_key(input), json_object_get(json_object_iter_value(input), "digest"));
        json_object_set(extracts, json_object_iter_key(input),
                        json_object_get(json_object_iter_value(input), "extract"));
    }
    const bool good = take_tree(source, json_object_get(record, "config"), digests, extracts, error);
    json_decref(digests);
    json_decref(extracts);
    return good;
}

// The record's outputs were made with these numbers, so nothing is probed again.
static void state_chosen_numbers(Source *source, json_t *record) {
    json_t *const chosen = json_object_get(record, "chosen");
    for (void *member = json_object_iter(chosen); member; member = json_object_iter_next(chosen, member)) {
        if (json_is_integer(json_object_iter_value(member))) {
            add_found(source, pool_print(&source->pool, "%s", json_object_iter_key(member)),
                      resolved_text(&source->pool, json_object_iter_value(member), 0));
        }
    }
}

bool source_from_record(Source *source, json_t *record, const char *folder, const char *const *words, int count,
                        Error *error) {
    if (!take_record(source, record, folder, error)) {
        return false;
    }
    state_chosen_numbers(source, record);
    return source_take_overrides(source, words, count, error) && find_inputs(source, record, error);
}

bool source_from_record_on(Source *source, json_t *record, const char *folder, const Inputs *inputs, Error *error) {
    const bool good = take_record(source, record, folder, error);
    for (int i = 0; good && i < inputs->count; i++) {
        if (!inputs->files[i].was_searched) {
            add_found(source, inputs->files[i].key, inputs->files[i].path);
        }
    }
    return good;
}

json_t *stored_probes(const char *folder) {
    json_t *const record = record_read(folder, &(Error){0});
    json_t *const probes = json_incref(json_object_get(record, "probes"));
    json_decref(record);
    return probes;
}
