/* Many traces get the same note on symbols, so a batch shows each once. */
#include "cli/batch/batch.h"

#include "cli/output/numbers.h"

/* The traces that have one note. */
struct sharers {
    enum diagnostic_kind kind;
    const struct batch_result *first;
    const struct batch_result *latest;
    size_t count;
};

void symbols_gather_notes(const struct batch_job *job, struct diagnostics *diagnostics)
{
    struct map notes = MAP_OF(struct sharers); /* by message */
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        ARRAY_EACH (const struct diagnostic, note, &result->diagnostics.items) {
            if (!diagnostic_is_about_symbols(note))
                continue;
            struct sharers *sharers = map_get_text(&notes, note->message);
            if (!sharers->first)
                *sharers = (struct sharers){note->kind, result};
            sharers->count += sharers->latest != result;
            sharers->latest = result;
        }
    }
    MAP_EACH (const struct sharers, sharers, &notes) {
        char *place = text_copy(sharers->first->file);
        if (sharers->count > 1)
            text_append(&place, " and %s more", show_count(sharers->count - 1).text);
        diagnostics_add(diagnostics, sharers->kind, "%s: %s", place,
                        (const char *)map_key(sharers));
        free(place);
    }
    map_free(&notes);
}
