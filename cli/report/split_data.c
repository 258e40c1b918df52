/* The breakdown as a chart's data, within a fixed size. cli/page/figures.js reads it. */
#include "cli/output/numbers.h"
#include "cli/page/chart_data.h"
#include "cli/page/flame_graph.h"
#include "cli/page/links.h"
#include "cli/report/page.h"
#include "cli/views/next_command.h"

#include <inttypes.h>

const struct breakdown_limits page_limits = {
    .sums = {[SPLIT_BY_THREAD] = 140000, [SPLIT_BY_STACK] = 140000, [SPLIT_BY_FUNCTION] = 80000},
    .fewest_buckets = 200,
    .frames = 100000};

/* With the tables, these keep any page under 10 MB. */
static const size_t most_bytes[] = {
    [SPLIT_BY_THREAD] = 2700000, [SPLIT_BY_STACK] = 2700000, [SPLIT_BY_FUNCTION] = 1500000};

struct split_writer {
    const struct report *report;
    const struct breakdown *breakdown;
    struct merging merging;
    struct json_writer *json;
    /* By part: its place in the chart's list, which leaves out those that no sum needs. */
    uint32_t *owners;
    uint32_t *functions;
    struct flame_frames frames;
};

static uint32_t *find_places(const struct split *split)
{
    size_t count = array_count(&split->parts);
    uint32_t *places = memory_alloc(count, sizeof *places);
    ARRAY_EACH (const struct part_sum, sum, &split->sums) {
        for (uint32_t at = sum->part; at != 0 && !places[at]; at = split_part(split, at)->parent)
            places[at] = 1;
    }
    for (uint32_t at = 1, last = 0; at < count; at++)
        places[at] = places[at] ? ++last : 0;
    return places;
}

/* A command needs a range to tell the lifetimes of a reused ID apart. */
static void write_lifetime(struct json_writer *json, const struct lifetime *life)
{
    chart_text(json, "id", link_id(life).text);
    if (life->span.start != ALL_TIME.start)
        chart_integer(json, "from", life->span.start);
    if (life->span.end != ALL_TIME.end)
        chart_integer(json, "to", life->span.end);
}

static void write_process(struct json_writer *json, const struct selection *selection,
                          const struct process *process)
{
    const char *role = selection_role(selection, process);
    bool is_service = role && selection_splits_services(selection, process);
    char *pattern = text_format("%" PRIu32 "%s%s", process->life.id, is_service ? ":" : "",
                                is_service ? role : "");
    chart_taking(json, "name", process_label_as(process, role));
    write_lifetime(json, &process->life);
    if (process->life.id != ID_UNKNOWN)
        chart_taking(json, "option", next_command_process(pattern));
    free(pattern);
}

static void write_owner(const struct split_writer *writer, const struct part *part)
{
    struct json_writer *json = writer->json;
    const struct summary *summary = writer->report->summary;
    if (part->peak < writer->breakdown->least_owner_peak)
        chart_flag(json, "lacksCode", true);
    if (part->kind == PART_PROGRAM) {
        const struct process *first = part->program->first;
        chart_taking(json, "name", program_label(first->name, part->program->active_count));
        chart_whole_text(json, "id", first->name);
        chart_taking(json, "option", next_command_process(first->name));
        chart_flag(json, "isMerged", merged_program(&writer->merging, first) != NULL);
        chart_flag(json, "isIdle", process_is_idle(first));
    } else if (part->kind == PART_PROCESS) {
        write_process(json, summary->scope.selection, part->process);
    } else {
        struct row row = row_of_thread(summary, part->thread);
        chart_taking(json, "name", report_row_label_in_full(writer->report, &row));
        write_lifetime(json, &part->thread->life);
    }
}

/* cli/page/figures.js knows these three layouts. */
static void write_sum(struct split_writer *writer, enum split_kind kind, const struct part_sum *sum)
{
    struct json_writer *json = writer->json;
    if (kind == SPLIT_BY_THREAD) {
        chart_integer(json, NULL, writer->owners[sum->part]);
        chart_integer(json, NULL, sum->samples);
        chart_integer(json, NULL, sum->weight);
        chart_integer(json, NULL, sum->cpu_usage);
    } else if (kind == SPLIT_BY_FUNCTION) {
        chart_integer(json, NULL, writer->owners[sum->owner]);
        chart_integer(json, NULL, writer->functions[sum->part]);
        chart_integer(json, NULL, sum->samples);
        chart_integer(json, NULL, sum->weight);
    } else {
        chart_integer(json, NULL, writer->owners[sum->owner]);
        chart_integer(json, NULL, flame_frames_add(&writer->frames, sum->part, sum->is_folded));
        chart_integer(json, NULL, sum->weight);
    }
}

