/* The tables of frames and modules. */
#include "cli/export/sqlite/tables.h"

static struct sql_value module_id(struct sql_export *sql, const char *name)
{
    int64_t *id = map_get_text(&sql->modules, name);
    if (*id == 0) {
        *id = (int64_t)map_count(&sql->modules);
        DATABASE_INSERT(sql->database, SQL_MODULES, sql_integer(*id), sql_text(name));
    }
    return sql_integer(*id);
}

struct sql_value sql_frame_id(struct sql_export *sql, const struct frame *frame)
{
    const struct function *function = frame->function;
    bool is_inlined = frame->caller != NULL;
    uint64_t key[] = {function->number, (uintptr_t)frame->file, frame->line, is_inlined};
    int64_t *id = map_get(&sql->frames, key, sizeof key);
    if (*id == 0) {
        *id = (int64_t)map_count(&sql->frames);
        DATABASE_INSERT(sql->database, SQL_FRAMES, sql_integer(*id),
                        module_id(sql, function->module), sql_text(function->name),
                        sql_integer(function->is_named), sql_integer(is_inlined),
                        sql_text(frame->file ? frame->file->path : NULL),
                        sql_integer_if(frame->line != 0, frame->line));
    }
    return sql_integer(*id);
}
