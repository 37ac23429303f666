// Runs bytecode on the CPU. interpreter_cpu.c includes this file once for each precision, with Real as the vector's
// type and Scalar as a lane's.
#include "kernels/fractals/orbit.h"

// A vector at any address that suits a lane.
typedef Real OF_REAL(Unaligned) __attribute__((aligned(sizeof(Scalar))));

#define Mask OF_REAL(Mask)
#define VECTOR(slot) (*(OF_REAL(Unaligned) *)(void *)((slot) + at))
#define MASK(slot) ((Mask)VECTOR(slot))
#define LANES(number) ((Scalar *)(void *)machine->slots[number])
#define EACH_GROUP_VECTOR                                                                                              \
    for (size_t group = 0; group < bytes; group += GROUP_BYTES)                                                        \
    UNROLL for (size_t at = group; at < group + GROUP_BYTES; at += sizeof(Real))
#define GIVE(value)                                                                                                    \
    EACH_GROUP_VECTOR {                                                                                                \
        VECTOR(result) = (Real)(value);                                                                                \
    }                                                                                                                  \
    break
#define EACH_LANE _Pragma("omp simd") for (size_t i = 0; i < lanes; i++)

#include "kernels/code/interpreter_calls.h"

// Runs the operations for which C has no vector operator.
static void OF_REAL(interpret_by_lane)(const Machine *machine, const Instruction *instruction) {
    const size_t lanes = machine->bytes / sizeof(Scalar);
    const Scalar *const a = LANES(instruction->operands[0]);
    Scalar *const result = LANES(instruction->results[0]);
    const uint32_t now = machine->now + (uint32_t)instruction->index;
    if (instruction->operation == OP_STEPS) {
        EACH_LANE {
            result[i] = (Scalar)(int32_t)(now - machine->began[i]);
        }
    } else if (instruction->operation == OP_SQRT) { // NOLINT(bugprone-branch-clone)
        EACH_LANE {
            result[i] = _Generic(a[i], float : sqrtf, default : sqrt)(a[i]);
        }
    } else if (instruction->operation == OP_FLOOR) {
        EACH_LANE {
            result[i] = _Generic(a[i], float : floorf, default : floor)(a[i]);
        }
    } else if (instruction->operation == OP_COLUMN || instruction->operation == OP_ROW) {
        const int32_t *const places = instruction->operation == OP_COLUMN ? machine->columns : machine->rows;
        EACH_LANE {
            result[i] = (Scalar)places[i];
        }
    } else {
        const double value = instruction->operation == OP_CONSTANT ? instruction->constant
                             : instruction->operation == OP_TURN   ? machine->loops[machine->depth].turn
                                                                 : machine->environment->parameters[instruction->index];
        EACH_LANE {
            result[i] = (Scalar)value;
        }
    }
}

PORTABLE Real OF_REAL(vector_abs)(Real value) {
    return (Real)((Mask)value & ~(Mask)(-(Real){0}));
}

// OP_UNIT. The bit pattern of infinity serves as the mask for the exponent field.
PORTABLE Real OF_REAL(vector_unit)(Real a, Real b) {
    const Mask exponent = (Mask)((Real){0} + (Scalar)INFINITY);
    const Mask least = exponent & -exponent;
    const Mask one = (Mask)a & exponent;
    const Mask other = (Mask)b & exponent;
    const Mask larger = SELECT(one > other, one, other);
    const Mask unit = exponent - least - SELECT(larger < least, least, larger);
    return (Real)SELECT(unit < least, least, unit);
}

PORTABLE Mask OF_REAL(vector_overflows)(Real after, Real before) {
    const Real size = OF_REAL(vector_abs)(after);
    return ~(size < (Scalar)INFINITY) &
           ((OF_REAL(vector_abs)(before) < (Scalar)INFINITY) | ~(size == (Scalar)INFINITY));
}

// Runs an OP_LOOP or an OP_END, and returns whether to take its jump. A loop ends once no lane is left in it.
static bool OF_REAL(interpret_loop)(Machine *machine, const Instruction *instruction) {
    const size_t bytes = machine->bytes;
    const bool begins = instruction->operation == OP_LOOP;
    char *const staying = machine->slots[instruction->operands[0]];
    char *const leaving = machine->slots[instruction->operands[1]];
    char *const running = begins ? machine->slots[instruction->results[0]] : staying;
    Mask any = begins || instruction->index ? (Mask){0} : ~(Mask){0};
    if (begins || instruction->index) {
        EACH_GROUP_VECTOR {
            const Mask lanes = MASK(staying) & (begins ? ~(Mask){0} : ~MASK(leaving));
            VECTOR(running) = (Real)lanes;
            any |= lanes;
        }
    }
    return begins ? !machine_begin_loop(machine, MASK_ANY(any))
                  : machine_end_turn(machine, MASK_ANY(any), (uint32_t)instruction->constant);
}

