/* The text of "xperf -a dumper", as people save it, and with its faults. */
#include "base/text.h"
#include "tests/support/sql.h"

#include <ctype.h>
#include <stdio.h>

static const char *dump_of(uint64_t seed)
{
    return simulated("dump.txt",
                     FORMAT("%sfile format=dump\nmachine duration=150ms", random_scenario(seed)));
}

static const char *clean_dump(void)
{
    static const char *text;
    if (!text)
        text = read_text(dump_of(2));
    return text;
}

/* The file must differ from the clean dump, and still give its figures. */
static void assert_file_reads_the_same(const char *path)
{
    static const char *expected;
    if (!expected)
        expected = thread_figures_csv(write_text("clean", clean_dump()));
    assert_true(strcmp(read_text(path), clean_dump()) != 0);
    assert_string_equal(thread_figures_csv(path), expected);
}

static void assert_reads_the_same(const char *text)
{
    assert_file_reads_the_same(write_text("changed", text));
}

/* `rewrite` prints each line's replacement. Neither has the CRLF. Lines are numbered from 1. */
static const char *with_each_line(const char *text,
                                  void (*rewrite)(FILE *out, char *line, size_t number))
{
    char *result = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&result, &size);
    char *rest = keep(text_copy(replaced(text, "\r\n", "\n")));
    for (size_t number = 1; rest && *rest; number++) {
        rewrite(out, text_cut(&rest, '\n'), number);
        fputs("\r\n", out);
    }
    assert_int_equal(fclose(out), 0);
    return keep(result);
}

/* Replaces each comma and its blanks with `separator`, if one of `before` follows. NULL is any. */
static const char *with_separator(const char *text, const char *separator, const char *before)
{
    char *result = keep(memory_alloc(strlen(text) + 1, strlen(separator)));
    for (char *out = result; *text;) {
        size_t blanks = *text == ',' ? strspn(text + 1, " ") : 0;
        if (blanks > 0 && (!before || strchr(before, text[1 + blanks]))) {
            out = stpcpy(out, separator);
            text += 1 + blanks;
        } else {
            *out++ = *text++;
        }
    }
    return result;
}

static bool is_switch_row(const char *line)
{
    return strncmp(line + strspn(line, " "), "CSwitch,", strlen("CSwitch,")) == 0;
}

TEST(lines_can_end_in_lf_or_cr_alone)
{
    assert_reads_the_same(replaced(clean_dump(), "\r\n", "\n"));
    assert_reads_the_same(replaced(clean_dump(), "\r\n", "\r"));
}

TEST(a_dump_can_start_with_a_byte_order_mark)
{
    assert_reads_the_same(FORMAT("\xEF\xBB\xBF%s", clean_dump()));
}

TEST(a_dump_can_be_utf16)
{
    assert_file_reads_the_same(write_utf16("wide", clean_dump(), UTF16_LITTLE_ENDIAN));
    assert_file_reads_the_same(write_utf16("wide", clean_dump(), UTF16_BIG_ENDIAN));
}

#define ONE_SAMPLE(process)                                             \
    "SampledProfile, TimeStamp, Process Name ( PID), ThreadID, CPU\r\n" \
    "SampledProfile, 1000, " process " (8), 12, 0\r\n"

/* In UTF-16 without a byte order mark. Its "?" and "!" become the two `units`. */
static const char *with_units(const char *ascii, const uint16_t units[2], enum utf16_order order)
{
    size_t count = strlen(ascii);
    uint8_t *bytes = keep(memory_alloc(count, 2));
    bool is_big_endian = order == UTF16_BIG_ENDIAN;
    for (size_t i = 0; i < count; i++) {
        uint16_t unit = (uint8_t)ascii[i];
        if (unit == '?' || unit == '!')
            unit = units[unit == '!'];
        bytes[2 * i + is_big_endian] = (uint8_t)unit;
        bytes[2 * i + !is_big_endian] = (uint8_t)(unit >> 8);
    }
    return write_file("units", bytes, 2 * count);
}

TEST(an_invalid_utf16_unit_is_replaced_and_the_rest_is_read)
{
    static const char *const names[] = {
        [UTF16_LITTLE_ENDIAN] = "UTF-16LE", [UTF16_BIG_ENDIAN] = "UTF-16BE"};
    for (enum utf16_order order = 0; order < COUNT_OF(names); order++) {
        const char *path = with_units(ONE_SAMPLE("a?b!.exe"), (uint16_t[]){0xD83D, 0x6F14}, order);
        struct outcome run = run_etlcmp(path, "--encoding", names[order]);
        assert_contains(run.out, "a" TEXT_REPLACEMENT "b\xE6\xBC\x94.exe (8)");
        assert_contains(run.err, FORMAT("1 byte is not valid %s,", names[order]));
    }
}

