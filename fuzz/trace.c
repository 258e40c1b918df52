/* ETL files, xperf dumps and tracerpt XML, to the report and through one of the other analyses. */
#include "analysis/stacks/tree.h"
#include "analysis/timing/latency.h"
#include "cli/export/export.h"
#include "cli/profiling.h"
#include "cli/report/report.h"
#include "fuzz/target.h"

static const struct arguments plain = {&report_command};

static void write_report(struct subject *subject, bool is_page, FILE *out)
{
    struct report report;
    struct error error;
    if (report_prepare(&report, subject, &plain, 20, &error) &&
        (!is_page || report_prepare_page(&report, subject, &error))) {
        struct document *document = subject_document(subject);
        report_add_table(&report, document);
        report_add_reasons(&report, document);
        if (is_page)
            report_add_charts(&report, document);
        else
            report_add_saved_form(&report, document);
        (is_page ? render_html : render_json)(document, out);
        render_text(document, out);
        document_free(document);
    }
    report_free(&report);
}

static void count_and_time(struct subject *subject)
{
    struct error error;
    struct latency latency;
    UT_array counts = ARRAY_OF(struct record_count);
    trace_count_records(subject->trace, &counts);
    array_free(&counts);
    free(summary_by_cpu(subject->summary, subject->trace, true, &error));
    latency_measure(&latency, subject->summary, subject->trace, 3, &error);
    ARRAY_EACH (const struct thread_timing, timing, &latency.threads)
        timing_period(timing);
    latency_free(&latency);
}

static void grow_tree(struct subject *subject, enum profile_kind kind)
{
    struct error error;
    if (subject_profile(subject, &plain, kind, false, &error))
        tree_free(tree_create(subject->profile, false));
}

enum turn {
    TURN_PAGE,
    TURN_COUNTS,
    TURN_SAMPLES,
    TURN_WAITS,
    TURN_EXPORTS,
    TURNS = TURN_EXPORTS + 3
};

static void analyse(struct subject *subject, enum turn turn)
{
    static exporter *const exporters[] = {export_folded, export_perfetto, export_xperf};
    struct error error;
    char *text;
    size_t size;
    FILE *out = memory_check(open_memstream(&text, &size));
    write_report(subject, turn == TURN_PAGE, out);
    if (turn == TURN_COUNTS)
        count_and_time(subject);
    else if (turn == TURN_SAMPLES || turn == TURN_WAITS)
        grow_tree(subject, turn == TURN_WAITS ? PROFILE_WAITS : PROFILE_SAMPLES);
    else if (turn >= TURN_EXPORTS)
        exporters[turn - TURN_EXPORTS](subject, &plain, out, &error);
    fclose(out);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    enum turn turn = size % TURNS;
    struct source *source = source_from_memory((struct bytes){data, size});
    struct subject subject = {text_copy("input"),
                              trace_open_source(source, &(struct trace_options){0}, &error)};
    struct summary_request request = {ALL_TIME, .keeps_code = true,
                                      .counts_records = turn == TURN_COUNTS};
    if (subject.trace)
        subject.summary = summary_create(subject.trace, &request, &error);
    if (subject.summary && subject_select(&subject, &error))
        analyse(&subject, turn);
    subject_close(&subject);
    source_close(source);
    return 0;
}
