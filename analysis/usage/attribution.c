#include "analysis/usage/attribution.h"

struct foreign_samples {
    size_t account;
    int64_t weight;
    uint64_t well_inside; /* how many of them are not near a switch */
    bool is_idle;
};

ALWAYS_INLINE void start_part(struct sampled_run *part, const struct range *range, int64_t time)
{
    struct span span = range_first_part(range, (struct span){time, ALL_TIME.end});
    /* Field by field: gcc builds a whole struct on the stack, and copying that stalls the CPU. */
    *part = (struct sampled_run){0};
    part->span.start = part->last_cut = span.start < span.end ? span.start : NO_SPAN.start;
    part->span.end = span.start < span.end ? span.end : NO_SPAN.end;
}

void attribution_start(struct attribution *attribution, const struct machine *machine,
                       struct range range, const struct selection *by_cpu)
{
    uint32_t cpus = machine->info.cpus;
    *attribution = (struct attribution){machine,
                                        range,
                                        NOT_SAMPLED,
                                        by_cpu,
                                        ARRAY_OF(struct account),
                                        .unswitched = NO_SPANS,
                                        .unsampled_breaks = NO_SPANS,
                                        .long_interrupts = MAP_OF(struct long_interrupts),
                                        .spans = memory_alloc(cpus, sizeof(struct open_span)),
                                        .cpus = cpus};
    for (uint32_t cpu = 0; cpu < cpus; cpu++) {
        attribution->spans[cpu] = (struct open_span){
            .start = NEVER,
            .earlier_parts = ARRAY_OF(struct sampled_run),
            .foreign = MAP_OF(struct foreign_samples),
            .cpu = (uint16_t)cpu,
        };
        start_part(&attribution->spans[cpu].part, &range, NEVER);
    }
}

void attribution_free(struct attribution *attribution)
{
    for (uint32_t cpu = 0; cpu < attribution->cpus; cpu++) {
        array_free(&attribution->spans[cpu].earlier_parts);
        map_free(&attribution->spans[cpu].foreign);
    }
    ARRAY_EACH (struct account, account, &attribution->accounts)
        account_free(account);
    array_free(&attribution->accounts);
    span_set_free(&attribution->unswitched);
    span_set_free(&attribution->unsampled_breaks);
    map_free(&attribution->long_interrupts);
    free(attribution->spans);
}

static size_t account_index(const struct attribution *attribution, uint16_t cpu,
                            const struct thread *thread)
{
    const struct selection *selection = attribution->by_cpu;
    if (!selection)
        return thread->life.index;
    return selection_counts(selection, thread) ? cpu : attribution->cpus;
}

/* Adding an account can move the others. */
static struct account *account_at(struct attribution *attribution, size_t index)
{
    return array_reach(&attribution->accounts, index);
}

ALWAYS_INLINE struct account *account_of(struct attribution *attribution, uint16_t cpu,
                                         const struct thread *thread)
{
    return account_at(attribution, account_index(attribution, cpu, thread));
}

void attribution_advance_part(const struct attribution *attribution, struct open_span *open,
                              int64_t time)
{
    while (open->part.span.end < time) {
        array_append(&open->earlier_parts, &open->part, 1);
        start_part(&open->part, &attribution->range, open->part.span.end);
    }
}

static int64_t window_origin(const struct attribution *attribution)
{
    return MAX(attribution->range.bounds.start, 0);
}

/* Rarer samples say too little of any one second. */
static bool fills_windows(const struct attribution *attribution, int64_t interval)
{
    return !attribution->by_cpu && interval <= 50 * MILLISECOND;
}

void attribution_add_foreign(struct attribution *attribution, struct open_span *open,
                             bool is_well_inside)
{
    const struct held_sample *held = &open->held;
    size_t account = account_index(attribution, open->cpu, held->thread);
    struct figures *named = &account_at(attribution, account)->figures;
    named->samples++;
    named->weight += held->weight;
    if (open->start == NEVER) {
        /* This is sure to be an edge, and in a trace without switches it is every sample. */
        named->ledger.terms[TERM_EDGES] += held->weight;
        named->ledger.edge_weight += held->weight;
        open->has_busy_edge |= held->thread->life.id != 0;
        if (held->thread->life.id != 0 && fills_windows(attribution, held->interval))
            windows_add(&account_at(attribution, account)->unswitched_windows,
                        (struct span){held->time - held->weight, held->time},
                        window_origin(attribution));
        return;
    }
    /* Newer builds give each CPU's idle thread an ID of its own, beside 0. */
    bool are_both_idle = open->running && process_is_idle(open->running->process) &&
                         process_is_idle(held->thread->process);
    struct foreign_samples *sum = map_get(&open->foreign, &account, sizeof account);
    *sum = (struct foreign_samples){account, sum->weight + held->weight,
                                    sum->well_inside + (is_well_inside && !are_both_idle),
                                    held->thread->life.id == 0};
}

