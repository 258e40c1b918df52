/* Which rows of an xperf dump are decoded, and where their columns are. */
#pragma once

#include "etl/event.h"
#include "etl/text/fields.h"

enum row_type {
    DUMP_STACK,
    DUMP_SAMPLE,
    DUMP_SWITCH,
    DUMP_READY,
    DUMP_INTERRUPT,
    DUMP_PROCESS,
    DUMP_THREAD,
    DUMP_THREAD_NAME,
    DUMP_IMAGE,
    DUMP_INTERVAL,
    DUMP_MARK,
};

/*
 * What a column means. ROLE_PROCESS and ROLE_TID are a switch's new thread, or the thread that is
 * made ready. The ROLE_OTHER_ ones are the old thread, or the readying one.
 */
enum role {
    ROLE_TIME,
    ROLE_PROCESS,
    ROLE_TID,
    ROLE_CPU,
    ROLE_ADDRESS,
    ROLE_SYMBOL,
    ROLE_START_SYMBOL,
    ROLE_OTHER_PROCESS,
    ROLE_OTHER_TID,
    ROLE_PRIORITY,
    ROLE_OTHER_PRIORITY,
    ROLE_STATE,
    ROLE_WAIT_REASON,
    ROLE_IN_DPC,
    ROLE_NUMBER,
    ROLE_ELAPSED,
    ROLE_VECTOR,
    ROLE_PARENT,
    ROLE_END_ADDRESS,
    ROLE_SOURCE,
    ROLE_NEW_INTERVAL,
    ROLE_OLD_INTERVAL,
    ROLE_TEXT,
    ROLES
};

struct dump_kind {
    const char *name;
    enum row_type type;
    uint8_t subtype; /* an enum fact_stage, or an enum interrupt_kind */
};

enum {
    DUMP_KINDS = 24
};

extern const struct dump_kind dump_kinds[DUMP_KINDS];

/* The columns after the row's name, as current versions of xperf have them. */
const char *dump_usual_columns(const struct dump_kind *kind);
/* NULL for a row that is not decoded. */
const struct dump_kind *dump_find_kind(struct slice name);

struct dump_layout {
    size_t width;           /* 0 until it is known */
    uint8_t columns[ROLES]; /* each role's column; 0, the row's name, if it has none */
    uint8_t roles[MAX_FIELDS];
    const char *missing; /* the heading of a required column that is absent, or NULL */
    uint64_t line;       /* of its header; 0 if the usual one is assumed */
};

bool dump_is_header(const struct fields *fields);
void dump_layout_read(struct dump_layout *layout, enum row_type type, const struct fields *header);
void dump_layout_assume(struct dump_layout *layout, const struct dump_kind *kind);
/*
 * Rejoins names that were split because they hold the separator, so that cells match their columns.
 */
void dump_layout_align(const struct dump_layout *layout, struct fields *fields);
