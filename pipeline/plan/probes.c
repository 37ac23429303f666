#include "pipeline/plan/probes.h"

void prober_free(Prober *prober) {
    json_decref(prober->recalled);
    json_decref(prober->findings);
}

json_t *prober_findings(Prober *prober) {
    if (!prober) {
        return NULL;
    }
    Cleanup locked;
    unwind_lock(&locked, &prober->mutex);
    json_t *const findings = json_deep_copy(prober->findings);
    unwind_finish(&locked);
    return findings;
}

int probed_row(const Stage *stage) {
    int row = 0;
    while (stage->options[row].name && !stage->options[row].provisional) {
        row++;
    }
    return row;
}

typedef struct {
    int64_t number;      // Zero if no frame has needed the probe.
    const char *warning; // Optional.
} Finding;

static bool look_up(Prober *prober, const char *key, Pool *pool, Finding *finding) {
    Cleanup locked;
    unwind_lock(&locked, &prober->mutex);
    if (prober->recall) {
        prober->recalled = prober->recall(prober->folder);
        prober->recall = NULL;
    }
    const json_t *known = json_object_get(prober->findings, key);
    known = known ? known : json_object_get(prober->recalled, key);
    const json_t *const number = json_object_get(known, "number");
    const char *const warning = json_string_value(json_object_get(known, "warning"));
    const Finding found = {json_integer_value(number), warning ? pool_print(pool, "%s", warning) : NULL};
    const bool is_known = json_is_integer(number) && found.number >= 0 && found.number <= INT32_MAX;
    unwind_finish(&locked);
    *finding = is_known ? found : *finding;
    return is_known;
}

static void remember(Prober *prober, const char *key, Finding finding) {
    Cleanup locked;
    unwind_lock(&locked, &prober->mutex);
    prober->findings = prober->findings ? prober->findings : pool_require(json_object());
    json_object_set_new(prober->findings, key,
                        json_pack("{sIss*}", "number", (json_int_t)finding.number, "warning", finding.warning));
    unwind_finish(&locked);
}

// A probe samples all the config's frames, even if this plan computes only one.
static int frames_to_probe(const Node *node) {
    return node->animated || node->task.reads_frame ? (int)node->plan->config->settings.frames : 1;
}

// The key under which a finding is cached. It includes the stage's name, because the finding's warning does.
static DigestText key_of_probe(const Node *node) {
    const Plan *const plan = node->plan;
    const Size size = node_size(node);
    const int facts[] = {node->stage->version, size.width, size.height, frames_to_probe(node)};
    Digest key = digest_join(digest_join(digest_of_text(node->stage->name), digest_of_text(node->task.name)),
                             XXH3_128bits(facts, sizeof facts));
    key = digest_add(key, node->task.derived);
    for (int row = 0; node->stage->options[row].name; row++) {
        const Option *const option = &node->stage->options[row];
        key = digest_add(digest_join(key, digest_of_text(option->name)), node->config->values[row] != NULL);
        key = digest_join(key, option_digest(option, &node->config->options[row]));
    }
    for (const InputFile *input = plan->inputs.files; input < plan->inputs.files + plan->inputs.count; input++) {
        key = plan->stages[input->stage] == node ? digest_join(key, input_digest(input, plan->frames)) : key;
    }
    return digest_text(key);
}

static bool seek(Task *task, int frame) {
    return check_cancel(task->cancel, task->error) && node_seek(task->node, frame);
}

static bool on_progress(void *context, const Progress *progress) {
    const Plan *const plan = context;
    const Prober *const prober = plan->config->source->prober;
    if (prober && prober->on_progress) {
        prober->on_progress(prober->context, progress);
    }
    return check_cancel(prober ? prober->cancel : NULL, plan->error);
}

// The probe gets a spare node at scale 1, so that it cannot change the nodes that run.
bool plan_probe_above(Plan *plan, const Node *node, int64_t least, int64_t *number) {
    const Prober *const prober = plan->config->source->prober;
    const Node *const unscaled = plan->stages[node->config - plan->config->stages];
    Device host;
    device_open_cpu(&host, prober ? prober->threads : 0);
    Node *spare = NULL;
    bool good = node_new(plan, node->config, node->stage, unscaled->scale, &spare);
    memcpy(spare->task.inputs, unscaled->task.inputs, sizeof spare->task.inputs);
    memcpy(spare->task.outputs, unscaled->task.outputs, sizeof spare->task.outputs);
    spare->task.device = &host;
    spare->task.cancel = host.cancel = prober ? prober->cancel : NULL;
    Probe probe = {frames_to_probe(node), seek, least, 0};
    plan->hooks = (PlanHooks){.progress = on_progress, .context = plan};
    good = good && node_describe(spare) && node->stage->probe(&spare->task, &probe);
    plan->hooks = (PlanHooks){0};
    node_release(spare);
    *number = probe.number;
    return good;
}

// Recalls a cached finding or runs the probe. In either case the finding's warning is added to the plan.
static bool find(Plan *plan, const Node *node, Finding *finding) {
    Prober *const prober = plan->config->source->prober;
    Warnings *const warnings = &plan->warnings;
    if (!inputs_digest(&plan->inputs, plan->error)) {
        return false;
    }
    const DigestText key = key_of_probe(node);
    const int warned = warnings->count;
    if (prober && look_up(prober, key.text, &plan->pool, finding)) {
        if (finding->warning) {
            warnings_add(warnings, "%s", finding->warning);
        }
    } else if (plan_probe_above(plan, node, 0, &finding->number)) {
        finding->warning = warnings->count > warned ? warnings->texts[warned] : NULL;
    } else {
        return false;
    }
    if (prober) {
        remember(prober, key.text, *finding);
    }
    return true;
}

// Sets the probed option to `number` in the stage's nodes at every scale.
static bool settle(Plan *plan, int index, int64_t number) {
    Node *const first = plan->stages[index];
    const Option *const table = first->stage->options;
    const int row = probed_row(first->stage);
    first->probed =
        tree_scalar(&plan->pool, first->config->place->origin, pool_print(&plan->pool, "%lld", (long long)number));
    const OptionValue *const typed = options_read(&(OptionReader){.pool = &plan->pool, .error = plan->error},
                                                  (const Option[]){table[row], {0}}, &first->probed);
    if (!typed) {
        return false;
    }
    plan->options[index][row] = *typed;
    for (Node *node = first; node; node = node->next) {
        if (node_is_adapter(node)) {
            continue;
        }
        node->chosen[row] = number;
        if (!options_store(table, node->config->options, (Rows)1 << row, node->scale, 0, &plan->pool,
                           (void *)node->task.options, plan->error) ||
            !node_describe(node) || (node->scheduled && !node_check(node))) {
            return false;
        }
    }
    return true;
}

bool plan_probe(Plan *plan) {
    bool good = true;
    for (int i = 0; good && !plan->config->source->skips_probes && i < plan->config->stage_count; i++) {
        Finding finding = {0};
        good = !plan->stages[i]->task.wants_probe || !(plan_runs_stage(plan, i) || plan->stages[i]->is_probe_quoted) ||
               (find(plan, plan->stages[i], &finding) && (finding.number == 0 || settle(plan, i, finding.number)));
    }
    return good;
}
