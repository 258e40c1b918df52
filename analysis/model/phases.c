#include "analysis/model/phases.h"

#define NO_PARTNER UINT32_MAX

struct phase_event {
    int64_t time;
    uint8_t activity[GUID_SIZE];
    uint32_t pid;
    uint32_t tid;
    uint32_t number;  /* in time order */
    uint32_t partner; /* the number of its Start or its Stop */
    bool has_activity;
    bool is_start;
};

static struct phase *phase_of(struct phase_table *table, const struct event_name *name)
{
    struct phase **known = array_reach(&table->by_name, name->index);
    if (*known)
        return *known;
    char *key = text_format("%s\n%s", name->provider, name->phase);
    struct phase *phase = map_get_text(&table->phases, key);
    free(key);
    if (!phase->name)
        *phase = (struct phase){name->provider, name->phase, ARRAY_OF(struct phase_event),
                                ARRAY_OF(struct phase_span)};
    return *known = phase;
}

void phase_table_add(struct phase_table *table, const struct named_event *event)
{
    const struct provider_event *record = event->record;
    if (!event->type->name->phase)
        return;
    struct phase *phase = phase_of(table, event->type->name);
    if (++table->event_count > MAX_PHASE_EVENTS)
        return;
    struct phase_event added = {
        .time = event->origin.time,
        .pid = record->pid,
        .tid = record->tid,
        .number = (uint32_t)array_count(&phase->events),
        .has_activity = event_has_activity(record),
        .is_start = record->opcode == OPCODE_START,
    };
    memcpy(added.activity, record->activity, GUID_SIZE);
    array_append(&phase->events, &added, 1);
}

/* Events can pair only within a group: one activity or, without one, one process. */
static int compare_groups(const struct phase_event *a, const struct phase_event *b)
{
    int order = memcmp(a->activity, b->activity, GUID_SIZE);
    return order || a->has_activity ? order : COMPARE(a->pid, b->pid);
}

static int compare_by_time(const void *left, const void *right)
{
    const struct phase_event *a = left;
    const struct phase_event *b = right;
    int order = compare_groups(a, b);
    return order ? order : COMPARE(a->number, b->number);
}

static int compare_by_thread(const void *left, const void *right)
{
    const struct phase_event *a = left;
    const struct phase_event *b = right;
    return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->number, b->number);
}

struct group {
    struct phase_event *events;
    size_t count;
};

/*
 * Gives each Stop that has no partner the latest such Start before it, so that spans nest. Returns
 * how many pairs it makes.
 */
static size_t pair_nested(struct group group, bool within_threads)
{
    UT_array open = ARRAY_OF(struct phase_event *);
    size_t pairs = 0;
    qsort(group.events, group.count, sizeof *group.events,
          within_threads ? compare_by_thread : compare_by_time);
    for (struct phase_event *event = group.events; event < group.events + group.count; event++) {
        if (within_threads && event > group.events && event->tid != event[-1].tid)
            array_truncate(&open, 0);
        size_t depth = array_count(&open);
        if (event->partner != NO_PARTNER)
            continue;
        if (event->is_start) {
            array_append(&open, &event, 1);
        } else if (depth > 0) {
            struct phase_event *start = *(struct phase_event **)array_at(&open, depth - 1);
            array_truncate(&open, depth - 1);
            start->partner = event->number;
            event->partner = start->number;
            pairs++;
        }
    }
    array_free(&open);
    return pairs;
}

static void forget_pairs(struct group group)
{
    for (size_t i = 0; i < group.count; i++)
        group.events[i].partner = NO_PARTNER;
}

/*
 * Pairs within each thread first. But where work moves among a pool's threads, that joins one
 * span's Start to another's Stop. It shows in fewer pairs than ignoring the threads gives.
 */
static void pair_group(struct group group)
{
    forget_pairs(group);
    size_t most = pair_nested(group, false);
    forget_pairs(group);
    size_t pairs = pair_nested(group, true);
    if (pairs + pair_nested(group, false) < most) {
        forget_pairs(group);
        pair_nested(group, false);
    }
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(((const struct phase_event *)left)->number,
                   ((const struct phase_event *)right)->number);
}

