// `gridloom run` for a single job.
#include "pipeline/cli/commands.h"
#include "pipeline/cli/worker.h"
#include "pipeline/text.h"

#include <inttypes.h>

static void print_outcome(Job *job) {
    const RunReport *const report = &job->report;
    if (report->first_frame > 0) {
        fprintf(stderr, "Went on from frame %d\n", report->first_frame);
    }
    if (report->repeat_frames > 0) {
        fprintf(stderr, "Stopped at step %" PRIu64 ": the lattice is as it was %d frame%s before\n",
                report->repeat_step, report->repeat_frames, report->repeat_frames == 1 ? "" : "s");
    }
    for (int i = 0; i < job->plan.count; i++) {
        const Node *const node = job->plan.order[i];
        const char *const files =
            node_is_output(node) ? job_files(job, node, job->ledger.frames, job->options.shard) : NULL;
        if (files) {
            fprintf(stderr, "%s %s\n", job->device ? "Wrote" : "Up to date:", files);
        }
    }
    if (job->device) {
        fprintf(stderr, "Done in %s on %s\n", seconds_text(clock_seconds() - job->began).text, job->device->name);
    }
}

bool command_run(const Arguments *arguments, Source *source, const char *folder, Error *error) {
    Worker worker = worker_new(arguments);
    Job job;
    bool good = job_open(&job, source, NULL, 0, folder, error) && run_check_shards(&job.plan, arguments->shard.count);
    job.folder_is_default = !arguments->out;
    if (good) {
        print_unread(arguments, &job.plan);
    }
    good = good && job_assess(&job, &worker.options);
    if (good && job.reason) {
        if (arguments->talk == TALK_VERBOSE) {
            fprintf(stderr, "Not up to date: %s\n", job.reason);
        }
        workers_prepare();
        good = worker_prepare(&worker, &job) && worker_run(&worker, &job);
    }
    print_warnings(arguments, &job.plan.warnings, folder);
    if (good && arguments_are_chatty(arguments)) {
        print_outcome(&job);
    }
    job_close(&job);
    worker_close(&worker);
    return good;
}
