#include "etl/text/rejections.h"

#include "base/text.h"

#include <inttypes.h>

void rejections_add(struct rejections *rejections, uint64_t line, const char *cause)
{
    if (rejections->count++ == 0)
        rejections->first = text_format("line %" PRIu64 ": %s", line, cause);
}

void rejections_warn(const struct rejections *rejections, struct diagnostics *diagnostics)
{
    if (rejections->count > 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNREADABLE_ROWS,
                        "%" PRIu64 " row%s could not be read, first %s", rejections->count,
                        rejections->count == 1 ? "" : "s", rejections->first);
}
