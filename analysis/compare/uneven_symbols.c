/* A function that one run names and another does not would seem to vanish, or to appear. */
#include "analysis/compare/comparison.h"

/* A module's Weight in one run. */
struct naming {
    double named;
    double unnamed;
};

static struct naming *namings_of(struct map *modules, const char *function)
{
    char *module = text_format("%.*s", (int)strcspn(function, "!"), function);
    struct naming *by_run = map_get_name(modules, module);
    free(module);
    return by_run;
}

static void add_function(const struct comparison *comparison, struct map *modules,
                         const struct compared_row *function)
{
    struct naming *by_run = namings_of(modules, function->name);
    bool is_named = !function_is_unnamed(function->name);
    for (size_t run = 0; run < comparison->added; run++)
        *(is_named ? &by_run[run].named : &by_run[run].unnamed) +=
            function->values[QUANTITY_WEIGHT][run];
}

/* A run without the module's symbols, if another has them. Otherwise NULL. */
static const struct run_record *run_without(const struct comparison *comparison,
                                            const struct naming *by_run)
{
    const struct run_record *without = NULL;
    bool is_any_named = false;
    for (size_t run = 0; run < comparison->added; run++) {
        if (!comparison_uses(comparison, run))
            continue;
        is_any_named |= by_run[run].named > by_run[run].unnamed;
        if (!without && by_run[run].named == 0 && by_run[run].unnamed > 0)
            without = comparison->runs[run];
    }
    return is_any_named ? without : NULL;
}

static bool do_all_name_starts_alike(const struct comparison *comparison)
{
    for (size_t run = 1; run < comparison->added; run++) {
        if (comparison->runs[run]->has_start_functions != comparison->runs[0]->has_start_functions)
            return false;
    }
    return true;
}

bool comparison_match_symbols(struct comparison *comparison)
{
    struct map modules = {comparison->added * sizeof(struct naming)};
    bool are_even = true;
    ARRAY_EACH_POINTER (const struct compared_row, program, &comparison->programs) {
        ARRAY_EACH_POINTER (const struct compared_row, function, &program->details[DETAIL_FUNCTION])
            add_function(comparison, &modules, function);
    }
    MAP_EACH (const struct naming, by_run, &modules) {
        const struct run_record *without = run_without(comparison, by_run);
        if (without)
            diagnostics_add(
                &comparison->diagnostics, DIAGNOSTIC_UNEVEN_SYMBOLS,
                "%s has no symbols for %s, and another run has, so that module's functions are not "
                "compared; keep the PDB of every build",
                without->name, (const char *)map_key(by_run));
        are_even &= !without;
    }
    ARRAY_EACH_POINTER (struct compared_row, program, &comparison->programs)
        ARRAY_KEEP_IF(struct compared_row *, row, &program->details[DETAIL_FUNCTION],
                      are_even || !run_without(comparison, namings_of(&modules, (*row)->name)));
    map_free(&modules);
    return are_even && do_all_name_starts_alike(comparison);
}
