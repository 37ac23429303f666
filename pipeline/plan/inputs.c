#include "pipeline/plan/inputs.h"

#include "pipeline/base/placeholders.h"
#include "pipeline/base/text.h"

#include <stdlib.h>
#include <unistd.h>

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
                       .source = source,
                       .count = count};
    if (option->part_chosen_by) {
        input.part = stage->options[option_row(stage->stage->options, option->part_chosen_by)].text;
    }
    input.extract = source_extract(source, input.key, option, value);
    const Value *const stored = input.extract ? map_value(source->digests, input.key) : NULL;
    digest_parse(stored ? stored->text : NULL, input.own);
    return input;
}

void inputs_list(Inputs *inputs, Pool *pool, const Config *config, int frames) {
    *inputs = (Inputs){pool_take(pool, sizeof(InputFile)), 0}; // Never NULL, as even NULL + 0 is undefined.
    for (const StageConfig *stage = config->stages; stage < config->stages + config->stage_count; stage++) {
        for (int row = 0; stage->stage->options[row].name; row++) {
            if (stage->options[row].folder) {
                inputs->files = pool_grow(pool, inputs->files, inputs->count, sizeof(InputFile));
                inputs->files[inputs->count++] = describe(pool, config, stage, row, frames);
            }
        }
    }
}

// Returns the embedded extract only if its first line names this file, since an override may have changed the name.
static const char *extract_of(const Source *source, const InputFile *input) {
    const Value *const extract = source->extracts ? map_value(source->extracts, input->key) : NULL;
    const char *const name = extract ? strchr(extract->text, ' ') : NULL;
    return name && starts_with(name + 1, input->name) && name[1 + strlen(input->name)] == '\n' ? extract->text : NULL;
}

// Returns the path at which a stored config's record has located this input, or NULL.
static const char *located_path(const Source *source, const InputFile *input) {
    for (const Located *file = source->located; file && file < source->located + source->located_count; file++) {
        if (strcmp(file->key, input->key) == 0 && strcmp(basename(file->path), input->name) == 0) {
            return file->path;
        }
    }
    return NULL;
}

static const char *search_folders(Pool *pool, const Source *source, const Search *search, Error *error) {
    const char *previous = "";
    error_set(error, STATUS_MISSING, "there is no file %s; it was looked for in", search->name);
    for (int i = 0; i < search->count; i++) {
        const char *const folder = search->folders[i] ? search->folders[i] : source->root->origin->folder;
        const char *const path = pool_print(pool, "%s", path_join(folder, search->name).text);
        if (access(path, F_OK) == 0) {
            *error = (Error){0};
            return path;
        }
        if (strcmp(path, previous) != 0) {
            error_append(error, "%s %s", i ? "," : "", folder[0] ? folder : "./");
        }
        previous = path;
    }
    return NULL;
}

// Whether a preview request may have chosen the file's name: in this option, or if that is unset, in an earlier stage.
// The default of a path is always the stage's own.
static bool may_be_restricted(const Config *config, const Search *search) {
    const Value *const own = search->stage->values[search->row];
    if (option_is_path(&search->stage->stage->options[search->row])) {
        return false;
    }
    for (const StageConfig *stage = config->stages; !own && stage < search->stage; stage++) {
        for (int row = 0; stage->stage->options[row].name; row++) {
            const Value *const value = stage->values[row];
            if (value && value->origin->is_restricted && stage->stage->options[row].type == OPTION_TEXT) {
                return true;
            }
        }
    }
    return own && own->origin->is_restricted;
}

