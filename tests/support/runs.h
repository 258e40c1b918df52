/* Runs of one small program, and ways to compare them, for the tests of diff and batch. */
#pragma once

#include "tests/support/traces.h"

/* A trace of 2 s in which App.exe works `work_us` every 10 ms. `further` adds scenario lines. */
const char *app_trace(const char *name, int work_us, const char *further);
/* Saves the trace's summary beside it, replacing any earlier one. `options` are split at spaces. */
const char *saved_summary(const char *trace, const char *options);
/* Runs "diff -p app --fail-over 5%", which must exit with `code`, and returns its JSON. */
json_object *assert_gate(const char *base, const char *new, int code);
/* The script of the step in a recipe that has this command in it. It runs in the folder "$1". */
const char *recipe_step(const char *file, const char *command);
