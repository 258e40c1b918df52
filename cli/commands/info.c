#include "analysis/stacks/flat_profile.h"
#include "analysis/usage/health.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/views/completeness.h"
#include "cli/views/header.h"
#include "cli/views/labels.h"

enum {
    LISTED_INTERVALS = 6,
    SHOWN_MARKS = 40,
    SHOWN_MODULES = 10,
};

static char *describe_intervals(const struct usage *usage)
{
    const struct interval_change *changes = array_first(&usage->machine->intervals.changes);
    size_t count = array_count(&usage->machine->intervals.changes);
    char *text = text_copy(show_length(changes[0].interval).text);
    for (size_t i = 1; i < MIN(count, LISTED_INTERVALS); i++)
        text_append(&text, ", then %s from %s", show_length(changes[i].interval).text,
                    show_moment(changes[i].time).text);
    if (count > LISTED_INTERVALS)
        text_append(&text, ", and %s", show_many(count - LISTED_INTERVALS, "more change").text);
    if (!usage->machine->info.is_interval_recorded)
        text_append(&text, " (the trace does not record it)");
    return text;
}

static void add_system(const struct usage *usage, struct table *record)
{
    const struct trace_info *trace = &usage->machine->info;
    record_add(record, "In the archive", "member", COLUMN_TEXT,
               trace->member ? cell_text(trace->member) : BLANK);
    record_add(record, "Host", NULL, COLUMN_TEXT, cell_text(usage->machine->host));
    record_add(record, "Windows build", NULL, COLUMN_ID,
               cell_if(trace->os_build, cell_count(trace->os_build)));
    record_add(record, "CPUs", NULL, COLUMN_COUNT, cell_count(trace->cpus));
    record_add(record, "CPU speed (MHz)", "cpu_mhz", COLUMN_COUNT,
               cell_if(trace->cpu_mhz, cell_count(trace->cpu_mhz)));
    record_add(record, "CPU model", NULL, COLUMN_TEXT, cell_text(usage->machine->cpu_model));
    record_add(record, "Pointer size", "pointer_size", COLUMN_COUNT,
               cell_if(trace->pointer_size, cell_count(trace->pointer_size)));
    record_add(record, "Start", NULL, COLUMN_TEXT, cell_start_time(trace->start_filetime));
    record_add(record, "Duration (s)", NULL, COLUMN_MOMENT, cell_integer(trace->duration));
    record_add(record, "Stopped at (s)", NULL, COLUMN_MOMENT,
               cell_if(usage->has.unseen, cell_integer(usage->machine->recorded.end)));
    record_add(record, "Clock", "clock", COLUMN_TEXT, cell_text(trace->clock));
    record_add(record, "Clock rate (Hz)", "clock_hz", COLUMN_COUNT,
               cell_if(trace->clock_frequency, cell_count(trace->clock_frequency)));
    record_add(record, "Clock tick (ms)", "tick_ms", COLUMN_FINE_TIME,
               cell_if(trace->tick, cell_integer(trace->tick)));
    record_add(record, "Sampling interval", NULL, COLUMN_TEXT,
               cell_if(usage->has.weight, cell_taking(describe_intervals(usage))));
    record_add(record, "Circular file", "is_circular", COLUMN_FLAG,
               cell_if(trace->reports_mode, cell_integer(trace->is_circular)));
}

static void add_health(const struct input *input, struct table *record)
{
    const struct usage *usage = input->summary->usage;
    const struct trace_info *trace = &usage->machine->info;
    const struct trace_counts *counts = &usage->machine->counts;
    struct span both = machine_fully_recorded(usage->machine);
    bool has_both = usage->has.ledger && span_length(both) > 0;
    struct cell share = cell_percent((double)counts->enclosing_time, usage->capacity);
    record_add(record, "Lost events", NULL, COLUMN_COUNT,
               cell_if(trace->reports_loss, cell_count(trace->events_lost)));
    record_add(record, "Lost buffers", NULL, COLUMN_COUNT,
               cell_if(trace->reports_loss, cell_count(trace->buffers_lost)));
    record_add(record, "Switch breaks", NULL, COLUMN_COUNT,
               cell_if(usage->has.cpu_usage, cell_count(counts->breaks)));
    record_add(record, "Contradicted samples", "contradicted_samples", COLUMN_COUNT,
               cell_if(usage->has.ledger, cell_count(usage->agreement.contradicted_samples)));
    record_add(record, "Both measures sound", NULL, COLUMN_TEXT,
               !has_both ? cell_text("never")
                         : cell_format("from %s to %s%s", show_moment(both.start).text,
                                       show_moment(both.end).text,
                                       diagnostics_have_fault(&input->diagnostics)
                                           ? ", except as the warnings say"
                                           : ""));
    record_add(record, NULL, "sound_span.from_ms", COLUMN_TIME,
               has_both ? cell_integer(both.start) : ABSENT);
    record_add(record, NULL, "sound_span.to_ms", COLUMN_TIME, cell_integer(both.end));
    record_add(record, "Tracer's cost", NULL, COLUMN_TEXT,
               !usage->has.tracer
                   ? cell_text("unknown: the sampling interrupt was not recorded as an ISR")
                   : cell_format("%s in %s sampling interrupts: %.1f%% of the machine",
                                 show_ms(counts->enclosing_time).text,
                                 show_count(counts->enclosed_samples).text, share.real));
    record_add(record, NULL, "tracer.interrupts", COLUMN_COUNT,
               usage->has.tracer ? cell_count(counts->enclosed_samples) : ABSENT);
    record_add(record, NULL, "tracer.total_ms", COLUMN_TIME, cell_integer(counts->enclosing_time));
    record_add(record, NULL, "tracer.percent", COLUMN_NUMBER, share);
}

