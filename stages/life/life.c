// life: Conway's Life and its relatives. This file reads the options and chooses an engine (engine.h) by the edges.
#include "stages/life/engine.h"

#include <xxhash.h>

// The option `edges` has one choice beyond the values of Edges.
enum { EDGES_BOUNDED = EDGES_NONE + 1 };

typedef LifeOptions Options;

static const Option table[] = {
    {OPTION(rule, TEXT), .flags = OPTION_DERIVED, .format = &RULE_FORMAT,
     .help = "Such as B36/S23, B2-a/S12, B2/S/C3, R5,C0,M1,S34..58,B34..45,NM, LifeHistory or Rule30; or a .rule "
             "file's path or "
             "name. By default the one that its cells come with, or B3/S23"},
    {OPTION(edges, CHOICE), CHOICES("wrap", "dead", "none", "bounded"), .flags = OPTION_DERIVED,
     .help = "none is an endless plane; bounded is the grid that the rule states, or else dead. By default that grid; "
             "else none after a pattern, the same as an earlier `life`, and otherwise wrap"},
    {OPTION(engine, CHOICE), .fallback = "auto", CHOICES("auto", "grid", "hashlife"), .flags = OPTION_DERIVED,
     .help = "How a plane is stepped. The results are the same"},
    {OPTION(follow, BOOLEAN), .fallback = "false", .flags = OPTION_FIXED | OPTION_VIEW,
     .help = "Centres the canvas on a plane's pattern in each frame"},
    {OPTION(size, SIZE), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "Its own size in cells, in which its input is centred. By default the input's"},
    LATTICE_OPTIONS,
    {0},
};

// Reports the error at `member`, and adds `advice` unless the config states that option. Returns false.
static bool blame(const Task *task, const void *member, const char *advice) {
    error_append(task->error, "%s", task_given(task, member) ? "" : advice);
    return task_blame(task, member);
}

// Sets *grid from the option `edges`, from a bounded grid in the rule (as in B3/S23:T64,64), or from the input.
static bool find_grid(Task *task, const CellModel *given, Grid *grid) {
    const Options *const options = task->options;
    const Size size = task->outputs->size;
    const char *const own = rule_option_grid(options->rule);
    const char *const stated = own ? own : rule_grid(given->rule.text);
    const char *const advice = "; to run the pattern on this canvas all the same, set `edges`";
    const bool is_given = task_given(task, &options->edges);
    const Edges edges = !is_given ? given->edges : options->edges == EDGES_BOUNDED ? EDGES_DEAD : (Edges)options->edges;
    *grid = (Grid){edges == EDGES_WRAP ? GRID_TORUS : GRID_PLANE, .size = edges == EDGES_NONE ? (Size){0, 0} : size};
    if (!stated || (is_given && options->edges != EDGES_BOUNDED)) {
        return true;
    }
    if (!grid_parse(stated, grid, task->error)) {
        return blame(task, own ? &options->rule : NULL, advice);
    }
    // An earlier lattice's grid takes this stage's own size.
    if (!own && given->has_edges && task_given(task, &options->size) && !grid_has_seams(*grid)) {
        grid->size = (Size){grid->size.width ? size.width : 0, grid->size.height ? size.height : 0};
    }
    const Size needed = grid_size_on(*grid, size);
    if (!size_equal(needed, size)) {
        error_set(task->error, STATUS_CONFIG, "the bounded grid `%s` needs `size: [%d, %d]`", stated, needed.width,
                  needed.height);
        return blame(task, own ? &options->rule : NULL, advice);
    }
    return true;
}

static void open_automata(LifeState *state, bool wrap) {
    const Rule *const rule = &state->choice.rule;
    for (int i = 0; !state->has_automata && i < (rule_can_hide_background(rule) ? 4 : 1); i++) {
        const Rule between = rule_between(rule, i / 2, i % 2);
        automaton_open(&state->automata[i / 2][i % 2], &between, wrap);
    }
    state->has_automata = true;
}

