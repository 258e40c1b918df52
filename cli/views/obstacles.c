#include "cli/views/obstacles.h"

#include "analysis/usage/health.h"
#include "cli/output/numbers.h"

#include <math.h>

#define SAY(...) text_append(text, __VA_ARGS__)

void hardware_describe(char **text, const struct hardware *hardware)
{
    SAY("%s", hardware->cpus ? show_many(hardware->cpus, "CPU").text : "CPUs");
    if (hardware->mhz)
        SAY(" at %s MHz", show_count(hardware->mhz).text);
    if (hardware->model)
        SAY(" (%s)", hardware->model);
}

static void describe(char **text, enum obstacle_kind kind, const struct obstacle *obstacle,
                     enum measure measure)
{
    const char *run = obstacle->run ? obstacle->run->name : NULL;
    struct shown time = show_ms(llround(obstacle->time));
    switch (kind) {
    case OBSTACLE_NO_RESULTS:
        SAY("Some results are missing: %s", obstacle->text);
        break;
    case OBSTACLE_CLIPPED:
        SAY("The recording of %s ends inside the range", run);
        break;
    case OBSTACLE_NO_DPC:
        SAY("There are no DPC or ISR records to exclude in %s, as there are in %s", run,
            obstacle->other->name);
        break;
    case OBSTACLE_HARDWARE:
        SAY("The sides have no hardware in common: %s is from ", run);
        hardware_describe(text, &obstacle->run->hardware);
        SAY(", and %s is from ", obstacle->other->name);
        hardware_describe(text, &obstacle->other->hardware);
        break;
    case OBSTACLE_UNSTEADY:
        SAY("In %s, %.0f%% of the samples come one interval after another, against %.0f%% in "
            "%s, so its sampler may be slow",
            run, 100 * obstacle->run->steady_share, 100 * obstacle->other->steady_share,
            obstacle->other->name);
        break;
    case OBSTACLE_UNSEEN:
        SAY("In %s, %s missed about %s of its work", run, measure_name(measure), time.text);
        break;
    case OBSTACLE_UNOWNED:
        SAY("In %s, threads with no known process took %s, which may be its own", run, time.text);
        break;
    case OBSTACLE_UNTAGGED:
        SAY("In %s, it shares a process whose threads without a service's tag took %s, which may "
            "be its own",
            run, time.text);
        break;
    case OBSTACLE_OVERCOUNTED:
        SAY("In %s, lost switches may have added %s to its CPU Usage", run, time.text);
        break;
    case OBSTACLE_SHORTER:
        SAY("The recording of %s covers %s, against the base's %s, and may cut its work short", run,
            show_moment(obstacle->run->seen_length).text,
            show_moment(llround(obstacle->time)).text);
        break;
    case OBSTACLE_UNRECORDED:
        SAY("The recording of %s covers %s of a range of %s", run,
            show_moment(obstacle->run->seen_length).text,
            show_moment(obstacle->run->seen_length + obstacle->run->unrecorded_length).text);
        break;
    case OBSTACLE_CUT_OFF:
        SAY("The base has all of the life of %s, but the recording of %s only part", obstacle->text,
            run);
        break;
    case OBSTACLE_FEWER_SPANS:
        SAY("In %s the phase has %s, against %s in %s", run,
            show_many(obstacle->run->coverage.phase.spans, "span").text,
            show_count(obstacle->other->coverage.phase.spans).text, obstacle->other->name);
        break;
    case OBSTACLE_PHASE_LEFT_OUT:
        SAY("In %s the phase may have gone on for another %s, in spans that lack a Start or a Stop "
            "or that were not recorded",
            run, show_ms(obstacle->run->coverage.phase.left_out).text);
        break;
    default:
        SAY("In %s, %s", run, obstacle->text);
    }
    SAY(". ");
}

static bool has(const struct obstacles *obstacles, enum obstacle_kind kind)
{
    return obstacles->of[kind].is_present;
}

/* Rounded inwards to whole milliseconds. A start that hardly matters is left out. */
static void add_range(char **text, struct span span)
{
    if (span.start > span.end / 1000)
        SAY(" --from %.3fs",
            to_seconds((span.start + MILLISECOND - 1) / MILLISECOND * MILLISECOND));
    SAY(" --to %.3fs", to_seconds(span.end / MILLISECOND * MILLISECOND));
}

void loss_allowance_describe(char **text, double loss)
{
    double percent = fmax(100 * loss, 0.001);
    double unit = pow(10, floor(log10(percent)) - 1);
    SAY(" --allow-loss %g%%", (floor(percent / unit) + 1) * unit);
}

