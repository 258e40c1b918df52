/* Ways in which the two sides can be too unlike for any row to pass. */
#include "analysis/compare/comparison.h"

/* The first used run that has a diagnostic or, unless `has_it`, that lacks it. May be NULL. */
static const struct run_record *run_with(const struct comparison *comparison,
                                         enum diagnostic_kind kind, bool has_it)
{
    for (size_t run = 0; run < comparison->added; run++) {
        if (comparison_uses(comparison, run) &&
            diagnostics_have(&comparison->runs[run]->diagnostics, kind) == has_it)
            return comparison->runs[run];
    }
    return NULL;
}

/* Where CPUs sleep, samples alone cannot tell short runs from a slow sampler. */
static void check_steadiness(const struct comparison *comparison, struct obstacles *obstacles)
{
    const struct run_record *base = comparison->runs[comparison_first_run(comparison, SIDE_BASE)];
    for (size_t i = 0; i < comparison->added && comparison->measure == MEASURE_WEIGHT; i++) {
        const struct run_record *run = comparison->runs[i];
        if (comparison_uses_on(comparison, i, SIDE_NEW) && !run->has.cpu_usage &&
            !diagnostics_have(&run->diagnostics, DIAGNOSTIC_SLOW_SAMPLER) &&
            base->steady_share > 0.25 && run->steady_share < base->steady_share / 5)
            obstacles_add(obstacles, OBSTACLE_UNSTEADY,
                          (struct obstacle){.run = run, .other = base});
    }
}

void comparison_check_likeness(const struct comparison *comparison, struct obstacles *obstacles)
{
    check_steadiness(comparison, obstacles);
    const struct run_record *without_dpcs = run_with(comparison, DIAGNOSTIC_NO_DPC_ISR, true);
    const struct run_record *with_dpcs = run_with(comparison, DIAGNOSTIC_NO_DPC_ISR, false);
    const struct run_record *clipped = run_with(comparison, DIAGNOSTIC_RANGE_CLIPPED, true);
    if (without_dpcs && with_dpcs && comparison->measure == MEASURE_CPU_USAGE)
        obstacles_add(obstacles, OBSTACLE_NO_DPC,
                      (struct obstacle){.run = without_dpcs, .other = with_dpcs});
    if (clipped && diagnostics_have(&comparison->diagnostics, DIAGNOSTIC_DIFFERENT_LENGTHS) &&
        !comparison->request.judges_totals)
        obstacles_add(obstacles, OBSTACLE_CLIPPED, (struct obstacle){.run = clipped});
    if (comparison->lacks_common_hardware && !comparison->request.allows_any_hardware)
        obstacles_add(obstacles, OBSTACLE_HARDWARE,
                      (struct obstacle){
                          .run = comparison->runs[comparison_first_run(comparison, SIDE_NEW)],
                          .other = comparison->runs[comparison_first_run(comparison, SIDE_BASE)]});
    ARRAY_EACH (const struct diagnostic, diagnostic, &comparison->diagnostics.items) {
        if (diagnostic->kind == DIAGNOSTIC_MISSING_RESULTS)
            obstacles->of[OBSTACLE_NO_RESULTS] = /* the last one says what to do */
                (struct obstacle){true, .text = diagnostic->message};
    }
}