/* One flat array for each bucket. */
static void write_sums(struct split_writer *writer, const char *key, enum split_kind kind)
{
    const UT_array *sums = &writer->breakdown->splits[kind].sums;
    const struct part_sum *sum = array_first(sums);
    json_open(writer->json, key, "[");
    for (size_t bucket = 0; bucket < breakdown_bucket_count(writer->breakdown); bucket++) {
        json_open(writer->json, NULL, "[");
        for (; sum != array_end(sums) && sum->bucket == bucket; sum++)
            write_sum(writer, kind, sum);
        json_close(writer->json, "]");
    }
    json_close(writer->json, "]");
}

static void write_parts(const struct split_writer *writer, const char *key, enum split_kind kind,
                        const uint32_t *places)
{
    const struct split *split = &writer->breakdown->splits[kind];
    json_open(writer->json, key, "[");
    for (uint32_t at = 1; at < array_count(&split->parts); at++) {
        const struct part *part = split_part(split, at);
        if (!places[at])
            continue;
        json_open(writer->json, NULL, "{");
        chart_integer(writer->json, "parent", places[part->parent]);
        if (kind == SPLIT_BY_THREAD)
            write_owner(writer, part);
        else
            chart_whole_text(writer->json, "name", part->function->name);
        json_close(writer->json, "}");
    }
    json_close(writer->json, "]");
}

static void write_split(struct split_writer *writer, enum split_kind kind)
{
    if (kind == SPLIT_BY_THREAD) {
        write_parts(writer, "owners", kind, writer->owners);
        write_sums(writer, "byThread", kind);
    } else if (kind == SPLIT_BY_FUNCTION) {
        write_parts(writer, "functions", kind, writer->functions);
        write_sums(writer, "byFunction", kind);
    } else {
        write_sums(writer, "byStack", kind);
        flame_frames_write(&writer->frames, writer->json);
    }
}

/* Returns the first split that is too long, or SPLIT_KINDS. */
static enum split_kind write_splits(const struct page *page, struct json_writer *json)
{
    const struct report *report = page->report;
    const struct split *splits = page->breakdown->splits;
    struct split_writer writer = {report,
                                  page->breakdown,
                                  {report->programs, least_merged_from(report->options.arguments)},
                                  json,
                                  find_places(&splits[SPLIT_BY_THREAD]),
                                  find_places(&splits[SPLIT_BY_FUNCTION]),
                                  flame_frames_create(&page->breakdown->top)};
    enum split_kind kind = 0;
    for (; kind < SPLIT_KINDS; kind++) {
        size_t before = array_count(&json->text);
        write_split(&writer, kind);
        if (array_count(&json->text) - before > most_bytes[kind])
            break;
    }
    free(writer.owners);
    free(writer.functions);
    flame_frames_free(&writer.frames);
    return kind;
}

void page_write_splits(const struct page *page, struct json_writer *json)
{
    size_t start = array_count(&json->text);
    for (enum split_kind kind; (kind = write_splits(page, json)) != SPLIT_KINDS;) {
        array_truncate(&json->text, start);
        breakdown_fold(page->breakdown, kind);
    }
}

void page_mention_folding(const struct page *page, struct document *document)
{
    static const char *const parts[] = {[SPLIT_BY_THREAD] = "threads and processes",
                                        [SPLIT_BY_STACK] = "the flame graph's frames",
                                        [SPLIT_BY_FUNCTION] = "functions and modules"};
    char *text = NULL;
    for (enum split_kind kind = 0; kind < SPLIT_KINDS; kind++) {
        int64_t least = page->breakdown->splits[kind].least_peak;
        if (least > 0)
            text_append(&text, "%s%s under %s", text ? "; " : "", parts[kind], show_ms(least).text);
    }
    if (text)
        document_say(document,
                     "To stay small, the page adds together what is small in every step of the "
                     "chart: %s. The totals stay exact. A page of a shorter range, or of one "
                     "process, has more detail.",
                     text);
    free(text);
}
