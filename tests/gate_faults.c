/*
 * Whatever is wrong with the recordings, a gate never passes a slower build; and when nothing is,
 * it passes an equal one. ETLCMP_ROUNDS=100 gives the figures in docs/ci.md.
 */
#include "analysis/compare/statistics.h"
#include "testdata/random.h"
#include "tests/support/runs.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum fault {
    SWITCHES_START_LATE,
    SAMPLER_STARTS_LATE,
    BOTH_START_LATE,
    SAMPLER_STOPS_EARLY,
    SAMPLER_STALLS,
    SAMPLER_IS_SLOW,
    RING_WRAPS,
    SWITCHES_ARE_LOST,
    THREADS_ARE_UNRECORDED,
    DPCS_ARE_UNRECORDED,
    LENGTH_DIFFERS,
    HARDWARE_DIFFERS,
    HEADER_ENDS_LATE,
    FILE_IS_CUT,
    FILE_IS_DAMAGED,
    FAULTS
};

enum {
    DURATION_MS = 2000,
};

struct build {
    char *faults; /* further lines of the scenario */
    int work_percent;
    int kept_percent;    /* of the file */
    int damaged_percent; /* where in the file; 0 for nowhere */
    int ring_percent;    /* of its buffers that a ring keeps; 0 for no ring */
    bool loses_switches;
};

struct trial {
    uint64_t random;
    int seed;
    int cpus;
    bool has_samples, has_switches, is_tickless;
    const char *machine;
    struct build sides[2];
    bool excludes_dpcs;
    bool needs_base_to_show; /* a slow sampler, with samples alone on CPUs that sleep */
};

#define BETWEEN(low, high) (int)random_between(&trial->random, low, high)

static struct trial *trial_create(int seed)
{
    struct trial *trial = keep(NEW(struct trial, .random = (uint64_t)seed, .seed = seed));
    int measures = BETWEEN(0, 5);
    trial->cpus = BETWEEN(1, 1 << BETWEEN(0, 6));
    trial->has_samples = measures != 0;
    trial->has_switches = measures != 1;
    trial->is_tickless = BETWEEN(0, 1);
    /* A real machine starts its recordings a little late, and ends its header later still. */
    int start = BETWEEN(0, 30000);
    trial->machine =
        FORMAT("machine cpus=%d duration=%dms\nsampler tickless=%s jitter=%d from=%d to=%s\n"
               "file buffer_kb=8 switches=%s switches_from=%d late_end=%dms stacks=%s\n"
               "dpc driver=a.sys at=300 period=1013 length=200\n",
               trial->cpus, DURATION_MS, trial->is_tickless ? "yes" : "no", BETWEEN(0, 1) * 20,
               start + 1000, trial->has_samples ? "10s" : "0", trial->has_switches ? "v2" : "none",
               start, BETWEEN(0, 150), BETWEEN(0, 1) ? "plain" : "none");
    for (int side = SIDE_BASE; side <= SIDE_NEW; side++)
        trial->sides[side] = (struct build){.work_percent = 100, .kept_percent = 100};
    return trial;
}

/* Both sides have the same threads, and differ in how long each one works. */
static const char *workload(const struct trial *whole, int side)
{
    struct trial *trial = &(struct trial){.random = (uint64_t)whole->seed << 32};
    int threads = BETWEEN(1, 3);
    int percent = whole->sides[side].work_percent;
    char *text = text_format("machine seed=%d\nprocess name=app.exe\n", 2 * whole->seed + side);
    for (int i = 0; i < threads; i++) {
        /* With switches, half of the threads are locked to the sampler. */
        int period = 1000 * BETWEEN(20, 40) + (whole->has_switches && BETWEEN(0, 1) ? 0 : 377);
        text_append(&text, "thread period=%d run=%d spread=3 stacks=app.exe!main %s\n", period,
                    period / threads * BETWEEN(25, 35) / 100 * percent / 100,
                    BETWEEN(0, 1) ? "cpu=0" : "");
    }
    text_append(&text, "process name=other.exe\nthread period=4159 run=%d\n", 2 * percent);
    return keep(text);
}

