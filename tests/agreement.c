/* On seeded schedules, ranges and selections, every command and export gives the same totals. */
#include "base/text.h"
#include "testdata/random.h"
#include "tests/support/schedules.h"
#include "tests/support/sql.h"

/* One trace, and the part of it that every command is asked about. */
struct query {
    struct schedule schedule;
    const char *range;     /* options, or "" */
    const char *selection; /* likewise */
};

/* Of the selected threads, without Idle. */
struct view_totals {
    double samples, weight_ms, cpu_usage_ms;
};

static struct outcome run_query(const struct query *query, const char *command)
{
    /* The shell splits the options into words, but expands no glob. */
    return run_shell("set -f; \"$0\" $1 \"$2\" $3 $4", command, query->schedule.path, query->range,
                     query->selection);
}

static json_object *query_json(const struct query *query, const char *command)
{
    return json_output(run_query(query, FORMAT("%s --format json", command)));
}

static void check_near(const struct query *query, const char *what, double actual, double expected,
                       double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        FAIL("%s is %.6f, but should be %.6f, with \"%s %s\" on:\n%s", what, actual, expected,
             query->range, query->selection, query->schedule.text);
}

/* Times are whole microseconds, so this allows only for rounding in the sums. */
static void check_equal(const struct query *query, const char *what, double actual, double expected)
{
    check_near(query, what, actual, expected, 1e-5);
}

static void check_totals(const struct query *query, const char *view, struct view_totals actual,
                         struct view_totals expected)
{
    check_equal(query, FORMAT("the sample count of %s", view), actual.samples, expected.samples);
    check_equal(query, FORMAT("the Weight of %s", view), actual.weight_ms, expected.weight_ms);
    check_equal(query, FORMAT("the CPU Usage of %s", view), actual.cpu_usage_ms,
                expected.cpu_usage_ms);
}

static struct view_totals totals_of(json_object *object, const char *list)
{
    return (struct view_totals){json_sum(object, list, "samples"),
                                json_sum(object, list, "weight_ms"),
                                json_sum(object, list, "cpu_usage_ms")};
}

/* The sum of a figure over a list that each item of another list holds. */
static double nested_sum(json_object *object, const char *outer, const char *inner, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < json_length(object, outer); i++)
        sum += json_sum(json_item(object, outer, i), inner, key);
    return sum;
}

/* The sum of a figure over the roots of a call tree, which are the processes. */
static double tree_total(json_object *stacks, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < json_length(stacks, "tree"); i++) {
        json_object *node = json_item(stacks, "tree", i);
        if (json_number(node, "depth") == 0)
            sum += json_number(node, key);
    }
    return sum;
}

static void check_report(const struct query *query, struct view_totals expected)
{
    json_object *report = query_json(query, "--by thread");
    struct view_totals threads = {nested_sum(report, "processes", "threads", "samples"),
                                  nested_sum(report, "processes", "threads", "weight_ms"),
                                  nested_sum(report, "processes", "threads", "cpu_usage_ms")};
    check_totals(query, "--by thread", threads, expected);
    check_totals(query, "--by cpu", totals_of(query_json(query, "--by cpu"), "cpus"), expected);
    report = query_json(query, "--by module");
    check_equal(query, "the sample count of --by module",
                nested_sum(report, "processes", "modules", "samples"), expected.samples);
    check_equal(query, "the Weight of --by module",
                nested_sum(report, "processes", "modules", "weight_ms"), expected.weight_ms);
}

static void check_commands(const struct query *query, struct view_totals expected)
{
    check_totals(query, "timeline",
                 totals_of(query_json(query, "timeline --bucket 7ms"), "buckets"), expected);
    check_equal(query, "the running time of latency",
                json_sum(query_json(query, "latency --top 0"), "threads", "running_ms"),
                expected.cpu_usage_ms);
    json_object *stacks = query_json(query, "stacks --top 0");
    check_equal(query, "the sample count of stacks", tree_total(stacks, "samples"),
                expected.samples);
    check_equal(query, "the Weight of stacks", tree_total(stacks, "weight_ms"), expected.weight_ms);
}

