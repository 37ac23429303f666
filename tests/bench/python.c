// Reports the times that python/tests/bench.py measures, beside their targets.
#include "tests/bench/bench.h"
#include "tests/support/scratch.h"

#include <stdlib.h>

static double target_of(const char *work) {
    static const struct {
        const char *work;
        double milliseconds;
    } targets[] = {{"import, beyond NumPy's", 50},
                   {"CPU: set and array, 64^2", 1},
                   {"GPU: array of a 4K field", 5},
                   {"GPU: device_array of a 4K field", 0.3}};
    for (int i = 0; i < COUNT(targets); i++) {
        if (strcmp(work, targets[i].work) == 0) {
            return targets[i].milliseconds;
        }
    }
    return 0;
}

BENCH(python) {
    time_command(SCRATCH_PYTHON " python/tests/bench.py >times", 1);
    for (char *rest = TEXT("%s", bench_text("times")); rest && *rest;) {
        char *work = NULL;
        const double milliseconds = strtod(strsep(&rest, "\n"), &work);
        report(work + 1, milliseconds, "ms", 0, AT_MOST, target_of(work + 1));
    }
}
