#include "analysis/model/marks.h"

#include "base/pattern.h"

void marks_free(UT_array *marks)
{
    ARRAY_EACH (struct mark, mark, marks)
        free(mark->text);
    array_free(marks);
}

static void consider(struct mark_search *search, const struct fact *fact, const char *wanted,
                     int64_t after)
{
    char *text = text_decode(fact->name);
    if (fact->time > after && pattern_equals(wanted, text)) {
        if (search->matches++ == 0)
            search->time = fact->time;
    } else if (search->others++ < LISTED_MARKS) {
        array_append(&search->first_others, &(struct mark){fact->time, text_copy(text)}, 1);
    }
    free(text);
}

bool marks_search(struct mark_search *search, struct trace *trace, const char *text, int64_t after,
                  struct error *error)
{
    for (;;) {
        struct batch batch;
        enum trace_step step;
        *search = (struct mark_search){.first_others = ARRAY_OF(struct mark)};
        trace_begin(trace, WANT_FACT(FACT_MARK), ORDER_PER_CPU);
        while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
            for (size_t i = 0; i < batch.fact_count; i++) {
                if (batch.facts[i].kind == FACT_MARK)
                    consider(search, &batch.facts[i], text, after);
            }
        }
        if (step != TRACE_AGAIN)
            return step == TRACE_END;
        marks_free(&search->first_others);
    }
}

bool time_of_date(const struct trace_info *info, int64_t filetime, int64_t *time)
{
    if (llabs(filetime - info->start_filetime) >= TIME_LIMIT / FILETIME_UNIT)
        return false;
    *time = (filetime - info->start_filetime) * FILETIME_UNIT;
    return true;
}