// NOLINTNEXTLINE(readability-function-size): it is a loop for each operation.
void ON_UNIT(OF_REAL(interpret))(Machine *machine, const Routine *routine) {
    char *const *const slots = machine->slots;
    const size_t bytes = machine->bytes;
    for (int number = 0; number < routine->count; number++) {
        const Instruction *const instruction = &routine->instructions[number];
        char *const result = slots[instruction->results[0]];
        char *const a = slots[instruction->operands[0]];
        char *const b = slots[instruction->operands[1]];
        char *const c = slots[instruction->operands[2]];
        switch (instruction->operation) {
        case OP_COPY:
            GIVE(VECTOR(a));
        case OP_ADD:
            GIVE(VECTOR(a) + VECTOR(b));
        case OP_SUBTRACT:
            GIVE(VECTOR(a) - VECTOR(b));
        case OP_MULTIPLY:
            GIVE(VECTOR(a) * VECTOR(b));
        case OP_DIVIDE:
            GIVE(VECTOR(a) / VECTOR(b));
        case OP_FMA:
            GIVE(OF_REAL(fma)(VECTOR(a), VECTOR(b), VECTOR(c)));
        case OP_NEGATE:
            GIVE(-VECTOR(a));
        case OP_ABS:
            GIVE(OF_REAL(vector_abs)(VECTOR(a)));
        case OP_NORM:
            GIVE(OF_REAL(orbit_norm)(VECTOR(a), VECTOR(b)));
        case OP_UNIT:
            GIVE(OF_REAL(vector_unit)(VECTOR(a), VECTOR(b)));
        case OP_SELECT:
            GIVE(SELECT(MASK(a), VECTOR(b), VECTOR(c)));
        case OP_LESS:
            GIVE(VECTOR(a) < VECTOR(b));
        case OP_AT_MOST:
            GIVE(VECTOR(a) <= VECTOR(b));
        case OP_EQUAL:
            GIVE(VECTOR(a) == VECTOR(b));
        case OP_EXCEEDS:
            GIVE(~(VECTOR(a) <= VECTOR(b)));
        case OP_OVERFLOWS:
            GIVE(MASK(a) | OF_REAL(vector_overflows)(VECTOR(b), VECTOR(c)));
        case OP_AND:
            GIVE(MASK(a) & MASK(b));
        case OP_OR:
            GIVE(MASK(a) | MASK(b));
        case OP_NOT:
            GIVE(~MASK(a));
        case OP_STENCIL: {
            char *const d = slots[instruction->operands[3]];
            char *const e = slots[instruction->operands[4]];
            char *const f = slots[instruction->operands[5]];
            GIVE(OF_REAL(fma)(VECTOR(e), VECTOR(f), (VECTOR(a) + VECTOR(b)) + (VECTOR(c) + VECTOR(d))));
        }
        case OP_SQUARE_ADD: {
            char *const d = slots[instruction->operands[3]];
            char *const second = slots[instruction->results[1]];
            EACH_GROUP_VECTOR {
                Real x = VECTOR(a);
                Real y = VECTOR(b);
                OF_REAL(orbit_step)(&x, &y, VECTOR(c), VECTOR(d));
                VECTOR(result) = x;
                VECTOR(second) = y;
            }
            break;
        }
        case OP_MULTIPLY_ADD: {
            char *const d = slots[instruction->operands[3]];
            char *const e = slots[instruction->operands[4]];
            char *const f = slots[instruction->operands[5]];
            char *const second = slots[instruction->results[1]];
            EACH_GROUP_VECTOR {
                Real x = VECTOR(a);
                Real y = VECTOR(b);
                OF_REAL(orbit_multiply)
                (&x, &y, VECTOR(c), VECTOR(d), VECTOR(e), VECTOR(f));
                VECTOR(result) = x;
                VECTOR(second) = y;
            }
            break;
        }
        case OP_CALL:
            OF_REAL(interpret_call)(machine, instruction);
            break;
        case OP_FLOAT_CALL:
            interpret_float_call(machine, instruction);
            break;
        case OP_FLOAT_RANDOM:
            interpret_float_random(machine, instruction);
            break;
        case OP_RANDOM:
            OF_REAL(interpret_random)(machine, instruction);
            break;
        case OP_FLAT_NOISE:
        case OP_SOLID_NOISE:
            OF_REAL(interpret_noise)(machine, instruction);
            break;
        case OP_READ:
        case OP_READ_COLOR:
            OF_REAL(interpret_read)(machine, instruction);
            break;
        case OP_SAMPLE:
        case OP_SAMPLE_COLOR:
            OF_REAL(interpret_sample)(machine, instruction);
            break;
        case OP_LOOP:
        case OP_END:
            number = OF_REAL(interpret_loop)(machine, instruction) ? instruction->jump : number;
            break;
        default:
            OF_REAL(interpret_by_lane)(machine, instruction);
        }
    }
}

#undef Mask
#undef VECTOR
#undef MASK
#undef LANES
#undef EACH_GROUP_VECTOR
#undef GIVE
#undef EACH_LANE
