#include "cli/range.h"

#include "base/calendar.h"
#include "base/pattern.h"
#include "cli/output/numbers.h"
#include "cli/values.h"

enum {
    LISTED_MARKS = 8
};

struct mark_search {
    const char *wanted;
    int64_t after;
    int64_t time;
    uint64_t matches;
    uint64_t others;
    char *other_names;
};

static void consider_mark(struct mark_search *search, const struct fact *fact)
{
    char *text = text_decode(fact->name);
    if (fact->time > search->after && pattern_equals(search->wanted, text))
        search->time = search->matches++ ? search->time : fact->time;
    else if (search->others++ < LISTED_MARKS)
        text_append(&search->other_names, "%s\"%.60s\" at %s", search->other_names ? ", " : "",
                    text, show_moment(fact->time).text);
    free(text);
}

static bool search_marks(struct trace *trace, struct mark_search *search, struct error *error)
{
    for (enum trace_step step = TRACE_AGAIN; step != TRACE_END;) {
        struct batch batch;
        free(search->other_names);
        *search = (struct mark_search){search->wanted, search->after};
        trace_begin(trace, WANT_FACT(FACT_MARK), ORDER_PER_CPU);
        while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
            for (size_t i = 0; i < batch.fact_count; i++) {
                if (batch.facts[i].kind == FACT_MARK)
                    consider_mark(search, &batch.facts[i]);
            }
        }
        if (step == TRACE_FAILED)
            return false;
    }
    return true;
}

static bool resolve_date(const struct trace *trace, int64_t filetime, bool has_zone, int64_t *time,
                         struct error *error)
{
    int64_t start = trace_info(trace)->start_filetime;
    if (start == 0)
        return error_set(error, ERROR_USAGE,
                         "the trace does not say when it began; give a time "
                         "from its start, such as 1.5s");
    if (has_zone && llabs(filetime - start) < TIME_LIMIT / FILETIME_UNIT) {
        *time = (filetime - start) * FILETIME_UNIT;
        return true;
    }
    char *began = calendar_format(start);
    error_set(error, ERROR_USAGE, "%s; the trace began at %s",
              has_zone ? "that date is outside the trace"
                       : "the date needs a zone, such as Z or +02:00",
              began);
    free(began);
    return false;
}

static bool resolve(struct trace *trace, const char *text, int64_t after, int64_t *time,
                    struct diagnostics *diagnostics, struct error *error)
{
    struct error as_time;
    struct mark_search search = {text, after};
    int64_t filetime;
    bool has_zone;
    if (parse_duration(text, time, &as_time))
        return true;
    bool is_found = search_marks(trace, &search, error);
    if (is_found && search.matches > 0)
        *time = search.time;
    else if (is_found && calendar_parse(text, &filetime, &has_zone))
        is_found = resolve_date(trace, filetime, has_zone, time, error);
    else if (is_found)
        is_found = error_set(error, ERROR_USAGE, "%s, nor a date, nor a mark%s; %s%s%s",
                             as_time.message, after > ALL_TIME.start ? " after --from" : "",
                             search.others ? "the marks are " : "the trace has no marks",
                             search.others ? search.other_names : "",
                             search.others > LISTED_MARKS ? " and more" : "");
    if (search.matches > 1)
        diagnostics_add(diagnostics, DIAGNOSTIC_REPEATED_MARK,
                        "%s match \"%s\"; the first, at %s, is used",
                        show_many(search.matches, "mark").text, text, show_moment(*time).text);
    free(search.other_names);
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

bool range_check(struct span range, int64_t duration, struct diagnostics *diagnostics,
                 struct error *error)
{
    if (range.start >= duration)
        return error_set(error, ERROR_USAGE, "--from is at %s, but the trace ends at %s",
                         show_moment(range.start).text, show_moment(duration).text);
    if (range.end != ALL_TIME.end && range.end > duration)
        diagnostics_add(diagnostics, DIAGNOSTIC_RANGE_CLIPPED,
                        "--to is at %s, but the trace ends at %s, and so does the range",
                        show_moment(range.end).text, show_moment(duration).text);
    return true;
}
