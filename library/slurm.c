#include "library/slurm.h"

#include "pipeline/base/text.h"
#include "stages/program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_ARRAY_LIMIT = 1001 };

int slurm_array_limit(void) {
    FILE *const said = tmpfile();
    const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    const pid_t process = said ? program_start((const char *const[]){"scontrol", "show", "config", NULL},
                                               (const int[]){nowhere, fileno(said), nowhere, -1, -1, -1}, &(Error){0})
                               : -1;
    long limit = 0;
    int status = 0;
    if (process > 0 && waitpid(process, &status, 0) == process && status == 0) {
        rewind(said);
        for (char line[256]; fgets(line, sizeof line, said);) {
            limit = starts_with(line, "MaxArraySize") && strchr(line, '=') ? strtol(strchr(line, '=') + 1, NULL, 10)
                                                                           : limit;
        }
    }
    if (said) {
        fclose(said);
    }
    close(nowhere);
    return limit > 0 ? (int)MIN(limit, INT32_MAX) : DEFAULT_ARRAY_LIMIT;
}

// Whether one of the `words` for sbatch begins with one of `options`, or one of `variables` is set. All three lists end
// with NULL.
static bool states(const char *const *words, const char *const *options, const char *const *variables) {
    bool stated = false;
    for (; *options; options++) {
        for (int i = 0; words && words[i]; i++) {
            char word[64];
            snprintf(word, sizeof word, "%.60s=", words[i]);
            stated |= starts_with(word, *options);
        }
    }
    for (; *variables; variables++) {
        stated |= getenv(*variables) != NULL;
    }
    return stated;
}

bool slurm_states_cores(const char *const *words) {
    return states(words, (const char *const[]){"-c", "--cpus", NULL},
                  (const char *const[]){"SBATCH_CPUS_PER_GPU", NULL});
}

bool slurm_states_memory(const char *const *words) {
    return states(words, (const char *const[]){"--mem=", "--mem-per-", NULL},
                  (const char *const[]){"SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU", NULL});
}
