#include "pipeline/record/captions.h"

#include "pipeline/config/pin.h"
#include "pipeline/plan/probes.h"

#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

// A stage with at most this many keyframes is stored whole. A caption below the deflating threshold is left as readable
// text.
enum { FEW_KEYS = 16, LEAST_DEFLATED = 512 };

static Caption caption_of(Pool *pool, const char *key, const char *text) {
    const size_t size = strlen(text);
    if (size >= LEAST_DEFLATED && size <= CAPTION_MOST_DEFLATED) {
        uLongf packed_size = compressBound(size);
        void *const packed = pool_take(pool, packed_size);
        if (compress(packed, &packed_size, (const Bytef *)text, size) != Z_OK) {
            out_of_memory();
        }
        return (Caption){key, packed, packed_size, true};
    }
    return (Caption){key, text, size, false};
}

// Leaves *extract NULL if it does not fit in `budget`.
static bool read_extract(const InputFile *input, size_t budget, json_t **extract, Error *error) {
    FileBytes file;
    const bool read = input_read(input, 0, &file, error);
    char *const text = pool_require(malloc(budget + 1));
    FILE *const stream = pool_require(fmemopen(text, budget + 1, "w"));
    errno = 0;
    const bool fits = read && input->option->format->extract(&file, stream) && fflush(stream) == 0 && !ferror(stream);
    const bool lacks_memory = read && !fits && errno == ENOMEM;
    *extract = fits ? json_stringn(text, (size_t)ftell(stream)) : NULL;
    fclose(stream);
    free(text);
    free(file.data);
    if (lacks_memory) {
        out_of_memory();
    }
    return read;
}

static bool gather_extracts(Captions *captions, Error *error) {
    const Inputs *const inputs = &captions->provenance->plan->inputs;
    json_t *const extracts = pool_require(json_object());
    size_t budget = CAPTION_MOST_DEFLATED;
    bool good = true;
    for (const InputFile *input = inputs->files; good && input < inputs->files + inputs->count; input++) {
        json_t *extract = NULL;
        good = !input->option->format->extract || read_extract(input, budget, &extract, error);
        json_t *const member = json_pack("{so}", input->key, extract);
        const size_t bytes = member ? json_dumpb(member, NULL, 0, 0) : SIZE_MAX;
        if (bytes <= budget) {
            json_object_update(extracts, member);
            budget -= bytes;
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
    captions->has_many_keys = pool_take(&captions->pool, (size_t)config->stage_count * sizeof(bool));
    captions->exact_bits = pool_take(&captions->pool, (size_t)config->stage_count * sizeof(int));
    bool varies = false;
    for (int i = 0; i < config->stage_count; i++) {
        for (int row = 0; row < MAX_OPTIONS; row++) {
            if (config->stages[i].values[row] && has_many_keys(config->stages[i].values[row])) {
                captions->has_many_keys[i] = varies = true;
            }
        }
        captions->exact_bits[i] = plan_exact_bits(plan, i);
        varies |= plan->stages[i]->probed != NULL;
    }
    if (!varies) {
        captions->config =
            caption_of(&captions->pool, CAPTION_PREFIX "config", resolved_text(&captions->pool, provenance->config, 0));
    }
    return gather_extracts(captions, error);
}

void captions_close(Captions *captions) {
    pool_free(&captions->pool);
}

typedef enum { USES_NOTHING, USES_THE_FRAME, USES_EARLIER_FRAMES } Use;

// Finds, by stage, which frames the output uses. A simulation and all that it reads are computed in earlier frames too.
static const Use *find_uses(Pool *pool, const Config *config, const StageConfig *output) {
    Use *const uses = pool_take(pool, (size_t)config->stage_count * sizeof *uses);
    uses[output - config->stages] = USES_THE_FRAME;
    for (const StageConfig *stage = output; stage > config->stages; stage--) {
        Use *const own = &uses[stage - config->stages];
        *own = *own && stage_is_simulation(stage->stage) ? USES_EARLIER_FRAMES : *own;
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            Use *const input = stage->inputs[slot].stage ? &uses[stage->inputs[slot].stage - config->stages] : own;
            *input = MAX(*input, *own);
        }
    }
    return uses;
}

// An option that is paced by another, as `center` is by `span`, depends on all keyframes of both, so neither may lose
// any.
static bool takes_part_in_pace(const Option *table, int row) {
    bool part = table[row].paced_by;
    for (const Option *option = table; option->name; option++) {
        part |= option->paced_by && strcmp(option->paced_by, table[row].name) == 0;
    }
    return part;
}

// Every animated option is fixed at this frame's value, so that the config is valid in the earlier frames too.
static bool pin_stage(Pinning pinning, Use use, StageConfig *stage) {
    const Option *const table = stage->stage->options;
    for (int row = 0; table[row].name; row++) {
        const Curve *const curve = stage->options[row].curve;
        if (!curve || !curve->is_animated || (use == USES_EARLIER_FRAMES && takes_part_in_pace(table, row))) {
            continue;
        }
        pinning.is_complex = table[row].type == OPTION_COMPLEX;
        stage->values[row] = (use == USES_EARLIER_FRAMES         ? pin_until
                              : table[row].type == OPTION_EXTENT ? pin_extent
                                                                 : pin_frame)(&pinning, curve);
        if (!stage->values[row]) {
            return false;
        }
    }
    return true;
}

static const char *config_at(const Captions *captions, Pool *pool, const Node *output, int frame, Error *error) {
    const Plan *const plan = captions->provenance->plan;
    const Use *const uses = find_uses(pool, plan->config, output->config);
    Config config = *plan->config;
    const size_t bytes = (size_t)config.stage_count * sizeof(StageConfig);
    config.stages = memcpy(pool_take(pool, bytes), config.stages, bytes);
    for (int i = 0; i < config.stage_count; i++) {
        // A probe samples the whole run, which one frame's config cannot repeat, so the config states the number found.
        if ((uses[i] != USES_NOTHING || plan->stages[i]->is_probe_quoted) && plan->stages[i]->probed) {
            config.stages[i].values[probed_row(config.stages[i].stage)] = plan->stages[i]->probed;
        }
        if (captions->has_many_keys[i] &&
            !pin_stage((Pinning){pool, frame, .exact_bits = captions->exact_bits[i], .error = error}, uses[i],
                       &config.stages[i])) {
            return NULL;
        }
    }
    json_t *const resolved = resolved_config(&config, error);
    const char *const text = resolved ? resolved_text(pool, resolved, 0) : NULL;
    json_decref(resolved);
    return text;
}

const Caption *captions_for(const Captions *captions, Pool *pool, const Node *output, int frame, Error *error) {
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
