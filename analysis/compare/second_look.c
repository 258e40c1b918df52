/*
 * A row passes only if it would also pass with what the new side did not record: its unseen time,
 * and what it would have used in a recording as long as the base's.
 */
#include "analysis/compare/comparison.h"

#include <math.h>

/* What each run has a value of, for one row. */
enum run_value {
    VALUE_MISSED,
    VALUE_UNOWNED,
    VALUE_UNTAGGED,
    VALUE_OVERCOUNTED,
    VALUE_LENGTH,
    VALUE_LIFE,
    VALUE_INSTANCES,
    VALUE_SPANS,
    VALUE_LEFT_OUT_SHARE,
};

static double value_in(const struct run_record *run, const struct presence *presence,
                       enum run_value value, enum measure measure)
{
    const struct unseen *unseen = &presence->unseen;
    const double values[] = {
        [VALUE_MISSED] = (double)unseen->missed[measure],
        [VALUE_UNOWNED] = (double)unseen_unowned(unseen, run->unowned),
        [VALUE_UNTAGGED] = (double)unseen->untagged,
        [VALUE_OVERCOUNTED] = measure == MEASURE_CPU_USAGE ? (double)unseen->overcounted : 0,
        [VALUE_LENGTH] = (double)run->seen_length,
        [VALUE_LIFE] = (double)MIN(span_length(presence->lives.all), run->seen_length),
        [VALUE_INSTANCES] = (double)presence->lives.count,
        [VALUE_SPANS] = (double)run->coverage.phase.spans,
        [VALUE_LEFT_OUT_SHARE] = run_record_left_out_share(run),
    };
    return values[value];
}

static struct estimate means_of(const struct comparison *comparison, const struct compared_row *row,
                                enum run_value value, enum measure measure)
{
    double *values = memory_alloc(comparison->added, sizeof *values);
    for (size_t run = 0; run < comparison->added; run++)
        values[run] = value_in(comparison->runs[run], &row->presences[run], value, measure) *
                      comparison->scales[run];
    struct estimate estimate = estimate_change(row->design, values);
    free(values);
    return estimate;
}

struct estimate compared_unseen(const struct comparison *comparison, const struct compared_row *row,
                                enum measure measure)
{
    return means_of(comparison, row, VALUE_MISSED, measure);
}

/* With a range, totals are meant, unless it ends only because a new recording does. */
static bool do_lengths_matter(const struct comparison *comparison)
{
    bool matter = false;
    for (size_t run = 0; run < comparison->added; run++)
        matter |= comparison_uses_on(comparison, run, SIDE_NEW) &&
                  comparison->runs[run]->ends_with_recording &&
                  !comparison->runs[run]->coverage.phase.spans;
    /* A rate allows for the length, but with an older summary it is per second of the header's. */
    return matter && !comparison->request.judges_totals &&
           (!comparison->request.is_per_second || !comparison->has_unseen);
}

/* The first run of a side in which a program is open-ended, or `added` if there is none. */
static size_t open_ended_run(const struct comparison *comparison,
                             const struct compared_row *program, enum side side)
{
    size_t run = 0;
    while (run < comparison->added &&
           !(design_has_on(program->design, run, side) &&
             lives_are_open_ended(&program->presences[run].lives, comparison->runs[run]->recorded)))
        run++;
    return run;
}

/*
 * What a program would have used in the time by which the new recordings are shorter. `unowned`
 * is further time that may be its own.
 */
static double unrecorded_time(const struct comparison *comparison,
                              const struct compared_row *program, double unowned,
                              const struct estimate *lengths)
{
    if (lengths->change >= 0 || lengths->means[SIDE_NEW] <= 0)
        return 0;
    enum measure measure = comparison->measure;
    size_t open_base = open_ended_run(comparison, program, SIDE_BASE);
    /* An older summary has no lifetimes, so the new side's decide. */
    bool is_open_ended = open_ended_run(comparison, program, SIDE_NEW) < comparison->added ||
                         (open_base < comparison->added && comparison->runs[open_base]->has.unseen);
    bool lacks_instances = comparison->has_unseen &&
                           means_of(comparison, program, VALUE_INSTANCES, measure).change < 0;
    if (!is_open_ended && !lacks_instances)
        return 0;
    struct estimate lives = means_of(comparison, program, VALUE_LIFE, measure);
    double share = -lengths->change / lengths->means[SIDE_NEW];
    /* One that starts late loses a larger share of its life than the recording does. */
    if (lives.means[SIDE_NEW] > 0)
        share = fmax(share, fmin(-lengths->change, -lives.change) / lives.means[SIDE_NEW]);
    return share * (program->estimates[measure].means[SIDE_NEW] +
                    compared_unseen(comparison, program, measure).means[SIDE_NEW] + unowned);
}

