/* The tables of processes and threads. A row is a lifetime. */
#include "cli/export/sqlite/tables.h"

static struct sql_value row_id(const struct lifetime *life)
{
    return sql_integer((int64_t)life->index + 1);
}

struct sql_value sql_process_id(struct sql_export *sql, const struct process *process)
{
    if (!process)
        return SQL_NULL;
    sql->is_process_used[process->life.index] = true;
    return row_id(&process->life);
}

struct sql_value sql_thread_id(struct sql_export *sql, const struct thread *thread)
{
    if (!thread)
        return SQL_NULL;
    sql->is_thread_used[thread->life.index] = true;
    return row_id(&thread->life);
}

static struct sql_value time_if_recorded(int64_t time)
{
    return sql_integer_if(time != ALL_TIME.start && time != ALL_TIME.end, time);
}

static void write_thread(struct sql_export *sql, const struct thread *thread)
{
    DATABASE_INSERT(sql->database, SQL_THREADS, row_id(&thread->life),
                    sql_process_id(sql, thread->process), sql_windows_id(thread->life.id),
                    sql_text(thread->name), sql_text(thread->service),
                    sql_text(thread->start_module),
                    sql_text(thread_start_function(sql->input->profile, thread)),
                    time_if_recorded(thread->alive.start), time_if_recorded(thread->alive.end),
                    sql_integer(selection_has_thread(sql->scope->selection, thread)));
}

static bool has_row(const struct sql_export *sql, const struct process *process)
{
    return sql->is_process_used[process->life.index] ||
           (process_exists(process) && selection_has_process(sql->scope->selection, process));
}

static void write_process(struct sql_export *sql, const struct process *process)
{
    const struct process *parent = process_parent(process);
    bool is_selected = selection_has_process(sql->scope->selection, process);
    bool shows_command_line = is_selected && sql->input->request->shows_command_lines;
    DATABASE_INSERT(
        sql->database, SQL_PROCESSES, row_id(&process->life), sql_windows_id(process->life.id),
        sql_text(process->name), sql_text(process->role),
        parent && has_row(sql, parent) ? row_id(&parent->life) : SQL_NULL,
        time_if_recorded(process->alive.start), time_if_recorded(process->alive.end),
        sql_integer_if(process->has_exit_code, process->exit_code),
        sql_text(shows_command_line ? process->command_line : NULL), sql_integer(is_selected));
}

void sql_write_threads(struct sql_export *sql)
{
    EACH_THREAD (thread, sql->scope->machine) {
        if (sql->is_thread_used[thread->life.index] ||
            selection_has_thread(sql->scope->selection, thread))
            write_thread(sql, thread);
    }
    EACH_PROCESS (process, sql->scope->machine) {
        if (has_row(sql, process))
            write_process(sql, process);
    }
}
