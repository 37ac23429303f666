#include "pipeline/run/tallies.h"

static Tally *slots_of(const Tallies *tallies) {
    return tallies->node->blocks[BLOCK_TALLIES].data;
}

static void clear_slots(const Tallies *tallies, int count) {
    tallies->device->backend->set(tallies->device, slots_of(tallies), 0, (size_t)count * sizeof(Tally));
}

void tallies_open(Tallies *tallies, Plan *plan, Device *device, const Outbox *outbox, const Node *node) {
    const size_t slots = node->blocks[BLOCK_TALLIES].bytes / sizeof(Tally);
    *tallies = (Tallies){plan,
                         device,
                         outbox,
                         node,
                         pool_take(&plan->pool, slots * sizeof(Sample)),
                         pool_take(&plan->pool, slots * sizeof(Tally)),
                         .taken = -1,
                         .latest.frame = -1};
    clear_slots(tallies, (int)slots);
}

Tally *tallies_reserve(Tallies *tallies, int frame, int every, int *count) {
    if (tallies->count == TALLY_SLOTS && !tallies_drain(tallies)) {
        return NULL;
    }
    const Node *const node = tallies->node;
    Tally *const first = slots_of(tallies) + tallies->count;
    *count = MIN(*count, TALLY_SLOTS - tallies->count);
    for (int i = 0; i < *count; i++) {
        tallies->taken = frame + i * every;
        tallies->samples[tallies->count++] = (Sample){
            .frame = tallies->taken, .step = clock_step(node->clock, tallies->taken), .spins = node->task.shape.spins};
    }
    return first;
}

bool tallies_take(Tallies *tallies, int frame) {
    if (tallies->taken == frame) {
        return true;
    }
    const Node *const node = tallies->node;
    const Census census = {node_view(node), .bonds = node->task.shape.spins.present,
                           .hash = node_stops_on_repeat(node)};
    Tally *const slot = tallies_reserve(tallies, frame, 1, &(int){1});
    if (slot) {
        RUN_KERNEL(tally, tallies->device, &census, slot);
    }
    return slot;
}

// To the outputs that want the last frame alone, or to the others.
static bool deliver(const Tallies *tallies, const Sample *samples, int count, bool last) {
    for (int step = tallies->node->step; step < tallies->plan->count; step++) {
        const Node *const output = tallies->plan->order[step];
        if (!node_is_table(output) || output->inputs[0] != tallies->node || last != (output->every == EVERY_LAST)) {
            continue;
        }
        for (int i = 0; i < count; i++) {
            if (every_is_due(output->every, samples[i].frame, last) &&
                !output->stage->record(&output->task, &outbox_draft(tallies->outbox, output)->sink, &samples[i])) {
                return draft_blame(outbox_draft(tallies->outbox, output));
            }
        }
    }
    return true;
}

bool tallies_drain(Tallies *tallies) {
    const int count = tallies->count;
    if (count == 0) {
        return true;
    }
    tallies->count = 0;
    if (!device_fetch(tallies->device, tallies->downloaded, slots_of(tallies), (size_t)count * sizeof(Tally))) {
        return false;
    }
    clear_slots(tallies, count);
    for (int i = 0; i < count; i++) {
        tallies->samples[i].tally = tallies->downloaded[i];
    }
    tallies->latest = tallies->samples[count - 1];
    return deliver(tallies, tallies->samples, count, false);
}

bool tallies_finish(Tallies *tallies, int frame) {
    return tallies_drain(tallies) && (tallies->latest.frame != frame || deliver(tallies, &tallies->latest, 1, true));
}
