#include "analysis/timing/periods.h"

#include "analysis/timing/worst.h"

enum {
    LONGEST_GAPS = 3,
    SKIP_PERIODS = 3,
};

#define SURE_PAUSE SECOND
#define BURSTY_SHARE 0.25 /* of its time in skips */
/* Losses are rounded down to this, so that they have few different values. */
#define LOSS_STEP (10 * MICROSECOND)

void periods_start(struct periods *periods, size_t limit)
{
    *periods = (struct periods){.worst = ARRAY_OF(struct period),
                                .longest_gaps = ARRAY_OF(struct period_gap),
                                .most_delayed = ARRAY_OF(struct period),
                                .after_skips = ARRAY_OF(struct period),
                                .skips = ARRAY_OF(struct period_gap),
                                .limit = limit,
                                .woke_at = {NEVER, NEVER},
                                .resumed_at = NEVER};
}

void periods_free(struct periods *periods)
{
    UT_array *arrays[] = {&periods->worst, &periods->longest_gaps, &periods->most_delayed,
                          &periods->after_skips, &periods->skips};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        array_free(arrays[i]);
    distribution_free(&periods->gaps);
    distribution_free(&periods->works);
    distribution_free(&periods->losses);
}

/*
 * If a clock drives the thread, it is due at that clock's next tick, which either of the last two
 * wake-ups may have missed. If it sleeps for a fixed time, it is due that long after its wait
 * began. The trace does not say which it does, so unless its CPU was held the later time counts.
 */
static int64_t overdue_time(const struct periods *periods, const struct wake_up *wake_up)
{
    struct span wait = wake_up->wait;
    int64_t period = periods->period;
    int64_t due = NEVER;
    if (wake_up->earlier[0] == NEVER || period == 0)
        return 0;
    for (size_t i = 0; i < COUNT_OF(wake_up->earlier) && wake_up->earlier[i] != NEVER; i++) {
        int64_t tick = wait.start + period - (wait.start - wake_up->earlier[i]) % period;
        due = MAX(due, tick);
    }
    if (wait.end - due > 2 * wake_up->held)
        due = MAX(due, wait.start + period - periods->usual_work);
    return span_length((struct span){due, wait.end});
}

static bool ends_skip(const struct periods *periods, const struct wake_up *wake_up)
{
    int64_t overdue = overdue_time(periods, wake_up);
    return overdue > SKIP_PERIODS * periods->period && overdue > 2 * wake_up->held;
}

static bool ends_pause(const struct periods *periods, const struct wake_up *wake_up)
{
    return (periods->has_bursts || span_length(wake_up->wait) >= SURE_PAUSE) &&
           ends_skip(periods, wake_up);
}

static void offer_gap(struct periods *periods, const struct period_gap *gap, bool is_final)
{
    if (!is_final && ends_skip(periods, &gap->wake_up))
        worst_offer(&periods->skips, LONGEST_GAPS, gap);
    else if (!ends_pause(periods, &gap->wake_up))
        worst_offer(&periods->longest_gaps, LONGEST_GAPS, gap);
    else if (span_length(gap->wake_up.wait) > span_length(periods->pause))
        periods->pause = gap->wake_up.wait;
}

static int64_t loss_of(const struct period *period)
{
    return period->ready + period->preempted + period->interrupted;
}

static bool is_later(const void *period, const void *other)
{
    return ((const struct period *)period)->late > ((const struct period *)other)->late;
}

static int64_t delay_of(const struct period *period)
{
    return period->late - period->extra_work;
}

static bool is_more_delayed(const void *period, const void *other)
{
    return delay_of(period) > delay_of(other);
}

