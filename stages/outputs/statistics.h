// What thermal spins need to know of the table that averages them.
#pragma once

#include "stages/stage.h"

extern const Stage statistics_stage;

// Whether the columns of these options need the Modes of Ising spins.
bool statistics_needs_modes(const void *options);
