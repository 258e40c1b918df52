#include "cli/export/export.h"

void export_note_unknown_waits(const struct summary *summary, bool has_wakes,
                               struct diagnostics *diagnostics)
{
    if (summary->usage->has.cpu_usage && !has_wakes)
        diagnostics_add(diagnostics, DIAGNOSTIC_NO_READY_THREAD,
                        "no ReadyThread records, so the export has no wake-ups, and a wait lasts "
                        "until its thread runs; add DISPATCHER to xperf's flags");
    if (summary->scope.machine->info.has_unknown_states)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNCERTAIN_STATES,
                        "the compact switches do not show thread states, so the export has "
                        "preemptions as waits; record plain switches (CSWITCH)");
}
