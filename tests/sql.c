/* The SQLite export. tests/agreement.c has its totals on seeded schedules. */
#include "tests/support/sql.h"

#include "base/text.h"

#define assert_rows(database, query, rows) assert_string_equal(sql_rows(database, query), rows)

static const char *short_demo(const char *name, const char *further)
{
    return simulated(name, scenario_text("demo", FORMAT("machine duration=300ms\n%s", further)));
}

static const char *sorted(const char *lines)
{
    return run_shell("LC_ALL=C sort \"$1\"", write_text("lines", lines)).out;
}

static const char *nanoseconds(json_object *object, const char *key)
{
    return json_at(object, key) ? FORMAT("%.0f", 1e6 * json_number(object, key)) : "NULL";
}

static void check_threads(const char *database, json_object *report)
{
    char *expected = text_copy("");
    for (size_t i = 0; i < json_length(report, "processes"); i++) {
        json_object *process = json_item(report, "processes", i);
        for (size_t j = 0; j < json_length(process, "threads"); j++) {
            json_object *thread = json_item(process, "threads", j);
            text_append(&expected, "%.0f | %.0f | %s | %s\n", json_number(process, "pid"),
                        json_number(thread, "tid"), nanoseconds(thread, "weight_ms"),
                        nanoseconds(thread, "cpu_usage_ms"));
        }
    }
    assert_true(*expected);
    assert_string_equal(
        sorted(sql_rows(database, "SELECT ifnull(pid, -1), tid, weight_ns, cpu_usage_ns "
                                  "FROM thread_usage WHERE samples OR cpu_usage_ns")),
        sorted(keep(expected)));
}

/* SQLite joins the frames in the order in which it reads them, which is that of the subquery. */
#define STACK_TEXT                                                                           \
    "ifnull((SELECT group_concat(function, ';') FROM (SELECT replace(function, ';', ':') AS" \
    " function FROM stack_frames sf JOIN frames f ON f.id = sf.frame_id"                     \
    " WHERE sf.stack_id = s.stack_id ORDER BY depth DESC)),"                                 \
    " (SELECT function FROM frames WHERE id = s.frame_id))"

static void check_stacks(const char *database, const char *trace, const char *options)
{
    const char *folded = sql_rows(
        database, "SELECT line || ' ' || sum(count) FROM (SELECT p.name || ';' || " STACK_TEXT
                  " AS line, count(*) AS count FROM samples s JOIN threads t ON t.id = s.thread_id"
                  " JOIN processes p ON p.id = process_id GROUP BY p.id, stack_id, frame_id) "
                  "GROUP BY line");
    const char *expected = output_of(run_shell("\"$0\" export \"$1\" $2", trace, options));
    assert_true(strcmp(sorted(folded), sorted(expected)) == 0);
    assert_rows(database,
                "SELECT count(*) FROM samples s JOIN stacks ON stacks.id = s.stack_id "
                "JOIN stack_frames f ON f.stack_id = s.stack_id AND depth = 0 "
                "WHERE f.frame_id != s.frame_id OR stacks.thread_id != s.thread_id",
                "0\n");
}

static const char *sound_database(const char *trace, const char *options)
{
    const char *database = exported_database(trace, options);
    assert_rows(database, "PRAGMA integrity_check", "ok\n");
    assert_rows(database, "PRAGMA foreign_key_check", "");
    json_object *events =
        json_output(run_shell("\"$0\" events \"$1\" --format json $2", trace, options));
    assert_near(sql_number(database, "SELECT count(*) FROM events"),
                json_sum(events, "events", "count"), 0);
    return database;
}

static const char *check_export(const char *trace, const char *options)
{
    const char *database = sound_database(trace, options);
    check_threads(database,
                  json_output(run_shell("\"$0\" \"$1\" --format json $2", trace, options)));
    check_stacks(database, trace, options);
    return database;
}

TEST(threads_stacks_and_events_are_those_of_the_other_commands)
{
    static const char *const scopes[] = {"", "-p game", "--thread Mixer --thread Main",
                                         "--from 1.2345s --to 5s", "--during Frame"};
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        check_export(demo_trace(), scopes[i]);
    check_export(short_demo("t.csv", "file format=dump"), "");
    check_export(short_demo("t.xml", "file format=xml"), "");
}

