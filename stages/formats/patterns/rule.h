// Rules and bounded grids, as text.
#pragma once

#include "kernels/life/life.h"
#include "stages/error.h"

enum { RULE_TEXT_BYTES = 128 };

typedef struct {
    char text[RULE_TEXT_BYTES];
} RuleText;

typedef struct {
    bool wrap;
    Size size;
} Grid;

// Reads up to the end or a colon: B3/S23, b3s23, S23/B3, 23/3, B2/S/C3, /2/3 or g3b2s, then V or H.
bool rule_parse(const char *text, Rule *rule, Error *error);
// What follows a rule's colon, or NULL.
const char *rule_grid(const char *text);
// Golly's T (a torus) and P (a plane), with a width and a height or one number for both.
bool grid_parse(const char *text, Grid *grid, Error *error);
// As Golly spells them. An endless plane has no grid.
RuleText rule_text(Rule rule, const Grid *grid);
