// Goes through the frames, and runs the passes of those that have work.
#include "pipeline/run/state.h"

static bool compute(Run *run, Node *node) {
    Task *const task = &node->task;
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        task->in[slot] = node->inputs[slot] ? node_view(node->inputs[slot]) : (View){0};
    }
    task->out = node_view(node);
    task->scratch = node->blocks[BLOCK_SCRATCH].data;
    task->resident = node->blocks[BLOCK_RESIDENT].data;
    const double began = clock_seconds();
    if (node->stage->refresh && !node->stage->refresh(task)) {
        return false;
    }
    node->host_seconds += clock_seconds() - began;
    // State must never be left half updated.
    run->device->steadfast = node->stage->remembers;
    run_start_timer(run);
    node->stage->compute(task);
    run_stop_timer(run, node);
    run->device->steadfast = false;
    run->tracks[node->step].frame = task->frame;
    node->ready = node->kept;
    return true;
}

static bool run_pass(Run *run, const Pass *pass) {
    bool good = plan_regions(run->plan, pass);
    for (int i = 0; good && i < run->plan->count; i++) {
        Node *const node = run->plan->order[i];
        if (rect_empty(node->rect)) {
            continue;
        }
        if (node_is_lattice(node)) {
            good = lattice_reach(run, node, pass->frame);
        } else if (node->stage->remembers ? run->tracks[i].frame < pass->frame : !node->ready) {
            good = compute(run, node) && (!node_is_output(node) || courier_send(&run->courier, node, pass->frame)) &&
                   run_may_go_on(run);
        }
        if (good && pass->kind == PASS_PICTURES) {
            const double strips = pass->strip + (i + 1.0) / run->plan->count;
            run_progress(run, (pass->frame + strips / run->plan->strips) / run->plan->frames);
        }
    }
    return good;
}

static bool check_repeat(Run *run, const Node *node, int frame, bool *last) {
    Track *const track = &run->tracks[node->step];
    int earlier = -1;
    if (track->repeats.count > (uint32_t)frame) {
        *last |= run->report->repeat_frames > 0;
        return true;
    }
    if (!tallies_drain(&track->tallies)) {
        return false;
    }
    if (!repeats_add(&track->repeats, track->tallies.latest.tally.hash, &earlier)) {
        return FAIL(run->plan->error, STATUS_UNAVAILABLE, "too little memory for `stop: repeat` to remember %d frames",
                    frame);
    }
    if (earlier >= 0 && run->report->repeat_frames == 0) {
        run->report->repeat_step = track->step;
        run->report->repeat_frames = frame - earlier;
        *last = true;
    }
    return true;
}

static bool take_tally(Run *run, Node *node, int frame, bool last) {
    const bool wanted = (node->tally_every > 0 && frame % node->tally_every == 0) || (last && node->tally_last);
    if (!wanted && !(last && node_is_lattice(node))) {
        return true;
    }
    return run_pass(run, &(Pass){PASS_TALLY, frame, .tallied = node}) &&
           (!wanted || tallies_take(&run->tracks[node->step].tallies, frame));
}

static bool is_wanted(const Run *run, const Node *node, int frame) {
    return node_writes_files(node) ? !ledger_find(run->outbox.ledger, node, frame) : !run->options->dry;
}

static bool run_frame(Run *run, int frame, bool *last) {
    const Plan *const plan = run->plan;
    bool good = run_pass(run, &(Pass){.kind = PASS_STATE, .frame = frame});
    for (int i = 0; good && i < plan->count; i++) {
        good = !node_stops_on_repeat(plan->order[i]) || check_repeat(run, plan->order[i], frame, last);
    }
    for (int i = 0; good && i < plan->count; i++) {
        good = !node_is_tallied(plan->order[i]) || take_tally(run, plan->order[i], frame, *last);
    }
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        node->due = node->root && !node_is_table(node) && every_is_due(node->every, frame, *last) &&
                    shard_holds(run->options->shard, frame) && is_wanted(run, node, frame);
    }
    for (int strip = 0; good && strip < plan->strips; strip++) {
        good = run_pass(run, &(Pass){PASS_PICTURES, frame, strip, NULL});
    }
    if (good) {
        run_progress(run, (frame + 1.0) / plan->frames);
    }
    return good;
}

// The first frame after this one that has work which a lattice cannot do on its own.
static int next_frame(const Plan *plan, int frame) {
    int64_t next = plan->frames - 1;
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        const int64_t periods[] = {node_is_restless(node), node->root && !node_is_table(node) ? node->every : 0,
                                   node_is_lattice(node) ? 0 : node->tally_every};
        for (int p = 0; p < COUNT(periods); p++) {
            next = periods[p] > 0 ? MIN(next, (frame / periods[p] + 1) * periods[p]) : next;
        }
    }
    return (int)next;
}

bool run_frames(Run *run) {
    const Plan *const plan = run->plan;
    for (;; run->frame = next_frame(plan, run->frame)) {
        bool last = run->frame == plan->frames - 1;
        if (!run_frame(run, run->frame, &last) || !run_may_go_on(run)) {
            return false;
        }
        if (last) {
            break;
        }
    }
    run->report->frames = run->frame + 1;
    bool good = true;
    for (int i = 0; good && i < plan->count; i++) {
        good = !node_is_tallied(plan->order[i]) || tallies_drain(&run->tracks[i].tallies);
    }
    return good;
}
