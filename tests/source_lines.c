/* --by line, --inlines and --source, on a program that clang builds. */
#include "tests/support/pdbs.h"
#include "tests/support/sql.h"

static struct built_image image;

static const struct built_image *built(void)
{
    if (!image.dll)
        image = build_inlined_image("x86_64");
    return &image;
}

/* llvm-symbolizer's frames at an RVA, innermost first. */
static json_object *llvm_frames(unsigned rva)
{
    static json_object *all;
    if (!all)
        all = json_parse(output_of(run_shell(
            "llvm-symbolizer --obj=\"$1\" --relative-address --output-style=JSON $(seq 4096 6143)",
            built()->dll)));
    return json_at(all, FORMAT("%u/Symbol", rva - 4096));
}

static const char *place_of(json_object *frames, size_t index)
{
    json_object *frame = json_object_array_get_idx(frames, index);
    return FORMAT("%s:%.0f", text_base_name(json_text(frame, "FileName")),
                  json_number(frame, "Line"));
}

static const char *outermost_place(unsigned rva)
{
    json_object *frames = llvm_frames(rva);
    return place_of(frames, json_object_array_length(frames) - 1);
}

static unsigned rva_of(const char *function)
{
    return (unsigned)strtoul(
        output_of(run_shell("llvm-objdump -p \"$1\" | awk -v name=\"$2\" '$3 == name {print $2}'",
                            built()->dll, function)),
        NULL, 16);
}

/* The first RVA in the function that has this many frames. */
static unsigned rva_with_depth(const char *function, size_t depth)
{
    unsigned rva = rva_of(function);
    while (json_object_array_length(llvm_frames(rva)) < depth)
        rva += 2;
    return rva;
}

static const char *trace_with(const char *name, const char *stacks)
{
    return simulated(
        name, FORMAT("module name=a.dll pdb=inlined.pdb guid=%s age=1\nprocess name=app.exe\n"
                     "thread run=9ms wait=1ms stacks=%s",
                     built()->guid, stacks));
}

/* Samples all over the image, and in a module without symbols. */
static const char *spread_trace(void)
{
    char *stacks = text_copy("other.dll!0x10");
    unsigned caller = rva_of("recursive") + 5;
    for (unsigned i = 0; i < 24; i++)
        text_append(&stacks, ",a.dll!0x%x>a.dll!0x%x", caller, 0x1000 + 29 * i);
    return trace_with("spread", keep(stacks));
}

#define with_symbols(...) __VA_ARGS__, "--symbols", built()->folder

static const char *row_place(json_object *row)
{
    return FORMAT("%s:%.0f", text_base_name(json_text(row, "file")), json_number(row, "line"));
}

TEST(a_line_is_the_functions_own_or_the_innermost)
{
    unsigned rva = rva_with_depth("sum_of_norms", 4);
    const char *path = trace_with("t", FORMAT("a.dll!0x%x", rva));
    json_object *frames = llvm_frames(rva);
    json_object *app = process_named(etlcmp_json(with_symbols(path, "--by", "line")), "app.exe");
    assert_int_equal(json_length(app, "lines"), 1);
    assert_string_equal(json_text(app, "lines/0/function"), "a.dll!sum_of_norms");
    assert_string_equal(row_place(json_at(app, "lines/0")), outermost_place(rva));
    app = process_named(etlcmp_json(with_symbols(path, "--by", "line", "--inlines")), "app.exe");
    assert_int_equal(json_length(app, "lines"), json_object_array_length(frames));
    assert_string_equal(row_place(json_at(app, "lines/0")), place_of(frames, 0));
    assert_near(json_number(app, "lines/0/samples"), json_number(app, "samples"), 0);
    assert_contains(output_of(run_etlcmp(with_symbols(path, "--by", "line", "--inlines"))),
                    place_of(frames, 0));
}

TEST(a_caller_is_at_its_call_and_not_after_it)
{
    unsigned after = rva_of("sum_of_norms") + 2;
    while (strcmp(outermost_place(after - 1), outermost_place(after)) == 0)
        after++;
    const char *path = trace_with("t", FORMAT("a.dll!0x%x>other.dll", after));
    json_object *app = process_named(etlcmp_json(with_symbols(path, "--by", "line")), "app.exe");
    assert_string_equal(row_place(json_find(app, "lines", "function", "a.dll!sum_of_norms")),
                        outermost_place(after - 1));
    path = trace_with("t", FORMAT("a.dll!0x%x", after));
    app = process_named(etlcmp_json(with_symbols(path, "--by", "line")), "app.exe");
    assert_string_equal(row_place(json_at(app, "lines/0")), outermost_place(after));
}

