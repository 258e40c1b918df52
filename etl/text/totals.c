/* Reads a table twice: first to learn its decimal mark and whether it has PIDs, and then for its
 * figures. */
#include "etl/totals.h"

#include "etl/container/container.h"
#include "etl/text/decimal_mark.h"
#include "etl/text/lines.h"
#include "etl/text/numbers.h"
#include "etl/text/rejections.h"
#include "etl/text/table_levels.h"

#include <inttypes.h>
#include <math.h>

#define LOW_POWER_ROW "<Heuristic Low Power State>"

/*
 * Child rows inherit their parents' names, so a small file could use much memory. These limit it.
 */
enum {
    MAX_INHERITED_MB = 64,
    INHERITED_PER_LINE = 1024,
};

struct table_reader {
    struct totals *totals;
    const struct totals_request *request;
    struct lines lines;
    bool has_header;
    struct table_header header;
    const struct measure_columns *measure;
    struct fields fields;
    char *keys[TABLE_KEYS]; /* the latest row's keys, which a child row inherits */

    struct decimal_detector decimals;
    char decimal_mark;
    bool has_pids;
    char *group; /* the name of a group row whose first child has not been seen yet */
    uint64_t group_line;
    struct levels levels;
    double sum;
    double largest_percent;
    int64_t stated_total;
    int64_t low_power;
    struct rejections rejections;
    uint64_t inherited_size; /* of the keys that rows have taken from their parents */
};

typedef bool row_reader(struct table_reader *reader, struct error *error);

PRINTF_LIKE(3)
static bool fail_at_line(const struct table_reader *reader, struct error *error, const char *format,
                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = text_vformat(format, arguments);
    va_end(arguments);
    error_set(error, ERROR_MALFORMED, "line %" PRIu64 ": %s", reader->lines.number, cause);
    free(cause);
    return false;
}

static bool check_header(struct table_reader *reader, struct error *error)
{
    const struct table_header *header = &reader->header;
    bool is_sampled = reader->request->is_sampled;
    const struct measure_columns *other =
        &header->measures[is_sampled ? MEASURE_CPU_USAGE : MEASURE_WEIGHT];
    reader->measure = &header->measures[is_sampled ? MEASURE_WEIGHT : MEASURE_CPU_USAGE];
    reader->has_header = true;
    reader->totals->has_times = reader->measure->count > 0;
    reader->totals->has_counts = is_sampled && header->count_column != NO_COLUMN;
    if (!reader->totals->has_times && (other->count > 0 || (is_sampled && header->is_of_switches)))
        return fail_at_line(
            reader, error, "this table has %s, so it belongs after %s; are the files swapped?",
            is_sampled ? "CPU Usage, not Weight" : "Weight, not CPU Usage",
            setting_name(is_sampled ? SETTING_PRECISE_TABLE : SETTING_SAMPLED_TABLE));
    if (header->keys[KEY_PROCESS] == NO_COLUMN)
        return fail_at_line(reader, error, "the table has no Process column");
    if (!reader->totals->has_times && !is_sampled)
        return fail_at_line(reader, error, "the table has no CPU Usage column in s, ms, us or ns");
    if (!reader->totals->has_times &&
        !(reader->totals->has_counts && reader->request->options.interval))
        return fail_at_line(
            reader, error,
            "the table has no Weight column in s, ms, us or ns; with Count alone, give %s",
            setting_name(SETTING_INTERVAL));
    return true;
}

static void reject(struct table_reader *reader, const char *cause, struct slice cell)
{
    char *whole = text_format("\"%.*s\" %s", SLICE_QUOTED(cell), cause);
    rejections_add(&reader->rejections, reader->lines.number, whole);
    free(whole);
}

static bool split_row(struct table_reader *reader, struct slice line, struct error *error)
{
    const struct table_header *header = &reader->header;
    struct fields *fields = &reader->fields;
    fields_split(fields, line, header->separator);
    /* A spreadsheet drops the space before a number, so split again at bare commas. */
    if (header->separator == COMMA_AND_SPACE &&
        (fields->all < header->width || memchr(line.start, '"', MIN(slice_length(line), 1))))
        fields_split(fields, line, ',');
    if (fields->count <= header->width)
        return true;
    struct slice text = fields_at(fields, header->text_column);
    /*
     * Extra cells are allowed only if the text column held the separator. If that column has a
     * number instead, an earlier number was split at its comma.
     */
    if (header->text_column == NO_COLUMN || (slice_length(text) > 0 && decimal_mark_of(text) == 0 &&
                                             parse_real(text, '.', &(double){0})))
        return fail_at_line(
            reader, error,
            "the row has more cells than the header, as when a number's comma is not quoted");
    fields_join(fields, header->text_column, fields->count - header->width);
    return true;
}

