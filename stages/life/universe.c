// Steps an unbounded plane, and chooses among the algorithms: tiles, HashLife and the list of changes.
// race.h explains how `engine: auto` chooses.
#include "stages/life/universe.h"

// Estimated seconds: the most for a fine tree's first stride, which tries to reach the frame at once; and the aim for
// one run by the list of changes.
static const double LEAP_SECONDS = 0.2;
static const double CHANGES_SECONDS = 0.04;
// The share of its credit that HashLife may spend on the leap.
static const double LEAP_SHARE = 0.01;

static int planes_of(const Universe *universe) {
    return cells_planes(universe->rule.states);
}

// Rule files get a fine tree even if they have two states, since most of their patterns are machines.
static bool wants_fine_tree(const Universe *universe) {
    return universe->phases[0]->rule.family == RULE_DIAGRAM;
}

bool universe_open_tree(const Universe *universe, Quadtree *tree, size_t budget) {
    return (wants_fine_tree(universe) ? quadtree_open_fine : quadtree_open)(tree, planes_of(universe), budget);
}

// Returns what is left of `budget` while the other algorithm holds `held` bytes. With a GPU, tiles and tree use
// separate memories.
static size_t budget_beside(const Universe *universe, size_t budget, size_t held) {
    return universe->task->device->unit == UNIT_CUDA ? budget : budget - MIN(budget, held);
}

// Returns the bytes that the quadtree may take while the tiles keep their memory.
static size_t universe_tree_budget(const Universe *universe) {
    return budget_beside(universe, universe->task->host_budget, tiles_bytes(&universe->tiles));
}

bool universe_fail(const Universe *universe) {
    const Task *const task = universe->task;
    plane_cells_fail(task, &universe->tree);
    if (universe->tree.fault != TREE_TOO_WIDE && !task->device->failure[0]) {
        error_append(task->error, ": it has outgrown %.0f MB. The same command goes on with a larger --memory%s",
                     (double)(universe->algorithm == ALGORITHM_TILES ? task->device_budget : task->host_budget) / 1e6,
                     universe->algorithm == ALGORITHM_AUTO || universe_needs_lattice(universe)
                         ? ""
                         : ", or with another `engine`");
    }
    return false;
}

void universe_close(Universe *universe) {
    tiles_close(&universe->tiles);
    quadtree_close(&universe->tree);
    universe->started = universe->has_lap_corner = universe->has_sums = universe->has_canvas = false;
}

static void restart_strides(Universe *universe, uint64_t stride) {
    universe->stride = stride;
    universe->strode = 0;
}

static void use_tree(Universe *universe) {
    tiles_close(&universe->tiles);
    universe->on_tiles = false;
    universe->tree.budget = universe->task->host_budget;
    universe->life = (HashLife){.tree = &universe->tree};
    restart_strides(universe, TILE_GENERATIONS);
}

bool universe_copy_tiles(Universe *universe) {
    Quadtree *const tree = &universe->tree;
    const bool opened = universe_open_tree(universe, tree, universe_tree_budget(universe));
    tree->origin = universe->origin;
    return opened && tiles_to_tree(&universe->tiles, tree);
}

static bool move_to_tree(Universe *universe) {
    tiles_rest(&universe->tiles);
    const bool moved = universe_copy_tiles(universe);
    if (moved) {
        use_tree(universe);
    } else {
        quadtree_close(&universe->tree);
    }
    return moved;
}

static bool count_tiles(const Universe *universe, double *count) {
    return quadtree_sums(&universe->tree, false, &(PlaneSums){0}, count);
}

// Replaces the tree by a copy that has only the pattern, and is of the kind that the rule wants. On failure the old
// tree stays.
static bool renew_tree(Universe *universe) {
    Quadtree other = {0};
    const bool copied = universe_open_tree(universe, &other, universe->task->host_budget) &&
                        quadtree_add_tree(&other, &universe->tree, MAX_PLANES, (PlanePoint){0, 0}, false);
    if (copied) {
        const Quadtree old = universe->tree;
        universe->tree = other;
        other = old;
        use_tree(universe);
    }
    quadtree_close(&other);
    return copied;
}

