/* xperf dumps and tracerpt XML. */
#include "tests/support/traces.h"

static const char *dump_of(uint64_t seed)
{
    return simulated("dump.txt",
                     FORMAT("%sfile format=dump\nmachine duration=150ms", random_scenario(seed)));
}

/* Every thread's figures, without what a format cannot carry: ticks, and where it started. */
static const char *figures_in(const char *path)
{
    struct outcome run =
        run_shell("\"$0\" \"$1\" --by thread --format csv | cut -d, -f1-4,8-15,18-", path);
    assert_lacks(run.err, "warning:");
    if (!strstr(run.out, "chance"))
        FAIL("no report: %s", run.err);
    return run.out;
}

TEST(one_schedule_gives_one_report_in_every_format)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const char *scenario =
            FORMAT("%sprocess\nthread copies=6 wait=1ms run=50\n", random_scenario(seed));
        const char *expected = figures_in(simulated("t.etl", scenario));
        assert_string_equal(figures_in(simulated("t.csv", FORMAT("%sfile format=dump", scenario))),
                            expected);
        assert_string_equal(figures_in(simulated("t.xml", FORMAT("%sfile format=xml", scenario))),
                            expected);
        assert_int_equal(run_etlcmp("export", scratch_path("t.etl"), "--format", "xperf-csv", "-o",
                                    scratch_path("own"))
                             .status,
                         0);
        assert_string_equal(figures_in(scratch_path("own")), expected);
        assert_string_equal(
            output_of(run_etlcmp("latency", scratch_path("t.csv"), "--format", "csv")),
            run_etlcmp("latency", scratch_path("t.xml"), "--format", "csv").out);
    }
}

TEST(a_dump_as_people_save_it)
{
    static const char *const changes[] = {
        "tr -d '\\r'",
        "tr -d '\\n'",
        "(printf '\\357\\273\\277'; cat)",
        "(printf '\\377\\376'; iconv -t UTF-16LE)",
        "(printf '\\376\\377'; iconv -t UTF-16BE)",
        ("(echo 'Microsoft (R) xperf, version 10'; echo; awk '{print} NR % 99 == 0 {print \"Error: "
         "x, y\"}')"),
        "sed '1,/EndHeader/y/abcdefghijklmnopqrstuvwxyz/ABCDEFGHIJKLMNOPQRSTUVWXYZ/'",
        "sed -E 's/, +([0-9-])/,\\1/g; s/\\r/,,,\\r/'",
        "sed -E 's/, +/;/g'",
        "sed -E 's/, +/\\t/g'",
        "sed -E 's/\"/\"\"/g; s/^ *([A-Z])/\"\\1/; s/, +/\",\"/g; s/(.)\\r/\\1\"\\r/'",
        "sed -E '/^ *CSwitch/s/^([^,]*),([^,]*),([^,]*),([^,]*),/\\1,\\4, extra,\\3,\\2,/'",
        "sed -E 's/^( *CSwitch, +[0-9]+)([0-9]{3}),/\\1,\\2,/'",
        "gzip -1",
        "(gzip -1; head -c 70000 /dev/zero)",
    };
    const char *clean = dump_of(2);
    const char *expected = figures_in(clean);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        assert_int_equal(
            run_shell(FORMAT("%s < \"$1\" > \"$2\" && ! cmp -s \"$1\" \"$2\"", changes[i]), clean,
                      scratch_path("saved"))
                .status,
            0);
        if (strcmp(figures_in(scratch_path("saved")), expected) != 0)
            FAIL("the figures change after: %s", changes[i]);
    }
}

TEST(bytes_that_are_not_text)
{
    static const char *const formats[] = {"dump", "xml"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *path = simulated(
            "ansi", FORMAT("file format=%s\nprocess name=caf\xE9,x.exe\nthread run=1ms period=10ms",
                           formats[i]));
        assert_ends(run_etlcmp(path), 0, "--encoding");
        assert_near(json_number(process_named(etlcmp_json(path), "caf" TEXT_REPLACEMENT ",x.exe"),
                                "cpu_usage_ms"),
                    100, 0);
        assert_non_null(
            process_named(etlcmp_json(path, "--encoding", "windows-1252"), "caf\xC3\xA9,x.exe"));
    }
    assert_contains(
        run_shell(
            "(echo '<?xml version=\"1.0\" encoding=\"windows-1252\"?>'; cat \"$1\") | \"$0\" -",
            scratch_path("ansi"))
            .out,
        "caf\xC3\xA9");
    assert_ends(run_etlcmp(scratch_path("ansi"), "--encoding", "klingon"), 2, "not known");
    assert_lacks(
        run_etlcmp(
            write_text("torn", "<?xml version=\"1.0\" encoding=\"Shift_JIS\" \x81\xFF?><Events>"))
            .err,
        "0x81");
}