static bool read_line(struct table_reader *reader, struct slice line, row_reader *read_row,
                      struct error *error)
{
    struct table_header header;
    struct slice text = slice_trimmed(line);
    uint64_t total;
    if (table_header_read(&header, line)) {
        reader->header = header;
        return check_header(reader, error);
    }
    text.start += slice_starts_with(text, "\"");
    if (slice_starts_with(text, "Total Weight:")) {
        text.start += strlen("Total Weight:");
        while (text.end > text.start && strchr(",;\t\"", text.end[-1]))
            text.end--;
        if (parse_unsigned(slice_trimmed(text), &total) && total < INT64_MAX / MICROSECOND / 2)
            reader->stated_total = (int64_t)total * MICROSECOND;
        return true;
    }
    if (!reader->has_header || slice_starts_with(text, "Error:") || slice_starts_with(text, "#"))
        return true;
    return split_row(reader, line, error) && (reader->fields.count == 0 || read_row(reader, error));
}

static bool read_pass(struct table_reader *reader, const struct source *source,
                      row_reader *read_row, struct error *error)
{
    struct slice line;
    enum line_step step;
    lines_free(&reader->lines);
    lines_start(&reader->lines, source, reader->request->options.encoding);
    reader->has_header = false;
    while ((step = lines_next(&reader->lines, &line, error)) == LINE_READ) {
        if (!read_line(reader, line, read_row, error))
            return false;
    }
    return step == LINES_ENDED &&
           (reader->has_header ||
            error_set(error, ERROR_MALFORMED,
                      "not a summary table: no line has a Process and a %s column",
                      reader->request->is_sampled ? "Weight" : "CPU Usage"));
}

static bool note_decimal_mark(struct table_reader *reader, size_t column, bool is_integer,
                              struct error *error)
{
    return decimal_detector_add(&reader->decimals, fields_at(&reader->fields, column), is_integer,
                                reader->lines.number, error);
}

static bool prescan_row(struct table_reader *reader, struct error *error)
{
    const struct measure_columns *measure = reader->measure;
    struct slice process = fields_at(&reader->fields, reader->header.keys[KEY_PROCESS]);
    reader->has_pids |= parse_process(process, &process, &(uint32_t){0});
    if (reader->request->decimal_mark)
        return true;
    for (size_t i = 0; i < measure->count; i++) {
        bool is_integer = reader->header.is_xperf && measure->nanoseconds[i] == MICROSECOND;
        if (!note_decimal_mark(reader, measure->columns[i], is_integer, error))
            return false;
    }
    return note_decimal_mark(reader, measure->percent, false, error) &&
           note_decimal_mark(reader, reader->header.count_column, true, error);
}

static bool read_figures(struct table_reader *reader, uint64_t *count, int64_t *time)
{
    const struct measure_columns *measure = reader->measure;
    struct slice cell = fields_at(&reader->fields, reader->header.count_column);
    double value = 0;
    if (reader->totals->has_counts && (!parse_real(cell, reader->decimal_mark, &value) ||
                                       value != floor(value) || value > 1e12)) {
        reject(reader, "is not a count", cell);
        return false;
    }
    *count = (uint64_t)value;
    double longest = measure->count ? 0 : value * (double)reader->request->options.interval;
    for (size_t i = 0; i < measure->count; i++) {
        cell = fields_at(&reader->fields, measure->columns[i]);
        if (!parse_real(cell, reader->decimal_mark, &value)) {
            reject(reader, "is not a time", cell);
            return false;
        }
        longest = fmax(longest, value * measure->nanoseconds[i]);
    }
    if (reader->sum + longest > 1e18) {
        reject(reader, "is an impossible time", cell);
        return false;
    }
    reader->sum += longest;
    *time = llround(longest);
    return true;
}

/*
 * Updates `reader->keys` from the row. In WPA's clipboard a child row leaves its parents' cells
 * empty, and so inherits them. Returns false if the row has no key at all.
 */
static bool take_keys(struct table_reader *reader)
{
    const size_t *columns = reader->header.keys;
    size_t first = NO_COLUMN;
    for (size_t key = 0; key < TABLE_KEYS; key++) {
        if (slice_length(fields_at(&reader->fields, columns[key])) > 0)
            first = MIN(first, columns[key]);
    }
    bool is_child = slice_length(fields_at(&reader->fields, columns[KEY_PROCESS])) == 0;
    for (size_t key = 0; key < TABLE_KEYS && first != NO_COLUMN; key++) {
        struct slice cell = fields_at(&reader->fields, columns[key]);
        if (is_child && columns[key] < first) {
            reader->inherited_size += reader->keys[key] ? strlen(reader->keys[key]) : 0;
            continue;
        }
        free(reader->keys[key]);
        reader->keys[key] = slice_length(cell) > 0 ? text_decode(slice_text(cell)) : NULL;
    }
    return first != NO_COLUMN;
}

