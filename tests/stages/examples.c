// Every stage's example gives pinned values, the same on every unit and in any number of strips.
#include "stages/registry.h"
#include "tests/support/test.h"

#include <glob.h>
#include <inttypes.h>
#include <xxhash.h>

static uint64_t digest_of(const Stage *stage) {
    run(TEXT("size: [97, 61]\nstages:\n%s- {type: save, name: result, path: result.npy}\n", stage->example), "");
    const Bytes result = read_file("out/result.npy");
    return XXH3_64bits(result.data, result.size);
}

// A change to a pinned digest is a change to users' pictures.
TEST_UNITS(stage_examples_keep_their_digests) {
    const char *digests = "";
    for (const Stage *const *stage = STAGES; *stage; stage++) {
        test_options.least_strips = 1;
        const uint64_t digest = digest_of(*stage);
        test_options.least_strips = random_int(2, 61);
        CHECK(digest_of(*stage) == digest, "%s differs in %d strips", (*stage)->name, test_options.least_strips);
        digests = TEXT("%s%s %016" PRIx64 "\n", digests, (*stage)->name, digest);
    }
    CHECK(strcmp(digests, read_text("tests/data/digests.txt")) == 0, "the digests are now:\n%s", digests);
}

TEST(every_example_config_is_valid) {
    glob_t found;
    assert_int_equal(glob("configs/*.yaml", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        expect_phrases(shell(0, TEXT("gridloom check %s", found.gl_pathv[i])), "Plan:");
    }
    globfree(&found);
}
