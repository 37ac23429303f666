// Checks the manual: its configs and commands run, its links resolve, and its generated pages are up to date.
#include "tests/support/test.h"

#include <glob.h>

// Runs a page's code blocks, and returns the number of `sh` blocks. A block of YAML or C that begins with a comment is
// saved as the file that the comment names, and the YAML must pass `gridloom check`. An `sh` block must succeed, and so
// must the `python` blocks as one script.
static int follow_page(const char *path) {
    const char *script = "";
    int commands = 0;
    for (const char *at = read_text(path); (at = strstr(at, "\n```")); at = strstr(at, "\n```\n") + 4) {
        const char *const language = at + 4;
        const char *const start = strchr(language, '\n') + 1;
        const char *const block = TEXT("%.*s", (int)(strstr(start, "\n```\n") + 1 - start), start);
        at = start;
        if (strncmp(language, "yaml\n# ", 7) == 0) {
            const char *const name = TEXT("%.*s", (int)strcspn(block + 2, "\n"), block + 2);
            write_text(name, block);
            shell(0, TEXT("gridloom check %s; grep -qx 'version: 3' %s", name, name));
        } else if (strncmp(language, "c\n// ", 5) == 0) {
            write_text(TEXT("%.*s", (int)strcspn(block + 3, "\n"), block + 3), block);
        } else if (strncmp(language, "python\n", 7) == 0) {
            script = TEXT("%s%s", script, block);
        } else if (strncmp(language, "sh\n", 3) == 0 && (!IS_SANITIZED || !strstr(block, "pkg-config"))) {
            shell(0, TEXT("export LD_LIBRARY_PATH=$PKG_CONFIG_PATH:$LD_LIBRARY_PATH\n%s", block));
            commands++;
        }
    }
    if (script[0] && !IS_SANITIZED) {
        write_text("page.py", script);
        shell(0, SCRATCH_PYTHON " page.py");
    }
    return commands;
}

static void check_links(const char *path) {
    for (const char *at = read_text(path); (at = strstr(at, "](")); at++) {
        const char *const target =
            TEXT("%.*s%.*s", (int)(basename(path) - path), path, (int)strcspn(at + 2, "#)"), at + 2);
        CHECK(exists(target), "%s links to %s", path, target);
    }
}

TEST(every_page_can_be_followed) {
    glob_t found;
    assert_int_equal(glob("{README.md,docs/*.md}", GLOB_BRACE, NULL, &found), 0);
    int commands = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        commands += follow_page(found.gl_pathv[i]);
        check_links(found.gl_pathv[i]);
    }
    globfree(&found);
    assert_true(commands > 15);
}

TEST(the_stage_reference_is_fresh) {
    shell(0, "gridloom stages --markdown | diff docs/stages.md - || ! echo 'Run `make docs`.'");
}

TEST(every_option_of_the_command_line_is_in_the_manual) {
    shell(0, "for word in $(gridloom --help | grep -o -e '--[a-z][a-z]*'); do echo $word; grep -q -e $word "
             "docs/command-line.md &&"
             " tr -d '\\\\' <packaging/gridloom.1 | grep -q -e $word || exit; done");
}

TEST(bash_completes_commands_options_and_overrides) {
    write_text("try", ". packaging/gridloom.bash\nCOMP_WORDS=(gridloom \"$@\") COMP_CWORD=$#\n"
                      "_gridloom gridloom \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\necho \"${COMPREPLY[@]}\"\n");
    assert_string_equal(shell(0, "bash try r; bash try run --ch; bash try stages li; bash try run configs/art.yaml "
                                 "top-shadow.r; bash try run configs/art.yaml sc"),
                        "run report\n--checkpoint\nlight life\ntop-shadow.radius=\nscale=\n");
}

TEST(the_schema_takes_every_example_and_no_mistake) {
    write_text("validate.py", "import json, jsonschema, sys, yaml\n"
                              "schema = json.load(open('schema.json'))\n"
                              "jsonschema.Draft7Validator.check_schema(schema)\n"
                              "for path in sys.argv[1:]:\n"
                              "    valid = jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(open(path)))\n"
                              "    if valid == path.startswith('bad'): sys.exit(path)\n");
    static const char *const mistakes[] = {"{type: julia, c: 0, iteratons: 9}",
                                           "{type: jula}",
                                           "{type: julia, c: {abs: 1, agr: 2}}",
                                           "{type: blur, radius: wide}",
                                           "{type: random, density: 2}",
                                           "{type: life, edges: torus}",
                                           "{type: fill, color: red}",
                                           "{type: blur, radius: {form: 1, to: 2}}",
                                           "{type: fill}]\nsize: [1"};
    for (int i = 0; i < COUNT(mistakes); i++) {
        write_text(TEXT("bad%d.yaml", i), TEXT("stages: [%s]", mistakes[i]));
    }
    shell(0, "gridloom schema >schema.json && /usr/bin/python3 validate.py configs/*.yaml "
             "tests/data/fuzz/config/[!b]*.yaml bad*");
}