/* An older summary or a table whose length is one of the obstacles. May be NULL. */
static const struct run_record *run_of_unknown_length(const struct obstacles *obstacles)
{
    const struct run_record *runs[] = {obstacles->of[OBSTACLE_SHORTER].run,
                                       obstacles->of[OBSTACLE_SHORTER].other,
                                       obstacles->of[OBSTACLE_UNRECORDED].run};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (runs[i] && !runs[i]->has.unseen)
            return runs[i];
    }
    return NULL;
}

/* Returns whether no option helps. */
static bool advise_without_options(char **text, const struct obstacles *obstacles, bool lacks_range)
{
    if (has(obstacles, OBSTACLE_NO_RESULTS) || has(obstacles, OBSTACLE_BLOCKED))
        SAY("No option makes up for that.");
    else if (has(obstacles, OBSTACLE_UNOWNED))
        SAY("The total of all processes includes those threads; to judge one process, record "
            "with: " RECORD_BOTH_XPERF);
    else if (has(obstacles, OBSTACLE_UNTAGGED))
        SAY("Judge the whole process by its own role, or give the service a process of its own "
            "with: sc config NAME type= own");
    else if (has(obstacles, OBSTACLE_UNSTEADY))
        SAY("Only context switches can tell; record with: " RECORD_BOTH_XPERF);
    else if (lacks_range)
        SAY("No option makes up for that%s.",
            run_of_unknown_length(obstacles) ? ""
            : obstacles->has_summaries
                ? "; record it again, or judge the traces in place of their summaries"
                : "; record it again");
    else
        return false;
    return true;
}

static void advise(char **text, const struct obstacles *obstacles, enum measure measure,
                   int64_t budget)
{
    bool misses_work = has(obstacles, OBSTACLE_PARTIAL) || has(obstacles, OBSTACLE_UNSEEN) ||
                       has(obstacles, OBSTACLE_OVERCOUNTED) || has(obstacles, OBSTACLE_UNRECORDED);
    bool is_shorter = has(obstacles, OBSTACLE_CLIPPED) || has(obstacles, OBSTACLE_SHORTER) ||
                      has(obstacles, OBSTACLE_CUT_OFF) || has(obstacles, OBSTACLE_FEWER_SPANS) ||
                      has(obstacles, OBSTACLE_PHASE_LEFT_OUT);
    double share = misses_work || is_shorter ? obstacles_complete_share(obstacles, measure) : 0;
    const struct run_record *unknown_length = run_of_unknown_length(obstacles);
    if (unknown_length)
        SAY("But %s does not say when its recording began or was stopped; give its trace in its "
            "place. ",
            unknown_length->name);
    if (advise_without_options(text, obstacles, misses_work && share == 0))
        return;
    if (budget > 0 && has(obstacles, OBSTACLE_PHASE_LEFT_OUT)) {
        SAY("Record all of the phase, or leave those spans out with --from and --to.");
        return;
    }
    char *options = NULL;
    if (has(obstacles, OBSTACLE_LOSS))
        loss_allowance_describe(&options, obstacles->loss);
    if (has(obstacles, OBSTACLE_HARDWARE))
        text_append(&options, " --any-host");
    if (share > 0)
        add_range(&options, obstacles->complete);
    else if (is_shorter)
        text_append(&options, " --total");

    if (share > 0)
        SAY("To judge only the part in which %s is complete, ", measure_name(measure));
    else if (is_shorter)
        SAY("Record all of its work or, if each run has that, ");
    else
        SAY("To judge it all the same, ");
    if (has(obstacles, OBSTACLE_NO_DPC))
        SAY("leave out --exclude-dpc-isr%s", options ? " and " : "");
    if (options)
        SAY("give%s", options);
    if (share > 0 && budget > 0)
        SAY(", and that part's share of the budget, %.0fms", share * to_milliseconds(budget));
    if (obstacles->has_summaries && (share > 0 || has(obstacles, OBSTACLE_NO_DPC)))
        SAY(", with the traces in place of their summaries");
    if (share > 0 && is_shorter && !misses_work)
        SAY("; if each run did all its work, give --total in place of that range");
    if (has(obstacles, OBSTACLE_UNRECORDED) && !unknown_length)
        SAY("; if the run did all its work, leave out --to");
    SAY(".");
    free(options);
}

char *obstacles_explain(const struct obstacles *obstacles, enum measure measure,
                        const char *second_look, int64_t budget)
{
    char *text = NULL;
    for (enum obstacle_kind kind = 0; kind < OBSTACLE_KINDS; kind++) {
        if (has(obstacles, kind))
            describe(&text, kind, &obstacles->of[kind], measure);
    }
    if (obstacles->fails_second_look)
        text_append(&text, "%s ", second_look);
    advise(&text, obstacles, measure, budget);
    return text;
}
