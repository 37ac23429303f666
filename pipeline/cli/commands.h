// What each command does.
#pragma once

#include "pipeline/cli/arguments.h"

bool command_run(const Arguments *arguments, Error *error);
bool command_check(const Arguments *arguments, Error *error);
bool command_stages(const Arguments *arguments, Error *error);
