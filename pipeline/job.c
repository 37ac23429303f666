#include "pipeline/job.h"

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
