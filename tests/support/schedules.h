/* Seeded schedules in which threads compete for CPUs, for the property tests. */
#pragma once

#include "testdata/scenario.h"

enum {
    SCHEDULE_DURATION_MS = 200
};

struct schedule_options {
    bool has_ready_records;
    bool has_breaks;
};

struct schedule {
    const char *path;
    const char *text;         /* the scenario, to show when a test fails */
    struct scenario scenario; /* with the true answers; the caller frees it */
};

/*
 * Writes a trace of p0.exe, p1.exe and p2.exe, whose threads are named t0, t1 and t2, and of
 * several short.exe that reuse their IDs. Any nine consecutive seeds give 1 to 8 and 16 CPUs, as
 * ETL files and dumps. With `has_breaks` there is at least one break, and no undetectable loss.
 */
struct schedule random_schedule(uint64_t seed, struct schedule_options options);
