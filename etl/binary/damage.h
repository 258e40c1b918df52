/* Counts of the damaged parts of a file that were skipped, by kind. Starts zeroed. */
#pragma once

#include "base/diagnostics.h"

#include <stdint.h>

enum damage_kind {
    DAMAGE_BETWEEN_BUFFERS,
    DAMAGE_IN_BUFFER,
    DAMAGE_COMPRESSED,
    DAMAGE_BAD_RECORD,
    DAMAGE_OUT_OF_ORDER,
    DAMAGE_KINDS
};

struct damage {
    struct {
        uint64_t places;
        uint64_t amount; /* bytes, or records for the last two kinds */
        uint64_t first_offset;
    } of[DAMAGE_KINDS];
};

void damage_note(struct damage *damage, enum damage_kind kind, uint64_t offset, uint64_t amount);
void damage_add(struct damage *total, const struct damage *part);
/* Roughly what fraction was skipped, of a file with this many bytes and records. */
double damage_share(const struct damage *damage, uint64_t bytes, uint64_t records);
void damage_add_diagnostics(const struct damage *damage, struct diagnostics *diagnostics);
