// `gridloom verify`: a dry run of a stored config, whose digests are compared with the files on disk.
#include "pipeline/cli/commands.h"
#include "pipeline/cli/worker.h"
#include "pipeline/folder/draft.h"
#include "pipeline/record/stored.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Worker worker;
    int files, differing;
    Error *error;
} Audit;

// A film's frames cannot be had back, so it must be the file that the record says was made from the same frames.
static bool film_agrees(const Job *job, const Node *node, json_t *record, const char *path) {
    Ledger recorded;
    ledger_open(&recorded, job->ledger.plan, job->folder);
    recorded.frames = job->ledger.frames;
    record_fill_ledger(record, &recorded, true);
    const File *const file = ledger_find(&recorded, node, 0);
    const bool agrees = file && digest_equal(recorded.shelves[node->step].film, job->ledger.shelves[node->step].film) &&
                        digest_matches(path, file->digest);
    ledger_close(&recorded);
    return agrees;
}

static bool file_agrees(const Node *node, const File *file, const char *path) {
    if (!node->task.rereads) {
        return digest_matches(path, file->digest);
    }
    Draft dry = {.sink = {.error = &(Error){0}}};
    const bool agrees = draft_open(&dry, NULL, NULL) && node->stage->reread(path, &dry.sink) &&
                        digest_equal(draft_digest(&dry), file->digest);
    draft_discard(&dry);
    return agrees;
}

// With no record, the source is itself the one file.
static void compare(Audit *audit, const Job *job, json_t *record) {
    for (int i = 0; i < job->plan.count; i++) {
        const Node *const node = job->plan.order[i];
        const Files *const files = &job->ledger.shelves[i].kept;
        for (size_t j = 0; j < files->count && !interrupt_signal(); j++, audit->files++) {
            const Path path = record ? file_path(&job->ledger, node, &files->files[j])
                                     : path_join("", audit->worker.arguments->subject);
            if (!(node_is_film(node) ? film_agrees(job, node, record, path.text)
                                     : file_agrees(node, &files->files[j], path.text))) {
                fprintf(stderr, "%s %s\n", path.text, access(path.text, F_OK) == 0 ? "differs" : "is missing");
                audit->differing++;
            }
        }
    }
}

static bool verify_job(Audit *audit, const Source *source, json_t *record, const char *folder) {
    Job job;
    const bool good = job_open(&job, source, NULL, 0, NULL, audit->error);
    job.folder = job.ledger.folder = folder;
    const bool ran = good && job_assess(&job, &audit->worker.options) && worker_prepare(&audit->worker, &job) &&
                     worker_run(&audit->worker, &job);
    if (ran) {
        compare(audit, &job, record);
    }
    job_close(&job);
    return ran && check_signals(audit->error);
}

static bool verify_folder(Audit *audit, const char *folder, bool in_sweep);

static bool verify_sweep(Audit *audit, const json_t *record, const char *folder) {
    const json_t *const jobs = json_object_get(record, "jobs");
    bool good = jobs || FAIL(audit->error, STATUS_DIFFERENT, "the sweep in %s has not finished", folder);
    for (size_t i = 0; good && i < json_array_size(jobs); i++) {
        const char *const name = record_text(json_array_get(jobs, i), "folder");
        good = record_path_is_inside(name)
                   ? verify_folder(audit, path_join(folder, name).text, true)
                   : FAIL(audit->error, STATUS_MALFORMED, "the record in %s is damaged", folder);
    }
    return good;
}

static bool verify_folder(Audit *audit, const char *folder, bool in_sweep) {
    const Arguments *const arguments = audit->worker.arguments;
    json_t *const record = record_require(folder, audit->error);
    if (!record && in_sweep && audit->error->status == STATUS_MISSING) {
        fprintf(stderr, "%s is missing\n", folder);
        audit->files++;
        audit->differing++;
        return true;
    }
    Source source = {0};
    const bool good = record && (json_object_get(record, "keys") && !in_sweep
                                     ? verify_sweep(audit, record, folder)
                                     : source_from_record(&source, record, folder, arguments->overrides,
                                                          arguments->override_count, audit->error) &&
                                           verify_job(audit, &source, record, folder));
    source_free(&source);
    json_decref(record);
    return good;
}

static bool verify_picture(Audit *audit) {
    const Arguments *const arguments = audit->worker.arguments;
    Source source;
    const bool good =
        source_open(&source, arguments->subject, arguments->stands_for, arguments->overrides, arguments->override_count,
                    audit->error) &&
        (source.excerpt.output || FAIL(audit->error, STATUS_USAGE,
                                       "`verify` takes a PNG or an output folder, and %s is neither", source.path)) &&
        verify_job(audit, &source, NULL, source.path);
    source_free(&source);
    return good;
}

bool command_verify(const Arguments *arguments, Error *error) {
    Audit audit = {worker_new(arguments), .error = error};
    audit.worker.options = (RunOptions){.memory = arguments->memory, .dry = true, .timed = arguments->timings};
    workers_prepare();
    struct stat status;
    const bool is_folder = stat(arguments->subject, &status) == 0 && S_ISDIR(status.st_mode);
    const bool good = (is_folder ? verify_folder(&audit, arguments->subject, false) : verify_picture(&audit)) &&
                      (!audit.differing || FAIL(error, STATUS_DIFFERENT, "%d of %d files are not what the config gives",
                                                audit.differing, audit.files));
    if (good && arguments_are_chatty(arguments)) {
        fprintf(stderr, "Verified %d file%s on %s\n", audit.files, audit.files == 1 ? "" : "s",
                audit.worker.device.name);
    }
    worker_close(&audit.worker);
    return good;
}
