#include "pipeline/run/run.h"

#include "pipeline/run/folder.h"
#include "pipeline/run/memory.h"
#include "pipeline/run/state.h"

#include <stdlib.h>
#include <unistd.h>

bool run_check_shards(const Plan *plan, int count) {
    for (int i = 0; count > 1 && i < plan->count; i++) {
        const Node *const node = plan->order[i];
        const bool gathers = node_is_output(node) && (node->task.one_file || output_is_piped(node_output(node)));
        if (gathers || node_has_state(node)) {
            return FAIL(plan->error, STATUS_USAGE, "%s: these frames cannot be split into shards, because `%s` %s",
                        plan->config->path, node->task.name,
                        gathers ? "writes all of them to one file" : "carries its state from one to the next");
        }
    }
    return true;
}

bool run_prepare(Plan *plan, int threads) {
    Node **const slow = pool_take(&plan->pool, (size_t)plan->count * sizeof(Node *));
    int count = 0;
    for (int i = 0; i < plan->count; i++) {
        slow[count] = plan->order[i];
        count += plan->order[i]->stage->prepare != NULL;
    }
    bool prepared = true;
#pragma omp parallel for ordered schedule(dynamic) num_threads(clamp_int(count, 1, threads))
    for (int i = 0; i < count; i++) {
        Task *const task = &slow[i]->task;
        Error error = {0};
        task->error = &error;
        const bool good = slow[i]->stage->prepare(task);
        task->error = plan->error;
#pragma omp ordered
        if (prepared && !good) {
            prepared = false;
            *plan->error = error;
        }
    }
    return prepared;
}

bool run_may_go_on(Run *run) {
    const int signal = interrupt_signal();
    return !run->device->failure[0] && (!signal || FAIL(run->plan->error, (Status)(STATUS_SIGNAL + signal),
                                                        "stopped by signal %d (%s)", signal, strsignal(signal)));
}

void run_progress(Run *run, double share) {
    run->progress.share = MAX(run->progress.share, share);
    if (run->options->on_progress) {
        run->options->on_progress(run->options->context, &run->progress);
    }
}

void run_start_timer(const Run *run) {
    if (run->options->timed) {
        run->device->backend->start_timer(run->device);
    }
}

void run_stop_timer(const Run *run, Node *node) {
    if (run->options->timed) {
        run->device->backend->stop_timer(run->device, &node->seconds);
    }
}

static bool open_node(Run *run, Node *node) {
    Plan *const plan = run->plan;
    Task *const task = &node->task;
    task->device = run->device;
    if (!node_seek(node, 0)) {
        return false;
    }
    if (task->upload) {
        device_upload(run->device, node->blocks[BLOCK_RESIDENT].data, task->upload, task->upload_bytes);
        free(task->upload);
        task->upload = NULL;
    }
    run->tracks[node->step].frame = -1;
    if (node_is_tallied(node)) {
        tallies_open(&run->tracks[node->step].tallies, plan, run->device, run->drafts, node);
    }
    if (!node_is_output(node)) {
        return true;
    }
    Draft *const draft = run->drafts[node->step] = pool_take(&plan->pool, sizeof *draft);
    draft->sink =
        (Sink){.threads = run->device->threads, .error = node_is_table(node) ? plan->error : &run->courier.error};
    return !node_is_table(node) ||
           (draft_open(draft, run->options->folder, node_output(node)->path) &&
            node->stage->begin(task, &draft->sink)) ||
           draft_blame(draft);
}

// Commits a table or a film if the run is good, and clears away what is left.
static bool close_node(const Run *run, const Node *node, bool good) {
    Draft *const draft = run->drafts[node->step];
    if (good && node->task.one_file) {
        draft->sink.error = run->plan->error;
        good = ((!node->stage->finish || node->stage->finish(&node->task, &draft->sink)) && draft_commit(draft)) ||
               draft_blame(draft);
    }
    if (draft) {
        draft_discard(draft);
    }
    repeats_free(&run->tracks[node->step].repeats);
    return good;
}

static bool run_nodes(Run *run, size_t budget) {
    Plan *const plan = run->plan;
    Device *const device = run->device;
    run->drafts = pool_take(&plan->pool, (size_t)plan->count * sizeof(Draft *));
    run->tracks = pool_take(&plan->pool, (size_t)plan->count * sizeof(Track));
    bool good = courier_open(&run->courier, plan, device, run->options->folder, run->drafts, budget);
    for (int i = 0; good && i < plan->count; i++) {
        good = open_node(run, plan->order[i]);
    }
    run->quantum = device->unit == UNIT_CUDA ? 0x1p36 : 0x1p28;
    run->paced_at = clock_seconds();
    good = good && run_frames(run);
    good &= courier_close(&run->courier);
    run->report->write_seconds = run->courier.seconds;
    good &= device->backend->wait(device) ||
            FAIL(plan->error, STATUS_UNAVAILABLE, "%s failed: %s", device->name, device->failure);
    for (int i = 0; i < plan->count; i++) {
        good = close_node(run, plan->order[i], good);
    }
    return good;
}

bool run_plan(Plan *plan, Device *device, const RunOptions *options, RunReport *report) {
    Run run = {.plan = plan, .device = device, .options = options, .report = report};
    const size_t budget = options->memory ? options->memory : device->backend->free_bytes(device);
    Memory memory = {0};
    int lock = -1;
    *report = (RunReport){0};
    const bool good =
        plan_layout(plan, budget, options->least_strips) &&
        memory_allocate(&memory, plan, device, options->separate_buffers) &&
        (!folder_is_needed(plan) || (lock = folder_claim(plan, options->folder, options->shard.count > 1)) >= 0) &&
        run_nodes(&run, budget);
    if (lock >= 0) {
        close(lock);
    }
    memory_release(&memory, device);
    return good;
}