// The saved state includes the last step's changes if they are counted, and those are right only at a frame.
static void derive_key(Task *task) {
    const CellModel *const model = &task->outputs->meaning.cells;
    const bool hides_background = model->drawn && rule_can_hide_background(life_rule(task));
    task->derived = XXH3_64bits_withSeed(model->rule.text, strlen(model->rule.text),
                                         hides_background + (model->blinks ? lattice_first_step(task) % 2 : 0));
    if (life_state(task)->counts_changes) {
        task->derived = XXH3_64bits_withSeed(&task->schedule.clock, sizeof task->schedule.clock, task->derived);
    }
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    const CellModel given = in->meaning.cells.spins.present ? (CellModel){0} : in->meaning.cells;
    LifeState *const state = life_state(task);
    const Rule *const rule = life_rule(task);
    CellModel model = {0};
    task->outputs->size = task_given(task, &options->size) ? options->size : in->size;
    if (!lattice_refuse_layers(task) || !rule_choose(task, &options->rule, &given, &state->choice, &model) ||
        !find_grid(task, &given, &state->grid)) {
        return false;
    }
    const Grid grid = state->grid;
    const bool is_finite = grid.size.width > 0 && grid.size.height > 0;
    const bool has_edges = is_finite || grid_is_strip(grid);
    const bool wrap = has_edges && grid.kind == GRID_TORUS && !grid_has_seams(grid);
    model.edges = !is_finite ? EDGES_NONE : wrap ? EDGES_WRAP : EDGES_DEAD;
    model.rule = has_edges ? rule_on_grid(model.rule, grid) : model.rule;
    state->engine = is_finite ? &bounded_engine : &plane_engine;
    if (!state->engine->describe(task, &given, &model)) {
        return false;
    }
    open_automata(state, wrap);
    model.blinks = model.drawn && rule_can_hide_background(rule) && !rule_has_live_background(rule, 0);
    task->outputs[LATTICE_CELLS].states = rule->states;
    task->outputs[LIFE_OVERVIEW] = buffer_of_kind(KIND_CELLS, task->outputs->size);
    task->outputs[LIFE_OVERVIEW].on_grid = true;
    lattice_describe(task, model);
    sums_offer_changes(&task->outputs[LATTICE_SUMS], &state->counts_changes);
    derive_key(task);
    return true;
}

// The tables have been described by now, so it is known whether they want births and deaths.
static bool check(Task *task) {
    const Grid grid = life_state(task)->grid;
    if (((const Options *)task->options)->engine == ALGORITHM_HASHLIFE && grid.size.width + grid.size.height > 0) {
        task_warn(task, "`%s` has edges, so it runs on the grid; HashLife needs `edges: none`", task->name);
    }
    derive_key(task);
    return life_state(task)->engine->check(task);
}

static Cost cost(const Task *task) {
    return life_state(task)->engine->cost(task);
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    stage_needs_all(task, rect, demand);
    life_state(task)->engine->needs(task, rect, demand);
}

static bool start(Task *task) {
    return life_state(task)->engine->start(task);
}

static bool advance(Task *task, Steps steps) {
    return life_state(task)->engine->advance(task, steps);
}

static bool save(const Task *task, Sink *sink) {
    return life_state(task)->engine->save(task, sink);
}

static bool load(Task *task, FILE *file, uint64_t size) {
    return life_state(task)->engine->load(task, file, size);
}

static bool show(Task *task, int port) {
    return life_state(task)->engine->show(task, port);
}

static void end(const Task *task) {
    LifeState *const state = life_state(task);
    if (state->engine->end) {
        state->engine->end(task);
    }
    for (int i = 0; i < 4; i++) {
        automaton_close(&state->automata[i / 2][i % 2]);
    }
}

static void release(const Task *task) {
    rule_choice_free(&life_state(task)->choice);
}

static void explain(const Task *task, json_t *notes) {
    const CellModel *const model = &task->outputs->meaning.cells;
    explain_implied(notes, "rule", "%s", model->rule.text);
    explain_implied(notes, "edges", "%s",
                    model->edges == EDGES_WRAP   ? "wrap"
                    : model->edges == EDGES_DEAD ? "dead"
                                                 : "none");
}

const Stage life_stage = {
    .name = "life",
    .featured = "rule steps",
    .explain = explain,
    .summary = "Runs a cellular automaton, on an endless plane, a torus or another bounded grid",
    .notes = "[Rules](rules.md) has their spellings: B/S, Generations, isotropic, MAP, Larger than Life, History, "
             "Super, one-dimensional, and Golly's rule files, with all of Golly's bounded grids. [Life](life.md) tells "
             "of the plane, its engines and B0.",
    .example = "- {type: random}\n"
               "- {type: life, rule: B36/S23, steps: 100}\n",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    .ports = {LATTICE_CELLS_PORT,
              SUMS_PORT,
              {.name = "overview",
               .kinds = KIND_CELLS,
               .help = "A plane's whole pattern, centred and shrunk by the least power of two that fits. A cell is set "
                       "where any under it is live"}},
    STAGE_OPTIONS(table),
    .state_size = sizeof(LifeState),
    .describe = describe,
    .check = check,
    .cost = cost,
    .release = release,
    .combination = COMBINE_SEQUENTIAL,
    .needs = needs,
    .start = start,
    .advance = advance,
    .save = save,
    .load = load,
    .show = show,
    .end = end,
};