/* Whether a run is cut off at an end that the base's life kept well clear of. */
static bool is_cut_off(const struct comparison *comparison, const struct compared_row *program,
                       size_t run, size_t base)
{
    struct span life = program->presences[run].lives.all;
    struct span recorded = comparison->runs[run]->recorded;
    struct span base_life = program->presences[base].lives.all;
    struct span base_recorded = comparison->runs[base]->recorded;
    int64_t margin = span_length(base_recorded) / 50;
    return (life.start <= recorded.start && base_life.start - base_recorded.start > margin) ||
           (life.end >= recorded.end && base_recorded.end - base_life.end > margin);
}

/* If the base has all of a program's life and the new side only part, no rate gives the rest. */
static void check_cut_off(const struct comparison *comparison, const struct compared_row *program,
                          double least, struct obstacles *obstacles)
{
    double base_time = program->estimates[comparison->measure].means[SIDE_BASE];
    size_t base = comparison_first_run(comparison, SIDE_BASE);
    size_t instances = program->presences[base].lives.count;
    bool is_base_open = open_ended_run(comparison, program, SIDE_BASE) < comparison->added;
    /* Of a program that keeps starting, only one instance is cut off. */
    if (base_time <= least || comparison->request.is_per_second ||
        (is_base_open && (instances <= 1 || base_time <= 2 * least * (double)instances)))
        return;
    for (size_t run = 0; run < comparison->added; run++) {
        if (comparison_uses_on(comparison, run, SIDE_NEW) && comparison->runs[run]->has.unseen &&
            program->presences[run].lives.count > 0 && is_cut_off(comparison, program, run, base))
            obstacles_add(obstacles, OBSTACLE_CUT_OFF,
                          (struct obstacle){.run = comparison->runs[run],
                                            .text = program->name,
                                            .time = base_time});
    }
}

/* Returns the time that the row lacks for the new side's being shorter. */
static double look_at_lengths(const struct comparison *comparison, const struct compared_row *row,
                              const struct estimate *lengths, struct obstacles *obstacles)
{
    bool is_total = row == comparison->total;
    const struct compared_row *const *programs =
        is_total ? array_first(&comparison->programs) : &row;
    double unowned = means_of(comparison, row, VALUE_UNOWNED, comparison->measure).means[SIDE_NEW];
    double time = 0;
    for (size_t i = 0; i < (is_total ? array_count(&comparison->programs) : 1); i++) {
        time += unrecorded_time(comparison, programs[i], unowned, lengths);
        check_cut_off(comparison, programs[i], row->judgement.threshold, obstacles);
    }
    return time;
}

/* The judged run of a side with the highest value or, if `sign` is -1, the lowest. */
static struct obstacle most_of(const struct comparison *comparison, const struct compared_row *row,
                               enum run_value value, enum side side, double sign)
{
    struct obstacle most = {0};
    for (size_t run = 0; run < comparison->added; run++) {
        double time =
            value_in(comparison->runs[run], &row->presences[run], value, comparison->measure);
        if (design_has_on(row->design, run, side) && (!most.run || sign * time > sign * most.time))
            most = (struct obstacle){.run = comparison->runs[run], .time = time};
    }
    return most;
}

