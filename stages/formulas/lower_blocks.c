// Lowers a text's statements. Both sides of a branch are computed, and a selection then gives each variable the value
// of the side that the pixel takes (if-conversion). A `break` likewise saves the variables, to be selected at the end
// of the turn. Only a loop becomes control flow in the graph.
#include "stages/formulas/lowering.h"

#include <stdlib.h>

typedef struct {
    ValueTerms of[SYNTAX_MOST_VARIABLES];
} Variables;

// The pixels that have met a `break` in this turn, and their variables at that place.
typedef struct {
    int mask;
    Variables variables;
} Breaks;

typedef struct {
    Lowering *lowering;
    const Syntax *syntax;
    Lowered *values; // By node.
    int at;          // The next node.
    int live;        // The mask of the pixels that reach that node.
    Breaks *breaks;  // Of the innermost loop.
} Walk;

int mask_not(Graph *graph, int mask) {
    return mask == ALWAYS ? NEVER : mask == NEVER ? ALWAYS : GRAPH_ADD(graph, NOT, mask);
}

static int mask_and(Graph *graph, int a, int b) {
    return a == ALWAYS || b == NEVER ? b : b == ALWAYS || a == NEVER ? a : GRAPH_ADD(graph, AND, a, b);
}

int mask_or(Graph *graph, int a, int b) {
    return a == NEVER || b == ALWAYS ? b : b == NEVER || a == ALWAYS ? a : GRAPH_ADD(graph, OR, a, b);
}

ValueTerms value_select(Graph *graph, int mask, ValueTerms yes, ValueTerms no) {
    for (int part = 0; mask != ALWAYS && part < COUNT(yes.parts); part++) {
        yes.parts[part] = mask == NEVER ? no.parts[part] : terms_select(graph, mask, yes.parts[part], no.parts[part]);
    }
    return yes;
}

static unsigned parts_of(ValueTerms value) {
    unsigned parts = 1;
    for (int part = 1; part < COUNT(value.parts); part++) {
        parts |= (unsigned)(value.parts[part] != ZERO) << part;
    }
    return parts;
}

void assume_parts(Assumptions *assumptions, uint8_t *parts, ValueTerms value) {
    assumptions->have_grown |= (parts_of(value) & ~(*parts | 1U)) != 0;
    *parts |= (uint8_t)parts_of(value);
}

// Sets each of `results` to `yes` where the mask is true, and otherwise to `no`.
static void select_variables(Graph *graph, int mask, const ValueTerms *yes, const ValueTerms *no, ValueTerms *results) {
    for (int i = 0; i < SYNTAX_MOST_VARIABLES; i++) {
        results[i] = value_select(graph, mask, yes[i], no[i]);
    }
}

static void walk_block(Walk *walk);

// A chain of `elseif` recurses once for each branch, so the saved variables are not on the stack.
static void walk_branches(Walk *walk, int condition) {
    Graph *const graph = walk->lowering->graph;
    ValueTerms *const variables = walk->lowering->variables;
    Variables *const saved = malloc(2 * sizeof *saved);
    if (!saved) {
        graph->is_full = true;
        return;
    }
    const int live = walk->live;
    const int entering[] = {mask_and(graph, live, condition), mask_and(graph, live, mask_not(graph, condition))};
    memcpy(&saved[0], variables, sizeof *saved);
    walk->live = entering[0];
    walk_block(walk);
    const int leaving = walk->live;
    memcpy(&saved[1], variables, sizeof *saved);
    memcpy(variables, &saved[0], sizeof *saved);
    walk->live = entering[1];
    walk_block(walk);
    select_variables(graph,
                     leaving == NEVER      ? NEVER
                     : walk->live == NEVER ? ALWAYS
                                           : condition,
                     saved[1].of, variables, variables);
    walk->live = leaving == entering[0] && walk->live == entering[1] ? live : mask_or(graph, leaving, walk->live);
    free(saved);
}

static void walk_break(Walk *walk) {
    Graph *const graph = walk->lowering->graph;
    Breaks *const breaks = walk->breaks;
    // A pixel keeps the variables of its first `break`.
    select_variables(graph, breaks->mask, breaks->variables.of, walk->lowering->variables, breaks->variables.of);
    breaks->mask = mask_or(graph, breaks->mask, walk->live);
    walk->live = NEVER;
}

// Flags the variables that the loop at the node `head` sets, and returns the node after the loop.
static int find_changed(const Syntax *syntax, int head, bool *changes) {
    int at = head;
    for (int depth = 0; at == head || depth > 0; at++) {
        const SyntaxNode *const node = &syntax->nodes[at];
        depth += (node->kind == NODE_FOR) - (node->kind == NODE_END_FOR);
        if (node->kind == NODE_FOR || node->kind == NODE_ASSIGN) {
            changes[node->index] = true;
        }
    }
    return at;
}

static void carry_variables(Lowering *lowering, const bool *changes) {
    for (int i = 0; i < SYNTAX_MOST_VARIABLES; i++) {
        ValueTerms *const value = &lowering->variables[i];
        const unsigned parts = changes[i] ? parts_of(*value) | lowering->assumptions->carried_parts[i] : 0;
        for (int part = 0; part < COUNT(value->parts); part++) {
            value->parts[part] =
                parts >> part & 1 ? graph_carry(lowering->graph, value->parts[part]) : value->parts[part];
        }
    }
}

