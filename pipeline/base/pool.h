// Small allocations that are all freed together: a config's tree, a plan's nodes, their names.
#pragma once

#include "stages/error.h"

#include <stddef.h>

typedef struct {
    struct PoolBlock *blocks;
} Pool;

// Called when a small allocation fails, from which GMP and OpenMP could not recover either. It aborts, unless the
// program defines its own.
_Noreturn void out_of_memory(void);

// Zeroed memory. The config's limits keep the total small.
__attribute__((returns_nonnull)) void *pool_take(Pool *pool, size_t bytes);
// Makes room for one more item in an array that holds `count`, and gives the array.
__attribute__((returns_nonnull)) void *pool_grow(Pool *pool, void *items, int count, size_t item_bytes);
__attribute__((returns_nonnull)) PRINTF_LIKE(2) char *pool_print(Pool *pool, const char *format, ...);
// Gives a copy of text from malloc, which it frees.
__attribute__((returns_nonnull)) char *pool_adopt(Pool *pool, char *text);
// For other small allocations: gives the memory, unless there is none.
__attribute__((returns_nonnull)) void *pool_require(void *memory);
void pool_free(Pool *pool);
// Does nothing: for a container that asks how to free items that are a pool's.
void pool_keep(void *item);
