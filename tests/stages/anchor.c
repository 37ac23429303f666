// Tests of `blend` with an `anchor`.
#include "tests/support/test.h"

// The reference moves the front and its mask with `crop`, and blends without an anchor.
TEST_UNITS(an_anchored_front_is_blended_at_its_place) {
    static const char *const anchors[] = {"top-left", "top",         "top-right", "left",        "center",
                                          "right",    "bottom-left", "bottom",    "bottom-right"};
    for (int i = 0; i < 2 * COUNT(anchors); i++) {
        const int anchor = i % COUNT(anchors);
        const Size front = {random_int(1, 90), random_int(1, 50)};
        const int gap = random_int(-9, 9);
        const int row = anchor / 3;
        const double left = floor(gap + anchor % 3 * (71 - 2 * gap - front.width) / 2.0 + 0.5);
        const double top = floor(gap + row * (32 - 2 * gap - front.height) / 2.0 + 0.5);
        const char *const size = TEXT("size: [%d, %d]", front.width, front.height);
        load_stage_for("f", random_image(front.width, front.height, true));
        const char *const sources =
            TEXT("%s, {type: load, name: f, path: f.png, %s}, {type: %s, name: m, %s}",
                 load_stage_for("b", random_image(71, 32, true)), size, i % 2 ? "random" : "calc, value: x*y", size);
        const char *const place = TEXT("at: [%g, %g], size: [71, 32]", -left, -top);
        const bool has_mask = i < COUNT(anchors);
        test_options.least_strips = 1 + i % 4;
        expect_same_arrays(render(71, 32,
                                  TEXT("%s, {type: blend, front: f, back: b, %smode: screen, anchor: %s, margin: %g}",
                                       sources, has_mask ? "mask: m, " : "", anchors[anchor], gap / 32.0)),
                           render(71, 32,
                                  TEXT("%s, {type: crop, name: f2, in: f, %s}, {type: crop, name: m2, in: m, %s}, "
                                       "{type: blend, front: f2, back: b, %smode: screen}",
                                       sources, place, place, has_mask ? "mask: m2, " : "")),
                           anchors[anchor]);
    }
}

// A `fill` goes on past its edges, and here another stage reads it there.
TEST(an_anchored_front_ends_at_its_own_edges) {
    const Array got = render(9, 9,
                             "{type: fill, color: white, size: 3}, {type: crop, at: [-3, -3], size: 9}, "
                             "{type: levels, black: 0.99, white: 1}, {type: fill, name: red, color: '#f00'}, "
                             "{type: blend, name: b, front: levels, back: red, opacity: 0}, "
                             "{type: blend, front: fill, back: b, anchor: center}");
    expect_color(got.pixels[4 * 9 + 3], 255, 255, 255, 255, 0);
    expect_color(got.pixels[4 * 9 + 2], 255, 0, 0, 255, 0);
}

TEST(another_size_and_a_margin_need_an_anchor) {
    const char *const fills = "{type: fill, size: [3, 2]}, {type: fill}";
    expect_refused(TEXT("%s, {type: blend, front: fill, back: fill2}", fills), STATUS_CONFIG, "3x2|`anchor`");
    expect_refused(TEXT("%s, {type: blend, front: fill, back: fill, margin: 0}", fills), STATUS_CONFIG,
                   "`margin` needs");
}
