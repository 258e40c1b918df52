/* Which runs are compared with each other, and how those are unlike. */
#include "analysis/compare/comparison.h"

#include <math.h>

/* Groups the runs, and leaves out the groups that lack a side. */
static void group_by(struct comparison *comparison, bool by_hardware, bool by_host)
{
    struct host_table hosts = host_table_create();
    for (size_t i = 0; i < comparison->added; i++) {
        const struct run_record *run = comparison->runs[i];
        comparison->groups[i] =
            host_table_number(&hosts, by_host && run->host ? run->host : "",
                              by_hardware ? run->hardware : (struct hardware){0});
    }
    comparison->design =
        design_form(comparison->added, comparison->sides, comparison->groups, hosts.count);
    for (enum side side = 0; side < SIDES; side++)
        comparison->runs_used[side] = design_runs_on(&comparison->design, side);
    host_table_free(&hosts);
}

/*
 * Runs are compared within each host that both sides have. Build machines can get a new name for
 * every run, so if at most half of a side is from such hosts, they go by their hardware alone.
 */
void comparison_form_groups(struct comparison *comparison)
{
    const size_t *all = comparison->runs_added;
    const size_t *used = comparison->runs_used;
    group_by(comparison, true, false);
    bool has_common_hardware = comparison->design.group_count > 0;
    bool by_hardware = has_common_hardware && !comparison->request.allows_any_hardware;
    comparison->lacks_common_hardware = !has_common_hardware;
    if (!has_common_hardware)
        diagnostics_add(&comparison->diagnostics, DIAGNOSTIC_DIFFERENT_HARDWARE,
                        "the two sides differ in CPU count, speed or model, so a change may be the "
                        "hardware's and not the build's");

    group_by(comparison, by_hardware, true);
    bool by_host = used[SIDE_BASE] * 2 > all[SIDE_BASE] && used[SIDE_NEW] * 2 > all[SIDE_NEW];
    if (!by_host) {
        group_by(comparison, by_hardware, false);
        diagnostics_add(
            &comparison->diagnostics, DIAGNOSTIC_DIFFERENT_HOSTS,
            "the two sides are mostly from different hosts, or unnamed ones, so a change "
            "may be the hosts' and not the build's");
    }
    size_t left_out = comparison->added - used[SIDE_BASE] - used[SIDE_NEW];
    if (left_out > 0)
        diagnostics_add(&comparison->diagnostics,
                        by_host ? DIAGNOSTIC_DIFFERENT_HOSTS : DIAGNOSTIC_DIFFERENT_HARDWARE,
                        "%zu run%s left out, being from %s that the other side lacks", left_out,
                        left_out == 1 ? " is" : "s are", by_host ? "a host" : "hardware");
}

enum trait {
    TRAIT_CPUS,
    TRAIT_BUILD,
    TRAIT_INTERVAL,
    TRAIT_LENGTH,
    TRAIT_SPANS,
    TRAITS
};

static double trait_of(const struct run_record *run, enum trait trait)
{
    const double traits[] = {
        [TRAIT_CPUS] = run->hardware.cpus,
        [TRAIT_BUILD] = run->os_build,
        [TRAIT_INTERVAL] = run->has.weight ? to_milliseconds(run->interval) : 0,
        /* A phase is as long as its work takes. */
        [TRAIT_LENGTH] = run->coverage.phase.spans ? 0 : to_seconds(run->recorded_length),
        [TRAIT_SPANS] = (double)run->coverage.phase.spans,
    };
    return traits[trait];
}

/* Only runs that are compared with each other need be alike. */
static void warn_of_difference(struct comparison *comparison, enum trait trait)
{
    static const struct {
        enum diagnostic_kind kind;
        const char *what;
        double tolerance;
    } traits[] = {
        [TRAIT_CPUS] = {DIAGNOSTIC_DIFFERENT_CPUS, "CPU count"},
        [TRAIT_BUILD] = {DIAGNOSTIC_DIFFERENT_BUILDS, "Windows build"},
        [TRAIT_INTERVAL] = {DIAGNOSTIC_DIFFERENT_INTERVALS, "sampling interval (ms)"},
        [TRAIT_LENGTH] = {DIAGNOSTIC_DIFFERENT_LENGTHS, "length (s)", 0.1},
        [TRAIT_SPANS] = {DIAGNOSTIC_DIFFERENT_SPANS, "the number of the phase's spans"},
    };
    for (size_t run = 0; run < comparison->added; run++) {
        size_t first = 0;
        while (comparison->groups[first] != comparison->groups[run])
            first++;
        double a = trait_of(comparison->runs[first], trait);
        double b = trait_of(comparison->runs[run], trait);
        if (comparison->groups[run] != NO_GROUP && a > 0 && b > 0 &&
            fabs(a - b) > traits[trait].tolerance * a) {
            char *what = text_copy(traits[trait].what);
            if (trait == TRAIT_LENGTH)
                text_append(&what, ", which %s or a range allows for",
                            setting_name(SETTING_PER_SECOND));
            diagnostics_add(&comparison->diagnostics, traits[trait].kind,
                            "the traces differ in %s: %g in %s, and %g in %s", what, a,
                            comparison->runs[first]->name, b, comparison->runs[run]->name);
            free(what);
            return;
        }
    }
}

/* Two real runs never agree to the nanosecond, so equal totals mean one trace given twice. */
static void warn_of_repeats(struct comparison *comparison)
{
    struct map seen = MAP_OF(const char *);
    for (size_t run = 0; run < comparison->added; run++) {
        const char *name = comparison->runs[run]->name;
        double key[] = {comparison->sides[run], comparison->total->values[QUANTITY_CPU_USAGE][run],
                        comparison->total->values[QUANTITY_WEIGHT][run]};
        const char **first = map_get(&seen, key, sizeof key);
        if (*first) {
            diagnostics_add(
                &comparison->diagnostics, DIAGNOSTIC_REPEATED_RUNS,
                "%s and %s have the same totals; if they are one trace, the noise is understated",
                *first, name);
            break;
        }
        *first = name;
    }
    map_free(&seen);
}

void comparison_note_differences(struct comparison *comparison)
{
    for (enum trait trait = 0; trait < TRAITS; trait++) {
        if (trait != TRAIT_LENGTH || !comparison->request.is_per_second)
            warn_of_difference(comparison, trait);
    }
    warn_of_repeats(comparison);
}
