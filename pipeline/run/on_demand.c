// A run whose caller asks for one output in one frame at a time. It takes the place of the frame loop and the writers.
#include "pipeline/run/state.h"

bool on_demand_begin(Run **run, Plan *plan, Device *device, const RunOptions *options, const RunOwner *owner,
                     RunReport *report) {
    Run *const fresh = pool_take(&plan->pool, sizeof *fresh);
    *fresh = (Run){plan, device, .options = options, .report = report, .owner = owner};
    *run = fresh;
    return run_begin(fresh);
}

// Whether the node is a simulation that follows the frames. A simulation that only gives another its start does not.
static bool steps_to(const Run *run, const Node *node, int frame) {
    return node_is_simulation(node) && need_is_any(run->states[node->index].need) &&
           frame <= run->states[node->index].need.last;
}

bool on_demand_reaches(const Run *run, int frame) {
    for (int i = 0; i < run->plan->count; i++) {
        const Node *const node = run->plan->order[i];
        if (steps_to(run, node, frame)) {
            const NodeState *const state = &run->states[i];
            const uint64_t step = clock_step(node_own_clock(node), frame);
            const Chunk *const cached = store_choose_state(run->store, node, step);
            if (state->frame > frame || state->step > step || (cached && cached->step > state->step)) {
                return false;
            }
        }
    }
    return true;
}

static bool is_due(void *context, const Node *node, PassKind kind, int frame) {
    const Run *const run = context;
    return kind == PASS_PICTURES ? run->states[node->index].rows != NULL : run_is_due(context, node, kind, frame);
}

// Returns the first frame that a driven simulation has yet to read, or `frame` if that comes sooner.
static int first_unread_frame(const Run *run, int frame) {
    int first = frame;
    for (int i = 0; i < run->plan->count; i++) {
        if (node_is_driven(run->plan->order[i]) && steps_to(run, run->plan->order[i], frame)) {
            first = MIN(first, (int)run->states[i].step);
        }
    }
    return first;
}

bool on_demand_fill(Run *run, const Node *output, int frame, void *rows) {
    Plan *const plan = run->plan;
    run->states[output->index].rows = rows;
    run->progress = (Progress){.frames = plan->frames};
    run->paced_at = clock_seconds();
    run->device->backend->wait(run->device);
    bool good = passes_of_simulation_inputs(plan, &(FramePasses){0, 1, is_due, run_pass, run});
    for (int earlier = first_unread_frame(run, frame); good && earlier < frame; earlier++) {
        good = passes_of_simulation_inputs(plan, &(FramePasses){earlier, 1, is_due, run_pass, run});
        run_progress(run, (earlier + 1.0) / plan->frames);
    }
    good = good && passes_of_frame(plan, &(FramePasses){frame, 1, is_due, run_pass, run});
    run->states[output->index].rows = NULL;
    return run_settle(run, good);
}

// The states only save time, so a failure to copy them is no error.
void on_demand_save(Run *run) {
    checkpoint_save(run, false);
}

void on_demand_end(Run *run) {
    run_close(run);
}