static void check_folded(const struct query *query, struct view_totals expected)
{
    double samples = 0;
    char *rest = keep(text_copy(output_of(run_query(query, "export --format folded"))));
    while (*rest)
        samples += strtod(strrchr(text_cut(&rest, '\n'), ' '), NULL);
    check_equal(query, "the sample count of folded", samples, expected.samples);
}

/* Each CPU's lines are in time order, so a task runs from one switch to the next. */
static double time_in_ftrace(const char *lines)
{
    double sum = 0;
    double since[TRACE_MAX_CPUS] = {0};
    for (char *rest = keep(text_copy(lines)); *rest;) {
        const char *line = text_cut(&rest, '\n');
        if (!strstr(line, ": sched_switch: "))
            continue;
        char *after_cpu;
        long cpu = strtol(strchr(line, '[') + 1, &after_cpu, 10);
        double time = 1000 * strtod(after_cpu + 1, NULL);
        sum += since[cpu] > 0 ? time - since[cpu] : 0;
        since[cpu] = strstr(line, " next_pid=0 ") ? 0 : time;
    }
    return sum;
}

static void check_perfetto(const struct query *query, struct view_totals expected)
{
    json_object *trace = json_output(run_query(query, "export --format perfetto"));
    double samples = 0;
    double on_cpu_tracks = 0;
    double on_thread_tracks = 0;
    for (size_t i = 0; i < json_length(trace, "traceEvents"); i++) {
        json_object *event = json_item(trace, "traceEvents", i);
        const char *category = json_has(event, "cat") ? json_text(event, "cat") : "";
        if (strcmp(category, "sample") == 0)
            samples++;
        else if (strcmp(category, "run") == 0)
            on_cpu_tracks += json_number(event, "dur") / 1000;
        else if (strcmp(category, "running") == 0)
            on_thread_tracks += json_number(event, "dur") / 1000;
    }
    check_equal(query, "the sample count of perfetto", samples, expected.samples);
    check_equal(query, "the time on perfetto's CPUs", on_cpu_tracks, expected.cpu_usage_ms);
    check_equal(query, "the time on perfetto's threads", on_thread_tracks, expected.cpu_usage_ms);
    check_equal(query, "the time in perfetto's schedule",
                time_in_ftrace(json_text(trace, "systemTraceEvents")), expected.cpu_usage_ms);
}

