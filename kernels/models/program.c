#include "kernels/models/program.h"

#include <stdlib.h>

void program_open(SiteProgram *program, GraphPrecision precision, SiteGrid grid, TargetKind targets) {
    *program = (SiteProgram){.grid = grid, .targets = targets};
    graph_open(&program->graph, precision);
}

// On an axis of one site, every offset but those into zeros comes back to that site.
int program_read(SiteProgram *program, Reading reading) {
    for (int axis = 0; axis < AXES; axis++) {
        reading.offset[axis] *= program->grid.sides[axis] > 1 || program->grid.edges == EDGE_ZERO;
    }
    int index = 0;
    while (index < program->reading_count && memcmp(&program->readings[index], &reading, sizeof reading) != 0) {
        index++;
    }
    if (index == program->reading_count) {
        if (index == MOST_READINGS || !array_make_room(&program->readings, (size_t)index, sizeof reading)) {
            program->graph.is_full = true;
            return ZERO;
        }
        program->readings[program->reading_count++] = reading;
    }
    return graph_add(&program->graph, (Term){OP_VARIABLE, .index = index});
}

SitePass *program_add_pass(SiteProgram *program) {
    SitePass *const pass = &program->passes[program->pass_count++];
    for (int target = 0; target < MOST_TARGETS; target++) {
        pass->values[target] = NO_TERM;
    }
    pass->groups = ONE_GROUP;
    return pass;
}

void program_free(SiteProgram *program) {
    graph_free(&program->graph);
    free(program->readings);
    *program = (SiteProgram){0};
}

void pass_mark_needed(const SiteProgram *program, const SitePass *pass, bool *needed) {
    for (int target = 0; target < MOST_TARGETS; target++) {
        if (pass->values[target] != NO_TERM) {
            needed[pass->values[target]] = true;
        }
    }
    graph_mark_needed(&program->graph, needed);
}

static void note_reading(const SiteProgram *program, const Reading *reading, PassFacts *facts) {
    const Convolution *const convolution =
        reading->kind == READ_CONVOLUTION ? &program->convolutions[reading->kernel] : NULL;
    facts->taps += convolution ? convolution->count : 0;
    for (int axis = 0; reading->plane >= FIRST_FIELD_PLANE && axis < AXES; axis++) {
        facts->reach[axis] =
            MAX(facts->reach[axis], convolution ? convolution->reach[axis] : abs(reading->offset[axis]));
    }
}

void pass_find_facts(const SiteProgram *program, const SitePass *pass, PassFacts *facts) {
    bool needed[GRAPH_MOST_TERMS] = {false};
    pass_mark_needed(program, pass, needed);
    *facts = (PassFacts){.cost = (int)MIN(graph_cost(&program->graph, needed), INT32_MAX / 1024)};
    for (int field = 0; program->targets != TARGETS_ARRAYS && field < MOST_FIELDS; field++) {
        facts->fields |= (unsigned)(pass->values[field] != NO_TERM) << field;
    }
    facts->swaps = program->targets == TARGETS_SPARE_FIELDS ? facts->fields : 0;
    for (int number = 0; number < program->graph.count; number++) {
        const Term *const term = graph_term(&program->graph, number);
        if (!needed[number]) {
            continue;
        }
        facts->reads_place |= OPERATIONS[term->operation].reads_place;
        facts->calls += term->operation >= OP_CALL && term->operation <= OP_SAMPLE_COLOR;
        if (term->operation == OP_VARIABLE) {
            facts->readings[facts->reading_count++] = (uint16_t)term->index;
            note_reading(program, &program->readings[term->index], facts);
        }
    }
}

double program_cost(const SiteProgram *program) {
    double cost = 0;
    for (int pass = 0; pass < program->pass_count; pass++) {
        PassFacts facts;
        pass_find_facts(program, &program->passes[pass], &facts);
        cost += facts.cost + facts.reading_count + 2.0 * facts.taps;
    }
    return cost;
}

