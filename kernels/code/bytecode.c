#include "kernels/code/bytecode.h"

#include <stdlib.h>

enum { NO_SLOT = -1 };

typedef struct {
    int slots[GRAPH_MOST_TERMS]; // The slot of each term.
    uint16_t order[GRAPH_MOST_TERMS];
    // These two hold positions in `order`: the last at which each term must still have its value, and each loop's end.
    int last_uses[GRAPH_MOST_TERMS], loop_ends[GRAPH_MOST_TERMS];
    // For a carried variable: the last position at which a turn reads it.
    int last_reads[GRAPH_MOST_TERMS];
    // For a term that can be computed in the slot of the carried variable whose next value it is: that variable.
    int homes[GRAPH_MOST_TERMS];
    bool needed[GRAPH_MOST_TERMS];
    int unused[GRAPH_MOST_TERMS]; // Temporary slots that are free again.
    int unused_count;
    int first_temporary, next_temporary;
} Assembler;

static Assembler *assembler_new(const Bytecode *bytecode, const Graph *graph) {
    Assembler *const assembler = calloc(1, sizeof *assembler);
    if (!assembler) {
        return NULL;
    }
    int next = bytecode->own_slots;
    for (int number = 0; number < graph->count; number++) {
        assembler->slots[number] = graph->entries[number].is_uniform ? next++ : NO_SLOT;
    }
    assembler->first_temporary = assembler->next_temporary = next;
    return assembler;
}

static bool append(Routine *routine, Instruction instruction) {
    const bool has_room = array_make_room(&routine->instructions, (size_t)routine->count, sizeof instruction);
    if (has_room) {
        routine->instructions[routine->count++] = instruction;
    }
    return has_room;
}

static void release(Assembler *assembler, int term, int position) {
    if (assembler->slots[term] >= assembler->first_temporary && !assembler->homes[term] &&
        assembler->last_uses[term] <= position) {
        assembler->unused[assembler->unused_count++] = assembler->slots[term];
        assembler->slots[term] = NO_SLOT;
    }
}

// Appends the instruction for the term at `position`. The results get their slots before the operands release theirs,
// so that no result overwrites an operand.
static bool add_term(Assembler *assembler, const Graph *graph, int number, int position, Routine *routine) {
    const Term *const term = graph_term(graph, number);
    const OperationTraits *const traits = &OPERATIONS[term->operation];
    if (term->operation == OP_VARIABLE || term->operation == OP_RESULT) {
        return true;
    }
    Instruction instruction = {term->operation, term->index, .constant = term->constant};
    for (int i = 0; i < traits->results; i++) {
        int *const slot = &assembler->slots[number + i];
        if (assembler->homes[number + i]) {
            *slot = assembler->slots[assembler->homes[number + i]];
        } else if (*slot == NO_SLOT) {
            *slot =
                assembler->unused_count ? assembler->unused[--assembler->unused_count] : assembler->next_temporary++;
        }
        instruction.results[i] = *slot;
    }
    for (int i = 0; i < traits->operands; i++) {
        instruction.operands[i] = assembler->slots[term->operands[i]];
    }
    if (term->operation == OP_CARRIED || term->operation == OP_LAST) {
        instruction.operation = OP_COPY;
        instruction.operands[0] = instruction.operands[1];
    }
    for (int i = 0; i < traits->operands; i++) {
        release(assembler, term->operands[i], position);
    }
    for (int i = 0; i < traits->results; i++) {
        release(assembler, number + i, position);
    }
    return append(routine, instruction);
}

// Appends the end of a turn, in which the pixels that are still in the loop get their carried variables' next values.
static bool add_end(Assembler *assembler, const Graph *graph, int position, Routine *routine) {
    const Term *const end = graph_term(graph, assembler->order[position]);
    const int loop = end->operands[0];
    const int running = assembler->slots[loop];
    bool good = true;
    for (int carried = loop + 1, last = graph_carried_end(graph, loop); good && carried < last; carried++) {
        const int own = assembler->slots[carried];
        const int next = assembler->slots[graph->entries[carried].next];
        good = !assembler->needed[carried] || own == next ||
               append(routine, end->index ? (Instruction){OP_SELECT, .results = {own}, .operands = {running, next, own}}
                                          : (Instruction){OP_COPY, .results = {own}, .operands = {next}});
    }
    int begin = routine->count - 1;
    while (routine->instructions[begin].operation != OP_LOOP || routine->instructions[begin].index != loop) {
        begin--;
    }
    routine->instructions[begin].jump = routine->count;
    good = good && append(routine, (Instruction){OP_END, end->index, begin, graph_term(graph, loop)->constant,
                                                 .operands = {running, assembler->slots[end->operands[1]]}});
    for (int earlier = 0; earlier < position; earlier++) {
        release(assembler, assembler->order[earlier], position);
    }
    return good;
}

