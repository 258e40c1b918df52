#include "etl/text/table_header.h"

#include "base/clock.h"
#include "etl/text/numbers.h"

#include <ctype.h>

/*
 * Each key's headings, normalised by heading_of() and without a leading "new". Bars separate
 * alternatives, the preferred one first.
 */
static const char *const key_headings[TABLE_KEYS] = {
    [KEY_PROCESS] = "processname(pid)|process|processname",
    [KEY_THREAD] = "threadid|tid|thread",
    [KEY_THREAD_NAME] = "threadname",
    [KEY_MODULE] = "module|modulename",
    [KEY_FUNCTION] = "function|functionname",
    [KEY_SYMBOL] = "modulename!functionname",
    [KEY_STACK] = "stack|threadstack",
    "address",
    "cpu",
    "dpc/isr",
    "priority",
    "displayname",
    "threadstartmodule",
    "threadstartfunction",
    "prevstate",
    "prevwaitreason",
    "readyingprocess",
    "readyingthreadid",
    "oldprocess",
    "oldthreadid",
    "readythreadstack",
    "stacktag",
    "threadstacktag",
    "stack(frametags)",
};

static bool remove_part(char *heading, const char *part)
{
    char *at = strstr(heading, part);
    if (at)
        memmove(at, at + strlen(part), strlen(at + strlen(part)) + 1);
    return at != NULL;
}

/*
 * Removes a unit such as "(ms)" from the heading, and returns it in nanoseconds, or 0 if there is
 * none.
 */
static double remove_unit(char *heading)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {
        {"(s)", SECOND},
        {"(ms)", MILLISECOND},
        {"(us)", MICROSECOND},
        {"(ns)", 1},
        {"(\xC2\xB5s)", MICROSECOND},
        {"(\xCE\xBCs)", MICROSECOND},
        {"(\xCE\x9Cs)", MICROSECOND},
        /* A micro sign read in the wrong encoding. No other unit has a non-ASCII letter. */
        {"(" TEXT_REPLACEMENT "s)", MICROSECOND},
        {"(\xC3\x82\xC2\xB5s)", MICROSECOND},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (remove_part(heading, units[i].name))
            return (double)units[i].length;
    }
    return 0;
}

static void add_measure(struct measure_columns *measure, size_t column, double unit,
                        bool is_in_view)
{
    /*
     * Prefer WPA's "(in view)" column. It is clipped to the visible range, so only it agrees with
     * the percentages and with the other table.
     */
    if (is_in_view && !measure->is_in_view)
        measure->count = 0;
    if ((measure->is_in_view && !is_in_view) || measure->count == COUNT_OF(measure->columns))
        return;
    measure->is_in_view = is_in_view;
    measure->columns[measure->count] = column;
    measure->nanoseconds[measure->count++] = unit;
}

static bool read_figure_heading(struct table_header *header, size_t column, char *heading)
{
    bool is_in_view = remove_part(heading, "(inview)");
    double unit = remove_unit(heading);
    if (text_ends_with(heading, "sum"))
        heading[strlen(heading) - strlen("sum")] = '\0';
    if (strcmp(heading, "weight") == 0)
        add_measure(&header->measures[MEASURE_WEIGHT], column, unit, is_in_view);
    else if (strcmp(heading, "cpuusage") == 0 ||
             (strcmp(heading, "time") == 0 && unit > 0 && header->is_xperf))
        add_measure(&header->measures[MEASURE_CPU_USAGE], column, unit, is_in_view);
    else if (text_index_in("%weight|usage%", heading) >= 0)
        header->measures[MEASURE_WEIGHT].percent = column;
    else if (strcmp(heading, "%cpuusage") == 0)
        header->measures[MEASURE_CPU_USAGE].percent = column;
    else if (strcmp(heading, "count") == 0)
        header->count_column = column;
    else
        return false;
    return true;
}

static bool read_key_heading(struct table_header *header, size_t column, const char *heading,
                             int *ranks)
{
    bool is_new = strncmp(heading, "new", 3) == 0;
    for (size_t key = 0; key < TABLE_KEYS; key++) {
        int rank = text_index_in(key_headings[key], heading + (is_new ? 3 : 0));
        if (rank < 0)
            continue;
        if (header->keys[key] == NO_COLUMN || rank < ranks[key]) {
            header->keys[key] = column;
            ranks[key] = rank;
        }
        header->is_of_switches |= is_new;
        return true;
    }
    return false;
}

static char separator_of(struct slice line)
{
    size_t commas = 0;
    size_t spaced = 0;
    for (const char *at = line.start; at < line.end; at++) {
        if (*at == '\t' || *at == ';' || *at == '|')
            return *at;
        commas += *at == ',';
        spaced += *at == ',' && at + 1 < line.end && at[1] == ' ';
    }
    return commas > 0 && spaced == commas ? COMMA_AND_SPACE : ',';
}

static void apply_defaults(struct table_header *header)
{
    static const enum table_key texts[] = {KEY_SYMBOL, KEY_STACK, KEY_FUNCTION};
    for (size_t i = 0; i < COUNT_OF(texts) && header->text_column == NO_COLUMN; i++)
        header->text_column = header->keys[texts[i]];
    for (size_t kind = 0; kind < TABLE_MEASURES; kind++) {
        struct measure_columns *measure = &header->measures[kind];
        for (size_t i = 0; i < measure->count; i++) {
            if (measure->nanoseconds[i] == 0)
                measure->nanoseconds[i] = (double)(header->is_xperf ? MICROSECOND : MILLISECOND);
        }
    }
}

bool table_header_read(struct table_header *header, struct slice line)
{
    char copy[8192];
    struct fields fields;
    int ranks[TABLE_KEYS] = {0};
    size_t known = 0;
    if (slice_length(line) == 0 || slice_length(line) > sizeof copy)
        return false;
    memcpy(copy, line.start, slice_length(line));
    line = (struct slice){copy, copy + slice_length(line)};
    *header = (struct table_header){separator_of(slice_trimmed(line)), .count_column = NO_COLUMN,
                                    .text_column = NO_COLUMN,
                                    .measures = {{.percent = NO_COLUMN}, {.percent = NO_COLUMN}}};
    memset(header->keys, 0xFF, sizeof header->keys);
    fields_split(&fields, line, header->separator);
    header->width = fields.count;
    /* Every line is tried as a header, so a row's numbers rule it out early. */
    for (size_t column = 0; column < fields.count; column++) {
        struct slice cell = fields.cells[column];
        if (slice_length(cell) > 0 && isdigit((uint8_t)*cell.start) &&
            (parse_real(cell, '.', &(double){0}) || parse_real(cell, ',', &(double){0})))
            return false;
    }
    for (size_t column = 0; column < fields.count; column++)
        header->is_xperf |= strcmp(heading_of(fields.cells[column]).text, "processname(pid)") == 0;
    for (size_t column = 0; column < fields.count; column++) {
        struct heading heading = heading_of(fields.cells[column]);
        if (column == header->first &&
            (!*heading.text || text_index_in("line|line#", heading.text) >= 0))
            header->first++;
        if (strcmp(heading.text, "commandline") == 0)
            header->text_column = column;
        known += read_key_heading(header, column, heading.text, ranks) ||
                 read_figure_heading(header, column, heading.text);
    }
    apply_defaults(header);
    return known >= 2;
}
