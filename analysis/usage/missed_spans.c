#include "analysis/usage/missed_spans.h"

/* Such a capture has no events while that process is quiet, so its silence shows nothing. */
static bool has_one_process(const struct usage *usage)
{
    return usage->sampling == SAMPLING_FILTERED && !usage->has.cpu_usage;
}

/* The spans in which a CPU logged nothing at all, where that cannot be put down to sleep. */
static void add_silent_edges(const struct usage *usage, struct span_set *set)
{
    bool is_always_sampled = usage->sampling == SAMPLING_ALWAYS;
    bool is_unclosed = diagnostics_have(&usage->diagnostics, DIAGNOSTIC_NOT_CLOSED);
    bool has_wrapped = diagnostics_have(&usage->diagnostics, DIAGNOSTIC_WRAPPED);
    /* A CPU's last buffers leave no later event to show that they are missing. */
    bool may_lack_end = usage->machine->info.unread_share > 0;
    ARRAY_EACH (const struct cpu_edges, cpu, &usage->machine->cpu_edges) {
        int64_t first = cpu->switched.start == NEVER ? cpu->sampled.start
                                                     : MIN(cpu->sampled.start, cpu->switched.start);
        int64_t last = MAX(cpu->sampled.end, cpu->switched.end);
        if (is_always_sampled)
            span_set_add(set, (struct span){NEVER, first});
        /* A CPU without any event was parked, unless its buffers are the missing ones. */
        if (may_lack_end || (last == NEVER ? has_wrapped : is_always_sampled || is_unclosed))
            span_set_add(set, (struct span){last + usage->sampler.interval, ALL_TIME.end});
    }
}

static void add_missed_by_switches(const struct usage *usage, const struct attribution *attribution,
                                   struct span_set *set)
{
    span_set_add(set, (struct span){NEVER, usage->machine->counts.any_switched.start});
    span_set_add_all(set, &attribution->unswitched);
}

static void add_missed_by_samples(const struct usage *usage, struct span_set *set)
{
    const struct machine *machine = usage->machine;
    struct span sampled = machine->counts.sampled;
    span_set_add_all(set, &machine->breaks.gaps);
    if (has_one_process(usage))
        return;
    span_set_add(set, (struct span){NEVER, sampled.start});
    span_set_add(set, (struct span){sampled.end + usage->sampler.interval, ALL_TIME.end});
    if (usage->sampling != SAMPLING_ALWAYS)
        return;
    span_set_add_all(set, &machine->cpu_pauses);
    ARRAY_EACH (const struct cpu_edges, cpu, &machine->cpu_edges) {
        if (cpu->sampled.end == NEVER)
            continue;
        span_set_add(set, (struct span){NEVER, cpu->sampled.start});
        span_set_add(set, (struct span){cpu->sampled.end + usage->sampler.interval, ALL_TIME.end});
    }
}

void missed_spans_find(struct usage *usage, const struct attribution *attribution)
{
    struct range recorded = usage_recorded(usage);
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        struct span_set all = NO_SPANS;
        add_silent_edges(usage, &all);
        if (measure == MEASURE_CPU_USAGE)
            add_missed_by_switches(usage, attribution, &all);
        else
            add_missed_by_samples(usage, &all);
        if (!(measure == MEASURE_CPU_USAGE ? usage->has.cpu_usage : usage->has.weight))
            span_set_add(&all, ALL_TIME);
        usage->missed[measure] = span_set_within(&all, &recorded);
        usage->complete[measure] = span_set_longest_gap(&usage->missed[measure], &recorded);
        span_set_free(&all);
    }
    usage->seen_length = has_one_process(usage)
                             ? range_overlap(&recorded, usage->machine->counts.sampled)
                             : range_length(&recorded);
    const struct range *asked = &usage->request.range;
    if (asked->bounds.end != ALL_TIME.end)
        usage->unrecorded_length =
            range_overlap(asked, (struct span){recorded.bounds.end, ALL_TIME.end});
}

/* Where the switches are missing too, nothing shows that a pause of the sampler was sleep. */
static void add_unswitched_pauses(const struct usage *usage, struct span_set *set)
{
    struct range unswitched = span_set_range(&usage->missed[MEASURE_CPU_USAGE]);
    ARRAY_EACH (const struct span, pause, &usage->machine->pauses) {
        RANGE_EACH_PART (part, &unswitched, *pause)
            span_set_add(set, part);
    }
}

struct span_set missed_by_all(const struct usage *usage, const struct attribution *attribution)
{
    struct range recorded = usage_recorded(usage);
    struct range unsampled = span_set_range(&usage->missed[MEASURE_WEIGHT]);
    struct span_set both = span_set_within(&usage->missed[MEASURE_CPU_USAGE], &unsampled);
    span_set_add_all(&both, &attribution->unsampled_breaks);
    if (usage->has.ledger)
        add_unswitched_pauses(usage, &both);
    struct span_set in_range = span_set_within(&both, &recorded);
    span_set_free(&both);
    return in_range;
}
