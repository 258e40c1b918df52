#include "etl/binary/damage.h"

#include "base/text.h"

#include <inttypes.h>

static void add(struct damage *damage, size_t kind, uint64_t places, uint64_t offset,
                uint64_t amount)
{
    if (places > 0 && (damage->of[kind].places == 0 || offset < damage->of[kind].first_offset))
        damage->of[kind].first_offset = offset;
    damage->of[kind].places += places;
    damage->of[kind].amount += amount;
}

void damage_note(struct damage *damage, enum damage_kind kind, uint64_t offset, uint64_t amount)
{
    add(damage, kind, 1, offset, amount);
}

void damage_add(struct damage *total, const struct damage *part)
{
    for (size_t kind = 0; kind < DAMAGE_KINDS; kind++)
        add(total, kind, part->of[kind].places, part->of[kind].first_offset, part->of[kind].amount);
}

double damage_share(const struct damage *damage, uint64_t bytes, uint64_t records)
{
    double share = 0;
    for (size_t kind = 0; kind < DAMAGE_KINDS; kind++)
        share += (double)damage->of[kind].amount /
                 (double)(1 + (kind < DAMAGE_BAD_RECORD ? bytes : records));
    return share;
}

void damage_add_diagnostics(const struct damage *damage, struct diagnostics *diagnostics)
{
    static const struct {
        const char *unit;
        const char *what;
    } wording[DAMAGE_KINDS] = {
        [DAMAGE_BETWEEN_BUFFERS] = {"byte", "with no sound buffer header"},
        [DAMAGE_IN_BUFFER] = {"byte", "of unreadable records"},
        [DAMAGE_COMPRESSED] = {"byte", "that did not decompress to sound records"},
        [DAMAGE_BAD_RECORD] = {"record", "with missing or impossible fields"},
        [DAMAGE_OUT_OF_ORDER] = {"event", "out of time order"},
    };
    for (size_t kind = 0; kind < DAMAGE_KINDS; kind++) {
        uint64_t places = damage->of[kind].places;
        uint64_t amount = damage->of[kind].amount;
        if (places == 0)
            continue;
        char *where =
            places > 1 ? text_format("in %" PRIu64 " places from", places) : text_copy("at");
        diagnostics_add(diagnostics, DIAGNOSTIC_DAMAGED,
                        "the file is damaged %s offset %" PRIu64 ": skipped %" PRIu64 " %s%s %s",
                        where, damage->of[kind].first_offset, amount, wording[kind].unit,
                        amount == 1 ? "" : "s", wording[kind].what);
        free(where);
    }
}