TEST(real_captures)
{
    const char *trace = shared_path("traces/win7-powerpoint.zip");
    const char *database = check_export(trace, "");
    assert_rows(database, "SELECT count(*) FROM interrupts WHERE is_tracer", "136370\n");
    assert_rows(database,
                "SELECT count(*) FROM waits w JOIN threads t ON t.id = thread_id WHERE next_cpu IS "
                "NULL AND w.end_ns > t.end_ns",
                "0\n");
    json_object *driver = json_find(etlcmp_json("latency", trace), "drivers", "name", "ndis.sys");
    assert_near(sql_number(database, "SELECT sum(own_ns) / 1e6 FROM interrupts "
                                     "JOIN routines r ON r.id = routine_id JOIN frames f ON f.id = "
                                     "frame_id WHERE function GLOB 'ndis.sys!*' AND kind = 'dpc'"),
                json_number(driver, "dpcs/total_ms"), 1e-7);
    check_export(shared_path("traces/win11-filtered.etl"), "--during WorkloadActual");
    check_export(shared_path("traces/win7-samples-and-pdbs.etl.zip"), "");
    check_export(shared_path("traces/win8-samples-only.etl.zip"), "--to 2s");
    database = sound_database(shared_path("traces/win11-no-cpu-events.7z"), "--to 300ms");
    assert_rows(database, "SELECT is_fault FROM warnings WHERE code = 'no_cpu_events'", "1\n");
}

/* With keys, and in System, samples wait for their stacks and are merged meanwhile. */
TEST(each_sample_has_its_own_stack_however_late_that_is_logged)
{
    static const char *const files[] = {"format=dump", "stacks=plain", "stacks=keys"};
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *trace = simulated(
            "t",
            FORMAT("machine cpus=3 duration=2s\nfile %s\nprocess\n"
                   "thread run=9ms wait=1ms stacks=M!a>M!f,M!b>M!f,M!c>k.sys!0x10\n"
                   "thread run=300ms wait=1ms stacks=M!d>k.sys!0x20>k.sys!0x10,M!d>k.sys!0x10\n"
                   "process name=System pid=4\n"
                   "thread run=9ms wait=1ms stacks=k.sys!0x20>k.sys!0x10,k.sys!0x30>k.sys!0x10",
                   files[i]));
        const char *rows = sql_rows(exported_database(trace, ""),
                                    "SELECT time_ns, cpu, " STACK_TEXT " FROM samples s "
                                    "WHERE stack_id ORDER BY time_ns, cpu");
        first = first ? first : rows;
        assert_contains(rows, "| M!b;M!f\n");
        assert_contains(rows, "| k.sys!0x30;k.sys!0x10\n");
        assert_true(strcmp(rows, first) == 0);
    }
}

TEST(a_waker_has_rows_though_it_is_not_selected)
{
    const char *trace =
        simulated("t", "machine cpus=2 duration=35ms\nfile ready=yes\n"
                       "process name=a.exe command='a secret'\n"
                       "thread name=Giver cpu=0 from=1ms period=10ms steps=500,put:jobs\n"
                       "process name=b.exe command='b own'\n"
                       "thread cpu=1 priority=11 steps=get:jobs,200,io:disk.sys:1ms,100\n"
                       "process name=c.exe\nthread cpu=0 from=5ms period=10ms run=1ms");
    const char *database =
        exported_database(trace, "-p b --from 10ms --to 20ms --show-command-lines");
    assert_rows(database, "SELECT name, is_selected, command_line FROM processes",
                "a.exe | 0 | NULL\nb.exe | 1 | b own\n");
    assert_rows(database,
                "SELECT w.start_ns, ready_ns, w.end_ns, name, is_woken_by_dpc, next_cpu "
                "FROM waits w LEFT JOIN threads ON id = waker_id LIMIT 2",
                "10000000 | 11500000 | 11500000 | Giver | 0 | 1\n"
                "11700000 | 12710000 | 12720000 | NULL | 1 | 1\n");
    assert_rows(database, "SELECT DISTINCT priority FROM runs", "11\n");
    assert_rows(database, "SELECT selection, ranges.* FROM trace, ranges",
                "--process b | 10000000 | 20000000\n");
}

