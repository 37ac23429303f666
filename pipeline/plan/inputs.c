#include "pipeline/plan/inputs.h"

#include <stdlib.h>

static bool is_known(Digest digest) {
    return digest.low64 || digest.high64;
}

static InputFile describe(Pool *pool, const Config *config, const StageConfig *stage, int row, int frames) {
    const Source *const source = config->source;
    const OptionValue *const typed = &stage->options[row];
    const Option *const option = &stage->stage->options[row];
    const Value *const value = stage->values[row];
    const int count = typed->is_sequence ? frames : 1;
    InputFile input = {.key = pool_print(pool, "%s.%s", stage->name, option->name),
                       .name = option_file_name(pool, option, value),
                       .path = option_path(pool, typed, -1),
                       .typed = typed,
                       .stage = (int)(stage - config->stages),
                       .option = option,
                       .value = value,
                       .own = pool_take(pool, (size_t)count * sizeof(Digest)),
                       .joined = pool_take(pool, (size_t)count * sizeof(Digest)),
                       .count = count};
    input.extract = source_extract(source, input.key, option, value);
    const Value *const stored = input.extract ? map_value(source->digests, input.key) : NULL;
    digest_parse(stored ? stored->text : NULL, input.own);
    return input;
}

void inputs_list(Inputs *inputs, Pool *pool, const Config *config, int frames) {
    *inputs = (Inputs){pool_take(pool, sizeof(InputFile)), 0}; // Never NULL, to which C cannot add even zero.
    for (const StageConfig *stage = config->stages; stage < config->stages + config->stage_count; stage++) {
        for (int row = 0; stage->stage->options[row].name; row++) {
            if (stage->options[row].folder) {
                inputs->files = pool_grow(pool, inputs->files, inputs->count, sizeof(InputFile));
                inputs->files[inputs->count++] = describe(pool, config, stage, row, frames);
            }
        }
    }
}

const InputFile *inputs_find(const Inputs *inputs, const OptionValue *typed) {
    const InputFile *input = inputs->files;
    while (input->typed != typed) {
        input++;
    }
    return input;
}

const char *input_path(Pool *pool, const InputFile *input, int frame) {
    return option_path(pool, input->typed, frame);
}

bool input_read(const InputFile *input, int frame, FileBytes *file, Error *error) {
    if (input->extract) {
        *file = (FileBytes){input->path, pool_require(strdup(input->extract)), strlen(input->extract)};
        return true;
    }
    Pool pool = {0};
    Digest *const own = &input->own[MIN(frame, input->count - 1)];
    const char *const path = input_path(&pool, input, frame);
    bool good = file_read(path, input->option->format->most_bytes, file, error);
    const Digest found = good ? XXH3_128bits(file->data, file->size) : (Digest){0};
    if (!is_known(*own)) {
        *own = found;
    } else if (!digest_equal(*own, found) && (good || error->status != STATUS_UNAVAILABLE)) {
        good = input_has_changed(path, error);
    }
    file->path = input->path;
    pool_free(&pool);
    return good;
}

bool inputs_digest(const Inputs *inputs, Error *error) {
    for (const InputFile *input = inputs->files; input < inputs->files + inputs->count; input++) {
        for (int frame = 0; frame < input->count; frame++) {
            Pool pool = {0};
            const char *const path = input_path(&pool, input, frame);
            const bool read = is_known(input->own[frame]) || input->extract ||
                              digest_file(path, UINT64_MAX, &input->own[frame]) || file_fail(path, error);
            pool_free(&pool);
            if (!read) {
                value_blame(input->value, error);
                return false;
            }
            input->joined[frame] = frame ? digest_join(input->joined[frame - 1], input->own[frame]) : input->own[0];
        }
    }
    return true;
}

Digest input_digest(const InputFile *input, int frames) {
    return input->joined[clamp_int(frames, 1, input->count) - 1];
}
