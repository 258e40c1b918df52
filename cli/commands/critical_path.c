#include "analysis/timing/main_thread.h"
#include "analysis/usage/health.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"
#include "cli/timing/path.h"
#include "cli/views/columns.h"
#include "cli/views/completeness.h"
#include "cli/views/header.h"
#include "cli/views/next_command.h"

enum {
    NOTABLE_READY_PERCENT = 5 /* of the path */
};

#define RECORDING_ADVICE "; record with: " RECORD_ALL_XPERF

static const struct {
    const char *key;
    const char *text;
} reasons[] = {
    [CHOSEN_AS_BUSIEST] = {"busiest", "has the most CPU Usage"},
    [CHOSEN_AS_FIRST_LISTED] = {"first_listed", "is the first that the trace lists"},
    [CHOSEN_BY_START_ADDRESS] = {"start_address",
                                 "is the first that starts in the program's own image"},
    [CHOSEN_AS_FIRST_STARTED] = {"first_started", "was started first"},
    [CHOSEN_BY_NAME] = {"name", "is named so"},
};

static void introduce_thread(const struct input *input, const struct thread_choice *choice,
                             struct document *document)
{
    struct table *record = document_table(document, record_create("thread"));
    columns_add_thread_label(record);
    TABLE_COLUMNS(record, {NULL, "chosen_by", COLUMN_TEXT});
    table_hide_from_people(record);
    cells_add_thread_label(record, choice->thread, false);
    TABLE_CELLS(record, cell_text(choice->threads > 1 ? reasons[choice->reason].key : NULL));

    char *label = describe_thread(choice->thread, false);
    document_say(document, "Times in ms. This is the critical path of %s.", label);
    free(label);
    if (input->selection.splits_processes && choice->threads > 1)
        document_say(document, "Of the %s that match, it %s; a TID or --process names another.",
                     show_many(choice->threads, "thread").text, reasons[choice->reason].text);
    else if (!input->selection.splits_processes)
        document_say(document,
                     "It is the likeliest main thread%s, since it %s; --thread names another.",
                     choice->processes > 1 ? " of the busiest process that matches" : "",
                     choice->threads > 1 ? reasons[choice->reason].text : "is the only one");
}

/* Exact enough for --from and --to. */
static char *describe_span(struct span span)
{
    return text_format("%s, from %s s to %s s", show_ms(span_length(span)).text,
                       show_number(to_seconds(span.start), 6).text,
                       show_number(to_seconds(span.end), 6).text);
}

static void mention_if_longer(struct document *document, const struct wait *wait,
                              const struct wait *stall, const char *how_it_differs)
{
    if (span_length(wait->span) <= span_length(stall->span))
        return;
    char *span = describe_span(wait->span);
    document_say(document, "It has a longer stall that %s: %s.", how_it_differs, span);
    free(span);
}

static void introduce_stall(const struct critical_path *path, struct document *document)
{
    char *span = describe_span(path->stall.span);
    document_say(document, "%s: %s. --from and --to choose another range.",
                 wait_is_ended_by_thread(&path->stall)
                     ? "The range is its longest stall that another thread ended"
                     : "No other thread ended any of its waits, so the range is its longest stall",
                 span);
    free(span);
    mention_if_longer(document, &path->longest_stall, &path->stall,
                      path->longest_stall.start == WAIT_UNSEEN ? "began before the trace"
                                                               : "no thread is seen to end");
    mention_if_longer(document, &path->last_wait, &path->stall, "outlasts the trace");
    document_left_out(document, path->scope.machine, path->left_out);
}

/* latency lists a delay only if the run that ends it starts in the range. */
static void suggest_latency(const struct critical_path *path, const struct arguments *arguments,
                            struct document *document)
{
    const struct segment *longest = NULL;
    ARRAY_EACH (const struct segment, segment, &path->longest) {
        if (segment->kind == SEGMENT_READY &&
            range_holds(&path->request.range, segment->span.end) &&
            (!longest || span_length(segment->span) > span_length(longest->span)))
            longest = segment;
    }
    if (!longest ||
        path->times.by_kind[SEGMENT_READY] < path->times.total / 100 * NOTABLE_READY_PERCENT)
        return;
    struct span span = {longest->span.start, (longest->span.end / MILLISECOND + 1) * MILLISECOND};
    struct next_command next = {"latency", NULL, -1, id_number(longest->thread->life.id), span};
    document_say(document, "To see who held the CPU in a ready segment of %s:",
                 show_ms(span_length(longest->span)).text);
    document_command(document, next_command_text(&next, arguments));
}

static struct document *compose(const struct input *input, const struct thread_choice *choice,
                                const struct path_view *view, const struct arguments *arguments)
{
    const struct critical_path *path = view->path;
    struct document *document = path->request.wants_stall
                                    ? input_document_of_part(input, path->stall.span)
                                    : input_document(input);
    introduce_thread(input, choice, document);
    if (path->request.wants_stall)
        introduce_stall(path, document);
    record_add(document_table(document, record_create("")), NULL, "segment_count", COLUMN_COUNT,
               cell_count(critical_path_count(path)));
    path_add_totals(view, document);
    path_add_segments(view, document);
    path_add_functions(view, document);
    suggest_latency(path, arguments, document);
    return document;
}