static void offer_period(struct periods *periods, struct period *period, bool is_final)
{
    period->late_wake_up =
        ends_pause(periods, &period->wake_up) ? 0 : overdue_time(periods, &period->wake_up);
    period->extra_work = MAX(period->work - periods->usual_work, 0);
    period->extra_loss = MAX(loss_of(period) - periods->usual_loss, 0);
    period->late = period->late_wake_up + period->extra_work + period->extra_loss;
    if (!is_final && period->late_wake_up > 0 && ends_skip(periods, &period->wake_up)) {
        worst_offer_by(&periods->after_skips, periods->limit, period, is_later);
        return;
    }
    worst_offer_by(&periods->worst, periods->limit, period, is_later);
    if (!is_final && delay_of(period) > 0)
        worst_offer_by(&periods->most_delayed, periods->limit, period, is_more_delayed);
}

/* Moves items that begin with a span into a new array, in time order and with none twice. */
static UT_array take_all(UT_array *const *lists, size_t count)
{
    UT_array all = {.icd = lists[0]->icd};
    for (size_t i = 0; i < count; i++) {
        array_append(&all, array_first(lists[i]), array_count(lists[i]));
        array_truncate(lists[i], 0);
    }
    array_sort_distinct(&all, compare_item_starts);
    return all;
}

static int64_t median_of(struct distribution *distribution)
{
    distribution_settle(distribution);
    return distribution->count > 0 ? distribution_percentile(distribution, 50) : 0;
}

/* Takes the medians so far as what is usual, and judges by them all that has been kept. */
static void update_usual(struct periods *periods, bool is_final)
{
    periods->period = median_of(&periods->gaps);
    periods->usual_work = median_of(&periods->works);
    periods->usual_loss = median_of(&periods->losses);
    periods->has_bursts = is_final && periods->period > 0 &&
                          distribution_share_from(
                              &periods->gaps, (SKIP_PERIODS + 1) * periods->period) >= BURSTY_SHARE;

    UT_array kept =
        take_all((UT_array *[]){&periods->worst, &periods->most_delayed, &periods->after_skips}, 3);
    ARRAY_EACH (struct period, period, &kept)
        offer_period(periods, period, is_final);
    array_free(&kept);
    kept = take_all((UT_array *[]){&periods->longest_gaps, &periods->skips}, 2);
    ARRAY_EACH (const struct period_gap, gap, &kept)
        offer_gap(periods, gap, is_final);
    array_free(&kept);
}

/*
 * The medians are taken again whenever a count has doubled. The two counts mostly double together,
 * and once they are large, one update serves both.
 */
static void add_duration(struct periods *periods, struct distribution *distribution,
                         int64_t duration)
{
    distribution_add(distribution, duration);
    uint64_t count = distribution->count;
    if ((count & (count - 1)) != 0 || (count > FEWEST_PERIODS && count == periods->updated_at))
        return;
    periods->updated_at = count;
    update_usual(periods, false);
}

static bool is_all_seen(const struct scope *scope, struct span span)
{
    return range_overlap(&scope->range, span) == span_length(span) &&
           !breaks_overlap(&scope->machine->breaks, span);
}

static struct wake_up add_wake_up(struct periods *periods, const struct scope *scope,
                                  const struct wait *wait, int64_t held)
{
    int64_t time = wait->has_ready_delay ? wait->ready_at : wait->span.end;
    struct span since_wake_up = {periods->woke_at[0], wait->span.end};
    if (wait->start != WAIT_BLOCKED || breaks_overlap(&scope->machine->breaks, since_wake_up))
        periods->woke_at[0] = periods->woke_at[1] = NEVER;
    struct period_gap gap = {
        {periods->resumed_at, wait->span.end},
        {{periods->woke_at[0], periods->woke_at[1]}, {wait->span.start, time}, held}};
    if (periods->woke_at[0] != NEVER && gap.span.start != NEVER &&
        range_holds(&scope->range, gap.span.end) && is_all_seen(scope, gap.span)) {
        add_duration(periods, &periods->gaps, time - periods->woke_at[0]);
        offer_gap(periods, &gap, false);
    }
    periods->woke_at[1] = periods->woke_at[0];
    periods->woke_at[0] = time;
    periods->resumed_at = wait->start == WAIT_BLOCKED ? wait->span.end : NEVER;
    return gap.wake_up;
}

