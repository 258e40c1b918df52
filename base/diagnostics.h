/*
 * What the user should know about a result that was still produced. Code decides by a diagnostic's
 * kind and by its entry in the table, never by its message.
 */
#pragma once

#include "base/array.h"
#include "base/macros.h"
#include "base/settings.h"

#include <stdbool.h>

enum diagnostic_kind {
#define DIAGNOSTIC(kind, ...) kind,
#include "base/diagnostic_table.h"
#undef DIAGNOSTIC
    /* From a saved summary, under a code that this release does not know. These stay last. */
    DIAGNOSTIC_UNKNOWN_NOTE,
    DIAGNOSTIC_UNKNOWN_FAULT,
    DIAGNOSTIC_KINDS
};

enum severity {
    SEVERITY_NOTE,
    SEVERITY_FAULT, /* events are missing or wrong */
};

/* What a diagnostic means for a gate that judges by one measure. */
enum gate_effect {
    GATE_UNAFFECTED,
    GATE_PARTIAL, /* it can judge only the rows that miss next to nothing */
    GATE_LOSS,    /* it can judge only if it was told to accept that much loss */
    GATE_BLOCKED,
};

struct diagnostic_spec {
    const char *code; /* for scripts, so it never changes; a note and a fault can share one */
    const char *text; /* what it means, for the manual */
    enum severity severity;
    enum gate_effect on_cpu_usage;
    enum gate_effect on_weight;
};

extern const struct diagnostic_spec diagnostic_specs[DIAGNOSTIC_KINDS];

struct diagnostic {
    enum diagnostic_kind kind;
    char *message;      /* about this trace, with its numbers */
    char *unknown_code; /* NULL unless the kind is one of the unknown ones */
};

struct diagnostics {
    UT_array items; /* struct diagnostic */
};

#define NO_DIAGNOSTICS ((struct diagnostics){ARRAY_OF(struct diagnostic)})

const char *diagnostic_code(const struct diagnostic *diagnostic);
bool diagnostic_is_fault(const struct diagnostic *diagnostic);
/* Whether it is of the kinds that every trace of one build gets alike. */
bool diagnostic_is_about_symbols(const struct diagnostic *diagnostic);

void diagnostics_add(struct diagnostics *diagnostics, enum diagnostic_kind kind, const char *format,
                     ...) PRINTF_LIKE(3);
/* Adds one as a saved summary states it. */
void diagnostics_add_saved(struct diagnostics *diagnostics, const char *code,
                           enum severity severity, const char *message);
void diagnostics_add_all(struct diagnostics *diagnostics, const struct diagnostics *more);
/* The same, with "PLACE: " before each message unless `place` is NULL. */
void diagnostics_add_from(struct diagnostics *diagnostics, const char *place,
                          const struct diagnostics *more);
void diagnostics_add_one(struct diagnostics *diagnostics, const char *place,
                         const struct diagnostic *diagnostic);
bool diagnostics_have(const struct diagnostics *diagnostics, enum diagnostic_kind kind);
bool diagnostics_have_fault(const struct diagnostics *diagnostics);
/* Leaves an empty list. */
void diagnostics_free(struct diagnostics *diagnostics);
