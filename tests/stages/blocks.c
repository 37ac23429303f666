// The statements of the formula language, `if`, `for` and `break`, against a plain interpreter.
#include "tests/support/formulas.h"

enum { WIDTH = 37, HEIGHT = 9, PIXELS = WIDTH * HEIGHT, MOST_BRANCHES = 3, GREATEST = 40 };
#define UNIT_I ((double complex)I)

typedef enum { ASSIGNMENT, ROTATION, BRANCHES, LOOP, BREAK } StatementKind;

typedef struct Statement {
    StatementKind kind;
    int variable, first, turns, count;
    const Expression *values[MOST_BRANCHES]; // The value of an assignment, or each branch's condition.
    const struct Statement *blocks[MOST_BRANCHES + 1], *next;
} Statement;

// A `break` is drawn only as the last statement of a branch, so that most statements are reached.
static const Statement *draw_block(int depth, bool in_loop, bool may_break) {
    Statement *first = NULL;
    for (int count = random_int(1, 3), i = 0; i < count; i++) {
        Statement *const statement = pool_take(&test_pool, sizeof *statement);
        const StatementKind kind = i == 0 && may_break && random_int(0, 1) ? BREAK
                                   : depth > 0                             ? (StatementKind)random_int(ASSIGNMENT, LOOP)
                                                                           : (StatementKind)(random_int(0, 4) == 0);
        *statement = (Statement){kind,
                                 random_int(0, DRAWN_VARIABLES - 1),
                                 random_int(-2, 2),
                                 random_int(0, 4),
                                 random_int(1, MOST_BRANCHES),
                                 .next = first};
        for (int j = 0; j < statement->count; j++) {
            statement->values[j] = expression_draw(2, true);
        }
        for (int j = 0; kind == BRANCHES && j < statement->count + (statement->turns > 1); j++) {
            statement->blocks[j] = draw_block(depth - 1, in_loop, in_loop);
        }
        statement->blocks[0] = kind == LOOP ? draw_block(depth - 1, true, false) : statement->blocks[0];
        first = statement;
    }
    return first;
}

// A loop adds its variable to `c` in each turn.
static const char *block_text(const Statement *statement, int depth) {
    const char *text = "";
    for (; statement; statement = statement->next) {
        if (statement->kind == ASSIGNMENT) {
            text = TEXT("%st = %s; %c = clamp(t, -%d, %d) + i*clamp(im(t), -%d, %d); ", text,
                        expression_text(statement->values[0]), 'a' + statement->variable, GREATEST, GREATEST, GREATEST,
                        GREATEST);
        } else if (statement->kind == LOOP) {
            text = TEXT("%sfor j%d = %d to %d; c = c + j%d; %s endfor; ", text, depth, statement->first,
                        statement->first + statement->turns - 1, depth, block_text(statement->blocks[0], depth + 1));
        } else if (statement->kind != BRANCHES) {
            text = TEXT("%s%s; ", text, statement->kind == BREAK ? "break" : "t = a; a = b; b = c; c = t");
        }
        for (int i = 0; statement->kind == BRANCHES && i <= statement->count; i++) {
            text = i < statement->count
                       ? TEXT("%s%s %s > 0; %s", text, i ? "elseif" : "if", expression_text(statement->values[i]),
                              block_text(statement->blocks[i], depth))
                   : statement->blocks[i] ? TEXT("%selse; %s endif; ", text, block_text(statement->blocks[i], depth))
                                          : TEXT("%sendif; ", text);
        }
    }
    return text;
}