static void check_sums(json_object *app)
{
    assert_true(json_length(app, "lines") > json_length(app, "functions"));
    assert_near(json_sum(app, "functions", "samples"), json_number(app, "samples"), 0);
    for (size_t i = 0; i < json_length(app, "functions"); i++) {
        json_object *function = json_item(app, "functions", i);
        double weight = 0;
        for (size_t at = 0; at < json_length(app, "lines"); at++) {
            json_object *line = json_item(app, "lines", at);
            if (strcmp(json_text(line, "function"), json_text(function, "name")) == 0)
                weight += json_number(line, "weight_ms");
        }
        assert_near(weight, json_number(function, "weight_ms"), 1e-3);
    }
    assert_null(json_at(json_find(app, "lines", "function", "other.dll!0x10"), "line"));
}

TEST(lines_add_up_to_functions)
{
    const char *path = spread_trace();
    check_sums(process_named(etlcmp_json(with_symbols(path, "--by", "line")), "app.exe"));
    check_sums(
        process_named(etlcmp_json(with_symbols(path, "--by", "line", "--inlines")), "app.exe"));
}

#define INLINED_NAME "a.dll!geometry::Point::norm"

static const char *trace_in_norm(const char *name, const char *other_stacks)
{
    unsigned rva = rva_of("sum_of_norms");
    while (!strstr(json_object_to_json_string(llvm_frames(rva)), "square"))
        rva += 2;
    return trace_with(name, FORMAT("other.dll>a.dll!0x%x%s", rva, other_stacks));
}

TEST(inlined_functions_are_frames_in_every_view)
{
    const char *path = trace_in_norm("t", "");
    static const char *const commands[] = {
        "\"$1\" --by function", "\"$1\" --format html",
        "stacks \"$1\"",        "stacks \"$1\" --bottom-up --format csv",
        "export \"$1\"",        "export \"$1\" --format xperf-csv",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *script = FORMAT("\"$0\" %s --symbols \"$2\" $3", commands[i]);
        assert_contains(output_of(run_shell(script, path, built()->folder, "--inlines")),
                        INLINED_NAME);
        assert_lacks(output_of(run_shell(script, path, built()->folder, "")), INLINED_NAME);
    }
    assert_contains(
        output_of(run_etlcmp(with_symbols("export", path, "--inlines", "--format", "perfetto"))),
        "square");
    const char *folded = output_of(run_etlcmp(with_symbols("export", path, "--inlines")));
    assert_contains(folded, INLINED_NAME ";a.dll!geometry::detail::square ");
    const char *dump = write_text(
        "dump.csv",
        output_of(run_etlcmp(with_symbols("export", path, "--inlines", "--format", "xperf-csv"))));
    assert_string_equal(output_of(run_etlcmp("export", dump)), folded);
}

TEST(sqlite_has_lines_and_inlined_functions)
{
    const char *path = spread_trace();
    const char *database =
        exported_database(path, FORMAT("-p app --inlines --symbols %s", built()->folder));
    json_object *row = json_at(
        process_named(etlcmp_json(with_symbols(path, "--by", "line", "--inlines")), "app.exe"),
        "lines/0");
    assert_near(sql_number(database, FORMAT("SELECT count(*) FROM sample_frames WHERE depth = 0 "
                                            "AND function = '%s' AND file = '%s' AND line = %.0f",
                                            json_text(row, "function"), json_text(row, "file"),
                                            json_number(row, "line"))),
                json_number(row, "samples"), 0);
    const char *inlined = "SELECT DISTINCT function FROM frames WHERE is_inlined";
    assert_contains(sql_rows(database, inlined), INLINED_NAME);
    assert_string_equal(
        sql_rows(exported_database(path, FORMAT("--symbols %s", built()->folder)), inlined), "");
}

TEST(diff_names_the_inlined_function_and_mixes_no_kinds)
{
    const char *base = trace_in_norm("base", ",other.dll:9");
    const char *slower = trace_in_norm("slower", "");
    assert_contains(
        output_of(run_etlcmp(with_symbols("diff", base, slower, "--inlines", "--format", "json"))),
        "detail::square");
    const char *saved = write_text(
        "saved.json",
        output_of(run_etlcmp(with_symbols(base, "--by", "line", "--inlines", "--format", "json"))));
    assert_contains(
        output_of(run_etlcmp(with_symbols("diff", saved, slower, "--inlines", "--format", "json"))),
        "detail::square");
    assert_ends(run_etlcmp(with_symbols("diff", saved, slower)), EXITED_ERROR,
                "made with --inlines");
    saved = write_text("saved.json",
                       output_of(run_etlcmp(base, "--by", "function", "--format", "json")));
    assert_ends(run_etlcmp("diff", saved, slower, "--inlines"), EXITED_ERROR,
                "saved without --inlines");
    saved = write_text("saved.json", output_of(run_etlcmp(base, "--format", "json")));
    assert_status(run_etlcmp("diff", saved, slower, "--inlines"), EXITED_DONE);
}

