/* What the parts of batch share. */
#pragma once

#include "analysis/compare/budget.h"
#include "cli/input/input.h"
#include "cli/output/document.h"
#include "cli/saved/manifest.h"

/* What became of an input in --out-dir. */
enum store_outcome {
    STORE_DONE,       /* its summary is there, or the note of its failure */
    STORE_NOT_NEEDED, /* it is a summary itself */
    STORE_FAILED,
};

struct batch_result {
    char *file;
    struct run_labels labels;
    bool is_merged; /* it was read from a summary that an earlier batch saved */
    size_t place;   /* among the inputs */
    int64_t rank;   /* under --sort */
    enum store_outcome stored;
    enum run_status status;
    char *message; /* may be NULL */
    struct diagnostics diagnostics;

    struct measures has;
    int64_t length;
    double whole; /* what percentages are of */
    struct figures figures;
    char *busiest; /* these three may be NULL */
    char *busiest_role;
    char *busiest_program;
    uint64_t instances;            /* of that program */
    struct budget_result *budgets; /* in the gate's order; NULL without figures */
    char *hottest;                 /* the module or function, under --by; may be NULL */
    int64_t hottest_weight;
};

struct batch_job {
    const struct arguments *arguments;
    struct input_request request;
    struct budget_gate gate; /* its budgets are in the order of the options */
    UT_array results;        /* struct batch_result, in the order of the inputs */
    UT_array listed;         /* struct batch_result *: those that --top leaves in the table */
    struct shard shard;
    struct manifest manifest; /* with --out-dir; its own traces are in the order of the inputs */
    enum hotspot_kind hotspot_kind; /* from --by; HOTSPOT_KINDS without it */
    struct symbol_path symbol_path; /* empty without --by */
};

static inline bool batch_names_code(const struct batch_job *job)
{
    return job->hotspot_kind != HOTSPOT_KINDS;
}

static inline const char *batch_hotspot_name(const struct batch_job *job)
{
    return job->hotspot_kind == HOTSPOT_MODULE ? "module" : "function";
}

static inline bool batch_is_gate(const struct batch_job *job)
{
    return array_count(&job->gate.budgets) > 0;
}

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
/* What a manifest says of the trace. */
struct manifest_entry store_entry_for(const char *path, const struct batch_job *job);
/* Makes the folder, and removes the temporary files that a killed run of this shard left. */
bool store_prepare(const char *folder, const struct manifest *manifest, struct error *error);
/* As input_open(), but it reuses the trace's saved summary, or else saves one. */
bool store_open(struct input *input, const char *path, const struct batch_job *job,
                enum store_outcome *outcome, struct error *error);

/* symbols.c. Call symbols_free() whether the first succeeds or not. */
bool symbols_prepare(struct batch_job *job, struct error *error);
void symbols_free(struct batch_job *job);
void symbols_add_to_stamp(char **stamp, const struct batch_job *job);
/* The store keys of the PDBs that were not found, sorted. Free them with texts_free(). */
UT_array symbols_list_missing(const struct profile *profile);
/* Looks again for each PDB that a saved summary lacks. */
bool symbols_are_still_missing(struct input *summary, const char *trace_path,
                               const struct batch_job *job);

/* symbol_notes.c: adds each of the results' notes on symbols once. */
void symbols_gather_notes(const struct batch_job *job, struct diagnostics *diagnostics);

/* hottest.c: sets the result's `hottest`, or notes why it is unknown. Call input_select() first. */
bool hottest_find(struct batch_result *result, const struct batch_job *job, struct input *input,
                  struct error *error);

/* plan.c: both write the job's manifest. `paths` are those of all shards. */
bool plan_start(struct batch_job *job, const UT_array *paths, struct error *error);
bool plan_finish(struct batch_job *job, struct error *error);

/* result.c */
void result_find(struct batch_result *result, const struct batch_job *job, const char *path);
/* Adds to its message. */
void result_note(struct batch_result *result, const char *format, ...) PRINTF_LIKE(2);
void result_free(struct batch_result *result);
enum exit_code result_exit_code(const struct batch_result *result, const struct batch_job *job);

/* problems.c. From the mildest to the worst. */
enum problem {
    PROBLEM_NONE,
    PROBLEM_DAMAGED, /* it has faults, which do not change the exit code */
    PROBLEM_UNFIT,
    PROBLEM_UNREADABLE,
    PROBLEM_OVER_BUDGET,
};

enum problem result_problem(const struct batch_result *result, const struct batch_job *job);
/* As in cli/page/states.h; NULL for none. */
const char *problem_state(enum problem problem);
/* In the words that the batch's title counts by. */
const char *problem_name(enum problem problem, const struct batch_job *job);
/* Its message and its faults, which the caller frees; NULL if it has neither. */
char *result_reasons(const struct batch_result *result);
/* For the top of a page. */
void batch_name_problems(struct document *document, const struct batch_job *job);

/* order.c: sorts the results and fills in `listed`. `is_merge` if all are earlier batches'. */
void batch_order_results(struct batch_job *job, bool is_merge);

/* result_table.c and chart.c */
void batch_add_results(struct document *document, const struct batch_job *job);
void batch_add_charts(struct document *document, const struct batch_job *job);

/* The same on every platform and in every release, since shards and saved names depend on it. */
static inline uint64_t stable_hash(const char *text)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * UINT64_C(0x100000001B3);
    return hash ^ hash >> 32;
}

/* By the file's own name, so that neither other files nor where the folder is mounted matter. */
static inline bool shard_has(struct shard shard, const char *path)
{
    return stable_hash(text_base_name(path)) % (uint64_t)shard.parts == (uint64_t)shard.part - 1;
}
