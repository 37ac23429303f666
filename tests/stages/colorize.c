#include "tests/support/test.h"

static const char FIELD[] = "{type: mandelbrot, value: smooth, iterations: 60}";

static Array greys(const char *options) {
    return render(45, 21, TEXT("%s, {type: colorize, palette: [black, white], inside: '#f00', %s}", FIELD, options));
}

static void expect_grey(Pixel pixel, double value, double share) {
    const double level = isinf(value) ? 0 : 255 * fmax(0, fmin(share, 1));
    expect_color(pixel, isinf(value) ? 255 : level, level, level, 255, 0.003);
}

TEST_UNITS(ranges_periods_and_curves) {
    const Array field = render(45, 21, FIELD);
    const Array linear = greys("range: [12, 4]");
    const Array root = greys("range: [4, 25], curve: sqrt, shift: 0.1");
    const Array cyclic = greys("period: 0.7, curve: log, shift: -3.25");
    for (int i = 0; i < 45 * 21; i++) {
        const double value = field.values[i];
        const double turns = log1p(value) / 0.7 - 3.25;
        expect_grey(linear.pixels[i], value, (12 - value) / 8);
        expect_grey(root.pixels[i], value, (sqrt(value) - 2) / 3 + 0.1);
        expect_grey(cyclic.pixels[i], value, 1 - fabs(1 - 2 * (turns - floor(turns))));
    }
}

TEST_UNITS(cells_take_the_ends_of_the_palette) {
    const Array cells = random_cells(35, 3, 0.5);
    const Array image = render(35, 3, TEXT("%s, {type: colorize, palette: grey}", cells_stages_for(cells)));
    for (int i = 0; i < 35 * 3; i++) {
        expect_grey(image.pixels[i], 0, cells.cells[i]);
    }
}

TEST(default_colours_do_not_depend_on_the_iterations) {
    const Array few = render(45, 21, TEXT("%s, {type: colorize, inside: transparent}", FIELD));
    const Array many = render(45, 21, "{type: mandelbrot, value: smooth, iterations: 5000}, {type: colorize}");
    for (int i = 0; i < 45 * 21; i++) {
        assert_true(few.pixels[i].alpha == 0 || memcmp(&few.pixels[i], &many.pixels[i], sizeof(Pixel)) == 0);
    }
}

TEST(wrong_palettes_are_refused) {
    expect_refused("{type: mandelbrot}, {type: colorize, palette: embers}", STATUS_CONFIG, "ember");
    expect_refused("{type: mandelbrot}, {type: colorize, palette: []}", STATUS_CONFIG, "palette");
    expect_refused("{type: mandelbrot}, {type: colorize, range: [1, 1]}", STATUS_CONFIG, "differ");
    expect_refused("{type: mandelbrot}, {type: colorize, range: [1, 2], period: 3}", STATUS_CONFIG, "not both");
}

TEST_UNITS(grid_lines_part_enlarged_cells) {
    const char *const stages =
        "{type: pattern, rle: o}, {type: colorize, palette: ['#000000', '#0000ff'], grid: '#ff000080'}";
    for (int scale = 2; scale < 30; scale += 9) {
        const Array image = render_with(TEXT("size: [3, 1]\nscale: %d", scale), stages);
        for (int i = 0; i < image.width * image.height; i++) {
            const int width = scale < 3 ? 0 : MAX(1, scale / 10);
            const double line = i % image.width % scale < width || i / image.width < width ? 128 : 0;
            expect_color(image.pixels[i], line, 0, i % image.width / scale == 1 ? 255 - line : 0, 255, 0.01);
        }
    }
}
