// Copies a buffer with a shift, for the stages that move one.
#pragma once

#include "kernels/pictures/crop.h"

// Queues the kernel for the kind of crop->in.
void crop_run(Device *device, const Crop *crop, View out);
