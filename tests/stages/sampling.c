// How formulas read their inputs, at offsets and at any place, and their colours, against plain references.
#include "tests/support/test.h"

static const char *const EDGES[] = {"clamp", "wrap", "mirror", "zero"};

// Returns the pixel that stands for `at`, by stepping back and forth, or -1 for none.
static int fold(int at, int length, const char *edges) {
    while (at < 0 || at >= length) {
        if (strcmp(edges, "zero") == 0) {
            return -1;
        }
        at = strcmp(edges, "clamp") == 0  ? clamp_int(at, 0, length - 1)
             : strcmp(edges, "wrap") == 0 ? at + (at < 0 ? length : -length)
                                          : (at < 0 ? -1 : 2 * length - 1) - at;
    }
    return at;
}

// Returns a channel from 0 to 1, a field's value or a cell's state.
static double value_at(Array array, int x, int y, const char *edges, int channel) {
    const int column = fold(x, array.width, edges);
    const int row = fold(y, array.height, edges);
    const int index = row * array.width + column;
    if (column < 0 || row < 0 || array.kind != KIND_IMAGE) {
        return column < 0 || row < 0 ? 0 : array.kind == KIND_FIELD ? array.values[index] : array.cells[index];
    }
    const Pixel pixel = array.pixels[index];
    return (const double[]){pixel.red, pixel.green, pixel.blue, pixel.alpha}[channel] / CHANNEL_MAX;
}

// The stages that give an input named `a`, of each kind in turn.
static const char *source_of(int kind, int width, int height) {
    return kind == 0 ? TEXT("{type: calc, name: a, size: [%d, %d], value: random()}", width, height)
           : kind == 1
               ? TEXT("{type: random, name: a, size: [%d, %d], states: 5}", width, height)
               : TEXT("{type: calc, name: a, size: [%d, %d], value: 'rgba(random(), x, y, random())'}", width, height);
}

static void expect_channel(Array got, int x, int y, int channel, double wanted, const char *what) {
    const double value = value_at(got, x, y, "zero", channel);
    CHECK(fabs(value - wanted) <= (got.kind == KIND_IMAGE ? 0.51 / CHANNEL_MAX : 1e-7),
          "%s: (%d, %d) is %.9g, not %.9g", what, x, y, value, wanted);
}

TEST_UNITS(offsets_follow_the_edges_in_any_strips) {
    for (int round = 0; round < 24; round++) {
        const char *const edges = EDGES[round % 4];
        const Size size = {round < 12 ? random_int(130, 300) : random_int(1, 9), random_int(1, 40)};
        const Point offset = {random_int(-64, 64), round % 2 ? random_int(-3, 3) : random_int(-64, 64)};
        const char *const source = source_of(round % 3, size.width, size.height);
        const Array in = render(5, 5, source);
        test_options.least_strips = random_int(1, 5);
        const Array got = render(
            5, 5,
            TEXT("%s, {type: calc, inputs: {a: a}, edges: %s, value: 'for k = 0 to 1; b = a[k*%d, k*%d]; endfor; b'}",
                 source, edges, offset.x, offset.y));
        for (int i = 0; i < size.width * size.height * 4; i++) {
            const Point at = {i / 4 % size.width, i / 4 / size.width};
            expect_channel(got, at.x, at.y, i % 4, value_at(in, at.x + offset.x, at.y + offset.y, edges, i % 4), edges);
        }
    }
}

static double sample_at(Array in, Complex place, const char *edges, int channel) {
    const double x = (place.re * MIN(in.width, in.height) + in.width - 1) / 2;
    const double y = (place.im * MIN(in.width, in.height) + in.height - 1) / 2;
    if (in.kind == KIND_CELLS) {
        return value_at(in, (int)floor(x + 0.5), (int)floor(y + 0.5), edges, 0);
    }
    double sum = 0;
    double weights = 0;
    for (int i = 0; i < 4; i++) {
        const Point corner = {(int)floor(x) + i % 2, (int)floor(y) + i / 2};
        const double cover = in.kind == KIND_IMAGE && channel < 3 ? value_at(in, corner.x, corner.y, edges, 3) : 1;
        const double weight = (1 - fabs(x - corner.x)) * (1 - fabs(y - corner.y)) * cover;
        sum += weight * value_at(in, corner.x, corner.y, edges, channel);
        weights += weight;
    }
    return weights > 0 ? sum / weights : 0;
}

