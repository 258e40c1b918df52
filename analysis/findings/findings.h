/* The few things in a trace that stand out. docs/report.md gives each rule. */
#pragma once

#include "analysis/findings/busy_threads.h"
#include "analysis/usage/programs.h"

#define FULL_MACHINE_SHARE 0.95

enum {
    MOST_FINDINGS = 5
};

/* A program whose time is in processes that start, and soon end, in the trace. */
struct short_processes {
    const struct program *program; /* NULL if there is none */
    size_t count;
    int64_t time;
};

/* The driver with the most time in long DPCs, or in long ISRs. */
struct slow_driver {
    const char *name; /* NULL if there is none */
    struct long_interrupts interrupts;
    size_t other_drivers; /* that have long ones too */
};

struct findings {
    struct busy_threads *busy_threads;
    struct busy_windows full_machine; /* its length is 0 if there is no such finding */
    struct short_processes short_processes;
    struct slow_driver slow_driver;
    struct site_table sites;
};

/* Threads and programs are those of the selection. The rest is of the whole machine. */
struct findings *findings_create(const struct programs *programs);
/* NULL unless they need a replay. Call findings_finish() after it, or in its place. */
const struct consumer *findings_consumer(const struct findings *findings);
void findings_finish(struct findings *findings);
void findings_free(struct findings *findings);
