// Parses the texts of a model, each in a scope of the names that it can read.
#include "stages/formulas/compiled.h"
#include "stages/models/model.h"

#include <stdlib.h>

static const ModelOptions *options_of(const Task *task) {
    return task->options;
}

static void add_yielding(Scope *scope, const char *name, SyntaxNode meaning, bool is_local) {
    Symbol *const symbol = scope_add(scope, name, meaning.kind, 0);
    symbol->meaning = meaning;
    symbol->gives_way = true;
    symbol->is_local = is_local;
}

static void add_sites(Scope *scope, const SiteGrid *grid) {
    add_yielding(scope, "sites", (SyntaxNode){NODE_REAL, .number = (double)grid_replica_sites(grid)}, false);
}

// Opens the scope that the start, the update and the observables have in common, which lacks the fields.
static bool open_site_scope(const Task *task, Model *model, Scope *scope) {
    static const struct {
        const char *name;
        NodeKind kind;
        bool is_local;
    } names[] = {{"x", NODE_X, true},
                 {"y", NODE_Y, true},
                 {"pixel", NODE_CENTERED, true},
                 {"column", NODE_COLUMN, true},
                 {"row", NODE_ROW, true},
                 {"layer", NODE_LAYER, true},
                 {"replica", NODE_REPLICA, false},
                 {"n", NODE_STEPS, false},
                 {"laplacian", NODE_LAPLACIAN, true},
                 {"convolve", NODE_CONVOLVE, true},
                 {"mean", NODE_MEAN, false}};
    scope_open(scope, options_of(task)->params, &model->uses);
    scope->lattice = &model->names;
    for (int i = 0; i < COUNT(names); i++) {
        add_yielding(scope, names[i].name, (SyntaxNode){names[i].kind, .count = 0}, names[i].is_local);
    }
    add_yielding(scope, "z", (SyntaxNode){NODE_Z, .number = model->grid.sides[AXIS_Z]}, true);
    add_sites(scope, &model->grid);
    const bool good = compiled_add_names(task, scope);
    for (Symbol *symbol = scope->symbols; symbol < scope->symbols + scope->count; symbol++) {
        symbol->is_local |= symbol->meaning.kind == NODE_INPUT;
    }
    return good;
}

// `member` is the option that gives the name.
static Symbol *add_variable(const Task *task, Scope *scope, const char *name, const void *member, const char *what) {
    Symbol *const symbol = scope_add(scope, name, NODE_VARIABLE, 0);
    if (!symbol) {
        error_set(task->error, STATUS_CONFIG, "`%s` has a meaning already; give the %s another name", name, what);
        task_blame(task, member);
    }
    return symbol;
}

// Parses a text in a copy of the scope. `group` and `name` tell it from the model's other texts.
static bool parse(const Task *task, const char *const *text, const char *group, const char *name, TextKind kind,
                  const Scope *scope, Syntax *syntax) {
    char full_name[2 * SYNTAX_LONGEST_NAME];
    snprintf(full_name, sizeof full_name, "%s.%s", group, name);
    Scope own = *scope;
    return compiled_parse(task, text, full_name, kind, &own, syntax) &&
           (kind != TEXT_VALUE || !syntax_gives_color(syntax) ||
            TASK_FAIL(task, text, "`%s` takes a number, not a colour", full_name));
}

// A field's start can read the earlier fields at its own site. They have no planes yet to be read at an offset.
static bool parse_starts(const Task *task, Model *model, Scope *scope, ModelTrees *trees) {
    const ModelOptions *const options = options_of(task);
    Symbol *fields[MOST_FIELDS];
    for (model->fields = 0; model->fields < MOST_FIELDS && options->fields[model->fields]; model->fields++) {
        const char *const *const text = &options->fields[model->fields];
        const char *const name = task_name_of(task, text);
        if (!parse(task, text, "fields", name, TEXT_VALUE, scope, &trees->starts[model->fields]) ||
            !(fields[model->fields] = add_variable(task, scope, name, text, "field"))) {
            return false;
        }
    }
    for (int field = 0; field < model->fields; field++) {
        fields[field]->plane = FIRST_FIELD_PLANE + field;
        fields[field]->is_local = true;
        fields[field]->is_fixed = false;
    }
    return model->fields > 0 ||
           TASK_FAIL(task, NULL, "`%s` needs `fields`: the name and the start of each, such as {u: random()}",
                     task->name);
}

static bool parse_passes(const Task *task, Model *model, const Scope *scope, ModelTrees *trees) {
    const ModelOptions *const options = options_of(task);
    bool good = true;
    for (model->passes = 0; good && model->passes < MOST_PASSES && options->update[model->passes]; model->passes++) {
        char number[16];
        snprintf(number, sizeof number, "%d", model->passes + 1);
        good = parse(task, &options->update[model->passes], "update", number, TEXT_START, scope,
                     &trees->passes[model->passes]);
    }
    return good;
}

