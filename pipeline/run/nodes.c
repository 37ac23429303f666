// One node's part in a pass: computing a picture, stepping a simulation, or sending an output's rows to the writers.
#include "pipeline/run/state.h"

static void set_inputs(Node *node) {
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        const Link link = node->inputs[slot];
        const bool is_there = link.node && !rect_empty(link.node->rect);
        node->task.in[slot] =
            is_there ? link.node->task.out[link.port] : buffer_view(&node->task.inputs[slot], NULL, (Rect){0});
    }
}

static void set_outputs(Node *node) {
    for (int port = 0; port < MAX_PORTS; port++) {
        node->task.out[port] = buffer_view(&node->task.outputs[port],
                                           node->wanted >> port & 1 ? node->blocks[port].data : NULL, node->rect);
    }
}

static void launch(const Run *run, Node *node) {
    run_start_timer(run);
    node->stage->compute(&node->task);
    run_stop_timer(run, node);
}

// The only place where kernels hear a cancel and may leave their output unfinished. A picture that a cancel has
// overtaken counts as a failure, so no file, table, state or cache ever receives half-computed data.
static bool compute_picture(Run *run, Node *node) {
    const Stage *const stage = node->stage;
    Task *const task = &node->task;
    const double began = clock_seconds();
    run->device->cancel = task->cancel;
    node->is_prepared = node->is_prepared || stage->prepare(task);
    const bool is_uploaded = node->is_prepared && (!stage->upload || stage->upload(task));
    node->host_seconds += clock_seconds() - began;
    if (is_uploaded) {
        launch(run, node);
    }
    run->device->cancel = NULL;
    return is_uploaded && check_cancel(task->cancel, task->error);
}

// An array that tables read goes to a row of its own.
static bool compute(Run *run, Node *node, int frame) {
    if (node->gathered_port < 0) {
        return (!node_is_additive(node) || additive_picture_fill(run, node, frame)) && compute_picture(run, node);
    }
    void *const row = node->task.out[node->gathered_port].data = gather_reserve(run, node, frame, 1, &(int){1});
    const bool good = row && compute_picture(run, node);
    if (row && !good) {
        gather_discard_last(run, node);
    }
    return good;
}

static bool send_rows(Run *run, Node *node, int frame) {
    uint8_t *const rows = run->states[node->index].rows;
    if (rows) {
        node->task.out[0].data = rows + (size_t)node->rect.y * node->task.layout.row_bytes;
        launch(run, node);
        return true;
    }
    launch(run, node);
    if (!writer_send(&run->writer, node, frame)) {
        return false;
    }
    if (node->rect.y + node->rect.height == node_size(node).height) {
        run->states[node->index].frame = frame;
    }
    return !node->task.layout.waits || writer_flush(&run->writer);
}

static bool run_simulation(Run *run, Node *node, int frame) {
    if ((!run->states[node->index].started && !simulation_start(run, node)) || !share_steps(run, node, frame)) {
        return false;
    }
    node->ready = true;
    set_outputs(node);
    bool good = true;
    for (int port = 0; good && port < MAX_PORTS; port++) {
        good = !(node->wanted >> port & 1) || port == node->gathered_port || node->stage->show(&node->task, port);
    }
    return good;
}

bool run_node(Run *run, Node *node, int frame) {
    if (node->ready && !node_is_simulation(node)) {
        return true;
    }
    set_inputs(node);
    if (node_is_simulation(node)) {
        return run_simulation(run, node, frame);
    }
    set_outputs(node);
    if (node_is_search(node)) {
        return search_run(run, node, frame);
    }
    node->ready = node->kept;
    return (node_is_picture(node) ? share_picture(run, node, frame, compute) : send_rows(run, node, frame)) &&
           run_may_go_on(run);
}
