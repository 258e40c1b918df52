/* The main report: Weight beside CPU Usage, row by row. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/usage/per_cpu.h"
#include "cli/input/input.h"
#include "cli/output/document.h"
#include "cli/views/columns.h"
#include "cli/views/merging.h"

struct report_options {
    enum row_kind kind;             /* of the rows that are sorted and cut */
    enum hotspot_kind hotspot_kind; /* HOTSPOT_KINDS unless the table is of code */
    bool shows_one_kind;            /* of hotspot, so the others are not worked out */
    bool is_nested;                 /* each process has its threads under it */
    enum sort_key sort;
    enum percent_of percent_of;
    bool is_percent_of_given;
    size_t limit;
    bool is_limit_given;
    bool has_symbols_given;    /* so threads are named by their start functions */
    const char *source_folder; /* may be NULL */
    bool explains_all;
    bool is_page;
    size_t least_merged; /* as in struct merging, for modules and functions */
    bool has_idle_code;  /* otherwise Idle has no rows in a table of code, as in a call tree */
    bool has_findings;
    const struct arguments *arguments; /* for the findings' commands */
};

#define EVERY_PROCESS \
    ((struct report_options){ROW_PROCESS, HOTSPOT_KINDS, .limit = SIZE_MAX, .has_idle_code = true})

struct report {
    const struct input *input;
    const struct summary *summary;
    struct report_options options;
    struct scale scale;
    struct scale code_scale; /* that of modules and functions, as people see them */

    UT_array rows;         /* struct row, as people see them */
    UT_array data_rows;    /* those of one kind, for CSV */
    UT_array processes;    /* for JSON */
    UT_array inactive;     /* const struct process *, likewise */
    UT_array program_rows; /* if programs are asked for */
    struct programs *programs;
    struct merging merging;
    bool *is_thread_kept; /* by index, if the limit cut the threads */
    bool is_cut;
    uint64_t threads_left_out;
    size_t threads_in_details; /* the most under one row of a page */
    struct figures rest;
    struct figures total;

    /* What takes a second pass. A pointer is NULL unless the options need it. */
    struct bands *program_bands; /* only for the saved tables */
    struct per_cpu *per_cpu;
    struct page *page;
    struct findings *findings;
    struct profile *profile;
    struct hotspots sampled_hotspots;
    const struct hotspots *hotspots; /* those, or the ones that the input states */
    struct hotspots merged_hotspots; /* those again, by `merging` */
};

/* The hotspots as the table of modules or functions shows them. */
static inline const struct hotspots *report_shown_hotspots(const struct report *report)
{
    return merging_merges_any(&report->merging) ? &report->merged_hotspots : report->hotspots;
}

/* Call report_free() whether this succeeds or not, and after any document of it is written. */
bool report_prepare(struct report *report, struct input *input, struct report_options options,
                    struct error *error);
void report_free(struct report *report);
/* The whole document. One for programs has the saved form in place of the explanations. */
struct document *report_compose(struct report *report, bool is_for_programs);

/* row_layout.c: fills in `rows` and `data_rows`, and cuts `processes` to match. */
void report_lay_out_rows(struct report *report);
/* The caller frees the label. */
char *report_row_label(const struct report *report, const struct row *row);
/* For a thread, these two give it with and without its process. */
char *report_row_label_in_full(const struct report *report, const struct row *row);
char *report_thread_label(const struct report *report, const struct row *row);
/* What a page selects for it, which the caller frees; NULL if nothing. */
char *report_row_link(const struct row *row);
const char *report_row_heading(const struct report *report);

/* The parts of the document, each in a file of its own. */
void report_add_main_table(const struct report *report, struct document *document);
void report_add_findings(const struct report *report, struct document *document);
void report_add_explanations(const struct report *report, struct document *document);
void report_mention_code_scale(const struct report *report, struct document *document);
void report_add_hotspots(const struct report *report, struct document *document);
struct table *report_hotspot_table(const struct report *report, const struct hotspots *hotspots,
                                   const struct process *process, enum hotspot_kind kind,
                                   size_t limit);
/* Gives the table's last row the process's modules and functions, as the options ask. */
void report_add_hotspot_details(const struct report *report, const struct hotspots *hotspots,
                                const struct process *process, struct table *table);
struct table *report_program_table(const struct report *report);
/* Names the busiest program if it is far busier than any one process. */
void report_mention_hidden_program(const struct report *report, struct document *document);
size_t report_threads_in_details(const struct report *report);
void report_add_row_details(const struct report *report, const struct row *row,
                            struct table *table);
