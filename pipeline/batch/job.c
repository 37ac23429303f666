#include "pipeline/batch/job.h"

#include "pipeline/batch/table.h"
#include "pipeline/folder/folder.h"
#include "pipeline/record/stored.h"

#include <unistd.h>

bool job_open(Job *job, const Source *source, const Override *overrides, int override_count, const char *folder,
              Error *error) {
    *job = (Job){.reason = "nothing has been run here", .began = clock_seconds()};
    if (!config_load(&job->config, source, overrides, override_count, error) ||
        !plan_build(&job->plan, &job->config, error)) {
        return false;
    }
    job->folder = folder ? pool_print(&job->plan.pool, "%s", folder) : NULL;
    ledger_open(&job->ledger, &job->plan, job->folder);
    return (!folder || folder_check(&job->plan, folder)) && provenance_open(&job->provenance, &job->plan);
}

void job_close(Job *job) {
    lock_release(&job->lock);
    json_decref(job->record);
    ledger_close(&job->ledger);
    provenance_close(&job->provenance);
    plan_free(&job->plan);
    config_free(&job->config);
}

const Node *job_summary(const Job *job) {
    const Node *summary = NULL;
    for (int i = job->plan.count - 1; i >= 0; i--) {
        const Node *const node = job->plan.order[i];
        if (node_is_table(node) && node_writes_files(node) &&
            (!summary || node->stage->summarizes >= summary->stage->summarizes)) {
            summary = node;
        }
    }
    return summary;
}

// An identity holds within one format. A record of an older one gets the config and the identity that it would have
// today.
static void restate(json_t *record, const Job *job) {
    if (!record || record_count(record, "format") == RECORD_FORMAT) {
        return;
    }
    Error error = {0};
    Source source;
    Job stored = {0};
    if (source_from_record_on(&source, record, job->folder, &job->plan.inputs, &error) &&
        job_open(&stored, &source, NULL, 0, NULL, &error)) {
        json_object_set(record, "config", stored.provenance.config);
        json_object_set(record, "former_identity", json_object_get(record, "identity"));
        json_object_set_new(record, "identity",
                            json_string(digest_text(provenance_identity(&stored.provenance, stored.plan.frames)).text));
    }
    job_close(&stored);
    source_free(&source);
}

static bool is_continued_by(const json_t *record, const Job *job) {
    const Digest identity = provenance_identity(&job->provenance, record_count(record, "frames"));
    return strcmp(record_text(record, "identity"), digest_text(identity).text) == 0;
}

// Why the shard's files are not all there, or NULL.
static const char *find_gap(Job *job, Shard shard) {
    for (int i = 0; i < job->plan.count; i++) {
        const Node *const node = job->plan.order[i];
        const int frame = node_writes_files(node) ? ledger_first_missing(&job->ledger, node, shard) : -1;
        if (frame >= 0) {
            return pool_print(&job->plan.pool, "%s is missing, changed or not finished", output_path(node, frame).text);
        }
        if (node_stops_on_repeat(node) && job->report.frames < job->ledger.frames) {
            return "the last frame has not been reached";
        }
    }
    return NULL;
}

static const char *find_change(Job *job) {
    Pool *const pool = &job->plan.pool;
    for (int i = 0; i < job->plan.inputs.count; i++) {
        const InputFile *const input = &job->plan.inputs.files[i];
        const char *const old =
            record_text(json_object_get(json_object_get(job->record, "inputs"), input->key), "digest");
        if (old[0] && strcmp(old, digest_text(input_digest(input, record_count(job->record, "frames"))).text) != 0) {
            return pool_print(pool, "the input %s has changed", input->path);
        }
    }
    const char *const key = resolved_difference(pool, job->provenance.config, json_object_get(job->record, "config"));
    return key ? pool_print(pool, "`%s` has changed", key) : "`frames` has changed, and with it the frames before";
}