// Closes the loop, in which the variables have come from `carried` to their present values.
static void finish_variables(Lowering *lowering, const Variables *carried, int breaks) {
    Graph *const graph = lowering->graph;
    const int loop = graph->open_loop;
    for (int i = 0; i < SYNTAX_MOST_VARIABLES; i++) {
        if (parts_of(lowering->variables[i]) & ~parts_of(carried->of[i])) {
            assume_parts(lowering->assumptions, &lowering->assumptions->carried_parts[i], lowering->variables[i]);
        }
        for (int part = 0; part < COUNT(carried->of[i].parts); part++) {
            if (carried->of[i].parts[part] > loop) {
                graph_set_next(graph, carried->of[i].parts[part], lowering->variables[i].parts[part]);
            }
        }
    }
    const int end = graph_close_loop(graph, breaks == NEVER ? 0 : breaks);
    for (int i = 0; i < SYNTAX_MOST_VARIABLES; i++) {
        for (int part = 0; part < COUNT(carried->of[i].parts); part++) {
            const int own = carried->of[i].parts[part];
            int *const value = &lowering->variables[i].parts[part];
            const int first = own > loop ? graph_term(graph, own)->operands[1] : own;
            // A part that no turn changes stays known, as the alpha of a sum of opaque colours does.
            *value = own <= loop || *value == own || *value == first ? first : GRAPH_ADD(graph, LAST, end, own);
        }
    }
}

// Lowers each turn of a loop by itself. The loop's statements lie before the node `after`.
static void walk_unrolled(const Walk *walk, const SyntaxNode *head, int after) {
    enum { MOST_UNROLLED_NODES = 1 << 20 };
    Lowering *const lowering = walk->lowering;
    Graph *const graph = lowering->graph;
    Breaks breaks = {NEVER, {{{{0}}}}};
    Walk turn = *walk;
    turn.breaks = &breaks;
    for (int i = 0; i < head->turns && turn.live != NEVER && !graph->is_full; i++) {
        lowering->site->counters[head->index] = (int)head->number + i;
        lowering->variables[head->index] = value_of_number(parts_real(graph_constant(graph, head->number + i)));
        turn.at = walk->at;
        walk_block(&turn);
        lowering->site->unrolled_nodes += after - walk->at;
        graph->is_full |= lowering->site->unrolled_nodes > MOST_UNROLLED_NODES;
    }
    select_variables(graph, turn.live == NEVER ? ALWAYS : breaks.mask, breaks.variables.of, lowering->variables,
                     lowering->variables);
}

static void walk_loop(Walk *walk, const SyntaxNode *head) {
    Lowering *const lowering = walk->lowering;
    Graph *const graph = lowering->graph;
    bool changes[SYNTAX_MOST_VARIABLES] = {false};
    const int after = find_changed(walk->syntax, walk->at - 1, changes);
    if (lowering->site && loop_shifts_reads(walk->syntax, walk->at - 1, after)) {
        walk_unrolled(walk, head, after);
    } else if (head->turns > 0 && walk->live != NEVER) {
        Breaks breaks = {NEVER, {{{{0}}}}};
        Walk turn = *walk;
        turn.live = graph_open_loop(graph, walk->live == ALWAYS ? GRAPH_ADD(graph, EQUAL, ZERO, ZERO) : walk->live,
                                    head->turns);
        turn.breaks = &breaks;
        carry_variables(lowering, changes);
        Variables carried;
        memcpy(&carried, lowering->variables, sizeof carried);
        const int count = GRAPH_ADD(graph, TURN, turn.live);
        lowering->variables[head->index] =
            value_of_number(parts_real(terms_add(graph, count, graph_constant(graph, head->number))));
        walk_block(&turn);
        select_variables(graph, turn.live == NEVER ? ALWAYS : breaks.mask, breaks.variables.of, lowering->variables,
                         lowering->variables);
        finish_variables(lowering, &carried, breaks.mask);
    }
    walk->at = after;
}

// Lowers the nodes up to and past the one that ends the block, or to the end of the text.
static void walk_block(Walk *walk) {
    Lowering *const lowering = walk->lowering;
    while (!lowering->graph->is_full && walk->at < walk->syntax->count) {
        const int number = walk->at++;
        const SyntaxNode *const node = &walk->syntax->nodes[number];
        if (node->kind == NODE_ELSE || node->kind == NODE_END_IF || node->kind == NODE_END_FOR) {
            return;
        }
        if (node->kind == NODE_THEN) {
            walk_branches(walk, lowered_mask(lowering->graph, walk->values[node->operands[0]]));
        } else if (node->kind == NODE_FOR) {
            walk_loop(walk, node);
        } else if (node->kind == NODE_BREAK) {
            walk_break(walk);
        } else if (node->kind == NODE_ASSIGN) {
            lowering->variables[node->index] = walk->values[node->operands[0]].terms;
        } else {
            walk->values[number] = lower_value(lowering, walk->syntax, node, walk->values);
        }
    }
}

Lowered lower_text(Lowering *lowering, const Syntax *syntax, int wanted) {
    Breaks none = {NEVER, {{{{0}}}}};
    Walk walk = {lowering, syntax, calloc((size_t)syntax->count + 1, sizeof(Lowered)), 0, wanted, &none};
    Lowered last = lowered_of(value_of_number(parts_real(ZERO)));
    lowering->graph->is_full |= !walk.values;
    if (walk.values) {
        walk_block(&walk);
        last = syntax->count > 0 && !lowering->graph->is_full ? walk.values[syntax->count - 1] : last;
    }
    free(walk.values);
    return last;
}
