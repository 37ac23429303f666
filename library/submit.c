// `gridloom submit`: copies the config to the output folder, and submits a Slurm array with one task for each shard.
#include "library/call.h"
#include "library/slurm.h"
#include "pipeline/base/text.h"
#include "pipeline/batch/batch.h"
#include "pipeline/batch/resources.h"
#include "pipeline/folder/folder.h"
#include "pipeline/folder/temp_file.h"
#include "stages/program.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

// The resources to request from Slurm. `cores` and `bytes` are for each task.
typedef struct {
    int tasks, cores;
    size_t bytes;
} Request;

static const GridloomSubmission *submission_of(const Call *call) {
    return call->arguments;
}

static const RuntimeOptions *options_of(const Call *call) {
    return &call->runtime->core.options;
}

// `units` is the number of jobs, frames or replicas that the tasks share.
static Request request_for(const Call *call, const Resources *resources, int units, bool side_by_side) {
    const int limit = slurm_array_limit();
    const int tasks = MIN(MIN(submission_of(call)->tasks, units), limit);
    const int own_jobs = side_by_side ? divide_up(units, tasks) : 1;
    const int cores =
        options_of(call)->threads ? options_of(call)->threads : MAX(resources->cores, MIN(own_jobs, (int)MOST_CORES));
    // If the user has requested cores from sbatch, there may be more than `cores`, so allow memory for more jobs.
    const int at_once =
        slurm_states_cores(submission_of(call)->sbatch_options) ? MIN(own_jobs, 8 * MOST_CORES) : MIN(own_jobs, cores);
    return (Request){tasks, cores, resources_memory(resources, at_once, options_of(call)->backend != BACKEND_CUDA)};
}

static bool check_sweep(const Call *call, Source *source, const char *folder, Request *request, Error *error) {
    Batch batch;
    Resources resources = {0};
    bool good = batch_open(&batch, source, folder, options_of(call)->run.memory, options_of(call)->run.shard, error);
    for (int number = 0; good && number < batch.sweep.jobs; number++) {
        Job job;
        good = batch_open_job(&batch, number, &job, error) &&
               resources_add(&resources, &job.plan, options_of(call)->run.memory);
        job_close(&job);
    }
    if (good) {
        events_warn(call->runtime, &batch.unread, NULL);
        *request = request_for(call, &resources, batch.sweep.jobs, batch.most_bytes <= SMALL_JOB_BYTES);
    }
    batch_close(&batch);
    return good;
}

static bool check_job(const Call *call, Source *source, const char *folder, Request *request, Error *error) {
    Job job;
    Resources resources = {0};
    bool good = job_open(&job, source, NULL, 0, folder, error) && run_prepare(&job.plan, 1, NULL) &&
                resources_add(&resources, &job.plan, options_of(call)->run.memory);
    if (good && !store_check_shards(&job.store, submission_of(call)->tasks)) {
        error_append(error, "; submit it with --tasks 1");
        good = false;
    }
    if (good) {
        listener_tell_unread(&options_of(call)->listener, &job.plan);
        uint64_t units = source->excerpt.output ? 1 : (uint64_t)job.plan.frames;
        for (int i = 0; i < job.plan.count; i++) {
            const Node *const node = job.plan.order[i];
            units = MAX(units, store_is_every_shards(&job.store, node, (Shard){0, 2}) ? 0 : node->task.units);
        }
        *request = request_for(call, &resources, (int)MIN(units, (uint64_t)INT32_MAX), false);
    }
    job_close(&job);
    return good;
}

static bool check(const Call *call, Source *source, const char *folder, Request *request, Error *error) {
    if (options_of(call)->run.shard.count > 0) {
        return FAIL(error, STATUS_USAGE, "`submit` makes the shards itself: give --tasks, and no --shard");
    }
    bool good = (source->sweep ? check_sweep : check_job)(call, source, folder, request, error);
    json_t *const record = good && !call->out ? record_read(folder, &(Error){0}) : NULL;
    good = good && (!record || record_check_owner(record, folder, source->path, error));
    json_decref(record);
    return good;
}

static bool copy_file(Sink *sink, void *path) {
    FILE *const file = fopen(path, "rbe");
    const bool good = file ? sink_copy(sink, file, UINT64_MAX) : file_fail(path, sink->error);
    if (file) {
        fclose(file);
    }
    return good;
}

// Copies the config under a name made from its digest, so that a later submission cannot overwrite the copy.
static const char *freeze(Source *source, const char *file, const char *folder, Error *error) {
    Digest digest;
    if (!digest_file(file, UINT64_MAX, &digest)) {
        error_set(error, status_of_errno(STATUS_MISSING), "cannot read %s again: %s", file, strerror(errno));
        return NULL;
    }
    const char *const name = pool_print(&source->pool, "slurm/config-%.16s.%s", digest_text(digest).text,
                                        source->excerpt.output ? "png" : "yaml");
    return temp_file_write(folder, name, copy_file, (void *)file, error)
               ? pool_print(&source->pool, "%s", path_join(folder, name).text)
               : NULL;
}

