#include "pipeline/record/captions.h"

#include "pipeline/config/motion.h"
#include "pipeline/config/pin.h"

#include <stdlib.h>
#include <zlib.h>

// A stage with no longer list of keys is stored whole, and a shorter text is left readable.
enum { FEW_KEYS = 16, LEAST_DEFLATED = 512 };

static Caption caption_of(Pool *pool, const char *key, const char *text) {
    const size_t size = strlen(text);
    if (size >= LEAST_DEFLATED && size <= CAPTION_MOST_DEFLATED) {
        uLongf packed_size = compressBound(size);
        void *const packed = pool_take(pool, packed_size);
        if (compress(packed, &packed_size, (const Bytef *)text, size) == Z_OK) {
            return (Caption){key, packed, packed_size, true};
        }
    }
    return (Caption){key, text, size, false};
}

// Leaves *extract NULL if it does not fit in `room`.
static bool read_extract(const InputFile *input, size_t room, json_t **extract, Error *error) {
    FileBytes file;
    const bool read = input_read(input, 0, &file, error);
    char *const text = pool_require(malloc(room + 1));
    FILE *const stream = pool_require(fmemopen(text, room + 1, "w"));
    if (read && input->option->format->extract(&file, stream) && fflush(stream) == 0 && !ferror(stream)) {
        *extract = json_stringn(text, (size_t)ftell(stream));
    }
    fclose(stream);
    free(text);
    free(file.data);
    return read;
}

static bool gather_extracts(Captions *captions, Error *error) {
    const Inputs *const inputs = &captions->provenance->plan->inputs;
    json_t *const extracts = pool_require(json_object());
    size_t room = CAPTION_MOST_DEFLATED;
    bool good = true;
    for (const InputFile *input = inputs->files; good && input < inputs->files + inputs->count; input++) {
        json_t *extract = NULL;
        good = !input->option->format->extract || read_extract(input, room, &extract, error);
        json_t *const member = json_pack("{so}", input->key, extract);
        const size_t bytes = member ? json_dumpb(member, NULL, 0, 0) : SIZE_MAX;
        if (bytes <= room) {
            json_object_update(extracts, member);
            room -= bytes;
        }
        json_decref(member);
    }
    if (json_object_size(extracts) > 0) {
        captions->extracts =
            caption_of(&captions->pool, CAPTION_PREFIX "extracts", resolved_text(&captions->pool, extracts, 0));
    }
    json_decref(extracts);
    return good;
}

static bool has_many_keys(const Value *value) {
    bool many = value->kind == VALUE_MAP && value->count > FEW_KEYS;
    for (int i = 0; !many && i < value->count; i++) {
        many = has_many_keys(value->entries[i].value);
    }
    return many;
}

bool captions_open(Captions *captions, const Provenance *provenance, Error *error) {
    const Plan *const plan = provenance->plan;
    const Config *const config = plan->config;
    *captions = (Captions){.provenance = provenance};
    captions->timelines = pool_take(&captions->pool, (size_t)config->stage_count * sizeof(Timeline));
    captions->exact_bits = pool_take(&captions->pool, (size_t)config->stage_count * sizeof(int));
    bool varies = false;
    for (int i = 0; i < config->stage_count; i++) {
        for (int row = 0; row < MAX_OPTIONS; row++) {
            if (config->stages[i].values[row] && has_many_keys(config->stages[i].values[row])) {
                captions->timelines[i] = (Timeline){.pool = &captions->pool, .frames = (int)config->settings.frames};
                varies = true;
            }
        }
        captions->exact_bits[i] = plan_exact_bits(plan, i);
    }
    if (!varies) {
        captions->config =
            caption_of(&captions->pool, CAPTION_PREFIX "config", resolved_text(&captions->pool, provenance->config, 0));
    }
    return gather_extracts(captions, error);
}

void captions_close(Captions *captions) {
    for (int i = 0; captions->provenance && i < captions->provenance->plan->config->stage_count; i++) {
        timeline_free(&captions->timelines[i]);
    }
    pool_free(&captions->pool);
}

typedef enum { NEEDS_NOTHING, NEEDS_THE_FRAME, NEEDS_EARLIER_FRAMES } Need;