static const char *find_reason(Job *job) {
    for (int i = 0; i < job->plan.count; i++) {
        if (node_is_output(job->plan.order[i]) && !node_writes_files(job->plan.order[i])) {
            return "it writes to standard output";
        }
    }
    if (job->options.force) {
        return "it is forced";
    }
    if (!job->plan.has_outputs) {
        return "it has no output, so it runs to be timed";
    }
    return job->supersedes ? find_change(job) : find_gap(job, job->options.shard);
}

// How far the recorded run came, if that still counts.
static void recall_end(Job *job) {
    const int reached = record_count(job->record, "frames_done");
    job->report.frames = MIN(reached, job->plan.frames);
    if (record_count(job->record, "repeat_frames") > 0 && reached > 0 && reached <= job->plan.frames) {
        job->ledger.frames = reached;
        job->report.repeat_frames = record_count(job->record, "repeat_frames");
        job->report.repeat_step = (uint64_t)json_integer_value(json_object_get(job->record, "repeat_step"));
    }
}

static bool claim(Job *job) {
    Plan *const plan = &job->plan;
    const Digest work =
        digest_join(provenance_identity(&job->provenance, plan->frames), (Digest){.low64 = (uint64_t)plan->frames});
    if (!lock_take(&job->lock, job->folder, job->options.shard, work, plan->error)) {
        return false;
    }
    lock_records(&job->lock);
    const bool claimed = record_claim(job->folder, job->folder_is_default ? job->config.source->path : NULL,
                                      &job->record, &plan->warnings, plan->error);
    json_t *const journal = journal_read(job->folder);
    unlock_records(&job->lock);
    table_enter_in_record(job->record, job->folder);
    restate(job->record, job);
    job->supersedes = job->record && !is_continued_by(job->record, job);
    if (job->record && !job->supersedes) {
        recall_end(job);
        digest_parse(record_text(job->record, "former_identity"), &job->former_identity);
    }
    entries_fill_ledger(job->record, journal, &job->ledger, !job->supersedes);
    json_decref(journal);
    if (claimed && job->record) {
        json_object_del(job->record, "outputs");
        json_object_del(job->record, "earlier");
        ledger_audit(&job->ledger, job->options.shard, job->options.force);
        job->reason = find_reason(job);
    }
    return claimed;
}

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

static json_t *job_json(const Job *job, const char *status) {
    const Source *const source = job->config.source;
    const char *const backend = job->device ? device_backend_name(job->device) : record_text(job->record, "backend");
    const Node *const summary = job_summary(job);
    const bool repeated = job->report.repeat_frames > 0 && job->report.frames > 0;
    json_t *const record = record_new(status, backend, source, job->folder);
    json_object_update_new(
        record, json_pack("{sssisiso*so*ss*so*sOso*so}", "identity",
                          digest_text(provenance_identity(&job->provenance, job->plan.frames)).text, "frames",
                          job->plan.frames, "frames_done", job->report.frames, "repeat_step",
                          repeated ? json_integer((json_int_t)job->report.repeat_step) : NULL, "repeat_frames",
                          repeated ? json_integer(job->report.repeat_frames) : NULL, "summary",
                          summary ? node_output(summary)->path : NULL, "timings", timings_json(job), "config",
                          job->provenance.config, "only",
                          source->excerpt.output
                              ? json_pack("{sssi}", "output", source->excerpt.output, "frame", source->excerpt.frame)
                              : NULL,
                          "inputs", inputs_json(job)));
    json_object_set(record, "drawn", job->provenance.drawn);
    if (job->former_identity.low64) {
        json_object_set_new(record, "former_identity", json_string(digest_text(job->former_identity).text));
    }
    if (!job->device) {
        json_object_set(record, "version", json_object_get(job->record, "version"));
    }
    return record;
}

static void merge_other_shards(Job *job) {
    json_t *record = record_of_shards(&job->lock);
    record = record ? record : record_read(job->folder, &(Error){0});
    json_t *const journal = journal_read(job->folder);
    Ledger later;
    ledger_open(&later, &job->plan, job->folder);
    table_enter_in_record(record, job->folder);
    restate(record, job);
    entries_fill_ledger(record, journal, &later, is_continued_by(record, job));
    json_decref(journal);
    ledger_merge(&job->ledger, &later, job->options.shard);
    ledger_close(&later);
    json_decref(record);
}

