// A run from start to end: its memory, its nodes' setup, its checkpoints, and its last writes.
#include "pipeline/run/run.h"

#include "pipeline/run/state.h"

#include <stdlib.h>

// The estimated work that a simulation may queue at once, until its real pace is known.
static const double FIRST_QUANTUM_NS = 3e7;

// Whether the node's `prepare` can be put off until the node is computed, since the cache may hold its picture. Cells
// outside the canvas are read on the host even after a cache hit, so a node with such cells cannot wait.
static bool may_wait_for_compute(const Node *node, const Cache *cache) {
    return cache && cache->budget[TIER_DEVICE] > 0 && node_is_picture(node) && !node->task.outputs->plane_cells;
}

static bool prepare(void *task) {
    return ((Task *)task)->stage->prepare(task);
}

bool run_prepare(Plan *plan, int threads, const Cache *cache) {
    int count = 0;
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        node->is_prepared = !node->stage->prepare || !may_wait_for_compute(node, cache);
        count += node->stage->prepare && node->is_prepared;
    }
    int first_failure = plan->count;
#pragma omp parallel for schedule(dynamic) num_threads(clamp_int(count, 1, threads))
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        Error error = {0};
        node->task.error = &error;
        const bool good = !node->stage->prepare || !node->is_prepared || unwind_guard(prepare, &node->task, &error);
        node->task.error = plan->error;
#pragma omp critical
        if (!good && i < first_failure) {
            first_failure = i;
            *plan->error = error;
        }
    }
    return first_failure == plan->count;
}

// Whether the store holds every frame that the outputs have been sent. If not, a later run would have to recompute a
// missing frame, and could not use a simulation's state from after that frame.
static bool store_has_all_frames_sent(const Run *run) {
    bool has_all = true;
    for (int i = 0; has_all && i < run->plan->count; i++) {
        const Node *const node = run->plan->order[i];
        has_all = !node->stage->write || !node->has_clock || !store_keeps(run->store, node) ||
                  store_first_frame_to_compute(run->store, node, (Shard){0}) > run->states[i].frame;
    }
    return has_all;
}

// The writers must be idle. The record is saved before the state, because a state cannot be used unless the record
// lists the files of all earlier frames.
static bool save_progress(Run *run) {
    bool good = true;
    for (int i = 0; good && i < run->plan->count; i++) {
        good = gather_drain(run, run->plan->order[i]) &&
               output_file_cut(&run->files, run->plan->order[i], run->plan->error);
    }
    if (!good) {
        return false;
    }
    run->report->frames = run_frames_done(run);
    return run->owner->on_checkpoint(run->owner->context) &&
           (!store_has_all_frames_sent(run) || checkpoint_save(run, true));
}

bool run_checkpoint(Run *run) {
    const bool saved = writer_flush(&run->writer) && save_progress(run);
    run->saved_at = clock_seconds();
    return saved;
}

bool run_may_go_on(Run *run) {
    const double period = run->options->checkpoint_seconds;
    if (run->device->failure[0] || run->looking_ahead) {
        return !run->device->failure[0];
    }
    return check_cancel(run->options->cancel, run->plan->error) &&
           (period == 0 || run->is_between_strips || clock_seconds() - run->saved_at < period || run_checkpoint(run));
}

