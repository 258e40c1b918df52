#include "analysis/accountant.h"

#include "analysis/interrupts.h"
#include "analysis/strays.h"

enum {
    PAUSE_INTERVALS = 100,
    CACHED_THREADS = 4096,
    CACHE_LINE = 64,
    EVENTS_AHEAD = 8,
};

/* Whether the open span is a run shows only at the next switch, so its samples wait here. */
struct cpu {
    int64_t steady_since; /* no sample is missing from this one to the last */
    int64_t last_sample;
    /* That sample, until it is certain that no switch has the same time and so claims it. */
    struct thread *held_thread;
    int64_t held_weight;
    int64_t held_interval;
    int64_t alike_until; /* when add_like_sample() stops being right */
    bool awaits_enclosure;

    struct switch_chain chain;
    struct thread *runner;
    struct sampled_run run;
    int64_t sample_before_run;
    int64_t own_weight;
    uint64_t own_well_inside;
    int64_t tracer_time;
    struct strays strays;

    uint16_t number;
    int64_t first_switch;
    struct interrupt_cover cover;
};

struct accountant {
    struct roster *roster;
    const struct intervals *intervals;
    struct span range;
    int64_t resolution;
    const struct cpu_accounts *by_cpu;
    uint32_t cpu_count;
    struct cpu *cpus;
    struct census census;
    uint64_t routine_lead;
    struct pause_finder pause_finder;
};

struct accountant *accountant_create(const struct trace_info *info, struct roster *roster,
                                     const struct intervals *intervals, struct span range,
                                     const struct cpu_accounts *by_cpu)
{
    struct accountant *accountant = memory_alloc(1, sizeof *accountant);
    accountant->roster = roster;
    accountant->intervals = intervals;
    accountant->range = range;
    accountant->resolution = info->resolution;
    accountant->by_cpu = by_cpu;
    accountant->cpu_count = info->cpus;
    accountant->cpus = memory_alloc(info->cpus, sizeof(struct cpu));
    accountant->census.sampled = NOT_SAMPLED;
    for (uint16_t number = 0; number < info->cpus; number++) {
        struct cpu *cpu = &accountant->cpus[number];
        cpu->number = number;
        cpu->last_sample = NEVER;
        cpu->strays = NO_STRAYS;
    }
    return accountant;
}

void accountant_free(struct accountant *accountant)
{
    if (!accountant)
        return;
    for (uint32_t i = 0; i < accountant->cpu_count; i++)
        array_free(&accountant->cpus[i].strays.items);
    free(accountant->cpus);
    free(accountant);
}

static struct account *account_of(const struct accountant *accountant, const struct cpu *cpu,
                                  struct thread *thread)
{
    if (!accountant->by_cpu)
        return &thread->account;
    bool counts =
        thread->is_selected && (accountant->by_cpu->with_idle || !process_is_idle(thread->process));
    return &accountant->by_cpu->accounts[counts ? cpu->number : accountant->cpu_count];
}

NEVER_INLINE void add_stray(const struct accountant *accountant, struct cpu *cpu,
                            bool is_well_inside)
{
    struct account *account = account_of(accountant, cpu, cpu->held_thread);
    if (!cpu->chain.has_started) {
        account->figures.ledger.terms[TERM_EDGES] += cpu->held_weight;
        return;
    }
    /* Newer builds give each CPU's idle thread an ID of its own, beside 0. */
    bool are_both_idle = cpu->runner && process_is_idle(cpu->runner->process) &&
                         process_is_idle(cpu->held_thread->process);
    strays_add(&cpu->strays,
               (struct stray){account, cpu->held_weight, is_well_inside && !are_both_idle});
}

