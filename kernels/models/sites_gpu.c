// Runs a SiteProgram on a GPU: chooses its kernels, compiles each when it is first needed, and launches them.
#include "kernels/models/ptx_sites.h"
#include "kernels/models/sites.h"

#include <stdio.h>
#include <stdlib.h>

extern const char models_template[];

enum { SITE_THREADS = 256, THREAD_SITES = 4, MULTIPROCESSOR_THREADS = 2048 };
enum { MOST_RESIDENT_THREADS = 512, MOST_RESIDENT_SITES = 1 << 16, MOST_RESIDENT_STEPS = 256 };
// Steps that are left over get a kernel of their own once the same number has been left over this many times.
enum { REQUESTS_TO_COMPILE = 16 };

// Takes over `text`.
static SiteKernel load(Device *device, char *text, int blocks, int threads) {
    if (!text && !device->failure[0]) {
        snprintf(device->failure, sizeof device->failure, "too little memory for a model");
    }
    const SiteKernel kernel = {text && !device->failure[0] ? device->backend->load_kernel(device, text) : NULL, blocks,
                               threads, 0};
    free(text);
    return kernel;
}

// Returns the stream's estimate, and compiles the stream if `kernel` is not NULL and the stream is possible.
static double make_stream(Device *device, const SiteCode *code, StreamForm form, SiteKernel *kernel) {
    Stream stream = {0};
    form.columns = code->wanted.columns;
    form.layers = form.steps * form.passes > 1 ? code->wanted.layers : 0;
    form.band_rows = code->wanted.band_rows;
    const double cycles = code->program->is_update && code->program->targets == TARGETS_SPARE_FIELDS
                              ? stream_choose(&stream, code->program, code->facts, form, device)
                              : (double)INFINITY;
    if (kernel && isfinite(cycles)) {
        const int units = (int)stream_units(&stream);
        const int layers = stream.form.layers;
        *kernel = load(device, stream_ptx(models_template, &stream),
                       layers > 1 ? units : (units - 1) / STREAM_BLOCK_WARPS + 1,
                       STREAM_LANES * (layers > 1 ? layers : STREAM_BLOCK_WARPS));
        for (int field = 0; field < MOST_FIELDS; field++) {
            kernel->swaps |= (unsigned)signal_is_computed(stream.last[FIRST_FIELD_PLANE + field]) << field;
        }
    }
    return cycles;
}

static StreamForm whole_steps(const SiteCode *code, int steps) {
    return (StreamForm){0, code->program->pass_count, .steps = steps};
}

// Returns the cycles that one multiprocessor takes for a site, if a thread fetches all that the site reads.
static double site_cycles(const PassFacts *facts) {
    return (facts->cost + 8.0 * facts->reading_count + 40.0 * facts->taps + 30) / 100;
}

// Returns the estimated cycles of a step if each pass has launches of its own.
static double separate_cycles(Device *device, const SiteCode *code) {
    const SiteProgram *const program = code->program;
    double cycles = 0;
    for (int pass = 0; pass < program->pass_count; pass++) {
        const double streamed = make_stream(device, code, (StreamForm){pass, 1, .steps = 1}, NULL);
        cycles += isfinite(streamed) ? streamed
                                     : (double)program->passes[pass].groups.count * LAUNCH_CYCLES +
                                           (double)grid_sites(&program->grid) * site_cycles(&code->facts[pass]) /
                                               device->multiprocessors;
    }
    return cycles;
}

static SitesForm resident_form(const Device *device, const SiteProgram *program) {
    const int sites = (int)groups_replica_sites(&program->passes->groups, &program->grid);
    const int replicas = clamp_int(SITE_THREADS / sites, 1, divide_up(program->grid.replicas, device->multiprocessors));
    return (SitesForm){0, replicas,
                       MIN((int)round_up((size_t)(sites * replicas), STREAM_LANES), MOST_RESIDENT_THREADS)};
}

static double resident_cycles(const Device *device, const SiteCode *code) {
    enum { BARRIER_CYCLES = 800 };
    const SiteProgram *const program = code->program;
    if (grid_replica_sites(&program->grid) > MOST_RESIDENT_SITES) {
        return (double)INFINITY;
    }
    const double sites =
        (double)grid_replica_sites(&program->grid) * divide_up(program->grid.replicas, device->multiprocessors);
    double cycles = 0;
    for (int pass = 0; pass < program->pass_count; pass++) {
        cycles += (double)program->passes[pass].groups.count * BARRIER_CYCLES + sites * site_cycles(&code->facts[pass]);
    }
    return cycles;
}