// Returns false at a `break`.
static bool run_block(const Statement *statement, Bindings *at) {
    double complex *const variables = at->variables;
    bool goes_on = true;
    for (; goes_on && statement; statement = statement->next) {
        if (statement->kind == ASSIGNMENT) {
            const double complex value = expression_value(statement->values[0], at);
            variables[statement->variable] =
                real_clamp(creal(value), -GREATEST, GREATEST) + real_clamp(cimag(value), -GREATEST, GREATEST) * UNIT_I;
        } else if (statement->kind == ROTATION) {
            memcpy(variables, (double complex[]){variables[1], variables[2], variables[0]}, sizeof at->variables);
        } else if (statement->kind == BRANCHES) {
            int branch = 0;
            while (branch < statement->count && !(creal(expression_value(statement->values[branch], at)) > 0)) {
                branch++;
            }
            goes_on = run_block(statement->blocks[branch], at);
        }
        for (int turn = 0; statement->kind == LOOP && turn < statement->turns; turn++) {
            variables[2] += statement->first + turn;
            turn = run_block(statement->blocks[0], at) ? turn : statement->turns;
        }
        goes_on &= statement->kind != BREAK;
    }
    return goes_on;
}

// The orbits end at different steps, so the CPU's lanes change their pixels on the way.
TEST_UNITS(random_programs_equal_a_plain_interpreter) {
    static const char *const precisions[] = {"double", "double", "double-double"};
    int breaks = 0;
    for (int round = 0; round < 24; round++) {
        const Statement *const step = draw_block(round % 3 == 2 ? 2 : 3, false, false);
        const char *const text = block_text(step, 0);
        breaks += strstr(text, "break") != NULL;
        test_options.least_strips = random_int(1, 3);
        const Array got = render(
            WIDTH, HEIGHT,
            TEXT("{type: formula, span: %d, center: -0.5-0.5i, precision: %s, params: {k: 2-i}, start: a = pixel; b = "
                 "1; c = 0, "
                 "step: '%s', until: 'n > mod(pixel, 4)', outputs: {u: 'w = a + 1e3*b + 1e6*c; w + im(w)/1024'}}, "
                 "{type: calc, inputs: {u: formula.u}, value: u}",
                 WIDTH, precisions[round % 3], text));
        for (int i = 0; i < PIXELS; i++) {
            const int row = i / WIDTH;
            const double complex pixel = i % WIDTH - (WIDTH + 1) / 2.0 + (row - (HEIGHT + 1) / 2.0) * UNIT_I;
            Bindings at = {{pixel, 1, 0}, pixel, 2 - UNIT_I, 0};
            for (; at.n <= modulo((int)creal(pixel), 4); at.n++) {
                run_block(step, &at);
            }
            const double complex sum = at.variables[0] + 1e3 * at.variables[1] + 1e6 * at.variables[2];
            CHECK(got.values[i] == creal(sum) + cimag(sum) / 1024, "pixel %d is %.17g, not %.17g, in %s", i,
                  got.values[i], creal(sum) + cimag(sum) / 1024, text);
        }
    }
    assert_true(breaks >= 3);
}

TEST_UNITS(loops_take_their_turns) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"s = 0; for k = -last to last - 1; s = 2*s + k; endfor; s", -2 * 8 - 4 + 1},
                 {"s = 7; for k = last to 1; s = 0; endfor; s", 7},
                 {"for k = 1 to 100; if k*k > 50; break; endif; endfor; k", 8},
                 {"s = 0; for j = 1 to 256; for k = 1 to 256; s = s + 1; endfor; endfor; s", 65536},
                 {"s = 1; for k = 1 to 2; s = s*i; endfor; s", -1},
                 {"for k = 1 to 9; s = k; break; s = 0; endfor; s", 1},
                 {"s = 0; if x > 9; for k = 1 to 65536; s = s + 1; endfor; endif; s", 0},
                 {"u = v = 3; v = v + 1; 10*u + v", 34},
                 {"if (x > 9, 1, 2) + 1", 3},
                 {"if (x < 9) and 1; s = 4; else; s = 0/0; endif; s", 4},
                 {"for = 2; break = for + 1; time = break*for; time", 6}};
    for (int i = 0; i < COUNT(cases); i++) {
        const Array got = render(3, 2, TEXT("{type: calc, params: {last: 2}, value: '%s'}", cases[i].text));
        CHECK(got.values[5] == cases[i].value, "%s is %g", cases[i].text, got.values[5]);
    }
}

