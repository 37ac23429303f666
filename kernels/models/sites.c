#include "kernels/models/sites.h"

#include <stdio.h>
#include <stdlib.h>

static bool assemble(SiteCode *code) {
    const SiteProgram *const program = code->program;
    int slots[MOST_READINGS];
    for (int reading = 0; reading < program->reading_count; reading++) {
        slots[reading] = reading;
    }
    int targets = 0;
    for (int i = 0; i < program->pass_count * MOST_TARGETS; i++) {
        const int target = i % MOST_TARGETS;
        targets = program->passes[i / MOST_TARGETS].values[target] == NO_TERM ? targets : MAX(targets, target + 1);
    }
    bool good = bytecode_open(&code->bytecode, &program->graph, program->reading_count + targets);
    for (int pass = 0; good && pass < program->pass_count; pass++) {
        Result results[MOST_TARGETS];
        int count = 0;
        for (int target = 0; target < targets; target++) {
            results[count] = (Result){program->passes[pass].values[target], program->reading_count + target};
            count += results[count].term != NO_TERM;
        }
        good = bytecode_assemble(&code->bytecode, &program->graph, slots, results, count, &code->routines[pass]);
    }
    return good;
}

static bool open_code(const Device *device, SiteCode *code) {
    const SiteProgram *const program = code->program;
    code->facts = malloc((size_t)program->pass_count * sizeof *code->facts);
    for (int pass = 0; code->facts && pass < program->pass_count; pass++) {
        pass_find_facts(program, &program->passes[pass], &code->facts[pass]);
    }
    code->sticky_fields = program_sticky_fields(program);
    return code->facts && (device->unit == UNIT_CUDA || assemble(code));
}

void sites_run(Device *device, SiteCode *code, SiteJob *job) {
    if (!code->facts && !open_code(device, code)) {
        site_code_clear(code);
        snprintf(device->failure, sizeof device->failure, "too little memory for a model");
        return;
    }
    RUN_KERNEL(sites, device, code, job);
}

bool sites_run_on_host(SiteCode *code, SiteJob *job) {
    Device host;
    device_open_cpu(&host, 1);
    sites_run(&host, code, job);
    return !host.failure[0];
}

void site_code_clear(SiteCode *code) {
    free(code->facts);
    bytecode_close(&code->bytecode);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        free(code->routines[pass].instructions);
    }
    *code = (SiteCode){.program = code->program};
}

unsigned site_code_swaps(const SiteCode *code, uint64_t steps) {
    unsigned swaps = 0;
    for (int pass = 0; pass < code->program->pass_count; pass++) {
        swaps ^= code->facts[pass].swaps;
    }
    return steps % 2 ? swaps : 0;
}