static void put_flags(FILE *script, const Call *call, int tasks) {
    static const char *const backends[] = {"auto", "cuda", "cpu"};
    fprintf(script, " --shard \"$SLURM_ARRAY_TASK_ID/%d\" --backend %s --device %d --checkpoint %g", tasks,
            backends[options_of(call)->backend], options_of(call)->device,
            MIN(options_of(call)->run.checkpoint_seconds, 1e9));
    if (options_of(call)->threads) {
        fprintf(script, " --threads %d", options_of(call)->threads);
    }
    if (options_of(call)->run.memory) {
        fprintf(script, " --memory %zu", options_of(call)->run.memory);
    }
    fputs(call->runtime->is_verbose ? " --verbose" : "", script);
    // --force applies only to the first attempt, so that a requeued task resumes from its saved state.
    if (options_of(call)->run.force) {
        fprintf(script, " $([ \"${SLURM_RESTART_COUNT:-0}\" = 0 ] && echo %s)",
                options_of(call)->run.timed ? "--timings" : "--force");
    }
}

// The script uses `exec`, so that Slurm's signal reaches gridloom and not a shell.
static bool write_script(FILE *script, const Call *call, Source *source, const char *frozen, const char *folder,
                         int tasks) {
    Path here;
    if (!getcwd(here.text, sizeof here.text)) {
        return false;
    }
    fputs("#!/bin/sh\ncd", script);
    shell_put_word(script, here.text);
    fputs(" || exit\nexec", script);
    const char *const words[] = {submission_of(call)->program, "run", "--as", source->path, "--out", folder};
    for (int i = 0; i < COUNT(words); i++) {
        shell_put_word(script, words[i]);
    }
    put_flags(script, call, tasks);
    fputs(" --", script);
    shell_put_word(script, frozen);
    for (int i = 0; i < source->override_count; i++) {
        shell_put_word(script, pool_print(&source->pool, "%s=%s", source->overrides[i].key, source->overrides[i].text));
    }
    fputc('\n', script);
    return fflush(script) == 0 && fseek(script, 0, SEEK_SET) == 0;
}

// Slurm expands % in a log's path, so % is escaped. A backslash disables all expansion, so such a folder gets no logs.
static const char *log_option(Pool *pool, const char *folder) {
    char *const escaped = pool_take(pool, 2 * strlen(folder) + 1);
    for (char *to = escaped; *folder; folder++) {
        to = mempcpy(to, *folder == '%' ? "%%" : folder, *folder == '%' ? 2 : 1);
    }
    return strchr(escaped, '\\') ? "--output=slurm-%A_%a.out"
                                 : pool_print(pool, "--output=%s/slurm/%%A_%%a.out", escaped);
}

// The user's options come last, so that they override gridloom's.
static bool call_sbatch(const Call *call, Request request, Pool *pool, const char *folder, int script, Error *error) {
    const char *const *const passed_on = submission_of(call)->sbatch_options;
    const char *const ours[] = {
        "sbatch",
        "--job-name=gridloom",
        "--requeue",
        "--open-mode=append",
        log_option(pool, folder),
        slurm_states_cores(passed_on) ? NULL : pool_print(pool, "--cpus-per-task=%d", request.cores),
        slurm_states_memory(passed_on) ? NULL : pool_print(pool, "--mem=%zuM", (request.bytes >> 20) + 1),
        pool_print(pool, "--array=0-%d", request.tasks - 1)};
    const char **const words = pool_take(pool, sizeof ours + (size_t)(list_length(passed_on) + 1) * sizeof *words);
    int count = 0;
    for (int i = 0; i < COUNT(ours); i++) {
        words[count] = ours[i];
        count += ours[i] != NULL;
    }
    for (int i = 0; i < list_length(passed_on); i++) {
        words[count + i] = passed_on[i];
    }
    const pid_t process = program_start(words, (const int[]){script, -1, -1, -1, -1, -1}, error);
    int status = 0;
    return process > 0 && ((waitpid(process, &status, 0) == process && status == 0) ||
                           FAIL(error, STATUS_UNAVAILABLE, "sbatch did not take the job"));
}

static bool submit(Call *call) {
    Source *const source = &call->source;
    Error *const error = call->error;
    if (!call->config->file || submission_of(call)->tasks < 1) {
        return FAIL(error, STATUS_USAGE, "`submit` needs a config's file, and at least one task");
    }
    if (!call_open_source(call)) {
        return false;
    }
    const char *const folder = call_folder(call);
    Request request = {0};
    if (!check(call, source, folder, &request, error) ||
        !program_is_installed("sbatch", "submits jobs to Slurm", error)) {
        return false;
    }
    const char *const frozen = freeze(source, call->config->file, folder, error);
    FILE *const script = frozen ? tmpfile() : NULL;
    const bool good =
        frozen &&
        ((script && write_script(script, call, source, frozen, folder, request.tasks)) ||
         FAIL(error, status_of_errno(STATUS_WRITE), "cannot write the script for sbatch: %s", strerror(errno))) &&
        call_sbatch(call, request, &source->pool, folder, fileno(script), error);
    if (script) {
        fclose(script);
    }
    return good;
}

bool gridloom_submit(GridloomRuntime *runtime, const GridloomConfig *config, const char *out,
                     const GridloomSubmission *submission, GridloomError *error) {
    return call_run(&(Call){runtime, config, out, .arguments = submission}, submit, error);
}
