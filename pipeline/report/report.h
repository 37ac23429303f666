// index.html: one page about a run or a sweep, which needs no script and no network.
#pragma once

#include "pipeline/base/warnings.h"

bool report_write(const char *folder, Warnings *warnings, Error *error);
