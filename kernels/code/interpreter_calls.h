// The instructions of interpreter.h that compute in doubles at either precision: the elementary functions, random
// numbers, noise and the reading of inputs. interpreter.h includes this file, and defines its macros.

#define INTERPRET_FUNCTION(name, cost)                                                                                 \
    case FUNCTION_##name:                                                                                              \
        EACH_LANE {                                                                                                    \
            const Complex both = FUNCTION_##name == FUNCTION_cis                                                       \
                                     ? angle_cis(angle_reduce_near((double)a[i]))                                      \
                                     : function_##name((double)a[i], (double)b[i], (double)c[i]);                      \
            first[i] = (Scalar)both.re;                                                                                \
            second[i] = (Scalar)both.im;                                                                               \
        }                                                                                                              \
        break;

// NOLINTNEXTLINE(readability-function-size): it is a loop for each function.
static void OF_REAL(interpret_call)(const Machine *machine, const Instruction *instruction) {
    const size_t lanes = machine->bytes / sizeof(Scalar);
    const Scalar *const a = LANES(instruction->operands[0]);
    const Scalar *const b = LANES(instruction->operands[1]);
    const Scalar *const c = LANES(instruction->operands[2]);
    Scalar *const first = LANES(instruction->results[0]);
    Scalar *const second = LANES(instruction->results[1]);
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not look into OpenMP's loops, here and below.
    switch ((Function)instruction->index) { FUNCTION_TABLE(INTERPRET_FUNCTION) }
    for (size_t i = 0; instruction->index == FUNCTION_cis && i < lanes; i++) {
        if (angle_is_far((double)a[i])) {
            const Complex both = angle_cis(angle_reduce_far((double)a[i]));
            first[i] = (Scalar)both.re;
            second[i] = (Scalar)both.im;
        }
    }
}

#undef INTERPRET_FUNCTION

static void OF_REAL(interpret_random)(const Machine *machine, const Instruction *instruction) {
    const size_t lanes = machine->bytes / sizeof(Scalar);
    Scalar *const first = LANES(instruction->results[0]);
    Scalar *const second = LANES(instruction->results[1]);
    const bool is_single = _Generic(*first, float : true, default : false);
    uint32_t words[4][MOST_LANES];
    machine_draw(machine, instruction, lanes, words);
    EACH_LANE {
        first[i] = (Scalar)random_fraction(words[0][i], words[1][i], is_single);
        second[i] = (Scalar)random_fraction(words[2][i], words[3][i], is_single);
    }
}

static void OF_REAL(interpret_noise)(const Machine *machine, const Instruction *instruction) {
    const size_t lanes = machine->bytes / sizeof(Scalar);
    const Scalar *const a = LANES(instruction->operands[0]);
    const Scalar *const b = LANES(instruction->operands[1]);
    const Scalar *const c = LANES(instruction->operands[2]);
    Scalar *const result = LANES(instruction->results[0]);
    const uint64_t key = machine->environment->noise_key;
    if (instruction->operation == OP_SOLID_NOISE) { // NOLINT(bugprone-branch-clone)
        EACH_LANE {
            result[i] = (Scalar)noise_at(key, (double)a[i], (double)b[i], (double)c[i], true);
        }
    } else {
        EACH_LANE {
            result[i] = (Scalar)noise_at(key, (double)a[i], (double)b[i], 0, false);
        }
    }
}

// Stores the colour that the expression `color` gives for each lane i.
#define GIVE_COLORS(color)                                                                                             \
    Scalar *const green = LANES(instruction->results[1]);                                                              \
    Scalar *const blue = LANES(instruction->results[2]);                                                               \
    Scalar *const alpha = LANES(instruction->results[3]);                                                              \
    EACH_LANE {                                                                                                        \
        const Quad quad = (color);                                                                                     \
        result[i] = (Scalar)quad.parts[0];                                                                             \
        green[i] = (Scalar)quad.parts[1];                                                                              \
        blue[i] = (Scalar)quad.parts[2];                                                                               \
        alpha[i] = (Scalar)quad.parts[3];                                                                              \
    }

// This function and the next fetch the pixels lane by lane, and do their arithmetic in separate loops, which vectorize.
static void OF_REAL(interpret_read)(const Machine *machine, const Instruction *instruction) {
    const size_t lanes = machine->bytes / sizeof(Scalar);
    Scalar *const result = LANES(instruction->results[0]);
    uint64_t words[MOST_LANES];
    machine_read(machine, instruction->index, (int)rint((double)*LANES(instruction->operands[0])),
                 (int)rint((double)*LANES(instruction->operands[1])), lanes, words);
    if (instruction->operation == OP_READ_COLOR) {
        GIVE_COLORS(word_color(words[i]))
    } else {
        EACH_LANE {
            result[i] = (Scalar)real_from_bits(words[i]);
        }
    }
}

static void OF_REAL(interpret_sample)(const Machine *machine, const Instruction *instruction) {
    const size_t lanes = machine->bytes / sizeof(Scalar);
    const InputPicture input = machine->environment->inputs[instruction->index];
    const Scalar *const a = LANES(instruction->operands[0]);
    const Scalar *const b = LANES(instruction->operands[1]);
    Scalar *const result = LANES(instruction->results[0]);
    LaneSamples at;
    EACH_LANE {
        const SamplePlace x = input_locate(&input, &input.across, (double)a[i]);
        const SamplePlace y = input_locate(&input, &input.down, (double)b[i]);
        at.columns[0][i] = x.first;
        at.columns[1][i] = x.second;
        at.rows[0][i] = y.first;
        at.rows[1][i] = y.second;
        at.across[i] = x.share;
        at.down[i] = y.share;
    }
    machine_fetch_corners(machine, input, lanes, &at);
    if (instruction->operation == OP_SAMPLE_COLOR) {
        GIVE_COLORS(corners_color(lane_corners(&at, i), at.across[i], at.down[i]))
    } else {
        EACH_LANE {
            result[i] = (Scalar)corners_number(lane_corners(&at, i), at.across[i], at.down[i]);
        }
    }
}

#undef GIVE_COLORS
