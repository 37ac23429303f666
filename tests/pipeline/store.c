// The store's own rules: choosing among items, finding gaps, and keeping displaced work.
#include "pipeline/store/displaced.h"
#include "tests/support/test.h"

enum { UNITS = 60 };

static Range random_range(void) {
    const int first = random_int(0, UNITS - 1);
    return (Range){(uint64_t)first, (uint64_t)random_int(first + 1, MIN(first + 20, (int)UNITS))};
}

// Sets the bit of each unit in the range.
static uint64_t bits_of(Range range) {
    return range_is_empty(range) ? 0 : (UINT64_MAX >> (64 - range_length(range))) << range.first;
}

TEST(chosen_items_never_overlap_and_leave_the_gaps_that_a_bit_mask_shows) {
    for (int round = 0; round < 300; round++) {
        Items candidates = {0};
        Items chosen = {0};
        const Range wanted = {0, (uint64_t)random_int(1, UNITS)};
        for (int count = random_int(0, 12); count > 0; count--) {
            items_append(&candidates, (Item){.range = random_range()});
        }
        items_choose(&chosen, &candidates, wanted, NULL, NULL);
        uint64_t held = 0;
        for (size_t i = 0; i < chosen.count; i++) {
            assert_true(bits_of(chosen.all[i].range) > held && range_contains(wanted, chosen.all[i].range));
            assert_int_equal(held & bits_of(chosen.all[i].range), 0);
            held |= bits_of(chosen.all[i].range);
        }
        // A candidate is passed over only for one that is at least as long.
        for (size_t i = 0; i < candidates.count; i++) {
            const Range range = candidates.all[i].range;
            bool is_beaten = !range_contains(wanted, range);
            for (size_t j = 0; j < chosen.count; j++) {
                is_beaten |= bits_of(chosen.all[j].range) & bits_of(range) &&
                             range_length(chosen.all[j].range) >= range_length(range);
            }
            assert_true(is_beaten);
        }
        uint64_t missing = 0;
        for (Range gap = {0, 0}; !range_is_empty(gap = items_first_gap(&chosen, (Range){gap.end, wanted.end}));) {
            missing |= bits_of(gap);
        }
        assert_int_equal(missing, bits_of(wanted) & ~held);
        items_free(&candidates);
        items_free(&chosen);
    }
}

TEST(the_most_valuable_displaced_work_is_kept) {
    Displaced candidates[] = {{1, 1, NULL, false}, {9, 3, NULL, false}, {5, 2, NULL, false}, {7, 2, NULL, false}};
    displaced_choose(candidates, COUNT(candidates), 6);
    for (int i = 0; i < COUNT(candidates); i++) {
        assert_int_equal(candidates[i].is_kept, candidates[i].worth >= 7);
    }
}

// The test corrupts the cached picture. The corruption reaches the output only if the run uses the cache.
TEST_UNITS(a_cache_spares_what_an_edit_leaves) {
    static Cache cache;
    cache = (Cache){{1 << 20, 1 << 20}, CACHE_INITIALIZER};
    test_options.cache = &cache;
    const char *const fractal =
        "{type: mandelbrot, center: -0.75+0.05i, span: 0.01, iterations: 20000, precision: deep}";
    const Array first = render(64, 64, fractal);
    assert_int_equal(cache.used[TIER_DEVICE], sizeof(double) * 64 * 64);
    const Cached *picture = cache.entries;
    while (!picture->data) {
        picture = picture->next;
    }
    test_device->backend->set(test_device, picture->data, 0, sizeof(double));
    assert_true(first.values[0] != 0 && render(64, 64, fractal).values[0] == 0);
    assert_true(render(64, 65, fractal).values[0] != 0);
    cache_free(&cache);
}

TEST(a_full_cache_keeps_what_is_slow_and_never_mixes_pictures) {
    static const Stage picture = {.ports = {{.name = "out"}}};
    static const Node node = {.stage = &picture, .gathered_port = -1};
    for (size_t device_budget = 0; device_budget <= 1 << 16; device_budget += 1 << 16) {
        static Cache cache;
        cache = (Cache){{1 << 17, device_budget}, CACHE_INITIALIZER};
        size_t sizes[600];
        for (int i = 0; i < COUNT(sizes); i++) {
            sizes[i] = (size_t)random_int(1, i % 50 ? 300 : 30000);
            Cached *const entry = cache_acquire(&cache, &node, (Digest){(uint64_t)i, 0});
            assert_true(!entry->is_filled && cache_allocate(&cache, entry, test_device, sizes[i], i ? 1 : 1e3));
            memset(entry->data, i % 127, sizes[i]);
            cache_release(&cache, entry, true);
        }
        int kept = 0;
        for (int i = COUNT(sizes) - 1; i >= 0; i--) {
            Cached *const entry = cache_acquire(&cache, &node, (Digest){(uint64_t)i, 0});
            kept += entry->is_filled;
            assert_true(entry->is_filled ? entry->data[0] == i % 127 && entry->data[sizes[i] - 1] == i % 127
                                         : i > 0 && i < COUNT(sizes) - 1);
            assert_true(entry->is_filled || !cache_allocate(&cache, entry, test_device, 1 << 18, 1));
            cache_release(&cache, entry, false);
        }
        assert_in_range(kept, 10, COUNT(sizes) - 100);
        cache_free(&cache);
    }
}
