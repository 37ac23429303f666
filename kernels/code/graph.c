#include "kernels/code/graph.h"

#include <stdlib.h>
#include <xxhash.h>

const OperationTraits OPERATIONS[] = {
    [OP_CONSTANT] = {0, 1, .cost = 0},
    [OP_PARAMETER] = {0, 1, .cost = 0},
    [OP_VARIABLE] = {0, 1, .cost = 0, .varies = true},
    [OP_STEPS] = {0, 1, .cost = 0, .varies = true},
    [OP_COLUMN] = {0, 1, .cost = 1, .varies = true, .reads_place = true},
    [OP_ROW] = {0, 1, .cost = 1, .varies = true, .reads_place = true},
    [OP_RESULT] = {1, 1, .cost = 0},
    [OP_COPY] = {1, 1, .cost = 0},
    [OP_LEADING] = {1, 1, .cost = 0},
    [OP_ADD] = {2, 1, .cost = 1},
    [OP_SUBTRACT] = {2, 1, .cost = 1},
    [OP_MULTIPLY] = {2, 1, .cost = 1},
    [OP_DIVIDE] = {2, 1, .cost = 10},
    [OP_FMA] = {3, 1, .cost = 1},
    [OP_NEGATE] = {1, 1, .cost = 1},
    [OP_ABS] = {1, 1, .cost = 1},
    [OP_SQRT] = {1, 1, .cost = 10},
    [OP_FLOOR] = {1, 1, .cost = 1},
    [OP_NORM] = {2, 1, .cost = 1},
    [OP_UNIT] = {2, 1, .cost = 1},
    [OP_SELECT] = {3, 1, .cost = 1},
    [OP_STENCIL] = {6, 1, .cost = 4},
    [OP_SQUARE_ADD] = {4, 2, .cost = 4},
    [OP_MULTIPLY_ADD] = {6, 2, .cost = 4},
    [OP_CALL] = {3, 2, .cost = 0},
    [OP_FLOAT_CALL] = {3, 2, .cost = 0},
    [OP_FLOAT_RANDOM] = {1, 4, .cost = 60, .varies = true, .reads_place = true},
    [OP_RANDOM] = {1, 2, .cost = 50, .varies = true, .reads_place = true},
    [OP_FLAT_NOISE] = {2, 1, .cost = 60},
    [OP_SOLID_NOISE] = {3, 1, .cost = 120},
    [OP_READ] = {2, 1, .cost = 15, .varies = true, .reads_place = true},
    [OP_READ_COLOR] = {2, 4, .cost = 25, .varies = true, .reads_place = true},
    [OP_SAMPLE] = {2, 1, .cost = 80, .varies = true, .reads_place = true},
    [OP_SAMPLE_COLOR] = {2, 4, .cost = 120, .varies = true, .reads_place = true},
    [OP_LESS] = {2, 1, .cost = 1, .gives_mask = true},
    [OP_AT_MOST] = {2, 1, .cost = 1, .gives_mask = true},
    [OP_EQUAL] = {2, 1, .cost = 1, .gives_mask = true},
    [OP_EXCEEDS] = {2, 1, .cost = 1, .gives_mask = true},
    [OP_OVERFLOWS] = {3, 1, .cost = 1, .gives_mask = true},
    [OP_AND] = {2, 1, .cost = 1, .gives_mask = true},
    [OP_OR] = {2, 1, .cost = 1, .gives_mask = true},
    [OP_NOT] = {1, 1, .cost = 1, .gives_mask = true},
    [OP_LOOP] = {2, 1, .cost = 1, .gives_mask = true, .varies = true},
    [OP_CARRIED] = {2, 1, .cost = 1},
    [OP_TURN] = {1, 1, .cost = 1},
    [OP_END] = {2, 0, .cost = 0},
    [OP_LAST] = {2, 1, .cost = 0},
};

static bool is_positive(const Graph *graph, const Term *term) {
    bool positive[MOST_OPERANDS] = {false};
    for (int i = 0; i < OPERATIONS[term->operation].operands; i++) {
        positive[i] = graph->entries[term->operands[i]].is_positive;
    }
    const bool product = term->operands[0] == term->operands[1] || (positive[0] && positive[1]);
    switch (term->operation) {
    case OP_CONSTANT:
        return term->constant >= 0;
    case OP_ADD:
        return positive[0] && positive[1];
    case OP_MULTIPLY:
    case OP_DIVIDE:
        return product;
    case OP_FMA:
        return product && positive[2];
    case OP_SELECT:
        return positive[1] && positive[2];
    default:
        return term->operation == OP_STEPS || term->operation == OP_ABS || term->operation == OP_SQRT ||
               term->operation == OP_NORM || term->operation == OP_UNIT;
    }
}

static void append(Graph *graph, Term term) {
    graph->is_full |= !array_make_room(&graph->entries, (size_t)graph->count, sizeof(GraphEntry));
    if (graph->is_full) {
        return;
    }
    const OperationTraits *const traits = &OPERATIONS[term.operation];
    GraphEntry entry = {term, .is_uniform = !traits->varies, .is_positive = is_positive(graph, &term)};
    for (int i = 0; i < traits->operands; i++) {
        entry.is_uniform &= graph->entries[term.operands[i]].is_uniform;
        // An inner loop begins after the loops around it, and so has the greater number.
        entry.loop = MAX(entry.loop, graph->entries[term.operands[i]].loop);
    }
    entry.loop = term.operation == OP_LOOP   ? graph->count
                 : term.operation == OP_END  ? graph_outer_loop(graph, term.operands[0])
                 : term.operation == OP_LAST ? graph->entries[term.operands[0]].loop
                                             : entry.loop;
    graph->samples |= term.operation == OP_SAMPLE || term.operation == OP_SAMPLE_COLOR;
    graph->reads_place |= traits->reads_place;
    graph->entries[graph->count++] = entry;
}

