/*
 * The events that programs log through their own providers. They take passes of their own, since
 * the range of the first pass can depend on them.
 */
#pragma once

#include "analysis/model/selection.h"
#include "etl/providers/catalog.h"

/* When an event was logged, and by whom. */
struct event_origin {
    int64_t time;
    uint32_t pid;
    uint32_t tid;
};

/* `record` is valid only while the event is being visited. */
struct named_event {
    struct event_origin origin;
    const struct event_type *type;
    const struct provider_event *record;
};

static inline bool event_has_activity(const struct provider_event *record)
{
    static const uint8_t none[GUID_SIZE];
    return memcmp(record->activity, none, GUID_SIZE) != 0;
}

/* Reads the trace's descriptions of its events. Returns NULL if that fails. */
struct catalog *named_events_catalog(struct trace *trace, struct error *error);

typedef void named_event_visitor(void *context, const struct named_event *event);
/* Visits every event, in time order. Afterwards the catalog has all their names. */
bool named_events_read(struct trace *trace, struct catalog *catalog, named_event_visitor *visit,
                       void *context, struct error *error);

/* NULL if the machine does not have it. */
const struct process *origin_process(const struct machine *machine, struct event_origin origin);
/* Whether the selection has the thread that logged it. */
bool scope_has_origin(const struct scope *scope, struct event_origin origin);

static inline bool scope_has_event(const struct scope *scope, const struct named_event *event)
{
    return range_holds(&scope->range, event->origin.time) && scope_has_origin(scope, event->origin);
}

enum name_kind {
    NAME_OF_EVENT,
    NAME_OF_PHASE,
};

/*
 * What the user typed for an event or a phase. It matches in any letter case, with or without the
 * provider's name before it, and with or without slashes.
 */
struct name_pattern {
    const char *text; /* borrowed */
    enum name_kind kind;
    UT_array results; /* by the name's index */
};

struct name_pattern name_pattern_create(const char *text, enum name_kind kind);
void name_pattern_free(struct name_pattern *pattern);
bool name_pattern_matches(struct name_pattern *pattern, const struct event_name *name);

/* The catalog's names that are nearest to it, or NULL if there are none. The caller frees them. */
char *name_pattern_nearest(const struct name_pattern *pattern, const struct catalog *catalog);
/* Fails, with the nearest names, unless some name in the catalog matches. */
bool name_pattern_check(struct name_pattern *pattern, const struct catalog *catalog,
                        struct error *error);
