// Steps a lattice. It is left alone until something reads it, and then goes through all the frames between at once.
#include "kernels/each/crop.h"
#include "pipeline/run/state.h"

// Steps are queued in whole multiples of this where they can be, which suits every kernel's depth.
enum { STEP_GRAIN = 96 };

static double step_work(const Run *run, const Node *node) {
    // A small lattice costs more than its cells do.
    return MAX((double)rect_area(rect_of(node->task.shape.size)), run->device->unit == UNIT_CUDA ? 0x1p22 : 0x1p12);
}

// Lets the device run at most two quanta of work ahead, and tunes the quantum to a few hundredths of a second. So a
// signal is heard and progress is true, at no cost in speed. Results never depend on it.
static void pace(Run *run, double work) {
    Device *const device = run->device;
    run->queued += work;
    if (run->queued < run->quantum / 2) {
        return;
    }
    device->backend->set_fence(device, COURIER_SLOTS + run->pace_fence);
    run->pace_fence = !run->pace_fence;
    device->backend->await_fence(device, COURIER_SLOTS + run->pace_fence);
    const double now = clock_seconds();
    const double seconds = now - run->paced_at;
    run->quantum *= seconds < 0.02 ? 2 : seconds > 0.1 && run->quantum > 0x1p20 ? 0.5 : 1;
    run->queued = 0;
    run->paced_at = now;
}

static uint64_t steps_in_quantum(const Run *run, const Node *node) {
    return (uint64_t)real_clamp(run->quantum / step_work(run, node), 1, 0x1p40);
}

// `lattice` comes with its tallies, if any.
static void advance(Run *run, Node *node, Lattice lattice, uint64_t steps) {
    Track *const track = &run->tracks[node->step];
    lattice.cells = node_view(node);
    lattice.spare = node->blocks[BLOCK_SCRATCH].data;
    run_start_timer(run);
    node->stage->advance(&node->task, &lattice, track->step, steps);
    run_stop_timer(run, node);
    node->blocks[BLOCK_OUTPUT].data = lattice.cells.data;
    node->blocks[BLOCK_SCRATCH].data = lattice.spare;
    track->step += steps;
    pace(run, step_work(run, node) * (double)steps);
    run->progress.cell_updates += (double)rect_area(node->rect) * (double)steps;
    run_progress(run, (double)track->step / (double)clock_step(node->clock, run->plan->frames - 1));
}

static bool step_to(Run *run, Node *node, uint64_t target) {
    const Track *const track = &run->tracks[node->step];
    bool good = true;
    while (good && track->step < target) {
        const uint64_t steps = steps_in_quantum(run, node);
        advance(run, node, (Lattice){0},
                MIN(target - track->step, steps > STEP_GRAIN ? steps - steps % STEP_GRAIN : steps));
        good = run_may_go_on(run);
    }
    return good;
}

// How many tallied frames, up to `frame`, the lattice can go through in one call from where it is.
static int frames_at_once(const Run *run, const Node *node, int frame) {
    const Track *const track = &run->tracks[node->step];
    const int64_t every = node->tally_every;
    if (!node->stage->takes_tallies || node->moving || node_stops_on_repeat(node) || every == 0 ||
        node->clock.steps == 0 || track->frame < 0 || track->frame % every != 0 ||
        track->step != clock_step(node->clock, track->frame)) {
        return 0;
    }
    return (int)MIN((uint64_t)(frame - track->frame), steps_in_quantum(run, node) / node->clock.steps) / (int)every;
}

static bool leap(Run *run, Node *node, int count) {
    Track *const track = &run->tracks[node->step];
    const int every = (int)node->tally_every;
    const Lattice lattice = {.tallies = tallies_reserve(&track->tallies, track->frame + every, every, &count),
                             .tally_period = node->clock.steps * (uint64_t)every};
    if (!lattice.tallies) {
        return false;
    }
    advance(run, node, lattice, lattice.tally_period * (uint64_t)count);
    track->frame += count * every;
    return run_may_go_on(run);
}

// To the next frame at which something happens to it.
static bool walk(Run *run, Node *node, int frame) {
    Track *const track = &run->tracks[node->step];
    const int64_t every = node->tally_every;
    const int64_t stride = node->moving ? 1 : every;
    const int next = stride ? (int)MIN(frame, (divide_down(track->frame, stride) + 1) * stride) : frame;
    if (!node_seek(node, next) || !step_to(run, node, clock_step(node->clock, next)) ||
        (every && next % every == 0 && !tallies_take(&track->tallies, next))) {
        return false;
    }
    track->frame = next;
    return run_may_go_on(run);
}

bool lattice_reach(Run *run, Node *node, int frame) {
    const Track *const track = &run->tracks[node->step];
    if (!node->ready) {
        crop_planes(run->device, node_view(node->inputs[0]), (Point){0, 0}, node_view(node));
        if (!run_may_go_on(run)) {
            return false;
        }
        node->ready = true;
    }
    bool good = true;
    while (good && track->frame < frame) {
        const int count = frames_at_once(run, node, frame);
        good = count > 1 ? leap(run, node, count) : walk(run, node, frame);
    }
    return good;
}
