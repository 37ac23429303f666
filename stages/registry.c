#include "stages/registry.h"

#include "stages/spins/scaling.h"

// clang-format off
#define EACH_STAGE(DO) \
    DO(mandelbrot) \
    DO(julia) \
    DO(formula) \
    DO(calc) \
    DO(scatter) \
    DO(mask) \
    DO(shadow) \
    DO(composite) \
    DO(fill) \
    DO(load) \
    DO(text) \
    DO(colorize) \
    DO(light) \
    DO(blur) \
    DO(blend) \
    DO(levels) \
    DO(resize) \
    DO(crop) \
    DO(random) \
    DO(pattern) \
    DO(life) \
    DO(majority) \
    DO(ising) \
    DO(potts) \
    DO(simulate) \
    DO(slice) \
    DO(trail) \
    DO(history) \
    DO(save) \
    DO(measure) \
    DO(statistics) \
    DO(correlation) \
    DO(histogram) \
    DO(clusters) \
    DO(census)
// clang-format on

#define DECLARE(name) extern const Stage name##_stage;
#define ADDRESS(name) &name##_stage,

EACH_STAGE(DECLARE)
const Stage *const STAGES[] = {EACH_STAGE(ADDRESS) NULL};

const DerivedTable *const DERIVED_TABLES[] = {&CROSSINGS_TABLE, NULL};

const Option NO_OPTIONS[] = {{0}};

const char *kind_name(Kind kind) {
    return kind == KIND_CELLS   ? "cells"
           : kind == KIND_FIELD ? "a field"
           : kind == KIND_IMAGE ? "an image"
           : kind == KIND_ARRAY ? "an array"
                                : "any kind";
}

const char *registry_converter(Kind given, unsigned wanted) {
    if (wanted & KIND_CELLS) {
        return "a `mask` stage";
    }
    if (wanted & KIND_IMAGE) {
        return "a `colorize` stage";
    }
    return given == KIND_CELLS ? "a `shadow` stage" : "a `mask` and a `shadow` stage";
}

const char *registry_resizer(void) {
    return "insert a `resize` stage";
}
