// A text that a picture file holds.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Pillow refuses a whole PNG if one text inflates to more.
enum { CAPTION_MOST_DEFLATED = (1 << 20) - 1 };

typedef struct {
    const char *key;
    const char *data;
    size_t size;
    bool deflated; // As a zlib stream.
} Caption;
