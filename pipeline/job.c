#include "pipeline/job.h"

#include "pipeline/plan/path.h"
#include "pipeline/run/folder.h"

bool job_open(Job *job, const char *path, const char *const *overrides, int override_count, const char *folder,
              Error *error) {
    *job = (Job){0};
    if (!config_load(&job->config, path, overrides, override_count, error) ||
        !plan_build(&job->plan, &job->config, error)) {
        return false;
    }
    job->folder = folder ? folder : folder_default(&job->plan.pool, path, overrides, override_count);
    return folder_check(&job->plan, job->folder);
}

void job_close(Job *job) {
    plan_free(&job->plan);
    config_free(&job->config);
}

const char *job_files(Job *job, const Node *output, int frames) {
    if (output_is_piped(node_output(output))) {
        return "standard output";
    }
    const bool only_last = output->every == EVERY_LAST;
    const int count =
        only_last || !path_varies(node_output(output)->path) ? 1 : (int)((frames - 1) / output->every) + 1;
    const char *const first =
        pool_print(&job->plan.pool, "%s/%s", job->folder, output_path(output, only_last ? frames - 1 : 0).text);
    return count == 1 ? first
                      : pool_print(&job->plan.pool, "%s to %s (%d files)", first,
                                   output_path(output, (int)((count - 1) * output->every)).text, count);
}
