// The frame loop: goes through the frames that have work, and runs their passes.
#include "pipeline/run/state.h"

bool root_is_due(const Run *run, const Node *node, int frame) {
    const NodeState *const state = &run->states[node->index];
    if (frame < state->need.first || frame > state->need.last ||
        !every_is_due(node->every, frame, frame == run->frames - 1) ||
        (node_is_output(node) && state->frame == frame)) {
        return false;
    }
    if (store_is_every_shards(run->store, node, run->store->shard) && !node_has_ports(node) &&
        !run->store->finishes_picture) {
        return false;
    }
    return node_is_search(node) ||
           (store_keeps(run->store, node) ? store_lacks(run->store, node, store_unit_of(node, frame))
                                          : shard_holds(run->store->shard, frame));
}

bool run_is_due(void *context, const Node *node, PassKind kind, int frame) {
    const Run *const run = context;
    const NodeState *const state = &run->states[node->index];
    if (kind == PASS_SIMULATION_INPUTS) {
        return node_is_driven(node) ? state->step <= (uint64_t)frame && frame <= state->need.last
                                    : need_is_any(state->need) && !state->started;
    }
    if (kind == PASS_ARRAY) {
        return gather_next(&state->gathering, frame - 1) == frame ||
               (frame == run->frames - 1 && state->gathering.at_last);
    }
    return !node->task.layout.loops && root_is_due(run, node, frame);
}

bool run_pass(void *context, PassKind kind, int frame, int strip) {
    Run *const run = context;
    const Plan *const plan = run->plan;
    bool good = true;
    run->is_between_strips = kind == PASS_PICTURES && plan->strips > 1;
    for (int i = 0; good && i < plan->count; i++) {
        Node *const node = plan->order[i];
        good = rect_empty(node->rect) || run_node(run, node, frame);
        if (good && kind == PASS_PICTURES && !rect_empty(node->rect)) {
            run_progress(run, (frame + (strip + (i + 1.0) / plan->count) / plan->strips) / plan->frames);
        }
    }
    run->is_between_strips = false;
    return good;
}

// A film's frame that an earlier run has kept goes to the encoder without being computed.
static bool replay_raw_frame(Run *run, const Node *node, int frame) {
    Item raw;
    if (!node_has_segments(node) || !root_is_due(run, node, frame) ||
        !store_find_raw_frame(run->store, node, store_unit_of(node, frame), &raw)) {
        return true;
    }
    run->states[node->index].frame = frame;
    return writer_send_file(&run->writer, node, frame, store_path(run->store, node, &raw).text);
}

// A simulation gathers its rows while it steps, so it is forced forward only in the last frame.
static bool finish_simulation(Run *run, Node *node, int frame) {
    const NodeState *const state = &run->states[node->index];
    return !node_is_simulation(node) || frame < run->frames - 1 || state->need.last < frame ||
           (share_steps(run, node, frame) &&
            (!state->gathering.at_last || (node_seek(node, frame) && simulation_gather(run, node, frame))));
}

// Where a film keeps no raw frames, the ends of its segments are the only moments at which a simulation can be saved.
static bool ends_segment(const Run *run, const Node *node, int frame) {
    return node->task.layout.span == SPAN_FIXED_SEGMENTS && node->has_clock && run->store->lock->held &&
           run->states[node->index].frame == frame && (store_unit_of(node, frame) + 1) % SEGMENT_FRAMES == 0;
}

static bool run_frame(Run *run, int frame) {
    Plan *const plan = run->plan;
    bool good = true;
    bool saves = false;
    for (int i = 0; good && i < plan->count; i++) {
        good = replay_raw_frame(run, plan->order[i], frame);
    }
    good = good && passes_of_frame(plan, &(FramePasses){frame, 1, run_is_due, run_pass, run});
    for (int i = 0; good && i < plan->count; i++) {
        good = finish_simulation(run, plan->order[i], frame);
        saves |= ends_segment(run, plan->order[i], frame);
    }
    run_progress(run, (frame + 1.0) / plan->frames);
    return good && (!saves || run_checkpoint(run)) && run_may_go_on(run);
}

// Returns the next frame in which a picture, an output or a driven simulation has work. Other simulations step through
// the frames in between by themselves.
static int next_frame(const Run *run, int frame) {
    int64_t next = run->frames - 1;
    for (int i = 0; i < run->plan->count; i++) {
        const Node *const node = run->plan->order[i];
        const NodeState *const state = &run->states[i];
        int64_t own = node_is_picture(node) ? gather_next(&state->gathering, frame) : INT32_MAX;
        if (node_is_driven(node)) {
            own = MAX(frame + 1, (int64_t)state->step);
        } else if (node_root_ports(node)) {
            own = every_next(node->every, MAX(frame + 1, state->need.first));
        }
        next = own <= state->need.last ? MIN(next, own) : next;
    }
    return (int)next;
}

bool run_frames(Run *run) {
    Plan *const plan = run->plan;
    bool good = additive_pictures_share(run, run->frames - 1) &&
                passes_of_simulation_inputs(plan, &(FramePasses){0, 1, run_is_due, run_pass, run});
    for (int frame = -1; good && frame < run->frames - 1;) {
        const int next = next_frame(run, frame);
        good = monitors_watch(run, next);
        frame = MIN(next, run->frames - 1);
        good = good && run_frame(run, frame);
    }
    for (int i = 0; good && i < plan->count; i++) {
        good = gather_drain(run, plan->order[i]);
    }
    return good && run_lap(run);
}

// The first frame that the node has yet to step to, sum or write. INT32_MAX if the run needs no more of the node.
static int first_frame_owed(const Run *run, const Node *node) {
    const NodeState *const state = &run->states[node->index];
    if (!need_is_any(state->need) || node_is_picture(node)) {
        return INT32_MAX;
    }
    int64_t owed = state->frame + 1;
    if (node_is_driven(node)) {
        owed = (int64_t)state->step;
    } else if (node_is_simulation(node)) {
        owed += state->started && state->step == clock_step(node_own_clock(node), (int)owed);
    } else if (store_keeps(run->store, node) && !node_reads_rows(node)) {
        return store_first_frame_to_compute(run->store, node, (Shard){0});
    } else if (owed < run->frames) {
        owed = MIN(every_next(node->every, owed), run->frames - 1);
    }
    return owed <= state->need.last ? (int)owed : INT32_MAX;
}

int run_frames_done(const Run *run) {
    int done = run->frames;
    for (int i = 0; i < run->plan->count; i++) {
        const int owed = first_frame_owed(run, run->plan->order[i]);
        done = MIN(done, owed);
    }
    return done;
}