TEST_UNITS(a_loop_follows_a_bound_that_moves) {
    run("size: 2\nframes: 3\nstages: [{type: calc, params: {last: {from: 0, to: 4}}, value: 's = 0; for k = 1 to last; "
        "s = s + "
        "k; endfor; s'}, {type: save, path: '{frame}.npy'}]",
        "");
    for (int frame = 0; frame < 3; frame++) {
        assert_true(read_array(TEXT("out/%05d.npy", frame)).values[3] == frame * (2 * frame + 1));
    }
    expect_error(try_run(read_text("test.yaml"), "frames=4"), STATUS_CONFIG, "whole number|at frame 1");
}

TEST(mistakes_in_blocks_are_named) {
    static const char *const cases[][2] = {
        {"if z > 0; t = 1; endif; z = t", "`t` is not set on every path"},
        {"for k = 1 to 3; if z > 0; break; endif; t = 1; endfor; z = t", "`t` is not set on every path"},
        {"for k = 1 to 0; t = 1; endfor; z = t", "`t` is not set on every path"},
        {"z = 1; if z > 0; z = 1", ":5:17:|has no `endif`"},
        {"z = 1; endfor", "belongs to no `for`"},
        {"if z; for k = 1 to 2; endif; endfor", "`endfor` should come here"},
        {"if z; else; else; endif", "`endif` should come here"},
        {"if z; else if z; endif", "`elseif`"},
        {"break", "not within a `for`"},
        {"for k = 1 to z; endfor", "whole number"},
        {"for k = 1 to 3; k = 2; endfor", "counts the turns"},
        {"for k = 1, 3; endfor", "`to`"},
        {"for j = 0 to 256; for k = 1 to 256; endfor; endfor", "65792 turns"},
        {"z = rgb(1, 1, 1)", "`z` is a number before|colour"},
        {"z = random(1)", "random()"},
        {"z = noise()", "1 or 2 arguments"},
        {"z = z[1, 0]", "not one of `inputs`"},
        {"z = z^2 + #pixel", "write `pixel`"},
        {"z = real(z) + cabs(z) + flip(z)", "re(z)|abs(z)|im(z) + re(z)*i"},
        {"while z < 2; z = 2*z", "`for k|`break`"},
        {"z = z % 2", "mod(a, b)"},
        {"z = z + (0.3, 0.5)", "0.3 + 0.5i"}};
    for (int i = 0; i < COUNT(cases); i++) {
        expect_error(
            try_run(TEXT("size: 8\nstages:\n- type: formula\n  start: z = pixel\n  step: '%s'\n", cases[i][0]), ""),
            STATUS_CONFIG, cases[i][1]);
    }
    expect_refused("{type: formula, start: \"z = #pixel\\nw = 0\", step: z = z}", STATUS_CONFIG, "write `pixel`");
}

// Wraps `middle` `times` over, each time in `before`, a number, `rest` and `after`.
static const char *nested(const char *before, const char *rest, const char *middle, const char *after, int times) {
    for (; times > 0; times--) {
        middle = TEXT("%s%d%s%s%s", before, times, rest, middle, after);
    }
    return middle;
}

TEST_UNITS(blocks_nest_64_deep_and_branches_go_on_far_longer) {
    const char *const loops = nested("for k", " = 1 to 1;", "s = s + random() + 1;", "endfor;", 64);
    assert_true(floor(render(1, 1, TEXT("{type: calc, value: 's = 2; %s s'}", loops)).values[0]) == 3);
    const char *const branches = nested("elseif x > ", "; s = 1;", "", "", 600);
    assert_true(
        render(1, 1, TEXT("{type: calc, value: 'if 0; s = 0; %s else; s = 5; endif; s'}", branches)).values[0] == 5);
    expect_refused(TEXT("{type: calc, value: 's = 2; if 1; %s endif; s'}", loops), STATUS_CONFIG, "64 deep");
}