static void add_fault(struct trial *trial, enum fault fault, int which)
{
    struct build *side = &trial->sides[which];
    int size = BETWEEN(1, BETWEEN(0, 2) ? 600 : 1500);
    int at = BETWEEN(0, DURATION_MS - size);
    int cpu = BETWEEN(0, 1) ? 0 : BETWEEN(0, trial->cpus - 1);
#define ADD(...) text_append(&side->faults, __VA_ARGS__)
    if (fault == SWITCHES_START_LATE || fault == BOTH_START_LATE)
        ADD("file switches_from=%dms\n", size);
    if (fault == SAMPLER_STARTS_LATE || fault == BOTH_START_LATE)
        ADD("sampler from=%dms\n", size);
    if (fault == SAMPLER_STOPS_EARLY && trial->has_samples)
        ADD("sampler to=%dms\n", DURATION_MS - size);
    /* With samples alone, a CPU that stalls looks just like one that sleeps. */
    if (fault == SAMPLER_STALLS && (trial->has_switches || !trial->is_tickless))
        ADD("stall cpu=%d at=%dms length=%dms\n", cpu, at, size);
    if (fault == SAMPLER_IS_SLOW) {
        ADD("sampler slowness=%d%%\n", BETWEEN(101, 400));
        trial->needs_base_to_show |= !trial->has_switches && trial->is_tickless;
    }
    if (fault == RING_WRAPS)
        side->ring_percent = 100 - 100 * size / DURATION_MS;
    if (fault == SWITCHES_ARE_LOST) {
        ADD("loss cpu=%d at=%dms length=%dms\n", cpu, at, size);
        side->loses_switches = true;
    }
    if (fault == THREADS_ARE_UNRECORDED)
        ADD("file threads=no\n");
    if (fault == DPCS_ARE_UNRECORDED) {
        ADD("file interrupts=no\n");
        trial->excludes_dpcs = true;
    }
    if (fault == LENGTH_DIFFERS)
        ADD("machine duration=%dms\n", DURATION_MS + (which == SIDE_BASE ? size : -size));
    if (fault == HARDWARE_DIFFERS) {
        int percent = which == SIDE_BASE ? BETWEEN(70, 98) : BETWEEN(102, 150);
        ADD("machine mhz=%d\n", 30 * percent);
        side->work_percent = side->work_percent * 100 / percent;
    }
    if (fault == HEADER_ENDS_LATE)
        ADD("file late_end=%dms\n", size);
    if (fault == FILE_IS_CUT)
        side->kept_percent = 100 - 100 * size / DURATION_MS;
    if (fault == FILE_IS_DAMAGED)
        side->damaged_percent = BETWEEN(10, 90);
}

static const char *with_damage(const char *path, const struct build *side)
{
    if (side->kept_percent == 100 && !side->damaged_percent)
        return path;
    FILE *file = fopen(path, "r+b");
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    long size = ftell(file);
    assert_int_equal(fseek(file, size * side->damaged_percent / 100, SEEK_SET), 0);
    for (long i = 0; side->damaged_percent && i < size / 20; i++)
        fputc(0x55, file);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(truncate(path, MAX(size * side->kept_percent / 100, 8192)), 0);
    return path;
}

/* Leaves the time that app.exe really ran in `*true_ms`, and the whole scenario in `*text`. */
static const char *record(struct trial *trial, int which, double *true_ms, const char **text)
{
    struct build *side = &trial->sides[which];
    const char *name = which == SIDE_BASE ? "base" : "new";
    struct scenario truth;
    *text =
        FORMAT("%s%s%s", trial->machine, workload(trial, which), side->faults ? side->faults : "");
    free(side->faults);
    const char *path = simulated_with_truth(name, *text, &truth);
    *true_ms = 0;
    ARRAY_EACH (const struct sim_thread, thread, &truth.threads)
        *true_ms += thread->process == 0 ? (double)thread->truth.run_time / 1000 : 0;
    /* Windows counts the events that it loses. */
    if (side->loses_switches && trial->has_switches)
        *text = FORMAT("%sfile events_lost=%d\n", *text, (int)truth.truth.lost_switches);
    scenario_free(&truth);
    if (side->ring_percent) {
        struct stat status;
        assert_int_equal(stat(path, &status), 0);
        *text = FORMAT("%sfile ring=%d\n", *text,
                       (int)MAX(status.st_size / 8192 * side->ring_percent / 100, 2));
    }
    if (side->ring_percent || side->loses_switches)
        simulated(name, *text);
    *text = FORMAT("%s# %d%% of the file is kept, with damage at %d%%\n", *text, side->kept_percent,
                   side->damaged_percent);
    return with_damage(path, side);
}

