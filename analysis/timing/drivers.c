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

/* How soon after a stretch the timers and threads that it held up get their turn. */
#define RESUMING_TIME (50 * MICROSECOND)

struct cached_routine {
    struct routine *routine;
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
        .addresses = MAP_OF(struct cached_routine),
        .cpus = memory_alloc(scope->machine->info.cpus, sizeof(struct recent_stretches)),
    };
}

void drivers_free(struct drivers *drivers)
{
    map_free(&drivers->all);
    map_free(&drivers->routines);
    map_free(&drivers->addresses);
    site_table_free(&drivers->sites);
    array_free(&drivers->worst);
    free(drivers->cpus);
}

static struct routine *look_up_routine(struct drivers *drivers, const struct interrupt *interrupt,
                                       bool is_tracer, struct span *valid)
{
    const char *name = is_tracer ? "(the tracer's sampling interrupt)"
                                 : site_find(&drivers->sites, NULL, interrupt->routine, NULL,
                                             interrupt->span.end, valid)
                                       ->module;
    struct driver *driver = map_get(&drivers->all, &name, sizeof name);
    driver->name = name;
    driver->is_tracer = is_tracer;
    uint64_t key[] = {(uintptr_t)driver, interrupt->routine};
    struct routine *routine = map_get(&drivers->routines, key, sizeof key);
    *routine = (struct routine){driver, interrupt->routine, interrupt->span.end};
    return routine;
}

static struct routine *routine_of(struct drivers *drivers, const struct interrupt *interrupt)
{
    bool is_tracer = interrupt_is_sampling_isr(interrupt, drivers->scope.machine);
    uint64_t key[] = {interrupt->routine, is_tracer};
    struct cached_routine *cached = map_get(&drivers->addresses, key, sizeof key);
    if (!span_holds(cached->valid, interrupt->span.end)) {
        cached->valid = ALL_TIME;
        cached->routine = look_up_routine(drivers, interrupt, is_tracer, &cached->valid);
    }
    return cached->routine;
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
        stretch->span.start = MIN(stretch->span.start, earlier->span.start);
        holders_add_all(&stretch->drivers, &earlier->drivers, INT64_MAX);
    }
}

const struct routine *drivers_add(struct drivers *drivers, const struct interrupt *interrupt)
{
    struct recent_stretches *recent = &drivers->cpus[interrupt->cpu];
    const struct routine *routine = routine_of(drivers, interrupt);
    struct driver *driver = routine->driver;
    struct span span = interrupt->span;
    int64_t own = interrupt->own_time;
    struct stretch stretch = {
        span, interrupt->cpu, interrupt->interrupted, {own, {{.routine = routine, .time = own}}}};
    merge_earlier(recent, &stretch);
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
    return routine;
}

void drivers_finish(struct drivers *drivers)
{
    for (uint32_t cpu = 0; cpu < drivers->scope.machine->info.cpus; cpu++) {
        while (drivers->cpus[cpu].count > 0)
            close_oldest(drivers, &drivers->cpus[cpu]);
    }
}

struct holders drivers_during(const struct drivers *drivers, uint16_t cpu, struct span span)
{
    struct recent_stretches *recent = &drivers->cpus[cpu];
    struct holders sum = {0};
    for (size_t i = recent->count; i-- > 0 && stretch_at(recent, i)->span.end > span.start;) {
        const struct stretch *stretch = stretch_at(recent, i);
        int64_t overlap = span_length(span_clip(stretch->span, span));
        if (overlap > 0)
            holders_add_all(&sum, &stretch->drivers, overlap);
    }
    return sum;
}

struct holders drivers_up_to(const struct drivers *drivers, uint16_t cpu, int64_t time)
{
    struct recent_stretches *recent = &drivers->cpus[cpu];
    int64_t start = time;
    for (size_t i = recent->count;
         i-- > 0 && stretch_at(recent, i)->span.end >= time - RESUMING_TIME;)
        start = MIN(start, stretch_at(recent, i)->span.start);
    return drivers_during(drivers, cpu, (struct span){start, time});
}
