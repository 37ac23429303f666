#include "pipeline/record/provenance.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static int compare_inodes(const void *a, const void *b) {
    const Inode *const one = a;
    const Inode *const other = b;
    const int by_node = (one->node > other->node) - (one->node < other->node);
    return by_node ? by_node : (one->device > other->device) - (one->device < other->device);
}

static bool find_inode(const char *path, Inode *inode) {
    struct stat status = {0};
    const bool found = stat(path, &status) == 0;
    *inode = (Inode){status.st_dev, status.st_ino};
    return found;
}

static void add_inode(Provenance *provenance, const char *path) {
    provenance->inodes = pool_grow(&provenance->plan->pool, provenance->inodes, provenance->inode_count, sizeof(Inode));
    provenance->inode_count += find_inode(path, &provenance->inodes[provenance->inode_count]);
}

bool provenance_reads(const Provenance *provenance, const char *path) {
    Inode inode;
    return find_inode(path, &inode) &&
           bsearch(&inode, provenance->inodes, (size_t)provenance->inode_count, sizeof inode, compare_inodes);
}

Digest input_digest(const InputFile *input, int frames) {
    return input->digests[clamp_int(frames, 1, input->count) - 1];
}

// A stored config must get the inputs that it was made from, unless the user gives it others.
static bool check_stored(Plan *plan, const InputFile *input, const Value *value) {
    const Source *const source = plan->config->source;
    const Value *const stored = source->digests ? map_value(source->digests, input->key) : NULL;
    if (!source->digests ||
        (stored && strcmp(stored->text, digest_text(input_digest(input, plan->frames)).text) == 0)) {
        return true;
    }
    Error complaint;
    error_set(&complaint, STATUS_MALFORMED, "%s is not the file that %s was made from", input->path, source->path);
    if (source_overrides(source, input->key)) {
        plan_warn(plan, complaint.message);
        return true;
    }
    *plan->error = complaint;
    error_append(plan->error, "; name the right one with %s=FILE", input->key);
    value_blame(value, plan->error);
    return false;
}

static bool add_input(Provenance *provenance, const StageConfig *stage, int row) {
    Plan *const plan = provenance->plan;
    Pool *const pool = &plan->pool;
    const Option *const option = &stage->stage->options[row];
    const Value *const value = stage->values[row];
    const int count = option_names_sequence(option, value) ? plan->frames : 1;
    const InputFile input = {pool_print(pool, "%s.%s", stage->name, option->name),
                             option_file_name(pool, option, value), option_file(pool, option, value, -1),
                             pool_take(pool, (size_t)count * sizeof(Digest)), count};
    bool good = true;
    for (int frame = 0; good && frame < count; frame++) {
        Pool brief = {0};
        const char *const path = option_file(&brief, option, value, frame);
        Digest digest = {0};
        good = digest_file(path, UINT64_MAX, &digest) ||
               FAIL(plan->error, STATUS_MISSING, "cannot read %s: %s", path,
                    errno == ESPIPE ? "an input must be a regular file" : strerror(errno));
        input.digests[frame] = frame ? digest_join(input.digests[frame - 1], digest) : digest;
        add_inode(provenance, path);
        pool_free(&brief);
    }
    if (!good) {
        value_blame(value, plan->error);
        return false;
    }
    provenance->inputs = pool_grow(pool, provenance->inputs, provenance->input_count, sizeof input);
    provenance->inputs[provenance->input_count++] = input;
    return check_stored(plan, &input, value);
}

bool provenance_open(Provenance *provenance, Plan *plan) {
    const Config *const config = plan->config;
    *provenance = (Provenance){.plan = plan, .config = resolved_config(config, plan->error)};
    if (!provenance->config) {
        return false;
    }
    provenance->config_text = resolved_text(&plan->pool, provenance->config, 0);
    json_t *const endless = pool_require(json_copy(provenance->config));
    json_object_del(endless, "frames");
    const Excerpt excerpt = config->source->excerpt;
    const char *const text = pool_print(&plan->pool, "%s%s", resolved_text(&plan->pool, endless, JSON_SORT_KEYS),
                                        excerpt.output ? excerpt.output : "");
    provenance->config_digest = XXH3_128bits(text, strlen(text));
    json_decref(endless);

    add_inode(provenance, config->source->path);
    bool good = true;
    for (const StageConfig *stage = config->stages; stage < config->stages + config->stage_count; stage++) {
        for (int row = 0; good && stage->stage->options[row].name; row++) {
            good = !option_names_file(&stage->stage->options[row], stage->values[row]) ||
                   add_input(provenance, stage, row);
        }
    }
    qsort(provenance->inodes, (size_t)provenance->inode_count, sizeof(Inode), compare_inodes);
    return good;
}

void provenance_close(Provenance *provenance) {
    json_decref(provenance->config);
}

Digest provenance_identity(const Provenance *provenance, int frames) {
    const Plan *const plan = provenance->plan;
    bool stretches = false;
    for (int i = 0; i < plan->config->stage_count; i++) {
        stretches |= plan->stages[i]->timeline.stretches;
    }
    const Digest length = {.low64 = stretches ? (uint64_t)plan->config->settings.frames : 0};
    Digest identity = digest_join(provenance->config_digest, length);
    for (int i = 0; i < provenance->input_count; i++) {
        identity = digest_join(identity, input_digest(&provenance->inputs[i], frames));
    }
    return identity;
}

const Caption *provenance_captions(const Provenance *provenance, Pool *pool, const Node *output, int frame) {
    json_t *const inputs = pool_require(json_object());
    for (int i = 0; i < provenance->input_count; i++) {
        const InputFile *const input = &provenance->inputs[i];
        json_object_set_new(inputs, input->key, json_string(digest_text(input_digest(input, frame + 1)).text));
    }
    const Caption captions[] = {{CAPTION_PREFIX "format", pool_print(pool, "%d", CAPTION_FORMAT)},
                                {CAPTION_PREFIX "config", provenance->config_text},
                                {CAPTION_PREFIX "output", output->task.name},
                                {CAPTION_PREFIX "frame", pool_print(pool, "%d", frame)},
                                {CAPTION_PREFIX "inputs", resolved_text(pool, inputs, 0)},
                                {0}};
    json_decref(inputs);
    return memcpy(pool_take(pool, sizeof captions), captions, sizeof captions);
}
