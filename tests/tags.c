/* --tag, and the hosts, dates and tags that batch gives. */
#include "tests/support/runs.h"

static const char *trace(void)
{
    return app_trace("t.etl", 4000, "machine host=rig7 day=3");
}

TEST(a_summary_keeps_its_tags)
{
    const char *summary = saved_summary(trace(), "--tag test=load --tag git.commit=a=b");
    assert_string_equal(json_text(json_parse(read_text(summary)), "tags/git.commit"), "a=b");
    json_object *result = json_item(etlcmp_json("batch", summary), "results", 0);
    assert_string_equal(json_text(result, "tags/test"), "load");
    assert_string_equal(json_text(result, "host"), "rig7");
    assert_string_equal(json_text(result, "start_time"), "2024-01-20T21:20:00.0000000Z");
    assert_contains(output_of(run_etlcmp("batch", summary, "--format", "csv")),
                    ",rig7,2024-01-20T21:20:00.0000000Z,\"git.commit=a=b, test=load\"\n");
    assert_contains(output_of(run_etlcmp("batch", summary)), " 2024-01-20 21:20 ");
    assert_contains(output_of(run_etlcmp("batch", summary, "--format", "markdown")),
                    "| rig7 | 2024-01-20 21:20 | git.commit=a=b, test=load |");
    assert_contains(output_of(run_etlcmp("batch", summary, "--tag", "test=other")),
                    "keeps the tags that it was saved with");
}

TEST(the_report_shows_its_tags_or_says_that_it_cannot)
{
    assert_contains(output_of(run_etlcmp(trace(), "--tag", " commit = 1f3a\r")),
                    "Tags: commit=1f3a.");
    assert_ends(run_etlcmp(trace(), "--tag", "a=b", "--format", "csv"), EXITED_DONE,
                "no place for tags");
    assert_int_equal(json_object_object_length(json_at(etlcmp_json(trace()), "tags")), 0);
}

TEST(a_tag_needs_a_key_and_one_value)
{
    assert_ends(run_etlcmp(trace(), "--tag", "1f3a"), EXITED_ERROR, "is not KEY=VALUE");
    assert_ends(run_etlcmp(trace(), "--tag", "commit="), EXITED_ERROR, "an empty value");
    assert_ends(run_etlcmp(trace(), "--tag", "=x"), EXITED_ERROR, "an empty key");
    assert_ends(run_etlcmp(trace(), "--tag", "a=1", "--tag", "a=2"), EXITED_ERROR, "given twice");
    const char *edited =
        replaced(read_text(saved_summary(trace(), "--tag a=1")), "\"a\": \"1\"", "\"a\": [1]");
    assert_ends(run_etlcmp("batch", write_text("edited", edited)), EXITED_ERROR, "1 unreadable");
}

/* The one result in the folder, after a batch with these options. */
static json_object *saved_after(const char *path, const char *options, const char *message)
{
    const char *folder = scratch_path("out");
    struct outcome run =
        run_shell("\"$0\" batch \"$1\" --out-dir \"$2\" $3", path, folder, options);
    assert_contains(run.out, message);
    json_object *saved = json_parse(run_etlcmp("batch", folder, "--format", "json").out);
    assert_int_equal(json_length(saved, "warnings"), 0);
    return json_item(saved, "results", 0);
}

TEST(a_rerun_keeps_the_tags_of_an_unchanged_trace_and_says_which_it_replaces)
{
    const char *path = trace();
    saved_after(path, "--tag commit=1 --tag test=load", "1 ok");
    assert_string_equal(json_text(saved_after(path, "--by module", "1 ok"), "tags/commit"), "1");
    json_object *result = saved_after(path, "--tag commit=2", "commit=1, which is now replaced");
    assert_string_equal(json_text(result, "tags/commit"), "2");
    assert_string_equal(json_text(result, "tags/test"), "load");
    assert_null(json_at(result, "message"));
    app_trace("t.etl", 4000, "machine duration=3s");
    assert_int_equal(json_object_object_length(json_at(saved_after(path, "", "1 ok"), "tags")), 0);
}

TEST(the_note_of_a_failure_has_its_date_and_tags)
{
    const char *path = app_trace("t.etl", 4000, "file switches=none\nsampler to=0");
    json_object *result = saved_after(path, "--tag commit=9", "1 unfit");
    assert_string_equal(json_text(result, "tags/commit"), "9");
    assert_string_equal(json_text(result, "start_time"), "2024-01-17T21:20:00.0000000Z");
}

RUN_CASES(CASE(a_summary_keeps_its_tags), CASE(the_report_shows_its_tags_or_says_that_it_cannot),
          CASE(a_tag_needs_a_key_and_one_value),
          CASE(a_rerun_keeps_the_tags_of_an_unchanged_trace_and_says_which_it_replaces),
          CASE(the_note_of_a_failure_has_its_date_and_tags))
