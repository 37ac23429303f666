// `gridloom stages`: help, straight from the descriptors.
#include "pipeline/cli/commands.h"
#include "pipeline/config/config.h"
#include "pipeline/config/phrases.h"
#include "stages/registry.h"

static void print_options(Pool *pool, const Option *table) {
    for (const Option *option = table; option->name; option++) {
        printf("  %-12s %s\n  %-12s Takes %s.", option->name, option->help, "", option_accepts(pool, option));
        if (option->fallback) {
            printf(" Default: %s.", option->fallback);
        }
        puts(option->flags & OPTION_REQUIRED ? " Required." : "");
    }
}

static void print_input(const Input *input) {
    printf("  %-12s %s\n  %-12s Names a stage that gives", input->name,
           input->help ? input->help : "By default, the nearest earlier stage that gives anything", "");
    const char *separator = " ";
    for (unsigned kind = KIND_CELLS; kind <= KIND_IMAGE; kind *= 2) {
        if (input->kinds & kind) {
            printf("%s%s", separator, kind_name((Kind)kind));
            separator = " or ";
        }
    }
    puts(input->optional ? ". Optional." : ".");
}

static void print_stage(Pool *pool, const Stage *stage) {
    printf("%s: %s.\n", stage->name, stage->summary);
    for (int i = 0; i < MAX_INPUTS && stage->inputs[i].name; i++) {
        fputs(i ? "" : "\nInputs:\n", stdout);
        print_input(&stage->inputs[i]);
    }
    puts("\nOptions:");
    print_options(pool, stage->options);
    printf("\nExample:\n%s", stage->example);
}

bool command_stages(const Arguments *arguments, Error *error) {
    const Stage *const stage = arguments->subject ? config_find_type(arguments->subject, error) : NULL;
    if (arguments->subject && !stage) {
        error->status = STATUS_USAGE;
        return false;
    }
    Pool pool = {0};
    if (stage) {
        print_stage(&pool, stage);
    } else {
        puts("Stages (`gridloom stages TYPE` tells more):");
        for (const Stage *const *each = STAGES; *each; each++) {
            printf("  %-12s %s\n", (*each)->name, (*each)->summary);
        }
        puts("\nTop-level keys, besides `stages`:");
        print_options(&pool, SETTINGS);
    }
    pool_free(&pool);
    return true;
}
