#include "tests/support/test.h"

enum { EACH = 2000 };

static void *warn_often(void *warnings) {
    for (int i = 0; i < EACH; i++) {
        warnings_add(warnings, "number %d", i);
    }
    return NULL;
}

TEST(two_threads_lose_no_warning) {
    Warnings warnings = {0};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, warn_often, &warnings), 0);
    warn_often(&warnings);
    pthread_join(thread, NULL);
    assert_int_equal(warnings.count, 2 * EACH);
    assert_string_equal(warnings.texts[2 * EACH - 1], TEXT("number %d", EACH - 1));
    warnings_free(&warnings);
}