/* A block is 64 KB. */
TEST(a_surrogate_pair_can_lie_across_two_blocks)
{
    const char *first = ONE_SAMPLE("first.exe");
    const char *second = "SampledProfile, 2000, ?!.exe (16), 20, 0\r\n";
    int padding = 32 * 1024 - 1 - (int)(strlen(first) + strcspn(second, "?"));
    const char *path = with_units(FORMAT("%s%*s%s", first, padding, "", second),
                                  (uint16_t[]){0xD83D, 0xDE00}, UTF16_LITTLE_ENDIAN);
    struct outcome run = run_etlcmp(path, "--encoding", "UTF-16LE");
    assert_contains(run.out, "\xF0\x9F\x98\x80.exe (16)");
    assert_lacks(run.err, "not valid");
}

TEST(an_invalid_byte_of_a_named_encoding_is_replaced_and_the_rest_is_read)
{
    const char *path = write_text("bytes", ONE_SAMPLE("a\xFF\x89\x89.exe"));
    struct outcome run = run_etlcmp(path, "--encoding", "Shift_JIS");
    assert_contains(run.out, "a" TEXT_REPLACEMENT "\xE6\xBC\x94.exe (8)");
    assert_contains(run.err, "1 byte is not valid Shift_JIS,");
    assert_ends(run_etlcmp(path, "--encoding", "utf-8"), EXITED_DONE,
                "3 bytes are not valid UTF-8,");
}

static void add_console_messages(FILE *out, char *line, size_t number)
{
    if (number == 1)
        fputs("Microsoft (R) xperf, version 10\n\n", out);
    else if (number % 99 == 1)
        fputs("Error: x, y\n", out);
    fputs(line, out);
}

TEST(a_banner_and_error_messages_are_passed_over)
{
    assert_reads_the_same(with_each_line(clean_dump(), add_console_messages));
}

TEST(the_header_can_be_in_capitals)
{
    char *text = keep(text_copy(clean_dump()));
    const char *end = strstr(text, "EndHeader") + strlen("EndHeader");
    for (char *at = text; at < end; at++)
        *at = (char)toupper((unsigned char)*at);
    assert_reads_the_same(text);
}

TEST(a_spreadsheet_can_trim_numbers_and_add_empty_cells)
{
    const char *trimmed = with_separator(clean_dump(), ",", "-0123456789");
    assert_reads_the_same(replaced(trimmed, "\r\n", ",,,\r\n"));
}

TEST(cells_can_be_separated_by_semicolons_or_tabs)
{
    assert_reads_the_same(with_separator(clean_dump(), ";", NULL));
    assert_reads_the_same(with_separator(clean_dump(), "\t", NULL));
}

static void quote_line(FILE *out, char *line, size_t number)
{
    (void)number;
    if (*line)
        fprintf(out, "\"%s\"", line + strspn(line, " "));
}

static const char *with_quotes(const char *text)
{
    return with_each_line(with_separator(replaced(text, "\"", "\"\""), "\",\"", NULL), quote_line);
}

TEST(every_cell_can_be_quoted)
{
    assert_reads_the_same(with_quotes(clean_dump()));
}

TEST(quoted_rows_that_are_not_events_are_read_too)
{
    const char *trace =
        simulated("t", "file ring=8 buffer_kb=4\nprocess\nthread period=10ms run=5ms");
    const char *dump =
        FORMAT("%sOther, 5\r\n", run_etlcmp("export", trace, "--format", "xperf-csv").out);
    const char *path = write_text("quoted", with_quotes(dump));
    assert_non_null(json_find(etlcmp_json(path), "warnings", "code", "wrapped"));
    assert_contains(run_etlcmp("info", path).out, "\nOther ");
}

/* It changes the header's CSwitch line too. */
static void reorder_switch_columns(FILE *out, char *line, size_t number)
{
    (void)number;
    if (is_switch_row(line)) {
        const char *kind = text_cut(&line, ',');
        const char *time = text_cut(&line, ',');
        const char *process = text_cut(&line, ',');
        const char *tid = text_cut(&line, ',');
        fprintf(out, "%s,%s, extra,%s,%s,", kind, tid, process, time);
    }
    fputs(line, out);
}

TEST(columns_are_found_by_their_names)
{
    assert_reads_the_same(with_each_line(clean_dump(), reorder_switch_columns));
}

static void group_thousands_in_switch_times(FILE *out, char *line, size_t number)
{
    char *rest = line;
    long time = is_switch_row(line) ? strtol(strchr(line, ',') + 1, &rest, 10) : 0;
    (void)number;
    if (time >= 1000)
        fprintf(out, "CSwitch, %ld,%03ld%s", time / 1000, time % 1000, rest);
    else
        fputs(line, out);
}

