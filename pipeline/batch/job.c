#include "pipeline/batch/job.h"

#include "pipeline/batch/job_record.h"
#include "pipeline/batch/table.h"
#include "pipeline/folder/folder.h"

#include <unistd.h>

bool job_open(Job *job, const Source *source, const Override *overrides, int override_count, const char *folder,
              Error *error) {
    *job = (Job){.reason = "nothing has been run here", .began = clock_seconds()};
    if (!config_load(&job->config, source, overrides, override_count, error) ||
        !plan_build(&job->plan, &job->config, error)) {
        return false;
    }
    job->folder = folder ? pool_print(&job->plan.pool, "%s", folder) : NULL;
    job->needs = pool_take(&job->plan.pool, (size_t)job->plan.count * sizeof(Need));
    store_open(&job->store, &job->plan, job->folder, &job->lock);
    return (!folder || folder_check(&job->plan, folder)) && provenance_open(&job->provenance, &job->plan);
}

void job_close(Job *job) {
    if (job->on_demand) {
        on_demand_end(job->on_demand);
    }
    lock_release(&job->lock);
    json_decref(job->record);
    store_close(&job->store);
    provenance_close(&job->provenance);
    plan_free(&job->plan);
    config_free(&job->config);
}

const Node *job_summary(const Job *job) {
    const Node *summary = NULL;
    for (int i = job->plan.count - 1; i >= 0; i--) {
        const Node *const node = job->plan.order[i];
        if (node_reads_rows(node) && node_writes_files(node) && !node->stage->has_no_summary &&
            (!summary || node->stage->finish || !summary->stage->finish)) {
            summary = node;
        }
    }
    return summary;
}

// Returns an output for which the shard still has work to do, or NULL.
static const Node *find_gap(Job *job, Shard shard) {
    for (int i = 0; i < job->plan.count; i++) {
        const Node *const node = job->plan.order[i];
        if (node_writes_files(node) && !range_is_empty(store_missing(&job->store, node, shard, 0))) {
            return node;
        }
    }
    return NULL;
}

// Why the job has to run. NULL if it is up to date.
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
    const Node *const gap = find_gap(job, job->options.shard);
    if (!gap) {
        return job->store.end_is_known ? NULL : "the last frame has not been reached";
    }
    const int frame = store_frame_of(&job->store, gap, store_missing(&job->store, gap, job->options.shard, 0).first);
    const char *const change = job_find_change(job, gap);
    return pool_print(&job->plan.pool,
                      change ? "%s is missing or out of date, because %s"
                             : "%s is missing, changed or not finished%.0s",
                      output_path(gap, frame).text, change ? change : "");
}

// If the folder's record is for the same monitors, reads the frame at which a monitor ended the run, or that no monitor
// ends the run within this job's frames.
static void recall_end(Job *job) {
    const json_t *const record = job->record;
    const int reached = record_count(record, "frames_done");
    json_t *const ending = json_object_get(record, "ending");
    if (job->options.force || reached == 0 ||
        strcmp(record_text(record, "stop_key"), job_stop_key(job, record_count(record, "frames")).text) != 0) {
        return;
    }
    job->store.end_is_known = ending || reached >= job->plan.frames;
    if (ending && reached <= job->plan.frames) {
        job->store.frames = reached;
        job->report.ending = store_own(&job->store, json_incref(ending));
    }
}

// Warns that the job cannot resume from a saved state. There is no warning if a forced run is about to repeat the same
// steps.
static void warn_of_displaced_state(Job *job, const Chunk *chunk) {
    const Node *const owner = store_owner_of(&job->store, chunk);
    const Need need = owner ? job->needs[owner->index] : (Need){0};
    if (owner && job->options.force && chunk->frames <= (uint64_t)need.last + 1) {
        return;
    }
    const Node *namesake = NULL;
    for (int i = 0; !owner && !namesake && i < job->plan.count; i++) {
        namesake = strcmp(job->plan.order[i]->task.name, chunk->name) == 0 ? job->plan.order[i] : NULL;
    }
    const char *const change = job_find_change(job, namesake);
    const char *const reason =
        owner    ? pool_print(&job->plan.pool, "it is past frame %d, which is needed%s%s",
                           job->options.force ? need.last : need.first, change ? " since " : "", change ? change : "")
        : change ? change
                 : "no stage that runs has its options and its start";
    warnings_add(&job->plan.warnings,
                 "the saved steps of `%s` cannot be used, because %s; they are kept in " OLD_STATE_FILE, chunk->name,
                 reason);
}

static bool plan_work(Job *job) {
    if (job->lock.held && !store_open_states(&job->store)) {
        return false;
    }
    needs_plan(&job->store, job->options.dry, job->needs, &job->report.ending);
    const StateFile *const current = &job->store.states[STATE_CURRENT];
    for (int i = 0; i < current->count; i++) {
        if (store_displaces(&job->store, &current->chunks[i])) {
            warn_of_displaced_state(job, &current->chunks[i]);
        }
    }
    return true;
}

// The caller holds lock_records.
static void fill_store(const Job *job, json_t *record, Store *store) {
    json_t *const journal = journal_read(job->folder);
    table_enter_in_record(record, job->folder);
    entries_fill_store(record, journal, store, false);
    json_decref(journal);
}

