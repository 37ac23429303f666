// Options that are formulas of the frame, picks, or geometric draws.
#include "tests/support/test.h"

// Returns the value of the parameter `k` in a frame of a run.
static double parameter_at(const char *top, const char *value, int frame) {
    run(TEXT("size: 1\n%s\nstages: [{type: calc, params: {k: %s}, value: k + 1000*im(k)}, {type: save, path: "
             "'{frame}.npy'}]",
             top, value),
        "");
    return read_array(TEXT("out/%05d.npy", frame)).values[0];
}

TEST(an_option_follows_its_formula) {
    assert_true(parameter_at("frames: 4", "{formula: frame + time*i}", 3) == 753);
    assert_true(parameter_at("frames: 4", "[1, {formula: 'if(frame == 2, 5 + i, 0)'}]", 2) == 5001);
    assert_true(parameter_at("frames: 5", "{from: 0, to: {formula: 2*frame}}", 2) == 2);
    assert_true(parameter_at("frames: 2", "{formula: 's = 0; for j = 1 to 4; s = s + j; endfor; s'}", 1) == 10);
    assert_true(parameter_at("frames: 3", "{formula: random() + 0*frame}", 0) ==
                parameter_at("frames: 3", "{formula: random() + 0*frame}", 2));
    assert_true(parameter_at("seed: 3", "{formula: noise(0.3 + 0.6i)}", 0) ==
                render_with("size: 1\nseed: 3", "{type: calc, value: noise(0.3 + 0.6i)}").values[0]);
    expect_color(render(1, 1, "{type: fill, color: {formula: 'rgb(1, 0.2, time)'}}").pixels[0], 255, 51, 0, 255, 0.01);
    assert_true(render(1, 1, "{type: formula, start: z = 0, step: z = z, iterations: {formula: 2.6}}").values[0] == 3);
}

TEST(mistakes_in_an_options_formula_are_named) {
    static const char *const cases[][2] = {{"span: {formula: 1 + pixel}", ":3:49:|`pixel` is read before"},
                                           {"span: {formula: 2 - frame}", "gives 0 at frame 2"},
                                           {"rotate: {formula: 1/0}", "gives inf"},
                                           {"span: {formula: 'rgb(1, 1, 1)'}", "takes a number"},
                                           {"span: {formula: min(1, 2)}", "quotes"},
                                           {"span: {pick: []}", "one value or more"},
                                           {"span: {random: [0, 1], geometric: true}", "above 0"},
                                           {"rotate: {random: [-1, 1], geometric: true}", "both be above zero"}};
    for (int i = 0; i < COUNT(cases); i++) {
        expect_error(try_run(TEXT("size: 4\nframes: 4\nstages: [{type: mandelbrot, %s}]", cases[i][0]), ""),
                     STATUS_CONFIG, cases[i][1]);
    }
}

// The span falls by 3 and rises by 1, so the centre has gone 3/4 of its way at the turn.
TEST(a_centre_follows_a_zoom_that_is_a_formula) {
    run("size: 2\nframes: 5\nstages: [{type: formula, span: {formula: 1 + abs(frame - 3)}, center: {from: 0, to: 8}, "
        "start: z = pixel, "
        "step: z = z, outputs: {z: z}}, {type: save, in: formula.z, path: '{frame}.npy'}]",
        "");
    assert_true(read_array("out/00003.npy").values[3] == 6);
}

TEST(a_png_holds_its_formulas_and_picks) {
    write_text("one.map", "255 0 0\n0 0 255\n");
    write_text("two.map", "0 255 0\n0 0 0\n");
    const char *keys = "";
    for (int i = 0; i < 20; i++) {
        keys = TEXT("%s%d: %d, ", keys, i, i * i);
    }
    write_text(
        "a.yaml",
        TEXT("size: 24\nframes: 4\nstages:\n"
             "- {type: julia, c: {formula: 0.7*exp(2*pi*i*time)}, span: {formula: 0.5 + time}, rotate: {keys: {%s}}, "
             "iterations: {formula: 50 + frame/3}, flip: {pick: [true, false]}}\n"
             "- {type: colorize, palette: {pick: [one.map, two.map]}, inside: {pick: [white, {pick: ['#123', "
             "'#456']}]}}\n"
             "- {type: save, path: '{frame}.png'}\n",
             keys));
    shell(0, "gridloom run a.yaml --out out && gridloom verify out && mkdir far && cp out/00002.png far && rm one.map "
             "two.map && "
             "gridloom verify far/00002.png");
    expect_phrases(read_text("out/run.json"), "\"julia.flip\"|\"colorize.palette\"|\"colorize.inside\"|\"pick\"");
}

TEST(picks_and_geometric_draws_are_even) {
    enum { SEEDS = 240 };
    int picks[3] = {0};
    int small[2] = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        const Array got =
            render_with(TEXT("size: 3x1\nseed: %d", seed),
                        "{type: formula, start: z = 0, step: z = z, iterations: {random: [1, 99], geometric: true}}, "
                        "{type: calc, inputs: {w: formula}, params: {p: {pick: [0, 1, 2]}, g: {random: [-1e-3, -1e3], "
                        "geometric: true}}, "
                        "value: 'if(x < 0.3, p, if(x < 0.6, g, w))'}");
        assert_true(got.values[1] <= -1e-3 && got.values[1] >= -1e3 && got.values[2] >= 1 && got.values[2] <= 99);
        picks[(int)got.values[0]]++;
        small[0] += got.values[1] > -1;
        small[1] += got.values[2] < 10;
    }
    for (int i = 0; i < 3; i++) {
        assert_in_range(picks[i], SEEDS / 3 - 25, SEEDS / 3 + 25);
        assert_in_range(small[i % 2], SEEDS / 2 - 27, SEEDS / 2 + 27);
    }
}

TEST(what_check_prints_repeats_the_draws) {
    write_text(
        "a.yaml",
        "size: 16\nstages:\n- {type: calc, value: sin(40*x*y)}\n- {type: mask, threshold: 0}\n"
        "- {type: life, edges: wrap, rule: {pick: [B3/S23, B2/S, 23/36]}, steps: {random: [1, 40], geometric: true}}\n"
        "- {type: colorize, palette: {pick: [ember, [{pick: [black, '#00f']}, white]]}}\n- {type: save, path: "
        "a.npy}\n");
    for (int seed = 0; seed < 4; seed++) {
        shell(0, TEXT("gridloom run a.yaml seed=%d --out one && gridloom check a.yaml seed=%d | sed -n 's/^  "
                      "\\([a-z]*\\.[a-z]*=\\)/\\1/p' | "
                      "xargs -d '\\n' gridloom run a.yaml --out other seed=99 && cmp one/a.npy other/a.npy",
                      seed, seed));
    }
    expect_phrases(shell(0, "gridloom check a.yaml 'life.rule={pick: [B1/S1]}'"), "life.rule=B1/S1");
}
