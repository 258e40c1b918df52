#include "cli/views/completeness.h"

#include "cli/output/numbers.h"
#include "etl/symbols/download.h"

#define MICROSOFT_SYMBOL_SERVER "https://msdl.microsoft.com/download/symbols"

static void mention_missing_symbols(struct document *document, const struct profile *profile,
                                    enum grouping grouping)
{
    double all = 0;
    double unnamed = 0;
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        if (selection_omits_idle(profile->scope.selection, stack->thread->process))
            continue;
        all += (double)stack->amount;
        unnamed += stack_leaf(stack)->frame->function->is_named ? 0 : (double)stack->amount;
    }
    if (unnamed <= all / 10)
        return;
    char *text =
        text_format("Code without symbols has %.0f%% of the %s, and is shown %s",
                    100 * unnamed / all, profile->kind == PROFILE_WAITS ? "time" : "Weight",
                    grouping == GROUP_NONE ? "as module!0xOFFSET" : "by module");
    if (machine_is_unmerged(profile->scope.machine))
        text_append(&text, ". Symbols cannot help yet: " NEEDS_MERGING ".");
    else
        text_append(
            &text, ". --symbols finds PDB files, and \"etlcmp info\" lists those that are needed.");
    if (download_is_possible && !profile->has_symbol_server &&
        map_count(&profile->scope.machine->table.code.pdbs) > 0)
        text_append(&text, " For Windows' own, add --symbols \"srv*" MICROSOFT_SYMBOL_SERVER "\".");
    document_say(document, "%s", text);
    free(text);
}

void document_stack_coverage(struct document *document, const struct profile *profile,
                             enum grouping grouping)
{
    const char *noun = profile->kind == PROFILE_WAITS ? "wait" : "sample";
    struct cell whole = cell_percent((double)profile->with_whole_stack, (double)profile->count);
    struct table *record = document_table(document, record_create("stacks"));
    record_add(record, NULL, "count", COLUMN_COUNT, cell_count(profile->count));
    record_add(record, NULL, "with_stack", COLUMN_COUNT, cell_count(profile->with_stack));
    record_add(record, NULL, "with_whole_stack", COLUMN_COUNT,
               cell_count(profile->with_whole_stack));
    record_add(record, NULL, "whole_percent", COLUMN_NUMBER, whole);
    if (profile->with_stack > 0)
        document_say(document, "Of %s, %s have a whole stack, %s part of one, and %s none.",
                     show_many(profile->count, noun).text,
                     show_count(profile->with_whole_stack).text,
                     show_count(profile->with_stack - profile->with_whole_stack).text,
                     show_count(profile->count - profile->with_stack).text);
    else if (profile->count > 0)
        document_say(document,
                     "No %s has a stack; to record them, add to xperf: -stackwalk Profile+CSwitch",
                     noun);
    if (grouping != GROUP_ALL)
        mention_missing_symbols(document, profile, grouping);
}

void note_unknown_waits(const struct summary *summary, bool has_ready_records,
                        struct diagnostics *diagnostics)
{
    if (summary->usage->has.cpu_usage && !has_ready_records)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_NO_READY_THREAD,
            "no ReadyThread records, so a wait lasts until its thread runs, and only ready "
            "delays after preemption are known; add DISPATCHER to xperf's flags");
    if (summary->scope.machine->info.has_unknown_states)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_UNCERTAIN_STATES,
            "the compact switches do not show how this build encodes thread states, so a "
            "preemption counts as a wait; record plain switches (CSWITCH)");
}

void document_left_out(struct document *document, const struct machine *machine,
                       struct left_out left_out)
{
    if (!breaks_exist(&machine->breaks) || !machine->counts.switches)
        return;
    struct table *record = document_table(document, record_create("left_out"));
    record_add(record, NULL, "count", COLUMN_COUNT, cell_count(left_out.count));
    record_add(record, NULL, "total_ms", COLUMN_TIME, cell_integer(left_out.time));
    if (left_out.count == 0)
        return;
    diagnostics_add(
        &document->diagnostics, DIAGNOSTIC_WAITS_LEFT_OUT,
        "waits and delays that overlap a break in the switch chain%s are left out, since "
        "the thread may have run there: %s, of %s in all",
        map_count(&machine->breaks.damaged_spans)
            ? ", or a time for which a CPU's events may be missing,"
            : "",
        show_count(left_out.count).text, show_ms(left_out.time).text);
}

void document_section(struct document *document, const char *title, size_t count, size_t limit,
                      const char *lack)
{
    if (count == 0 && lack)
        document_heading(document, "%s: unknown without %s", title, lack);
    else if (count > limit)
        document_heading(document, "%s (the first %zu of %s; --top shows more)", title, limit,
                         show_count(count).text);
    else
        document_heading(document, "%s%s", title, count ? "" : ": none");
}
