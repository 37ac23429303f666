// index.html: one page about a run or a sweep, which needs no script and no network.
#pragma once

#include "stages/error.h"

bool report_write(const char *folder, Error *error);
