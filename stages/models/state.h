// A model's planes on the device, and the callbacks of `simulate` that run it.
#pragma once

#include "stages/models/model.h"

// The state of the stage, which begins with its Model.
typedef struct {
    Model model;
    SiteJob job;       // Its planes and its spare planes are the lattice's.
    uint64_t taken;    // The steps since the start.
    int weighed_frame; // The frame for which the kernels that move were last made, or -1.
} Simulation;

// Returns the device memory that the model takes.
size_t simulation_bytes(const Task *task);

bool model_start(Task *task);
bool model_advance(Task *task, Steps steps);
bool model_save(const Task *task, Sink *sink);
bool model_load(Task *task, FILE *file, uint64_t size);
bool model_show(Task *task, int port);
