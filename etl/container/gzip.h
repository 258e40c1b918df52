#pragma once

#include "etl/container/spool.h"

bool gzip_recognises(struct bytes head);
/* Decompresses to a temporary file, as spool() does. The caller closes the result. */
struct source *gzip_unpack(const struct source *packed, struct unpack_limit *limit,
                           struct diagnostics *diagnostics, struct error *error);