/* The time that a row lacks because the new side has less of the phase, and the reason. */
static double look_at_phase(const struct comparison *comparison, const struct compared_row *row,
                            enum obstacle_kind *kind, struct obstacle *obstacle)
{
    enum measure measure = comparison->measure;
    struct estimate spans = means_of(comparison, row, VALUE_SPANS, measure);
    if (comparison->request.judges_totals || comparison->request.is_per_second ||
        spans.means[SIDE_NEW] <= 0)
        return 0;
    double fewer = -spans.change / spans.means[SIDE_NEW];
    double left_out = means_of(comparison, row, VALUE_LEFT_OUT_SHARE, measure).change;
    *kind = fewer > left_out ? OBSTACLE_FEWER_SPANS : OBSTACLE_PHASE_LEFT_OUT;
    *obstacle = fewer > left_out ? most_of(comparison, row, VALUE_SPANS, SIDE_NEW, -1)
                                 : most_of(comparison, row, VALUE_LEFT_OUT_SHARE, SIDE_NEW, 1);
    obstacle->other = most_of(comparison, row, VALUE_SPANS, SIDE_BASE, 1).run;
    return fmax(fmax(fewer, left_out), 0) * row->estimates[measure].means[SIDE_NEW];
}

static void look_again(const struct comparison *comparison, const struct compared_row *row,
                       struct obstacles *obstacles)
{
    static const struct {
        enum obstacle_kind kind;
        enum run_value value;
        enum side side;
    } parts[] = {{OBSTACLE_UNSEEN, VALUE_MISSED, SIDE_NEW},
                 {OBSTACLE_UNOWNED, VALUE_UNOWNED, SIDE_NEW},
                 {OBSTACLE_OVERCOUNTED, VALUE_OVERCOUNTED, SIDE_BASE}};
    enum measure measure = comparison->measure;
    struct estimate lengths = means_of(comparison, row, VALUE_LENGTH, measure);
    double unrecorded =
        do_lengths_matter(comparison) ? look_at_lengths(comparison, row, &lengths, obstacles) : 0;
    enum obstacle_kind phase_kind = OBSTACLE_FEWER_SPANS;
    struct obstacle phase_obstacle = {0};
    double outside_phase = look_at_phase(comparison, row, &phase_kind, &phase_obstacle);
    double times[COUNT_OF(parts)];
    /* The base lacks its own untagged time too, so only growth counts. */
    double untagged = fmax(means_of(comparison, row, VALUE_UNTAGGED, measure).change, 0);
    double added = unrecorded + outside_phase + untagged;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        added += times[i] = means_of(comparison, row, parts[i].value, measure).means[parts[i].side];
    double change = row->estimates[measure].change;
    double limit = 2 * row->judgement.threshold;
    obstacles->second_look = change + added;
    obstacles->fails_second_look = row->judgement.outcome != OUTCOME_REGRESSION && change < limit &&
                                   obstacles->second_look >= limit;
    if (!obstacles->fails_second_look)
        return;

    /* Only the parts that matter are named. */
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (times[i] > added / 10)
            obstacles_add(obstacles, parts[i].kind,
                          most_of(comparison, row, parts[i].value, parts[i].side, 1));
    }
    if (untagged > added / 10)
        obstacles_add(obstacles, OBSTACLE_UNTAGGED,
                      most_of(comparison, row, VALUE_UNTAGGED, SIDE_NEW, 1));
    if (outside_phase > added / 10)
        obstacles_add(obstacles, phase_kind, phase_obstacle);
    struct obstacle longest = most_of(comparison, row, VALUE_LENGTH, SIDE_BASE, 1);
    if (unrecorded > added / 10)
        obstacles_add(
            obstacles, OBSTACLE_SHORTER,
            (struct obstacle){.run = most_of(comparison, row, VALUE_LENGTH, SIDE_NEW, -1).run,
                              .other = longest.run,
                              .time = longest.time});
}

struct obstacles compared_obstacles(const struct comparison *comparison,
                                    const struct compared_row *row)
{
    struct obstacles obstacles = {0};
    enum measure measure = comparison->measure;
    for (size_t i = 0; i < comparison->added; i++) {
        const struct run_record *run = comparison->runs[i];
        /* A truncated trace can lose its host name and so be left out. It still blocks the gate. */
        if (comparison_uses(comparison, i) || !run->host)
            obstacles_add_run(
                &obstacles, run, measure, comparison->request.allowed_loss,
                (struct work){row->values[measure][i] / comparison->scales[i],
                              value_in(run, &row->presences[i], VALUE_MISSED, measure),
                              row == comparison->total ? lives_of_one(run->recorded)
                                                       : row->presences[i].lives});
    }
    comparison_check_likeness(comparison, &obstacles);
    look_again(comparison, row, &obstacles);
    return obstacles;
}