static uint64_t take_varint(struct bytes *message)
{
    uint64_t value = 0;
    for (unsigned shift = 0; message->size > 0 && shift < 64; shift += 7) {
        uint8_t byte = *message->data++;
        message->size--;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    FAIL("the profile has a broken number");
}

struct protobuf_field {
    uint64_t number;
    uint64_t value;     /* of a number */
    struct bytes bytes; /* of a string or a message */
};

static struct protobuf_field take_field(struct bytes *message)
{
    enum {
        HAS_LENGTH = 2
    };
    uint64_t tag = take_varint(message);
    struct protobuf_field field = {tag >> 3, take_varint(message)};
    if ((tag & 7) == HAS_LENGTH) {
        assert_true(field.value <= message->size);
        field.bytes = (struct bytes){message->data, field.value};
        *message = (struct bytes){message->data + field.value, message->size - field.value};
    }
    return field;
}

/* A Sample's values are its count, and then its Weight in nanoseconds. */
static void add_pprof_sample(struct view_totals *totals, struct bytes sample)
{
    enum {
        SAMPLE_VALUE = 2
    };
    for (int values = 0; sample.size > 0;) {
        struct protobuf_field field = take_field(&sample);
        if (field.number != SAMPLE_VALUE)
            continue;
        if (values++ == 0)
            totals->samples += (double)field.value;
        else
            totals->weight_ms += (double)field.value / 1e6;
    }
}

static void check_pprof(const struct query *query, struct view_totals expected)
{
    enum {
        PROFILE_SAMPLE = 2
    };
    const char *path = scratch_path("profile");
    assert_status(run_shell("set -f; \"$0\" export \"$1\" --format pprof $2 $3 | gzip -d > \"$4\"",
                            query->schedule.path, query->range, query->selection, path),
                  EXITED_DONE);
    struct view_totals totals = {0};
    for (struct bytes profile = read_file(path); profile.size > 0;) {
        struct protobuf_field field = take_field(&profile);
        if (field.number == PROFILE_SAMPLE)
            add_pprof_sample(&totals, field.bytes);
    }
    check_equal(query, "the sample count of pprof", totals.samples, expected.samples);
    check_equal(query, "the Weight of pprof", totals.weight_ms, expected.weight_ms);
}

/* A dump of a range would lack the switches around it, so the whole trace is exported. */
static void check_xperf_csv(const struct query *query, struct view_totals expected)
{
    struct query copy = *query;
    copy.schedule.path = scratch_path("exported.csv");
    assert_status(run_etlcmp("export", query->schedule.path, "--format", "xperf-csv", "-o",
                             copy.schedule.path),
                  EXITED_DONE);
    check_totals(query, "xperf-csv", totals_of(query_json(&copy, ""), "processes"), expected);
    check_equal(query, "the off-CPU time of xperf-csv",
                json_sum(query_json(&copy, "latency --top 0"), "threads", "off_cpu_ms"),
                json_sum(query_json(query, "latency --top 0"), "threads", "off_cpu_ms"));
}

static const char *query_database(const struct query *query)
{
    return exported_database(query->schedule.path, FORMAT("%s %s", query->range, query->selection));
}

static void check_sqlite(const struct query *query, struct view_totals expected)
{
    const char *database = query_database(query);
    struct view_totals totals = {
        sql_number(database, "SELECT count(*) FROM samples"),
        sql_number(database, "SELECT sum(weight_ns) / 1e6 FROM samples"),
        sql_number(database, "SELECT sum(end_ns - start_ns) / 1e6 FROM runs")};
    check_totals(query, "sqlite", totals, expected);
    totals.samples = sql_number(database, "SELECT sum(samples) FROM function_usage");
    totals.weight_ms = sql_number(database, "SELECT sum(weight_ns) / 1e6 FROM function_usage");
    totals.cpu_usage_ms = sql_number(database, "SELECT sum(cpu_usage_ns) / 1e6 FROM process_usage");
    check_totals(query, "sqlite's views", totals, expected);
}

static void check_cpu_time(const struct query *query)
{
    struct view_totals by_process = totals_of(query_json(query, ""), "processes");
    assert_true(by_process.samples > 0 && by_process.cpu_usage_ms > 0);
    check_report(query, by_process);
    check_commands(query, by_process);
    check_folded(query, by_process);
    check_perfetto(query, by_process);
    check_pprof(query, by_process);
    check_xperf_csv(query, by_process);
    check_sqlite(query, by_process);
}

/* Only the text of "stacks --waits" has this figure, rounded to 0.01 ms. */
static double preempted_ms(const struct query *query)
{
    const char *text = replaced(output_of(run_query(query, "stacks --waits")), "\n", " ");
    assert_contains(text, "took another ");
    char *digits = keep(text_copy(strstr(text, "took another ")));
    size_t length = 0;
    for (const char *at = digits; *at && *at != 'm'; at++) {
        if (strchr("0123456789.", *at))
            digits[length++] = *at;
    }
    digits[length] = '\0';
    return strtod(digits, NULL);
}

static void check_left_out(const struct query *query, json_object *latency, json_object *waits)
{
    bool has_breaks = query->schedule.scenario.truth.breaks > 0;
    assert_int_equal(json_has(latency, "left_out"), has_breaks);
    assert_int_equal(json_has(waits, "left_out"), has_breaks);
    if (!has_breaks)
        return;
    check_equal(query, "the count that stacks leaves out", json_number(waits, "left_out/count"),
                json_number(latency, "left_out/count"));
    check_equal(query, "the time that stacks leaves out", json_number(waits, "left_out/total_ms"),
                json_number(latency, "left_out/total_ms"));
}

/* Without ReadyThread records, both commands take a wait to last until the thread runs again. */
static void check_waits_against_latency(const struct query *query)
{
    json_object *latency = query_json(query, "latency --top 0");
    json_object *waits = query_json(query, "stacks --waits --top 0");
    double waited_ms = tree_total(waits, "waited_ms");
    assert_true(waited_ms > 0);
    check_equal(query, "the total of stacks --waits", waited_ms,
                nested_sum(latency, "threads", "wait_reasons", "total_ms"));
    check_near(query, "the total of stacks --waits, with preemptions",
               waited_ms + preempted_ms(query), json_sum(latency, "threads", "off_cpu_ms"), 0.0051);
    check_left_out(query, latency, waits);
}

/* With them, latency splits each wait in two, and adds each thread's first ready delay. */
static void check_waits_against_truth(const struct query *query)
{
    struct query whole = {query->schedule, "", ""};
    json_object *latency = query_json(&whole, "latency --top 0");
    json_object *waits = query_json(&whole, "stacks --waits --top 0");
    int64_t without_wait = 0;
    ARRAY_EACH (const struct sim_thread, thread, &query->schedule.scenario.threads)
        without_wait += thread->truth.off_cpu - thread->truth.off_cpu_after_waits;
    check_equal(&whole, "the total of stacks --waits, with preemptions and first delays",
                tree_total(waits, "waited_ms") + (double)without_wait / 1000,
                json_sum(latency, "threads", "off_cpu_ms"));
    check_left_out(&whole, latency, waits);
}

static void check_sqlite_waits(const struct query *query)
{
    json_object *latency = query_json(query, "latency --top 0");
    const char *database = query_database(query);
    check_equal(
        query, "the ready time of sqlite",
        sql_number(database,
                   "SELECT sum(end_ns - ready_ns) / 1e6 FROM waits WHERE NOT is_unfinished"),
        json_sum(latency, "threads", "ready_ms"));
    check_equal(query, "the blocked time of sqlite",
                sql_number(database,
                           "SELECT sum(ifnull(ready_ns, end_ns) - start_ns) / 1e6 FROM waits "
                           "WHERE NOT is_preempted AND NOT is_unfinished"),
                nested_sum(latency, "threads", "wait_reasons", "total_ms"));
}

static const char *random_range(uint64_t *random)
{
    int third = 1000 * SCHEDULE_DURATION_MS / 3;
    int from = (int)random_between(random, 1, third);
    return FORMAT("--from %dus --to %dus", from, (int)random_between(random, 2 * third, 3 * third));
}

static void check_queries(int seeds, struct schedule_options options,
                          void (*check)(const struct query *query))
{
    /* Some views show Idle unless there is a selection, and "*" is every process but Idle. */
    static const char *const selections[] = {"-p *", "-p p1", "-p p0 -p short", "--thread t2"};
    for (int seed = 1; seed <= seeds * test_rounds(); seed++) {
        uint64_t random = (uint64_t)seed;
        struct query query = {
            .schedule = random_schedule((uint64_t)seed, options),
            .range = seed % 3 ? random_range(&random) : "",
            .selection = selections[(size_t)seed / 2 % COUNT_OF(selections)],
        };
        check(&query);
        scenario_free(&query.schedule.scenario);
    }
}

TEST(every_view_has_the_same_cpu_time)
{
    check_queries(4, (struct schedule_options){.has_ready_records = true}, check_cpu_time);
}

TEST(with_breaks_every_view_has_the_same_cpu_time)
{
    check_queries(8, (struct schedule_options){.has_breaks = true}, check_cpu_time);
}

TEST(sqlite_and_latency_have_the_same_waits)
{
    check_queries(4, (struct schedule_options){.has_ready_records = true}, check_sqlite_waits);
    check_queries(8, (struct schedule_options){true, true}, check_sqlite_waits);
}

TEST(stacks_and_latency_have_the_same_waits)
{
    check_queries(8, (struct schedule_options){0}, check_waits_against_latency);
    check_queries(8, (struct schedule_options){.has_ready_records = true},
                  check_waits_against_truth);
}

TEST(with_breaks_stacks_and_latency_have_the_same_waits)
{
    check_queries(8, (struct schedule_options){.has_breaks = true}, check_waits_against_latency);
    check_queries(8, (struct schedule_options){.has_ready_records = true, .has_breaks = true},
                  check_waits_against_truth);
}

RUN_CASES(CASE(every_view_has_the_same_cpu_time),
          CASE(with_breaks_every_view_has_the_same_cpu_time),
          CASE(sqlite_and_latency_have_the_same_waits),
          CASE(stacks_and_latency_have_the_same_waits),
          CASE(with_breaks_stacks_and_latency_have_the_same_waits))