static void add_missing_symbols(const struct profile *profile, size_t limit,
                                struct document *document)
{
    UT_array binaries = profile_unnamed_binaries(profile);
    size_t shown = MIN(array_count(&binaries), limit);
    document_heading(document, "Sampled modules without symbols: %s%s",
                     shown ? show_count(array_count(&binaries)).text : "none",
                     shown < array_count(&binaries) ? ", of which these are the hottest" : "");
    struct table *table = document_table(document, table_create("modules_without_symbols"));
    TABLE_COLUMNS(table, {"Module", "name", COLUMN_TEXT}, {"Count", "samples", COLUMN_COUNT},
                  {"Key in a symbol store", "store_key", COLUMN_TEXT, .is_never_cut = true});
    for (size_t i = 0; i < shown; i++) {
        const struct binary *binary = array_at(&binaries, i);
        TABLE_CELLS(table, cell_text(binary->name), cell_count(binary->samples),
                    cell_taking(binary->pdb
                                    ? symbol_store_key(binary->pdb->name, &binary->pdb->identity)
                                    : NULL));
    }
    table_hide_if_empty(table);
    if (shown > 0 && machine_is_unmerged(profile->scope.machine))
        document_say(document, "There are no keys, since " NEEDS_MERGING ".");
    array_free(&binaries);
}

static bool has_records(const UT_array *counts, const char *prefix)
{
    ARRAY_EACH (const struct record_count, kind, counts) {
        if (kind->is_decoded && strncmp(kind->name, prefix, strlen(prefix)) == 0)
            return true;
    }
    return false;
}

static void add_analyses(const struct usage *usage, bool is_for_programs, struct document *document)
{
    const UT_array *counts = &usage->machine->record_counts;
    const struct measures *has = &usage->has;
    bool has_wake_ups = has->cpu_usage && has_records(counts, "ReadyThread");
    const struct {
        const char *name;
        bool is_supported;
        const char *flags;
        bool is_for_programs_only; /* the released JSON has it, but later rows say more */
    } analyses[] = {
        {"Weight", has->weight, "PROFILE"},
        {"CPU Usage", has->cpu_usage, "CSWITCH"},
        {"Gap ledger and verdicts", has->ledger, "PROFILE+CSWITCH"},
        {"DPC and ISR time", usage->machine->counts.interrupts > 0, "DPC+INTERRUPT"},
        {"Tick time", usage->busy.has_ticks, "PROC_THREAD"},
        {"Modules and functions",
         has->weight && (has_records(counts, "Image ") || has_records(counts, "I-")),
         "PROFILE+LOADER"},
        {"Stacks", has_records(counts, "Stack"), "-stackwalk Profile+CSwitch", true},
        {"Sample stacks", usage->machine->info.has_sample_stacks, "-stackwalk Profile"},
        {"Wait stacks", usage->machine->info.has_wait_stacks, "-stackwalk CSwitch"},
        {"Ready and wait time", has_wake_ups, "CSWITCH+DISPATCHER"},
        {"Critical paths", has_wake_ups, "CSWITCH+DISPATCHER"},
    };
    bool lacks_any = false;
    document_heading(document, "Analyses");
    struct table *table = document_table(document, table_create("analyses"));
    TABLE_COLUMNS(table, {"Analysis", "name", COLUMN_TEXT},
                  {"Supported", "is_supported", COLUMN_FLAG},
                  {"Needs xperf's", "xperf_flags", COLUMN_TEXT});
    for (size_t i = 0; i < COUNT_OF(analyses); i++) {
        if (analyses[i].is_for_programs_only && !is_for_programs)
            continue;
        TABLE_CELLS(table, cell_text(analyses[i].name), cell_integer(analyses[i].is_supported),
                    cell_text(analyses[i].flags));
        lacks_any = lacks_any || !analyses[i].is_supported;
    }
    struct table *recording = document_table(document, record_create("record_with"));
    record_add(recording, "Record all with", "xperf", COLUMN_TEXT, cell_text(RECORD_ALL_XPERF));
    record_add(recording, "or with", "wpr", COLUMN_TEXT, cell_text(RECORD_ALL_WPR));
    if (!lacks_any)
        table_hide_from_people(recording);
}

