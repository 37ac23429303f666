// `gridloom check`: validates and plans a run, and describes the plan, without computing or writing anything.
#include "library/call.h"
#include "pipeline/base/text.h"
#include "pipeline/batch/batch.h"
#include "pipeline/folder/folder.h"
#include "pipeline/plan/probes.h"
#include "pipeline/record/stored.h"
#include "stages/registry.h"

static void print_type(FILE *out, const Node *node) {
    const BufferType *const type = node_is_output(node) ? node->task.inputs : node->task.outputs;
    fprintf(out, " %dx%d", type->size.width, type->size.height);
    if (node_is_output(node)) {
        return;
    }
    if (type->layers > 1) {
        fprintf(out, "x%d", type->layers);
    }
    if (type->batch > 1) {
        fprintf(out, ", %lld replicas", (long long)type->batch);
    }
    fprintf(out, ", %s", kind_name(buffer_kind(type)));
}

static void print_node(FILE *out, const Node *node) {
    const BufferType *const type = node->task.outputs;
    fprintf(out, "  %-14s %-11s", node->task.name, node->stage->name);
    const char *separator = " ";
    if (buffer_kind(type) != KIND_ARRAY) {
        print_type(out, node);
        separator = ", ";
    }
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        const Node *const input = node->inputs[slot].node;
        const int port = node->inputs[slot].port;
        if (input) {
            const bool is_named = input->stage->ports[1].name && (port > 0 || node_is_picture(input));
            fprintf(out, "%s%s%s%s%s", slot ? ", " : separator, slot ? "" : "from ", input->task.name,
                    is_named ? "." : "", is_named ? input->stage->ports[port].name : "");
        }
    }
    for (int row = 0; row < MAX_OPTIONS; row++) {
        if (node->chosen_rows >> row & 1) {
            const char *const name = node_chosen_name(node, row);
            fprintf(out, ", %s: %s", node->stage->options[row].name,
                    name ? name : pool_print(&node->plan->pool, "%lld", (long long)node->chosen[row]));
        }
    }
    fputc('\n', out);
}

static void print_drawn(FILE *out, Job *job) {
    json_t *const drawn = job->provenance.drawn;
    fputs(json_object_size(drawn) > 0 ? "Drawn:\n" : "", out);
    for (void *member = json_object_iter(drawn); member; member = json_object_iter_next(drawn, member)) {
        const json_t *const value = json_object_iter_value(member);
        fprintf(out, "  %s=%s\n", json_object_iter_key(member),
                json_is_string(value) ? json_string_value(value) : resolved_text(&job->plan.pool, value, 0));
    }
}

static void print_plan(FILE *out, Job *job, Shard shard) {
    const Plan *const plan = &job->plan;
    fputs("Plan:\n", out);
    for (int i = 0; i < plan->count; i++) {
        print_node(out, plan->order[i]);
    }
    print_drawn(out, job);
    fprintf(out, "Memory: %s of buffers", bytes_text(plan->bytes).text);
    if (plan->strips > 1) {
        fprintf(out, ", in %d strips", plan->strips);
    }
    fputs(plan->unbounded_count > 0 ? ", and what the plane comes to need\n" : "\n", out);
    fputs("Files:\n", out);
    for (int i = 0; i < plan->count; i++) {
        const char *const files =
            node_is_output(plan->order[i]) ? job_files(job, plan->order[i], plan->frames, shard) : NULL;
        if (files) {
            fprintf(out, "  %s\n", files);
        }
    }
}

static void print_jobs(FILE *out, const Batch *batch) {
    const int jobs = batch->sweep.jobs;
    fprintf(out, "  %s\nJobs: %d, each checked, from %s to %s; the plan is the first one's\n",
            path_join(batch->folder, SUMMARY_FILE).text, jobs, batch->members[0].name, batch->members[jobs - 1].name);
}

// Lays out the plan's memory. No GPU is opened, so `--backend auto` assumes that there is one.
static bool lay_out(const Runtime *runtime, Plan *plan) {
    const RuntimeOptions *const options = &runtime->options;
    const bool on_gpu = runtime_wants_gpu(
        runtime, options->backend == BACKEND_AUTO ? plan_workload(plan, NULL, runtime->cpu.threads) : (Workload){0});
    return run_prepare(plan, runtime->cpu.threads, NULL) &&
           plan_layout(plan, on_gpu, options->run.memory ? options->run.memory : SIZE_MAX, 1);
}

static bool check(Call *call) {
    if (!call_open_source(call)) {
        return false;
    }
    const Runtime *const runtime = &call->runtime->core;
    const RunOptions *const run = &runtime->options.run;
    Source *const source = &call->source;
    const char *const folder = call_folder(call);
    Batch batch = {0};
    Job job = {0};
    Prober prober = {runtime->options.threads, run->cancel, .recall = stored_probes, .folder = folder};
    source->prober = &prober;
    const bool opened = source->sweep ? batch_open(&batch, source, folder, run->memory, run->shard, call->error) &&
                                            batch_open_job(&batch, 0, &job, call->error)
                                      : job_open(&job, source, NULL, 0, folder, call->error) &&
                                            store_check_shards(&job.store, run->shard.count);
    const bool good = opened && lay_out(runtime, &job.plan);
    if (good && source->sweep) {
        events_warn(call->runtime, &batch.unread, NULL);
    } else if (good) {
        listener_tell_unread(&runtime->options.listener, &job.plan);
    }
    if (good) {
        events_warn(call->runtime, &job.plan.warnings, source->path);
        print_plan(call->stream, &job, source->sweep ? (Shard){0} : run->shard);
    }
    if (good && source->sweep) {
        print_jobs(call->stream, &batch);
    }
    job_close(&job);
    batch_close(&batch);
    source->prober = NULL;
    prober_free(&prober);
    return good;
}

bool gridloom_check(GridloomRuntime *runtime, const GridloomConfig *config, const char *out, GridloomBytes *plan,
                    GridloomError *error) {
    return call_run(&(Call){runtime, config, out, .result = plan}, check, error);
}