/* Puts the held sample in the open span, which lasts at least until `until`. */
static inline void place_held_sample(const struct accountant *accountant, struct cpu *cpu,
                                     int64_t until)
{
    int64_t time = cpu->last_sample;
    bool is_well_inside = time - cpu->chain.start > SWITCH_MARGIN && until - time > SWITCH_MARGIN;
    run_cut(&cpu->run, time, accountant->census.sampled.start, cpu->held_interval);
    cpu->run.sample_weight += cpu->held_weight;
    if (cpu->held_thread == cpu->runner) {
        cpu->own_weight += cpu->held_weight;
        cpu->own_well_inside += is_well_inside;
    } else {
        add_stray(accountant, cpu, is_well_inside);
    }
    cpu->held_thread = NULL;
}

static void end_steady_samples(struct accountant *accountant, const struct cpu *cpu)
{
    if (cpu->last_sample != NEVER)
        pauses_add_samples(&accountant->pause_finder, cpu->steady_since, cpu->last_sample);
}

static inline void count_steady_sample(struct census *census, int64_t weight, int64_t interval)
{
    census->steady_samples++;
    census->unsteadiness += MIN(llabs(weight - interval), interval >> 2);
}

/*
 * The short way for the commonest sample: the runner's again, an interval after its held one, with
 * all else as it was. False for any other.
 */
static inline bool add_like_sample(struct accountant *accountant, struct cpu *cpu,
                                   const struct event *event)
{
    int64_t weight = event->time - cpu->last_sample;
    if (event->time >= cpu->alike_until || event->sample.tid != cpu->chain.tid ||
        !is_within_interval(weight, cpu->held_interval))
        return false;
    count_steady_sample(&accountant->census, weight, cpu->held_interval);
    accountant->census.samples++;
    cpu->run.last_cut = cpu->last_sample;
    cpu->run.sample_weight += cpu->held_weight;
    cpu->own_weight += cpu->held_weight;
    cpu->own_well_inside++;
    cpu->held_weight = weight;
    cpu->last_sample = event->time;
    cpu->awaits_enclosure = true;
    cpu->cover.runner->samples++;
    cpu->cover.runner->weight += weight;
    return true;
}

NEVER_INLINE void add_sample(struct accountant *accountant, struct cpu *cpu,
                             const struct event *event)
{
    int64_t time = event->time;
    if (cpu->held_thread)
        place_held_sample(accountant, cpu, ALL_TIME.end);
    int64_t interval = interval_at(accountant->intervals, time);
    int64_t weight = sample_weight(cpu->last_sample, time, interval);
    if (weight == time - cpu->last_sample) {
        count_steady_sample(&accountant->census, weight, interval);
    } else {
        end_steady_samples(accountant, cpu);
        cpu->steady_since = time;
    }
    cpu->last_sample = time;
    cpu->awaits_enclosure = true;
    cpu->alike_until = NEVER;
    accountant->census.samples++;
    if (!span_holds(accountant->range, time))
        return;

    cpu->held_thread = roster_thread(accountant->roster, event->sample.tid, time);
    cpu->held_weight = weight;
    cpu->held_interval = interval;
    struct figures *figures = &account_of(accountant, cpu, cpu->held_thread)->figures;
    figures->samples++;
    figures->weight += weight;
    if (cpu->held_thread == cpu->runner && time - cpu->chain.start > SWITCH_MARGIN &&
        time >= accountant->intervals->latest.time &&
        is_within_interval(time - cpu->run.last_cut, interval))
        cpu->alike_until = MIN(accountant->range.end, cpu->runner->life.tenure.end);
}

/* Books the open span's samples to `term`, other than those of a run's own thread. */
ALWAYS_INLINE void book_samples(struct accountant *accountant, struct cpu *cpu, enum term term)
{
    struct figures *runner =
        cpu->runner ? &account_of(accountant, cpu, cpu->runner)->figures : NULL;
    if (runner && term != TERM_OWNERSHIP)
        runner->ledger.terms[term] += cpu->own_weight;
    if (array_count(&cpu->strays.items) == 0)
        return;
    ARRAY_EACH (const struct stray, stray, &cpu->strays.items) {
        stray->account->figures.ledger.terms[term] += stray->weight;
        if (runner && term == TERM_OWNERSHIP) {
            runner->ledger.terms[term] -= stray->weight;
            runner->contradicted += stray->well_inside;
            stray->account->figures.contradicted += stray->well_inside;
            accountant->census.contradicted_samples += stray->well_inside;
            accountant->census.checked_samples += stray->well_inside;
        }
    }
    array_truncate(&cpu->strays.items, 0);
}

