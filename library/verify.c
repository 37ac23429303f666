// `gridloom verify`: recomputes a stored config without writing, and compares the digests with the files on disk.
#include "library/call.h"
#include "pipeline/batch/batch.h"
#include "pipeline/batch/table.h"
#include "pipeline/folder/folder.h"
#include "pipeline/folder/temp_file.h"
#include "pipeline/record/stored.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    GridloomRuntime *runtime;
    const GridloomConfig *config;
    const char *device; // The name of the device that the latest job ran on.
    int files, differing;
    Error *error;
} Audit;

// Whether the file has the digest that the record lists. A film's recorded frames must also match the fresh frames.
static bool is_as_recorded(const Store *recorded, const Node *node, const Item *fresh, const char *path) {
    const Item *const entry = items_find(store_files(recorded, node), fresh->range.first);
    return entry &&
           (!node_is_film(node) || digest_equal(entry->frames_digest, fresh->frames_digest) ||
            digest_equal(entry->frames_digest, fresh->digest)) &&
           digest_matches(path, entry->digest);
}

// A film is lossy, so only its record can be compared. A table may hold an older version's estimates, and a picture
// another library's colour profile. Such a file must match the record, and have the same content as the fresh one.
static bool output_agrees(const Store *recorded, const Node *node, const Item *fresh, const char *path) {
    bool (*const has_content)(const Task *, const char *, Digest) = node->stage->has_content;
    if (node_is_film(node)) {
        return is_as_recorded(recorded, node, fresh, path);
    }
    if (node->task.layout.is_verified_by_content) {
        return has_content(&node->task, path, fresh->digest);
    }
    return digest_matches(path, fresh->digest) || (has_content && is_as_recorded(recorded, node, fresh, path) &&
                                                   has_content(&node->task, path, fresh->digest));
}

static void count_file(Audit *audit, const char *path, bool agrees, const char *fault) {
    audit->files++;
    audit->differing += !agrees;
    if (!agrees) {
        events_tell(audit->runtime, GRIDLOOM_EVENT_FAILURE, "%s %s", path,
                    access(path, F_OK) == 0 ? fault : "is missing");
    }
}

// Compares a job's fresh digests with its files. If `record` is NULL, the only file is the PNG that is being verified.
static void compare(Audit *audit, Job *job, const json_t *record) {
    Store recorded;
    store_open(&recorded, &job->plan, job->folder, &job->lock);
    recorded.frames = job->store.frames;
    recorded.end_is_known = true;
    if (record) {
        entries_fill_store(record, NULL, &recorded, true);
    }
    for (int i = 0; i < job->plan.count; i++) {
        const Node *const node = job->plan.order[i];
        const Items *const files = store_files(&job->store, node);
        for (size_t j = 0; j < files->count && !cancel_signal(&audit->runtime->cancel); j++) {
            const Path path =
                record ? store_path(&job->store, node, &files->all[j]) : path_join("", audit->config->file);
            errno = 0;
            const bool agrees = output_agrees(&recorded, node, &files->all[j], path.text);
            // A file that could not be read for lack of memory must not be reported as different.
            if (!agrees && errno == ENOMEM) {
                out_of_memory();
            }
            count_file(audit, path.text, agrees, "differs");
        }
    }
    store_close(&recorded);
}

// Maps each film's path to its `cuts`: the frames, other than multiples of SEGMENT_FRAMES, at which a segment ended.
// `record` may be NULL.
static json_t *cuts_of(const json_t *record) {
    json_t *const cuts = pool_require(json_object());
    const json_t *const outputs = json_object_get(record, "outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const json_t *const entry = json_array_get(outputs, i);
        json_object_set(cuts, record_text(entry, "path"), json_object_get(entry, "cuts"));
    }
    return cuts;
}

static bool verify_job(Audit *audit, const Source *source, json_t *record, const char *folder) {
    Job job;
    const bool good = job_open(&job, source, NULL, 0, NULL, audit->error);
    json_t *const cuts = cuts_of(record);
    job.folder = job.store.folder = folder;
    audit->runtime->core.options.run.cuts = cuts;
    const bool ran = good && runtime_run_job(&audit->runtime->core, &job);
    if (ran) {
        audit->device = job.device->name;
        compare(audit, &job, record);
    }
    json_decref(cuts);
    job_close(&job);
    return ran && check_cancel(&audit->runtime->cancel, audit->error);
}