TEST(a_wait_that_the_range_cuts_has_its_wake_up_once)
{
    const char *trace =
        simulated("t", "machine cpus=2 duration=1s\nfile ready=yes\nprocess\n"
                       "thread cpu=0 from=500ms period=2s steps=500,put:jobs\n"
                       "thread name=Taker cpu=1 steps=get:jobs,200\n"
                       "thread run=1ms wait=1ms cpu=0\nthread run=1ms wait=1ms cpu=1\n"
                       "event provider=P name=Tick at=10ms period=10ms length=2ms");
    const char *query =
        "SELECT count(*) > 1, count(waker_id), count(next_cpu), min(is_end_cut) FROM waits "
        "JOIN threads t ON t.id = thread_id WHERE name = 'Taker'";
    assert_rows(exported_database(trace, "--during Tick"), query, "1 | 1 | 1 | 0\n");
    assert_rows(exported_database(trace, "--to 100ms"), query, "0 | 0 | 0 | 1\n");
}

TEST(an_interrupt_that_began_before_the_range_is_there)
{
    assert_rows(exported_database(demo_trace(), "--from 6.5s --to 6.501s"),
                "SELECT count(*) FROM interrupts WHERE start_ns < 6500000000 AND own_ns > 3e6",
                "1\n");
}

TEST(what_is_unknown_is_null)
{
    assert_rows(
        exported_database(short_demo("t", "file switches=compact ready=no wait_reasons=45"), ""),
        "SELECT DISTINCT is_preempted, reason FROM waits", "NULL | NULL\n");
    const char *totals = "SELECT samples > 0, weight_ns > 0, cpu_usage_ns > 0, has_wakes "
                         "FROM process_usage, trace WHERE process = 'game.exe'";
    assert_rows(exported_database(short_demo("t", ""), ""), totals, "1 | 1 | 1 | 1\n");
    assert_rows(exported_database(short_demo("t", "file switches=none ready=no"), ""), totals,
                "1 | 1 | NULL | 0\n");
    const char *database = exported_database(short_demo("t", "sampler from=1s"), "");
    assert_rows(database, totals, "NULL | NULL | 1 | 1\n");
    assert_rows(database, "SELECT name FROM modules ORDER BY name", "dxgkrnl.sys\nndis.sys\n");

    database = exported_database(short_demo("t", "file ready=no stacks=none format=dump"), "");
    assert_rows(database, "SELECT DISTINCT stack_id, is_in_dpc, is_in_isr FROM samples",
                "NULL | NULL | NULL\n");
    assert_rows(database,
                "SELECT DISTINCT ready_ns, waker_id, is_woken_by_dpc FROM waits "
                "WHERE NOT is_preempted",
                "NULL | NULL | NULL\n");
    assert_near(sql_number(database, "SELECT count(*) FROM sample_frames"),
                sql_number(database, "SELECT count(*) FROM samples"), 0);
    assert_contains(sql_rows(database, "SELECT code FROM warnings"), "no_ready_thread");
}

TEST(breaks_and_warnings_are_in_the_database)
{
    const char *trace = simulated("t", scenario_text("lost", ""));
    const char *database = check_export(trace, "");
    assert_near(sql_number(database, "SELECT count(*) FROM breaks"),
                json_number(etlcmp_json(trace), "trace/switch_breaks"), 0);
    assert_rows(database,
                "SELECT count(*) FROM waits w, breaks b "
                "WHERE w.start_ns < b.end_ns AND b.start_ns < w.end_ns",
                "0\n");
    assert_rows(database, "SELECT code FROM warnings WHERE is_fault",
                "lost_events\nswitch_breaks\n");
    assert_contains(
        sql_rows(database, "SELECT message FROM warnings WHERE code = 'waits_left_out'"),
        FORMAT("it: %.0f, of", json_number(etlcmp_json("latency", trace), "left_out/count")));
    /* Every CPU's time is in one of the three tables. */
    assert_rows(database,
                "SELECT sum(end_ns - start_ns) - (SELECT cpus * duration_ns FROM trace) FROM "
                "(SELECT start_ns, end_ns "
                "FROM runs UNION ALL SELECT start_ns, end_ns FROM breaks UNION ALL SELECT "
                "start_ns, end_ns FROM edges)",
                "0\n");
    assert_status(run_etlcmp("export", trace, "--format", "sqlite", "-o", database, "--strict"),
                  EXITED_UNFIT);
}

