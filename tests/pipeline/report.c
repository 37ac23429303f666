// The figure of a sweep: its pooling, its axes and its crossings.
#include "pipeline/report/page.h"
#include "tests/support/lattices.h"

static void add(Figure *figure, int size, double x, double y, double error) {
    const int curve = figure_curve(figure, (CurveName){TEXT("size=%d", size), "", size});
    figure_add(figure, "binder", (Mark){curve, x, y, error, isnan(error) ? MARK_WITHHELD : MARK_PLAIN});
}

static const char *drawing_of(Figure *figure) {
    FILE *const page = fopen("page.html", "w");
    figure_close(figure);
    html_figure(page, figure, "");
    fclose(page);
    return read_text("page.html");
}

TEST(seeds_are_pooled_only_if_they_agree) {
    Figure figure = {&test_pool, .x_name = "x"};
    static const double marks[][3] = {{1, 0.5, 0.03},  {1, 0.52, 0.04},  {2, 0.1, 0.001},
                                      {2, 0.9, 0.001}, {3, 0.25, 0.001}, {3, 0.5, (double)NAN}};
    for (int i = 0; i < COUNT(marks); i++) {
        add(&figure, 8, marks[i][0], marks[i][1], marks[i][2]);
    }
    expect_phrases(
        drawing_of(&figure),
        ">1: 0.51 &#177; 0.025<|>2: 0.1 &#177; 0.001<|>2: 0.9 &#177; 0.001<|\"ring\"><title>3: 0.375<|disagree");
}

TEST(values_that_span_decades_get_logarithmic_axes) {
    for (int geometric = 0; geometric < 2; geometric++) {
        Figure figure = {&test_pool, .x_name = "x"};
        for (int i = 1; i <= 20; i++) {
            add(&figure, 8, geometric ? pow(2, i) : i, geometric ? pow(3, i) : i, 0.1);
        }
        figure_close(&figure);
        PlotAxis across;
        PlotAxis up;
        axes_fit(&figure, figure.plots, (Rect){0, 0, 100, 100}, &across, &up);
        assert_true(across.is_logarithmic == geometric && up.is_logarithmic == geometric);
        assert_true(fabs(axis_place(across, geometric ? pow(2, 10.5) : 10.5) - 50) < 1e-9);
    }
}

// The first two marks cross by noise alone. The error is 0.059 from the noise, and 0.334 from the bend.
TEST(the_crossing_is_that_of_the_clear_change_of_sign) {
    Figure figure = {&test_pool, .x_name = "x"};
    static const double gaps[] = {-0.001, 0.002, 0.1, 0.03, -0.01, -0.2};
    for (int i = 0; i < COUNT(gaps); i++) {
        add(&figure, 32, i, 0.5 + gaps[i], 0.003);
        add(&figure, 16, i, 0.5, 0.0001);
        add(&figure, 64, i, 0.9, 0.004);
    }
    figure_close(&figure);
    assert_string_equal(crossings_table(&figure), CROSSINGS_HEADER "\nbinder,16,32,3.75,0.34\n");
}

TEST(a_sweep_of_sizes_finds_the_critical_point) {
    write_text(
        "a.yaml",
        "frames: 1500\nstages: [{type: random, replicas: 16}, {type: ising, warmup: 50}, {type: statistics, path: "
        "s.csv},"
        "{type: correlation, path: c.csv, every: last}]\nsweep: {ising.temperature: [2.2, 2.32], size: [12, 4, 6]}");
    shell(0, "gridloom run a.yaml --out out --backend cpu && echo mine >out/crossings.csv && gridloom report out && "
             "grep -qx mine out/crossings.csv.*");
    expect_phrases(read_text("out/crossings.csv"), CROSSINGS_HEADER "\n|\nxi/L,6,12,2.");
    const int last = csv_rows("out/crossings.csv") - 1;
    assert_true(fabs(csv_named("out/crossings.csv", last, "crossing") - 2.269) < 0.04 &&
                csv_named("out/crossings.csv", last, "crossing_error") < 0.02);
    expect_phrases(read_text("out/index.html"), "Against ising.temperature|</i>size=12<|>xi/L<|<h2>Correlations");
    assert_string_equal(shell(0, "grep -o '<svg.*</svg>' out/index.html | grep -o '<[^>]*=[^\"][^>]*>'; true"), "");
}