// Returns whether the term `value` cannot be finite where the plane is not.
static bool inherits_overflow(const SiteProgram *program, int value, int plane) {
    const Reading own = {READ_PLANE, .plane = plane};
    bool inherits[GRAPH_MOST_TERMS];
    for (int number = 0; number <= value; number++) {
        const Term *const term = graph_term(&program->graph, number);
        const int *const of = term->operands;
        switch (term->operation) {
        case OP_VARIABLE:
            inherits[number] = memcmp(&program->readings[term->index], &own, sizeof own) == 0;
            break;
        case OP_STENCIL:
            inherits[number] = inherits[of[5]];
            break;
        case OP_FMA:
            inherits[number] = inherits[of[0]] || inherits[of[1]] || inherits[of[2]];
            break;
        case OP_ADD:
        case OP_SUBTRACT:
        case OP_MULTIPLY:
            inherits[number] = inherits[of[0]] || inherits[of[1]];
            break;
        case OP_NEGATE:
        case OP_ABS:
        case OP_FLOOR:
        case OP_DIVIDE:
            inherits[number] = inherits[of[0]];
            break;
        default:
            inherits[number] = term->operation == OP_SELECT && inherits[of[1]] && inherits[of[2]];
        }
    }
    return inherits[value];
}

unsigned program_sticky_fields(const SiteProgram *program) {
    unsigned sticky = low_bits(MOST_FIELDS);
    for (const SitePass *pass = program->passes; pass < program->passes + program->pass_count; pass++) {
        for (int field = 0; field < MOST_FIELDS; field++) {
            const int value = pass->values[field];
            sticky &= ~((unsigned)(value > NO_TERM && !inherits_overflow(program, value, FIRST_FIELD_PLANE + field))
                        << field);
        }
    }
    return sticky;
}

// Under `clamp` and `mirror`, an offset longer than 1 can be folded onto a site of either colour.
static bool suits_checkerboard(const SiteProgram *program, const PassFacts *facts) {
    const bool folds = program->grid.edges == EDGE_CLAMP || program->grid.edges == EDGE_MIRROR;
    bool suits = true;
    for (int i = 0; i < facts->reading_count; i++) {
        const Reading *const reading = &program->readings[facts->readings[i]];
        const int distance = abs(reading->offset[AXIS_X]) + abs(reading->offset[AXIS_Y]) + abs(reading->offset[AXIS_Z]);
        suits &= reading->plane < FIRST_FIELD_PLANE ||
                 (reading->kind == READ_PLANE && (distance <= 1 || (distance % 2 && !folds)));
    }
    return suits;
}

// Returns the least period above `reach` that fits the side, or 0 if that would make too many groups.
static int period_of(const SiteGrid *grid, int axis, const int *reach) {
    const int side = grid->sides[axis];
    const int most = MAX(2 * reach[axis], MAX(reach[AXIS_X], MAX(reach[AXIS_Y], reach[AXIS_Z]))) + 1;
    int period = MIN(reach[axis] + 1, side);
    while (grid->edges == EDGE_WRAP && period <= most && side % period != 0) {
        period++;
    }
    return period <= most ? period : 0;
}

int pass_choose_groups(const SiteProgram *program, SitePass *pass, int *axis) {
    const SiteGrid *const grid = &program->grid;
    PassFacts facts;
    pass_find_facts(program, pass, &facts);
    const bool reads_neighbours = facts.reach[AXIS_X] || facts.reach[AXIS_Y] || facts.reach[AXIS_Z];
    const bool is_checkerboard = reads_neighbours && suits_checkerboard(program, &facts);
    pass->groups = is_checkerboard ? (Groups){{2, 1, 1}, 2, true} : ONE_GROUP;
    for (*axis = 0; *axis < AXES; ++*axis) {
        if (is_checkerboard && grid->edges == EDGE_WRAP && facts.reach[*axis] && grid->sides[*axis] % 2) {
            return 2;
        }
        if (!is_checkerboard) {
            pass->groups.count *= pass->groups.periods[*axis] = period_of(grid, *axis, facts.reach);
        }
        if (pass->groups.count == 0) {
            return facts.reach[*axis] + 1;
        }
    }
    return 0;
}
