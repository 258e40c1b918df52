/* The data behind the report's chart over time. Its times are whole nanoseconds. */
#include "cli/output/numbers.h"
#include "cli/page/chart_data.h"
#include "cli/page/links.h"
#include "cli/report/page.h"
#include "cli/views/next_command.h"

enum {
    MOST_MARKS = 500,
    MOST_PHASES = 6,
    MOST_PHASE_SPANS = 1000,
};

static void write_span(struct json_writer *json, struct span span)
{
    chart_integer(json, "from", span.start);
    chart_integer(json, "to", span.end);
}

static void write_spans(struct json_writer *json, const char *key, const UT_array *spans)
{
    json_open(json, key, "[");
    ARRAY_EACH (const struct span, span, spans) {
        json_open(json, NULL, "{");
        write_span(json, *span);
        json_close(json, "}");
    }
    json_close(json, "]");
}

/* For each bucket, 1 if finding nothing there means that nothing ran. Null without the measure. */
static void write_measure(struct json_writer *json, const char *key,
                          const struct breakdown *breakdown, enum measure measure)
{
    const struct usage *usage = breakdown->timeline->summary->usage;
    if (!(measure == MEASURE_WEIGHT ? usage->has.weight : usage->has.cpu_usage)) {
        json_write_literal(json, key, "null");
        return;
    }
    json_open(json, key, "[");
    for (size_t bucket = 0; bucket < breakdown_bucket_count(breakdown); bucket++)
        chart_integer(json, NULL,
                      usage_knows(usage, measure, breakdown_bucket_span(breakdown, bucket), 0));
    json_close(json, "]");
}

static void write_buckets(struct json_writer *json, const struct breakdown *breakdown)
{
    const struct timeline *timeline = breakdown->timeline;
    write_span(json, timeline->span);
    chart_integer(json, "width", timeline->width * (int64_t)breakdown->stride);
    json_open(json, "lengths", "[");
    for (size_t bucket = 0; bucket < breakdown_bucket_count(breakdown); bucket++)
        chart_integer(json, NULL,
                      range_overlap(&timeline->summary->usage->range,
                                    breakdown_bucket_span(breakdown, bucket)));
    json_close(json, "]");
    json_open(json, "isRecorded", "{");
    write_measure(json, "usage", breakdown, MEASURE_CPU_USAGE);
    write_measure(json, "weight", breakdown, MEASURE_WEIGHT);
    json_close(json, "}");
    json_open(json, "divergences", "[");
    ARRAY_EACH (const struct divergence, divergence, &timeline->divergences) {
        json_open(json, NULL, "{");
        write_span(json, divergence->span);
        json_close(json, "}");
    }
    json_close(json, "]");
}

/* Returns how many there are in the timeline, written or not. */
static size_t write_marks(struct json_writer *json, const struct timeline *timeline)
{
    size_t count = 0;
    json_open(json, "marks", "[");
    ARRAY_EACH (const struct mark, mark, &timeline->summary->scope.machine->marks) {
        if (!span_holds(timeline->span, mark->time) || count++ >= MOST_MARKS)
            continue;
        json_open(json, NULL, "{");
        chart_integer(json, "time", mark->time);
        chart_text(json, "text", mark->text);
        json_close(json, "}");
    }
    json_close(json, "]");
    return count;
}

static void write_phase(struct json_writer *json, const struct phase_summary *phase,
                        const struct timeline *timeline)
{
    UT_array spans = ARRAY_OF(struct span);
    ARRAY_EACH (const struct measured_span, measured, &phase->spans)
        *(struct span *)array_push(&spans) = span_clip(measured->span->span, timeline->span);
    /* Too many to tell apart are joined across the shortest gaps. */
    for (int64_t gap = MAX(timeline->width / 8, 1); array_count(&spans) > MOST_PHASE_SPANS;
         gap *= 2)
        spans_merge(&spans, gap);
    json_open(json, NULL, "{");
    chart_text(json, "name", phase->phase->name);
    chart_integer(json, "count", (int64_t)array_count(&phase->spans));
    write_spans(json, "spans", &spans);
    json_close(json, "}");
    array_free(&spans);
}