void attribution_add_unusual(struct attribution *attribution, const struct sample *sample)
{
    struct account *account =
        account_at(attribution, account_index(attribution, sample->cpu, sample->thread));
    int64_t delay = sample->time - sample->previous;
    account->figures.dpc_samples += (sample->flags & SAMPLE_IN_DPC) != 0;
    account->figures.isr_samples += (sample->flags & SAMPLE_IN_ISR) != 0;
    if (delay >= PAUSE_INTERVALS * sample->interval)
        return;
    if (is_skip(delay, sample->interval))
        account->skipped += delay - sample->interval;
    else
        account->late += MAX(delay - sample->weight, 0);
}

ALWAYS_INLINE struct account *add_own_samples(struct attribution *attribution,
                                              const struct open_span *open)
{
    struct account *account = account_of(attribution, open->cpu, open->running);
    account->figures.samples += open->own_samples;
    account->figures.weight += open->own_weight;
    return account;
}

static void add_to_term(struct account *account, enum term term, int64_t weight)
{
    account->figures.ledger.terms[term] += weight;
    if (term == TERM_EDGES)
        account->figures.ledger.edge_weight += weight;
}

/* The samples' times are not kept, so only a thread that has most of the span is placed. */
static void spread_over_windows(struct attribution *attribution, const struct open_span *open,
                                size_t account, int64_t weight, int64_t end)
{
    struct span span = {open->start, MIN(end, open->held.time)};
    int64_t length = range_overlap(&attribution->range, span);
    if (weight <= length / 2 || length == 0 || !fills_windows(attribution, open->held.interval))
        return;
    RANGE_EACH_PART (part, &attribution->range, span)
        windows_spread(&account_at(attribution, account)->unswitched_windows, part,
                       window_origin(attribution), MIN(weight, length) * 100 / length);
}

/* The samples in a break or at an edge go in that term of their own threads' ledgers. */
static void add_samples_outside_runs(struct attribution *attribution, struct open_span *open,
                                     enum term term, int64_t end)
{
    struct span span = {open->start, end};
    int64_t weight = open->own_weight;
    bool is_busy = open->has_busy_edge || (weight > 0 && open->running->life.id != 0);
    if (open->running)
        add_to_term(add_own_samples(attribution, open), term, open->own_weight);
    if (open->running && open->running->life.id != 0)
        spread_over_windows(attribution, open, open->running->life.index, weight, end);
    MAP_EACH (const struct foreign_samples, sample, &open->foreign) {
        add_to_term(account_at(attribution, sample->account), term, sample->weight);
        weight += sample->weight;
        is_busy |= !sample->is_idle;
        if (!sample->is_idle)
            spread_over_windows(attribution, open, sample->account, sample->weight, end);
    }
    open->has_busy_edge = false;
    if (term == TERM_EDGES && is_busy)
        span_set_add(&attribution->unswitched, span);
    int64_t margin = 2 * interval_at(&attribution->machine->intervals, end);
    if (term == TERM_LOST &&
        weight + weight / 20 + margin < range_overlap(&attribution->range, span))
        span_set_add(&attribution->unsampled_breaks, span);
}

/* A sample in another thread's run counts for the thread that it names, and against the other. */
static void add_foreign_samples(struct attribution *attribution, const struct open_span *open,
                                struct span run, struct figures *running)
{
    MAP_EACH (const struct foreign_samples, sample, &open->foreign) {
        if (sample->well_inside > 0)
            span_set_add(&attribution->unswitched, run);
        struct figures *named = &account_at(attribution, sample->account)->figures;
        named->ledger.terms[TERM_OWNERSHIP] += sample->weight;
        named->contradicted += sample->well_inside;
        running->ledger.terms[TERM_OWNERSHIP] -= sample->weight;
        running->contradicted += sample->well_inside;
        attribution->agreement.contradicted_samples += sample->well_inside;
        attribution->agreement.checked_samples += sample->well_inside;
    }
}

