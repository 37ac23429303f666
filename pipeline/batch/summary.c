// What a sweep keeps in its own folder: summary.csv and its record.
#include "pipeline/batch/batch.h"
#include "pipeline/folder/draft.h"
#include "pipeline/folder/folder.h"
#include "stages/formats/csv.h"

// Adds the last row of a table to `row`, and its columns to `columns`.
static void read_last_row(const char *path, json_t *row, json_t *columns) {
    FILE *const file = fopen(path, "rbe");
    CsvRow head = {0};
    CsvRow last = {0};
    if (file && csv_read_row(file, &head)) {
        csv_seek_last_row(file);
        csv_read_row(file, &last);
    }
    for (int i = 0; i < MIN(head.count, last.count); i++) {
        json_object_set_new(columns, head.fields[i], json_null());
        json_object_set_new(row, head.fields[i], json_string(last.fields[i]));
    }
    csv_free(&head);
    csv_free(&last);
    if (file) {
        fclose(file);
    }
}

typedef struct {
    Batch *batch;
    json_t *jobs;    // For the record.
    json_t *results; // By job: a value for each column.
    json_t *columns; // The keys of an object, in the order in which they first came.
    int complete, failed;
} Summary;

// A job's record counts only if it is that of the job as it now stands.
static void add_job(Summary *summary, int number) {
    const Batch *const batch = summary->batch;
    const Member *const member = &batch->members[number];
    const Path folder = path_join(batch->folder, member->name);
    json_t *const record = record_read(folder.text, &(Error){0});
    const bool current = strcmp(record_text(record, "identity"), digest_text(member->identity).text) == 0 &&
                         record_count(record, "frames") == member->frames;
    const char *const status = current ? record_text(record, "status") : "waiting";
    const bool complete = strcmp(status, "complete") == 0;
    json_t *const results = pool_require(json_object());
    if (complete && record_path_is_inside(record_text(record, "summary"))) {
        read_last_row(path_join(folder.text, record_text(record, "summary")).text, results, summary->columns);
    }
    summary->complete += complete;
    summary->failed += strcmp(status, "failed") == 0;
    Pool pool = {0};
    const Combination combination = sweep_job(&batch->sweep, number);
    json_t *const values = pool_require(json_object());
    for (int i = 0; i < combination.count; i++) {
        json_object_set_new(values, combination.overrides[i].key,
                            json_string(tree_text(&pool, combination.overrides[i].value)));
    }
    pool_free(&pool);
    json_array_append_new(summary->jobs,
                          json_pack("{ssssso}", "folder", member->name, "status", status, "values", values));
    json_array_append_new(summary->results, results);
    json_decref(record);
}

// The heading, if there is no job.
static bool write_row(Sink *sink, const Summary *summary, const json_t *job, const json_t *results) {
    const Sweep *const sweep = &summary->batch->sweep;
    bool written = csv_write_field(sink, job ? record_text(job, "folder") : "folder", false);
    for (int i = 0; written && i < sweep->key_count; i++) {
        written = csv_write_field(
            sink, job ? record_text(json_object_get(job, "values"), sweep->keys[i]) : sweep->keys[i], false);
    }
    for (void *column = json_object_iter(summary->columns); written && column;
         column = json_object_iter_next(summary->columns, column)) {
        const char *const name = json_object_iter_key(column);
        written = csv_write_field(sink, job ? record_text(results, name) : name, false);
    }
    return written && sink_print(sink, "\n");
}

static bool write_table(Sink *sink, void *context) {
    const Summary *const summary = context;
    bool written = sink_print(sink, "job") && write_row(sink, summary, NULL, NULL);
    for (size_t i = 0; written && i < json_array_size(summary->jobs); i++) {
        written = sink_print(sink, "%zu", i) &&
                  write_row(sink, summary, json_array_get(summary->jobs, i), json_array_get(summary->results, i));
    }
    return written;
}

// NULL, with the error set, if the config cannot be recorded.
static json_t *batch_json(const Batch *batch, const char *status, const char *backend) {
    const Source *const source = batch->sweep.source;
    Config config;
    json_t *const resolved =
        config_outline(&config, source, batch->error) ? resolved_config(&config, batch->error) : NULL;
    config_free(&config);
    if (!resolved) {
        return NULL;
    }
    json_t *const record = record_new(status, backend, source, batch->folder);
    json_t *const keys = pool_require(json_array());
    for (int i = 0; i < batch->sweep.key_count; i++) {
        json_array_append_new(keys, json_string(batch->sweep.keys[i]));
    }
    json_object_set_new(resolved, "sweep", resolved_value(source->sweep, &(Error){0}));
    json_object_update_new(
        record, json_pack("{sssoso}", "identity", digest_text(batch->identity).text, "config", resolved, "keys", keys));
    return record;
}

bool batch_claim(Batch *batch, Shard shard, Error *warning) {
    if (!lock_take(&batch->lock, batch->folder, shard, batch->identity, batch->error)) {
        return false;
    }
    json_t *old = NULL;
    lock_records(&batch->lock);
    const bool good = record_claim(batch->folder, batch->folder_is_default ? batch->sweep.source->path : NULL, &old,
                                   warning, batch->error);
    unlock_records(&batch->lock);
    json_decref(old);
    return good;
}

bool batch_begin(Batch *batch, const char *backend, Error *error) {
    json_t *const record = batch_json(batch, "running", backend);
    lock_records(&batch->lock);
    const bool written = record && record_write(batch->folder, record, NULL, error);
    unlock_records(&batch->lock);
    json_decref(record);
    return written;
}

static bool write_summary(Summary *summary, json_t *record, const json_t *old) {
    const Batch *const batch = summary->batch;
    Draft dry = {.sink = {.error = batch->error}};
    const bool same = draft_open(&dry, NULL, NULL) && write_table(&dry.sink, summary) &&
                      digest_matches(path_join(batch->folder, SUMMARY_FILE).text, draft_digest(&dry));
    draft_discard(&dry);
    return (same || draft_write(batch->folder, SUMMARY_FILE, write_table, summary, batch->error)) &&
           (json_equal(record, old) || record_write(batch->folder, record, NULL, batch->error));
}

bool batch_summarize(Batch *batch, bool failed, const char *backend, double seconds) {
    Summary summary = {batch, pool_require(json_array()), pool_require(json_array()), pool_require(json_object()), 0,
                       0};
    lock_records(&batch->lock);
    for (int number = 0; number < batch->sweep.jobs; number++) {
        add_job(&summary, number);
    }
    const char *const status = failed || summary.failed                ? "failed"
                               : summary.complete == batch->sweep.jobs ? "complete"
                               : lock_has_company(&batch->lock)        ? "running"
                                                                       : "interrupted";
    json_t *const old = record_read(batch->folder, &(Error){0});
    json_t *const record = batch_json(batch, status, backend ? backend : record_text(old, "backend"));
    json_object_set_new(record, "timings",
                        backend ? json_pack("{sf}", "seconds", rint(1e6 * seconds) / 1e6)
                                : json_incref(json_object_get(old, "timings")));
    json_object_set_new(record, "jobs", summary.jobs);
    const bool written = record && write_summary(&summary, record, old);
    unlock_records(&batch->lock);
    json_decref(old);
    json_decref(record);
    json_decref(summary.results);
    json_decref(summary.columns);
    return written;
}
