#include "cli/input/range.h"

#include "analysis/model/marks.h"
#include "base/calendar.h"
#include "cli/options/values.h"
#include "cli/output/numbers.h"

static bool resolve_date(const struct trace *trace, int64_t filetime, bool has_zone, int64_t *time,
                         struct error *error)
{
    int64_t start = trace_info(trace)->start_filetime;
    if (start == 0)
        return error_set(error, ERROR_USAGE,
                         "the trace does not say when it began; give a time "
                         "from its start, such as 1.5s");
    if (has_zone && time_of_date(trace_info(trace), filetime, time))
        return true;
    char *began = calendar_format(start);
    error_set(error, ERROR_USAGE, "%s; the trace began at %s",
              has_zone ? "that date is outside the trace"
                       : "the date needs a zone, such as Z or +02:00",
              began);
    free(began);
    return false;
}

/* `as_time` says why the text is not a time. Returns false. */
static bool refuse(const struct error *as_time, const struct mark_search *search,
                   bool is_after_start, struct error *error)
{
    char *marks = NULL;
    ARRAY_EACH (const struct mark, mark, &search->first_others)
        text_append(&marks, "%s\"%.60s\" at %s", marks ? ", " : "the marks are ", mark->text,
                    show_moment(mark->time).text);
    error_set(error, ERROR_USAGE, "%s, nor a date, nor a mark%s; %s%s", as_time->message,
              is_after_start ? " after --from" : "", marks ? marks : "the trace has no marks",
              search->others > LISTED_MARKS ? " and more" : "");
    free(marks);
    return false;
}

static bool resolve(struct trace *trace, const char *text, int64_t after, int64_t *time,
                    struct diagnostics *diagnostics, struct error *error)
{
    struct error as_time;
    struct mark_search search;
    int64_t filetime;
    bool has_zone;
    if (parse_duration(text, time, &as_time))
        return true;
    bool is_found = marks_search(&search, trace, text, after, error);
    if (is_found && search.matches > 0)
        *time = search.time;
    else if (is_found && calendar_parse(text, &filetime, &has_zone))
        is_found = resolve_date(trace, filetime, has_zone, time, error);
    else if (is_found)
        is_found = refuse(&as_time, &search, after > ALL_TIME.start, error);
    if (search.matches > 1)
        diagnostics_add(diagnostics, DIAGNOSTIC_REPEATED_MARK,
                        "%s match \"%s\"; the first, at %s, is used",
                        show_many(search.matches, "mark").text, text, show_moment(*time).text);
    marks_free(&search.first_others);
    return is_found;
}

bool range_resolve(struct trace *trace, const char *from, const char *to, struct span *range,
                   struct diagnostics *diagnostics, struct error *error)
{
    *range = ALL_TIME;
    if (from && !resolve(trace, from, ALL_TIME.start, &range->start, diagnostics, error))
        return error_locate(error, "--from");
    if (to && !resolve(trace, to, range->start, &range->end, diagnostics, error))
        return error_locate(error, "--to");
    if (range->end <= MAX(range->start, 0))
        return error_set(error, ERROR_USAGE, "the range is empty: it goes from %s to %s",
                         show_moment(MAX(range->start, 0)).text, show_moment(range->end).text);
    return true;
}

bool range_check(struct span range, const struct machine *machine, struct diagnostics *diagnostics,
                 struct error *error)
{
    int64_t duration = machine->info.duration;
    if (range.start >= duration)
        return error_set(error, ERROR_USAGE, "--from is at %s, but the trace ends at %s",
                         show_moment(range.start).text, show_moment(duration).text);
    if (range.end <= machine->info.range_start)
        return error_set(error, ERROR_USAGE, "--to is at %s, but the export begins at %s",
                         show_moment(range.end).text, show_moment(machine->info.range_start).text);
    if (range.end != ALL_TIME.end && range.end > duration)
        diagnostics_add(diagnostics, DIAGNOSTIC_RANGE_CLIPPED,
                        "--to is at %s, but the trace ends at %s, and so does the range",
                        show_moment(range.end).text, show_moment(duration).text);
    else if (range.end != ALL_TIME.end && range.end > machine->recorded.end)
        diagnostics_add(diagnostics, DIAGNOSTIC_RANGE_CLIPPED,
                        "--to is at %s, but the recording was stopped at %s",
                        show_moment(range.end).text, show_moment(machine->recorded.end).text);
    return true;
}
