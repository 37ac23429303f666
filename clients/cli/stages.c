// `gridloom stages`: prints help and the Markdown reference from the stages' own descriptions and option tables.
#include "clients/cli/commands.h"
#include "pipeline/config/config.h"
#include "pipeline/config/phrases.h"
#include "stages/registry.h"

static void print_options(Pool *pool, const Option *table, const char *prefix) {
    for (const Option *option = table; option->name; option++) {
        printf("  %-12s %s\n  %-12s Takes %s.", pool_print(pool, "%s%s", prefix, option->name), option->help, "",
               option_accepts(pool, option));
        if (option->fallback) {
            printf(" Default: %s.", option->fallback);
        }
        puts(option->flags & OPTION_REQUIRED ? " Required." : "");
        if (option->members) {
            print_options(pool, option->members, pool_print(pool, "%s.NAME.", option->name));
        }
    }
}

static const char *input_help(const Input *input) {
    return input->help ? input->help : "By default, the nearest earlier stage that gives anything";
}

static const char *input_accepts(Pool *pool, const Input *input) {
    const char *phrase = "";
    for (unsigned kind = KIND_CELLS; kind <= KIND_IMAGE; kind *= 2) {
        phrase = input->kinds & kind
                     ? pool_print(pool, "%s%s%s", phrase, phrase[0] ? " or " : "", kind_name((Kind)kind))
                     : phrase;
    }
    return pool_print(pool, "%sa stage or a port that gives %s%s",
                      input->most_names ? pool_print(pool, "a mapping of up to %d names, each to ", input->most_names)
                                        : "",
                      phrase, input->optional ? "; optional" : "");
}

static bool has_named_ports(const Stage *stage) {
    return stage->ports[0].help;
}

static void print_stage(Pool *pool, const Stage *stage) {
    printf("%s: %s.\n", stage->name, stage->summary);
    if (stage->notes) {
        printf("\n%s\n", stage->notes);
    }
    for (const Input *input = stage->inputs; input < stage->inputs + MAX_INPUTS && input->name; input++) {
        printf("%s  %-12s %s\n  %-12s Takes %s.\n", input == stage->inputs ? "\nInputs:\n" : "", input->name,
               input_help(input), "", input_accepts(pool, input));
    }
    for (int i = 0; has_named_ports(stage) && i < MAX_PORTS && stage->ports[i].name; i++) {
        printf("%s  %-12s %s. Gives %s.\n", i ? "" : "\nPorts, which a later stage reads as NAME.PORT:\n",
               stage->ports[i].name, stage->ports[i].help, kind_name((Kind)stage->ports[i].kinds));
    }
    puts("\nOptions:");
    print_options(pool, stage->options, "");
    printf("\nExample:\n%s", stage->example);
}

static void put_cell(const char *text) {
    putchar(' ');
    for (; *text; text++) {
        fputs(*text == '|' ? "\\|" : (char[]){*text, '\0'}, stdout);
    }
    fputs(" |", stdout);
}

static void put_row(const char *name, const char *help, const char *accepts, const char *fallback) {
    printf("| `%s` |", name);
    put_cell(help);
    put_cell(accepts);
    put_cell(fallback);
    putchar('\n');
}

static void put_options(Pool *pool, const Option *table, const char *prefix) {
    for (const Option *option = table; option->name; option++) {
        put_row(pool_print(pool, "%s%s", prefix, option->name), option->help, option_accepts(pool, option),
                option->flags & OPTION_REQUIRED ? "required"
                : option->fallback              ? pool_print(pool, "`%s`", option->fallback)
                                                : "");
        if (option->members) {
            put_options(pool, option->members, pool_print(pool, "%s.NAME.", option->name));
        }
    }
}

static void put_table(Pool *pool, const Input *inputs, const Option *table) {
    puts("\n| Key | Meaning | Takes | Default |\n|---|---|---|---|");
    for (int i = 0; inputs && i < MAX_INPUTS && inputs[i].name; i++) {
        put_row(inputs[i].name, input_help(&inputs[i]), input_accepts(pool, &inputs[i]), "");
    }
    put_options(pool, table, "");
}

static void put_ports(const Stage *stage) {
    puts("\n| Port | Meaning | Gives |\n|---|---|---|");
    for (const Port *port = stage->ports; port < stage->ports + MAX_PORTS && port->name; port++) {
        printf("| `%s` |", port->name);
        put_cell(port->help);
        put_cell(kind_name((Kind)port->kinds));
        putchar('\n');
    }
}

static void put_reference(Pool *pool) {
    puts("# Stages\n\n`make docs` writes this page from the stages' own tables. [Configs](config.md) tells how values "
         "are written.\n");
    for (const Stage *const *stage = STAGES; *stage; stage++) {
        printf("[%s](#%s)%s\n", (*stage)->name, (*stage)->name, stage[1] ? "," : "");
    }
    puts("\n## Top-level keys\n\nBesides `stages` and `sweep`:");
    put_table(pool, NULL, SETTINGS);
    for (const Stage *const *each = STAGES; *each; each++) {
        const Stage *const stage = *each;
        printf("\n## %s\n\n%s.", stage->name, stage->summary);
        if (stage_has_ports(stage) && !has_named_ports(stage) && count_bits(stage->ports[0].kinds) == 1) {
            printf(" Gives %s.", kind_name((Kind)stage->ports[0].kinds));
        }
        printf("\n%s%s%s", stage->notes ? "\n" : "", stage->notes ? stage->notes : "", stage->notes ? "\n" : "");
        put_table(pool, stage->inputs, stage->options);
        if (has_named_ports(stage)) {
            put_ports(stage);
        }
        printf("\n```yaml\n%s```\n", stage->example);
    }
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
    } else if (arguments->markdown) {
        put_reference(&pool);
    } else {
        puts("Stages (`gridloom stages TYPE` tells more):");
        for (const Stage *const *each = STAGES; *each; each++) {
            printf("  %-12s %s\n", (*each)->name, (*each)->summary);
        }
        puts("\nTop-level keys, besides `stages`:");
        print_options(&pool, SETTINGS, "");
    }
    pool_free(&pool);
    return true;
}
