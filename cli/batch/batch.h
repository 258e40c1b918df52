/* What the parts of batch share. */
#pragma once

#include "analysis/compare/budget.h"
#include "cli/input/input.h"
#include "cli/output/document.h"

struct batch_result {
    char *file;
    bool is_merged; /* it was read from a summary that an earlier batch saved */
    size_t place;   /* among the inputs */
    enum run_status status;
    char *message; /* may be NULL */
    struct diagnostics diagnostics;

    struct measures has;
    int64_t length;
    double whole; /* what percentages are of */
    struct figures figures;
    char *busiest;
    struct budget_result *budgets; /* in the gate's order; NULL without figures */
};

struct batch_job {
    const struct arguments *arguments;
    struct input_request request;
    struct budget_gate gate; /* its budgets are in the order of the options */
    UT_array results;        /* struct batch_result, in the order of the inputs */
};

static inline const char *budget_text(const struct batch_job *job, size_t index)
{
    return option_texts(job->arguments, OPTION_BUDGET)[index];
}

/* budgets.c. Call budgets_free() whether the first succeeds or not. */
bool budgets_parse(struct batch_job *job, struct error *error);
void budgets_free(struct batch_job *job);
/* Adds to the result's message why each budget is not met. */
void budgets_explain(const struct batch_job *job, const struct run_record *record,
                     struct batch_result *result);

/* store.c: the summaries in --out-dir. */
/* Makes the folder, and removes what a killed run left of these traces' summaries. */
bool store_prepare(const char *folder, const UT_array *paths, struct error *error);
/* As input_open(), but it reuses the trace's saved summary, or else saves one. */
bool store_open(struct input *input, const char *path, const struct batch_job *job,
                struct error *error);

/* result.c */
void result_find(struct batch_result *result, const struct batch_job *job, const char *path);
/* Adds to its message. */
void result_note(struct batch_result *result, const char *format, ...) PRINTF_LIKE(2);
void result_free(struct batch_result *result);
enum exit_code result_exit_code(const struct batch_result *result, const struct batch_job *job);

/* result_table.c and chart.c */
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
