// Turns the signals that ask a program to end into a request to stop.
#pragma once

#include "library/gridloom.h"

// From now on, a signal cancels the runtime's work. With a NULL runtime, a signal is only noted.
void signals_catch(GridloomRuntime *runtime);
// Call this before the runtime is closed.
void signals_forget_runtime(void);
bool signals_have_arrived(void);