const InputFile *inputs_search(Inputs *inputs, Pool *pool, const Config *config, const Search *search, Error *error) {
    const Source *const source = config->source;
    const StageConfig *const stage = search->stage;
    const Option *const option = &stage->stage->options[search->row];
    for (const InputFile *known = inputs->files; known < inputs->files + inputs->count; known++) {
        if (known->option == option && known->stage == stage - config->stages) {
            return known;
        }
    }
    if (may_be_restricted(config, search)) {
        error_set(error, STATUS_MISSING, "only the config or the command line can name a file, such as %s",
                  search->name);
        return NULL;
    }
    OptionValue *const typed = pool_take(pool, sizeof *typed);
    InputFile input = {.key = pool_print(pool, "%s.%s", stage->name, option->name),
                       .name = pool_print(pool, "%s", search->name),
                       .typed = typed,
                       .stage = (int)(stage - config->stages),
                       .option = option,
                       .value = stage->values[search->row] ? stage->values[search->row] : stage->place,
                       .own = pool_take(pool, sizeof(Digest)),
                       .joined = pool_take(pool, sizeof(Digest)),
                       .source = source,
                       .count = 1,
                       .was_searched = true};
    input.extract = extract_of(source, &input);
    const Value *const stored = input.extract ? map_value(source->digests, input.key) : NULL;
    digest_parse(stored ? stored->text : NULL, input.own);
    input.path = input.extract ? input.name : located_path(source, &input);
    if (!input.path && !(input.path = search_folders(pool, source, search, error))) {
        return NULL;
    }
    *typed = (OptionValue){.present = true, .text = input.path, .folder = ""};
    inputs->files = pool_grow(pool, inputs->files, inputs->count, sizeof(InputFile));
    inputs->files[inputs->count] = input;
    return &inputs->files[inputs->count++];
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

static const char *without_dot(const char *path) {
    return starts_with(path, "./") ? path + 2 : path;
}

// Returns the bytes that take the place of the input's file in this frame, or NULL.
static const StandIn *stand_in_for(const InputFile *input, int frame) {
    const Source *const source = input->source;
    for (int i = 0; i < source->stand_in_count; i++) {
        const char *const written = input->value->text;
        if (strcmp(without_dot(source->stand_ins[i].name),
                   without_dot(input->typed->is_sequence ? path_expand(written, frame, NULL).text : written)) == 0) {
            return &source->stand_ins[i];
        }
    }
    return NULL;
}

static bool read_stand_in(const InputFile *input, const StandIn *stand_in, FileBytes *file, Error *error) {
    *file = (FileBytes){.path = input->path};
    if (!file_check_size(input->path, stand_in->size, input->option->format->most_bytes, error)) {
        return false;
    }
    *file = (FileBytes){input->path, pool_require(malloc(stand_in->size + 1)), .size = stand_in->size};
    *(char *)mempcpy(file->data, stand_in->data, stand_in->size) = '\0';
    return true;
}

static bool read_whole(const InputFile *input, int frame, FileBytes *file, Error *error) {
    if (input->extract) {
        *file = (FileBytes){input->path, pool_require(strdup(input->extract)), .size = strlen(input->extract)};
        return true;
    }
    const StandIn *const stand_in = stand_in_for(input, frame);
    if (stand_in) {
        return read_stand_in(input, stand_in, file, error);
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

bool input_read(const InputFile *input, int frame, FileBytes *file, Error *error) {
    const bool good = read_whole(input, frame, file, error);
    file->part = input->part;
    return good;
}

FILE *input_open(const InputFile *input, int frame) {
    const StandIn *const stand_in = stand_in_for(input, frame);
    if (stand_in) {
        return fmemopen((void *)stand_in->data, stand_in->size, "rb");
    }
    Pool pool = {0};
    FILE *const file = file_open_stream(input_path(&pool, input, frame));
    pool_free(&pool);
    return file;
}

bool inputs_digest(const Inputs *inputs, Error *error) {
    for (const InputFile *input = inputs->files; input < inputs->files + inputs->count; input++) {
        for (int frame = 0; frame < input->count; frame++) {
            const StandIn *const stand_in = stand_in_for(input, frame);
            input->own[frame] = stand_in ? stand_in->digest : input->own[frame];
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
