// Quantities as people read them.
#pragma once

#include <stdint.h>

typedef struct {
    char text[32];
} ShortText;

// Such as "24.9 MB".
ShortText bytes_text(uint64_t bytes);
// Such as "0.215 ms" or "3 min 20 s".
ShortText seconds_text(double seconds);