// Converts the tree to tiles. HashLife's memoized results are dropped first, to free memory.
static bool move_to_tiles(Universe *universe) {
    Task *const task = universe->task;
    double count = 0;
    if (!count_tiles(universe, &count) || tiles_least_bytes(count, planes_of(universe)) > (double)task->device_budget) {
        return false;
    }
    if (universe->life.steps > 0) {
        renew_tree(universe);
    }
    const size_t budget = budget_beside(universe, task->device_budget, quadtree_bytes(&universe->tree));
    universe->on_tiles = tiles_from_tree(&universe->tiles, task->device, budget, &universe->tree, count);
    if (universe->on_tiles) {
        universe->tiles.budget = task->device_budget;
        quadtree_close(&universe->tree);
    } else {
        tiles_close(&universe->tiles);
    }
    return universe->on_tiles;
}

bool universe_begin(Universe *universe, bool on_tiles) {
    double count = universe->tiles.given;
    universe->race = (Race){universe->task->device, universe->phases[0], .is_fine = wants_fine_tree(universe)};
    universe->on_tiles = on_tiles;
    if (!on_tiles) {
        universe->origin = universe->tree.origin;
        use_tree(universe);
    }
    universe->started = universe->algorithm == ALGORITHM_AUTO    ? on_tiles || count_tiles(universe, &count)
                        : universe->algorithm == ALGORITHM_TILES ? on_tiles || move_to_tiles(universe)
                                                                 : !on_tiles || move_to_tree(universe);
    // If a fine copy of a plain tree does not fit, the plain tree gives the same cells.
    if (universe->started && !universe->on_tiles && universe->race.is_fine && !universe->tree.is_fine) {
        renew_tree(universe);
    }
    universe->may_leap = !universe->on_tiles && universe->tree.is_fine;
    race_guess(&universe->race, count);
    return universe->started || universe_fail(universe);
}

// Reads the input into the tree. If the input has cells on its canvas, the tree is plain at first.
static bool read_tree(Universe *universe) {
    const Task *const task = universe->task;
    const PlaneCells *const cells = task->inputs->plane_cells;
    Quadtree *const tree = &universe->tree;
    if (!cells || cells->needs_canvas) {
        return input_read_plane_cells(task, tree, planes_of(universe), task->host_budget);
    }
    return (universe_open_tree(universe, tree, task->host_budget) || plane_cells_fail(task, tree)) &&
           input_add_plane_cells(task, tree, planes_of(universe));
}

// An input with no cells beyond its canvas is cut into tiles on the device if possible, and so avoids a copy to the
// host.
bool universe_start(Universe *universe, Point corner) {
    Task *const task = universe->task;
    universe_close(universe);
    universe->origin = (PlanePoint){corner.x, corner.y};
    universe->changes = (PlaneChanges){0, 0};
    if (!task->inputs->plane_cells && universe->algorithm != ALGORITHM_HASHLIFE &&
        tiles_from_view(&universe->tiles, task->device, planes_of(universe), task->device_budget, task->in[0],
                        (PlanePoint){0, 0})) {
        return universe_begin(universe, true);
    }
    tiles_close(&universe->tiles);
    if (!read_tree(universe)) {
        return false;
    }
    universe->tree.origin = (PlanePoint){universe->tree.origin.x + corner.x, universe->tree.origin.y + corner.y};
    return universe_begin(universe, false);
}

static uint64_t nanoseconds_of(double seconds) {
    return (uint64_t)MIN(MAX(1e9 * seconds, 1), 1e18);
}

