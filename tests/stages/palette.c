// Tests of reading palette files.
#include "tests/support/test.h"

// Returns the colour at `place`, from 0 to 1, of the palette file whose content is `text`.
static Pixel color_at(const char *text, double place) {
    write_text("a.pal", text);
    return render(1, 1, TEXT("{type: random, density: 0}, {type: colorize, palette: a.pal, shift: %g}", place))
        .pixels[0];
}

TEST_UNITS(a_map_is_read_as_people_save_it) {
    const char *const map =
        "\ufeff  0 0 0  black, the first\r\n\r\n; a note\r\n10,20,30\r\n256\t255 128 ; last\r\n\x1a";
    expect_color(color_at(map, 0.25), 5, 10, 15, 255, 0.01);
    expect_color(color_at(map, 1), 255, 255, 128, 255, 0);
    const char *longer = "";
    for (int i = 0; i <= 1000; i++) {
        longer = TEXT("%s%d 0 0\n", longer, i % 256);
    }
    expect_color(color_at(longer, 0.7), 700 % 256, 0, 0, 255, 0.01);
}

TEST_UNITS(gradients_follow_their_curves_and_hues) {
    static const char GREYS[] = "GIMP Gradient\nName: a\n1\n0 0.25 1 0 0 0 1 1 1 1 0.5 %d 0 0 0\n";
    const double shares[] = {2.0 / 3, sqrt(0.5), 0.75, sqrt(8.0 / 9), 1 - sqrt(5.0 / 9), 1};
    for (int curve = 0; curve < COUNT(shares); curve++) {
        const double grey = 255 * shares[curve];
        expect_color(color_at(TEXT(GREYS, curve), 0.5), grey, grey, grey, 255 - grey / 2, 0.02);
    }
    static const char HUES[] = "GIMP Gradient\n2\n0 .25 .5 1 0 0 1 0 0 1 1 0 1\n.5 .75 1 1 0 0 1 0 0 1 1 0 2";
    expect_color(color_at(HUES, 0.25), 0, 255, 0, 255, 0.2);
    expect_color(color_at(HUES, 0.75), 255, 0, 255, 255, 0.2);
}

TEST(bad_palettes_are_refused_with_their_place) {
    static const char *const cases[][2] = {
        {"", "a.map:1:1|no colours"},
        {"1 2 3\n4 5\n", "a.map:2:4|blue"},
        {"1 2 300\n", "a.map:1:5|256"},
        {"GIMP Gradient\n2\n0 .2 .5 0 0 0 1 1 1 1 1 0 0\n", "cut off"},
        {"GIMP Gradient\n1\n0 .2 .5 0 0 0 1 1 1 1 1 0 0\n", "end at 1"},
        {"GIMP Gradient\n1\n0 .5 1 0 0 0 1 1 1 1 1 9 0\n", "a.map:3:24|curve"},
    };
    const char *const stages = "{type: random}, {type: colorize, palette: a.map}, {type: save, path: a.png}";
    expect_refused(stages, STATUS_MISSING, "test.yaml:2|a.map");
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("a.map", cases[i][0]);
        expect_refused(stages, STATUS_MALFORMED, cases[i][1]);
    }
}

TEST(a_map_may_have_fractions_or_notes_after_its_colours) {
    expect_color(color_at("0 0.5 1.0\n1 1 1\n", 0), 0, 127.5, 255, 255, 0.01);
    const char *colors = "";
    for (int i = 0; i < 256; i++) {
        colors = TEXT("%s%d 0 9\r\n", colors, i);
    }
    expect_color(color_at(TEXT("%s\r\n1994, in spring\r\n12 10 94\r\n\x1a", colors), 1), 255, 0, 9, 255, 0);
    write_text("a.map", TEXT("%s1 2\n%s", colors, colors));
    expect_refused("{type: random}, {type: colorize, palette: a.map}", STATUS_MALFORMED, "a.map:257:4");
}

TEST(the_palettes_of_other_programs_are_read) {
    expect_color(
        color_at("GIMP Palette\r\nName: 2 of 3\r\nColumns: 2\r\n#\r\n  1   0   1\tDark (1 2)\r\n9 8 7 Untitled\r\n", 0),
        1, 0, 1, 255, 0);
    expect_color(color_at("IterDiv: 1\r\nColors: 1,2,3,40,50,60,\r\nMultiColors: 9,9,9\r\n", 1), 60, 50, 40, 255, 0);
    static const char ugr[] =
        "; notes\n3 suns {\ngradient:\n  title=\"index=7 color=9 {\" smooth=%s rotation=5 index=-100 color=25\\\n  5\n"
        "\f\n index=100\vcolor=16711680 index=200 color=65280\nopacity:\n  index=0 opacity=255\n}\nnext {\ngradient:\n "
        "index=0 color=0\n}\n";
    expect_color(color_at(TEXT(ugr, "no"), 0), 127.5, 0, 127.5, 255, 0.01);
    expect_color(color_at(TEXT(ugr, "no"), 0.375), 0, 127.5, 127.5, 255, 0.01);
    expect_color(color_at(TEXT(ugr, "yes"), 0.75), 255, 0, 0, 255, 0);
    assert_true(color_at(TEXT(ugr, "yes"), 0.49).green > color_at(TEXT(ugr, "no"), 0.49).green + 1000);
    static const char *const wrong[][3] = {{"a.gpl", "GIMP Palette\n1 2 3\n4 five 6\n", "a.gpl:3:3"},
                                           {"a.kfp", "Colors: 1,2,3,4,\n", "a.kfp:1|green"},
                                           {"a.ugr", "a {\ngradient:\n index=0 color=red\n}", "a.ugr:3|color=red"},
                                           {"a.ugr", "a {\ngradient:\n index=0 color=5", "cut off"},
                                           {"a.par", "a {\n reset=2004 colors=000\n}", "Fractint"},
                                           {"a.f3.toml", "[location]\n", "Fraktaler"}};
    for (int i = 0; i < COUNT(wrong); i++) {
        write_text(wrong[i][0], wrong[i][1]);
        expect_refused(TEXT("{type: random}, {type: colorize, palette: %s}", wrong[i][0]), STATUS_MALFORMED,
                       wrong[i][2]);
    }
    expect_refused("{type: mandelbrot, location: a.par}", STATUS_MALFORMED, "Fractint|`center`");
}