// By stage. What has state, and what leads to that, is computed in earlier frames too.
static const Need *find_needs(Pool *pool, const Config *config, const StageConfig *output) {
    Need *const needs = pool_take(pool, (size_t)config->stage_count * sizeof *needs);
    needs[output - config->stages] = NEEDS_THE_FRAME;
    for (const StageConfig *stage = output; stage > config->stages; stage--) {
        Need *const own = &needs[stage - config->stages];
        *own = *own && (stage->stage->advance || stage->stage->remembers) ? NEEDS_EARLIER_FRAMES : *own;
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            Need *const input = stage->inputs[slot] ? &needs[stage->inputs[slot] - config->stages] : own;
            *input = MAX(*input, *own);
        }
    }
    return needs;
}

// A pace is measured over all of the pacer's keys, so neither option can lose any.
static bool takes_part_in_pace(const Option *table, int row) {
    bool part = table[row].paced_by;
    for (const Option *option = table; option->name; option++) {
        part |= option->paced_by && strcmp(option->paced_by, table[row].name) == 0;
    }
    return part;
}

// Every option that moves is pinned, so that the frames before are as valid as this one.
static bool pin_stage(const Reading *reading, const Node *node, Need need, int exact_bits, StageConfig *pinned) {
    const Option *const table = node->stage->options;
    const Value *const *const values = node->config->values;
    bool good = options_read(reading, table, values, &(Rows){node->moving},
                             pool_take(reading->pool, node->stage->options_size));
    for (int row = 0; good && table[row].name; row++) {
        if (node->moving >> row & 1) {
            const Reading own = option_reading(reading, table, values, row);
            pinned->values[row] = need != NEEDS_EARLIER_FRAMES ? pin_frame(&own, &table[row], values[row], exact_bits)
                                  : takes_part_in_pace(table, row)
                                      ? values[row]
                                      : pin_until(reading->pool, values[row], reading->frame);
            good = pinned->values[row];
        }
    }
    return good;
}

static const char *config_at(Captions *captions, Pool *pool, const Node *output, int frame, Error *error) {
    const Plan *const plan = captions->provenance->plan;
    const Need *const needs = find_needs(pool, plan->config, output->config);
    Config config = *plan->config;
    const size_t bytes = (size_t)config.stage_count * sizeof(StageConfig);
    config.stages = memcpy(pool_take(pool, bytes), config.stages, bytes);
    for (int i = 0; i < config.stage_count; i++) {
        const Reading reading = {.pool = pool,
                                 .zoom = {1, 1},
                                 .timeline = &captions->timelines[i],
                                 .frame = frame,
                                 .stage_key = plan->stages[i]->task.random_key,
                                 .error = error};
        if (reading.timeline->pool &&
            !pin_stage(&reading, plan->stages[i], needs[i], captions->exact_bits[i], &config.stages[i])) {
            return NULL;
        }
    }
    json_t *const resolved = resolved_config(&config, error);
    const char *const text = resolved ? resolved_text(pool, resolved, 0) : NULL;
    json_decref(resolved);
    return text;
}

const Caption *captions_for(Captions *captions, Pool *pool, const Node *output, int frame, Error *error) {
    const char *const own = captions->config.key ? "" : config_at(captions, pool, output, frame, error);
    if (!own) {
        return NULL;
    }
    const Inputs *const inputs = &captions->provenance->plan->inputs;
    json_t *const digests = pool_require(json_object());
    for (const InputFile *input = inputs->files; input < inputs->files + inputs->count; input++) {
        json_object_set_new(digests, input->key, json_string(digest_text(input_digest(input, frame + 1)).text));
    }
    const Caption all[] = {caption_of(pool, CAPTION_PREFIX "format", pool_print(pool, "%d", CAPTION_FORMAT)),
                           captions->config.key ? captions->config : caption_of(pool, CAPTION_PREFIX "config", own),
                           caption_of(pool, CAPTION_PREFIX "output", output->task.name),
                           caption_of(pool, CAPTION_PREFIX "frame", pool_print(pool, "%d", frame)),
                           caption_of(pool, CAPTION_PREFIX "inputs", resolved_text(pool, digests, 0)),
                           captions->extracts,
                           {0}};
    json_decref(digests);
    return memcpy(pool_take(pool, sizeof all), all, sizeof all);
}
