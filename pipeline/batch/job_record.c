// Builds the JSON of a job's run.json, and finds what has changed since the folder's last run.
#include "pipeline/batch/job_record.h"

#include "pipeline/plan/probes.h"
#include "pipeline/record/stored.h"

static json_t *inputs_json(const Job *job) {
    json_t *const inputs = pool_require(json_object());
    for (int i = 0; i < job->plan.inputs.count; i++) {
        const InputFile *const input = &job->plan.inputs.files[i];
        json_t *const entry = pool_require(json_pack("{ssss}", "name", input->name, "digest",
                                                     digest_text(input_digest(input, job->plan.frames)).text));
        json_object_update_new(entry, input->extract ? json_pack("{ss}", "extract", input->extract)
                                                     : record_place(job->folder, input->path));
        json_object_set_new(inputs, input->key, entry);
    }
    return inputs;
}

static json_t *timings_json(const Job *job) {
    if (!job->device) {
        return json_incref(json_object_get(job->record, "timings"));
    }
    json_t *const stages = job->options.timed ? json_object() : NULL;
    for (int i = 0; stages && i < job->plan.count; i++) {
        const Node *const node = job->plan.order[i];
        json_object_set_new(stages, node->task.name,
                            json_real(node->seconds + json_real_value(json_object_get(stages, node->task.name))));
    }
    return json_pack("{sssfsfso*}", "device", job->device->name, "seconds",
                     rint(1e6 * (clock_seconds() - job->began)) / 1e6, "writing_seconds",
                     rint(1e6 * job->report.write_seconds) / 1e6, "stage_seconds", stages);
}

// Returns the value that each `auto` option has resolved to, by STAGE.OPTION. NULL if there are none.
static json_t *chosen_json(const Plan *plan) {
    json_t *chosen = NULL;
    Pool pool = {0};
    for (int i = 0; i < plan->count * MAX_OPTIONS; i++) {
        const Node *const node = plan->order[i / MAX_OPTIONS];
        const int row = i % MAX_OPTIONS;
        if (node->chosen_rows >> row & 1) {
            const char *const name = node_chosen_name(node, row);
            chosen = chosen ? chosen : pool_require(json_object());
            json_object_set_new(chosen, pool_print(&pool, "%s.%s", node->task.name, node->stage->options[row].name),
                                name ? json_string(name) : json_integer(node->chosen[row]));
        }
    }
    pool_free(&pool);
    return chosen;
}

static bool has_monitor(const Plan *plan) {
    bool found = false;
    for (int i = 0; i < plan->count; i++) {
        found |= node_is_monitor(plan->order[i]);
    }
    return found;
}

DigestText job_stop_key(const Job *job, int frames) {
    Digest key = {0};
    for (int i = 0; i < job->plan.count; i++) {
        key = node_is_monitor(job->plan.order[i]) ? digest_join(key, node_key(job->plan.order[i], frames)) : key;
    }
    return digest_text(key);
}

json_t *job_keys_json(const Job *job) {
    const Plan *const plan = &job->plan;
    return pool_require(json_pack("{sssoss*}", "identity", digest_text(plan_identity(plan)).text, "output_keys",
                                  entries_keys(plan), "stop_key",
                                  has_monitor(plan) ? job_stop_key(job, plan->frames).text : NULL));
}

// The facts of the monitor that has ended the run stand at the top level, and as `ending` for later runs to recall.
static json_t *ending_json(const RunReport *report) {
    json_t *const members = pool_require(json_object());
    if (report->ending && report->has_ended) {
        json_object_update(members, report->ending);
        json_object_del(members, "message");
        json_object_set(members, "ending", report->ending);
    }
    return members;
}

json_t *job_json(const Job *job, const char *status) {
    const Excerpt excerpt = job->config.source->excerpt;
    const char *const backend = job->device ? device_backend_name(job->device) : record_text(job->record, "backend");
    const Node *const summary = job_summary(job);

    json_t *const record = record_new(status, backend, job->config.source, job->folder);
    json_object_update_new(record, job_keys_json(job));
    json_object_update_new(record, json_pack("{sisi}", "frames", job->plan.frames, "frames_done", job->report.frames));
    json_object_update_new(record, ending_json(&job->report));
    json_object_update_new(
        record,
        json_pack("{ss*so*sOso*sosOso*}", "summary", summary ? node_output(summary)->path : NULL, "timings",
                  timings_json(job), "config", job->provenance.config, "only",
                  excerpt.output ? json_pack("{sssi}", "output", excerpt.output, "frame", excerpt.frame) : NULL,
                  "inputs", inputs_json(job), "drawn", job->provenance.drawn, "chosen", chosen_json(&job->plan)));
    // In a sweep, the sweep's own record holds the probes of all jobs.
    json_object_set_new(record, "probes", job->in_sweep ? NULL : prober_findings(job->config.source->prober));
    json_object_update_new(record, entries_facts(&job->store));
    if (!job->device) {
        json_object_set(record, "version", json_object_get(job->record, "version"));
    }
    return record;
}

static const char *find_changed_input(Job *job) {
    for (const InputFile *input = job->plan.inputs.files; input < job->plan.inputs.files + job->plan.inputs.count;
         input++) {
        const char *const old =
            record_text(json_object_get(json_object_get(job->record, "inputs"), input->key), "digest");
        if (old[0] && strcmp(old, digest_text(input_digest(input, record_count(job->record, "frames"))).text) != 0) {
            return pool_print(&job->plan.pool, "the input %s has changed", input->path);
        }
    }
    return NULL;
}

const char *job_find_change(Job *job, const Node *node) {
    Pool *const pool = &job->plan.pool;
    Source source = {0};
    Config before = {0};
    const bool is_known = job->record &&
                          source_from_record_on(&source, job->record, job->folder, &(Inputs){0}, &(Error){0}) &&
                          config_load(&before, &source, NULL, 0, &(Error){0});
    const bool is_of_frames = is_known && before.settings.frames != job->config.settings.frames;
    // The old config is read again with today's `frames`, so that animated options differ only where their text does.
    bool comparable = is_known;
    for (int i = 0; comparable && is_of_frames && i < before.stage_count; i++) {
        before.stages[i].run.frames = (int)job->config.settings.frames;
        comparable = config_read_options(&before, &before.stages[i], &(Error){0});
    }
    const char *const key = comparable ? config_difference(pool, &job->config, &before, node ? node->task.name : NULL,
                                                           !node || node_is_output(node))
                                       : NULL;
    config_free(&before);
    source_free(&source);
    const char *const input = find_changed_input(job);
    if (input && (!key || !node)) {
        return input;
    }
    return key ? pool_print(pool, "`%s` has changed", key) : is_of_frames ? "`frames` has changed" : NULL;
}
