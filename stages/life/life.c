// life: Conway's Life and its relatives.
#include "kernels/life/life.h"
#include "stages/lattice.h"

#include <xxhash.h>

typedef enum { EDGES_WRAP, EDGES_DEAD } Edges;

typedef struct {
    LatticeOptions lattice;
    const char *rule;
    Edges edges;
} Options;

typedef struct {
    Lattice lattice;
    Rule rule;
    bool wrap;
} State;

static const Option table[] = {
    {OPTION(rule, TEXT), .flags = OPTION_DERIVED,
     .help = "Such as B36/S23, B2/S34H, B13/S012V or B2/S/C3. By default the pattern's, or B3/S23"},
    {OPTION(edges, CHOICE), CHOICES("wrap", "dead"), .flags = OPTION_DERIVED,
     .help = "By default as the pattern's grid states; else dead after a pattern, and otherwise wrap"},
    LATTICE_OPTIONS,
    {0},
};

static bool blame(const Task *task, const void *member, const char *advice) {
    error_append(task->error, "%s", task_given(task, member) ? "" : advice);
    return task_blame(task, member);
}

static bool find_edges(Task *task, bool *wrap) {
    const Options *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    const char *const own = options->rule ? rule_grid(options->rule) : NULL;
    const char *const stated = own ? own : in->meaning.cells.drawn ? rule_grid(in->meaning.cells.rule.text) : NULL;
    const char *const advice = "; to run the pattern on this canvas all the same, set `edges`";
    Grid grid = {.wrap = !in->meaning.cells.drawn, .size = in->size};
    if (task_given(task, &options->edges)) {
        grid.wrap = options->edges == EDGES_WRAP;
    } else if (stated && !grid_parse(stated, &grid, task->error)) {
        return blame(task, own ? &options->rule : NULL, advice);
    }
    if (!size_equal(grid.size, in->size)) {
        error_set(task->error, STATUS_CONFIG, "the bounded grid `%s` needs `size: [%d, %d]`", stated, grid.size.width,
                  grid.size.height);
        return blame(task, own ? &options->rule : NULL, advice);
    }
    *wrap = grid.wrap;
    return true;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    State *const state = task->state;
    const char *const text = options->rule ? options->rule : in->meaning.cells.drawn ? in->meaning.cells.rule.text : "";
    state->rule = CONWAY_RULE;
    if (text[0] && text[0] != ':' && !rule_parse(text, &state->rule, task->error)) {
        return blame(task, &options->rule, "; the pattern states it, and `rule` would choose another");
    }
    if (in->states > state->rule.states) {
        return TASK_FAIL(
            task, &options->rule,
            "the cells have states up to %d, but the rule's end at %d; a `mask` stage would keep the live ones alone",
            in->states - 1, state->rule.states - 1);
    }
    if (!find_edges(task, &state->wrap)) {
        return false;
    }
    task->outputs[0].states = state->rule.states;
    const RuleText whole = rule_text(state->rule, (Grid){state->wrap, in->size});
    task->derived = XXH3_64bits(whole.text, strlen(whole.text));
    return lattice_describe(task, (CellModel){.rule = whole});
}

static void step(const Task *task, Lattice *lattice, uint64_t first, uint64_t steps) {
    (void)first;
    const State *const state = task->state;
    life_run(task->device, state->rule, state->wrap, lattice, steps);
}

static bool advance(Task *task, Steps steps) {
    return lattice_advance(task, steps, step,
                           life_takes_tallies(task->device, ((const State *)task->state)->lattice.cells));
}

const Stage life_stage = {
    .name = "life",
    .summary = "Runs a Life-like or Generations rule, with Moore, von Neumann or hexagonal neighbours",
    .notes = "A rule is B/S in any common spelling (`B3/S23`, `b3s23`, `23/3`), with `V` for von Neumann neighbours or "
             "`H` for hexagonal ones, which lack the north-east and the south-west. Generations rules add the number "
             "of states (`B2/S/C3`, `/2/3`). B0 runs by its definition, so the background blinks. Of Golly's bounded "
             "grids, the torus `T` and the plane `P` run; others are refused.",
    .example = "- {type: random}\n"
               "- {type: life, rule: B36/S23, steps: 100}\n",
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .cost = lattice_life_cost,
    LATTICE_STAGE(advance, lattice_bytes_with_spare),
};
