#include "analysis/timing/drivers.h"

#include "analysis/stacks/code_map.h"
#include "analysis/timing/worst.h"

enum {
    /* A record comes at its span's end, so a stretch can grow for as long as it is remembered. */
    REMEMBERED = 256
};

struct driver_lane {
    bool awaits_enclosure;
    int64_t last_sample;
    size_t first;
    size_t count;
    struct stretch ring[REMEMBERED];
};

struct routine {
    struct driver *driver;
    struct span valid;
};

void drivers_start(struct drivers *drivers, struct summary *summary, size_t limit)
{
    *drivers = (struct drivers){summary,
                                limit,
                                POOL_OF(struct driver),
                                ARRAY_OF(struct stretch),
                                POOL_OF(struct routine),
                                memory_alloc(summary->trace.cpus, sizeof(struct driver_lane))};
}

void drivers_free(struct drivers *drivers)
{
    pool_free(&drivers->all);
    pool_free(&drivers->routines);
    array_free(&drivers->worst);
    free(drivers->lanes);
}

static struct driver *driver_of(struct drivers *drivers, const struct event *event, bool is_tracer)
{
    uint64_t key[] = {event->interrupt.routine, is_tracer};
    struct routine *routine = pool_get(&drivers->routines, key, sizeof key);
    if (!span_holds(routine->valid, event->time)) {
        routine->valid = ALL_TIME;
        const char *name =
            is_tracer ? "(the tracer's sampling interrupt)"
                      : code_map_locate(drivers->summary->code, drivers->summary->roster->idle,
                                        event->interrupt.routine, (struct code_name){0},
                                        event->time, &routine->valid)
                            ->module;
        routine->driver = pool_get(&drivers->all, &name, sizeof name);
        routine->driver->name = name;
        routine->driver->is_tracer = is_tracer;
    }
    return routine->driver;
}

static void add_share(struct stretch *stretch, struct stretch_share new)
{
    struct stretch_share *shares = stretch->shares;
    size_t at = 0;
    while (at + 1 < COUNT_OF(stretch->shares) && shares[at].driver &&
           shares[at].driver != new.driver)
        at++;
    new.time += shares[at].driver == new.driver ? shares[at].time : 0;
    if (!new.driver || new.time < shares[at].time)
        return;
    for (; at > 0 && shares[at - 1].time < new.time; at--)
        shares[at] = shares[at - 1];
    shares[at] = new;
}

static struct stretch *stretch_at(struct driver_lane *lane, size_t index)
{
    return &lane->ring[(lane->first + index) % REMEMBERED];
}

static void forget_oldest(struct drivers *drivers, struct driver_lane *lane)
{
    const struct stretch *oldest = stretch_at(lane, 0);
    if (span_holds(drivers->summary->request.range, oldest->span.start))
        worst_offer(&drivers->worst, drivers->limit, oldest);
    lane->first = (lane->first + 1) % REMEMBERED;
    lane->count--;
}

/* Takes in the stretches that the span touches, and returns how much of it they had covered. */
static int64_t absorb(struct driver_lane *lane, struct stretch *stretch)
{
    struct span span = stretch->span;
    int64_t inside = 0;
    for (; lane->count > 0 &&
           stretch_at(lane, lane->count - 1)->span.end + STRETCH_GAP >= stretch->span.start;
         lane->count--) {
        const struct stretch *earlier = stretch_at(lane, lane->count - 1);
        inside += MIN(span_length(span_clip(earlier->span, span)), earlier->covered);
        stretch->covered += earlier->covered;
        stretch->span.start = MIN(stretch->span.start, earlier->span.start);
        for (size_t i = 0; i < COUNT_OF(earlier->shares); i++)
            add_share(stretch, earlier->shares[i]);
    }
    return inside;
}

void drivers_add(struct drivers *drivers, const struct event *event, const struct thread *running)
{
    const struct summary *summary = drivers->summary;
    struct driver_lane *lane = &drivers->lanes[event->cpu];
    if (event->kind == EVENT_SAMPLE) {
        lane->awaits_enclosure = summary->has.tracer;
        lane->last_sample = event->time;
        return;
    }
    bool is_tracer = lane->awaits_enclosure &&
                     encloses_sample(event, lane->last_sample, summary->trace.resolution);
    struct driver *driver = driver_of(drivers, event, is_tracer);
    struct span span = {event->interrupt.start, event->time};
    struct stretch stretch = {span, 0, event->cpu, running};
    int64_t own = span_length(span) - absorb(lane, &stretch);
    lane->awaits_enclosure = lane->awaits_enclosure && !is_tracer;
    stretch.covered += own;
    add_share(&stretch, (struct stretch_share){driver, own});
    if (lane->count == REMEMBERED)
        forget_oldest(drivers, lane);
    *stretch_at(lane, lane->count++) = stretch;

    if (span_holds(summary->request.range, span.start)) {
        struct interrupt_totals *totals =
            event->interrupt_kind == INTERRUPT_ISR ? &driver->isrs : &driver->dpcs;
        *totals =
            (struct interrupt_totals){totals->count + 1, MIN(totals->time + own, INT64_MAX / 4),
                                      MAX(totals->worst, span_length(span))};
    }
}

void drivers_finish(struct drivers *drivers)
{
    for (uint32_t cpu = 0; cpu < drivers->summary->trace.cpus; cpu++) {
        while (drivers->lanes[cpu].count > 0)
            forget_oldest(drivers, &drivers->lanes[cpu]);
    }
}

struct stretch_share drivers_during(const struct drivers *drivers, uint16_t cpu, struct span span)
{
    struct driver_lane *lane = &drivers->lanes[cpu];
    struct stretch sum = {0};
    for (size_t i = lane->count; i-- > 0 && stretch_at(lane, i)->span.end > span.start;) {
        const struct stretch *stretch = stretch_at(lane, i);
        int64_t overlap = MIN(span_length(span_clip(stretch->span, span)), stretch->covered);
        sum.covered += overlap;
        add_share(&sum, (struct stretch_share){stretch->shares[0].driver, overlap});
    }
    return (struct stretch_share){sum.covered > 0 ? sum.shares[0].driver : NULL, sum.covered};
}