TEST(what_a_dump_lacks_is_inferred_and_can_be_set)
{
    const char *path = simulated("t", "machine cpus=3\nsampler interval=125 jitter=6 "
                                      "tickless=yes\nfile format=dump rundown=none\n"
                                      "process\nthread cpu=2 run=400 wait=1ms");
    json_object *trace = json_at(etlcmp_json(path), "trace");
    assert_near(json_number(trace, "interval_ms"), 0.125, 0);
    assert_near(json_number(trace, "cpus"), 3, 0);
    assert_ends(run_etlcmp(path, "--strict"), 0, "inferred from the times between samples");
    assert_non_null(process_named(etlcmp_json(path), "app.exe"));
    struct outcome run = run_etlcmp(path, "--cpus", "8", "--duration", "2s", "--interval", "130us");
    assert_contains(run.out, "8 CPUs, 2.000 s, sampled every 0.13 ms");
    assert_string_equal(run.err, "");
    assert_ends(run_etlcmp(path, "--cpus", "2"), 2, "the trace has 3");
}

TEST(faulty_dumps)
{
    const char *path = dump_of(3);
    assert_ends(run_shell("sed 's/New TID/Other/' \"$1\" | \"$0\" -", path), 2,
                "line 19: the CSwitch header has no \"New TID\" column");
    assert_ends(run_shell("sed '300i CSwitch, 1.2E+05, a (1), 4' \"$1\" | \"$0\" - --strict", path),
                3, "1 row could not be read, first line 300");
    assert_ends(run_shell("(cat \"$1\"; printf 'CSwitch, 149999, a (1), 4') | \"$0\" -", path), 0,
                "cut inside a CSwitch row");
    /* How much of it is missing is unknown, so no allowance for loss can cover it. */
    assert_ends(run_shell("grep -v 'OS Version' \"$1\" | gzip | head -c 9000 > \"$2\"; \"$0\" "
                          "batch \"$2\" --budget '*=9s' --allow-loss 50%",
                          path, scratch_path("cut.gz")),
                3, "unfit");
    assert_ends(run_shell("(cat \"$1\"; printf 'CSwitch, 149999, a (1), 4') > \"$2\"; \"$0\" batch "
                          "\"$2\" --budget '*=9s' --allow-loss 50%",
                          path, scratch_path("cut")),
                3, "unfit");
    assert_ends(run_etlcmp(write_text("csv", "Event Name, Type, Clock-Time\n")), 2, "-of XML");
}

TEST(faulty_xml)
{
    const char *path = simulated("t.xml", scenario_text("chance", "file format=xml"));
    assert_ends(run_shell("head -c 900000 \"$1\" | \"$0\" -", path), 0, "cut or damaged at line");
    assert_ends(
        run_etlcmp(write_text(
            "x", "<!DOCTYPE Events [<!ENTITY x SYSTEM \"other.txt\">]><Events>&x;</Events>")),
        2, "DOCTYPE");
    assert_ends(run_shell("sed 's/\"ThreadId\">/&429496/' \"$1\" | \"$0\" -", path), 0,
                "no sound ThreadId");
}

TEST(real_rows)
{
    json_object *report = etlcmp_json(shared_path("exports/dumper_cswitch_pmc_win10.txt"));
    assert_near(json_number(report, "trace/switches"), 9, 0);
    assert_near(json_number(process_named(report, "tracelog.exe"), "cpu_usage_ms"), 0.059, 0);
    assert_near(json_number(process_named(report, "MsMpEng.exe"), "threads/0/tid"), 13212, 0);
    report = etlcmp_json(shared_path("exports/dumper_process_thread_cswitch_win10_19043.txt"), "-p",
                         "rustc");
    assert_near(json_number(report, "processes/0/parent_pid"), 480, 0);
    assert_near(json_number(report, "processes/0/inactive_threads/0"), 15340, 0);
    const char *folded =
        run_etlcmp("export", shared_path("exports/dumper_sampledprofile_stack_x86.txt")).out;
    assert_contains(folded,
                    "dota.exe;client.dll!CInterpolatedVarArrayBase<Vector,0>::NoteChanged 1\n");
    assert_contains(folded, "ntoskrnl.exe!0x81ceec6f;halmacpi.dll!0x81c3617b 1\n");
}

TEST(a_real_capture_exported_and_read_back)
{
    const char *path = shared_path("traces/win7-powerpoint.zip");
    assert_int_equal(
        run_etlcmp("export", path, "--format", "xperf-csv", "-o", scratch_path("dump")).status, 0);
    struct summary *original = summary_of(path);
    struct summary *copy = summary_of(scratch_path("dump"));
    assert_int_equal(copy->census.switches, original->census.switches);
    assert_false(diagnostics_have_fault(&copy->diagnostics));
    assert_near(copy->trace.duration, original->trace.duration, MICROSECOND);
    ARRAY_EACH (struct thread *, thread, &original->roster->threads) {
        struct figures before = figures_of_tid(original, (*thread)->life.id);
        struct figures after = figures_of_tid(copy, (*thread)->life.id);
        assert_int_equal(after.samples, before.samples);
        assert_near(after.cpu_usage, before.cpu_usage, (double)(before.runs * MICROSECOND));
        assert_near(after.weight, before.weight, (double)(before.samples * MICROSECOND));
    }
    summary_free(original);
    summary_free(copy);
}

RUN_CASES(CASE(one_schedule_gives_one_report_in_every_format), CASE(a_dump_as_people_save_it),
          CASE(bytes_that_are_not_text), CASE(what_a_dump_lacks_is_inferred_and_can_be_set),
          CASE(faulty_dumps), CASE(faulty_xml), CASE(real_rows),
          CASE(a_real_capture_exported_and_read_back))