TEST(addresses_keep_all_their_bits_and_texts_stay_texts)
{
    const char *trace = simulated("t", "process name=\"x\");DROP\x1B.exe\n"
                                       "thread name=007 run=9ms wait=1ms stacks=k.sys!0x11\n"
                                       "mark at=1ms text=1e3");
    const char *database = exported_database(trace, "--thread 007");
    assert_rows(database, "SELECT process, quote(thread) FROM thread_usage",
                "\"x\");DROP\\x1B.exe | '007'\n");
    assert_rows(database, "SELECT time_ns, quote(text) FROM marks", "1000000 | '1e3'\n");
    const char *address =
        sql_rows(database, "SELECT DISTINCT printf('0x%x,', address) FROM samples");
    assert_contains(address, "0xffff");
    assert_contains(output_of(run_etlcmp("export", trace, "--format", "xperf-csv")),
                    replaced(address, "\n", ""));
}

TEST(command_lines_and_paths_are_there_only_if_asked_for)
{
    const char *trace =
        simulated("t", "process command='app secret'\nthread run=1ms wait=9ms\n"
                       "event provider=P name=Open at=1ms text=C:\\secret number=7\n"
                       "event provider=P name=CommandLine at=2ms text=secret\n"
                       "event provider=P name=Level at=3ms text=12");
    const char *fields = "SELECT quote(value), is_withheld FROM event_fields f JOIN events ON id = "
                         "event_id WHERE provider = 'P' AND value IS NOT 0";
    const char *database = exported_database(trace, "");
    assert_string_equal(run_shell("grep -c secret \"$1\"", database).out, "0\n");
    assert_rows(database, fields, "NULL | 1\n7 | 0\nNULL | 1\n'12' | 0\n");
    assert_contains(sql_rows(database, "SELECT message FROM warnings"), "(2 fields)");
    database = exported_database(trace, "--show-command-lines");
    assert_rows(database, fields, "'C:\\secret' | 0\n7 | 0\n'secret' | 0\n'12' | 0\n");
    assert_rows(database, "SELECT command_line FROM processes WHERE pid", "app secret\n");
}

/* The script runs in a new folder that has t.etl, the file "old" and TMPDIR. It is then listed. */
static struct outcome run_in_folder(const char *script)
{
    return run_shell(
        FORMAT("rm -rf \"$1\"; mkdir -p \"$1/tmp\"; cd \"$1\"; cp \"$2\" t.etl; "
               "echo old > old; %s; etlcmp() { \"$0\" export --format sqlite \"$@\"; }; "
               "%s; status=$?; echo $(ls -A . tmp); exit $status",
               is_under_wine() ? ":" : "export TMPDIR=\"$1/tmp\"", script),
        scratch_path("folder"), demo_trace());
}

#define NOTHING_NEW ".: old t.etl tmp tmp:\n"

TEST(any_output_gets_the_same_bytes)
{
    struct outcome run = run_in_folder("etlcmp t.etl -o old --jobs 1 && "
                                       "etlcmp t.etl --jobs 8 | cmp - old && head -c 15 old");
    assert_string_equal(output_of(run), "SQLite format 3" NOTHING_NEW);
    assert_ends(run_in_folder("etlcmp t.etl -o t.etl"), EXITED_ERROR, "would replace an input");
    need_posix();
    run = run_in_folder("for name in :memory: 'file:a?mode=memory'; do "
                        "etlcmp t.etl -o $name && etlcmp t.etl | cmp - $name && rm $name; done");
    assert_string_equal(output_of(run), NOTHING_NEW);
}

TEST(a_journal_of_an_earlier_database_is_not_left_to_ruin_the_new_one)
{
    const char *journal = write_text("stale.db-wal", "changes");
    const char *path = scratch_path("stale.db");
    assert_ends(run_etlcmp("export", short_demo("t", ""), "--format", "sqlite", "-o", path),
                EXITED_ERROR, "stale.db-wal shows");
    assert_string_equal(read_text(journal), "changes");
}