bool bytecode_open(Bytecode *bytecode, const Graph *graph, int own_slots) {
    *bytecode = (Bytecode){.own_slots = own_slots};
    Assembler *const assembler = assembler_new(bytecode, graph);
    bool good = assembler;
    for (int number = 0; good && number < graph->count; number++) {
        good = !graph->entries[number].is_uniform || add_term(assembler, graph, number, 0, &bytecode->setup);
    }
    bytecode->slots = good ? assembler->first_temporary : 0;
    free(assembler);
    return good;
}

// Notes a use of `term` at `position`, which lies in `loop`. A term from outside that loop must last through all turns.
// Returns the position until which it must last.
static int note_use(Assembler *assembler, const Graph *graph, int term, int position, int loop) {
    for (; loop > graph->entries[term].loop; loop = graph_outer_loop(graph, loop)) {
        position = assembler->loop_ends[loop];
    }
    assembler->last_uses[term] = MAX(assembler->last_uses[term], position);
    return position;
}

// Spares the copy at the end of a turn, if every lane takes every turn and nothing reads the variable after the term at
// `position`. Plain arithmetic reads a lane's operands before it writes that lane's results.
static void find_homes(Assembler *assembler, const Graph *graph, int position) {
    const int number = assembler->order[position];
    const GraphEntry *const entry = &graph->entries[number];
    const Operation operation = entry->term.operation;
    if (!entry->loop || operation < OP_COPY || operation > OP_MULTIPLY_ADD ||
        graph_term(graph, assembler->order[assembler->loop_ends[entry->loop]])->index) {
        return;
    }
    for (int carried = entry->loop + 1, last = graph_carried_end(graph, entry->loop); carried < last; carried++) {
        const int next = graph->entries[carried].next;
        if (assembler->needed[carried] && next >= number && next < number + OPERATIONS[operation].results &&
            assembler->last_reads[carried] <= position) {
            assembler->homes[next] = carried;
        }
    }
}

// Goes backwards, so that a loop's end is known before the terms within the loop.
static void find_uses(Assembler *assembler, const Graph *graph, int count, const int *variable_slots) {
    for (int position = count - 1; position >= 0; position--) {
        const int number = assembler->order[position];
        const GraphEntry *const entry = &graph->entries[number];
        const Operation operation = entry->term.operation;
        for (int i = 0; operation != OP_RESULT && i < OPERATIONS[operation].operands; i++) {
            const int operand = entry->term.operands[i];
            const int until = note_use(assembler, graph, operand, position, entry->loop);
            assembler->last_reads[operand] = MAX(assembler->last_reads[operand], operation == OP_LAST ? 0 : until);
        }
        if (operation == OP_END) {
            assembler->loop_ends[entry->term.operands[0]] = position;
        } else if (operation == OP_CARRIED) {
            note_use(assembler, graph, number, assembler->loop_ends[entry->loop], entry->loop);
            const int until = note_use(assembler, graph, entry->next, assembler->loop_ends[entry->loop], entry->loop);
            assembler->last_reads[entry->next] = MAX(assembler->last_reads[entry->next], until);
        } else if (operation == OP_VARIABLE) {
            assembler->slots[number] = variable_slots[entry->term.index];
        }
    }
}

// A result is computed directly in its slot if possible, and otherwise copied there at the end.
bool bytecode_assemble(Bytecode *bytecode, const Graph *graph, const int *variable_slots, const Result *results,
                       int count, Routine *routine) {
    Assembler *const assembler = assembler_new(bytecode, graph);
    if (!assembler) {
        return false;
    }
    for (const Result *result = results; result < results + count; result++) {
        assembler->needed[result->term] = true;
        if (assembler->slots[result->term] == NO_SLOT) {
            assembler->slots[result->term] = result->slot;
        }
    }
    graph_mark_needed(graph, assembler->needed);
    const int length = graph_order(graph, assembler->needed, assembler->order);
    find_uses(assembler, graph, length, variable_slots);
    bool good = true;
    for (int position = 0; good && position < length; position++) {
        const int number = assembler->order[position];
        find_homes(assembler, graph, position);
        good = graph_term(graph, number)->operation == OP_END
                   ? add_end(assembler, graph, position, routine)
                   : graph->entries[number].is_uniform || add_term(assembler, graph, number, position, routine);
    }
    for (const Result *result = results; good && result < results + count; result++) {
        const int slot = assembler->slots[result->term];
        good = slot == result->slot ||
               append(routine, (Instruction){OP_COPY, .results = {result->slot}, .operands = {slot}});
    }
    bytecode->slots = MAX(bytecode->slots, assembler->next_temporary);
    free(assembler);
    return good;
}

void bytecode_close(Bytecode *bytecode) {
    free(bytecode->setup.instructions);
}