static void add_part(struct attribution *attribution, const struct open_span *open,
                     const struct run *run, struct account *account)
{
    const struct sampled_run *part = &open->part;
    int64_t interval = interval_at(&attribution->machine->intervals, run->span.end);
    account_add_run(account, part, attribution->sampled, interval);
    if (run->thread->life.id == 0 || attribution->by_cpu)
        return;
    windows_add(&account->windows, part->span, window_origin(attribution));
    /* A CPU that sleeps between a locked thread's runs may never be sampled at all. */
    int64_t reference =
        open->sample_before != NEVER ? open->sample_before : attribution->sampled.start;
    if (reference <= part->span.start)
        phase_add_run(&account->phases,
                      &(struct phased_run){part->span, part->span.start - reference, interval,
                                           run->ends_in_wait});
}

static void add_run(struct attribution *attribution, struct open_span *open, const struct run *run)
{
    struct account *account = add_own_samples(attribution, open);
    add_foreign_samples(attribution, open, run->span, &account->figures);
    account->figures.tick_usage += span_length(span_clip(run->span, run->thread->tick_span));
    account->figures.dpc_isr += open->dpc_isr;
    account->figures.tracer += open->tracer;
    /* Idle's samples are not checked. A branch here would be mispredicted too often. */
    attribution->agreement.checked_samples += open->own_well_inside * (run->thread->life.id != 0);

    if (open->part.span.end < run->span.end)
        attribution_advance_part(attribution, open, run->span.end);
    open->part.span.end = run->span.end;
    for (size_t earlier = array_count(&open->earlier_parts);;) {
        if (open->part.span.start < open->part.span.end)
            add_part(attribution, open, run, account);
        if (earlier == 0)
            return;
        open->part = *(struct sampled_run *)array_at(&open->earlier_parts, --earlier);
    }
}

void attribution_add_span(void *context, const struct cpu_span *span)
{
    struct attribution *attribution = context;
    struct open_span *open = &attribution->spans[span->run.cpu];
    int64_t time = span->run.span.end;
    if (open->held.thread && open->held.time < time) {
        attribution_place_held(attribution, open, time - open->held.time <= SWITCH_MARGIN);
        open->held.thread = NULL;
    }
    if (span->kind == SPAN_RUN)
        add_run(attribution, open, &span->run);
    else
        add_samples_outside_runs(attribution, open,
                                 span->kind == SPAN_BREAK ? TERM_LOST : TERM_EDGES, time);

    open->start = time;
    open->running = span->next;
    open->sample_before = span->last_sample;
    start_part(&open->part, &attribution->range, time);
    open->own_weight = open->dpc_isr = open->tracer = 0;
    open->own_samples = open->own_well_inside = 0;
    array_truncate(&open->earlier_parts, 0);
    if (map_count(&open->foreign) > 0)
        map_free(&open->foreign);
}

void attribution_add_interrupted_run(void *context, const struct run *part)
{
    struct attribution *attribution = context;
    account_of(attribution, part->cpu, part->thread)->figures.dpc_isr +=
        range_overlap(&attribution->range, part->span);
}

static void replay_sample(void *context, const struct sample *sample)
{
    struct attribution *attribution = context;
    attribution_add_sample(attribution, &attribution->spans[sample->cpu], sample);
    attribution_add_unusual(attribution, sample);
}

static void replay_interrupt(void *context, const struct interrupt *interrupt)
{
    struct attribution *attribution = context;
    attribution_add_interrupt(attribution, &attribution->spans[interrupt->cpu], interrupt);
}

struct consumer attribution_consumer(struct attribution *attribution, void (*finish)(void *))
{
    attribution->sampled = attribution->machine->counts.sampled;
    return (struct consumer){attribution,
                             .sample = replay_sample,
                             .span = attribution_add_span,
                             .interrupt = replay_interrupt,
                             .interrupted_run = attribution_add_interrupted_run,
                             .finish = finish};
}

void attribution_finish(struct attribution *attribution)
{
    for (struct open_span *open = attribution->spans; open < attribution->spans + attribution->cpus;
         open++) {
        if (open->held.thread)
            attribution_place_held(attribution, open, false);
        add_samples_outside_runs(attribution, open, TERM_EDGES, ALL_TIME.end);
    }
    span_set_add_all(&attribution->unswitched, &attribution->machine->breaks.all);
    span_set_finish(&attribution->unswitched);
    span_set_finish(&attribution->unsampled_breaks);
    account_at(attribution, attribution->by_cpu ? attribution->cpus
                                                : machine_thread_count(attribution->machine) - 1);
    ARRAY_EACH (struct account, account, &attribution->accounts)
        account_resolve_late_runs(account, attribution->sampled.end);
}
