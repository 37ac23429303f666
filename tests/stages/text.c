// Tests of `text`. The font `shapes` has 1,000 units to a line, of which 200 lie below the baseline. Its glyphs are
// 1,000 wide: A is a triangle, B a box with a triangular hole, and C a parabola. The pair AB is kerned by -250.
#include "tests/support/test.h"

#define SHAPES "tests/data/fuzz/font/shapes"

static bool is_in_triangle(Pair point, Pair a, Pair b, Pair c) {
    const Pair corners[] = {a, b, c, a};
    int left_turns = 0;
    for (int i = 0; i < 3; i++) {
        left_turns += (corners[i + 1].x - corners[i].x) * (point.y - corners[i].y) >
                      (corners[i + 1].y - corners[i].y) * (point.x - corners[i].x);
    }
    return left_turns % 3 == 0;
}

// In the font's units, from the glyph's origin.
static bool is_in_glyph(char glyph, Pair at) {
    if (glyph == 'A') {
        return is_in_triangle(at, (Pair){100, 0}, (Pair){400, 700}, (Pair){900, -100});
    }
    if (glyph == 'B') {
        return at.x > 100 && at.x < 900 && at.y > 0 && at.y < 700 &&
               !is_in_triangle(at, (Pair){300, 200}, (Pair){700, 200}, (Pair){500, 500});
    }
    return at.y > 0 && at.y < 600 * (1 - (at.x - 500) * (at.x - 500) / 160000);
}

// The share of a pixel that "CA\nB" covers, at the top right with `unit` pixels to a unit and a gap of `gap` pixels.
static double sampled_coverage(int x, int y, int width, double unit, double gap) {
    enum { SAMPLES = 48 };
    int inside = 0;
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        const int row = i / SAMPLES;
        const double right = (x + (i % SAMPLES + 0.5) / SAMPLES - (width - gap)) / unit;
        const double up = (gap - y - (row + 0.5) / SAMPLES) / unit;
        inside += is_in_glyph('C', (Pair){right + 2000, up + 800}) ||
                  is_in_glyph('A', (Pair){right + 1000, up + 800}) || is_in_glyph('B', (Pair){right + 1000, up + 1800});
    }
    return (double)inside / (SAMPLES * SAMPLES);
}

TEST_UNITS(each_pixel_has_the_area_that_the_outlines_cover) {
    // The last two overflow the picture.
    static const double cases[][2] = {{0.31, 0.05}, {0.83, 0.02}, {0.5, -0.2}};
    for (int i = 0; i < COUNT(cases); i++) {
        test_options.least_strips = 1 + 5 * i;
        const Array got =
            render(37, 29,
                   TEXT("{type: text, text: \"CA\\r\\nB\\n\", font: " SHAPES ".ttf, height: %g, margin: %g, "
                        "anchor: top-right, color: '#ff000080'}",
                        cases[i][0], cases[i][1]));
        for (int pixel = 0; pixel < 37 * 29; pixel++) {
            const double wanted = sampled_coverage(pixel % 37, pixel / 37, 37, 0.029 * cases[i][0], 29 * cases[i][1]);
            expect_color(got.pixels[pixel], got.pixels[pixel].alpha ? 255 : 0, 0, 0, 128 * wanted, 1.6);
        }
    }
}

static Array caption(const char *text, const char *options) {
    return render(331, 47, TEXT("{type: text, text: \"%s\", anchor: left, %s}", text, options));
}

static double ink_of(Array image) {
    double sum = 0;
    for (int i = 0; i < image.width * image.height; i++) {
        sum += image.pixels[i].alpha / 65535.0;
    }
    return sum;
}

TEST(cubic_outlines_are_filled_and_pairs_are_kerned) {
    const char *const cubic = "height: 1, margin: 0, font: " SHAPES ".otf";
    // The area under the cubic C is 312,000 square units.
    assert_float_equal((float)ink_of(caption("C", cubic)), 312000 * 0.047F * 0.047F, 1);
    expect_same_arrays(caption("AB", cubic), caption("AB", "height: 1, margin: 0, font: " SHAPES ".ttf"),
                       "two formats");
    assert_int_equal(caption("AB", cubic).pixels[20 * 331 + 44].alpha, CHANNEL_MAX);
    assert_int_equal(caption("CB", cubic).pixels[20 * 331 + 44].alpha, 0);
}

