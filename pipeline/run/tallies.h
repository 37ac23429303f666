// A node's sums on their way to the outputs that read them. They gather on the device, and come down thousands at a
// time.
#pragma once

#include "pipeline/run/outbox.h"

typedef struct {
    const Plan *plan;
    Device *device;
    const Outbox *outbox;
    const Node *node;
    Sample *samples; // The frames of those on the device.
    Tally *downloaded;
    int count;
    int taken;     // The last frame that has been given a slot, or -1.
    Sample latest; // The last that has come down. Its frame is -1 at first.
} Tallies;

void tallies_open(Tallies *tallies, Plan *plan, Device *device, const Outbox *outbox, const Node *node);
// Queues the sums of the node's buffer as it stands, unless this frame's have been.
bool tallies_take(Tallies *tallies, int frame);
// Sets aside up to *count slots in a row, for a lattice to fill at `frame` and every so many after it. Gives the first
// and sets *count, or gives NULL after a failure.
Tally *tallies_reserve(Tallies *tallies, int frame, int every, int *count);
// Waits for the device, and gives what has gathered to the outputs.
bool tallies_drain(Tallies *tallies);
// Drains, and gives the last frame to the outputs that want only that.
bool tallies_finish(Tallies *tallies, int frame);