static void note_percent(struct table_reader *reader, int64_t time)
{
    double percent;
    /*
     * Percentages have two decimals, so derive the capacity from the largest, if it is 1% or more.
     */
    if (parse_real(fields_at(&reader->fields, reader->measure->percent), reader->decimal_mark,
                   &percent) &&
        percent >= 1 && percent > reader->largest_percent) {
        reader->largest_percent = percent;
        reader->totals->capacity = (double)time * 100 / percent;
    }
    if (reader->keys[KEY_SYMBOL] && strstr(reader->keys[KEY_SYMBOL], LOW_POWER_ROW))
        reader->low_power += time;
}

static bool is_grand_total(struct slice process)
{
    return slice_is(process, "Total") || slice_is(process, "Grand Total") ||
           slice_is(process, "Sum") || slice_is(process, "Totals") || slice_is(process, "Total:") ||
           slice_is(process, "Subtotal");
}

static bool fail_for_group(const struct table_reader *reader, struct error *error)
{
    return error_set(error, ERROR_MALFORMED,
                     "line %" PRIu64 ": the group \"%.60s\" is collapsed, and hides its processes; "
                     "expand it, or make Process the table's first column",
                     reader->group_line, reader->group);
}

/* A row above the processes, such as a Process Name's, must be followed by its children. */
static bool check_group(struct table_reader *reader, bool has_keys, struct error *error)
{
    const struct table_header *header = &reader->header;
    struct slice first = fields_at(&reader->fields, header->first);
    if (reader->group && slice_length(first) > 0 && !slice_is(first, reader->group))
        return fail_for_group(reader, error);
    bool is_group = !has_keys && header->first < header->keys[KEY_PROCESS] &&
                    slice_length(first) > 0 &&
                    !parse_real(first, reader->decimal_mark, &(double){0});
    free(reader->group);
    reader->group = is_group ? text_decode(slice_text(first)) : NULL;
    reader->group_line = reader->lines.number;
    return true;
}

/* If other rows have PIDs, a row without one is probably a total with a translated label. */
static bool lacks_pid(const struct table_reader *reader)
{
    struct slice cell = slice_of(reader->keys[KEY_PROCESS] ? reader->keys[KEY_PROCESS] : "");
    return reader->has_pids && !slice_is(slice_unquoted(cell), "Unknown") &&
           !parse_process(cell, &cell, &(uint32_t){0});
}

static bool read_row(struct table_reader *reader, struct error *error)
{
    const struct table_header *header = &reader->header;
    const struct fields *fields = &reader->fields;
    struct slice process = fields_at(fields, header->keys[KEY_PROCESS]);
    struct slice thread = fields_at(fields, header->keys[KEY_THREAD]);
    struct slice stack = fields_at(fields, header->keys[KEY_STACK]);
    bool is_in_tree =
        slice_starts_with(stack, "|") ||
        (slice_length(process) == 0 && slice_length(stack) > 0 &&
         !slice_starts_with(stack, "[Root]") && !slice_is(stack, "n/a") && reader->keys[KEY_STACK]);
    uint64_t count;
    int64_t time;
    if (is_grand_total(slice_length(process) > 0 ? process : fields->cells[0]))
        return true;
    if (is_in_tree && header->keys[KEY_STACK] < header->keys[KEY_PROCESS])
        return fail_at_line(
            reader, error,
            "the stack tree is above the processes; make Process the table's first column");
    bool has_keys = take_keys(reader);
    if (reader->inherited_size >
        (MAX_INHERITED_MB << 20) + INHERITED_PER_LINE * reader->lines.number)
        return error_set(
            error, ERROR_UNSUPPORTED,
            "line %" PRIu64
            ": the names that rows take from their parents are past the limit of %d MB",
            reader->lines.number, MAX_INHERITED_MB);
    if (!check_group(reader, has_keys, error))
        return false;
    if (!has_keys || is_in_tree)
        return true;
    if (!reader->keys[KEY_PROCESS] && fields->count > 1)
        return fail_at_line(reader, error,
                            "the row has no process; make Process the table's first column");
    if (slice_length(thread) > 0 && !parse_id(thread, &(uint32_t){0}) && !slice_is(thread, "-1"))
        reject(reader, "is not a thread ID", thread);
    else if (!reader->lines.has_newline && fields->all < header->width)
        reject(reader, "ends a row that is cut", fields->cells[fields->count - 1]);
    else if (fields->count == 1 && fields->all < header->width &&
             !parse_process(process, &process, &(uint32_t){0}))
        return true; /* a banner */
    else if (lacks_pid(reader))
        reject(reader, "has no PID, unlike other rows", process);
    else if (read_figures(reader, &count, &time)) {
        note_percent(reader, time);
        return levels_add(&reader->levels, reader->keys, reader->lines.number, count, time, error);
    }
    return true;
}

