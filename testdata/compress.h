/* Simple compressors for the three formats of [MS-XCA]. */
#pragma once

#include "testdata/scenario.h"

/* `out` has room for twice the input and 1 KB. Returns how much it wrote. */
size_t compress_bytes(enum sim_codec codec, const uint8_t *in, size_t size, uint8_t *out);
