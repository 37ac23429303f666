// Runs a SiteProgram on the CPU. The sites of a group are cut into batches that fill the interpreter's lanes. Where a
// batch is one stretch of a row, the interpreter reads and writes the planes directly.
#include "kernels/code/machine.h"
#include "kernels/core/atomics.h"
#include "kernels/core/vectors.h"
#include "kernels/models/sites.h"

#include <stdio.h>
#include <stdlib.h>

// A thread that runs whole replicas takes at least this many sites at a time.
enum { TASK_SITES = 4096 };
enum { STEPS_BETWEEN_CHECKS = 32 };

// Sites of one row, which lie a period apart and have consecutive lanes.
typedef struct {
    int lane, count;
    int x, y, z, replica;
} Stretch;

typedef struct {
    const SiteCode *code;
    const SiteGrid *grid;
    SiteJob job; // A copy, whose planes change places as the passes go.
    Machine machine;
    int pass, group;
    uint64_t step;
    unsigned checked_fields;
    Stretch stretches[MOST_LANES];
    int stretch_count, lanes;
} Worker;

static const Groups *groups_of(const Worker *worker) {
    return &worker->code->program->passes[worker->pass].groups;
}

static size_t replica_start(const Worker *worker, const Stretch *stretch) {
    return (size_t)stretch->replica * grid_replica_sites(worker->grid);
}

static size_t stretch_start(const Worker *worker, const Stretch *stretch) {
    return replica_start(worker, stretch) + (size_t)grid_row_start(worker->grid, stretch->y, stretch->z) +
           (size_t)stretch->x;
}

// Whether the lanes are consecutive sites of one row, and the interpreter computes no lanes beyond them.
static bool is_one_stretch(const Worker *worker, size_t site_bytes) {
    return worker->stretch_count == 1 && groups_of(worker)->periods[AXIS_X] == 1 &&
           worker->machine.bytes == (size_t)worker->lanes * site_bytes;
}

static void set_places(Worker *worker) {
    Machine *const machine = &worker->machine;
    const int period = groups_of(worker)->periods[AXIS_X];
    for (const Stretch *stretch = worker->stretches; stretch < worker->stretches + worker->stretch_count; stretch++) {
        const Stretch own = *stretch;
        const int slice = own.replica * worker->grid->sides[AXIS_Z] + own.z;
        for (int i = 0; i < own.count; i++) {
            machine->columns[own.lane + i] = own.x + i * period;
            machine->rows[own.lane + i] = own.y;
            machine->slices[own.lane + i] = slice;
        }
    }
}

#define Real Floats
#define Scalar float
#include "kernels/models/batch.h"
#undef Real
#undef Scalar
#define Real Doubles
#define Scalar double
#include "kernels/models/batch.h"

// Returns the sites of the group in one of its rows, from its site `first` in that row on. They may be none.
static Stretch stretch_of_row(const Worker *worker, uint32_t row, int first) {
    const Groups *const groups = groups_of(worker);
    const int *const periods = groups->periods;
    const int *const sides = worker->grid->sides;
    const uint32_t rows = (uint32_t)groups_extent(groups, worker->grid, AXIS_Y);
    const uint32_t layers = (uint32_t)groups_extent(groups, worker->grid, AXIS_Z);
    const int later = worker->group / periods[AXIS_X];
    Stretch stretch = {worker->lanes, .y = (int)(row % rows) * periods[AXIS_Y] + later % periods[AXIS_Y],
                       .z = (int)(row / rows % layers) * periods[AXIS_Z] + later / periods[AXIS_Y],
                       .replica = (int)(row / rows / layers)};
    stretch.x = first * periods[AXIS_X] +
                (worker->group + (groups->is_checkerboard ? stretch.y + stretch.z : 0)) % periods[AXIS_X];
    const bool is_inside = stretch.x < sides[AXIS_X] && stretch.y < sides[AXIS_Y] && stretch.z < sides[AXIS_Z];
    stretch.count = is_inside ? divide_up(sides[AXIS_X] - stretch.x, periods[AXIS_X]) : 0;
    return stretch;
}

