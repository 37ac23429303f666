// Text as a field of a CSV file.
#pragma once

#include "stages/stage.h"

// After a comma, unless it is the `first` of its row. What a spreadsheet would take for a formula gets an apostrophe.
bool csv_write_field(Sink *sink, const char *text, bool first);
