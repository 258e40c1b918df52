/* The trace as an SQLite database. This file has the order of the work, and the small tables. */
#include "analysis/usage/health.h"
#include "base/calendar.h"
#include "cli/export/export.h"
#include "cli/export/sqlite/tables.h"
#include "cli/output/numbers.h"
#include "cli/views/completeness.h"

static void write_trace(const struct sql_export *sql)
{
    const struct input *input = sql->input;
    const struct machine *machine = sql->scope->machine;
    const struct trace_info *info = &machine->info;
    const struct measures *has = &input->summary->usage->has;
    char *start = info->start_filetime ? calendar_format(info->start_filetime) : NULL;
    char *selection =
        sql->scope->selection->narrows ? selector_describe(&input->coverage.selected) : NULL;
    DATABASE_INSERT(
        sql->database, SQL_TRACE, sql_integer(SQL_SCHEMA_VERSION),
        sql_text(text_base_name(input->name)), sql_text(machine->host),
        sql_integer_if(info->os_build, info->os_build), sql_integer_if(info->cpus, info->cpus),
        sql_text(start), sql_integer_if(info->duration, info->duration),
        sql_integer_if(has->weight, info->interval), sql_text(selection),
        sql_text(input->coverage.range_text), sql_integer(has->weight), sql_integer(has->cpu_usage),
        sql_integer(sql->has_wakes), sql_integer(machine->counts.interrupts > 0),
        sql_integer(input->coverage.has_inlines));
    free(start);
    free(selection);
}

static void write_range_and_marks(const struct sql_export *sql)
{
    RANGE_EACH_PART (part, &sql->input->summary->usage->range, ALL_TIME)
        DATABASE_INSERT(sql->database, SQL_RANGES, sql_integer(part.start), sql_integer(part.end));
    ARRAY_EACH (const struct mark, mark, &sql->scope->machine->marks) {
        if (range_holds(&sql->scope->range, mark->time))
            DATABASE_INSERT(sql->database, SQL_MARKS, sql_integer(mark->time),
                            sql_text(mark->text));
    }
}

static void add_notes(const struct sql_export *sql, struct diagnostics *diagnostics)
{
    struct error lack;
    uint64_t marks_left_out = sql->scope->machine->marks_left_out;
    if (!health_has_cpu_events(sql->input->summary->usage, &lack))
        diagnostics_add(diagnostics, DIAGNOSTIC_NO_CPU_EVENTS, "%s", lack.message);
    note_unknown_waits(sql->input->summary, sql->has_wakes, diagnostics);
    if (sql->left_out.count > 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_WAITS_LEFT_OUT,
                        "waits that overlap a break are left out, but for any ready delay after "
                        "it: %s, of %s in all, and any such that the trace's end cuts",
                        show_count(sql->left_out.count).text, show_ms(sql->left_out.time).text);
    if (marks_left_out > 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_MARKS_LEFT_OUT,
                        "the export lacks %s past the limit",
                        show_many(marks_left_out, "mark").text);
}

static void write_warnings(const struct sql_export *sql)
{
    ARRAY_EACH (const struct diagnostic, diagnostic, &sql->input->diagnostics.items)
        DATABASE_INSERT(sql->database, SQL_WARNINGS, sql_text(diagnostic_code(diagnostic)),
                        sql_text(diagnostic->message),
                        sql_integer(diagnostic_is_fault(diagnostic)));
}

static bool write_tables(struct sql_export *sql, struct error *error)
{
    struct input *input = sql->input;
    struct consumer schedule = sql_schedule_writer(sql);
    /* Even without samples, a profile names the threads' starts and the interrupts' routines. */
    struct profile_request request = {
        input->summary->usage->has.weight ? PROFILE_SAMPLES : PROFILE_THREAD_STARTS,
        .with_idle = true,
        .others = &schedule,
        .other_count = 1,
        .with_lines = true,
        .extras.labeller = sql_sample_labeller(sql),
    };
    if (!input_profile(input, request, error) || !sql_write_events(sql, error))
        return false;
    sql_write_samples(sql);
    sql_write_routines(sql);
    sql_write_edges(sql);
    sql_write_threads(sql);
    write_range_and_marks(sql);
    write_trace(sql);
    add_notes(sql, &input->diagnostics);
    write_warnings(sql);
    return true;
}

bool export_sqlite(struct input *input, FILE *out, struct error *error)
{
    const struct machine *machine = input->summary->scope.machine;
    struct sql_export sql = {
        database_create(),
        input,
        &input->summary->scope,
        .is_process_used = memory_alloc(machine_process_count(machine), sizeof(bool)),
        .is_thread_used = memory_alloc(machine_thread_count(machine), sizeof(bool)),
        .modules = MAP_OF(int64_t),
        .frames = MAP_OF(int64_t),
        .routines = MAP_OF(int64_t),
        .priorities = memory_alloc(machine->info.cpus, sizeof(int8_t)),
    };
    bool is_done = write_tables(&sql, error) && database_finish(sql.database, out, error);
    database_free(sql.database);
    free(sql.is_process_used);
    free(sql.is_thread_used);
    map_free(&sql.modules);
    map_free(&sql.frames);
    map_free(&sql.routines);
    free(sql.priorities);
    return is_done;
}
