// `gridloom preview`: serves the preview on the loopback address until a signal arrives.
#pragma once

#include "library/gridloom.h"

// Port zero stands for any free port. Sets *is_serving once the device is open.
bool preview_serve(GridloomRuntime *runtime, const GridloomConfig *config, int port, _Atomic bool *is_serving,
                   GridloomError *error);
