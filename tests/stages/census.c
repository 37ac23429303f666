// The census: its results against a plain implementation, the separation of objects, and its limits.
#include "tests/support/census.h"

#include "stages/census/apgcode.h"
#include "tests/support/lattices.h"

#include <jansson.h>

#define ROCKET "xq40_0gcuvucgz4pvvvvvp4zhovvvvvohz112pvp211zwrvvvrz03ff7ff3zzy0gzws5n5s"

static const PlainRule CONWAY = {1 << 3, 1 << 2 | 1 << 3};

static int compare_lines(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

// Returns the census of one soup, in the format of plain_census.
static const char *census_of(const char *stages, const char *options) {
    run(TEXT("stages: [%s, {type: census, path: c.csv, %s}]", stages, options), "");
    char *rows[256];
    size_t count = 0;
    char *rest = strchr(TEXT("%s", read_text("out/c.csv")), '\n');
    while ((rows[count] = strtok_r(NULL, "\n", &rest))) {
        assert_in_range(++count, 0, COUNT(rows) - 1);
    }
    for (size_t i = 0; i < count; i++) {
        *strchr(rows[i], ',') = '\0';
    }
    qsort(rows, count, sizeof *rows, compare_lines);
    const char *text = "";
    for (size_t i = 0; i < count; i++) {
        for (long left = strtol(strchr(rows[i] + strlen(rows[i]) + 1, ',') + 1, NULL, 10); left > 0; left--) {
            text = TEXT("%s%s\n", text, rows[i]);
        }
    }
    json_t *const record = json_load_file("out/run.json", 0, NULL);
    const json_t *const steps = json_object_get(json_array_get(json_object_get(record, "longest"), 0), "steps");
    text = steps ? TEXT("%s%lld", text, json_integer_value(steps)) : text;
    json_decref(record);
    return text;
}

static const char *census_of_rle(const char *rle, const char *options) {
    return census_of(TEXT("{type: pattern, rle: '%s'}", rle), options);
}

TEST_UNITS(each_soup_has_the_objects_and_the_life_of_a_plain_census) {
    for (int replica = 0; replica < 16; replica++) {
        const bool is_high = replica % 4 == 3;
        const char *const soup = TEXT("{type: random, size: [%d, 13], first_replica: %d}", replica ? 16 : 37, replica);
        const char *const wanted =
            plain_census(render_with("", soup), is_high ? (PlainRule){1 << 3 | 1 << 6, CONWAY.survive} : CONWAY);
        assert_string_equal(census_of(soup, is_high ? "rule: B36/S23" : ""), wanted);
    }
}

static void draw(Array cells, const char *rows, Point corner, int turn) {
    for (int x = 0, y = 0; *rows; x = *rows++ == ' ' ? (y++, 0) : x + 1) {
        const Point at = {corner.x + (turn & 1 ? -1 : 1) * (turn & 4 ? y : x),
                          corner.y + (turn & 2 ? -1 : 1) * (turn & 4 ? x : y)};
        cells.cells[at.y * cells.width + at.x] |= *rows == 'O';
    }
}

// Ships fly at each other from so far apart that the kernel lifts them off its sectors. Some collisions send a glider
// back towards a block.
TEST_UNITS(ships_that_meet_or_come_back_are_not_lost) {
    static const char glider[] = ".O. ..O OOO";
    int collisions = 0;
    for (int i = 0; i < 60; i++) {
        const Array cells = array_new(KIND_CELLS, 120, 120);
        draw(cells, glider, (Point){16, 16}, 0);
        if (i % 3 == 0) {
            draw(cells, glider, (Point){100 + random_int(-2, 2), 16 + random_int(-3, 3)}, i % 2 ? 1 : 5);
            draw(cells, "OO OO", (Point){random_int(0, 9), 4}, 0);
            draw(cells, "OO OO", (Point){random_int(108, 117), 4}, 0);
        } else if (i % 3 == 1) {
            draw(cells, i % 2 ? "O..O. ....O O...O .OOOO" : "..OO... O....O. ......O O.....O .OOOOOO",
                 (Point){115, 48 + random_int(-6, 6)}, 1);
        } else {
            draw(cells, i % 2 ? "OOO" : "OOOOOOOOOO", (Point){random_int(92, 108), 105}, 0);
        }
        const char *const wanted = plain_census(cells, CONWAY);
        collisions += strtol(strrchr(TEXT("\n%s", wanted), '\n'), NULL, 10) > 100;
        assert_string_equal(census_of(cells_stages_for(cells), ""), wanted);
    }
    assert_in_range(collisions, 25, 55);
}

static void count_on_the_plane(Classifier *classifier, void *context) {
    const Array *const soups = context;
    for (int soup = 0; soup < soups->height / 16; soup++) {
        Cells cells = {classifier_take(classifier, 256, sizeof(Cell)), 0};
        for (int i = 0; i < 256; i++) {
            cells.cells[cells.count] = cell_of(i % 16, i / 16);
            cells.count += soups->cells[256 * soup + i];
        }
        const Fate fate = settle(classifier, cells, 100000, false);
        assert_true(fate.is_settled);
        fate_count(classifier, &fate, (uint64_t)soup);
    }
}

// These soups have pulsars, larger ships, and gliders that fly too close together to be lifted.
TEST_UNITS(many_soups_give_what_the_endless_plane_gives) {
    enum { SOUPS = 1200 };
    run(TEXT("seed: 1\nstages: [{type: random, size: 16, replicas: %d}, {type: save, path: s.npy}, {type: census, "
             "path: c.csv}]",
             SOUPS),
        "");
    const Bytes file = read_file("out/s.npy");
    Array soups = {KIND_CELLS, 16, 16 * SOUPS, .cells = file.data + file.size - 256 * SOUPS};
    HostRule rule;
    assert_true(host_rule_open(&rule, &CONWAY_RULE, device_host_unit(test_device)));
    Classifier classifier;
    classifier_open(&classifier, &rule, 10);
    assert_true(classifier_run(&classifier, count_on_the_plane, &soups));
    Sink sink = {fopen("plane.csv", "w"), .error = &(Error){0}};
    assert_true(counts_write_csv(&classifier.counts, (CsvStyle){.is_named = true}, &sink));
    fclose(sink.stream);
    classifier_close(&classifier);
    host_rule_close(&rule);
    expect_same_files("out/c.csv", "plane.csv");
    expect_phrases(read_text("plane.csv"), ",pulsar,|,lightweight spaceship,|,middleweight spaceship,");
}

TEST_UNITS(objects_are_separated_and_named_as_in_catagolue) {
    static const char *const cases[][2] = {
        {"2ob2o$2ob2o!", "xs4_33\nxs4_33\n0"},
        {"2o$2o2$4o$o2bo!", "xs10_32qr\n0"},
        {"2o$o$3bo$2b2o!", "xp2_318c\n0"},
        {"10o!", "xp15_4r4z4r4\n2"},
        {"3b2o$3ob2o$5o$b3o2$b3o$5o$3ob2o$3b2o!", "xq4_27dee6z4eb776\n0"},
        // The queen bee shuttle, whose blocks are far from the bee.
        {"9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!", "xp30_w33z8kqrqk8zzzw33\n0"},
        // Two gliders that meet after 6,000 steps.
        {"bo3018bobo$2bo3017b2o$3o3018bo!", "xs8_6996\n6037"}};
    for (int i = 0; i < COUNT(cases); i++) {
        assert_string_equal(census_of_rle(cases[i][0], ""), cases[i][1]);
    }
}

static void add_live_cell(void *cells, Point cell) {
    const Array *const array = cells;
    array->cells[cell.y * array->width + cell.x] = 1;
}

// In some phases, each of these spaceships has left behind a separate spark, which dies by itself.
TEST_UNITS(a_ship_has_its_code_in_every_phase) {
    static const struct {
        const char *code, *rule;
        int period;
    } ships[] = {{"xq12_fh1i0i1hfzw8sms8zxfjf", "B3/S23", 12}, {ROCKET, "B3678/S34678", 40}};
    for (int i = 0; i < COUNT(ships); i++) {
        Array cells = array_new(KIND_CELLS, 20, 50);
        apgcode_visit(ships[i].code, add_live_cell, &cells);
        for (int phase = 0; phase < ships[i].period; phase++) {
            const char *const found = census_of(
                TEXT("%s, {type: life, rule: %s, steps: %d}", pattern_stage_for(cells), ships[i].rule, phase), "");
            CHECK(strcmp(found, TEXT("%s\n0", ships[i].code)) == 0, "phase %d of %s gave %s", phase, ships[i].code,
                  found);
        }
    }
}

// The oscillators' boxes touch, and their joint period is 2,760.
TEST_UNITS(oscillators_side_by_side_need_no_short_common_period) {
    assert_string_equal(
        census_of_rle("15b3o$15b3o$15b3o$18b3o$18b3o$18b3o4$39b2o$22b2o15bobo7b2o$22b2o17bo7b2o$39b3o4$39b3o$"
                      "22b2o17bo$22b2o15bobo$39b2o$9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!",
                      "limit: 1"),
        "xp30_w33z8kqrqk8zzzw33\nxp46_033y133zzzckgsxsgkczz0cc\nxp8_gk2gb3z11\n0");
}

// bgolly ends this soup with two rockets, an oscillator of period 30 and a still life.
TEST_UNITS(a_soup_keeps_its_rockets) {
    run("seed: 1\nstages: [{type: random, size: 31, symmetry: D2_+1, first_replica: 389}, "
        "{type: census, rule: B3678/S34678, path: c.csv}]",
        "");
    expect_phrases(read_text("out/c.csv"), ROCKET ",,2,389|xp30_|xs58_");
}

static bool load_part(Counts *counts, const char *text) {
    FILE *const file = fmemopen((void *)text, strlen(text), "r");
    const bool loaded = counts_load(counts, file);
    fclose(file);
    return loaded;
}

TEST(a_part_of_format_2_with_unsettled_soups_adds_nothing) {
    Counts counts = {0};
    assert_true(load_part(&counts, "gridloom census 2\nlongest 9 1\nxs4_33 5 0\n"));
    assert_false(load_part(&counts, "gridloom census 2\nlongest 70 2\nxs4_33 100 2\nunsettled 1 3\n"));
    assert_true(load_part(&counts, "gridloom census 3\nsamples 0 0\nlongest 8 4\nxs4_33 2 4\nunsettled 1 5\n"));
    Sink sink = {fopen("part", "w"), .error = &(Error){0}};
    assert_true(counts_save(&counts, &sink));
    fclose(sink.stream);
    counts_free(&counts);
    assert_string_equal(read_text("part"),
                        "gridloom census 3\nsamples 0 0\nlongest 9 1\nlongest 8 4\nxs4_33 7 0\nunsettled 1 5\n");
}

TEST_UNITS(other_rules_have_their_own_objects) {
    assert_string_equal(census_of_rle("x = 4, y = 2, rule = B2/S\n\nb2o$o2bo!", ""), "xq1_69\n0");
    assert_string_equal(census_of_rle("o$bo!", "rule: B2/S"), "xp2_12\n0");
    assert_string_equal(census_of_rle("2o$2b2o!", "rule: B3/S1V"), "xs2_3\nxs2_3\n0");
    assert_string_equal(census_of("{type: random, size: 2, density: 1}", "rule: B/S2V"), "xs4_33\n0");
    assert_string_equal(census_of_rle("3o$bo!", "rule: B3/S2-i34q"), "xq5_27\n0");
}

TEST_UNITS(the_limit_is_exact) {
    const Array pentomino = array_new(KIND_CELLS, 3, 3);
    draw(pentomino, ".OO OO. .O.", (Point){0, 0}, 0);
    assert_string_equal(census_of(cells_stages_for(pentomino), "limit: 1102"), "unsettled\n");
    expect_phrases(census_of(cells_stages_for(pentomino), "limit: 1103"), "xq4_153\nxs4_33\n|\n1103");
    // A replicator grows, but not linearly, and B1 explodes.
    assert_string_equal(census_of_rle("2b3o$bo2bo$o3bo$o2bo$3o!", "rule: B36/S23, limit: 1e6"), "unsettled\n");
    assert_string_equal(census_of("{type: random, size: 16}", "rule: B1/S012345678"), "unsettled\n");
}

#define GOSPER_GUN "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o"

// The codes are Catagolue's. The blocks behind the switch engine, and the gun's gliders, are not counted.
TEST_UNITS(linear_growth_is_an_object) {
    expect_phrases(census_of_rle("6bo$4bob2o$4bobo$4bo$2bo$obo!", ""),
                   "xp2_7\nxq4_153\nxs4_252\nyl144_1_16_afb5f3db909e60548f086e22ee3353ac\n");
    assert_null(strstr(read_text("out/c.csv"), "xs4_33"));
    expect_phrases(census_of_rle("2o$o$3bo$2b2o30$" GOSPER_GUN "!", ""),
                   "xp2_318c\nyl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03\n");
    assert_null(strstr(read_text("out/c.csv"), "xq4_153"));
    shell(0, "gridloom report out");
    expect_phrases(read_text("out/index.html"), "B3/S23|yl30_1_5_|<animate");
}

// The GPU knows none of these rules' ships beforehand, and finds their oscillators' periods by itself.
TEST_UNITS(other_rules_count_as_on_the_cpu_with_one_thread) {
    static const char *const searches[][2] = {{"size: 16", "B3/S2-i34q"},
                                              {"size: 16", "B3678/S34678"},
                                              {"size: 16", "B36/S23"},
                                              {"size: 32, symmetry: C2_4", "B3/S23"}};
    for (int i = 0; i < COUNT(searches); i++) {
        const char *const config =
            TEXT("stages: [{type: random, replicas: 150, %s}, {type: census, path: c.csv, rule: %s}]", searches[i][0],
                 searches[i][1]);
        run(config, "");
        write_text("one.yaml", config);
        shell(0, "gridloom run one.yaml --out one --backend cpu --threads 1");
        expect_same_files("out/c.csv", "one/c.csv");
    }
}

TEST_UNITS(each_row_lists_its_lowest_soups) {
    const char *wanted = "";
    for (int replica = 7, count = 0; count < 3; replica++) {
        if (strstr(census_of(TEXT("{type: random, size: 16, first_replica: %d}", replica), ""), "xs6_356\n")) {
            wanted = TEXT("%s%s%d", wanted, count++ ? " " : ",", replica);
        }
    }
    const char *const config =
        "stages: [{type: random, size: 16, first_replica: 7, replicas: 60}, {type: census, path: c.csv}]";
    run(config, "census.samples=3");
    const char *const row = strstr(read_text("out/c.csv"), "\nxs6_356,") + 1;
    expect_phrases(TEXT("%.*s;", (int)strcspn(row, "\n"), row), TEXT("%s;", wanted));
    run(config, "census.samples=0");
    expect_phrases(read_text("out/c.csv"), "apgcode,name,count,replica\n");
}

TEST(a_report_adds_nights_that_are_alike) {
    write_text("c.yaml", "stages: [{type: random, size: 16, replicas: 30}, {type: census, path: c.csv, samples: 0}]");
    shell(0,
          "gridloom run c.yaml --out a; gridloom run c.yaml --out b random.first_replica=30; "
          "gridloom run c.yaml --out both random.replicas=60; gridloom run c.yaml --out other seed=9 random.size=17; "
          "gridloom report a b --out sum");
    assert_string_equal(shell(0, "cut -d, -f1-3 sum/census.csv"), shell(0, "cut -d, -f1-3 both/c.csv"));
    expect_phrases(read_text("sum/index.html"), "B3/S23|C1|Soups: <b>60<");
    shell(0, "! gridloom report a both --out refused && ! gridloom report a other --out refused && ! test -e refused");

    // An editor's line ends and blank lines do no harm, but a table that has lost rows must not be added.
    shell(0, "cp b/c.csv whole.csv; (sed 's/$/\\r/' whole.csv; echo) >b/c.csv; "
             "gridloom report a b --out edited; cmp edited/census.csv sum/census.csv");
    const char *const edits[] = {"3d", "3s/,[0-9]*,/,,/", "1s/name,count/count,name/"};
    for (int i = 0; i < COUNT(edits); i++) {
        shell(STATUS_MALFORMED, TEXT("sed '%s' whole.csv >b/c.csv; gridloom report a b --out refused", edits[i]));
    }
    shell(STATUS_MALFORMED, "tr '\\n' '\\r' <whole.csv >b/c.csv; gridloom report a b --out refused");
}

TEST(a_sweep_surveys_censuses) {
    write_text("c.yaml",
               "sweep: {pattern.rle: ['10o!', 'bo$2bo$3o!']}\nstages: [{type: pattern}, {type: census, path: c.csv}]");
    shell(0, "gridloom run c.yaml --out out");
    expect_phrases(read_text("out/summary.csv"),
                   "soups,unsettled_share,distinct_objects,distinct_ships,highest_period|1,0,1,0,15|1,0,1,1,4");
}

TEST(what_a_census_cannot_take_is_refused) {
    static const char *const rules[][2] = {
        {"B03/S23", "B0"},        {"B2/S/C3", "two states"},    {"LifeHistory", "two states"},
        {"B2/S34H", "hexagonal"}, {"R2,C2,S6-9,B7-8", "range"}, {"W30", "isotropic"},
        {"B3/S23:T9,9", "grid"}};
    for (int i = 0; i < COUNT(rules); i++) {
        expect_refused(TEXT("{type: random}, {type: census, path: c.csv, rule: '%s'}", rules[i][0]), STATUS_CONFIG,
                       TEXT("%s|%s", rules[i][0], rules[i][1]));
    }
    expect_refused("{type: random, depth: 2}, {type: census, path: c.csv}", STATUS_CONFIG, "one layer");
    expect_refused("{type: random, replicas: 1e15}, {type: life}, {type: census, path: c.csv}", STATUS_CONFIG,
                   "rows in all");
    expect_error(try_run("stages: [{type: pattern, rle: 'o16000000$16000000$16000000$16000000$16000000$o!'}, {type: "
                         "census, path: c.csv}]",
                         ""),
                 STATUS_CONFIG, "a side");
}

TEST_UNITS(symmetric_soups_have_their_symmetry) {
    // `moves` are the orientations that generate the symmetry: 1 mirrors x, 2 mirrors y, and 4 then swaps x and y.
    static const struct {
        const char *name;
        int width, height, moves[2];
    } cases[] = {{"C2_2", 70, 5, {3, 3}},  {"C4_1", 35, 35, {5, 5}}, {"D2_+2", 33, 8, {2, 2}},
                 {"D2_x", 40, 40, {4, 4}}, {"D4_+1", 37, 9, {1, 2}}, {"D4_x4", 34, 34, {4, 7}},
                 {"D8_4", 36, 36, {1, 4}}};
    for (int i = 0; i < COUNT(cases); i++) {
        const Array plain = render(cases[i].width, cases[i].height, "{type: random}");
        const Array cells =
            render(cases[i].width, cases[i].height, TEXT("{type: random, symmetry: %s}", cases[i].name));
        for (int at = 0; at < 2 * cells.width * cells.height; at++) {
            const int move = cases[i].moves[at % 2];
            const int x = move & 1 ? cells.width - 1 - at / 2 % cells.width : at / 2 % cells.width;
            const int y = move & 2 ? cells.height - 1 - at / 2 / cells.width : at / 2 / cells.width;
            assert_int_equal(cells.cells[at / 2], cells.cells[move & 4 ? x * cells.width + y : y * cells.width + x]);
        }
        assert_memory_equal(cells.cells, plain.cells, (size_t)cells.width / 2);
    }
    expect_refused("{type: random, size: 16, symmetry: C2_1}", STATUS_CONFIG, "C2_1 needs an odd width");
    expect_refused("{type: random, size: [16, 32], symmetry: C4_4}", STATUS_CONFIG, "C4_4 needs a square");
}

// Version 2.0 wrongly counted the only soup of this search as unsettled.
TEST(a_search_of_format_2_counts_its_unsettled_soups_again) {
    shell(0, "cp -r tests/data/stored-2/cases/rockets/. .; grep -q unsettled out/census.csv; "
             "gridloom run config.yaml --out out");
    expect_phrases(read_text("out/census.csv"), ROCKET ",,2,389");
    shell(1, "grep -r unsettled out/census.csv out/.census.csv.parts");
    expect_phrases(shell(0, "gridloom run config.yaml --out out --verbose"), "Up to date");
}
