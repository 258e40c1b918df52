/* What the parts of batch share. */
#ifndef CLI_BATCH_BATCH_H
#define CLI_BATCH_BATCH_H

#include "cli/subject.h"

struct budget {
    const char *text;
    char *pattern; /* NULL for the whole selection */
    bool is_percent;
    double percent;
    int64_t time;
};

enum batch_status {
    STATUS_OK,
    STATUS_PARTIAL,
    STATUS_UNFIT,
    STATUS_ERROR,
};

enum budget_state {
    BUDGET_WITHIN,
    BUDGET_UNFIT,
    BUDGET_EXCEEDED,
};

struct spending {
    enum budget_state state;
    double time;
    double percent;
};

struct batch_result {
    char *file;
    bool is_merged; /* it was read from a summary that an earlier batch saved */
    size_t place;   /* among the inputs */
    enum batch_status status;
    char *message; /* may be NULL */
    struct diagnostics diagnostics;

    bool has_figures;
    struct measures has;
    int64_t length;
    double whole; /* what percentages are of */
    struct figures figures;
    char *busiest;
    struct spending *spendings; /* by budget */
};

struct batch_job {
    const struct arguments *arguments;
    UT_array budgets;
    UT_array results; /* struct batch_result, in the order of the inputs */
};

/* budgets.c */
bool budgets_parse(struct batch_job *job, struct error *error);
void budgets_free(struct batch_job *job);
/* Adds to the result's message and status. */
void budgets_check(const struct batch_job *job, const struct subject *subject,
                   struct batch_result *result);

/* store.c: the summaries in --out-dir. Both leave the subject to be closed. */
bool store_open(struct subject *subject, const char *path, const struct arguments *arguments,
                const struct trace_options *options, struct error *error);
/* Makes the folder, and removes what a killed run left of these traces' summaries. */
bool store_prepare(const char *folder, const UT_array *paths, struct error *error);

/* results.c */
void result_find(struct batch_result *result, const struct batch_job *job, const char *path,
                 const struct trace_options *options);
/* Adds to its message. */
void result_note(struct batch_result *result, const char *format, ...) PRINTF_LIKE(2);
void result_free(struct batch_result *result);
enum exit_code result_exit_code(const struct batch_result *result, const struct batch_job *job);

/* table.c and chart.c */
void batch_add_results(struct document *document, const struct batch_job *job);
void batch_add_chart(struct document *document, const struct batch_job *job);

/* The same on every platform and in every release, since shards and saved names depend on it. */
static inline uint64_t stable_hash(const char *text)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * UINT64_C(0x100000001B3);
    return hash ^ hash >> 32;
}

#endif
