#include "base/diagnostics.h"

#include "base/text.h"

#include <string.h>

#define LOSS_OF_BOTH SEVERITY_FAULT, GATE_LOSS, GATE_LOSS
#define LOSS_OF_SWITCHES SEVERITY_FAULT, GATE_LOSS, GATE_UNAFFECTED

/* An entry with only a code and a text is a note that affects no gate. */
const struct diagnostic_spec diagnostic_specs[DIAGNOSTIC_KINDS] = {
    [DIAGNOSTIC_LOST_EVENTS] = {"lost_events", "Windows lost events or buffers", LOSS_OF_BOTH},
    [DIAGNOSTIC_MISSING_BUFFERS] = {"missing_buffers", "The file lacks buffers", LOSS_OF_BOTH},
    [DIAGNOSTIC_TRUNCATED] = {"truncated", "The file is cut short", LOSS_OF_BOTH},
    [DIAGNOSTIC_DAMAGED] = {"damaged", "Part of the file cannot be read", LOSS_OF_BOTH},
    [DIAGNOSTIC_DAMAGED_DETAILS] = {"damaged_details",
                                    "Records that neither measure needs are damaged",
                                    SEVERITY_FAULT},
    [DIAGNOSTIC_DAMAGED_ARCHIVE] = {"damaged_archive", "The trace unpacks only in part",
                                    LOSS_OF_BOTH},
    [DIAGNOSTIC_DAMAGED_SIBLING] = {"damaged_archive", "Another file in the archive is damaged"},
    [DIAGNOSTIC_OTHER_TRACES] = {"other_traces", "The archive holds other traces too"},
    [DIAGNOSTIC_OTHER_FILES] = {"other_files", "A folder holds files that are not traces"},
    [DIAGNOSTIC_NOT_CLOSED] = {"not_closed", "The recording was never stopped"},
    [DIAGNOSTIC_WRAPPED] = {"wrapped", "A circular file has lost its start"},
    [DIAGNOSTIC_LATE_EVENTS] = {"late_events", "Events go on past the stated duration"},

    [DIAGNOSTIC_UNREADABLE_ROWS] = {"unreadable_rows", "Some rows cannot be read", LOSS_OF_BOTH},
    [DIAGNOSTIC_CUT_DUMP] = {"short_dump", "The dump ends early, inside a row", SEVERITY_FAULT,
                             GATE_BLOCKED, GATE_BLOCKED},
    [DIAGNOSTIC_SHORT_DUMP] = {"short_dump", "The dump ends early, after a whole row",
                               SEVERITY_NOTE, GATE_BLOCKED, GATE_BLOCKED},
    [DIAGNOSTIC_NO_HEADER] = {"no_header", "The dump's columns are assumed"},
    [DIAGNOSTIC_INVALID_TEXT] = {"invalid_text", "Some bytes are not in the file's encoding"},
    [DIAGNOSTIC_INFERRED_CPUS] = {"inferred_cpus", "The CPU count is inferred"},
    [DIAGNOSTIC_INFERRED_DURATION] = {"inferred_duration", "The duration is inferred"},
    [DIAGNOSTIC_INFERRED_INTERVAL] = {"inferred_interval", "The sampling interval is inferred"},
    [DIAGNOSTIC_PARTIAL_TABLE] = {"partial_table", "A table leaves out rows"},
    [DIAGNOSTIC_WEIGHT_FROM_COUNT] = {"weight_from_count", "A table has Count but no Weight"},
    [DIAGNOSTIC_UNMATCHED_ROWS] = {"unmatched_rows", "Some processes are in one table only"},
    [DIAGNOSTIC_NO_RANGE] = {"no_range", "The tables do not say how much time they cover"},

    [DIAGNOSTIC_NO_CPU_EVENTS] = {"no_cpu_events", "There are no samples and no switches",
                                  LOSS_OF_BOTH},
    [DIAGNOSTIC_NO_SWITCHES] = {"no_switches", "There are no switches, so no CPU Usage"},
    [DIAGNOSTIC_NO_SAMPLES] = {"no_samples", "There are no samples, so no Weight"},
    [DIAGNOSTIC_NO_DPC_ISR] = {"no_dpc_isr", "There is no DPC or ISR time to exclude"},
    [DIAGNOSTIC_NO_INTERRUPTS] = {"no_interrupts", "There are no DPC or ISR records"},
    [DIAGNOSTIC_NO_READY_THREAD] = {"no_ready_thread", "There are no ReadyThread records"},
    [DIAGNOSTIC_SWITCH_BREAKS] = {"switch_breaks", "Some switches are missing", LOSS_OF_SWITCHES},
    [DIAGNOSTIC_COMPACT_SWITCHES_LOST] = {"compact_switches_lost",
                                          "Compact switches may be missing", LOSS_OF_SWITCHES},
    [DIAGNOSTIC_CONTRADICTION] = {"contradiction", "Samples and switches name different threads",
                                  LOSS_OF_BOTH},
    [DIAGNOSTIC_PARTIAL_SWITCHES] = {"partial_switches", "The switches miss much of the range",
                                     .on_cpu_usage = GATE_BLOCKED},
    [DIAGNOSTIC_PARTIAL_SAMPLES] = {"partial_samples", "The samples miss much of the range",
                                    .on_weight = GATE_BLOCKED},
    [DIAGNOSTIC_EDGES] = {"edges", "The two measures cover different spans"},
    [DIAGNOSTIC_FILTERED_SAMPLES] = {"filtered_samples", "Only some processes' samples were kept"},
    [DIAGNOSTIC_SAMPLER_PAUSED] = {"sampler_paused", "No CPU was sampled for a while"},
    [DIAGNOSTIC_INTERVAL_CHANGED] = {"interval_changed", "The sampling interval changes"},
    [DIAGNOSTIC_OVERLONG_DPC] = {"overlong_dpc", "A DPC or ISR holds too many others to count"},
    [DIAGNOSTIC_UNCERTAIN_STATES] = {"uncertain_states", "Compact switches blur thread states"},
    [DIAGNOSTIC_WAITS_LEFT_OUT] = {"waits_left_out", "Waits that overlap a break are left out"},
    [DIAGNOSTIC_DEEP_STACKS] = {"deep_stacks", "Some stacks are cut at the limit of depth"},

    [DIAGNOSTIC_NO_MATCH] = {"no_match", "Part of the selection matches nothing"},
    [DIAGNOSTIC_REPEATED_MARK] = {"repeated_mark", "Several marks have the given text"},
    [DIAGNOSTIC_RANGE_CLIPPED] = {"range_clipped", "The range goes on past the trace's end"},

    [DIAGNOSTIC_SYMBOL_PATH] = {"symbol_path", "Part of the symbol path cannot be used"},
    [DIAGNOSTIC_SYMBOL_CACHE] = {"symbol_cache", "A PDB cannot be kept in the cache"},
    [DIAGNOSTIC_SYMBOL_SERVER] = {"symbol_server", "A symbol server failed"},
    [DIAGNOSTIC_PDB_NAME] = {"pdb_name", "The trace gives a PDB a name that cannot be looked up"},
    [DIAGNOSTIC_PDB_MISMATCH] = {"pdb_mismatch", "A PDB is of another build"},
    [DIAGNOSTIC_PDB_UNUSABLE] = {"pdb_unusable", "A PDB cannot be read"},

    [DIAGNOSTIC_DIFFERENT_HOSTS] = {"different_hosts", "The runs are from different hosts"},
    [DIAGNOSTIC_DIFFERENT_CPUS] = {"different_cpus", "The runs differ in CPU count"},
    [DIAGNOSTIC_DIFFERENT_BUILDS] = {"different_builds", "The runs differ in Windows build"},
    [DIAGNOSTIC_DIFFERENT_INTERVALS] = {"different_intervals", "The runs differ in interval"},
    [DIAGNOSTIC_DIFFERENT_LENGTHS] = {"different_lengths", "The runs differ in length"},
    [DIAGNOSTIC_DIFFERENT_COVERAGE] = {"different_coverage",
                                       "The runs hold different sets of processes"},
    [DIAGNOSTIC_REPEATED_RUNS] = {"repeated_runs", "Two runs seem to be one trace"},
    [DIAGNOSTIC_JUDGED_ON_WEIGHT] = {"judged_on_weight", "Some run has no switches"},

    [DIAGNOSTIC_UNKNOWN_FAULT] = {NULL, NULL, LOSS_OF_BOTH},
};

