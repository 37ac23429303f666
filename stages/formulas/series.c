#include "stages/formulas/series.h"

#include <errno.h>

bool series_read(Series *series, const char *text, size_t *offset, Error *error) {
    *series = (Series){0};
    FormulaTrees trees = {FORMULA_OF_FRAMES, GRAPH_DOUBLE, .fields = 2};
    Scope scope;
    scope_open(&scope, NULL, &series->uses);
    bool good = syntax_parse(trees.outputs, (SourceText){text, TEXT_VALUE, "formula"}, &scope, offset, error);
    errno = 0;
    if (good && !lower_formula(&trees, &series->formula)) {
        *offset = 0;
        good = FAIL(error, STATUS_CONFIG, "this formula comes to more than %d operations", GRAPH_MOST_TERMS);
        error_blame_memory(error, "read a formula");
    }
    series->is_color = good && syntax_gives_color(trees.outputs);
    trees_free(&trees);
    return good;
}

// The frames are the columns of a picture of one row. Random numbers differ by column and must not differ by frame,
// so a text that draws any is computed frame by frame.
bool series_compute(const Series *series, RunFacts run, int count, void *first, double *second) {
    const int width = series->uses.random ? 1 : count;
    FormulaJob job = {.view.rect = {0, 0, width, 1}};
    environment_bind_run(&job.environment, run);
    Device host;
    device_open_cpu(&host, 1);
    FormulaCode code;
    const bool compiled = formula_compile(&code, &series->formula, second ? 3 : 1, &host);
    for (int frame = 0; compiled && frame < count; frame += width) {
        job.environment.parameters[PARAMETER_FRAME] = frame;
        job.fields[0] = (double *)first + frame;
        job.fields[1] = second ? second + frame : NULL;
        RUN_KERNEL(formula, &host, &code, &job, NULL);
    }
    formula_code_free(&code);
    return compiled && !host.failure[0];
}

void series_free(Series *series) {
    graph_free(&series->formula.graph);
}
