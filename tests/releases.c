/* What each release promised still holds. scripts/record-release recorded it from that release. */
#include "base/platform.h"
#include "tests/support/traces.h"

/* Runs the check with the path of each release's record. */
static void for_each_release(void (*check)(const char *release))
{
    const char *folder = source_path("tests/fixtures/releases");
    UT_array names = ARRAY_OF(char *);
    size_t count = 0;
    assert_true(platform_list_folder(folder, &names));
    ARRAY_EACH (char *, name, &names) {
        if (strspn(*name, "0123456789") > 0) {
            check(FORMAT("%s/%s", folder, *name));
            count++;
        }
    }
    texts_free(&names);
    assert_true(count > 0);
}

/* A new folder with the traces, and in "saved" a copy of the files that the release saved. */
static const char *inputs_of(const char *release)
{
    const char *folder = scratch_path("inputs");
    assert_status(run_shell("rm -rf \"$3\" && \"$1/../make-inputs\" \"$2\" \"$3\" && "
                            "cp -R \"$1/saved\" \"$3\"",
                            release, build_path("testdata/etlsim"), folder),
                  EXITED_DONE);
    return folder;
}

/* `arguments` are split at spaces. */
static struct outcome run_in(const char *folder, const char *arguments)
{
    return run_shell("cd \"$1\" && \"$0\" $2", folder, arguments);
}

/* The members of that name in each of `values`, or with "*" the items of each. */
static UT_array children_of(const UT_array *values, const char *name)
{
    UT_array children = ARRAY_OF(json_object *);
    ARRAY_EACH (json_object *const, value, values) {
        json_object *child;
        if (json_object_object_get_ex(*value, name, &child))
            array_append(&children, &child, 1);
        bool takes_all = *name == '*' && json_object_is_type(*value, json_type_array);
        for (size_t i = 0; takes_all && i < json_object_array_length(*value); i++) {
            child = json_object_array_get_idx(*value, i);
            array_append(&children, &child, 1);
        }
    }
    return children;
}

/* A key that was null may now have any type. */
static bool has_key(json_object *document, char *path, const char *type)
{
    UT_array values = ARRAY_OF(json_object *);
    array_append(&values, &document, 1);
    while (path && *path) {
        UT_array children = children_of(&values, text_cut(&path, '/'));
        array_free(&values);
        values = children;
    }
    bool is_there = false;
    ARRAY_EACH (json_object *const, value, &values) {
        const char *found = json_type_to_name(json_object_get_type(*value));
        bool is_number = strcmp(found, "int") == 0 || strcmp(found, "double") == 0;
        is_there |= strcmp(type, "null") == 0 || strcmp(type, is_number ? "number" : found) == 0;
    }
    array_free(&values);
    return is_there;
}

static bool starts_with_columns(const char *csv, const char *columns)
{
    size_t length = strlen(columns);
    return strncmp(csv, columns, length) == 0 && csv[length] && strchr(",\r\n", csv[length]);
}

/* A line that starts with "$" is a run, and the lines after it say what that must give. */
static void check_runs(const char *release)
{
    const char *folder = inputs_of(release);
    const char *arguments = "";
    struct outcome run = {-1, "", ""};
    json_object *document = NULL;
    size_t broken = 0;
    for (char *rest = (char *)read_text(FORMAT("%s/runs.txt", release)); rest && *rest;) {
        char *line = text_cut(&rest, '\n');
        const char *promise = FORMAT("%s", line);
        const char *kind = text_cut(&line, ' ');
        bool holds = true;
        if (strcmp(kind, "$") == 0) {
            arguments = line;
            run = run_in(folder, arguments);
            document = NULL;
        } else if (strcmp(kind, "exit") == 0) {
            holds = run.status == strtol(line, NULL, 10);
        } else if (strcmp(kind, "columns") == 0) {
            holds = starts_with_columns(run.out, line);
        } else {
            assert_string_equal(kind, "key");
            if (!document && *run.out)
                document = json_parse(run.out);
            char *path = text_cut(&line, ' ');
            holds = has_key(document, path, line);
        }
        if (!holds) {
            print_error("etlcmp %s\n  no longer gives: %s\n", arguments, promise);
            broken++;
        }
    }
    assert_true(*arguments);
    assert_int_equal(broken, 0);
}

TEST(options_exit_codes_keys_and_columns_are_all_still_there)
{
    for_each_release(check_runs);
}