static void finish_totals(struct table_reader *reader)
{
    struct totals *totals = reader->totals;
    int64_t sum = 0;
    ARRAY_EACH (const struct total, total, &totals->rows)
        sum += total->counts_for_process ? total->time : 0;
    if (reader->stated_total && reader->low_power)
        totals->capacity = (double)(reader->stated_total + reader->low_power);
    if (sum - reader->low_power < reader->stated_total - reader->stated_total / 1000)
        diagnostics_add(
            &totals->diagnostics, DIAGNOSTIC_PARTIAL_TABLE,
            "the rows add up to %.3f ms of a Total Weight of %.3f ms, so some are missing",
            to_milliseconds(sum - reader->low_power), to_milliseconds(reader->stated_total));
    rejections_warn(&reader->rejections, &totals->diagnostics);
    if (!totals->has_times)
        diagnostics_add(&totals->diagnostics, DIAGNOSTIC_WEIGHT_FROM_COUNT,
                        "the table has no Weight, so Count times %s stands in for it",
                        setting_name(SETTING_INTERVAL));
    decoding_add_diagnostics(reader->lines.decoding, &totals->diagnostics);
}

bool totals_read(struct totals *totals, const struct source *source,
                 const struct totals_request *request, struct error *error)
{
    *totals = (struct totals){ARRAY_OF(struct total), .diagnostics = NO_DIAGNOSTICS};
    struct table_reader *reader = memory_alloc(1, sizeof *reader);
    *reader = (struct table_reader){totals, request, .decimal_mark = request->decimal_mark,
                                    .levels.rows = MAP_OF(struct level_row)};
    bool is_read = read_pass(reader, source, prescan_row, error) &&
                   (reader->decimal_mark ||
                    decimal_detector_get(&reader->decimals, &reader->decimal_mark, error));
    is_read = is_read && read_pass(reader, source, read_row, error) &&
              (!reader->group || fail_for_group(reader, error)) &&
              levels_list(&reader->levels, &totals->rows, error);
    if (is_read && array_count(&totals->rows) == 0 && reader->rejections.count > 0)
        is_read = error_set(error, ERROR_MALFORMED, "no row could be read, first %s",
                            reader->rejections.first);
    else if (is_read && array_count(&totals->rows) == 0)
        is_read = error_set(error, ERROR_UNFIT, "the table has a header, but no rows");
    if (is_read)
        finish_totals(reader);

    for (size_t key = 0; key < TABLE_KEYS; key++)
        free(reader->keys[key]);
    map_free(&reader->levels.rows);
    lines_free(&reader->lines);
    free(reader->group);
    free(reader->rejections.first);
    free(reader);
    return is_read;
}

bool totals_recognise(struct bytes head, const struct trace_options *options)
{
    char *text = decoding_of_head(head, options->encoding);
    struct table_header header;
    bool is_table = false;
    for (char *at = text; *at && !is_table; at += strspn(at, "\r\n")) {
        struct slice line = {at, at + strcspn(at, "\r\n")};
        is_table = table_header_read(&header, line) &&
                   (header.measures[MEASURE_WEIGHT].count ||
                    header.measures[MEASURE_CPU_USAGE].count || header.count_column != NO_COLUMN);
        at = line.end;
    }
    free(text);
    return is_table;
}

bool totals_open(struct totals *totals, const char *path, const struct totals_request *request,
                 struct error *error)
{
    static const struct member_filter filter = {totals_recognise};
    *totals = (struct totals){0};
    struct container *container = container_open(path, &request->options, &filter, error);
    bool is_read = container && totals_read(totals, container->source, request, error);
    if (is_read)
        diagnostics_add_all(&totals->diagnostics, &container->diagnostics);
    container_close(container);
    return is_read;
}

void totals_free(struct totals *totals)
{
    ARRAY_EACH (struct total, total, &totals->rows) {
        free(total->name);
        free(total->thread_name);
        free(total->module);
        free(total->function);
    }
    array_free(&totals->rows);
    diagnostics_free(&totals->diagnostics);
}