// Runs the list of changes for up to `steps` steps, and returns its estimated seconds in universe->seconds. If the tree
// fills up, its garbage is dropped and no step is taken.
static ChangesRun run_changes(Universe *universe, uint64_t steps) {
    ChangesRun run;
    universe->life.cancel = universe->task->cancel;
    universe->life.work = universe->life.most_work = 0;
    if (changes_advance(&universe->life, universe->task->device, steps, nanoseconds_of(4 * CHANGES_SECONDS), &run) ==
        HASHLIFE_FAULT) {
        hashlife_forget(&universe->life);
    }
    universe->seconds = 1e-9 * (double)universe->life.work;
    return run;
}

// Updates the baseline's cost from the tree's pattern.
static void survey(Universe *universe) {
    double count = 0;
    if (count_tiles(universe, &count)) {
        race_note_growth(&universe->race, count);
    }
    if (universe->tree.is_fine) {
        const uint32_t changes = run_changes(universe, 0).changes;
        race_note_count(&universe->race, changes, universe->seconds);
    }
}

static void choose_algorithm(Universe *universe, uint64_t steps) {
    Race *const race = &universe->race;
    if (universe->on_tiles) {
        if (!race->outgrew_tree && race_wants_trial(race, steps, true)) {
            race->outgrew_tree = !move_to_tree(universe);
            race_note_move(race);
        }
        return;
    }
    if (race->by_changes) {
        race->by_changes = race_prefers_changes(race, steps) && !race_wants_trial(race, steps, false);
        if (race->by_changes) {
            return;
        }
        restart_strides(universe, TILE_GENERATIONS);
    }
    if ((!race->outgrew_tiles && race_credit(race, steps) <= 0) ||
        (universe->tree.is_fine && race_wants_count(race, steps))) {
        survey(universe);
    }
    if (race_credit(race, steps) > 0) {
        return;
    }
    race->by_changes = universe->tree.is_fine && race_prefers_changes(race, steps);
    if (!race->by_changes && !race->outgrew_tiles) {
        race->outgrew_tiles = !move_to_tiles(universe);
        race_note_move(race);
    }
}

bool universe_prepare_rule(Universe *universe, bool on_tiles) {
    const bool good =
        automaton_plane_rule(universe->phases, universe->task->device, universe->seconds, on_tiles, &universe->rule);
    universe->life.rule = universe->rule;
    return good;
}

bool universe_needs_lattice(const Universe *universe) {
    return rule_range(&universe->phases[0]->rule) > 1 || universe_is_strip(universe);
}

uint64_t universe_step_tiles(const Universe *universe, Tiles *tiles, uint64_t step, uint64_t steps) {
    Automaton *const automaton = universe->phases[0];
    if (universe_is_strip(universe)) {
        const Box strip = {-universe->origin.x, -universe->origin.y, universe->strip.width, universe->strip.height};
        return tiles_advance_strip(tiles, universe->phases, strip, step, steps);
    }
    if (rule_range(&automaton->rule) > 1) {
        return tiles_advance_far(tiles, automaton, (universe->origin.x ^ universe->origin.y) & 1, steps);
    }
    // A rule gets its netlist once walking its diagram has taken long enough (automaton.c). That time is checked only
    // between calls, so keep the calls short until then.
    const bool awaits_netlist =
        tiles->device->unit != UNIT_CUDA && automaton->life.circuit == CIRCUIT_NETLIST && !automaton->is_synthesized;
    return tiles_advance(tiles, &universe->rule, step, awaits_netlist ? MIN(steps, (uint64_t)TILE_GENERATIONS) : steps);
}

static bool step_tiles(Universe *universe, uint64_t step, uint64_t *steps) {
    Race *const race = &universe->race;
    *steps = universe_step_tiles(universe, &universe->tiles, step, *steps);
    if (*steps == 0) {
        race->outgrew_tiles = true;
        return universe->algorithm == ALGORITHM_AUTO && !race->outgrew_tree && move_to_tree(universe);
    }
    const Life *const life = universe->rule.phases;
    const Tiles *const tiles = &universe->tiles;
    const bool walks = tiles->device->unit == UNIT_CUDA ? !life->compiled : !life->netlist;
    const uint32_t used = tiles->pool.capacity - MIN(tiles->counts.free, tiles->pool.capacity);
    universe->seconds = race_note_tiles(race, tiles->work, used, *steps, walks);
    return true;
}

