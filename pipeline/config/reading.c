#include "pipeline/config/reading.h"

#include "pipeline/config/phrases.h"

#include <xxhash.h>

uint64_t stage_random_key(const char *name, uint64_t seed) {
    return XXH3_64bits_withSeed(name, strlen(name), seed);
}

Reading reading_of_option(const Reading *reading, const Option *option) {
    Reading own = *reading;
    own.key = XXH3_64bits_withSeed(option->name, strlen(option->name), reading->stage_key);
    own.pacer = (Stated){0};
    return own;
}

Reading reading_of_part(const Reading *reading, int index) {
    Reading part = *reading;
    part.key = XXH3_64bits_withSeed(&index, sizeof index, reading->key);
    return part;
}

double zoom_side(Zoom zoom, int length) {
    return MAX(1.0, floor(length * zoom.scale + 0.5)) * zoom.samples;
}

bool reading_refuse(const Reading *reading, const Option *option, const Value *value) {
    const char *const accepts = option_accepts(reading->pool, option);
    if (value->kind == VALUE_SCALAR && !value->text[0]) {
        const bool color = option->type == OPTION_COLOR || option->type == OPTION_COLORS;
        return FAIL_AT(value, reading->error, "`%s` is empty%s; it must be %s", option->name,
                       color ? " (# begins a comment, unless the colour is quoted)" : "", accepts);
    }
    if (value->kind == VALUE_SCALAR) {
        return FAIL_AT(value, reading->error, "`%s` must be %s, not `%.80s`", option->name, accepts, value->text);
    }
    return FAIL_AT(value, reading->error, "`%s` must be %s, not a %s of %d", option->name, accepts,
                   value->kind == VALUE_LIST ? "list" : "mapping", value->count);
}
