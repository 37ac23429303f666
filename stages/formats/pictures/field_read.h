// Reads a two-dimensional NumPy array as a field, which has one double for each pixel.
#pragma once

#include "stages/formats/pictures/picture.h"

// Reads only the file's header, and rewinds the file. Leaves *layout unchanged if the file is not a .npy file.
bool field_measure(FILE *file, const char *path, SampleLayout *layout, Error *error);
// Decodes the array into *values, which the caller frees. NaN and -infinity become +infinity.
bool field_decode(const FileBytes *file, SampleLayout *layout, void **values, Error *error);