/* Copies the sources, runs the script in the copy, and gives the line that has all the Weight. */
static json_object *hot_source_line(const char *trace, const char *script)
{
    const char *folder = scratch_path("checkout");
    assert_status(
        run_shell(FORMAT("rm -rf \"$2\" && cp -R \"$1\" \"$2\" && cd \"$2\" && %s", script),
                  built()->sources, folder),
        EXITED_DONE);
    json_object *report = etlcmp_json(with_symbols(trace, "--inlines", "--source", folder));
    size_t at = 0;
    while (!json_at(report, FORMAT("source_lines/%zu/percent", at)) ||
           json_number(report, FORMAT("source_lines/%zu/percent", at)) < 100)
        at++;
    return json_item(report, "source_lines", at);
}

TEST(source_is_shown_and_checked)
{
    const char *path = trace_in_norm("t", "");
    static const char *const same[] = {
        "true", "sed 's/$/\\r/' geometry.h > crlf && mv crlf geometry.h",
        "mv geometry.h x && mv x GEOMETRY.H", "mkdir inlined && echo other > inlined/geometry.h"};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        json_object *line = hot_source_line(path, same[i]);
        assert_string_equal(json_text(line, "file_state"), "same");
        assert_contains("    sink = value;\n    return value * value;\n",
                        FORMAT("%s\n", json_text(line, "text")));
    }
    const char *folder = scratch_path("checkout");
    assert_contains(output_of(run_etlcmp(with_symbols("stacks", path, "--inlines", "--function",
                                                      "Point::norm", "--source", folder))),
                    "        int across = detail::square(x);\n");
    assert_string_equal(
        json_text(hot_source_line(path, "printf '\\033[2J\\n' >> geometry.h"), "file_state"),
        "checksum_differs");
    struct outcome run = run_etlcmp(with_symbols(path, "--inlines", "--source", folder));
    assert_contains(run.out, "is NOT the file that was compiled");
    assert_ends(run, EXITED_DONE, "differs from the one in the PDB");
    json_object *line = hot_source_line(path, "rm geometry.h");
    assert_string_equal(json_text(line, "file_state"), "missing");
    assert_null(json_at(line, "text"));
    assert_ends(run_etlcmp(path, "--source", scratch_path("absent")), EXITED_ERROR,
                "is not a folder");
    assert_ends(run_etlcmp(path, "--source", folder, "--by", "thread"), EXITED_ERROR,
                "--source goes with");
}

static enum source_state state_of(const char *recorded)
{
    struct source_text text =
        source_text_find(scratch_path("tree/inside"), &(struct source_file){recorded});
    source_text_free(&text);
    return text.state;
}

TEST(a_recorded_path_never_leaves_the_folder)
{
    need_posix();
    assert_status(run_shell("mkdir -p \"$1/inside/src\" && cd \"$1\" && echo x > secret && echo y "
                            "> inside/src/a.c && "
                            "ln -s ../secret inside/link.c && ln -s .. inside/up",
                            scratch_path("tree")),
                  EXITED_DONE);
    assert_int_equal(state_of("C:\\Build\\obj\\..\\SRC\\.\\a.c"), SOURCE_UNCHECKED);
    assert_int_equal(state_of("../secret"), SOURCE_MISSING);
    assert_int_equal(state_of("src\\..\\..\\secret"), SOURCE_MISSING);
    assert_int_equal(state_of("src/.. /../secret"), SOURCE_MISSING);
    assert_int_equal(state_of(scratch_path("tree/secret")), SOURCE_MISSING);
    assert_int_equal(state_of("link.c"), SOURCE_UNREADABLE);
    assert_int_equal(state_of("up/secret"), SOURCE_UNREADABLE);
    assert_int_equal(state_of("src"), SOURCE_MISSING);
    assert_int_equal(state_of(""), SOURCE_MISSING);
}