// Runs the worker's pass at its group's sites from `first` up to `end`. A long row gets batches of its own.
static void run_sites(Worker *worker, uint64_t first, uint64_t end) {
    const bool is_single = graph_is_single(&worker->code->program->graph);
    const int most_lanes = (int)(SLOT_BYTES / program_site_bytes(worker->code->program));
    const uint64_t across = (uint64_t)groups_extent(groups_of(worker), worker->grid, AXIS_X);
    while (first < end) {
        const uint64_t taken = MIN(MIN(across - first % across, end - first), (uint64_t)(most_lanes - worker->lanes));
        Stretch stretch = stretch_of_row(worker, (uint32_t)(first / across), (int)(first % across));
        stretch.count = MIN(stretch.count, (int)taken);
        worker->stretches[worker->stretch_count] = stretch;
        worker->stretch_count += stretch.count > 0;
        worker->lanes += stretch.count;
        first += taken;
        if (worker->lanes > 0 && (worker->lanes == most_lanes || first == end || across >= 2 * (uint64_t)most_lanes)) {
            (is_single ? run_batch_Floats : run_batch_Doubles)(worker);
            worker->lanes = worker->stretch_count = 0;
        }
    }
}

// The threads of the enclosing parallel region share the sites, in whole rows if there are enough.
static void run_shared(Worker *worker, uint64_t first, uint64_t end, int threads) {
    const uint64_t across = (uint64_t)groups_extent(groups_of(worker), worker->grid, AXIS_X);
    const uint64_t share = (end - first - 1) / (uint64_t)threads + 1;
    const uint64_t piece = round_up(MIN(share, 1U << 16), share > 4 * across ? across : MOST_LANES);
#pragma omp for schedule(dynamic)
    for (uint64_t at = first; at < end; at += piece) {
        if (worker->machine.memory) {
            run_sites(worker, at, MIN(at + piece, end));
        }
    }
}

// Takes all the job's steps in some replicas. If `threads` is above 1, that many threads do so together.
static void run_steps(Worker *worker, const SiteJob *job, int first_replica, int replicas, int threads) {
    const SiteCode *const code = worker->code;
    worker->job = *job;
    for (uint32_t taken = 0; taken < job->steps; taken++) {
        const bool checks_all = taken + 1 == job->steps || (taken + 1) % STEPS_BETWEEN_CHECKS == 0;
        worker->step = job->step + taken;
        worker->machine.now = (uint32_t)worker->step;
        for (worker->pass = 0; worker->pass < code->program->pass_count; worker->pass++) {
            const uint64_t each = groups_replica_sites(groups_of(worker), worker->grid);
            const uint64_t first = job->sites ? job->first_site : each * (uint64_t)first_replica;
            const uint64_t end = first + (job->sites ? job->sites : each * (uint64_t)replicas);
            const unsigned fields = code->facts[worker->pass].fields;
            worker->checked_fields = checks_all ? fields : fields & ~code->sticky_fields;
            for (worker->group = 0; worker->group < groups_of(worker)->count; worker->group++) {
                threads > 1 ? run_shared(worker, first, end, threads) : run_sites(worker, first, end);
            }
            site_job_swap(&worker->job, code->program->targets == TARGETS_SPARE_FIELDS ? fields : 0);
        }
    }
}

// Given enough replicas, a thread takes a few through all the steps, which keeps them in its cache and needs no
// barrier.
void ON_UNIT(sites)(Device *device, SiteCode *code, SiteJob *job) {
    const SiteProgram *const program = code->program;
    const SiteGrid *const grid = &program->grid;
    const uint64_t replica_sites = groups_replica_sites(&program->passes->groups, grid);
    const uint64_t sites = job->sites ? job->sites : replica_sites * (uint64_t)grid->replicas;
    const int threads = threads_for(device, sites * (uint64_t)(1 + (code->facts->cost + code->facts->taps) / 64));
    const bool shares = threads > 1 && (job->sites || grid->replicas < 4 * threads);
    const int in_task = job->sites
                            ? grid->replicas
                            : clamp_int((int)(TASK_SITES / replica_sites), 1, divide_up(grid->replicas, threads));
    bool lacks_memory = false;
#pragma omp parallel num_threads(threads) reduction(|| : lacks_memory)
    {
        Worker worker = {code, grid, .machine.environment = &job->environment};
        lacks_memory = !ON_UNIT(machine_open)(&worker.machine, &code->bytecode, graph_is_single(&program->graph), 0);
        if (shares) {
            run_steps(&worker, job, 0, grid->replicas, threads);
        } else {
#pragma omp for schedule(dynamic)
            for (int replica = 0; replica < grid->replicas; replica += in_task) {
                if (!lacks_memory) {
                    run_steps(&worker, job, replica, MIN(in_task, grid->replicas - replica), 1);
                }
            }
        }
        free(worker.machine.memory);
    }
    site_job_swap(job, site_code_swaps(code, job->steps));
    if (lacks_memory) {
        snprintf(device->failure, sizeof device->failure, "too little memory for a model");
    }
}
