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

static bool step_to(Run *run, Node *node, uint64_t target) {
    Track *const track = &run->tracks[node->step];
    const double work = step_work(run, node);
    while (track->step < target) {
        uint64_t steps = (uint64_t)real_clamp(run->quantum / work, 1, 0x1p40);
        steps = MIN(target - track->step, steps > STEP_GRAIN ? steps - steps % STEP_GRAIN : steps);
        Lattice lattice = {node_view(node), node->blocks[BLOCK_SCRATCH].data};
        run_start_timer(run);
        node->stage->advance(&node->task, &lattice, track->step, steps);
        run_stop_timer(run, node);
        node->blocks[BLOCK_OUTPUT].data = lattice.cells.data;
        node->blocks[BLOCK_SCRATCH].data = lattice.spare;
        track->step += steps;
        pace(run, work * (double)steps);
        run->progress.cell_updates += (double)rect_area(node->rect) * (double)steps;
        run_progress(run, (double)track->step / (double)clock_step(node->clock, run->plan->frames - 1));
        if (!run_may_go_on(run)) {
            return false;
        }
    }
    return true;
}

bool lattice_reach(Run *run, Node *node, int frame) {
    Track *const track = &run->tracks[node->step];
    if (!node->ready) {
        crop_planes(run->device, node_view(node->inputs[0]), (Point){0, 0}, node_view(node));
        if (!run_may_go_on(run)) {
            return false;
        }
        node->ready = true;
    }
    const int64_t every = node->tally_every;
    while (track->frame < frame) {
        const int64_t stride = node->moving ? 1 : every;
        const int next = stride ? (int)MIN(frame, (divide_down(track->frame, stride) + 1) * stride) : frame;
        if (!node_seek(node, next) || !step_to(run, node, clock_step(node->clock, next)) ||
            (every && next % every == 0 && !tallies_take(&track->tallies, next))) {
            return false;
        }
        track->frame = next;
    }
    return true;
}