// A run takes a power of two of steps if it can, so that HashLife's memoized results stay in phase with the pattern.
static bool step_changes(Universe *universe, uint64_t *steps) {
    uint64_t wanted = 1;
    while (wanted < *steps && (double)wanted * universe->race.changes_step < CHANGES_SECONDS) {
        wanted *= 2;
    }
    const ChangesRun run = run_changes(universe, MIN(wanted, *steps));
    race_note_changes(&universe->race, run, universe->seconds);
    *steps = run.steps;
    return true;
}

// Takes one HashLife stride. Each stride is as long as all before it, so a distant step needs few strides, and a
// signal loses only the stride in progress. Every stride visits the upper part of the tree, which in a large machine
// is most of the work. So a fine tree first tries a leap to the frame. If the leap is stopped, its results stay
// memoized.
static bool step_tree(Universe *universe, uint64_t step, uint64_t *steps) {
    Race *const race = &universe->race;
    const uint64_t stride = universe->may_leap ? HASHLIFE_MOST_STEPS : universe->stride;
    const uint64_t wanted = universe->rule.alternates && step % 2 ? 1 : MIN(*steps, stride);
    const bool is_auto = universe->algorithm == ALGORITHM_AUTO;
    const bool races = is_auto && (!race->outgrew_tiles || race_prefers_changes(race, *steps));
    double most = races ? race_credit(race, *steps) + race_baseline(race, wanted, *steps) : 0;
    if (universe->may_leap) {
        most = races ? MIN(race_credit(race, *steps) * LEAP_SHARE, LEAP_SECONDS) : LEAP_SECONDS;
    }
    universe->life.cancel = universe->task->cancel;
    universe->life.work = 0;
    universe->life.most_work = races || universe->may_leap ? nanoseconds_of(most) : 0;
    const HashLifeEnd end = hashlife_advance(&universe->life, universe->task->device, step, wanted);
    const uint64_t taken = end == HASHLIFE_DONE ? wanted : 0;
    universe->seconds = 1e-9 * (double)universe->life.work;
    // A stopped leap is not held against HashLife, because the strides that follow will use its results.
    if (taken > 0 || !universe->may_leap) {
        race_note_stride(race, taken, *steps, universe->seconds);
    }
    *steps = taken;
    if (taken >= universe->stride) {
        universe->strode = MIN(universe->strode + taken, HASHLIFE_MOST_STEPS);
        universe->stride = universe->strode;
    }
    const bool has_leapt = universe->may_leap;
    universe->may_leap = false;
    if (end != HASHLIFE_FAULT || universe->tree.fault == TREE_TOO_WIDE) {
        return end != HASHLIFE_FAULT;
    }
    hashlife_forget(&universe->life);
    restart_strides(universe, MAX((has_leapt ? MIN(wanted, universe->stride) : wanted) / 4, 1));
    race->outgrew_tree = wanted == 1;
    return wanted > 1 || (is_auto && !race->outgrew_tiles && move_to_tiles(universe));
}

bool universe_advance(Universe *universe, uint64_t step, uint64_t *steps) {
    universe->has_sums = universe->has_canvas = false;
    // The counts that `auto` takes need the rule, and the chosen algorithm may need another form of it.
    bool is_ready = universe_prepare_rule(universe, universe->on_tiles);
    if (is_ready && universe->algorithm == ALGORITHM_AUTO) {
        universe->seconds = 0;
        choose_algorithm(universe, *steps);
        is_ready = universe_prepare_rule(universe, universe->on_tiles);
    }
    if (!is_ready) {
        *steps = 0;
        return universe_fail(universe);
    }
    universe->seconds = 0;
    const bool good = universe->on_tiles          ? step_tiles(universe, step, steps)
                      : universe->race.by_changes ? step_changes(universe, steps)
                                                  : step_tree(universe, step, steps);
    return good || universe_fail(universe);
}