TEST_UNITS(sampling_is_bilinear_at_any_size) {
    enum { WIDTH = 531, HEIGHT = 71 };
    for (int round = 0; round < 12; round++) {
        const char *const edges = EDGES[round % 4];
        const char *const source = source_of(round % 3, random_int(1, 50), random_int(1, 50));
        const Array in = render(WIDTH, HEIGHT, source);
        const Complex shift = {random_real(-1, 1), random_real(-1, 1)};
        test_options.least_strips = random_int(1, 5);
        const Array got =
            render(WIDTH, HEIGHT,
                   TEXT("%s, {type: calc, inputs: {a: a}, edges: %s, value: 'a(3*pixel + %.17g + %.17gi)'}", source,
                        edges, shift.re, shift.im));
        for (int i = 0; i < WIDTH * HEIGHT * 4; i++) {
            const Point at = {i / 4 % WIDTH, i / 4 / WIDTH};
            const Complex place = {3.0 * (2 * at.x + 1 - WIDTH) / HEIGHT + shift.re,
                                   3.0 * (2 * at.y + 1 - HEIGHT) / HEIGHT + shift.im};
            expect_channel(got, at.x, at.y, i % 4, sample_at(in, place, edges, i % 4), edges);
        }
    }
}

TEST_UNITS(a_pixel_centre_takes_nothing_from_an_infinite_neighbour) {
    static const char source[] = "{type: julia, c: -1}";
    expect_same_arrays(render(61, 37, TEXT("%s, {type: calc, inputs: {a: julia}, value: a(pixel)}", source)),
                       render(61, 37, source), "a(pixel)");
    const Array far =
        render(3, 1,
               "{type: calc, name: a, size: 2, value: x}, {type: calc, inputs: {a: a}, edges: wrap, value: "
               "'if(x < 0.3, a(2^40 - 0.5), if(x < 0.6, a(1e300), a(0/0)))'}");
    assert_true(far.values[0] == 0.25 && isfinite(far.values[1]) && isinf(far.values[2]));
}

TEST_UNITS(an_orbit_reads_its_own_pixel_in_every_step) {
    static const char source[] = "{type: calc, name: a, value: floor(50*random())}";
    const Array in = render(211, 23, source);
    const Array got = render(211, 23,
                             TEXT("%s, {type: formula, inputs: {a: a}, edges: wrap, start: z = a, step: 'z = z + 1', "
                                  "until: 'z >= a + 20*a[1, 0]', iterations: 1000}",
                                  source));
    for (int i = 0; i < 211 * 23; i++) {
        assert_true(got.values[i] == 20 * value_at(in, i % 211 + 1, i / 211, "wrap", 0));
    }
}

TEST_UNITS(colours_have_their_arithmetic) {
    static const struct {
        const char *text;
        double channels[4];
    } cases[] = {{"2*f - g/2", {0.2, 0.7, 1, 0.5}},
                 {"g*f + g", {0.48, 0.28, 0, 1}},
                 {"mix(f, g, 0.5)", {0.3, 0.3, 0.3, 0.75}},
                 {"if(f.red > g.red, f, g)", {0.4, 0.2, 0, 1}},
                 {"rgba(f.luma, f.alpha, (3*f).blue - 1, f.green)", {0.37192, 0.5, 0.8, 0.4}},
                 {"s = f; for k = 1 to 2; s = s + g/2; endfor; s", {0.6, 0.6, 0.6, 0.5}},
                 {"rgb(0/0, -1, inf)", {0, 0, 1, 1}},
                 {"oklch(0.62795536, 0.25768331, 29.233885)", {1, 0, 0, 1}},
                 {"oklch(0.45201372, 0.31321437, 264.05202 - 360)", {0, 0, 1, 1}}};
    for (int i = 0; i < COUNT(cases); i++) {
        const double *const wanted = cases[i].channels;
        const Array got = render(
            2, 1, TEXT("{type: calc, value: 'f = rgba(0.2, 0.4, 0.6, 0.5); g = rgb(0.4, 0.2, 0); %s'}", cases[i].text));
        expect_color(got.pixels[1], 255 * wanted[0], 255 * wanted[1], 255 * wanted[2], 255 * wanted[3], 0.01);
    }
}

