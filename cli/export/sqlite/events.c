/* The tables of named events and their fields. */
#include "cli/export/sqlite/tables.h"
#include "cli/output/numbers.h"
#include "etl/providers/field_values.h"
#include "etl/providers/known_providers.h"

#include <errno.h>
#include <strings.h>

struct event_writer {
    struct sql_export *sql;
    int64_t count;
    uint64_t withheld;
};

/* An integer that SQLite cannot hold stays text, which keeps its digits. */
static struct sql_value literal_value(const char *text)
{
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return sql_integer(*text == 't');
    if (strpbrk(text, ".e"))
        return sql_real(strtod(text, NULL));
    errno = 0;
    int64_t integer = strtoll(text, NULL, 10);
    return errno == 0 ? sql_integer(integer) : sql_text(text);
}

static struct sql_value value_of(const struct field_value *field)
{
    if (field->kind == FIELD_VALUE_NOT_UNDERSTOOD)
        return SQL_NULL;
    return field->kind == FIELD_VALUE_LITERAL ? literal_value(field->text) : sql_text(field->text);
}

static bool names_command_line(const char *name)
{
    static const char *const words[] = {"command", "cmdline", "arguments", "args"};
    for (; name && *name; name++) {
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (strncasecmp(name, words[i], strlen(words[i])) == 0)
                return true;
        }
    }
    return false;
}

/* Nothing marks a field as a path or a command line, so this goes by its text and the names. */
static bool seems_private(const struct event_type *type, const struct field_value *field)
{
    bool has_text = field->kind == FIELD_VALUE_TEXT || field->kind == FIELD_VALUE_OTHER;
    return has_text && *field->text &&
           (strchr(field->text, '\\') || strstr(field->text, ":/") || *field->text == '/' ||
            names_command_line(field->name) || names_command_line(type->name->text));
}

static void write_fields(struct event_writer *writer, const struct named_event *event)
{
    const struct sql_export *sql = writer->sql;
    UT_array fields = field_values_read(&event->type->schema, event->record->payload,
                                        event->record->pointer_size);
    int64_t position = 0;
    ARRAY_EACH (const struct field_value, field, &fields) {
        bool is_withheld =
            !sql->input->request->shows_command_lines && seems_private(event->type, field);
        writer->withheld += is_withheld;
        DATABASE_INSERT(sql->database, SQL_EVENT_FIELDS, sql_integer(writer->count),
                        sql_integer(position), sql_text(field->name),
                        is_withheld ? SQL_NULL : value_of(field), sql_integer(is_withheld));
        position++;
    }
    field_values_free(&fields);
}

static void write_event(void *context, const struct named_event *event)
{
    struct event_writer *writer = context;
    struct sql_export *sql = writer->sql;
    struct event_origin origin = event->origin;
    if (!scope_has_event(sql->scope, event))
        return;
    const struct process *process = origin_process(sql->scope->machine, origin);
    const struct thread *thread = thread_at(&sql->scope->machine->table, origin.tid, origin.time);
    char *activity =
        event_has_activity(event->record) ? guid_format(event->record->activity) : NULL;
    writer->count++;
    DATABASE_INSERT(sql->database, SQL_EVENTS, sql_integer(writer->count), sql_integer(origin.time),
                    sql_text(event->type->name->provider), sql_text(event->type->name->text),
                    sql_process_id(sql, process),
                    sql_thread_id(sql, thread && thread->process == process ? thread : NULL),
                    sql_windows_id(origin.pid), sql_windows_id(origin.tid), sql_text(activity));
    free(activity);
    write_fields(writer, event);
}

bool sql_write_events(struct sql_export *sql, struct error *error)
{
    struct input *input = sql->input;
    struct event_writer writer = {sql};
    if (!input_read_catalog(input, error) ||
        !named_events_read(input->trace, input->catalog, write_event, &writer, error))
        return false;
    if (writer.withheld > 0)
        diagnostics_add(&input->diagnostics, DIAGNOSTIC_WITHHELD_FIELDS,
                        "events' fields that look like paths or command lines have no value (%s); "
                        "--show-command-lines keeps them",
                        show_many(writer.withheld, "field").text);
    return true;
}