TEST(timestamps_can_have_a_thousands_separator)
{
    assert_reads_the_same(with_each_line(clean_dump(), group_thousands_in_switch_times));
}

static const char *gzipped(const char *text)
{
    const char *path = scratch_path("dump.gz");
    assert_status(run_shell("gzip -1 < \"$1\" > \"$2\"", write_text("plain", text), path),
                  EXITED_DONE);
    return path;
}

TEST(a_dump_can_be_gzipped_and_then_padded_with_zeros)
{
    enum {
        PADDING = 70000
    };
    const char *path = gzipped(clean_dump());
    assert_file_reads_the_same(path);
    struct bytes packed = read_file(path);
    uint8_t *padded = keep(memory_alloc(packed.size + PADDING, 1));
    memcpy(padded, packed.data, packed.size);
    assert_file_reads_the_same(write_file("padded.gz", padded, packed.size + PADDING));
}

static const char *dump_without_rundown(void)
{
    return simulated("t", "machine cpus=3\nsampler interval=125 jitter=6 tickless=yes\n"
                          "file format=dump rundown=none\nprocess\nthread cpu=2 run=400 wait=1ms");
}

TEST(what_a_dump_does_not_state_is_inferred)
{
    const char *path = dump_without_rundown();
    json_object *report = etlcmp_json(path);
    assert_near(json_number(report, "trace/interval_ms"), 0.125, 0);
    assert_near(json_number(report, "trace/cpus"), 3, 0);
    assert_non_null(process_named(report, "app.exe"));
    assert_ends(run_etlcmp(path, "--strict"), EXITED_DONE,
                "inferred from the times between samples");
}

TEST(what_a_dump_does_not_state_can_be_given)
{
    struct outcome run = run_etlcmp(dump_without_rundown(), "--cpus", "8", "--duration", "2s",
                                    "--interval", "130us");
    assert_contains(run.out, "8 CPUs, 2.000 s, sampled every 0.13 ms");
    assert_string_equal(run.err, "");
}

TEST(fewer_cpus_than_the_dump_has_is_an_error)
{
    assert_ends(run_etlcmp(dump_without_rundown(), "--cpus", "2"), EXITED_ERROR, "the trace has 3");
}

TEST(a_header_without_a_needed_column_is_an_error)
{
    const char *text = replaced(read_text(dump_of(3)), "New TID", "Other");
    assert_ends(run_piped(write_text("bad", text), "-"), EXITED_ERROR,
                "line 19: the CSwitch header has no \"New TID\" column");
}

TEST(an_unreadable_row_is_reported_with_its_line)
{
    const char *text = read_text(dump_of(3));
    const char *line_300 = after_lines(text, 299);
    const char *bad =
        FORMAT("%.*sCSwitch, 1.2E+05, a (1), 4\n%s", (int)(line_300 - text), text, line_300);
    assert_ends(run_piped(write_text("bad", bad), "-", "--strict"), EXITED_UNFIT,
                "1 row could not be read, first line 300");
}

static const char *dump_cut_inside_a_row(void)
{
    return write_text("cut", FORMAT("%sCSwitch, 149999, a (1), 4", read_text(dump_of(3))));
}

TEST(a_dump_cut_inside_a_row_is_read_with_a_warning)
{
    assert_ends(run_piped(dump_cut_inside_a_row(), "-"), EXITED_DONE, "cut inside a CSwitch row");
}

static const char *without_stated_length(const char *text)
{
    assert_contains(text, "OS Version");
    const char *line = strstr(text, "OS Version");
    return FORMAT("%.*s%s", (int)(line - text), text, after_lines(line, 1));
}

TEST(no_allowance_for_loss_covers_a_cut_of_unknown_size)
{
    const char *packed = gzipped(without_stated_length(read_text(dump_of(3))));
    const char *paths[] = {write_start_of("cut.gz", packed, 9000), dump_cut_inside_a_row()};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_ends(run_etlcmp("batch", paths[i], "--budget", "*=9s", "--allow-loss", "50%"),
                    EXITED_UNFIT, "unfit");
}

TEST(real_switch_rows)
{
    json_object *report = etlcmp_json(shared_path("exports/dumper_cswitch_pmc_win10.txt"));
    assert_near(json_number(report, "trace/switches"), 9, 0);
    assert_near(json_number(process_named(report, "tracelog.exe"), "cpu_usage_ms"), 0.059, 0);
    assert_near(json_number(process_named(report, "MsMpEng.exe"), "threads/0/tid"), 13212, 0);
}

/* The columns of a CSwitch row. */
enum {
    TIMESTAMP = 1,
    NEW_TID = 3,
    TM_SINCE_LAST = 6,
    OLD_TID = 9,
    IN_SWITCH_TIME = 15,
    CPU = 16,
};

static long cell_of(const char *row, int column)
{
    for (; column > 0; column--)
        row = strchr(row, ',') + 1;
    return strtol(row, NULL, 10);
}