// Makes the tree of mean(field).
static bool make_mean(const Task *task, Model *model, int field, Syntax *syntax) {
    *syntax = (Syntax){malloc(2 * sizeof(SyntaxNode)), 2};
    if (!syntax->nodes) {
        return FAIL_FOR_MEMORY(task);
    }
    syntax->nodes[0] = (SyntaxNode){NODE_VARIABLE, .index = field};
    syntax->nodes[1] = (SyntaxNode){NODE_MEAN, {0}, 1, .index = model->uses.means++};
    return true;
}

static bool parse_observables(const Task *task, Model *model, Scope *scope, ModelTrees *trees) {
    const ModelOptions *const options = options_of(task);
    Observables *const observables = &model->observables;
    const char *const *const texts = options->observe[0] ? options->observe : options->fields;
    const int most = options->observe[0] ? MOST_OBSERVABLES : model->fields;
    scope->needs_mean = true;
    for (observables->count = 0; observables->count < most && texts[observables->count]; observables->count++) {
        const int i = observables->count;
        observables->names[i] = task_name_of(task, &texts[i]);
        if (!(options->observe[0]
                  ? parse(task, &texts[i], "observe", observables->names[i], TEXT_CONDITION, scope, &trees->observe[i])
                  : make_mean(task, model, i, &trees->observe[i]))) {
            return false;
        }
        if (model->uses.means > MOST_MEANS) {
            return TASK_FAIL(task, &texts[i], "`observe` has at most %d means in all", MOST_MEANS);
        }
    }
    return true;
}

// An observable is the variable of its number.
static bool parse_derived(const Task *task, Model *model, ModelTrees *trees) {
    const ModelOptions *const options = options_of(task);
    Observables *const observables = &model->observables;
    Scope scope;
    scope_open(&scope, options->params, &model->uses);
    add_sites(&scope, &model->grid);
    bool good = compiled_add_parameters(task, &scope);
    for (int i = 0; good && options->derived[0] && i < observables->count; i++) {
        good = add_variable(task, &scope, observables->names[i], &options->observe[i], "observable");
    }
    for (int i = observables->derived_count = 0; good && i < MOST_OBSERVABLES && options->derived[i]; i++) {
        observables->derived_names[observables->derived_count++] = task_name_of(task, &options->derived[i]);
        good = parse(task, &options->derived[i], "derived", observables->derived_names[i], TEXT_VALUE, &scope,
                     &trees->derived[i]);
    }
    return good;
}

static bool can_move(const Task *task, const Syntax *syntax) {
    bool moves = false;
    for (const SyntaxNode *node = syntax->nodes; node < syntax->nodes + syntax->count; node++) {
        moves |= node->kind == NODE_FRAME || node->kind == NODE_TIME ||
                 (node->kind == NODE_PARAMETER &&
                  task->runner->animated_option(task, &options_of(task)->params[node->index]));
    }
    return moves;
}

// A parameter hides a variable of the same name.
static bool parse_weights(const Task *task, Model *model, ModelTrees *trees) {
    static const char *const variables[] = {
        [WEIGHT_DX] = "dx", [WEIGHT_DY] = "dy", [WEIGHT_DZ] = "dz", [WEIGHT_R] = "r"};
    const ModelOptions *const options = options_of(task);
    LatticeNames *const names = &model->names;
    Scope scope;
    scope_open(&scope, options->params, &model->uses);
    for (int i = 0; i < COUNT(variables); i++) {
        scope_add(&scope, variables[i], NODE_VARIABLE, 0)->gives_way = true;
    }
    bool good = compiled_add_parameters(task, &scope);
    for (int i = names->kernel_count = 0; good && i < MOST_KERNELS && options->kernels[i].weight; i++) {
        const char *const *const text = &options->kernels[i].weight;
        const char *const key = task_name_of(task, text);
        snprintf(names->kernels[names->kernel_count++], sizeof *names->kernels, "%.*s", (int)syntax_name_length(key),
                 key);
        good = parse(task, text, "kernels", names->kernels[i], TEXT_VALUE, &scope, &trees->weights[i]);
        model->convolutions[i].moves = good && can_move(task, &trees->weights[i]);
    }
    return good;
}

bool model_parse(const Task *task, Model *model, ModelTrees *trees) {
    Scope scope;
    *trees = (ModelTrees){0};
    model->uses = (Uses){0};
    return parse_weights(task, model, trees) && open_site_scope(task, model, &scope) &&
           parse_starts(task, model, &scope, trees) && parse_passes(task, model, &scope, trees) &&
           parse_observables(task, model, &scope, trees) && parse_derived(task, model, trees);
}

static void free_each(const Syntax *trees, int count) {
    for (int i = 0; i < count; i++) {
        free(trees[i].nodes);
    }
}

void model_trees_free(ModelTrees *trees) {
    free_each(trees->starts, COUNT(trees->starts));
    free_each(trees->passes, COUNT(trees->passes));
    free_each(trees->observe, COUNT(trees->observe));
    free_each(trees->derived, COUNT(trees->derived));
    free_each(trees->weights, COUNT(trees->weights));
}