static bool verify_record(Audit *audit, json_t *record, const char *folder) {
    const GridloomSettings overrides = audit->config->overrides;
    Source source;
    const bool good = source_from_record(&source, record, folder, overrides, list_length(overrides), audit->error) &&
                      verify_job(audit, &source, record, folder);
    source_free(&source);
    return good;
}

// Verifies one job of a sweep, whose entry in the sweep's record is `job`. Adds the job's identity to *identity.
static bool verify_member(Audit *audit, const json_t *job, const char *folder, Digest *identity) {
    Error fault = {0};
    json_t *const record = record_require(folder, &fault);
    if (fault.status == STATUS_MALFORMED) {
        *audit->error = fault;
        return false;
    }
    Digest own = {0};
    digest_parse(record_text(record, "identity"), &own);
    *identity = batch_identity_with(*identity, own, record_count(record, "frames"));
    const bool complete =
        strcmp(record_text(job, "status"), "complete") == 0 && strcmp(record_text(record, "status"), "complete") == 0;
    const bool is_its_own =
        !json_object_get(job, "identity") || strcmp(record_text(job, "identity"), digest_text(own).text) == 0;
    if (!complete || !is_its_own) {
        count_file(audit, folder, false, complete ? "holds the results of another job" : "has not finished");
    }
    const bool good = !complete || !is_its_own || verify_record(audit, record, folder);
    json_decref(record);
    return good;
}

static bool verify_sweep(Audit *audit, const json_t *record, const char *folder) {
    const json_t *const jobs = json_object_get(record, "jobs");
    bool good = jobs || FAIL(audit->error, STATUS_DIFFERENT, "the sweep in %s has not finished", folder);
    Digest identity = {0};
    for (size_t i = 0; good && i < json_array_size(jobs); i++) {
        const json_t *const job = json_array_get(jobs, i);
        const char *const name = record_text(job, "folder");
        good = record_path_is_inside(name)
                   ? verify_member(audit, job, path_join(folder, name).text, &identity)
                   : FAIL(audit->error, STATUS_MALFORMED, "the record in %s is damaged", folder);
    }
    if (!good) {
        return false;
    }
    if (!audit->differing && strcmp(record_text(record, "identity"), digest_text(identity).text) != 0) {
        return FAIL(audit->error, STATUS_DIFFERENT, "the jobs in %s are not those of its sweep", folder);
    }
    const Path summary = path_join(folder, SUMMARY_FILE);
    count_file(audit, summary.text, digest_matches(summary.text, table_digest_afresh(record, folder)), "differs");
    return true;
}

static bool verify_folder(Audit *audit, const char *folder) {
    json_t *const record = record_require(folder, audit->error);
    const bool good = record && (json_object_get(record, "keys") ? verify_sweep(audit, record, folder)
                                                                 : verify_record(audit, record, folder));
    json_decref(record);
    return good;
}

static bool verify_picture(Audit *audit, Call *call) {
    const Source *const source = &call->source;
    return call_open_source(call) &&
           (source->excerpt.output ||
            FAIL(audit->error, STATUS_USAGE, "`verify` takes a PNG or an output folder, and %s is neither",
                 source->path)) &&
           verify_job(audit, source, NULL, source->path);
}

static bool verify(Call *call) {
    GridloomRuntime *const runtime = call->runtime;
    const RunOptions *const run = &runtime->run;
    const char *const file = call->config->file;
    runtime->core.options.run = (RunOptions){.memory = run->memory,
                                             .dry = true,
                                             .timed = run->timed,
                                             .cancel = run->cancel,
                                             .on_progress = run->on_progress,
                                             .on_warning = run->on_warning,
                                             .context = run->context};
    Audit audit = {runtime, call->config, .device = "no device", .error = call->error};
    struct stat status;
    const bool is_folder = file && stat(file, &status) == 0 && S_ISDIR(status.st_mode);
    if (!(is_folder ? verify_folder(&audit, file) : verify_picture(&audit, call))) {
        return false;
    }
    if (audit.differing > 0) {
        return FAIL(call->error, STATUS_DIFFERENT, "%d of %d files are not what the config gives", audit.differing,
                    audit.files);
    }
    events_tell(runtime, GRIDLOOM_EVENT_SUMMARY, "Verified %d file%s on %s", audit.files, audit.files == 1 ? "" : "s",
                audit.device);
    return true;
}

bool gridloom_verify(GridloomRuntime *runtime, const GridloomConfig *config, GridloomError *error) {
    return call_run(&(Call){runtime, .config = config}, verify, error);
}