void periods_add_wait(struct periods *periods, const struct scope *scope, const struct wait *wait,
                      const struct wait_holders *holders)
{
    if (wait->start == WAIT_PREEMPTED) {
        periods->open.preempted += span_length(wait->span);
        holders_add_all(&periods->open.holders, &holders->in_delay, INT64_MAX);
        return;
    }
    /* A new thread's first work is to set itself up. */
    periods->is_open = wait->start == WAIT_BLOCKED || wait->thread->alive.start == ALL_TIME.start;
    if (!periods->is_open)
        return;
    struct wake_up wake_up = add_wake_up(periods, scope, wait, holders->before_wake_up.time);
    periods->open = (struct period){.ready = wait->span.end - wake_up.wait.end,
                                    .span.start = wake_up.wait.end,
                                    .has_ready = wait->has_ready_delay,
                                    .holders = holders->in_delay,
                                    .wake_up = wake_up,
                                    .wake_up_holder = holders->before_wake_up.largest[0],
                                    .waker = wait_is_ended_by_thread(wait) ? wait->waker : NULL};
}

void periods_add_run(struct periods *periods, const struct scope *scope, const struct run *run,
                     const struct holders *interrupts)
{
    struct period *open = &periods->open;
    if (!periods->is_open)
        return;
    open->work += span_length(run->span) - interrupts->time;
    open->interrupted += interrupts->time;
    holders_add_all(&open->holders, interrupts, INT64_MAX);
    if (!run->ends_in_wait)
        return;
    periods->is_open = false;
    open->span.end = run->span.end;
    if (!is_all_seen(scope, open->span) || loss_of(open) + open->work != span_length(open->span))
        return;
    distribution_add(&periods->losses, loss_of(open) / LOSS_STEP * LOSS_STEP);
    add_duration(periods, &periods->works, open->work);
    offer_period(periods, open, false);
}

static void find_cause(struct period *period)
{
    struct holder *before = &period->wake_up_holder;
    before->time = MIN(before->time, period->late_wake_up);
    if (before->time > 0)
        holders_add(&period->holders, before, before->time);
    int64_t named = 0;
    for (size_t i = 0; i < COUNT_OF(period->holders.largest); i++)
        named += period->holders.largest[i].time;
    named = MIN(named, period->extra_loss + before->time);
    int64_t times[LATE_BY_DELAY + 1] = {
        [LATE_BY_OWN_WORK] = period->extra_work,
        [LATE_BY_WAKE_UP] = period->late_wake_up - before->time,
        [LATE_BY_DELAY] = period->extra_loss + before->time - named,
    };
    times[period->holders.largest[0].routine ? LATE_BY_DRIVER : LATE_BY_THREAD] = named;
    for (enum lateness_cause cause = 0; cause <= LATE_BY_DELAY; cause++) {
        if (times[cause] > times[period->cause])
            period->cause = cause;
    }
}

/* Whether three in four of the gaps are within a fifth of the median. */
static bool is_periodic(const struct periods *periods)
{
    int64_t margin = periods->period / 5;
    struct span near = {periods->period - margin, periods->period + margin};
    return periods->gaps.count >= FEWEST_PERIODS &&
           distribution_count_within(&periods->gaps, near) * 4 >= periods->gaps.count * 3;
}

void periods_finish(struct periods *periods, const struct scope *scope, const struct thread *thread)
{
    update_usual(periods, true);
    array_free(&periods->most_delayed);
    array_free(&periods->after_skips);
    if (!is_periodic(periods)) {
        periods->period = 0;
        array_free(&periods->worst);
    }
    ARRAY_EACH (struct period, period, &periods->worst)
        find_cause(period);
    struct span open = {periods->open.span.start, machine_events(scope->machine).end};
    if (periods->is_open && periods->works.count > 0 && thread->alive.end == ALL_TIME.end &&
        range_holds(&scope->range, open.start) && span_length(open) > 2 * periods->period &&
        !breaks_overlap(&scope->machine->breaks, open))
        periods->unfinished = open;
}