/* One more pass gives the samples on the path, and the stacks of its longest segments. */
static enum exit_code show_path(struct input *input, const struct thread_choice *choice,
                                struct critical_path *path, const struct arguments *arguments)
{
    struct error error;
    struct path_view view = {
        path,
        input->summary,
        .grouping = is_for_programs(arguments) ? GROUP_NONE : GROUP_UNNAMED,
        .limit = row_limit(arguments, DEFAULT_WORST),
        .stacks = ARRAY_OF(struct asked_stack),
        .routines = ARRAY_OF(struct asked_routine),
        .request = input->request,
    };
    if (input->request->shows_command_lines && option_is(arguments, OPTION_FORMAT, "csv"))
        diagnostics_add(&input->diagnostics, DIAGNOSTIC_NOT_IN_CSV,
                        "CSV has no place for command lines; --format json has them");
    ARRAY_EACH (const struct segment, segment, &path->longest)
        array_append(&view.routines,
                     &(struct asked_routine){segment->routine, segment->wait.ready_at}, 1);
    struct profile_request request = {
        PROFILE_SAMPLES, .with_idle = path_ask_for_stacks(&view), .scope = &path->scope,
        .extras = {critical_path_has_sample, path, &view.stacks, &view.routines}};
    view.profile = input_profile(input, request, &error);
    enum exit_code code =
        view.profile ? deliver(arguments, input->name, compose(input, choice, &view, arguments))
                     : input_fail(input, &error);
    /* It borrows from the path and the view. */
    profile_free(input->profile);
    input->profile = NULL;
    array_free(&view.stacks);
    array_free(&view.routines);
    return code;
}

static bool check_path(const struct critical_path *path, struct error *error)
{
    if (!path->has_ready_records)
        return error_set(
            error, ERROR_UNFIT,
            "the trace has no ReadyThread records, which say who woke a thread" RECORDING_ADVICE);
    if (!path->request.wants_stall || path->stall.thread)
        return true;
    char *label = describe_thread(path->request.thread, false);
    char *why = path->left_out.count > 0
                    ? text_copy("each of its waits overlaps a break in the switch chain")
                : path->last_wait.thread
                    ? text_format("it left the CPU at %s, and the trace ends before it runs again",
                                  show_moment(path->last_wait.span.start).text)
                    : text_copy("none of its waits both begins and ends in the trace");
    error_set(error, ERROR_UNFIT, "%s has no stall to follow: %s; --from 0s shows all its time",
              label, why);
    free(label);
    free(why);
    return false;
}

static enum exit_code find_path(struct input *input, const struct arguments *arguments)
{
    const struct summary *summary = input->summary;
    struct thread_choice choice = input->selection.splits_processes ? choose_busiest_thread(summary)
                                                                    : choose_main_thread(summary);
    if (!summary->usage->has.cpu_usage)
        return input_fail(
            input,
            &(struct error){ERROR_UNFIT, "the trace has no context switches" RECORDING_ADVICE});
    if (!choice.thread)
        return input_fail(
            input,
            &(struct error){
                ERROR_UNFIT,
                "no selected thread is alive in the range, but for Idle, which never waits"});
    struct error error;
    bool has_range = input->coverage.has_range;
    struct path_request request = {
        .thread = choice.thread,
        .range = has_range ? summary->usage->range : WHOLE_TRACE,
        .wants_stall = !has_range,
        .limit = worst_limit(arguments, DEFAULT_WORST),
        .lists_all = is_for_programs(arguments) && row_limit(arguments, 0) == SIZE_MAX,
    };
    struct critical_path *path = critical_path_create(summary->scope.machine, request);
    enum exit_code code =
        input_replay(input, &path->consumer, 1, &error) && check_path(path, &error)
            ? show_path(input, &choice, path, arguments)
            : input_fail(input, &error);
    critical_path_free(path);
    return code;
}

static enum exit_code run(const struct arguments *arguments)
{
    struct error error = {ERROR_USAGE, "a critical path is one thread's: name it with --thread, or "
                                       "its process with --process"};
    if (!option_is_set(arguments, OPTION_THREAD) && !option_is_set(arguments, OPTION_PROCESS) &&
        !option_is_set(arguments, OPTION_COMMAND_LINE))
        return console_fail(NULL, &error);
    return input_run(arguments, NEEDS_CODE, find_path);
}

const struct command critical_path_command = {
    .name = "critical-path",
    .usages = {"critical-path TRACE --process NAME [OPTIONS]",
               "critical-path TRACE --thread TID|NAME [OPTIONS]"},
    .summary = "Show what a thread was waiting for: other threads' work, timers and devices",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(TOP) | TAKES(SHOW_COMMAND_LINES) |
               TAKES(SYMBOLS) | TAKES(INLINES),
    .helps = {[OPTION_TOP] =
                  ("Show N threads and functions, and the N longest segments: 10, and at most "
                   "1,000; with 0, JSON and CSV list every segment, as they do by default")},
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown|html"},
    .refusals = {[OPTION_SORT] = IN_PLACE_OF_SORT},
    .examples = {{"A process's main thread, in its longest stall",
                  "critical-path trace.etl --process game.exe"},
                 {"One thread, over a range",
                  "critical-path trace.etl --thread Main --from 2s --to 3s"},
                 {"Over every span of a phase",
                  "critical-path trace.etl --thread Main --during Frame"}},
    .run = run,
};
