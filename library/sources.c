#include "library/sources.h"

bool source_vary(Source *source, const Source *base, const char *const *words, int count, SweepJob *job, Error *error) {
    *source = *base;
    source->pool = (Pool){0};
    source->override_count = 0;
    job->count = 0;
    Sweep sweep;
    if (!source_take_overrides(source, words, count, error) || (source->sweep && !sweep_read(&sweep, source, error))) {
        return false;
    }
    if (source->sweep) {
        *job = sweep_job(&sweep, 0);
    }
    return true;
}

void source_add_stage(Source *source, const char *label, AddedStage added) {
    Pool *const pool = &source->pool;
    Origin *const origin = pool_take(pool, sizeof *origin);
    *origin = (Origin){.name = label, .folder = ""};
    const char *const entries[][2] = {
        {"type", added.type}, {"name", added.name}, {"in", added.in}, {"path", added.path}, {"format", added.format}};
    Value *const stage = tree_empty(pool, tree_scalar(pool, origin, ""), VALUE_MAP, COUNT(entries));
    for (int i = 0; i < COUNT(entries) && entries[i][1]; i++) {
        tree_add(pool, stage, entries[i][0], tree_scalar(pool, origin, pool_print(pool, "%s", entries[i][1])));
    }
    Value *const root = tree_copy(pool, source->root);
    for (Entry *entry = root->entries; entry < root->entries + root->count; entry++) {
        if (strcmp(entry->key->text, "stages") == 0) {
            Value *const stages = tree_copy(pool, entry->value);
            tree_add(pool, stages, NULL, stage);
            entry->value = stages;
        }
    }
    source->root = root;
}
