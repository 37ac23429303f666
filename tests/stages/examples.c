// Every stage's example must give the digest in tests/data/digests.txt, on every back end and in any number of strips.
#include "stages/registry.h"
#include "tests/support/test.h"

#include <glob.h>
#include <inttypes.h>
#include <xxhash.h>

// Hashes a PNG by its pixels, since its compression may vary, and any other file by its bytes.
static uint64_t digest_of_file(const char *path, uint64_t seed) {
    if (strstr(path, ".png")) {
        test_folder = "decoded";
        run(TEXT("size: [97, 61]\nstages: [{type: load, path: %s}, {type: save, path: a.npy}]", path), "");
        test_folder = "out";
        path = "decoded/a.npy";
    }
    const Bytes bytes = read_file(path);
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

// Hashes the files that the stages write, if `writes`, and otherwise the last stage's result.
static uint64_t digest_of(const char *stages, bool writes) {
    scratch_remove("out");
    run(TEXT("size: [97, 61]\n%sstages:\n%s%s", writes && strstr(stages, ".csv") ? "frames: 300\n" : "", stages,
             writes ? "" : "- {type: save, name: result, path: result.npy}\n"),
        "");
    glob_t found;
    assert_int_equal(glob(writes ? "out/*.{csv,npy,png}" : "out/result.npy", GLOB_BRACE, NULL, &found), 0);
    uint64_t digest = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        digest = digest_of_file(found.gl_pathv[i], digest);
    }
    globfree(&found);
    return digest;
}

static const char *digest_line(const char *name, const char *stages, bool writes) {
    test_options.least_strips = 1;
    const uint64_t digest = digest_of(stages, writes);
    test_options.least_strips = random_int(2, 61);
    CHECK(digest_of(stages, writes) == digest, "%s differs in %d strips", name, test_options.least_strips);
    return TEXT("%s %016" PRIx64 "\n", name, digest);
}

// If a pinned digest changes, users' pictures change too.
TEST_UNITS(stage_examples_keep_their_digests) {
    const char *digests = digest_line(
        "deep",
        "- {type: mandelbrot, location: configs/places/currents.kfr, span: 4e-45, iterations: 20000, value: smooth}\n",
        false);
    for (const Stage *const *stage = STAGES; *stage; stage++) {
        digests = TEXT("%s%s", digests, digest_line((*stage)->name, (*stage)->example, !stage_has_ports(*stage)));
    }
    CHECK(strcmp(digests, read_text("tests/data/digests.txt")) == 0, "the digests are now:\n%s", digests);
}

TEST(every_example_config_is_valid) {
    glob_t found;
    assert_int_equal(glob("configs/*.yaml", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        expect_phrases(shell(0, TEXT("gridloom check %s", found.gl_pathv[i])), "Plan:");
        expect_phrases(read_text(found.gl_pathv[i]), "\nversion: 3\n");
    }
    globfree(&found);
}