/* The diff's row must have, on that side, the saved process with all its threads and code. */
static void check_process(json_object *row, const char *side, json_object *saved)
{
    static const char *const lists[][2] = {
        {"threads", "cpu_usage_ms"}, {"modules", "weight_ms"}, {"functions", "weight_ms"}};
    assert_near(json_number(row, side), json_number(saved, "cpu_usage_ms"), 0);
    assert_near(json_number(json_at(row, "weight"), side), json_number(saved, "weight_ms"), 0);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *list = lists[i][0];
        for (size_t j = 0; json_has(saved, list) && j < json_length(saved, list); j++) {
            json_object *item = json_item(saved, list, j);
            /* A function that only calls others has no Weight of its own, and no row in a diff. */
            if (json_number(item, lists[i][1]) == 0)
                continue;
            assert_near(json_number(json_find(row, list, "name", json_text(item, "name")), side),
                        json_number(item, lists[i][1]), 0);
        }
    }
}

static void check_side(json_object *diff, const char *side, const char *path)
{
    json_object *summary = json_parse(read_text(path));
    size_t checked = 0;
    for (size_t i = 0; i < json_length(summary, "processes"); i++) {
        json_object *saved = json_item(summary, "processes", i);
        if (json_number(saved, "pid") == 0)
            continue;
        check_process(process_named(diff, json_text(saved, "name")), side, saved);
        checked++;
    }
    assert_true(checked > 0);
}

static void check_summaries(const char *release)
{
    const char *base = FORMAT("%s/saved/base.json", release);
    const char *new = FORMAT("%s/saved/new.json", release);
    const char *selection = FORMAT("%s/saved/selection.json", release);
    json_object *diff = etlcmp_json("diff", base, new, "--strict");
    assert_int_equal(json_length(diff, "warnings"), 0);
    check_side(diff, "base_ms", base);
    check_side(diff, "new_ms", new);
    check_side(etlcmp_json("diff", selection, selection, "-p", "app"), "base_ms", selection);
}

TEST(a_summary_gives_every_process_thread_module_and_function)
{
    for_each_release(check_summaries);
}

static void check_folder(const char *release)
{
    static const char *const keys[] = {"file",      "status",          "length_ms",
                                       "weight_ms", "cpu_usage_ms",    "cpu_usage_percent",
                                       "message",   "busiest_process", "warnings"};
    json_object *then = json_parse(read_text(FORMAT("%s/saved/folder.json", release)));
    struct outcome run = run_in(release, "batch saved/folder --format json");
    assert_status(run, EXITED_ERROR); /* for the trace that was unreadable */
    json_object *now = json_parse(run.out);
    assert_int_equal(json_length(now, "warnings"), json_length(then, "warnings"));
    assert_int_equal(json_length(now, "results"), json_length(then, "results"));
    for (size_t i = 0; i < json_length(then, "results"); i++) {
        for (size_t j = 0; j < COUNT_OF(keys); j++) {
            const char *path = FORMAT("results/%zu/%s", i, keys[j]);
            assert_string_equal(json_object_to_json_string(json_at(now, path)),
                                json_object_to_json_string(json_at(then, path)));
        }
    }
}

TEST(a_batch_folder_gives_the_results_that_it_gave)
{
    for_each_release(check_folder);
}

/* A summary under a second name would count its trace twice. */
static void check_rerun(const char *release)
{
    const char *folder = inputs_of(release);
    json_object *then = json_parse(read_text(FORMAT("%s/saved/folder.json", release)));
    assert_status(run_in(folder, "batch traces --out-dir saved/folder"), EXITED_DONE);
    json_object *now = json_parse(run_in(folder, "batch saved/folder --format json").out);
    assert_int_equal(json_length(now, "warnings"), 0);
    assert_int_equal(json_length(now, "results"), json_length(then, "results"));
}

TEST(a_rerun_into_a_batch_folder_replaces_its_own_summaries_and_keeps_the_rest)
{
    for_each_release(check_rerun);
}

/* Later options begin with the same letters as these. */
TEST(abbreviations_keep_their_meaning)
{
    const char *trace = demo_trace();
    assert_string_equal(
        output_of(run_etlcmp(trace, "--dur", "5s", "--in", "2ms", "--so", "gap")),
        output_of(run_etlcmp(trace, "--duration", "5s", "--interval", "2ms", "--sort", "gap")));
    assert_ends(run_etlcmp("--samp"), EXITED_ERROR, "--sampled needs a value");
    assert_ends(run_etlcmp("diff", "--a"), EXITED_ERROR, "--allow-loss needs a value");
}

RUN_CASES(CASE(abbreviations_keep_their_meaning),
          CASE(options_exit_codes_keys_and_columns_are_all_still_there),
          CASE(a_summary_gives_every_process_thread_module_and_function),
          CASE(a_batch_folder_gives_the_results_that_it_gave),
          CASE(a_rerun_into_a_batch_folder_replaces_its_own_summaries_and_keeps_the_rest))
