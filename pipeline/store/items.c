#include "pipeline/store/items.h"

#include "kernels/core/portable.h"
#include "pipeline/base/pool.h"

#include <stdlib.h>
#include <string.h>

void items_append(Items *items, Item item) {
    if (items->count == items->capacity) {
        const size_t capacity = MAX(2 * items->capacity, (size_t)1);
        items->all = pool_require(realloc(items->all, capacity * sizeof item));
        items->capacity = capacity;
    }
    items->all[items->count++] = item;
}

void items_free(Items *items) {
    free(items->all);
    *items = (Items){0};
}

// The index of the first item that ends after `unit`, or the count if there is none.
static size_t items_search(const Items *items, uint64_t unit) {
    size_t low = 0;
    for (size_t high = items->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (items->all[middle].range.end > unit) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

const Item *items_find(const Items *items, uint64_t unit) {
    const size_t index = items_search(items, unit);
    return index < items->count && items->all[index].range.first <= unit ? &items->all[index] : NULL;
}

static bool overlaps(const Items *items, Range range) {
    const size_t index = items_search(items, range.first);
    return index < items->count && items->all[index].range.first < range.end;
}

bool items_insert(Items *items, Item item) {
    if (overlaps(items, item.range)) {
        return false;
    }
    const size_t index = items_search(items, item.range.first);
    items_append(items, item);
    memmove(&items->all[index + 1], &items->all[index], (items->count - 1 - index) * sizeof item);
    items->all[index] = item;
    return true;
}

void items_extract(Items *items, Range range, Items *removed) {
    size_t first = items_search(items, range.first);
    first += first < items->count && items->all[first].range.first < range.first;
    size_t end = first;
    for (; end < items->count && items->all[end].range.end <= range.end; end++) {
        items_append(removed, items->all[end]);
    }
    if (end > first) {
        memmove(&items->all[first], &items->all[end], (items->count - end) * sizeof(Item));
        items->count -= end - first;
    }
}

Range items_first_gap(const Items *items, Range wanted) {
    for (size_t i = items_search(items, wanted.first); i < items->count && !range_is_empty(wanted); i++) {
        if (items->all[i].range.first > wanted.first) {
            return (Range){wanted.first, MIN(wanted.end, items->all[i].range.first)};
        }
        wanted.first = MIN(items->all[i].range.end, wanted.end);
    }
    return wanted;
}

// Among items of the same range, one that is not set aside comes first, and then the earlier kind.
static int longest_first(const void *a, const void *b) {
    const Item *const one = a;
    const Item *const other = b;
    if (range_length(one->range) != range_length(other->range)) {
        return range_length(one->range) > range_length(other->range) ? -1 : 1;
    }
    if (one->range.first != other->range.first) {
        return one->range.first < other->range.first ? -1 : 1;
    }
    return one->is_aside != other->is_aside ? one->is_aside - other->is_aside : (int)one->kind - (int)other->kind;
}

void items_choose(Items *chosen, Items *candidates, Range wanted, ItemTest is_sound, void *context) {
    if (candidates->count > 1) {
        qsort(candidates->all, candidates->count, sizeof(Item), longest_first);
    }
    for (size_t i = 0; i < candidates->count; i++) {
        const Item *const item = &candidates->all[i];
        if (range_contains(wanted, item->range) && !overlaps(chosen, item->range) &&
            (!is_sound || is_sound(context, item))) {
            items_insert(chosen, *item);
        }
    }
}