// Locks the folder, and fills the store with the finished work that the folder holds for this job.
static bool claim(Job *job) {
    Plan *const plan = &job->plan;
    Store *const store = &job->store;
    if (!lock_take(&job->lock, job->folder, job->options.shard, digest_add(plan_identity(plan), (uint64_t)plan->frames),
                   plan->error)) {
        return false;
    }
    lock_records(&job->lock);
    const bool claimed = record_claim(job->folder, job->folder_is_default ? job->config.source->path : NULL,
                                      &job->record, &plan->warnings, plan->error) &&
                         job_migrate_record(job, job->record, true);
    if (claimed) {
        recall_end(job);
        fill_store(job, job->record, store);
    }
    unlock_records(&job->lock);
    if (!claimed) {
        return false;
    }
    store_audit(store);
    for (int i = 0; !job->options.force && i < plan->count; i++) {
        if (store_joins(store, plan->order[i]) && store->holdings[i].files.count == 0) {
            store_find_parts(store, plan->order[i]);
        }
    }
    if (job->record) {
        json_object_del(job->record, "outputs");
        json_object_del(job->record, "earlier");
        job->reason = find_reason(job);
        job->report.has_ended = !job->reason;
        job->report.frames = job->reason ? 0 : store->frames;
    }
    return !job->reason || plan_work(job);
}

static void merge_other_shards(Job *job) {
    json_t *record = record_of_shards(&job->lock);
    record = record ? record : record_read(job->folder, &(Error){0});
    Store later;
    store_open(&later, &job->plan, job->folder, &job->lock);
    job_migrate_record(job, record, false);
    fill_store(job, record, &later);
    store_merge(&job->store, &later);
    store_close(&later);
    json_decref(record);
}

static bool join_files(Job *job, Error *error) {
    bool good = true;
    for (int i = 0; good && i < job->plan.count; i++) {
        Node *const node = job->plan.order[i];
        good = !store_joins(&job->store, node) ||
               (store_join(&job->store, node, journal_add, job->options.cancel, error) &&
                (job->options.shard.count > 1 || job->store.holdings[i].files.count > 0 ||
                 FAIL(error, STATUS_WRITE, "a piece of %s was removed during the run; run again",
                      node_output(node)->path)));
    }
    return good;
}

static const char *status_after(const Error *error) {
    return error->status > STATUS_SIGNAL ? "interrupted" : "failed";
}

// Writes run.json. A NULL `status` means that this run has finished its work, and the files whose parts are all there
// are then joined first.
static bool save_record(Job *job, const char *status, Error *error) {
    Store *const store = &job->store;
    lock_records(&job->lock);
    if (job->options.shard.count > 1) {
        merge_other_shards(job);
    }
    const bool joined = status || join_files(job, error);
    status = joined ? status : status_after(error);
    const bool complete = !status && !find_gap(job, (Shard){0});
    if (complete && !job->config.source->excerpt.output) {
        entries_retire(store, &job->provenance);
    }
    const char *const unfinished = lock_has_company(&job->lock) ? "running" : "interrupted";
    json_t *const record = job_json(job, status ? status : complete ? "complete" : unfinished);
    bool has_joined = false;
    for (int i = 0; i < job->plan.count; i++) {
        has_joined |= store->holdings[i].is_joined;
    }
    // A record that would say the same is not written again.
    const bool saved = (!job->device && !has_joined && json_equal(record, job->record)) ||
                       record_write(job->folder, &job->lock, record, store, joined ? error : &(Error){0});
    for (int i = 0; saved && i < job->plan.count; i++) {
        if (store->holdings[i].is_joined) {
            store_prune_parts(store, job->plan.order[i]);
        }
    }
    unlock_records(&job->lock);
    json_decref(record);
    return joined && saved;
}

static bool keeps_record(const Job *job) {
    return job->folder && !job->options.dry && (job->in_sweep || folder_is_needed(&job->plan));
}

bool job_assess(Job *job, const RunOptions *options) {
    job->options = *options;
    job->store.stream = options->stream;
    job->store.cache = options->cache;
    job->store.shard = options->shard;
    job->store.is_forced = options->force;
    if (!keeps_record(job) || access(job->folder, F_OK) != 0) {
        return plan_work(job);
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
    for (int i = 0; job->options.force && i < job->plan.count; i++) {
        if (store_joins(&job->store, job->plan.order[i])) {
            store_set_parts_aside(&job->store, job->plan.order[i]);
        }
    }
    job->started = true;
    return (job->in_sweep && !job->record) || on_checkpoint(job);
}

bool job_run(Job *job, Device *device) {
    job->owner = (RunOwner){&job->provenance, &job->store, job->needs, on_start, on_checkpoint, job};
    job->device = device;
    device->bytes_up = device->bytes_down = 0;
    if (job->config.source->selection.is_on_demand) {
        return on_demand_begin(&job->on_demand, &job->plan, device, &job->options, &job->owner, &job->report);
    }
    if (!run_plan(&job->plan, device, &job->options, &job->owner, &job->report)) {
        if (job->started) {
            save_record(job, status_after(job->plan.error), &(Error){0});
        }
        return false;
    }
    store_end(&job->store, job->report.frames);
    return !job->started || save_record(job, NULL, job->plan.error);
}
