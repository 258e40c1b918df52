#include "analysis/timing/drivers.h"

#include "analysis/timing/worst.h"

enum {
    /* A DPC is logged at its end, and can then join earlier stretches, so the latest stay open. */
    REMEMBERED = 256
};

struct recent_stretches {
    size_t first;
    size_t count;
    struct stretch ring[REMEMBERED];
};

struct routine {
    struct driver *driver;
    struct span valid;
};

void drivers_start(struct drivers *drivers, const struct scope *scope, size_t limit)
{
    *drivers = (struct drivers){
        .scope = *scope,
        .limit = limit,
        .all = MAP_OF(struct driver),
        .worst = ARRAY_OF(struct stretch),
        .sites = site_table_create(scope->machine),
        .routines = MAP_OF(struct routine),
        .cpus = memory_alloc(scope->machine->info.cpus, sizeof(struct recent_stretches)),
    };
}

void drivers_free(struct drivers *drivers)
{
    map_free(&drivers->all);
    map_free(&drivers->routines);
    site_table_free(&drivers->sites);
    array_free(&drivers->worst);
    free(drivers->cpus);
}

static struct driver *driver_of(struct drivers *drivers, const struct interrupt *interrupt)
{
    bool is_tracer = interrupt->encloses_sample && drivers->scope.machine->counts.has_sampling_isr;
    uint64_t key[] = {interrupt->routine, is_tracer};
    struct routine *routine = map_get(&drivers->routines, key, sizeof key);
    if (!span_holds(routine->valid, interrupt->span.end)) {
        routine->valid = ALL_TIME;
        const char *name = is_tracer ? "(the tracer's sampling interrupt)"
                                     : site_find(&drivers->sites, NULL, interrupt->routine, NULL,
                                                 interrupt->span.end, &routine->valid)
                                           ->module;
        routine->driver = map_get(&drivers->all, &name, sizeof name);
        routine->driver->name = name;
        routine->driver->is_tracer = is_tracer;
    }
    return routine->driver;
}

/* Keeps the shares largest first. One that is too small for the list is dropped. */
static void add_share(struct stretch *stretch, struct driver_time new)
{
    struct driver_time *shares = stretch->shares;
    size_t at = 0;
    while (at + 1 < COUNT_OF(stretch->shares) && shares[at].driver &&
           shares[at].driver != new.driver)
        at++;
    if (shares[at].driver == new.driver)
        new.time += shares[at].time;
    if (!new.driver || new.time < shares[at].time)
        return;
    for (; at > 0 && shares[at - 1].time < new.time; at--)
        shares[at] = shares[at - 1];
    shares[at] = new;
}

static struct stretch *stretch_at(struct recent_stretches *recent, size_t index)
{
    return &recent->ring[(recent->first + index) % REMEMBERED];
}

static void close_oldest(struct drivers *drivers, struct recent_stretches *recent)
{
    const struct stretch *oldest = stretch_at(recent, 0);
    if (range_holds(&drivers->scope.range, oldest->span.start))
        worst_offer(&drivers->worst, drivers->limit, oldest);
    recent->first = (recent->first + 1) % REMEMBERED;
    recent->count--;
}

/* Merges into a new stretch the earlier ones that it touches. */
static void merge_earlier(struct recent_stretches *recent, struct stretch *stretch)
{
    for (; recent->count > 0 &&
           stretch_at(recent, recent->count - 1)->span.end + STRETCH_GAP >= stretch->span.start;
         recent->count--) {
        const struct stretch *earlier = stretch_at(recent, recent->count - 1);
        stretch->covered += earlier->covered;
        stretch->span.start = MIN(stretch->span.start, earlier->span.start);
        for (size_t i = 0; i < COUNT_OF(earlier->shares); i++)
            add_share(stretch, earlier->shares[i]);
    }
}

void drivers_add(struct drivers *drivers, const struct interrupt *interrupt)
{
    struct recent_stretches *recent = &drivers->cpus[interrupt->cpu];
    struct driver *driver = driver_of(drivers, interrupt);
    struct span span = interrupt->span;
    int64_t own = interrupt->own_time;
    struct stretch stretch = {span, own, interrupt->cpu, interrupt->interrupted};
    merge_earlier(recent, &stretch);
    add_share(&stretch, (struct driver_time){driver, own});
    if (recent->count == REMEMBERED)
        close_oldest(drivers, recent);
    *stretch_at(recent, recent->count++) = stretch;

    if (range_holds(&drivers->scope.range, span.start)) {
        struct interrupt_totals *totals =
            interrupt->kind == INTERRUPT_ISR ? &driver->isrs : &driver->dpcs;
        totals->count++;
        totals->time = MIN(totals->time + own, INT64_MAX / 4);
        totals->worst = MAX(totals->worst, span_length(span));
    }
}

void drivers_finish(struct drivers *drivers)
{
    for (uint32_t cpu = 0; cpu < drivers->scope.machine->info.cpus; cpu++) {
        while (drivers->cpus[cpu].count > 0)
            close_oldest(drivers, &drivers->cpus[cpu]);
    }
}

struct driver_time drivers_during(const struct drivers *drivers, uint16_t cpu, struct span span)
{
    struct recent_stretches *recent = &drivers->cpus[cpu];
    struct stretch sum = {0};
    for (size_t i = recent->count; i-- > 0 && stretch_at(recent, i)->span.end > span.start;) {
        const struct stretch *stretch = stretch_at(recent, i);
        int64_t overlap = MIN(span_length(span_clip(stretch->span, span)), stretch->covered);
        sum.covered += overlap;
        add_share(&sum, (struct driver_time){stretch->shares[0].driver, overlap});
    }
    return (struct driver_time){sum.covered > 0 ? sum.shares[0].driver : NULL, sum.covered};
}
