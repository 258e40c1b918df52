/* Each process's Weight by module, function and line: from samples, a table or a saved summary. */
#pragma once

#include "analysis/model/process_table.h"
#include "etl/symbols/source_file.h"

enum hotspot_kind {
    HOTSPOT_MODULE,
    HOTSPOT_FUNCTION,
    HOTSPOT_LINE, /* only samples give these */
    HOTSPOT_KINDS
};

struct hotspot {
    const char *name; /* borrowed, from a profile or from the hotspots' `names` */
    uint64_t samples; /* whose own address is in it */
    int64_t weight;
    uint64_t inclusive_samples; /* with it anywhere in their stack */
    int64_t inclusive_weight;
    /* CPU time: each thread's CPU Usage, shared out as that thread's samples fall. */
    int64_t estimate;
    int64_t inclusive_estimate;
    /* For a line, whose name is its function's. The profile owns the file. */
    const struct source_file *file; /* NULL if unknown */
    uint32_t line;                  /* 0 if unknown */
};

struct hotspots {
    UT_array lists;   /* one array of struct hotspot for each process and kind */
    struct map names; /* of those that are stated, and so have no profile */
    bool has[HOTSPOT_KINDS];
    bool has_inclusive_weight;
    bool has_estimates;
};

#define NO_HOTSPOTS ((struct hotspots){ARRAY_OF(UT_array), MAP_OF(char)})

/* A copy that lasts as long as the hotspots. */
const char *hotspots_keep_name(struct hotspots *hotspots, const char *name);
void hotspots_add(struct hotspots *hotspots, const struct process *process, enum hotspot_kind kind,
                  struct hotspot spot);
/* Puts each list heaviest first. Unless `are_distinct`, it first adds up those of one place. */
void hotspots_sort(struct hotspots *hotspots, bool are_distinct);
void hotspots_free(struct hotspots *hotspots);

/* An array of struct hotspot. */
const UT_array *hotspots_of(const struct hotspots *hotspots, const struct process *process,
                            enum hotspot_kind kind);

void hotspot_add(struct hotspot *total, const struct hotspot *part);
/* Sorts an array of them by name, file and line, and adds up those that are equal in all three. */
void hotspots_join(UT_array *spots);
/* Heaviest first. */
int hotspot_compare(const void *left, const void *right);
/* One standard deviation of a Weight, taking the number of its samples as a Poisson count. */
int64_t sampling_error(int64_t weight, uint64_t samples);
