#include "pipeline/record/provenance.h"

#include "pipeline/config/pin.h"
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

// A file that a stage looks for by name gets that name from another input, so an override of any input counts.
static bool is_overridden(const Plan *plan, const InputFile *input) {
    bool found = source_overrides(plan->config->source, input->key);
    for (int i = 0; input->was_searched && i < plan->inputs.count; i++) {
        found |= source_overrides(plan->config->source, plan->inputs.files[i].key);
    }
    return found;
}

// A stored config must get the inputs that its outputs were made from, unless the user overrides them.
static bool check_stored(Plan *plan, const InputFile *input) {
    const Source *const source = plan->config->source;
    const Value *const stored = source->digests ? map_value(source->digests, input->key) : NULL;
    if (!source->digests || !plan_runs_stage(plan, input->stage) ||
        (stored && strcmp(stored->text, digest_text(input_digest(input, plan->frames)).text) == 0)) {
        return true;
    }
    Error complaint;
    error_set(&complaint, STATUS_MALFORMED, "%s is not the file that %s was made from", input->path, source->path);
    if (is_overridden(plan, input) || (input->was_searched && !stored)) {
        warnings_add(&plan->warnings, "%s", complaint.message);
        return true;
    }
    *plan->error = complaint;
    error_append(plan->error, "; name the right one with %s=FILE", input->key);
    value_blame(input->value, plan->error);
    return false;
}

static bool add_input(Provenance *provenance, const InputFile *input) {
    for (int frame = 0; !input->extract && frame < input->count; frame++) {
        Pool brief = {0};
        add_inode(provenance, input_path(&brief, input, frame));
        pool_free(&brief);
    }
    return check_stored(provenance->plan, input);
}

static bool add_draws(Provenance *provenance, int index) {
    Plan *const plan = provenance->plan;
    const StageConfig *const stage = &plan->config->stages[index];
    const Option *const table = stage->stage->options;
    bool good = true;
    for (int row = 0; good && table[row].name; row++) {
        const Curve *const curve = stage->options[row].curve;
        if ((curve && curve->draws) || stage->picks[row].picked) {
            const Pinning pinning = {&plan->pool, 0, table[row].type == OPTION_COMPLEX, plan_exact_bits(plan, index),
                                     plan->error};
            const Value *const drawn = curve ? pin_draws(&pinning, curve) : stage->values[row];
            good = drawn && json_object_set_new(provenance->drawn,
                                                pool_print(&plan->pool, "%s.%s", stage->name, table[row].name),
                                                resolved_value(drawn, plan->error)) == 0;
        }
    }
    return good;
}

bool provenance_open(Provenance *provenance, Plan *plan) {
    const Config *const config = plan->config;
    *provenance = (Provenance){
        .plan = plan, .config = resolved_config(config, plan->error), .drawn = pool_require(json_object())};
    if (!provenance->config || !inputs_digest(&plan->inputs, plan->error)) {
        return false;
    }
    plan_make_keys(plan);
    add_inode(provenance, config->source->path);
    bool good = true;
    for (int i = 0; good && i < plan->inputs.count; i++) {
        good = add_input(provenance, &plan->inputs.files[i]);
    }
    for (int i = 0; good && i < config->stage_count; i++) {
        good = add_draws(provenance, i);
    }
    qsort(provenance->inodes, (size_t)provenance->inode_count, sizeof(Inode), compare_inodes);
    return good;
}

void provenance_close(Provenance *provenance) {
    json_decref(provenance->config);
    json_decref(provenance->drawn);
}