/* Returns how many there are, written or not. */
static size_t write_phases(struct json_writer *json, const struct page *page)
{
    size_t count = 0;
    json_open(json, "phases", "[");
    ARRAY_EACH (const struct phase_summary, phase, &page->phases) {
        if (phase->total > 0 && count++ < MOST_PHASES)
            write_phase(json, phase, page->timeline);
    }
    json_close(json, "]");
    return count;
}

static void write_glitches(struct json_writer *json, const struct page *page)
{
    chart_flag(json, "hasMoreGlitches", page->glitches.has_more);
    json_open(json, "glitches", "[");
    ARRAY_EACH (const struct glitch, glitch, &page->glitches.worst) {
        json_open(json, NULL, "{");
        write_span(json, glitch->period->span);
        chart_integer(json, "late", glitch->period->late);
        chart_text(json, "threadId", link_id(&glitch->thread->life).text);
        chart_text(json, "processId", link_id(&glitch->thread->process->life).text);
        chart_taking(json, "thread", describe_thread(glitch->thread, false));
        chart_taking(json, "cause", glitch_describe_cause(&page->periods, glitch));
        json_close(json, "}");
    }
    json_close(json, "]");
}

/* The page completes it with a selection's own options. */
static void write_command(struct json_writer *json, const struct arguments *arguments)
{
    struct next_command next = {"report", option_text(arguments, OPTION_BY), -1, -1,
                                .omits_range = true};
    static const char *const keys[] = {"start", "processes", "threads"};
    char *parts[] = {
        next_command_text(&next, arguments),
        next_command_options(arguments, TAKES(PROCESS) | TAKES(COMMAND_LINE) | TAKES(CHILDREN)),
        next_command_options(arguments, TAKES(THREAD))};
    json_open(json, "command", "{");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        chart_whole_text(json, keys[i], parts[i]);
        free(parts[i]);
    }
    json_close(json, "}");
}

/* How the tables of a selection are to match the report's own. */
static void write_settings(struct json_writer *json, const struct report *report)
{
    static const char *const rows[] = {[ROW_PROCESS] = "process",
                                       [ROW_THREAD] = "thread",
                                       [ROW_PROGRAM] = "program",
                                       [ROW_CPU] = "CPU"};
    static const char *const spots[] = {
        [HOTSPOT_MODULE] = "module", [HOTSPOT_FUNCTION] = "function", [HOTSPOT_LINE] = "line"};
    const struct report_options *options = &report->options;
    const struct scope *scope = &report->summary->scope;
    chart_text(json, "by",
               options->hotspot_kind == HOTSPOT_KINDS ? rows[options->kind]
                                                      : spots[options->hotspot_kind]);
    chart_text(json, "percentOf", percent_of_names[options->percent_of]);
    chart_integer(json, "cpus", scope->machine->info.cpus);
    chart_flag(json, "excludesDpcIsr", report->summary->usage->request.excludes_dpc_isr);
    if (report->input->request->during)
        chart_text(json, "during", report->input->request->during);
    chart_flag(json, "hasRange", report->input->request->from || report->input->request->to);
    write_command(json, options->arguments);
    chart_flag(json, "narrows", scope->selection->narrows);
    chart_taking(json, "selector", selector_describe(&report->input->coverage.selected));
}

void page_chart_timeline(const struct page *page, struct document *document)
{
    struct json_writer json = chart_start();
    write_settings(&json, page->report);
    write_buckets(&json, page->breakdown);
    size_t marks = write_marks(&json, page->timeline);
    size_t phases = write_phases(&json, page);
    write_glitches(&json, page);
    page_write_splits(page, &json);
    chart_finish(&json, document, "CPU use over time", "timeline");
    if (marks > MOST_MARKS)
        document_say(document, "The chart has the first %d of %s.", MOST_MARKS,
                     show_many(marks, "mark").text);
    if (phases > MOST_PHASES)
        document_say(document,
                     "The chart has the %d phases with the most time, of %s; \"etlcmp events\" "
                     "lists all.",
                     MOST_PHASES, show_count(phases).text);
    if (page->threads_not_followed > 0)
        document_say(document,
                     "Glitches were looked for in the %s busiest threads, and not in %s; \"etlcmp "
                     "latency\" covers all.",
                     show_count(MOST_FOLLOWED_THREADS).text,
                     show_many(page->threads_not_followed, "other").text);
    if (page->why_no_phases)
        document_say(document, "The chart has no phases: %s.", page->why_no_phases);
    page_mention_folding(page, document);
}
