// The containers of the films that ffmpeg has written, as far as it takes to check and to correct them.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Whether a file of this size ends where its container says. One that a failed write has cut short does not.
typedef bool (*WholeCheck)(FILE *file, uint64_t size);

bool mp4_is_whole(FILE *file, uint64_t size);
bool webm_is_whole(FILE *file, uint64_t size);
bool gif_is_whole(FILE *file, uint64_t size);
// Also marks every frame to be cleared before the next. ffmpeg leaves an opaque frame standing, and it would show
// through the clear pixels of the next.
bool gif_clear_frames(FILE *file, uint64_t size);
