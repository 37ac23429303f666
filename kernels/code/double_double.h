// Rewrites a graph in double-double arithmetic, where a real is the unevaluated sum of two doubles and has about 106
// bits (Dekker, "A floating-point technique for extending the available precision", 1971). The result is an ordinary
// graph of doubles, so both back ends run it as they run any other.
#pragma once

#include "kernels/code/graph.h"

// The two terms of a real. A mask, or a value that is only a double, has ZERO as its `low`.
typedef struct {
    int high, low;
} TermPair;

// The variables from `first` up to `end` have low parts, which become the same number of variables from `end` on.
typedef struct {
    int first, end;
} WideVariables;

// Opens `to`, adds the needed terms of `from`, and sets pairs[n] for each such term n. The caller checks to->is_full.
void double_double_rewrite(const Graph *from, const bool *needed, WideVariables variables, Graph *to, TermPair *pairs);