static void book_run(struct accountant *accountant, struct cpu *cpu, const struct event *end)
{
    struct span whole = {cpu->chain.start, end->time};
    struct account *account = account_of(accountant, cpu, cpu->runner);
    int64_t interval = interval_at(accountant->intervals, whole.end);
    bool is_idle = cpu->chain.tid == 0;
    book_samples(accountant, cpu, TERM_OWNERSHIP);
    account->figures.tick_usage += span_length(span_clip(whole, cpu->runner->tick_span));
    cpu->run.span = span_clip(whole, accountant->range);
    if (span_length(cpu->run.span) == 0)
        return;

    account_add_run(account, &cpu->run, accountant->census.sampled, interval);
    account->figures.tracer += cpu->tracer_time;
    if (is_idle)
        return;
    accountant->census.checked_samples += cpu->own_well_inside;
    if (!accountant->by_cpu)
        windows_add(&account->windows, cpu->run.span, MAX(accountant->range.start, 0));
    /* A CPU that sleeps between a locked thread's runs may never be sampled at all. */
    int64_t reference =
        cpu->sample_before_run != NEVER ? cpu->sample_before_run : accountant->census.sampled.start;
    if (reference <= cpu->run.span.start && !accountant->by_cpu)
        phase_add_run(&account->phases,
                      &(struct phased_run){
                          .span = cpu->run.span,
                          .since_sample = cpu->run.span.start - reference,
                          .interval = interval,
                          .ends_in_wait = end->context_switch.old_state == THREAD_WAITING,
                      });
}

NEVER_INLINE void add_switch(struct accountant *accountant, struct cpu *cpu,
                             const struct event *event)
{
    int64_t time = event->time;
    uint32_t new_tid = event->context_switch.new_tid;
    enum span_kind kind = chain_judge(&cpu->chain, event);
    if (cpu->held_thread && cpu->last_sample < time)
        place_held_sample(accountant, cpu, time);
    accountant->census.switches++;
    if (kind == SPAN_RUN) {
        book_run(accountant, cpu, event);
    } else if (kind == SPAN_BREAK) {
        book_samples(accountant, cpu, TERM_LOST);
        accountant->census.breaks++;
        accountant->census.break_time += time - cpu->chain.start;
    } else {
        cpu->first_switch = time;
    }

    chain_follow(&cpu->chain, event);
    cpu->alike_until = NEVER;
    cpu->runner = new_tid == ID_UNKNOWN ? NULL : roster_thread(accountant->roster, new_tid, time);
    cpu->run = (struct sampled_run){.last_cut = MAX(time, accountant->range.start)};
    cpu->sample_before_run = cpu->last_sample;
    cpu->own_weight = cpu->tracer_time = 0;
    cpu->own_well_inside = 0;
    cover_switch(&cpu->cover, time, kind == SPAN_RUN,
                 cpu->runner ? &account_of(accountant, cpu, cpu->runner)->figures : NULL);
}

/* Boyer and Moore's majority vote. */
static inline void vote_for_routine(struct accountant *accountant, uint64_t routine)
{
    if (accountant->routine_lead == 0)
        accountant->census.enclosing_routine = routine;
    if (accountant->census.enclosing_routine == routine)
        accountant->routine_lead++;
    else
        accountant->routine_lead--;
}

static inline void add_interrupt(struct accountant *accountant, struct cpu *cpu,
                                 const struct event *event)
{
    struct span span = {event->interrupt.start, event->time};
    int64_t covered = cpu->chain.has_started ? cover_add(&cpu->cover, span, accountant->range) : 0;
    accountant->census.interrupts++;
    /* The innermost ISR around a sample is the first to end after it. */
    if (cpu->awaits_enclosure && encloses_sample(event, cpu->last_sample, accountant->resolution)) {
        cpu->awaits_enclosure = false;
        cpu->tracer_time += covered;
        accountant->census.enclosed_samples++;
        accountant->census.enclosing_time += MIN(span_length(span), MAX_INTERVAL);
        vote_for_routine(accountant, event->interrupt.routine);
    }
}

