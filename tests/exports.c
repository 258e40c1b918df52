/* What xperf's dumps and tracerpt's XML have in common with ETL files, and with each other. */
#include "tests/support/traces.h"

static const char *exported_as_dump(const char *trace)
{
    const char *dump = scratch_path("exported");
    assert_status(run_etlcmp("export", trace, "--format", "xperf-csv", "-o", dump), EXITED_DONE);
    return dump;
}

TEST(one_schedule_gives_one_report_in_every_format)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const char *scenario =
            FORMAT("%sprocess\nthread copies=6 wait=1ms run=50\n", random_scenario(seed));
        const char *etl = simulated("t.etl", scenario);
        const char *dump = simulated("t.csv", FORMAT("%sfile format=dump", scenario));
        const char *xml = simulated("t.xml", FORMAT("%sfile format=xml", scenario));
        const char *expected = thread_figures_csv(etl);
        assert_string_equal(thread_figures_csv(dump), expected);
        assert_string_equal(thread_figures_csv(xml), expected);
        assert_string_equal(thread_figures_csv(exported_as_dump(etl)), expected);
        assert_string_equal(output_of(run_etlcmp("latency", dump, "--format", "csv")),
                            run_etlcmp("latency", xml, "--format", "csv").out);
    }
}

#define CAFE_IN_WINDOWS_1252 "caf\xE9"
#define CAFE_IN_UTF8 "caf\xC3\xA9"

static const char *const text_formats[] = {"dump", "xml"};

static const char *in_windows_1252(const char *format)
{
    return simulated("ansi", FORMAT("file format=%s\nprocess name=" CAFE_IN_WINDOWS_1252
                                    ",x.exe\nthread run=1ms period=10ms",
                                    format));
}

TEST(bytes_that_are_not_utf8_are_replaced_with_a_note)
{
    for (size_t i = 0; i < COUNT_OF(text_formats); i++) {
        const char *path = in_windows_1252(text_formats[i]);
        assert_ends(run_etlcmp(path), EXITED_DONE, "--encoding");
        json_object *process = process_named(etlcmp_json(path), "caf" TEXT_REPLACEMENT ",x.exe");
        assert_near(json_number(process, "cpu_usage_ms"), 100, 0);
    }
}

TEST(the_encoding_can_be_given)
{
    for (size_t i = 0; i < COUNT_OF(text_formats); i++) {
        json_object *report =
            etlcmp_json(in_windows_1252(text_formats[i]), "--encoding", "windows-1252");
        assert_non_null(process_named(report, CAFE_IN_UTF8 ",x.exe"));
    }
}

TEST(an_unknown_encoding_is_an_error)
{
    assert_ends(run_etlcmp(in_windows_1252("xml"), "--encoding", "klingon"), EXITED_ERROR,
                "not known");
}

TEST(xml_can_declare_its_encoding)
{
    const char *text = FORMAT("<?xml version=\"1.0\" encoding=\"windows-1252\"?>\n%s",
                              read_text(in_windows_1252("xml")));
    assert_contains(run_piped(write_text("declared", text), "-").out, CAFE_IN_UTF8);
}

TEST(libxml2_prints_no_complaint_of_its_own_about_bad_bytes)
{
    const char *path =
        write_text("bad", "<?xml version=\"1.0\" encoding=\"Shift_JIS\" \x81\xFF?><Events>");
    assert_lacks(run_etlcmp(path).err, "0x81");
}

static const char *xml_trace(void)
{
    return simulated("t.xml", scenario_text("chance", "file format=xml"));
}

TEST(xml_that_is_cut_short_is_read_with_a_warning)
{
    assert_ends(run_piped(write_start_of("cut", xml_trace(), 900000), "-"), EXITED_DONE,
                "cut or damaged at line");
}

TEST(xml_with_a_doctype_is_refused)
{
    const char *path =
        write_text("x", "<!DOCTYPE Events [<!ENTITY x SYSTEM \"other.txt\">]><Events>&x;</Events>");
    assert_ends(run_etlcmp(path), EXITED_ERROR, "DOCTYPE");
}

TEST(xml_with_thread_ids_that_are_not_numbers_is_read_with_a_warning)
{
    const char *text = replaced(read_text(xml_trace()), "\"ThreadId\">", "\"ThreadId\">429496");
    assert_ends(run_piped(write_text("bad", text), "-"), EXITED_DONE, "no sound ThreadId");
}

TEST(tracerpt_csv_is_refused_with_a_way_out)
{
    assert_ends(run_etlcmp(write_text("csv", "Event Name, Type, Clock-Time\n")), EXITED_ERROR,
                "-of XML");
}

TEST(a_real_capture_exported_and_read_back)
{
    const char *path = shared_path("traces/win7-powerpoint.zip");
    assert_status(run_etlcmp("export", path, "--format", "xperf-csv", "-o", scratch_path("dump")),
                  EXITED_DONE);
    struct opened_trace *original = open_trace(path);
    struct opened_trace *copy = open_trace(scratch_path("dump"));
    assert_int_equal(copy->machine->counts.switches, original->machine->counts.switches);
    assert_false(diagnostics_have_fault(&copy->usage->diagnostics));
    assert_near(copy->machine->info.duration, original->machine->info.duration, MICROSECOND);
    EACH_THREAD (thread, original->machine) {
        struct figures before = figures_of_tid(original, thread->life.id);
        struct figures after = figures_of_tid(copy, thread->life.id);
        assert_int_equal(after.samples, before.samples);
        assert_near(after.cpu_usage, before.cpu_usage, (double)(before.runs * MICROSECOND));
        assert_near(after.weight, before.weight, (double)(before.samples * MICROSECOND));
    }
    close_trace(original);
    close_trace(copy);
}

RUN_CASES(CASE(one_schedule_gives_one_report_in_every_format),
          CASE(bytes_that_are_not_utf8_are_replaced_with_a_note), CASE(the_encoding_can_be_given),
          CASE(an_unknown_encoding_is_an_error), CASE(xml_can_declare_its_encoding),
          CASE(libxml2_prints_no_complaint_of_its_own_about_bad_bytes),
          CASE(xml_that_is_cut_short_is_read_with_a_warning), CASE(xml_with_a_doctype_is_refused),
          CASE(xml_with_thread_ids_that_are_not_numbers_is_read_with_a_warning),
          CASE(tracerpt_csv_is_refused_with_a_way_out), CASE(a_real_capture_exported_and_read_back))
