/* An option works in each command where it makes sense, and the others say what works. */
#include "tests/support/traces.h"

TEST(a_refused_option_names_the_commands_that_take_it)
{
    assert_ends(run_etlcmp("info", "a", "--explain"), EXITED_ERROR,
                "--explain does not apply to \"info\", but to report\n");
    assert_ends(run_etlcmp("a", "--allow-loss", "1%"), EXITED_ERROR,
                "but to diff, batch and trend\n");
    assert_ends(run_etlcmp("batch", "a", "--fail-over", "5%"), EXITED_ERROR,
                "but to diff and trend; its gate is --budget\n");
    assert_ends(run_etlcmp("diff", "a", "b", "--with", "c"), EXITED_ERROR, "in one zip\n");
}

TEST(a_refused_choice_names_the_commands_that_have_it)
{
    assert_ends(run_etlcmp("stacks", "a", "--format", "Folded"), EXITED_ERROR,
                "\"Folded\" is not one of text|json|csv|markdown; it is for export\n");
    assert_ends(run_etlcmp("batch", "a", "--by", "program"), EXITED_ERROR,
                "module|function; it is for report and stacks\n");
    assert_ends(run_etlcmp("a", "--format", "yaml"), EXITED_ERROR, "markdown|html\n");
    assert_ends(run_etlcmp("a", "--json"), EXITED_ERROR, "did you mean --format json?");
    assert_ends(run_etlcmp("export", "a", "--pprof"), EXITED_ERROR, "did you mean --format pprof?");
    assert_ends(run_etlcmp("export", "a", "--show-command-lines"), EXITED_ERROR,
                "goes with --format xperf-csv or sqlite");
}

TEST(wrong_operands_lead_to_the_right_command)
{
    assert_ends(run_etlcmp("stacks"), EXITED_ERROR, "see etlcmp stacks --help");
    assert_ends(run_etlcmp("a", "b"), EXITED_ERROR, "diff compares traces");
    assert_ends(run_etlcmp(scratch_path("")), EXITED_ERROR, "batch, diff and trend take folders");
}

TEST(a_file_name_that_suggests_another_format_gets_a_note)
{
    const char *trace = simulated("small.etl", "process\nthread run=2ms wait=2ms");
    assert_ends(run_etlcmp("export", trace, "-o", scratch_path("a.db")), EXITED_DONE,
                "will be folded; give --format sqlite ");
    assert_ends(run_etlcmp("export", trace, "-o", scratch_path("a.json")), EXITED_DONE,
                "will be folded; give --format perfetto ");
    assert_ends(run_etlcmp(trace, "-o", scratch_path("a.MD")), EXITED_DONE,
                "will be text; give --format markdown ");
    assert_ends(run_etlcmp("batch", trace, "-o", scratch_path("a.xml")), EXITED_DONE,
                "give --format junit ");
    assert_lacks(run_etlcmp(trace, "-o", scratch_path("a.xml")).err, "--format");
    assert_lacks(run_etlcmp(trace, "--format", "csv", "-o", scratch_path("a.md")).err, "--format");
}

RUN_CASES(CASE(a_refused_option_names_the_commands_that_take_it),
          CASE(a_refused_choice_names_the_commands_that_have_it),
          CASE(wrong_operands_lead_to_the_right_command),
          CASE(a_file_name_that_suggests_another_format_gets_a_note))