// With no status, this run has done its part.
static bool save_record(Job *job, const char *status, Error *error) {
    lock_records(&job->lock);
    ledger_settle(&job->ledger);
    if (job->options.shard.count > 1) {
        merge_other_shards(job);
    }
    const bool complete = !status && !find_gap(job, (Shard){0});
    if (complete && !job->config.source->excerpt.output) {
        ledger_remove_earlier(&job->ledger, &job->provenance);
        entries_remove_summary(&job->ledger, &job->provenance);
    }
    const char *const unfinished = lock_has_company(&job->lock) ? "running" : "interrupted";
    json_t *const record = job_json(job, status ? status : complete ? "complete" : unfinished);
    // A record that would say the same stays as it is.
    const bool saved = (!job->device && json_equal(record, job->record)) ||
                       record_write(job->folder, &job->lock, record, &job->ledger, error);
    unlock_records(&job->lock);
    json_decref(record);
    return saved;
}

static bool keeps_record(const Job *job) {
    return !job->options.dry && (job->in_sweep || folder_is_needed(&job->plan));
}

bool job_assess(Job *job, const RunOptions *options) {
    job->options = *options;
    if (!keeps_record(job) || access(job->folder, F_OK) != 0) {
        return true;
    }
    return claim(job) && (job->reason || save_record(job, NULL, job->plan.error));
}

static bool on_checkpoint(void *context) {
    Job *const job = context;
    return !job->lock.held || save_record(job, "running", job->plan.error);
}

static bool on_start(void *context) {
    Job *const job = context;
    if (!keeps_record(job)) {
        return true;
    }
    if (!folder_make(&job->plan, job->folder) || (!job->lock.held && !claim(job))) {
        return false;
    }
    job->report = (RunReport){0};
    job->started = true;
    return (job->in_sweep && !job->record) || on_checkpoint(job);
}

bool job_run(Job *job, Device *device) {
    const Keeper keeper = {&job->provenance, &job->ledger, &job->lock,       on_start,
                           on_checkpoint,    job,          &job->supersedes, &job->former_identity};
    Error *const error = job->plan.error;
    job->device = device;
    if (!run_plan(&job->plan, device, &job->options, &keeper, &job->report)) {
        if (job->started) {
            save_record(job, error->status > STATUS_SIGNAL ? "interrupted" : "failed", &(Error){0});
        }
        return false;
    }
    job->ledger.frames = job->report.frames;
    ledger_settle(&job->ledger);
    return !job->started || save_record(job, NULL, error);
}

// The first frame from `frame` on that the output takes and the shard holds, or one past the end.
static int64_t next_taken(int64_t frame, int64_t every, int frames, Shard shard) {
    for (int tried = 0; frame < frames && !shard_holds(shard, (int)frame); tried++) {
        frame = tried < shard.count ? frame + every : frames;
    }
    return frame;
}

const char *job_files(Job *job, const Node *output, int frames, Shard shard) {
    if (output_is_piped(node_output(output))) {
        return "standard output";
    }
    const bool only_last = output->every == EVERY_LAST;
    const int64_t every = only_last || !path_varies(node_output(output)->path) ? frames : output->every;
    const int64_t first = next_taken(only_last ? frames - 1 : 0, every, frames, shard);
    if (first >= frames) {
        return NULL;
    }
    const int64_t stride = next_taken(first + every, every, frames, shard) - first;
    const int count = (int)((frames - 1 - first) / stride) + 1;
    const char *const start = pool_print(&job->plan.pool, "%s/%s", job->folder, output_path(output, (int)first).text);
    return count == 1 ? start
                      : pool_print(&job->plan.pool, "%s to %s (%d files)", start,
                                   output_path(output, (int)(first + (count - 1) * stride)).text, count);
}