const char *diagnostic_code(const struct diagnostic *diagnostic)
{
    return diagnostic->unknown_code ? diagnostic->unknown_code
                                    : diagnostic_specs[diagnostic->kind].code;
}

bool diagnostic_is_fault(const struct diagnostic *diagnostic)
{
    return diagnostic_specs[diagnostic->kind].severity == SEVERITY_FAULT;
}

void diagnostics_add(struct diagnostics *diagnostics, enum diagnostic_kind kind, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic *added = array_push(&diagnostics->items);
    *added = (struct diagnostic){kind, text_vformat(format, arguments)};
    va_end(arguments);
}

void diagnostics_add_saved(struct diagnostics *diagnostics, const char *code,
                           enum severity severity, const char *message)
{
    struct diagnostic *added = array_push(&diagnostics->items);
    added->message = text_copy(message);
    for (added->kind = 0; added->kind < DIAGNOSTIC_UNKNOWN_NOTE; added->kind++) {
        const struct diagnostic_spec *spec = &diagnostic_specs[added->kind];
        if (spec->severity == severity && strcmp(spec->code, code) == 0)
            return;
    }
    added->kind = severity == SEVERITY_FAULT ? DIAGNOSTIC_UNKNOWN_FAULT : DIAGNOSTIC_UNKNOWN_NOTE;
    added->unknown_code = text_copy(code);
}

void diagnostics_add_from(struct diagnostics *diagnostics, const char *place,
                          const struct diagnostics *more)
{
    ARRAY_EACH (const struct diagnostic, item, &more->items) {
        char *message = text_format("%s%s%s", place ? place : "", place ? ": " : "", item->message);
        struct diagnostic *added = array_push(&diagnostics->items);
        *added = (struct diagnostic){item->kind, message, text_copy(item->unknown_code)};
    }
}

void diagnostics_add_all(struct diagnostics *diagnostics, const struct diagnostics *more)
{
    diagnostics_add_from(diagnostics, NULL, more);
}

bool diagnostics_have(const struct diagnostics *diagnostics, enum diagnostic_kind kind)
{
    ARRAY_EACH (const struct diagnostic, item, &diagnostics->items) {
        if (item->kind == kind)
            return true;
    }
    return false;
}

bool diagnostics_have_fault(const struct diagnostics *diagnostics)
{
    ARRAY_EACH (const struct diagnostic, item, &diagnostics->items) {
        if (diagnostic_is_fault(item))
            return true;
    }
    return false;
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    ARRAY_EACH (struct diagnostic, item, &diagnostics->items) {
        free(item->message);
        free(item->unknown_code);
    }
    array_free(&diagnostics->items);
}
