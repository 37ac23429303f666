// Files and folders that earlier releases stored still open.
#include "tests/support/test.h"

TEST_UNITS(stored_formats_still_open) {
    const char *const backend = backend_flag();
    shell(0, TEXT("cp -r tests/data/stored-1/. . && gridloom verify out %s && gridloom verify out/00001.png %s",
                  backend, backend));
    expect_phrases(shell(0, "gridloom run config.yaml --out out --verbose"), "Up to date");
    expect_phrases(shell(0, TEXT("gridloom run config.yaml frames=4 --out out --verbose %s", backend)),
                   "Went on from frame 1");
    shell(0, "gridloom run config.yaml frames=4 --out whole --backend cpu; diff -r -x '.*' -x 'run.*' -x "
             "'0000[01].png' out whole");
}

TEST_UNITS(formats_of_version_2_still_open) {
    const char *const go = TEXT("set -e; gridloom() { command gridloom \"$@\" %s; };", backend_flag());
    shell(0, TEXT("%s cp -r tests/data/stored-2/. .; gridloom verify out; gridloom verify census; mkdir alone; "
                  "cp out/00001.png alone; gridloom verify alone/00001.png",
                  go));
    expect_phrases(shell(0, TEXT("%s gridloom run config.yaml frames=4 --out out --verbose", go)),
                   "Went on from frame 1");
    shell(0, TEXT("%s gridloom run config.yaml frames=4 --out whole; diff -r -x '.*' -x 'run.*' -x '*.png' out whole; "
                  "cmp out/00003.png whole/00003.png; rm census/census.csv",
                  go));
    const char *const said = shell(0, TEXT("%s gridloom run census.yaml --out census --verbose", go));
    expect_same_files("census/census.csv", "tests/data/stored-2/census/census.csv");
    CHECK(!strstr(said, "warning"), "%s", said);
}

// Shard 0 of 2 wrote the stored parts, so shard 1 can finish an output only by reading those parts.
TEST_UNITS(formats_of_version_3_still_open) {
    const char *const go = TEXT("set -e; gridloom() { command gridloom \"$@\" %s; };", backend_flag());
    shell(0, TEXT("%s cp -r tests/data/stored-3/. .; gridloom verify out; gridloom verify sweep; mkdir alone; "
                  "cp out/00001.png shapes.ttf alone; gridloom verify alone/00001.png",
                  go));
    expect_phrases(shell(0, TEXT("%s gridloom run sweep.yaml --out sweep --verbose", go)), "Ran 0 of 2");
    const char *const said = shell(0, TEXT("%s gridloom run config.yaml frames=4 --out out --verbose", go));
    CHECK(strstr(said, "Went on from frame 1") && !strstr(said, "warning"), "%s", said);
    shell(
        0,
        TEXT("%s gridloom run config.yaml frames=4 --out whole; diff -r -x '.*' -x 'run.*' -x '0000[01].png' out whole",
             go));
    shell(0, TEXT("%s for name in census scatter film; do gridloom run $name.yaml --out $name --shard 1/2; "
                  "gridloom run $name.yaml --out whole-$name; diff -r -x '.*' -x 'run.*' $name whole-$name; done",
                  go));
}

TEST_UNITS(each_changed_default_still_verifies) {
    const char *const backend = backend_flag();
    shell(0, TEXT("cp -r tests/data/stored-1/cases/. .; %s for stored in */out */out/*.png */home.png; do "
                  "gridloom verify $stored %s; done",
                  exists("/usr/bin/ffmpeg") ? "" : "rm -r clear-films;", backend));
}

TEST_UNITS(version_1_gives_the_same_pixels_and_stores_the_current_format) {
    const char *const backend = backend_flag();
    static const char *const cases[] = {"eased-zoom", "flight", "precision", "profiles"};
    shell(0, "cp -r tests/data/stored-1/cases/. .");
    for (int i = 0; i < COUNT(cases); i++) {
        const char *const go = TEXT("set -e; cd %s; gridloom() { command gridloom \"$@\" %s; };", cases[i], backend);
        expect_phrases(shell(0, TEXT("%s gridloom run config.yaml --out out --verbose", go)), "Up to date");
        // Each new picture holds a whole config, which draws the old picture again.
        shell(0, TEXT("%s gridloom run config.yaml --out new; grep -q '\"version\": 3' new/run.json; for made in "
                      "new/*.png; do "
                      "gridloom verify $made; done; cp new/*.png out; gridloom verify out",
                      go));
        shell(STATUS_DIFFERENT,
              TEXT("%s gridloom run config.yaml version=2 --out other; cp other/*.png out; gridloom verify out", go));
    }
}