static inline const struct thread *likely_runner(struct roster *roster, const struct event *event)
{
    return event->kind == EVENT_SWITCH ? *roster_recent_slot(roster, event->context_switch.new_tid)
                                       : NULL;
}

/*
 * With more threads than the cache holds, a switch is mostly a wait for memory. So this asks for a
 * coming thread, and then for what it points to. Unless it is inlined, gcc drops it as idle code.
 */
ALWAYS_INLINE void warm_cache(struct roster *roster, const struct event *event,
                              const struct event *end)
{
    if (array_count(&roster->threads) <= CACHED_THREADS || end - event <= EVENTS_AHEAD)
        return;
    const struct thread *far = likely_runner(roster, event + EVENTS_AHEAD);
    const struct thread *near = likely_runner(roster, event + EVENTS_AHEAD / 2);
    for (size_t at = 0; far && at < sizeof *far; at += CACHE_LINE)
        __builtin_prefetch((const char *)far + at);
    if (near) {
        __builtin_prefetch(near->account.phases);
        __builtin_prefetch(near->account.windows.times);
        __builtin_prefetch(near->account.late_runs);
    }
}

/* Returns the first event that is another CPU's. */
NEVER_INLINE const struct event *add_events_of_cpu(struct accountant *restrict accountant,
                                                   struct cpu *restrict cpu,
                                                   const struct event *event,
                                                   const struct event *end)
{
    cpu->alike_until = NEVER; /* facts may have come since */
    for (; event != end && event->cpu == cpu->number; event++) {
        if (event->kind == EVENT_SAMPLE) {
            if (!add_like_sample(accountant, cpu, event))
                add_sample(accountant, cpu, event);
        } else if (event->kind == EVENT_INTERRUPT) {
            add_interrupt(accountant, cpu, event);
        } else if (event->kind == EVENT_SWITCH) {
            warm_cache(accountant->roster, event, end);
            add_switch(accountant, cpu, event);
        } else if (event->kind == EVENT_GAP) {
            cpu->chain.is_broken = true;
        }
    }
    return event;
}

void accountant_add(struct accountant *accountant, const struct batch *batch)
{
    accountant->census.sampled = batch->sampled;
    if (batch->event_count == 0)
        return;
    const struct event *end = batch->events + batch->event_count;
    for (const struct event *event = batch->events; event != end;) {
        event = event->cpu < accountant->cpu_count
                    ? add_events_of_cpu(accountant, &accountant->cpus[event->cpu], event, end)
                    : event + 1;
    }
}

struct census accountant_finish(struct accountant *accountant)
{
    struct census *census = &accountant->census;
    census->switched = NOT_SAMPLED;
    census->followed = ALL_TIME;
    for (uint32_t i = 0; i < accountant->cpu_count; i++) {
        struct cpu *cpu = &accountant->cpus[i];
        if (cpu->held_thread)
            place_held_sample(accountant, cpu, ALL_TIME.end);
        end_steady_samples(accountant, cpu);
        book_samples(accountant, cpu, TERM_EDGES);
        census->overlong_interrupts += cpu->cover.too_long;
        if (!cpu->chain.has_started)
            continue;
        struct span switched = {cpu->first_switch, cpu->chain.start};
        census->followed = span_clip(census->followed, switched);
        census->switched.start = MIN(census->switched.start, switched.start);
        census->switched.end = MAX(census->switched.end, switched.end);
    }
    int64_t interval = 0;
    ARRAY_EACH (const struct interval_change, change, &accountant->intervals->changes)
        interval = MAX(interval, change->interval);
    census->pauses =
        pauses_find(&accountant->pause_finder, PAUSE_INTERVALS * interval, accountant->range);
    return *census;
}