// The runner asks for steps in multiples that all these numbers divide.
static void choose_method(Device *device, SiteCode *code) {
    static const int counts[] = {1, 2, 3, 4, 6, MOST_FUSED_STEPS};
    code->method = METHOD_SEPARATE;
    if (!code->program->is_update) {
        return;
    }
    double best = separate_cycles(device, code);
    for (int i = 0; i < COUNT(counts); i++) {
        // More steps take longer to compile, so they must gain something.
        const double cycles = make_stream(device, code, whole_steps(code, counts[i]), NULL) / counts[i];
        if (cycles < 0.98 * best) {
            best = cycles;
            code->method = METHOD_FUSED;
            code->best_steps = counts[i];
        }
    }
    code->method = resident_cycles(device, code) < best ? METHOD_RESIDENT : code->method;
}

static void launch(Device *device, const SiteKernel *kernel, int blocks, const SiteJob *job) {
    if (kernel->kernel) {
        device->backend->launch(device, kernel->kernel, blocks, 1, kernel->threads, (const void *[]){job});
    }
}

static void launch_groups(Device *device, const SiteProgram *program, const SiteKernel *kernel, int pass, SiteJob job) {
    const Groups *const groups = &program->passes[pass].groups;
    job.sites = job.sites ? job.sites : groups_replica_sites(groups, &program->grid) * (uint64_t)program->grid.replicas;
    const uint64_t blocks = (job.sites - 1) / SITE_THREADS + 1;
    const uint64_t filling = (uint64_t)device->multiprocessors * MULTIPROCESSOR_THREADS / SITE_THREADS;
    for (job.group = 0; job.group < (uint32_t)groups->count; job.group++) {
        launch(device, kernel, (int)MAX(MIN(blocks, 4 * filling), blocks / THREAD_SITES), &job);
    }
}

// This function takes one step, and the next two take some of the `left` steps. Each sets job->steps to the steps
// taken.
static void take_separate_step(Device *device, SiteCode *code, SiteJob *job) {
    const SiteProgram *const program = code->program;
    job->steps = 1;
    for (int pass = 0; pass < program->pass_count; pass++) {
        SiteKernel *const kernel = &code->passes[pass];
        if (!kernel->threads && !isfinite(make_stream(device, code, (StreamForm){pass, 1, .steps = 1}, kernel))) {
            *kernel = load(device, sites_ptx(models_template, program, code->facts, (SitesForm){pass, 0, SITE_THREADS}),
                           0, SITE_THREADS);
        }
        if (kernel->blocks) {
            launch(device, kernel, kernel->blocks, job);
        } else {
            launch_groups(device, program, kernel, pass, *job);
        }
        site_job_swap(job, code->facts[pass].swaps);
    }
}

static void take_fused_steps(Device *device, SiteCode *code, SiteJob *job, uint32_t left) {
    int steps = (int)MIN(left, (uint32_t)code->best_steps);
    if (steps < code->best_steps && code->requests[steps] < REQUESTS_TO_COMPILE) {
        code->requests[steps]++;
        steps = 1;
    }
    SiteKernel *const kernel = &code->fused[steps];
    if (!kernel->threads && !isfinite(make_stream(device, code, whole_steps(code, steps), kernel))) {
        take_separate_step(device, code, job);
        return;
    }
    job->steps = (uint32_t)steps;
    launch(device, kernel, kernel->blocks, job);
    site_job_swap(job, kernel->swaps);
}

static void take_resident_steps(Device *device, SiteCode *code, SiteJob *job, uint32_t left) {
    const SiteProgram *const program = code->program;
    if (!code->resident.threads) {
        const SitesForm form = resident_form(device, program);
        code->resident = load(device, sites_ptx(models_template, program, code->facts, form),
                              divide_up(program->grid.replicas, form.block_replicas), form.threads);
    }
    job->steps = MIN(left, (uint32_t)MOST_RESIDENT_STEPS);
    launch(device, &code->resident, code->resident.blocks, job);
    site_job_swap(job, site_code_swaps(code, job->steps));
}

void sites_cuda(Device *device, SiteCode *code, SiteJob *job) {
    if (code->method == METHOD_UNDECIDED) {
        choose_method(device, code);
    }
    SiteJob own = *job;
    environment_round(&own.environment);
    for (uint32_t left = job->steps; left > 0 && !device->failure[0]; left -= own.steps, own.step += own.steps) {
        if (code->method == METHOD_SEPARATE) {
            take_separate_step(device, code, &own);
        } else {
            (code->method == METHOD_FUSED ? take_fused_steps : take_resident_steps)(device, code, &own, left);
        }
    }
    memcpy(job->planes, own.planes, sizeof own.planes);
    memcpy(job->targets, own.targets, sizeof own.targets);
}