/* The digests of "abc" are those of RFC 1321 and FIPS 180. */
TEST(each_kind_of_checksum_is_checked)
{
    static const char *const digests[] = {
        [CHECKSUM_MD5] = "900150983cd24fb0d6963f7d28e17f72",
        [CHECKSUM_SHA1] = "a9993e364706816aba3e25717850c26c9cd0d89d",
        [CHECKSUM_SHA256] = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"};
    write_text("abc.c", "abc");
    for (enum checksum_kind kind = CHECKSUM_MD5; kind <= CHECKSUM_SHA256; kind++) {
        struct source_file file = {"abc.c", {kind}};
        size_t size = strlen(digests[kind]) / 2;
        for (size_t i = 0; i < size; i++)
            file.checksum.digest[i] =
                (uint8_t)strtoul(FORMAT("%.2s", digests[kind] + 2 * i), NULL, 16);
        for (int is_changed = 0; is_changed <= 1; is_changed++) {
            file.checksum.digest[size - 1] ^= (uint8_t)is_changed;
            struct source_text text = source_text_find(scratch_path(""), &file);
            assert_int_equal(text.state, is_changed ? SOURCE_DIFFERENT : SOURCE_SAME);
            source_text_free(&text);
        }
    }
}

TEST(a_thread_is_named_by_its_start_function)
{
    const char *path = trace_with("t", FORMAT("a.dll!0x%x", rva_of("sum_of_norms")));
    assert_contains(output_of(run_etlcmp(path, "-p", "app")), "  a.dll thread ");
    assert_contains(output_of(run_etlcmp(with_symbols(path, "-p", "app"))),
                    "  a.dll!sum_of_norms thread ");
}

TEST(batch_saves_inlined_functions)
{
    const char *path = trace_in_norm("t.etl", "");
    const char *folder = scratch_path("summaries");
    assert_lacks(output_of(run_etlcmp(with_symbols("batch", path, "--by", "function", "--out-dir",
                                                   folder, "--format", "csv"))),
                 "square");
    assert_contains(
        output_of(run_etlcmp(with_symbols("batch", path, "--by", "function", "--out-dir", folder,
                                          "--format", "csv", "--inlines"))),
        "square");
    assert_ends(run_etlcmp("batch", path, "--inlines"), EXITED_ERROR,
                "--inlines needs --by function");
}

TEST(functions_that_only_one_side_names_are_not_compared)
{
    const char *path = trace_with("t", FORMAT("a.dll!0x%x,other.dll", rva_of("sum_of_norms")));
    const char *saved = write_text(
        "named.json",
        output_of(run_etlcmp(with_symbols(path, "--by", "function", "--format", "json"))));
    json_object *diff = etlcmp_json("diff", saved, path, "-p", "app");
    assert_contains(json_text(json_find(diff, "warnings", "code", "uneven_symbols"), "message"),
                    "t has no symbols for a.dll");
    assert_int_equal(json_length(diff, "processes/0/functions"), 1);
    assert_int_equal(json_length(diff, "processes/0/threads"), 1);
    const char *plain = write_text("plain.json", output_of(run_etlcmp(path, "--format", "json")));
    assert_int_equal(
        json_length(etlcmp_json("diff", plain, saved, "-p", "app"), "processes/0/threads"), 1);
    assert_null(json_find(etlcmp_json(with_symbols("diff", saved, path)), "warnings", "code",
                          "uneven_symbols"));
}

TEST(a_functions_source_has_all_its_files)
{
    unsigned rva = rva_of("in_two_files");
    const char *path =
        trace_with("t", FORMAT("a.dll!0x%x:9,a.dll!0x%x,a.dll!0x%x:5,a.dll!0x%x:4,a.dll!0x%x:3",
                               rva + 1, rva + 8, rva_of("recursive") + 2, rva_of("deep_power") + 2,
                               rva_of("choose") + 2));
    const char *out = output_of(run_etlcmp(with_symbols(path, "--source", built()->sources)));
    assert_contains(out, "Source of a.dll!in_two_files, in another file");
    assert_contains(out, "Source of a.dll!deep_power");
    assert_lacks(out, "Source of a.dll!choose");
    assert_ends(run_etlcmp(with_symbols("stacks", path, "--function", "square")), EXITED_UNFIT,
                "needs --inlines");
}

RUN_CASES(CASE(a_line_is_the_functions_own_or_the_innermost),
          CASE(a_caller_is_at_its_call_and_not_after_it), CASE(lines_add_up_to_functions),
          CASE(inlined_functions_are_frames_in_every_view),
          CASE(sqlite_has_lines_and_inlined_functions),
          CASE(diff_names_the_inlined_function_and_mixes_no_kinds),
          CASE(source_is_shown_and_checked), CASE(a_recorded_path_never_leaves_the_folder),
          CASE(each_kind_of_checksum_is_checked), CASE(a_thread_is_named_by_its_start_function),
          CASE(batch_saves_inlined_functions),
          CASE(functions_that_only_one_side_names_are_not_compared),
          CASE(a_functions_source_has_all_its_files))