TEST_UNITS(a_gpl_has_alpha_where_its_channels_say_so) {
    static const char COLORS[] = "GIMP Palette\r\n%s#\r\n250 200 40 255\tGold\r\n10 90 200 17 Sea\r\n";
    expect_color(color_at(TEXT(COLORS, "Channels: RGB\r\n"), 1), 10, 90, 200, 255, 0);
    expect_color(color_at(TEXT(COLORS, ""), 1), 10, 90, 200, 255, 0);
    expect_color(color_at(TEXT(COLORS, "Channels: RGBA\r\n"), 1), 10, 90, 200, 17, 0);
    // The extract of the palette that a PNG embeds must keep the alpha column.
    write_text("a.yaml",
               "size: 5\nstages: [{type: random}, {type: colorize, palette: a.pal}, {type: save, path: a.png}]");
    shell(0, "gridloom run a.yaml --out out --backend cpu; rm a.pal; gridloom verify out/a.png --backend cpu");
    write_text("a.pal", TEXT(COLORS, "Channels: CMYK\n"));
    expect_refused("{type: random}, {type: colorize, palette: a.pal}", STATUS_MALFORMED, "a.pal:2:11|RGB or RGBA");
    write_text("a.pal", "GIMP Palette\nChannels: RGBA\n1 2 3 Soot\n");
    expect_refused("{type: random}, {type: colorize, palette: a.pal}", STATUS_MALFORMED, "a.pal:3:7|alpha");
}

#define GRADIENTS                                                                                                      \
    "; Notes {\r\nTide2 {\r\ngradient:\r\n index=0 color=255\r\n}\r\nLow tide\t{\r\ngradient:\r\n title=\"x\" "        \
    "index=0 "                                                                                                         \
    "color=65280\r\nopacity:\r\n index=0 opacity=9\r\n}\r\nEmpty {\r\n}\r\nTide {\r\ngradient:\r\n index=7 "           \
    "color=16711680\r\n}\r\n"

static const char *named(const char *file, const char *name) {
    return TEXT("{type: random}, {type: colorize, palette: %s, palette_name: %s}", file, name);
}

TEST(palette_name_chooses_a_gradient_and_the_png_holds_it) {
    write_text("a.ugr", GRADIENTS);
    write_text("a.map", "1 2 3\n");
    expect_color(render(1, 1, named("a.ugr", "Tide")).pixels[0], 0, 0, 255, 255, 0);
    expect_color(render(1, 1, named("a.ugr", "Low tide")).pixels[0], 0, 255, 0, 255, 0);
    expect_refused(named("a.ugr", "tide"), STATUS_CONFIG, "test.yaml:2|did you mean `Tide`");
    expect_refused(named("a.ugr", "Empty"), STATUS_MALFORMED, "has no `gradient:`");
    expect_refused(named("a.map", "Tide"), STATUS_CONFIG, "of a .ugr file");
    expect_refused(named("ember", "Tide"), STATUS_CONFIG, "of a .ugr file");
    run(TEXT("size: 3\nstages: [%s, {type: save, path: a.png}]", named("a.ugr", "Low tide")), "");
    shell(0, "mv out/a.png . && rm -r out a.ugr && gridloom verify a.png --backend cpu");
}

// Oklab's lightness, by its definition.
static double lightness_of(Pixel pixel) {
    const double r = srgb_to_linear(pixel.red / 65535.0);
    const double g = srgb_to_linear(pixel.green / 65535.0);
    const double b = srgb_to_linear(pixel.blue / 65535.0);
    return 0.2104542553 * cbrt(0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b) +
           0.7936177850 * cbrt(0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b) -
           0.0040720468 * cbrt(0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b);
}

// Each half of a diverging palette is even, and `phase` has one lightness.
TEST(the_palettes_for_plots_are_even_in_lightness) {
    static const char *const names[] = {"moss", "lava", "ice", "plum", "sand", "phase", "polar", "shore"};
    for (int i = 0; i < COUNT(names); i++) {
        const Pixel *const colors =
            render(101, 1, TEXT("{type: calc, value: (101*x - 0.5)/100}, {type: colorize, palette: %s}", names[i]))
                .pixels;
        const int peak = i < 6 ? 100 : 50;
        const double rise = lightness_of(colors[peak]) - lightness_of(colors[0]);
        assert_true(i == 5 ? fabs(rise) < 0.003 : rise > 0.55);
        for (int x = 0; x <= 100; x++) {
            const double wanted = lightness_of(colors[peak]) - rise * abs(x - peak) / peak;
            CHECK(fabs(lightness_of(colors[x]) - wanted) < 0.005, "%s at %d", names[i], x);
        }
    }
}