TEST(scripts_are_ordered_and_joined) {
    // The override characters make the left text run from left to right, as it is written.
    expect_same_arrays(caption("\\u05d0\\u05d1 12", "height: 0.5"),
                       caption("\\u202d12 \\u05d1\\u05d0\\u202c", "height: 0.5"), "a number in Hebrew");
    expect_same_arrays(caption("\\u05d0 \\u0628\\u0628", "height: 0.5"),
                       caption("\\u05d0 \\ufe91\\ufe90", "height: 0.5"), "Arabic after Hebrew");
}

TEST(fields_are_filled_in_as_python_would) {
    static const char *const cases[][2] = {
        {"{frame} {step:,} {seed} {size}", "2 1,500,007 18446744073709551615 [331, 47]"},
        {"{frame:03}|{frame:+d}|{frame:3}|{life.steps:.1e}", "002|+2|\\u2007\\u20072|0.0e+00"},
        {"{julia.span:.2e} {julia.rotate} {julia.rotate:08.2f}", "1.00e-400 -12.5 -0012.50"},
        {"{julia.c:.20f}", "0.12345678901234567891-1.00000000000000000000i"},
        {"{julia.flip} {julia.value} {julia.iterations} {life.rule}", "false count 256 B36/S23"},
        {"{{a}} } %s\\t{text.color}", "{{a} } %s #ffffffff"}};
    for (int i = 0; i < COUNT(cases); i++) {
        run(TEXT("size: [331, 47]\nframes: 3\nseed: 18446744073709551615\nstages: [{type: random, size: 4}, "
                 "{type: life, rule: B36/S23, step: 1500000, warmup: 7, steps: 0}, {type: julia, iterations: 256, "
                 "c: 0.123456789012345678912-1i, span: {from: 1, to: 1e-400}, rotate: {from: 0, to: -12.5}}, "
                 "{type: text, text: \"%s\", height: 0.25, anchor: left}, {type: save, path: a.npy, every: last}]",
                 cases[i][0]),
            "");
        const Array got = read_array("out/a.npy");
        expect_same_arrays(got, caption(cases[i][1], "height: 0.25"), cases[i][0]);
    }
}

TEST(a_caption_follows_an_edit_and_a_probe_and_its_png_verifies) {
    const char *const config =
        "size: [331, 47]\nstages: [{type: mandelbrot, center: -0.743643887037151+0.131825904205330i, span: 1e-9}, "
        "{type: text, text: '{mandelbrot.iterations} {mandelbrot.rotate}', height: 0.5, anchor: left}, "
        "{type: save, path: a.png}, {type: save, in: text, path: a.npy}]";
    test_options.force = false;
    run(config, "mandelbrot.rotate=3");
    run(config, "");
    shell(0, "gridloom verify out/a.png --backend cpu");
    const Array got = read_array("out/a.npy");
    const long probed =
        strtol(shell(0, "gridloom check test.yaml save2.in=mandelbrot | sed -n 's/.*iterations: //p'"), NULL, 10);
    assert_true(probed > 256);
    expect_same_arrays(got, caption(TEXT("%ld 0", probed), "height: 0.5"), "the probed number");
}

TEST(mistakes_are_named) {
    static const char *const cases[][2] = {{"ab {seed", "test.yaml:2|has no }"},
                                           {"{sed}", "did you mean `seed`"},
                                           {"{txt.height}", "did you mean `text`"},
                                           {"{text.size}", "no value"},
                                           {"{step}", "no lattice"},
                                           {"{text.anchor:.2f}", "no number"},
                                           {"{seed:%n}", "format"},
                                           {"{seed:101}", "width of up to 100"},
                                           {"{seed:.1001f}", "1000 digits"},
                                           {"\u96ea", "DejaVuSans.ttf|\u96ea U+96EA"}};
    for (int i = 0; i < COUNT(cases); i++) {
        expect_refused(TEXT("{type: text, text: '%s'}", cases[i][0]), STATUS_CONFIG, cases[i][1]);
    }
    run(TEXT("size: 9\nstages: [{type: text, text: '%065536d'}]", 0), "");
    expect_refused(TEXT("{type: text, text: '%065537d'}", 0), STATUS_CONFIG, "at most 65536 bytes");
    expect_refused(TEXT("{type: text, text: '%065000d{seed:.999f}'}", 0), STATUS_CONFIG, "at most 65536 bytes");
    expect_refused("{type: text, text: A, height: 10.1}", STATUS_CONFIG, "`height`");
    expect_refused("{type: text, text: A, font: tests/data/fuzz/font/bad-cut.ttf}", STATUS_MALFORMED, "bad-cut.ttf");
    shell(0, "truncate -s 257M huge.ttf");
    expect_refused("{type: text, text: A, font: huge.ttf}", STATUS_MALFORMED, "larger than 256 MiB");
}
