#include "base/diagnostics.h"

#include "base/text.h"

#include <string.h>

#define LOSS_OF_BOTH SEVERITY_FAULT, GATE_LOSS, GATE_LOSS
#define LOSS_OF_SWITCHES SEVERITY_FAULT, GATE_LOSS, GATE_UNAFFECTED

const struct diagnostic_spec diagnostic_specs[DIAGNOSTIC_KINDS] = {
#define DIAGNOSTIC(kind, ...) [kind] = {__VA_ARGS__},
#include "base/diagnostic_table.h"
    [DIAGNOSTIC_UNKNOWN_FAULT] = {NULL, NULL, LOSS_OF_BOTH},
};

const char *diagnostic_code(const struct diagnostic *diagnostic)
{
    return diagnostic->unknown_code ? diagnostic->unknown_code
                                    : diagnostic_specs[diagnostic->kind].code;
}

bool diagnostic_is_about_symbols(const struct diagnostic *diagnostic)
{
    enum diagnostic_kind kind = diagnostic->kind;
    return kind == DIAGNOSTIC_SYMBOL_PATH || kind == DIAGNOSTIC_SYMBOL_CACHE ||
           kind == DIAGNOSTIC_SYMBOL_SERVER || kind == DIAGNOSTIC_UNMERGED ||
           kind == DIAGNOSTIC_PDB_NAME || kind == DIAGNOSTIC_PDB_MISMATCH ||
           kind == DIAGNOSTIC_PDB_UNUSABLE || kind == DIAGNOSTIC_PDB_LINES;
}

bool diagnostic_is_fault(const struct diagnostic *diagnostic)
{
    return diagnostic_specs[diagnostic->kind].severity == SEVERITY_FAULT;
}

void diagnostics_add(struct diagnostics *diagnostics, enum diagnostic_kind kind, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic *added = array_push(&diagnostics->items);
    *added = (struct diagnostic){kind, text_vformat(format, arguments)};
    va_end(arguments);
}

void diagnostics_add_saved(struct diagnostics *diagnostics, const char *code,
                           enum severity severity, const char *message)
{
    struct diagnostic *added = array_push(&diagnostics->items);
    added->message = text_copy(message);
    for (added->kind = 0; added->kind < DIAGNOSTIC_UNKNOWN_NOTE; added->kind++) {
        const struct diagnostic_spec *spec = &diagnostic_specs[added->kind];
        if (spec->severity == severity && strcmp(spec->code, code) == 0)
            return;
    }
    added->kind = severity == SEVERITY_FAULT ? DIAGNOSTIC_UNKNOWN_FAULT : DIAGNOSTIC_UNKNOWN_NOTE;
    added->unknown_code = text_copy(code);
}

void diagnostics_add_one(struct diagnostics *diagnostics, const char *place,
                         const struct diagnostic *diagnostic)
{
    char *message =
        text_format("%s%s%s", place ? place : "", place ? ": " : "", diagnostic->message);
    *(struct diagnostic *)array_push(&diagnostics->items) =
        (struct diagnostic){diagnostic->kind, message, text_copy(diagnostic->unknown_code)};
}

void diagnostics_add_from(struct diagnostics *diagnostics, const char *place,
                          const struct diagnostics *more)
{
    ARRAY_EACH (const struct diagnostic, item, &more->items)
        diagnostics_add_one(diagnostics, place, item);
}

void diagnostics_add_all(struct diagnostics *diagnostics, const struct diagnostics *more)
{
    diagnostics_add_from(diagnostics, NULL, more);
}

bool diagnostics_have(const struct diagnostics *diagnostics, enum diagnostic_kind kind)
{
    ARRAY_EACH (const struct diagnostic, item, &diagnostics->items) {
        if (item->kind == kind)
            return true;
    }
    return false;
}

bool diagnostics_have_fault(const struct diagnostics *diagnostics)
{
    ARRAY_EACH (const struct diagnostic, item, &diagnostics->items) {
        if (diagnostic_is_fault(item))
            return true;
    }
    return false;
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    ARRAY_EACH (struct diagnostic, item, &diagnostics->items) {
        free(item->message);
        free(item->unknown_code);
    }
    array_free(&diagnostics->items);
}
