#include "cli/views/labels.h"

#include "base/calendar.h"

struct cell cell_start_time(int64_t filetime)
{
    return filetime ? cell_taking(calendar_format(filetime)) : UNKNOWN;
}

struct cell cell_date(int64_t filetime)
{
    struct cell cell = cell_start_time(filetime);
    char *time = cell.text ? strchr(cell.text, 'T') : NULL;
    if (time) {
        *time = ' ';
        time[strlen(" 12:00")] = '\0';
    }
    return cell;
}

struct table *tags_record(const UT_array *tags)
{
    struct table *record = record_create("tags");
    record->has_plain_keys = true;
    ARRAY_EACH (const struct tag, tag, tags)
        record_add(record, NULL, tag->key, COLUMN_TEXT, cell_text(tag->value));
    return record;
}

void columns_add_labels(struct table *table, bool is_for_people, bool is_csv)
{
    TABLE_COLUMNS(table, {is_for_people ? "Host" : NULL, "host", COLUMN_TEXT},
                  {is_for_people ? "Started (UTC)" : NULL, NULL, COLUMN_TEXT},
                  {NULL, "start_time", COLUMN_TEXT},
                  {is_for_people ? "Tags" : NULL, is_csv ? "tags" : NULL, COLUMN_TEXT});
}

void cells_add_labels(struct table *table, const struct run_labels *labels)
{
    char *tags = tags_describe(&labels->tags);
    TABLE_CELLS(table, cell_text(labels->host), cell_date(labels->start_filetime),
                cell_start_time(labels->start_filetime), tags ? cell_taking(tags) : BLANK);
    table_add_detail(table, tags_record(&labels->tags));
}
