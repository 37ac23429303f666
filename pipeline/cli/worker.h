// Runs jobs one after another as the command line asks, on a device that it opens when the first of them needs one.
#pragma once

#include "pipeline/batch/job.h"
#include "pipeline/cli/arguments.h"

typedef struct {
    const Arguments *arguments;
    int threads; // Zero for all.
    RunOptions options;
    Device device; // Its backend is NULL until it is open.
    double start_seconds;
} Worker;

// Before the first worker. From now on a signal asks the run to stop.
void workers_prepare(void);
Worker worker_new(const Arguments *arguments);
// Opens the device. After job_assess.
bool worker_prepare(Worker *worker, Job *job);
// Runs the job, and prints its warnings and any timings.
bool worker_run(Worker *worker, Job *job);
// Both print nothing under --quiet. One takes warnings as warnings_print does, and the other names a plan's unread
// stages.
void print_warnings(const Arguments *arguments, Warnings *warnings, const char *subject);
void print_unread(const Arguments *arguments, const Plan *plan);
void worker_close(Worker *worker);