void run_progress(Run *run, double share) {
    run->progress.share = MAX(run->progress.share, MIN(share, 1));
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

static bool on_stage_progress(void *context, const Progress *progress) {
    const Run *const run = context;
    if (run->options->on_progress) {
        run->options->on_progress(run->options->context, progress);
    }
    return check_cancel(run->options->cancel, run->plan->error);
}

// The memory that the buffers leave goes to the unbounded stages, in equal shares.
static void open_node(Run *run, Node *node) {
    Plan *const plan = run->plan;
    const RunOptions *const options = run->options;
    Task *const task = &node->task;
    task->device = run->device;
    task->encoder_threads = run->device->threads;
    task->cancel = options->cancel;
    task->is_dry = options->dry;
    task->folder = run->store->lock->held ? run->store->folder : NULL;
    task->scratch = node->blocks[BLOCK_SCRATCH].data;
    task->resident = node->blocks[BLOCK_RESIDENT].data;
    if (plan->unbounded_count > 0) {
        const size_t shares = (size_t)plan->unbounded_count;
        task->device_budget = (run->budget - plan->bytes) / shares;
        task->host_budget =
            run->device->unit == UNIT_CUDA && !options->memory ? host_free_bytes() / shares : task->device_budget;
    }
    node->ready = false;
    run->states[node->index] = (NodeState){.need = run->owner->needs[node->index], .frame = -1};
    if (node_is_output(node)) {
        OpenFile *const open = run->files.open[node->index] = pool_take(&plan->pool, sizeof *open);
        open->dry_digest = (FilmDigest){json_object_get(options->cuts, node_output(node)->path),
                                        .has_fixed_segments = task->layout.span == SPAN_FIXED_SEGMENTS};
        task->sink = &open->temp.sink;
        *task->sink = (Sink){.cancel = options->cancel, .error = plan->error};
    }
}

static bool open_nodes(Run *run) {
    Plan *const plan = run->plan;
    bool captioned = false;
    for (int i = 0; i < plan->count; i++) {
        open_node(run, plan->order[i]);
        captioned |= plan->order[i]->task.layout.captioned;
    }
    for (int i = 0; i < plan->count; i++) {
        if (plan->order[i]->gathered_port >= 0) {
            gather_open(run, plan->order[i]);
        }
    }
    run->frames = run->store->frames;
    run->quantum = FIRST_QUANTUM_NS;
    run->began = run->paced_at = run->saved_at = clock_seconds();
    return (!captioned || run->options->dry ||
            captions_open(run->files.captions, run->owner->provenance, plan->error)) &&
           checkpoint_load(run);
}

static bool finish_files(Run *run, bool tables) {
    bool good = true;
    for (int i = 0; good && i < run->plan->count; i++) {
        const Node *const node = run->plan->order[i];
        if (node_is_output(node) && node_reads_rows(node) == tables &&
            temp_file_is_open(output_temp_file(&run->files, node))) {
            node->task.sink->error = run->plan->error;
            good = output_file_finish(&run->files, node, run->frames - 1);
        }
    }
    return good;
}

// The state is saved before the tables are finished, so that a run of more frames can go on from it.
static bool finish(Run *run) {
    static const double SHORT_SECONDS = 1;
    return finish_files(run, false) &&
           (clock_seconds() - run->began < SHORT_SECONDS || run->owner->on_checkpoint(run->owner->context)) &&
           checkpoint_save(run, false) && finish_files(run, true);
}

static bool check_device(const Run *run) {
    Device *const device = run->device;
    return device->backend->wait(device) ||
           FAIL(run->plan->error, STATUS_UNAVAILABLE, "%s failed: %s", device->name, device->failure);
}

bool run_settle(Run *run, bool is_work_good) {
    const bool is_device_good = check_device(run);
    if (!is_work_good && (run->plan->error->status > STATUS_SIGNAL || run->is_out_of_memory)) {
        save_progress(run);
    }
    return is_work_good && is_device_good;
}

static bool run_nodes(Run *run) {
    bool good = writer_open(&run->writer, run->plan, run->device, &run->files, run->budget) && run_frames(run);
    good &= writer_close(&run->writer);
    good = run_settle(run, good);
    run->report->write_seconds = run->writer.seconds;
    run->report->has_ended = good;
    run->report->frames = good ? run->frames : run_frames_done(run);
    return good && finish(run);
}

void run_close(Run *run) {
    Plan *const plan = run->plan;
    if (run->writer.staging) {
        writer_close(&run->writer);
    }
    for (int i = 0; run->files.open && i < plan->count; i++) {
        const Node *const node = plan->order[i];
        output_file_drop(&run->files, node);
        if (node->task.device && node->stage->end) {
            node->stage->end(&node->task);
        }
    }
    captions_close(&run->captions);
    plan->hooks = (PlanHooks){0};
    memory_release(&run->memory, run->device);
}

bool run_begin(Run *run) {
    Plan *const plan = run->plan;
    Device *const device = run->device;
    const RunOptions *const options = run->options;
    run->store = run->owner->store;
    run->progress.frames = plan->frames;
    run->budget = options->memory ? options->memory : device->backend->free_bytes(device);
    run->files = (OutputFiles){run->store, &run->captions, options->dry,
                               pool_take(&plan->pool, (size_t)plan->count * sizeof(OpenFile *))};
    run->states = pool_take(&plan->pool, (size_t)plan->count * sizeof(NodeState));
    plan->hooks = (PlanHooks){on_stage_progress, run};
    const bool good = plan_layout(plan, device->unit == UNIT_CUDA, run->budget, options->least_strips) &&
                      memory_allocate(&run->memory, plan, device, options->separate_buffers) &&
                      run->owner->on_start(run->owner->context) && open_nodes(run);
    if (!good) {
        check_device(run);
    }
    return good;
}

static void close_run(void *run) {
    run_close(run);
}

bool run_plan(Plan *plan, Device *device, const RunOptions *options, const RunOwner *owner, RunReport *report) {
    Run run = {plan, device, .options = options, .report = report, .owner = owner};
    Cleanup cleanup;
    unwind_push(&cleanup, close_run, &run);
    const bool good = run_begin(&run) && run_nodes(&run);
    unwind_finish(&cleanup);
    return good;
}
