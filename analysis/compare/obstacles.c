#include "analysis/compare/obstacles.h"

void obstacles_add(struct obstacles *obstacles, enum obstacle_kind kind, struct obstacle obstacle)
{
    obstacle.is_present = true;
    if (!obstacles->of[kind].is_present || obstacle.time > obstacles->of[kind].time)
        obstacles->of[kind] = obstacle;
}

void obstacles_add_run(struct obstacles *obstacles, const struct run_record *run,
                       enum measure measure, double allowed_loss, double time, double unseen)
{
    ARRAY_EACH (const struct diagnostic, diagnostic, &run->diagnostics.items) {
        const struct diagnostic_spec *spec = &diagnostic_specs[diagnostic->kind];
        enum gate_effect effect = measure == MEASURE_WEIGHT ? spec->on_weight : spec->on_cpu_usage;
        struct obstacle obstacle = {.run = run, .text = diagnostic->message};
        if (effect == GATE_BLOCKED)
            obstacles_add(obstacles, OBSTACLE_BLOCKED, obstacle);
        if (effect == GATE_LOSS &&
            (allowed_loss == 0 || run->loss > allowed_loss || run->loss >= 1)) {
            /* A loss of 1 is one of unknown size, or a contradiction. */
            obstacles_add(obstacles, run->loss < 1 ? OBSTACLE_LOSS : OBSTACLE_BLOCKED, obstacle);
            obstacles->loss = MAX(obstacles->loss, run->loss);
        }
        if (effect == GATE_PARTIAL && (!run->has.unseen || unseen > time / 100))
            obstacles_add(obstacles, OBSTACLE_PARTIAL, obstacle);
    }
    obstacles->complete = obstacles->run_count++ == 0
                              ? run->complete[measure]
                              : span_clip(obstacles->complete, run->complete[measure]);
    obstacles->has_summaries |= run->is_summary;
}

static bool has_any_before(const struct obstacles *obstacles, enum obstacle_kind end)
{
    for (enum obstacle_kind kind = 0; kind < end; kind++) {
        if (obstacles->of[kind].is_present)
            return true;
    }
    return false;
}

bool obstacles_prevent_judging(const struct obstacles *obstacles)
{
    return has_any_before(obstacles, OBSTACLE_HARDWARE);
}

bool obstacles_prevent_passing(const struct obstacles *obstacles)
{
    return has_any_before(obstacles, OBSTACLE_KINDS);
}

bool obstacles_lie_outside_complete(const struct obstacles *obstacles, enum measure measure)
{
    static const enum obstacle_kind kinds[] = {OBSTACLE_UNSEEN, OBSTACLE_OVERCOUNTED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct run_record *run = obstacles->of[kinds[i]].run;
        /* If nearly all of the run is complete, its losses have no known place. */
        if (run &&
            span_length(run->complete[measure]) > run->recorded_length - run->recorded_length / 100)
            return false;
    }
    return span_length(obstacles->complete) >= 10 * MILLISECOND;
}