TEST(an_export_that_fails_leaves_no_file)
{
    need_posix();
    for (int blocks = 8; blocks < 3000; blocks *= 7) {
        struct outcome run = run_in_folder(
            FORMAT("(ulimit -f %d; etlcmp t.etl -o old); test $? = 2 && cat old", blocks));
        assert_ends(run, EXITED_DONE, "cannot build the database in TMPDIR: File too large");
        assert_string_equal(run.out, "old\n" NOTHING_NEW);
    }
    assert_ends(run_in_folder("TMPDIR=missing; etlcmp t.etl -o new"), EXITED_ERROR, "TMPDIR");
#ifdef __linux__
    assert_ends(run_in_folder("etlcmp t.etl -o /dev/full"), EXITED_ERROR, "cannot write");
#endif
}

TEST(an_interrupted_export_leaves_no_file)
{
    need_posix();
    const char *trace = simulated("long", scenario_text("demo", "machine duration=100s"));
    struct outcome run = run_in_folder(
        FORMAT("\"$0\" export '%s' --format sqlite -o old & "
               "until ls -A | grep -q etlcmp- || ! kill -0 $!; do :; done; kill $!; wait $!; "
               "test $? = 143 && cat old",
               trace));
    assert_string_equal(output_of(run), "old\n" NOTHING_NEW);
}

/* Each block is a query, and then its result in comments. */
TEST(the_queries_in_the_docs_give_what_they_show)
{
    const char *database = exported_database(demo_trace(), "");
    int count = 0;
    for (const char *at = read_text(source_path("docs/sql.md")); (at = strstr(at, "```sql\n"));
         count++) {
        const char *query = after_lines(at, 1);
        const char *result = strstr(query, "\n-- ");
        at = strstr(result, "```");
        assert_string_equal(FORMAT("\n%s", sql_table(database, query)),
                            replaced(FORMAT("%.*s", (int)(at - result), result), "\n-- ", "\n"));
    }
    assert_int_equal(count, 6);
}

/* The fixture has the columns that version 1 promises, in their order. */
TEST(the_schema_keeps_its_promise_and_is_in_the_docs)
{
    const char *database = exported_database(short_demo("t", ""), "");
    assert_rows(database, "SELECT * FROM pragma_user_version, (SELECT schema_version FROM trace)",
                "1 | 1\n");
    char *schema = (char *)sql_rows(
        database, "SELECT t.name, (SELECT group_concat(name, ' ') FROM pragma_table_info(t.name)) "
                  "|| ' ' FROM sqlite_master t WHERE type != 'index'");
    for (char *rest = (char *)read_text(source_path("tests/fixtures/sql-v1.txt")); *rest;)
        assert_contains(FORMAT("\n%s", schema), FORMAT("\n%s ", text_cut(&rest, '\n')));

    const char *page = read_text(source_path("docs/sql.md"));
    while (*schema) {
        char *columns = text_cut(&schema, '\n');
        const char *row = strstr(page, FORMAT("\n| `%s` |", text_cut(&columns, ' ')));
        assert_non_null(row);
        row = FORMAT("%.*s", (int)strcspn(row + 1, "\n"), row + 1);
        for (columns += strlen("| "); *columns;)
            assert_contains(row, FORMAT("`%s`", text_cut(&columns, ' ')));
    }
}

RUN_CASES(CASE(threads_stacks_and_events_are_those_of_the_other_commands), CASE(real_captures),
          CASE(each_sample_has_its_own_stack_however_late_that_is_logged),
          CASE(a_waker_has_rows_though_it_is_not_selected),
          CASE(a_wait_that_the_range_cuts_has_its_wake_up_once),
          CASE(an_interrupt_that_began_before_the_range_is_there), CASE(what_is_unknown_is_null),
          CASE(a_journal_of_an_earlier_database_is_not_left_to_ruin_the_new_one),
          CASE(breaks_and_warnings_are_in_the_database),
          CASE(addresses_keep_all_their_bits_and_texts_stay_texts),
          CASE(command_lines_and_paths_are_there_only_if_asked_for),
          CASE(any_output_gets_the_same_bytes), CASE(an_export_that_fails_leaves_no_file),
          CASE(an_interrupted_export_leaves_no_file),
          CASE(the_queries_in_the_docs_give_what_they_show),
          CASE(the_schema_keeps_its_promise_and_is_in_the_docs))
