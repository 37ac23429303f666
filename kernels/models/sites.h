// Runs a SiteProgram on either back end. The CPU interprets bytecode. A GPU gets generated kernels, of two kinds:
// streams (stream.h) for synchronous updates, and otherwise kernels with a thread for each site (ptx_sites.h).
#pragma once

#include "kernels/code/bytecode.h"
#include "kernels/core/dispatch.h"
#include "kernels/models/stream.h"

enum { MOST_FUSED_STEPS = 8 };

typedef struct {
    void *kernel;
    int blocks, threads; // For a kernel of one pass with a thread for each site, `blocks` is zero.
    unsigned swaps;      // A bit for each field that a stream leaves in its spare plane.
} SiteKernel;

// How a GPU takes steps: with launches for each pass, with streams of several steps, or with a resident kernel.
typedef enum { METHOD_UNDECIDED, METHOD_SEPARATE, METHOD_FUSED, METHOD_RESIDENT } SiteMethod;

// A program's code for one device. It is made when the program first runs.
typedef struct {
    const SiteProgram *program; // Set by the caller. The rest begins as zeros.
    PassFacts *facts;           // By pass.
    unsigned sticky_fields;
    // On the CPU. A reading's slot has the reading's number, and the targets' slots follow.
    Bytecode bytecode;
    Routine routines[MOST_PASSES];
    // On a GPU: kernels of one pass each, of several whole steps by their number, or of any number of steps.
    SiteKernel passes[MOST_PASSES], fused[MOST_FUSED_STEPS + 1], resident;
    // A test may set these three before the first run. The members of `wanted` that are not zero bind the streams.
    SiteMethod method;
    int best_steps; // The number of steps to fuse.
    StreamForm wanted;
    int requests[MOST_FUSED_STEPS + 1]; // How often each number of steps has been left over.
} SiteCode;

// Takes job->steps steps, and leaves the job with the fields' new planes. A failure is left in device->failure.
void sites_run(Device *device, SiteCode *code, SiteJob *job);
// Like sites_run, on one core of the host. Returns false if memory runs out.
bool sites_run_on_host(SiteCode *code, SiteJob *job);
// Frees the code and keeps its `program`, so that the next run compiles the program again.
void site_code_clear(SiteCode *code);

// Returns a bit for each field that `steps` steps leave in its spare plane, if each pass has a launch of its own.
unsigned site_code_swaps(const SiteCode *code, uint64_t steps);

DECLARE_KERNEL(sites, SiteCode *code, SiteJob *job);