/* The trace itself, its summary or its dump. */
static const char *in_some_form(struct trial *trial, const char *trace)
{
    int form = BETWEEN(0, 5);
    const char *path = FORMAT("%s.%s", trace, form == 0 ? "csv" : "json");
    struct outcome run = {-1};
    if (form == 0 && trial->cpus <= 16)
        run = run_etlcmp("export", trace, "--format", "xperf-csv", "-o", path);
    else if (form == 1 && !trial->excludes_dpcs)
        run = run_etlcmp(trace, "--format", "json", "-o", path);
    return run.status == EXITED_DONE ? path : trace;
}

struct judged {
    const char *base, *new;
    const char *story; /* to repeat it by */
    double new_ms;
    struct outcome run;
};

static struct judged judge(struct trial *trial)
{
    const char *texts[2];
    struct judged judged;
    double base_ms;
    judged.base = in_some_form(trial, record(trial, SIDE_BASE, &base_ms, &texts[SIDE_BASE]));
    judged.new = in_some_form(trial, record(trial, SIDE_NEW, &judged.new_ms, &texts[SIDE_NEW]));
    /* Over 2 s, that is the usual floor. As 20 ms a second it would be more than the 5%. */
    const char *options = FORMAT("--allow-loss 50%% %s %s %s", BETWEEN(0, 2) ? "-p app" : "",
                                 BETWEEN(0, 5) ? "" : "--per-second --min 10ms",
                                 trial->excludes_dpcs ? "--exclude-dpc-isr" : "");
    judged.run =
        run_shell("\"$0\" diff \"$1\" \"$2\" --fail-over 5% $3", judged.base, judged.new, options);
    judged.story =
        FORMAT("trial %d, %s\n%s:\n%s\n%s:\n%s\n%s%s", trial->seed, options, judged.base,
               texts[SIDE_BASE], judged.new, texts[SIDE_NEW], judged.run.out, judged.run.err);
    assert_int_not_equal(judged.run.status, EXITED_ERROR);
    return judged;
}

TEST(no_fault_lets_a_slower_build_pass)
{
    int trials = 100 * test_rounds();
    int counts[EXITED_UNFIT + 1] = {0};
    for (int seed = 1; seed <= trials; seed++) {
        struct trial *trial = trial_create(seed);
        trial->sides[SIDE_NEW].work_percent = BETWEEN(0, 1) ? 116 : BETWEEN(116, 160);
        for (int faults = BETWEEN(1, 2); faults > 0; faults--) {
            enum fault fault = (enum fault)BETWEEN(0, FAULTS - 1);
            add_fault(trial, fault, BETWEEN(0, 2) ? SIDE_NEW : SIDE_BASE);
        }
        struct judged judged = judge(trial);
        counts[judged.run.status]++;
        if (judged.run.status == EXITED_DONE)
            fprintf(stderr, "it passes: %s\n", judged.story);

        if (trial->needs_base_to_show)
            continue;
        struct outcome budget = run_etlcmp("batch", judged.new, "--allow-loss", "50%", "--budget",
                                           FORMAT("app=%.0fms", judged.new_ms / 1.15));
        counts[EXITED_DONE] += budget.status == EXITED_DONE;
        if (budget.status == EXITED_DONE)
            fprintf(stderr, "it passes a budget: %s\n%s", judged.story, budget.out);
    }
    printf("# %d slower builds: %d pass, %d fail, %d are unfit\n", trials, counts[EXITED_DONE],
           counts[EXITED_GATE_FAILED], counts[EXITED_UNFIT]);
    assert_int_equal(counts[EXITED_DONE], 0);
    assert_true(counts[EXITED_GATE_FAILED] > trials / 4);
}

TEST(with_ragged_edges_alone_an_equal_build_passes)
{
    int trials = 20 * test_rounds();
    int passed = 0;
    for (int seed = 1; seed <= trials; seed++) {
        struct trial *trial = trial_create(-seed);
        trial->seed = seed;
        for (int side = SIDE_BASE; side <= SIDE_NEW; side++) {
            int start = BETWEEN(4, 30);
            text_append(&trial->sides[side].faults,
                        "machine duration=%dms\nsampler from=%dms\nfile switches_from=%dms\n",
                        DURATION_MS + BETWEEN(0, 20), start + 1, start);
        }
        struct judged judged = judge(trial);
        passed += judged.run.status == EXITED_DONE;
        if (judged.run.status == EXITED_UNFIT)
            FAIL("it is unfit: %s", judged.story);
    }
    printf("# %d equal builds: %d pass\n", trials, passed);
    assert_true(passed >= trials * 95 / 100);
}

RUN_CASES(CASE(no_fault_lets_a_slower_build_pass),
          CASE(with_ragged_edges_alone_an_equal_build_passes))
