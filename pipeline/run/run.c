#include "pipeline/run/run.h"

#include "pipeline/run/courier.h"
#include "pipeline/run/folder.h"
#include "pipeline/run/memory.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Plan *plan;
    Device *device;
    const RunOptions *options;
    Courier courier;
} Run;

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

static View view_of(const Node *node) {
    return node ? (View){node->blocks[BLOCK_OUTPUT].data, node->rect, node->task.shape.kind} : (View){0};
}

static void upload(const Run *run, Node *node) {
    Task *const task = &node->task;
    if (task->upload) {
        device_upload(run->device, node->blocks[BLOCK_RESIDENT].data, task->upload, task->upload_bytes);
        free(task->upload);
        task->upload = NULL;
    }
}

static void compute(const Run *run, Node *node) {
    Device *const device = run->device;
    Task *const task = &node->task;
    task->device = device;
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        task->in[slot] = view_of(node->inputs[slot]);
    }
    task->out = view_of(node);
    task->scratch = node->blocks[BLOCK_SCRATCH].data;
    task->resident = node->blocks[BLOCK_RESIDENT].data;
    if (run->options->timed) {
        device->backend->start_timer(device);
    }
    node->stage->compute(task);
    if (run->options->timed) {
        device->backend->stop_timer(device, &node->seconds);
    }
}

static bool may_go_on(const Run *run) {
    const int signal = interrupt_signal();
    return !run->device->failure[0] && (!signal || FAIL(run->plan->error, (Status)(STATUS_SIGNAL + signal),
                                                        "stopped by signal %d (%s)", signal, strsignal(signal)));
}

static bool run_strip(Run *run, int strip) {
    bool good = plan_regions(run->plan, strip);
    for (int i = 0; good && i < run->plan->count; i++) {
        Node *const node = run->plan->order[i];
        if (!rect_empty(node->rect)) {
            compute(run, node);
            good = (!node_is_output(node) || courier_send(&run->courier, node)) && may_go_on(run);
        }
    }
    return good;
}

static bool run_strips(Run *run, size_t budget, RunReport *report) {
    Plan *const plan = run->plan;
    Device *const device = run->device;
    for (int i = 0; i < plan->count; i++) {
        upload(run, plan->order[i]);
    }
    bool good = courier_open(&run->courier, plan, device, run->options->folder, budget);
    for (int strip = 0; good && strip < plan->strips; strip++) {
        good = run_strip(run, strip);
    }
    good &= courier_close(&run->courier);
    report->write_seconds = run->courier.seconds;
    return device->backend->wait(device)
               ? good
               : FAIL(plan->error, STATUS_UNAVAILABLE, "%s failed: %s", device->name, device->failure);
}

static bool has_outputs(const Plan *plan) {
    return node_is_output(plan->order[plan->count - 1]);
}

bool run_plan(Plan *plan, Device *device, const RunOptions *options, RunReport *report) {
    Run run = {.plan = plan, .device = device, .options = options};
    const size_t budget = options->memory ? options->memory : device->backend->free_bytes(device);
    Memory memory = {0};
    int lock = -1;
    const bool good = plan_layout(plan, budget, options->least_strips) &&
                      memory_allocate(&memory, plan, device, options->separate_buffers) &&
                      (!has_outputs(plan) || (lock = folder_claim(plan, options->folder)) >= 0) &&
                      run_strips(&run, budget, report);
    if (lock >= 0) {
        close(lock);
    }
    memory_release(&memory, device);
    return good;
}
