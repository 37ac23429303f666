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
enum { STEPS_BETWEEN_CHECKS = 32, CACHE_BYTES = 384 << 10 };

// Sites of one row, which lie a period apart and have consecutive lanes.
typedef struct {
    int lane, count;
    int x, y, z, replica;
} Stretch;

typedef struct {
    const SiteCode *code;
    const SiteGrid *grid;
    SiteJob job;    // A copy, whose planes change places as the passes go.
    unsigned swaps; // A bit for each field whose planes have changed places there.
    Machine machine;
    int pass, group;
    uint64_t step;
    unsigned checked_fields;
    bool is_cached; // The rows that the pass reads are probably in the cache.
    Stretch stretches[MOST_LANES];
    int stretch_count, lanes;
    void *rows[MOST_READINGS]; // While a long row is run: the row of each of the pass's readings, or NULL.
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

// Runs the worker's pass at its group's sites from `first` up to `end`. Short rows share a batch.
static void run_sites(Worker *worker, uint64_t first, uint64_t end) {
    const bool is_single = graph_is_single(&worker->code->program->graph);
    const int most_lanes = (int)(SLOT_BYTES / program_site_bytes(worker->code->program));
    const uint64_t across = (uint64_t)groups_extent(groups_of(worker), worker->grid, AXIS_X);
    const bool is_long = across >= (uint64_t)most_lanes && groups_of(worker)->periods[AXIS_X] == 1;
    while (first < end) {
        const uint64_t room = is_long ? across : (uint64_t)(most_lanes - worker->lanes);
        const uint64_t taken = MIN(MIN(across - first % across, end - first), room);
        Stretch stretch = stretch_of_row(worker, (uint32_t)(first / across), (int)(first % across));
        stretch.count = MIN(stretch.count, (int)taken);
        first += taken;
        if (is_long) {
            (is_single ? run_row_Floats : run_row_Doubles)(worker, stretch);
            continue;
        }
        worker->stretches[worker->stretch_count] = stretch;
        worker->stretch_count += stretch.count > 0;
        worker->lanes += stretch.count;
        if (worker->lanes > 0 && (worker->lanes == most_lanes || first == end)) {
            (is_single ? run_batch_Floats : run_batch_Doubles)(worker, false);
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

// Readies the worker for a pass, counted through all the job's steps.
static void seek(Worker *worker, const SiteJob *job, uint64_t stage) {
    const SiteCode *const code = worker->code;
    const uint64_t taken = stage / (uint64_t)code->program->pass_count;
    const bool checks_all = taken + 1 == job->steps || (taken + 1) % STEPS_BETWEEN_CHECKS == 0;
    worker->pass = (int)(stage % (uint64_t)code->program->pass_count);
    worker->step = job->step + taken;
    worker->machine.now = (uint32_t)worker->step;
    worker->checked_fields = code->facts[worker->pass].fields & ~(checks_all ? 0 : code->sticky_fields);
    unsigned swaps = site_code_swaps(code, taken);
    for (int pass = 0; pass < worker->pass; pass++) {
        swaps ^= code->facts[pass].swaps;
    }
    site_job_swap(&worker->job, swaps ^ worker->swaps);
    worker->swaps = swaps;
}

// Takes all the job's steps in some replicas. If `threads` is above 1, that many threads do so together.
static void run_steps(Worker *worker, const SiteJob *job, int first_replica, int replicas, int threads) {
    for (uint64_t stage = 0; stage < (uint64_t)job->steps * (uint64_t)worker->code->program->pass_count; stage++) {
        seek(worker, job, stage);
        const uint64_t each = groups_replica_sites(groups_of(worker), worker->grid);
        const uint64_t first = job->sites ? job->first_site : each * (uint64_t)first_replica;
        const uint64_t end = first + (job->sites ? job->sites : each * (uint64_t)replicas);
        for (worker->group = 0; worker->group < groups_of(worker)->count; worker->group++) {
            threads > 1 ? run_shared(worker, first, end, threads) : run_sites(worker, first, end);
        }
    }
}

// A flat lattice that overflows the cache takes several passes in one trip through memory (trapezoidal tiling). Each
// replica is cut into bands of rows. A band runs those passes in a wave, each `reach` rows behind the one before and
// on that many rows fewer at both ends. Then the triangles between the bands are filled in.
typedef struct {
    int stages; // The passes of one trip, or 0 if the lattice is not tiled.
    int reach, bands;
} Tiling;

static Tiling choose_tiling(const SiteCode *code, int threads) {
    const SiteProgram *const program = code->program;
    const SiteGrid *const grid = &program->grid;
    Tiling tiling = {0, 1, MIN(divide_up(threads, grid->replicas), grid->sides[AXIS_Y])};
    unsigned fields = 0;
    for (int pass = 0; pass < program->pass_count; pass++) {
        tiling.reach = MAX(tiling.reach, code->facts[pass].reach[AXIS_Y]);
        fields |= code->facts[pass].fields;
    }
    const size_t row_bytes = 2 * (size_t)count_bits(fields) * (size_t)grid->sides[AXIS_X] * program_site_bytes(program);
    if (program->targets == TARGETS_SPARE_FIELDS && grid->sides[AXIS_Z] == 1 &&
        row_bytes * (size_t)grid->sides[AXIS_Y] > 2 * (size_t)CACHE_BYTES) {
        const int rows = (int)MIN(MAX(CACHE_BYTES / row_bytes, 8), (size_t)(grid->sides[AXIS_Y] / tiling.bands / 2));
        tiling.stages = rows / tiling.reach > 1 ? MIN(rows / tiling.reach, (int)STEPS_BETWEEN_CHECKS) : 0;
    }
    return tiling;
}

static void run_rows(Worker *worker, int replica, int first, int end) {
    const uint64_t width = (uint64_t)worker->grid->sides[AXIS_X];
    const uint64_t start = (uint64_t)replica * grid_replica_sites(worker->grid);
    if (first < end && worker->machine.memory) {
        run_sites(worker, start + (uint64_t)first * width, start + (uint64_t)end * width);
    }
}

// Runs `stages` passes from `first` on, either in a band or in the triangle around the band's top.
static void run_tile(Worker *worker, const SiteJob *job, Tiling tiling, int tile, uint64_t first, bool is_triangle) {
    const int height = worker->grid->sides[AXIS_Y];
    const int replica = tile / tiling.bands;
    const int top = (int)((int64_t)height * (tile % tiling.bands) / tiling.bands);
    const int bottom = (int)((int64_t)height * (tile % tiling.bands + 1) / tiling.bands);
    const int at_once = divide_up(TASK_SITES, worker->grid->sides[AXIS_X]);
    for (int front = top; front < (is_triangle ? top + 1 : bottom); front += at_once) {
        for (int stage = 0; stage < tiling.stages; stage++) {
            const int lag = stage * tiling.reach;
            seek(worker, job, first + (uint64_t)stage);
            worker->is_cached = stage > 0;
            if (is_triangle) {
                run_rows(worker, replica, (top ? top : height) - lag, top ? top : height);
                run_rows(worker, replica, top, top + lag);
            } else {
                run_rows(worker, replica, MAX(front - lag, top + lag), MIN(front + at_once, bottom) - lag);
            }
        }
    }
}

static void run_tiled(Worker *worker, const SiteJob *job, Tiling tiling) {
    const uint64_t stages = (uint64_t)job->steps * (uint64_t)worker->code->program->pass_count;
    for (uint64_t first = 0; first < stages; first += (uint64_t)tiling.stages) {
        tiling.stages = (int)MIN((uint64_t)tiling.stages, stages - first);
        for (int phase = 0; phase < 2; phase++) {
#pragma omp for schedule(dynamic)
            for (int tile = 0; tile < tiling.bands * worker->grid->replicas; tile++) {
                run_tile(worker, job, tiling, tile, first, phase == 1);
            }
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
    const Tiling tiling = choose_tiling(code, threads);
    bool lacks_memory = false;
#pragma omp parallel num_threads(threads) reduction(|| : lacks_memory)
    {
        Worker worker = {code, grid, *job, .machine.environment = &job->environment};
        lacks_memory = !ON_UNIT(machine_open)(&worker.machine, &code->bytecode, graph_is_single(&program->graph), 0);
        if (tiling.stages) {
            run_tiled(&worker, job, tiling);
        } else if (shares) {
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
