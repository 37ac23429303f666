#include "pipeline/run/run.h"

#include "pipeline/run/memory.h"
#include "pipeline/run/state.h"

#include <stdlib.h>

bool run_check_shards(const Plan *plan, int count) {
    for (int i = 0; count > 1 && i < plan->count; i++) {
        const Node *const node = plan->order[i];
        const bool gathers = node_is_output(node) && (node->task.one_file || output_is_piped(node_output(node)));
        if (gathers || node_has_state(node)) {
            return FAIL(plan->error, STATUS_USAGE, "%s: these frames cannot be split into shards, because `%s` %s",
                        plan->config->source->path, node->task.name,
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

static bool save_midway(Run *run) {
    bool good = courier_flush(&run->courier);
    for (int i = 0; good && i < run->plan->count; i++) {
        good = tallies_drain(&run->tracks[i].tallies);
    }
    return good && checkpoint_save(run, true);
}

bool run_may_go_on(Run *run) {
    const double period = run->options->checkpoint_seconds;
    if (run->device->failure[0] || !check_signals(run->plan->error)) {
        return false;
    }
    if (period == 0 || clock_seconds() - run->saved_at < period) {
        return true;
    }
    const bool saved = save_midway(run) && run->keeper->on_checkpoint(run->keeper->context);
    run->saved_at = clock_seconds();
    return saved;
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
        tallies_open(&run->tracks[node->step].tallies, plan, run->device, &run->outbox, node);
    }
    if (node_is_output(node)) {
        Tray *const tray = run->outbox.trays[node->step] = pool_take(&plan->pool, sizeof *tray);
        tray->draft.sink =
            (Sink){.threads = run->device->threads, .error = node_is_table(node) ? plan->error : &run->courier.error};
    }
    return true;
}

static bool is_open(const Run *run, const Node *node) {
    return node_is_output(node) && outbox_draft(&run->outbox, node)->sink.hasher;
}

static bool begin(Run *run) {
    Plan *const plan = run->plan;
    bool good = true;
    bool captioned = false;
    for (int i = 0; good && i < plan->count; i++) {
        good = open_node(run, plan->order[i]);
        captioned |= plan->order[i]->task.captioned;
    }
    good = good &&
           (!captioned || run->options->dry ||
            captions_open(run->outbox.captions, run->keeper->provenance, plan->error)) &&
           checkpoint_load(run);
    for (int i = 0; good && i < plan->count; i++) {
        const Node *const node = plan->order[i];
        good = !node_is_table(node) || is_open(run, node) || outbox_begin(&run->outbox, node, 0);
    }
    run->report->first_frame = run->frame;
    run->quantum = run->device->unit == UNIT_CUDA ? 0x1p36 : 0x1p28;
    run->paced_at = run->saved_at = clock_seconds();
    return good;
}

// The state is saved before the tables get their last rows, so that a run of more frames can go on from it.
static bool finish(Run *run) {
    Plan *const plan = run->plan;
    bool good = checkpoint_save(run, false);
    for (int i = 0; good && i < plan->count; i++) {
        good = !node_is_tallied(plan->order[i]) || tallies_finish(&run->tracks[i].tallies, run->frame);
    }
    for (int i = 0; good && i < plan->count; i++) {
        if (is_open(run, plan->order[i])) {
            outbox_draft(&run->outbox, plan->order[i])->sink.error = plan->error;
            good = outbox_finish(&run->outbox, plan->order[i], run->frame);
        }
    }
    return good;
}

static bool run_nodes(Run *run, size_t budget) {
    Plan *const plan = run->plan;
    Device *const device = run->device;
    Captions captions = {0};
    run->outbox = (Outbox){run->keeper->ledger, run->keeper->lock, &captions, run->options->dry,
                           pool_take(&plan->pool, (size_t)plan->count * sizeof(Tray *))};
    run->tracks = pool_take(&plan->pool, (size_t)plan->count * sizeof(Track));
    const bool begun = courier_open(&run->courier, plan, device, &run->outbox, budget) && begin(run);
    bool good = begun && run_frames(run);
    if (begun && !good && plan->error->status > STATUS_SIGNAL) {
        save_midway(run);
    }
    good &= courier_close(&run->courier);
    run->report->write_seconds = run->courier.seconds;
    good &= device->backend->wait(device) ||
            FAIL(plan->error, STATUS_UNAVAILABLE, "%s failed: %s", device->name, device->failure);
    good = good && finish(run);
    for (int i = 0; i < plan->count; i++) {
        outbox_drop(&run->outbox, plan->order[i]);
        repeats_free(&run->tracks[i].repeats);
    }
    captions_close(&captions);
    return good;
}

bool run_plan(Plan *plan, Device *device, const RunOptions *options, const Keeper *keeper, RunReport *report) {
    Run run = {.plan = plan, .device = device, .options = options, .keeper = keeper, .report = report};
    const size_t budget = options->memory ? options->memory : device->backend->free_bytes(device);
    Memory memory = {0};
    plan->on_progress = options->on_progress;
    plan->progress_context = options->context;
    const bool good = plan_layout(plan, budget, options->least_strips) &&
                      memory_allocate(&memory, plan, device, options->separate_buffers) &&
                      keeper->on_start(keeper->context) && run_nodes(&run, budget);
    memory_release(&memory, device);
    return good;
}
