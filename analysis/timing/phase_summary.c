#include "analysis/timing/phase_summary.h"

static int compare_lengths(const void *left, const void *right)
{
    const struct measured_span *a = left;
    const struct measured_span *b = right;
    return a->length != b->length ? COMPARE(b->length, a->length) : COMPARE(a->span, b->span);
}

struct phase_summary phase_summary_create(const struct phase *phase, const struct scope *scope)
{
    struct phase_summary summary = {phase, ARRAY_OF(struct measured_span),
                                    ARRAY_OF(struct measured_span), ARRAY_OF(struct phase_span)};
    ARRAY_EACH (const struct phase_span, span, &phase->spans) {
        if (!phase_span_is_in(span, &scope->range) || !scope_has_origin(scope, span->origin))
            continue;
        if (phase_span_is_paired(span)) {
            struct measured_span measured = {span, range_overlap(&scope->range, span->span)};
            array_append(&summary.spans, &measured, 1);
            summary.total = MIN(summary.total + measured.length, INT64_MAX / 2);
        } else {
            array_append(&summary.unpaired, span, 1);
        }
    }
    array_append(&summary.slowest, array_first(&summary.spans), array_count(&summary.spans));
    array_sort(&summary.slowest, compare_lengths);
    return summary;
}

void phase_summary_free(struct phase_summary *summary)
{
    array_free(&summary->spans);
    array_free(&summary->slowest);
    array_free(&summary->unpaired);
}

static int64_t length_at(const struct phase_summary *summary, size_t place)
{
    return ((const struct measured_span *)array_at(&summary->slowest, place))->length;
}

int64_t phase_summary_median(const struct phase_summary *summary)
{
    size_t count = array_count(&summary->slowest);
    return (length_at(summary, (count - 1) / 2) + length_at(summary, count / 2)) / 2;
}

int64_t phase_summary_longest(const struct phase_summary *summary)
{
    return length_at(summary, 0);
}

static int compare_phases(const void *left, const void *right)
{
    const struct phase_summary *a = left;
    const struct phase_summary *b = right;
    int order = COMPARE(b->total, a->total);
    order = order ? order : strcmp(a->phase->provider, b->phase->provider);
    return order ? order : strcmp(a->phase->name, b->phase->name);
}

UT_array phase_summaries_create(const struct phase_table *table, const struct scope *scope,
                                bool with_absent)
{
    UT_array summaries = ARRAY_OF(struct phase_summary);
    MAP_EACH (const struct phase, phase, &table->phases) {
        struct phase_summary summary = phase_summary_create(phase, scope);
        if (with_absent || array_count(&summary.spans) + array_count(&summary.unpaired) > 0)
            array_append(&summaries, &summary, 1);
        else
            phase_summary_free(&summary);
    }
    array_sort(&summaries, compare_phases);
    return summaries;
}

void phase_summaries_free(UT_array *summaries)
{
    ARRAY_EACH (struct phase_summary, summary, summaries)
        phase_summary_free(summary);
    array_free(summaries);
}