static int compare_counts(const void *left, const void *right)
{
    const struct record_count *a = left;
    const struct record_count *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->name, b->name);
}

static void add_records(const struct usage *usage, struct document *document)
{
    const UT_array *unsorted = &usage->machine->record_counts;
    UT_array counts = ARRAY_OF(struct record_count);
    array_append(&counts, array_first(unsorted), array_count(unsorted));
    array_sort(&counts, compare_counts);
    document_heading(document, "Records: %s", show_count(usage->machine->info.records).text);
    struct table *table = document_table(document, table_create("record_counts"));
    TABLE_COLUMNS(table, {"Kind", "kind", COLUMN_TEXT}, {"Count", "count", COLUMN_COUNT},
                  {"Decoded", "is_decoded", COLUMN_FLAG});
    ARRAY_EACH (const struct record_count, kind, &counts)
        TABLE_CELLS(table, cell_text(kind->name), cell_count(kind->count),
                    cell_integer(kind->is_decoded));
    document->csv_table = table;
    array_free(&counts);
}

static void add_timed_lists(const struct usage *usage, size_t limit, struct document *document)
{
    struct table *intervals = document_table(document, table_create("intervals"));
    TABLE_COLUMNS(intervals, {NULL, "from_ms", COLUMN_TIME}, {NULL, "interval_ms", COLUMN_TIME});
    ARRAY_EACH (const struct interval_change, change, &usage->machine->intervals.changes)
        TABLE_CELLS(intervals, cell_integer(MAX(change->time, 0)), cell_integer(change->interval));

    size_t shown = MIN(array_count(&usage->machine->marks), limit);
    uint64_t all = array_count(&usage->machine->marks) + usage->machine->marks_left_out;
    document_heading(document, "Marks: %s%s", all ? show_count(all).text : "none",
                     shown < all ? ", of which these are the first" : "");
    struct table *marks = document_table(document, table_create("marks"));
    TABLE_COLUMNS(marks, {"Time (s)", "time_ms", COLUMN_MOMENT}, {"Text", "text", COLUMN_TEXT});
    for (size_t i = 0; i < shown; i++) {
        const struct mark *mark = array_at(&usage->machine->marks, i);
        TABLE_CELLS(marks, cell_integer(mark->time), cell_text(mark->text));
    }
    table_hide_if_empty(marks);
}

static enum exit_code describe(struct input *input, const struct arguments *arguments)
{
    const struct usage *usage = input->summary->usage;
    struct error error;
    if (!health_has_cpu_events(usage, &error))
        diagnostics_add(&input->diagnostics, DIAGNOSTIC_NO_CPU_EVENTS, "%s", error.message);
    struct profile *profile = input_profile(
        input, (struct profile_request){PROFILE_ADDRESSES, .may_be_empty = true}, &error);
    if (!profile)
        return input_fail(input, &error);
    struct document *document = input_document(input);
    struct table *record = document_table(document, record_create(""));
    add_system(usage, record);
    add_health(input, record);
    add_analyses(usage, is_for_programs(arguments), document);
    if (usage->has.weight)
        add_missing_symbols(profile, row_limit(arguments, SHOWN_MODULES), document);
    add_records(usage, document);
    add_timed_lists(usage, row_limit(arguments, SHOWN_MARKS), document);
    return deliver(arguments, input->name, document);
}

const struct command info_command = {
    .name = "info",
    .usages = {"info TRACE [OPTIONS]"},
    .summary = "Show what a trace holds, and how far it can be trusted",
    .options = ONE_TRACE_OPTIONS | TAKES(TOP) | TAKES(SYMBOLS),
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown"},
    .examples = {{"What is in it", "info trace.etl"},
                 {"Fail if events were lost", "info trace.etl --strict"}},
    .needs = NEEDS_CODE | NEEDS_RECORD_COUNTS | TAKES_ANY_TRACE | REPLAYS_SAMPLES,
    .work = describe,
};
