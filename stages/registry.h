// Every type of stage.
#pragma once

#include "stages/stage.h"

// Ends with NULL.
extern const Stage *const STAGES[];

const char *kind_name(Kind kind);
// What to insert to get one of the `wanted` kinds from `given`, as a phrase for a message.
const char *registry_converter(Kind given, unsigned wanted);
// The same, to get another size.
const char *registry_resizer(void);
// The stage that brings a lattice to the size in its task's shape, for an input that takes the `wanted` kinds.
const Stage *registry_rescaler(unsigned wanted);
// The stage that averages an image down to the size in its task's shape, which divides the image's.
const Stage *registry_averager(void);
