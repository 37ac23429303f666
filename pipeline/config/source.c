#include "pipeline/config/source.h"

#include "stages/formats/file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

const char *source_date(const Source *source, Pool *pool, const char *separator) {
    struct tm date = {0};
    localtime_r(&source->opened, &date);
    return pool_print(pool, "%04d%s%02d%s%02d", 1900 + date.tm_year, separator, 1 + date.tm_mon, separator,
                      date.tm_mday);
}

Origin *source_origin(Source *source) {
    const char *const path = source->path;
    Origin *const origin = pool_take(&source->pool, sizeof *origin);
    *origin = (Origin){.name = path, .folder = pool_print(&source->pool, "%.*s", (int)(basename(path) - path), path)};
    return origin;
}

bool source_parse_yaml(Source *source, const char *text, size_t bytes, bool is_file, Error *error) {
    if (bytes > TREE_MAX_BYTES) {
        return FAIL(error, STATUS_CONFIG, "%s: a config is at most %d MiB", source->path, TREE_MAX_BYTES >> 20);
    }
    Origin *const origin = source_origin(source);
    if (is_file) {
        origin->is_file = true;
        origin->text = memcpy(pool_take(&source->pool, bytes + 1), text, bytes);
        origin->bytes = bytes;
    }
    source->root = tree_parse(&source->pool, origin, text, bytes, error);
    return source->root;
}

bool source_read_yaml(Source *source, const char *file, Error *error) {
    char *text = NULL;
    size_t bytes = 0;
    const bool good = text_file_read(file, TREE_MAX_BYTES, &text, &bytes, error) &&
                      source_parse_yaml(source, text, bytes, true, error);
    free(text);
    return good;
}

bool source_overrides(const Source *source, const char *key) {
    for (int i = 0; i < source->override_count; i++) {
        if (strcmp(source->overrides[i].key, key) == 0) {
            return true;
        }
    }
    return false;
}

const char *source_extract(const Source *source, const char *key, const Option *option, const Value *value) {
    const Value *const extract =
        value->origin->is_stored && option->format->extract ? map_value(source->extracts, key) : NULL;
    return extract ? extract->text : NULL;
}

bool source_take_overrides(Source *source, const char *const *words, int count, Error *error) {
    static const Origin sweep_override = {.name = "override `sweep`", .folder = ""};
    Pool *const pool = &source->pool;
    source->opened = source->opened ? source->opened : time(NULL);
    source->sweep = map_value(source->root, "sweep");
    source->overrides = pool_take(pool, (size_t)(count + 1) * sizeof(Override));
    for (int i = 0; i < count; i++) {
        if (!strchr(words[i], '=')) {
            return FAIL(error, STATUS_USAGE, "`%.200s` is not KEY=VALUE; quote an override that holds spaces",
                        words[i]);
        }
        const char *const text = strchr(words[i], '=') + 1;
        const char *const key = pool_print(pool, "%.*s", (int)(text - 1 - words[i]), words[i]);
        const bool dated = strcmp(key, "seed") == 0 && strcasecmp(text, "date") == 0;
        source->overrides[source->override_count++] =
            (Override){.key = key, .text = dated ? source_date(source, pool, "") : text};
        if (strcmp(key, "sweep") == 0 &&
            !(source->sweep = tree_parse(pool, &sweep_override, text, strlen(text), error))) {
            return false;
        }
    }
    if (source->sweep && source->sweep->kind == VALUE_MAP && source->sweep->count == 0) {
        source->sweep = NULL;
    }
    const Value *const seed = map_value(source->root, "seed");
    if (seed && strcasecmp(seed->text, "date") == 0 && !source_overrides(source, "seed") &&
        !(source->sweep && map_value(source->sweep, "seed"))) {
        source->overrides[source->override_count++] = (Override){.key = "seed", .text = source_date(source, pool, "")};
    }
    return true;
}

void source_free(Source *source) {
    pool_free(&source->pool);
}