static struct phase_span span_of(const struct phase_event *event, const struct phase_event *stop)
{
    struct phase_span span = {ALL_TIME, {event->time, event->pid, event->tid}};
    *(event->is_start ? &span.span.start : &span.span.end) = event->time;
    if (!stop) {
        span.pairing = event->is_start ? UNPAIRED_START : UNPAIRED_STOP;
        return span;
    }
    span.span.end = stop->time;
    span.pairing = event->has_activity       ? PAIRED_BY_ACTIVITY
                   : event->tid == stop->tid ? PAIRED_BY_THREAD
                                             : PAIRED_BY_PROCESS;
    return span;
}

static void pair_phase(struct phase *phase)
{
    struct phase_event *events = array_first(&phase->events);
    size_t count = array_count(&phase->events);
    array_sort(&phase->events, compare_by_time);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_groups(&events[first], &events[end]) == 0)
            end++;
        pair_group((struct group){events + first, end - first});
    }
    array_sort(&phase->events, compare_numbers);
    ARRAY_EACH (const struct phase_event, event, &phase->events) {
        bool has_partner = event->partner != NO_PARTNER;
        if (event->is_start || !has_partner)
            *(struct phase_span *)array_push(&phase->spans) =
                span_of(event, has_partner ? &events[event->partner] : NULL);
    }
}

bool phase_table_pair(struct phase_table *table, struct error *error)
{
    bool fits = table->event_count <= MAX_PHASE_EVENTS;
    MAP_EACH (struct phase, phase, &table->phases) {
        if (fits)
            pair_phase(phase);
        array_free(&phase->events);
    }
    return fits || error_set(error, ERROR_UNSUPPORTED,
                             "there are %zu Start and Stop events to pair, and the limit is %d",
                             table->event_count, MAX_PHASE_EVENTS);
}

void phase_table_free(struct phase_table *table)
{
    MAP_EACH (struct phase, phase, &table->phases) {
        array_free(&phase->events);
        array_free(&phase->spans);
    }
    map_free(&table->phases);
    array_free(&table->by_name);
}

struct phase_search {
    struct phase_table *table;
    struct name_pattern pattern;
};

static void add_if_named(void *context, const struct named_event *event)
{
    struct phase_search *search = context;
    if (name_pattern_matches(&search->pattern, event->type->name))
        phase_table_add(search->table, event);
}

static bool check_only_one(const struct phase_table *table, struct error *error)
{
    const struct phase *first = map_first(&table->phases);
    const struct phase *second = map_next(first);
    return !second || error_set(error, ERROR_USAGE,
                                "%zu phases have that name; give one with its provider, such as "
                                "\"%s/%s\" or \"%s/%s\"",
                                map_count(&table->phases), first->provider, first->name,
                                second->provider, second->name);
}

const struct phase *phase_find(struct phase_table *table, struct trace *trace,
                               struct catalog *catalog, const char *name, struct error *error)
{
    struct phase_search search = {table, name_pattern_create(name, NAME_OF_PHASE)};
    bool is_found = named_events_read(trace, catalog, add_if_named, &search, error) &&
                    name_pattern_check(&search.pattern, catalog, error) &&
                    check_only_one(table, error) && phase_table_pair(table, error);
    name_pattern_free(&search.pattern);
    return is_found ? map_first(&table->phases) : NULL;
}

bool phase_span_is_in(const struct phase_span *span, const struct range *range)
{
    return phase_span_is_paired(span) && span_length(span->span) > 0
               ? range_overlap(range, span->span) > 0
               : range_holds(range, span->origin.time);
}

void phase_note_unpaired(const struct phase *phase, const UT_array *spans,
                         struct diagnostics *diagnostics)
{
    static const char *const kinds[][2] = {{"Start", "Stop"}, {"Stop", "Start"}};
    char *text = NULL;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        size_t count = 0;
        int64_t first = 0;
        ARRAY_EACH (const struct phase_span, span, spans) {
            if (span->pairing == UNPAIRED_START + kind && count++ == 0)
                first = span->origin.time;
        }
        if (count > 0)
            text_append(&text, "%s%zu %s%s with no %s (%sat %.6f s)", text ? " and " : "", count,
                        kinds[kind][0], count == 1 ? "" : "s", kinds[kind][1],
                        count == 1 ? "" : "the first ", to_seconds(first));
    }
    if (text)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNPAIRED_EVENTS, "the spans of %s leave out %s",
                        phase->name, text);
    free(text);
}
