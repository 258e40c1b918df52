/* Whatever a trace calls things, they stay text in every format. */
#include "base/unicode.h"
#include "tests/support/traces.h"

static const char *awkward_names(void)
{
    return simulated(
        "names.etl",
        "process name='=cmd|\"a,b\" <b>*x*</b> [l](http://e) @me \x1B[2J\xE2\x80\xAE.exe'\n"
        "thread name='\xE6\x97\xA5\xE6\x9C\xAC\xE8\xAA\x9E e\xCC\x81 \xF0\x9F\x8E\xB5' run=1ms "
        "wait=3ms\n"
        "process name=a-very-long-name-that-could-never-fit-in-the-first-column-of-any-table.exe\n"
        "thread run=2ms wait=3ms\nprocess name=\xC3\xA9t\xC3\xA9.exe\nthread run=2ms wait=3ms");
}

static size_t take_line_width(const char **text)
{
    size_t width = 0;
    for (uint32_t letter; (letter = unicode_next(text)) != '\n';)
        width += unicode_width(letter);
    return width;
}

TEST(text_fits_100_columns_and_aligns)
{
    const char *out = run_etlcmp(awkward_names(), "-p", "*", "--explain").out;
    for (const char *line = out; *line;)
        assert_in_range(take_line_width(&line), 0, 100);
    const char *line = strstr(out, "Process / Thread");
    size_t width = take_line_width(&line) - strlen("Cause") + strlen("chance");
    for (int row = 0; row < 6; row++)
        assert_int_equal(take_line_width(&line), width);
    assert_contains(out, "\xE6\x97\xA5\xE6\x9C\xAC\xE8\xAA\x9E e\xCC\x81 \xF0\x9F\x8E\xB5");
    for (line = run_etlcmp("--help").out; *line;)
        assert_in_range(take_line_width(&line), 0, 100);
}

TEST(timing_views_fit_100_columns_and_keep_names_as_text)
{
    const char *name =
        "name='a-very-long-name-that-could-never-fit-in-any-column \x1B[2J-of-any-table'";
    const char *trace = simulated("t", FORMAT("file ready=yes\nprocess %s\nthread %s tid=8 cpu=0 "
                                              "period=10ms steps=2ms,lock:l,unlock:l\n"
                                              "thread %s cpu=0 priority=20 from=501ms period=1s "
                                              "steps=lock:l,3ms,io:a.sys:1ms,unlock:l",
                                              name, name, name));
    const char *outs[] = {
        output_of(run_etlcmp("latency", trace)),
        output_of(run_etlcmp("critical-path", trace, "--thread", "8", "--from", "0s"))};
    for (size_t i = 0; i < COUNT_OF(outs); i++) {
        assert_lacks(outs[i], "\x1B");
        for (const char *line = outs[i]; *line;)
            assert_in_range(take_line_width(&line), 0, 100);
    }
}

TEST(no_format_can_drive_a_terminal)
{
    static const char *const formats[] = {"text", "json", "csv", "markdown"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *out = run_etlcmp(awkward_names(), "--explain", "--format", formats[i]).out;
        assert_lacks(out, "\x1B");
        assert_lacks(out, "\xE2\x80\xAE");
        assert_lacks(out, "rivate");
        assert_contains(out, "agree exactly");
    }
    assert_lacks(run_etlcmp(awkward_names(), "-p", "cmd").err, "\x1B");
}

TEST(json_keeps_names_whole)
{
    assert_string_equal(json_text(etlcmp_json(awkward_names(), "-p", "=*"), "processes/0/name"),
                        "=cmd|\"a,b\" <b>*x*</b> [l](http://e) @me \x1B[2J\xE2\x80\xAE.exe");
}

TEST(csv_starts_no_formula)
{
    const char *out = run_etlcmp(awkward_names(), "--format", "csv").out;
    assert_contains(out, ",\"'=cmd|\"\"a,b\"\" <b>");
    assert_contains(out, "pid,name,samples,weight_ms,weight_percent,cpu_usage_ms,");
    assert_lacks(out, "Total");
    out = output_of(run_etlcmp(simulated("t", "process name='a;=1+1; -b'\nthread run=1ms wait=1ms"),
                               "--format", "csv"));
    assert_contains(out, ",\"a;'=1+1;' -b\",");
}

TEST(markdown_makes_no_markup)
{
    assert_contains(
        run_etlcmp(awkward_names(), "--format", "markdown").out,
        "| =cmd\\|\"a,b\" &lt;b&gt;\\*x\\*&lt;/b&gt; \\[l\\](http:&#8203;//e) @&#8203;me");
}

TEST(the_locale_changes_nothing)
{
    const char *path = awkward_names();
    const char *german =
        "export LOCPATH=\"$2\"; localedef -i de_DE -f ISO-8859-1 \"$2/de_DE\"; export "
        "LC_ALL=de_DE; "
        "test \"$(locale decimal_point)\" = , && \"$0\" \"$1\" -p '\xC3\xA9t\xC3\xA9.exe'";
    if (is_plain_build())
        assert_string_equal(run_shell("LC_ALL=C \"$0\" \"$1\" -p '\xC3\x89T\xC3\x89'", path).out,
                            output_of(run_shell(german, path, scratch_path(""))));
    assert_contains(run_etlcmp(path, "-p", "\xC3\x89T\xC3\x89").out, "\xC3\xA9t\xC3\xA9.exe (");
}

/* Scripts may take the columns by their numbers. */
TEST(csv_has_the_first_releases_columns_first)
{
    static const char released[] =
        "pid,name,samples,weight_ms,weight_percent,cpu_usage_ms,cpu_usage_percent,runs,dpc_isr_ms,"
        "tracer_ms,tick_ms,tick_span_cpu_usage_ms,gap_total_ms,gap_percent,gap_terms_ms_edges,gap_"
        "terms_ms_lost,gap_terms_ms_ownership,gap_terms_ms_silent,gap_terms_ms_dpc_isr,gap_terms_"
        "ms_placement,gap_chance_sd_ms,gap_verdict,gap_explanation,percent_of,";
    assert_memory_equal(output_of(run_etlcmp(demo_trace(), "--format", "csv")), released,
                        strlen(released));
}

RUN_CASES(CASE(text_fits_100_columns_and_aligns),
          CASE(timing_views_fit_100_columns_and_keep_names_as_text),
          CASE(no_format_can_drive_a_terminal), CASE(json_keeps_names_whole),
          CASE(csv_starts_no_formula), CASE(markdown_makes_no_markup),
          CASE(the_locale_changes_nothing), CASE(csv_has_the_first_releases_columns_first))