TEST(any_text_in_rle_stays_rle_in_version_1) {
    shell(0, "cp -r tests/data/stored-1/cases/inline-rle/. . && gridloom run config.yaml --out new && gridloom verify "
             "new/name.png "
             "&& diff -r -x 'run.*' -x .lock -x '*.png' out new && cp new/*.png out && gridloom verify out");
    expect_phrases(shell(STATUS_CONFIG, "gridloom check config.yaml version=2"), "`g` is no cell");
}

TEST_UNITS(version_1_keeps_the_rules_edges_steps_and_counts_of_lattices) {
    shell(0, TEXT("cp -r tests/data/stored-1/cases/lattices/. . && gridloom run config.yaml --out new %s && "
                  "diff -r -x 'run.*' -x .lock -x '*.png' out new && gridloom verify new/*.png",
                  backend_flag()));
    expect_phrases(shell(STATUS_CONFIG, "gridloom check config.yaml version=2"), "frames");
    assert_string_equal(
        shell(0, "gridloom run config.yaml version=2 frames=1 --out other; for file in out/*.csv out/*.rle; do "
                 "! cmp -s $file other/${file#out/} || echo $file; done"),
        "");
}

// Format 1 estimated errors by another method, so the error columns are not compared.
TEST_UNITS(a_table_of_format_1_verifies_by_its_values_and_resumes) {
    const char *const backend = backend_flag();
    shell(0,
          TEXT("set -e; cp -r tests/data/stored-1/cases/spins/. .; cp -r out edited; gridloom run config.yaml --out "
               "new %s;"
               "cmp -s out/averages.csv new/averages.csv && exit 1; for folder in out new; do cut -d, -f1,3,5,7,9,11 "
               "$folder/averages.csv >$folder.csv; done;"
               "cmp out.csv new.csv; sed -i 's/,0.0174/,0.0074/' edited/averages.csv",
               backend));
    shell(STATUS_DIFFERENT, TEXT("gridloom verify edited %s", backend));
    expect_phrases(shell(0, TEXT("set -e; gridloom run config.yaml frames=4000 --out out --verbose %s; gridloom run "
                                 "config.yaml frames=4000 --out new "
                                 "--force %s; cmp out/averages.csv new/averages.csv",
                                 backend, backend)),
                   "Went on from frame 2999");
}

TEST(a_config_with_no_version_goes_on_where_no_default_has_changed) {
    shell(0, "cp -r tests/data/stored-1/. .; sed -i '/^version/d; s/warmup: 3/&, step: 0, update: heat-bath, noise: "
             "shared/; "
             "s/averages.csv/&, columns: ['$(head -1 out/averages.csv)']/' config.yaml");
    expect_phrases(shell(0, "gridloom run config.yaml --out out --verbose"), "Up to date");
    expect_phrases(shell(0, "gridloom run config.yaml frames=3 --out out --verbose --backend cpu"),
                   "Went on from frame 1");
    expect_phrases(shell(0, "cd cases/precision; gridloom run config.yaml version=2 --out out --verbose --backend cpu"),
                   "`mandelbrot.deep_below` has changed");
}

TEST(a_sweep_of_format_1_keeps_its_jobs_and_knows_its_files) {
    shell(0, "cp -r tests/data/stored-1/cases/sweep/. . && cp -r out mixed && cp -r out plain");
    expect_phrases(shell(0, "gridloom run config.yaml --out out --verbose"), "Ran 0 of 2");
    shell(0, "cp -r tests/data/stored-1/cases/sweep/out changed; gridloom run config.yaml life.steps=6 --out changed "
             "--backend cpu");
    assert_string_equal(
        shell(0, "gridloom report out; gridloom verify out --backend cpu; find . -name '*.old' ! -name run.state.old"),
        "");
    shell(STATUS_DIFFERENT, "cp -r mixed/seed=1/. mixed/seed=2; gridloom verify mixed --backend cpu");
    shell(0, "gridloom run config.yaml sweep={} --out plain --backend cpu; ! test -e plain/summary.csv");
}
