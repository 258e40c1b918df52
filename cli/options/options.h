/* Every option, defined once: for parsing, the help, the man page and the completions. */
#pragma once

#include "base/settings.h"

#include <stdbool.h>
#include <stdint.h>

/* In the order of the help. */
enum option_id {
    OPTION_PROCESS,
    OPTION_COMMAND_LINE,
    OPTION_CHILDREN,
    OPTION_THREAD,
    OPTION_FROM,
    OPTION_TO,
    OPTION_DURING,
    OPTION_EXCLUDE_DPC_ISR,
    OPTION_BY,
    OPTION_INSTANCES,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_EXPLAIN,
    OPTION_PERCENT_OF,
    OPTION_SHOW_COMMAND_LINES,
    OPTION_SAMPLING_INTERRUPT,
    OPTION_EVENT,
    OPTION_PHASE,
    OPTION_BOTTOM_UP,
    OPTION_FUNCTION,
    OPTION_WAITS,
    OPTION_PRUNE,
    OPTION_BUCKET,
    OPTION_BASE,
    OPTION_NEW,
    OPTION_MEASURE,
    OPTION_GROUP_BY,
    OPTION_FAIL_OVER,
    OPTION_MIN,
    OPTION_RECENT,
    OPTION_PER_SECOND,
    OPTION_TOTAL,
    OPTION_ANY_HOST,
    OPTION_TAG,
    OPTION_LIST,
    OPTION_OUT_DIR,
    OPTION_SHARD,
    OPTION_BUDGET,
    OPTION_ALLOW_LOSS,
    OPTION_SYMBOLS,
    OPTION_INLINES,
    OPTION_SOURCE,
    OPTION_SAMPLED,
    OPTION_PRECISE,
    OPTION_DECIMAL_MARK,
    OPTION_WITH,
    OPTION_MEMBER,
    OPTION_ENCODING,
    OPTION_CPUS,
    OPTION_DURATION,
    OPTION_INTERVAL,
    OPTION_JOBS,
    OPTION_STRICT,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_HELP,
    OPTION_VERSION,
    OPTIONS
};

enum value_type {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_PATH,
    VALUE_PATHS, /* it also takes the operands that follow it */
    VALUE_CHOICE,
    VALUE_COUNT,    /* from 0 */
    VALUE_POSITIVE, /* from 1 */
    VALUE_DURATION,
    VALUE_PERCENT,
    VALUE_TAG,
};

struct option_spec {
    const char *name;
    enum value_type type;
    const char *value_name;
    const char *help;
    const char *choices; /* "a|b|c", unless the command has its own */
    bool repeats;
    char letter;
};

extern const struct option_spec option_specs[OPTIONS];

/* The options that messages from the lower layers refer to. */
extern const char *const setting_options[SETTINGS];

/* Sets of options. */
#define TAKES(name) (UINT64_C(1) << OPTION_##name)
#define SELECTING_OPTIONS                                                                   \
    (TAKES(PROCESS) | TAKES(COMMAND_LINE) | TAKES(CHILDREN) | TAKES(THREAD) | TAKES(FROM) | \
     TAKES(TO) | TAKES(DURING))
#define COMMON_OPTIONS                                                                   \
    (TAKES(MEMBER) | TAKES(ENCODING) | TAKES(CPUS) | TAKES(DURATION) | TAKES(INTERVAL) | \
     TAKES(JOBS) | TAKES(STRICT) | TAKES(FORMAT) | TAKES(OUTPUT) | TAKES(HELP) | TAKES(VERSION))
/* For a command that reads one trace. */
#define ONE_TRACE_OPTIONS (COMMON_OPTIONS | TAKES(WITH))
