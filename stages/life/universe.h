// Life on an unbounded plane. The pattern is held either as tiles on the device, or as a quadtree on the host for
// HashLife and the list of changes. Both forms use the same coordinates, so no result depends on the algorithm.
#pragma once

#include "kernels/life/automaton.h"
#include "kernels/plane/hashlife.h"
#include "kernels/plane/tiles.h"
#include "stages/life/race.h"
#include "stages/outputs/sums.h"
#include "stages/plane_cells.h"
#include "stages/stage.h"

// The choices of the option `engine`: auto, grid and hashlife.
typedef enum { ALGORITHM_AUTO, ALGORITHM_TILES, ALGORITHM_HASHLIFE } Algorithm;

typedef struct {
    // Set when the stage is described.
    Task *task;
    Algorithm algorithm;
    Automaton *phases[2]; // For an even step and for an odd one.
    PlaneRule rule;       // Its `phases` are filled in by universe_prepare_rule.
    bool follows, hashes; // Whether the canvas follows the pattern, and whether the sums include hashes.
    bool has_walls;       // The strip has dead edges, and is no cylinder.
    Size strip;           // On a cylinder or a strip, the canvas's side that is finite, and zero for the other.

    bool started, on_tiles, has_lap_corner;
    PlanePoint origin; // Where the point (0, 0) of the tiles and the tree lies on the canvas.
    Tiles tiles;
    Quadtree tree;
    HashLife life;
    uint64_t stride; // The length of HashLife's next stride, in steps.
    uint64_t strode; // The sum of its strides of full length, since it last began with short ones.
    bool may_leap;   // The next stride tries to reach the frame at once.
    Race race;
    double seconds; // The estimated time that the last universe_advance took.
    // While a loop is filmed under `follow`: the canvas's corner in the first frame, and the fraction of a cell by
    // which the view is now ahead of the canvas.
    PlanePoint lap_corner;
    Glide glide;

    // Cached until the next step.
    bool has_sums, has_canvas;
    PlaneSums sums;
    PlaneChanges changes; // In the last step, if a table wants them.
} Universe;

static inline bool universe_is_strip(const Universe *universe) {
    return universe->strip.width > 0 || universe->strip.height > 0;
}

// universe.c
// Loads the task's input as the first state, with the input's top left at `corner`.
bool universe_start(Universe *universe, Point corner);
// Takes up to *steps steps from generation `step`. Sets *steps to the number taken, even on failure.
bool universe_advance(Universe *universe, uint64_t step, uint64_t *steps);
// Makes `rule` ready for the tiles or for HashLife. Call it before stepping other than by universe_advance.
bool universe_prepare_rule(Universe *universe, bool on_tiles);
// True if the tiles are stepped by way of a bounded lattice, and HashLife cannot run.
bool universe_needs_lattice(const Universe *universe);
// Like tiles_advance, but for a rule of any range, and for a strip.
uint64_t universe_step_tiles(const Universe *universe, Tiles *tiles, uint64_t step, uint64_t steps);
void universe_close(Universe *universe);
// Opens an empty tree of the kind that HashLife uses for the rule, as quadtree_open does.
bool universe_open_tree(const Universe *universe, Quadtree *tree, size_t budget);
// Call once the tiles (if `on_tiles`) or the tree hold the pattern. Converts the pattern if the chosen algorithm needs
// the other form.
bool universe_begin(Universe *universe, bool on_tiles);
// Sets the task's error after the pattern has outgrown its memory or the plane, or the device has failed. Returns
// false.
bool universe_fail(const Universe *universe);
// Opens the tree and copies the tiles' cells into it.
bool universe_copy_tiles(Universe *universe);

// universe_file.c
bool universe_save(const Universe *universe, Sink *sink);
bool universe_load(Universe *universe, FILE *file, uint64_t size);

// universe_view.c. `cells` and `row` are in device memory.
bool universe_draw_canvas(Universe *universe, View cells);
bool universe_draw_overview(Universe *universe, View cells);
// Writes a PlaneTally to `row`.
bool universe_tally(Universe *universe, void *row);
// These two implement `add` and `fits` of PlaneCells.
bool universe_add_to(Universe *universe, Quadtree *tree, int planes);
bool universe_fits(Universe *universe);
// Call before stepping. At the start of a loop, this notes where the view begins.
bool universe_anchor_lap(Universe *universe);
// Fails if cells lie beyond the finite side of a strip.
bool universe_fits_strip(Universe *universe);
// Between dead edges, a pattern that has moved across the strip has not repeated. This makes its hash tell so.
void universe_pin_hash(const Universe *universe, PlaneSums *sums);
// Like universe_advance for one step, and sets `changes`.
bool universe_advance_counting(Universe *universe, uint64_t step, uint64_t *steps);

// period.c
// Fills in repeat->steps and repeat->shift. The pattern is at `step`, and is known to repeat after repeat->frames
// frames of `frame_steps` steps each.
bool universe_measure_repeat(Universe *universe, uint64_t step, uint64_t frame_steps, Repeat *repeat);