/*
 * xperf works out one column of each CSwitch row from finer timestamps than it prints. Returns how
 * far each run or wait that ends at such a row is from that, in microseconds.
 */
static const char *differences_from_xperf(const char *name, const char *table, int column)
{
    const char *path = shared_path(FORMAT("exports/%s", name));
    const char *database = exported_database(path, "");
    bool is_run = column == IN_SWITCH_TIME;
    const char *differences = "";
    for (char *rest = (char *)read_text(path); rest && *rest;) {
        const char *row = text_cut(&rest, '\n');
        if (!is_switch_row(row))
            continue;
        const char *query =
            FORMAT("SELECT (r.end_ns - r.start_ns) / 1000 - %ld FROM %s r JOIN threads t ON "
                   "t.id = thread_id WHERE tid = %ld AND r.end_ns = %ld * 1000 AND %s = %ld",
                   cell_of(row, column), table, cell_of(row, is_run ? OLD_TID : NEW_TID),
                   cell_of(row, TIMESTAMP), is_run ? "cpu" : "next_cpu", cell_of(row, CPU));
        differences = FORMAT("%s%s", differences, sql_rows(database, query));
    }
    return differences;
}

TEST(real_runs_against_xperfs_in_switch_time)
{
    assert_string_equal(
        differences_from_xperf("dumper_cswitch_pmc_win10.txt", "runs", IN_SWITCH_TIME),
        "0\n0\n-1\n1\n");
    /* The second is Idle's. These rows were picked from a longer dump, without other threads'. */
    assert_string_equal(
        differences_from_xperf("dumper_readythread_win10.txt", "runs", IN_SWITCH_TIME),
        "0\n2637\n");
}

TEST(real_waits_against_xperfs_time_since_last)
{
    assert_string_equal(
        differences_from_xperf("dumper_cswitch_pmc_win10.txt", "waits", TM_SINCE_LAST), "0\n0\n");
    /* The first is a new thread's: xperf counts from its T-Start, and etlcmp from its wake-up. */
    assert_string_equal(
        differences_from_xperf("dumper_readythread_win10.txt", "waits", TM_SINCE_LAST), "-4\n-1\n");
}

TEST(real_process_and_thread_rows)
{
    json_object *report = etlcmp_json(
        shared_path("exports/dumper_process_thread_cswitch_win10_19043.txt"), "-p", "rustc");
    assert_near(json_number(report, "processes/0/parent_pid"), 480, 0);
    assert_near(json_number(report, "processes/0/inactive_threads/0"), 15340, 0);
}

TEST(real_sample_and_stack_rows)
{
    const char *folded =
        run_etlcmp("export", shared_path("exports/dumper_sampledprofile_stack_x86.txt")).out;
    assert_contains(folded,
                    "dota.exe;client.dll!CInterpolatedVarArrayBase<Vector,0>::NoteChanged 1\n");
    assert_contains(folded, "ntoskrnl.exe!0x81ceec6f;halmacpi.dll!0x81c3617b 1\n");
}

RUN_CASES(CASE(lines_can_end_in_lf_or_cr_alone), CASE(a_dump_can_start_with_a_byte_order_mark),
          CASE(a_dump_can_be_utf16), CASE(an_invalid_utf16_unit_is_replaced_and_the_rest_is_read),
          CASE(a_surrogate_pair_can_lie_across_two_blocks),
          CASE(an_invalid_byte_of_a_named_encoding_is_replaced_and_the_rest_is_read),
          CASE(a_banner_and_error_messages_are_passed_over), CASE(the_header_can_be_in_capitals),
          CASE(a_spreadsheet_can_trim_numbers_and_add_empty_cells),
          CASE(cells_can_be_separated_by_semicolons_or_tabs), CASE(every_cell_can_be_quoted),
          CASE(quoted_rows_that_are_not_events_are_read_too),
          CASE(columns_are_found_by_their_names), CASE(timestamps_can_have_a_thousands_separator),
          CASE(a_dump_can_be_gzipped_and_then_padded_with_zeros),
          CASE(what_a_dump_does_not_state_is_inferred),
          CASE(what_a_dump_does_not_state_can_be_given),
          CASE(fewer_cpus_than_the_dump_has_is_an_error),
          CASE(a_header_without_a_needed_column_is_an_error),
          CASE(an_unreadable_row_is_reported_with_its_line),
          CASE(a_dump_cut_inside_a_row_is_read_with_a_warning),
          CASE(no_allowance_for_loss_covers_a_cut_of_unknown_size), CASE(real_switch_rows),
          CASE(real_runs_against_xperfs_in_switch_time),
          CASE(real_waits_against_xperfs_time_since_last), CASE(real_process_and_thread_rows),
          CASE(real_sample_and_stack_rows))
