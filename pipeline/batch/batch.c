#include "pipeline/batch/batch.h"

#include "pipeline/folder/folder.h"

#include <search.h>

bool batch_open_job(const Batch *batch, int number, Job *job, Error *error) {
    const Combination combination = sweep_job(&batch->sweep, number);
    const bool good = job_open(job, batch->sweep.source, combination.overrides, combination.count,
                               path_join(batch->folder, batch->members[number].name).text, error);
    job->in_sweep = true;
    return good;
}

void batch_blame(const Batch *batch, int number, Error *error) {
    error_append(error, " (in job %d, %s)", number, batch->members[number].name);
}

static int compare_members(const void *a, const void *b) {
    return strcmp(((const Member *)a)->name, ((const Member *)b)->name);
}

static bool name_members(Batch *batch) {
    void *names = NULL;
    bool good = true;
    for (int number = 0; good && number < batch->sweep.jobs; number++) {
        const Combination combination = sweep_job(&batch->sweep, number);
        Member *const member = &batch->members[number];
        Pool brief = {0};
        member->name =
            pool_print(&batch->pool, "%s", folder_name(&brief, "", combination.overrides, combination.count));
        pool_free(&brief);
        const Member *const first = *(Member **)pool_require(tsearch(member, &names, compare_members));
        good = first == member || FAIL_AT(batch->sweep.source->sweep, batch->error, "jobs %td and %d are the same: %s",
                                          first - batch->members, number, member->name);
    }
    tdestroy(names, pool_keep);
    return good;
}

// Its inputs are decoded too, unless the job before has the same.
static bool check_member(Batch *batch, int number, size_t memory, Digest *inputs) {
    Member *const member = &batch->members[number];
    Job job;
    bool good =
        batch_open_job(batch, number, &job, batch->error) && plan_layout(&job.plan, memory ? memory : SIZE_MAX, 1);
    Digest own = {1, 0};
    for (int i = 0; good && i < job.provenance.input_count; i++) {
        own = digest_join(own, input_digest(&job.provenance.inputs[i], job.plan.frames));
    }
    for (int i = 0; good && i < job.plan.count; i++) {
        batch->piped |= node_is_output(job.plan.order[i]) && !node_writes_files(job.plan.order[i]);
    }
    good = good && (digest_equal(own, *inputs) || run_prepare(&job.plan, 1));
    *inputs = own;
    if (good) {
        member->frames = job.plan.frames;
        member->identity = provenance_identity(&job.provenance, member->frames);
        batch->identity =
            digest_join(digest_join(batch->identity, member->identity), (Digest){.low64 = (uint64_t)member->frames});
        batch->most_bytes = MAX(batch->most_bytes, job.plan.bytes);
    } else {
        batch_blame(batch, number, batch->error);
    }
    job_close(&job);
    return good;
}

bool batch_open(Batch *batch, Source *source, const char *folder, size_t memory, Error *error) {
    *batch = (Batch){.folder = folder, .error = error};
    if (!sweep_read(&batch->sweep, source, error)) {
        return false;
    }
    batch->members = pool_take(&batch->pool, (size_t)batch->sweep.jobs * sizeof(Member));
    Digest inputs = {0};
    bool good = name_members(batch);
    for (int number = 0; good && number < batch->sweep.jobs; number++) {
        good = check_member(batch, number, memory, &inputs);
    }
    return good;
}

void batch_close(Batch *batch) {
    lock_release(&batch->lock);
    pool_free(&batch->pool);
}
