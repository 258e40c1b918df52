#include "analysis/timing/drivers.h"

#include "analysis/timing/worst.h"

enum {
    /* A DPC is logged at its end, and can then join earlier stretches, so the latest stay open. */
    REMEMBERED = 256,
    CACHED_ROUTINES = 1024,
};

/* Most stretches are a single DPC or ISR, so this is kept far smaller than a struct stretch. */
struct recent_stretch {
    struct span span;
    const struct thread *interrupted;
    const struct routine *only; /* NULL if it has several */
    int64_t own_time;           /* of that one */
};

struct recent_stretches {
    size_t first; /* these two only grow; the ring has the stretches between them */
    size_t end;
    struct recent_stretch ring[REMEMBERED];
    struct holders several[REMEMBERED]; /* of the stretch at the same place in the ring */
};

/* How soon after a stretch the timers and threads that it held up get their turn. */
#define RESUMING_TIME (50 * MICROSECOND)

struct cached_routine {
    uint64_t address;
    bool is_tracer;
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
        .least_worst = limit > 0 ? 0 : INT64_MAX,
        .sites = site_table_create(scope->machine),
        .routines = MAP_OF(struct routine),
        .cached = memory_alloc(CACHED_ROUTINES, sizeof(struct cached_routine)),
        .cpus = memory_alloc(scope->machine->info.cpus, sizeof(struct recent_stretches)),
    };
}

void drivers_free(struct drivers *drivers)
{
    map_free(&drivers->all);
    map_free(&drivers->routines);
    free(drivers->cached);
    site_table_free(&drivers->sites);
    array_free(&drivers->worst);
    free(drivers->cpus);
}

RARELY_CALLED struct routine *look_up_routine(struct drivers *drivers,
                                              const struct interrupt *interrupt, bool is_tracer,
                                              struct span *valid)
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
    if (!routine->driver || interrupt->span.end < routine->time)
        *routine = (struct routine){driver, interrupt->routine, interrupt->span.end};
    return routine;
}

static struct routine *routine_of(struct drivers *drivers, const struct interrupt *interrupt)
{
    bool is_tracer = interrupt_is_sampling_isr(interrupt, drivers->scope.machine);
    uint64_t address = interrupt->routine;
    struct cached_routine *cached =
        &drivers->cached[((address >> 4 ^ address >> 14) + is_tracer) % CACHED_ROUTINES];
    if (cached->address != address || cached->is_tracer != is_tracer ||
        !span_holds(cached->valid, interrupt->span.end)) {
        *cached = (struct cached_routine){address, is_tracer, .valid = ALL_TIME};
        cached->routine = look_up_routine(drivers, interrupt, is_tracer, &cached->valid);
    }
    return cached->routine;
}

static struct recent_stretch *stretch_at(struct recent_stretches *recent, size_t index)
{
    return &recent->ring[index % REMEMBERED];
}

/* Adds up to `most` of a stretch's time. */
static void add_drivers(struct holders *sum, struct recent_stretches *recent, size_t index,
                        int64_t most)
{
    const struct recent_stretch *stretch = stretch_at(recent, index);
    if (stretch->only)
        holders_add(sum, &(struct holder){.routine = stretch->only}, MIN(stretch->own_time, most));
    else
        holders_add_all(sum, &recent->several[index % REMEMBERED], most);
}

/* CPUs' stretches are closed in no fixed order, so ties go by time and then by CPU. */
static bool is_worse(const void *left, const void *right)
{
    const struct stretch *a = left;
    const struct stretch *b = right;
    if (span_length(a->span) != span_length(b->span))
        return span_length(a->span) > span_length(b->span);
    return a->span.start != b->span.start ? a->span.start < b->span.start : a->cpu < b->cpu;
}

RARELY_CALLED void offer_oldest(struct drivers *drivers, struct recent_stretches *recent)
{
    const struct recent_stretch *oldest = stretch_at(recent, recent->first);
    struct stretch stretch = {oldest->span, (uint16_t)(recent - drivers->cpus),
                              oldest->interrupted};
    add_drivers(&stretch.drivers, recent, recent->first, INT64_MAX);
    if (range_holds(&drivers->scope.range, stretch.span.start))
        worst_offer_by(&drivers->worst, drivers->limit, &stretch, is_worse);
    if (array_count(&drivers->worst) == drivers->limit)
        drivers->least_worst =
            span_length(((struct stretch *)array_at(&drivers->worst, drivers->limit - 1))->span);
}

static void close_oldest(struct drivers *drivers, struct recent_stretches *recent)
{
    const struct recent_stretch *oldest = stretch_at(recent, recent->first);
    if (oldest->span.end - oldest->span.start >= drivers->least_worst)
        offer_oldest(drivers, recent);
    recent->first++;
}

static bool touches_latest(struct recent_stretches *recent, int64_t start)
{
    return recent->end > recent->first &&
           stretch_at(recent, recent->end - 1)->span.end + STRETCH_GAP >= start;
}

/* Adds a DPC or an ISR in place of the stretches that it touches. */
NEVER_INLINE void join_latest(struct recent_stretches *recent, const struct interrupt *interrupt,
                              const struct routine *routine)
{
    struct span span = interrupt->span;
    struct holders all = {interrupt->own_time, {{NULL, routine, interrupt->own_time}}};
    for (; touches_latest(recent, span.start); recent->end--) {
        span.start = MIN(span.start, stretch_at(recent, recent->end - 1)->span.start);
        add_drivers(&all, recent, recent->end - 1, INT64_MAX);
    }
    recent->several[recent->end % REMEMBERED] = all;
    *stretch_at(recent, recent->end++) = (struct recent_stretch){span, interrupt->interrupted};
}

const struct routine *drivers_add(struct drivers *drivers, const struct interrupt *interrupt)
{
    struct recent_stretches *recent = &drivers->cpus[interrupt->cpu];
    const struct routine *routine = routine_of(drivers, interrupt);
    struct driver *driver = routine->driver;
    /* Field by field, since copying a struct that was just built stalls the CPU. */
    struct span span = {interrupt->span.start, interrupt->span.end};
    int64_t own = interrupt->own_time;
    if (recent->end - recent->first == REMEMBERED)
        close_oldest(drivers, recent);
    if (touches_latest(recent, span.start))
        join_latest(recent, interrupt, routine);
    else
        *stretch_at(recent, recent->end++) =
            (struct recent_stretch){span, interrupt->interrupted, routine, own};

    if (drivers->limit > 0 && range_holds(&drivers->scope.range, span.start)) {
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
        while (drivers->cpus[cpu].first < drivers->cpus[cpu].end)
            close_oldest(drivers, &drivers->cpus[cpu]);
    }
}

struct holders drivers_during(const struct drivers *drivers, uint16_t cpu, struct span span)
{
    struct recent_stretches *recent = &drivers->cpus[cpu];
    struct holders sum = {0};
    for (size_t i = recent->end;
         i-- > recent->first && stretch_at(recent, i)->span.end > span.start;) {
        int64_t overlap = span_length(span_clip(stretch_at(recent, i)->span, span));
        if (overlap > 0)
            add_drivers(&sum, recent, i, overlap);
    }
    return sum;
}

struct holders drivers_up_to(const struct drivers *drivers, uint16_t cpu, int64_t time)
{
    struct recent_stretches *recent = &drivers->cpus[cpu];
    int64_t start = time;
    for (size_t i = recent->end;
         i-- > recent->first && stretch_at(recent, i)->span.end >= time - RESUMING_TIME;)
        start = MIN(start, stretch_at(recent, i)->span.start);
    return drivers_during(drivers, cpu, (struct span){start, time});
}