// Byte 25 of a PNG is its colour type: 2 without alpha, and 6 with.
TEST(an_image_has_alpha_only_if_it_may_need_it) {
    static const char *const cases[][2] = {{"value: 'mix(a(pixel), 2*a[1, 0], x)'", "2"},
                                           {"value: a(pixel), edges: zero", "6"},
                                           {"value: 'rgba(1, 1, 1, x)'", "6"}};
    for (int i = 0; i < COUNT(cases); i++) {
        run(TEXT(
                "size: 4\nstages: [{type: fill, name: a}, {type: calc, inputs: {a: a}, %s}, {type: save, path: a.png}]",
                cases[i][0]),
            "");
        assert_int_equal(read_file("out/a.png").data[25], cases[i][1][0] - '0');
    }
}

TEST_UNITS(inside_is_where_an_input_is_infinite_at_the_pixel) {
    static const char source[] = "{type: calc, name: a, value: 'if(x < 0.5, inf, 3)'}, {type: calc, inputs: {a: a}, ";
    const Array own = render(2, 1, TEXT("%svalue: 2*a, inside: 'u = x; -u'}", source));
    assert_true(own.values[0] == -0.25 && own.values[1] == 6);
    assert_true(render(2, 1, TEXT("%svalue: 'a[1, 0]', inside: 9}", source)).values[0] == 3);
    expect_color(render(2, 1, TEXT("%svalue: 'rgb(a, 0, 1)'}", source)).pixels[0], 0, 0, 0, 0, 0);
    static const char trap[] =
        "{type: formula, start: 'c = rgb(0, 1, 0)', step: 'c = c/2', until: pixel < 0 and n > 1, outputs: {p: c}%s}, "
        "{type: calc, inputs: {p: formula.p}, value: p}";
    const Array plain = render(2, 1, TEXT(trap, ""));
    expect_color(plain.pixels[0], 0, 255 / 4.0, 0, 255, 0.01);
    expect_color(plain.pixels[1], 0, 0, 0, 0, 0);
    expect_color(render(2, 1, TEXT(trap, ", inside: {p: 'rgb(1, 0, n)'}")).pixels[1], 255, 0, 255, 255, 0);
}

static int launches;
static void count_launch(void) {
    launches++;
}

TEST(a_sampled_input_is_computed_once_for_all_strips) {
    test_options.least_strips = 5;
    test_device->on_launch = count_launch;
    for (int sampled = 0; sampled < 2; sampled++) {
        launches = 0;
        run(TEXT("size: 20\nstages: [{type: calc, name: a, value: x}, {type: calc, inputs: {a: a}, value: '%s'}]",
                 sampled ? "a(pixel)" : "a"),
            "");
        assert_int_equal(launches, sampled ? 6 : 10);
    }
}

TEST(mistakes_with_inputs_and_colours_are_named) {
    static const char *const cases[][2] = {{"value: f + 1", "`+` cannot take a colour together with a number"},
                                           {"value: 1/f", "`/` needs a number here, not a colour"},
                                           {"value: sin(f)", "`sin` needs a number"},
                                           {"value: 'if(x, f, 0)'", "colour|number"},
                                           {"value: 'if f; u = 1; endif; 1'", "a condition is a number"},
                                           {"value: 'if x; u = f; else; u = 1; endif; u'", "a colour on one path"},
                                           {"value: x.red", "only a colour"},
                                           {"value: f.hue", "`.luma`"},
                                           {"value: f, inside: 1", "`inside` cannot be a number"},
                                           {"value: 'f[x, 0]'", "whole number"},
                                           {"value: 'for k = 1 to 9; u = f[0, 8*k]; endfor; u'", "at most 64|72"},
                                           {"value: 'f[1]'", "two numbers"},
                                           {"value: 'f(x, y)'", "one complex place"},
                                           {"value: f, size: 3", "has the size of its inputs"}};
    for (int i = 0; i < COUNT(cases); i++) {
        expect_refused(TEXT("{type: fill}, {type: calc, inputs: {f: fill}, %s}", cases[i][0]), STATUS_CONFIG,
                       cases[i][1]);
    }
    expect_refused("{type: fill}, {type: random, size: 3}, {type: calc, inputs: {f: fill, g: random}, value: f*g}",
                   STATUS_CONFIG, "`g` is 3x3|resize|g(pixel)");
}