void graph_open(Graph *graph, GraphPrecision precision) {
    *graph = (Graph){.precision = precision};
    graph_add(graph, (Term){OP_CONSTANT, .index = 1});
}

int graph_add(Graph *graph, Term term) {
    const XXH128_hash_t digest = XXH3_128bits(&term, sizeof term);
    const MapKey key = {digest.low64, digest.high64};
    uint32_t number = (uint32_t)graph->count;
    if (!graph->is_full && !map_find(&graph->known, key, &number)) {
        const int results = OPERATIONS[term.operation].results;
        number = (uint32_t)graph->count;
        graph->is_full = graph->count + MAX(results, 2) > GRAPH_MOST_TERMS || !map_add(&graph->known, key, number);
        append(graph, term);
        for (int i = 1; i < results; i++) {
            append(graph, (Term){OP_RESULT, .index = i, .operands = {(int)number}});
        }
    }
    return graph->is_full ? 0 : (int)number;
}

void graph_free(Graph *graph) {
    free(graph->entries);
    map_free(&graph->known);
    *graph = (Graph){0};
}

// No two loops or carried variables are the same term, so each has its own number as its `index`.
int graph_open_loop(Graph *graph, int wanted, int turns) {
    graph->open_loop = graph_add(
        graph, (Term){OP_LOOP, .index = graph->count, .operands = {wanted, graph->open_loop}, .constant = turns});
    return graph->open_loop;
}

int graph_carry(Graph *graph, int first) {
    return graph_add(graph, (Term){OP_CARRIED, .index = graph->count, .operands = {graph->open_loop, first}});
}

// The carried variables get their next values one after another, so one that takes another's value needs a copy.
void graph_set_next(Graph *graph, int carried, int next) {
    const bool takes_another = next != carried && graph_term(graph, next)->operation == OP_CARRIED;
    const int value = takes_another ? GRAPH_ADD(graph, COPY, next) : next;
    graph->entries[carried].next = value;
}

int graph_close_loop(Graph *graph, int breaks) {
    const int loop = graph->open_loop;
    graph->open_loop = graph_outer_loop(graph, loop);
    return graph_add(graph, (Term){OP_END, .index = breaks != 0, .operands = {loop, breaks}});
}

int graph_carried_end(const Graph *graph, int loop) {
    int end = loop + 1;
    while (graph_term(graph, end)->operation == OP_CARRIED) {
        end++;
    }
    return end;
}

// A depth-first search, because a carried variable depends on a later term.
void graph_mark_needed(const Graph *graph, bool *needed) {
    uint16_t stack[GRAPH_MOST_TERMS];
    int count = 0;
    for (int number = 0; number < graph->count; number++) {
        stack[count] = (uint16_t)number;
        count += needed[number];
    }
    while (count > 0) {
        const GraphEntry *const entry = &graph->entries[stack[--count]];
        const int operands = OPERATIONS[entry->term.operation].operands;
        for (int i = 0; i < operands + (entry->term.operation == OP_CARRIED); i++) {
            const int used = i < operands ? entry->term.operands[i] : entry->next;
            if (!needed[used]) {
                needed[used] = true;
                stack[count++] = (uint16_t)used;
            }
        }
    }
}

// Lists the needed terms of `loop` that lie before `end`, and returns the new end of the list.
static uint16_t *order_loop(const Graph *graph, const bool *needed, int loop, int end, uint16_t *order) {
    for (int number = loop ? graph_carried_end(graph, loop) : 0; number < end; number++) {
        const GraphEntry *const entry = &graph->entries[number];
        if (!needed[number] || entry->loop != loop) {
            continue;
        }
        if (entry->term.operation == OP_END) {
            const int inner = entry->term.operands[0];
            for (int carried = inner + 1, last = graph_carried_end(graph, inner); carried < last; carried++) {
                *order = (uint16_t)carried;
                order += needed[carried];
            }
            *order++ = (uint16_t)inner;
            order = order_loop(graph, needed, inner, number, order);
        }
        *order++ = (uint16_t)number;
    }
    return order;
}

int graph_order(const Graph *graph, const bool *needed, uint16_t *order) {
    return (int)(order_loop(graph, needed, 0, graph->count, order) - order);
}

#define FUNCTION_COST(name, cost) cost,

int64_t graph_cost(const Graph *graph, const bool *needed) {
    static const int functions[] = {FUNCTION_TABLE(FUNCTION_COST)};
    int64_t cost = 0;
    for (int number = 0; number < graph->count; number++) {
        const Term *const term = graph_term(graph, number);
        int64_t own = term->operation == OP_CALL || term->operation == OP_FLOAT_CALL ? functions[term->index]
                                                                                     : OPERATIONS[term->operation].cost;
        for (int loop = graph->entries[number].loop; loop; loop = graph_outer_loop(graph, loop)) {
            own *= (int64_t)graph_term(graph, loop)->constant;
        }
        cost += needed[number] && !graph->entries[number].is_uniform ? own : 0;
    }
    return cost;
}
