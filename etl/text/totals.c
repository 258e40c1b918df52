/* Reads a table twice: first to learn its decimal mark and whether it has PIDs, and then for its
 * figures. */
#include "etl/text/totals.h"

#include "etl/container/container.h"
#include "etl/text/lines.h"
#include "etl/text/mark_survey.h"
#include "etl/text/numbers.h"
#include "etl/text/rejections.h"
#include "etl/text/table_levels.h"

#include <inttypes.h>
#include <math.h>

#define LOW_POWER_ROW "<Heuristic Low Power State>"

/* A short row can stand for long names, so what rows inherit has a limit of its own. */
enum {
    MAX_INHERITED_MB = 64,
    INHERITED_PER_LINE = 1024,
};

struct reading {
    struct totals *totals;
    const struct totals_request *request;
    struct lines lines;
    bool has_header;
    struct table_header header;
    const struct measure_columns *measure;
    struct fields fields;
    char *keys[TABLE_KEYS]; /* of the latest row */

    struct mark_survey marks;
    char decimal_mark;
    bool has_pids;
    char *group; /* that has had no child yet */
    uint64_t group_line;
    struct levels levels;
    double sum;
    double largest_percent;
    int64_t stated_total;
    int64_t low_power;
    struct rejections rejections;
    uint64_t inherited_size; /* of the keys that rows have taken from their parents */
};

typedef bool row_reader(struct reading *reading, struct error *error);

PRINTF_LIKE(3)
static bool fail_at_line(const struct reading *reading, struct error *error, const char *format,
                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = text_vformat(format, arguments);
    va_end(arguments);
    error_set(error, ERROR_MALFORMED, "line %" PRIu64 ": %s", reading->lines.number, cause);
    free(cause);
    return false;
}

static bool check_header(struct reading *reading, struct error *error)
{
    const struct table_header *header = &reading->header;
    bool is_sampled = reading->request->is_sampled;
    const struct measure_columns *other =
        &header->measures[is_sampled ? MEASURE_CPU_USAGE : MEASURE_WEIGHT];
    reading->measure = &header->measures[is_sampled ? MEASURE_WEIGHT : MEASURE_CPU_USAGE];
    reading->has_header = true;
    reading->totals->has_times = reading->measure->count > 0;
    reading->totals->has_counts = is_sampled && header->count_column != NO_COLUMN;
    if (!reading->totals->has_times && (other->count > 0 || (is_sampled && header->is_of_switches)))
        return fail_at_line(
            reading, error, "this table has %s, so it belongs after %s; are the files swapped?",
            is_sampled ? "CPU Usage, not Weight" : "Weight, not CPU Usage",
            setting_name(is_sampled ? SETTING_PRECISE_TABLE : SETTING_SAMPLED_TABLE));
    if (header->keys[KEY_PROCESS] == NO_COLUMN)
        return fail_at_line(reading, error, "the table has no Process column");
    if (!reading->totals->has_times && !is_sampled)
        return fail_at_line(reading, error, "the table has no CPU Usage column in s, ms, us or ns");
    if (!reading->totals->has_times &&
        !(reading->totals->has_counts && reading->request->options.interval))
        return fail_at_line(
            reading, error,
            "the table has no Weight column in s, ms, us or ns; with Count alone, give %s",
            setting_name(SETTING_INTERVAL));
    return true;
}

static void reject(struct reading *reading, const char *cause, struct slice cell)
{
    char *whole = text_format("\"%.*s\" %s", SLICE_QUOTED(cell), cause);
    rejections_add(&reading->rejections, reading->lines.number, whole);
    free(whole);
}

static bool split_row(struct reading *reading, struct slice line, struct error *error)
{
    const struct table_header *header = &reading->header;
    struct fields *fields = &reading->fields;
    fields_split(fields, line, header->separator);
    /* A spreadsheet keeps the spaces before texts, but not those before numbers. */
    if (header->separator == COMMA_AND_SPACE &&
        (fields->all < header->width || memchr(line.start, '"', MIN(slice_length(line), 1))))
        fields_split(fields, line, ',');
    if (fields->count <= header->width)
        return true;
    struct slice text = fields_at(fields, header->text_column);
    /* Only a text may hold the separator. A number in its place is part of the cell before. */
    if (header->text_column == NO_COLUMN || (slice_length(text) > 0 && decimal_mark_of(text) == 0 &&
                                             parse_real(text, '.', &(double){0})))
        return fail_at_line(
            reading, error,
            "the row has more cells than the header, as when a number's comma is not quoted");
    fields_join(fields, header->text_column, fields->count - header->width);
    return true;
}

static bool read_line(struct reading *reading, struct slice line, row_reader *read_row,
                      struct error *error)
{
    struct table_header header;
    struct slice text = slice_trimmed(line);
    uint64_t total;
    if (table_header_read(&header, line)) {
        reading->header = header;
        return check_header(reading, error);
    }
    text.start += slice_starts_with(text, "\"");
    if (slice_starts_with(text, "Total Weight:")) {
        text.start += strlen("Total Weight:");
        while (text.end > text.start && strchr(",;\t\"", text.end[-1]))
            text.end--;
        if (parse_unsigned(slice_trimmed(text), &total) && total < INT64_MAX / MICROSECOND / 2)
            reading->stated_total = (int64_t)total * MICROSECOND;
        return true;
    }
    if (!reading->has_header || slice_starts_with(text, "Error:") || slice_starts_with(text, "#"))
        return true;
    return split_row(reading, line, error) &&
           (reading->fields.count == 0 || read_row(reading, error));
}

static bool read_pass(struct reading *reading, const struct source *source, row_reader *read_row,
                      struct error *error)
{
    struct slice line;
    enum line_step step;
    lines_free(&reading->lines);
    lines_start(&reading->lines, source, reading->request->options.encoding);
    reading->has_header = false;
    while ((step = lines_next(&reading->lines, &line, error)) == LINE_READ) {
        if (!read_line(reading, line, read_row, error))
            return false;
    }
    return step == LINES_ENDED &&
           (reading->has_header ||
            error_set(error, ERROR_MALFORMED,
                      "not a summary table: no line has a Process and a %s column",
                      reading->request->is_sampled ? "Weight" : "CPU Usage"));
}

static bool weigh_mark(struct reading *reading, size_t column, bool is_whole, struct error *error)
{
    return mark_survey_add(&reading->marks, fields_at(&reading->fields, column), is_whole,
                           reading->lines.number, error);
}

static bool survey_row(struct reading *reading, struct error *error)
{
    const struct measure_columns *measure = reading->measure;
    struct slice process = fields_at(&reading->fields, reading->header.keys[KEY_PROCESS]);
    reading->has_pids |= parse_process(process, &process, &(uint32_t){0});
    if (reading->request->decimal_mark)
        return true;
    for (size_t i = 0; i < measure->count; i++) {
        bool is_whole = reading->header.is_xperf && measure->nanoseconds[i] == MICROSECOND;
        if (!weigh_mark(reading, measure->columns[i], is_whole, error))
            return false;
    }
    return weigh_mark(reading, measure->percent, false, error) &&
           weigh_mark(reading, reading->header.count_column, true, error);
}

static bool read_figures(struct reading *reading, uint64_t *count, int64_t *time)
{
    const struct measure_columns *measure = reading->measure;
    struct slice cell = fields_at(&reading->fields, reading->header.count_column);
    double value = 0;
    if (reading->totals->has_counts && (!parse_real(cell, reading->decimal_mark, &value) ||
                                        value != floor(value) || value > 1e12)) {
        reject(reading, "is not a count", cell);
        return false;
    }
    *count = (uint64_t)value;
    double longest = measure->count ? 0 : value * (double)reading->request->options.interval;
    for (size_t i = 0; i < measure->count; i++) {
        cell = fields_at(&reading->fields, measure->columns[i]);
        if (!parse_real(cell, reading->decimal_mark, &value)) {
            reject(reading, "is not a time", cell);
            return false;
        }
        longest = fmax(longest, value * measure->nanoseconds[i]);
    }
    if (reading->sum + longest > 1e18) {
        reject(reading, "is an impossible time", cell);
        return false;
    }
    reading->sum += longest;
    *time = llround(longest);
    return true;
}

/* A child row of WPA's clipboard leaves its parents' cells empty. False if it has no key at all. */
static bool take_keys(struct reading *reading)
{
    const size_t *columns = reading->header.keys;
    size_t first = NO_COLUMN;
    for (size_t key = 0; key < TABLE_KEYS; key++) {
        if (slice_length(fields_at(&reading->fields, columns[key])) > 0)
            first = MIN(first, columns[key]);
    }
    bool is_child = slice_length(fields_at(&reading->fields, columns[KEY_PROCESS])) == 0;
    for (size_t key = 0; key < TABLE_KEYS && first != NO_COLUMN; key++) {
        struct slice cell = fields_at(&reading->fields, columns[key]);
        if (is_child && columns[key] < first) {
            reading->inherited_size += reading->keys[key] ? strlen(reading->keys[key]) : 0;
            continue;
        }
        free(reading->keys[key]);
        reading->keys[key] = slice_length(cell) > 0 ? text_decode(slice_text(cell)) : NULL;
    }
    return first != NO_COLUMN;
}

static void note_percent(struct reading *reading, int64_t time)
{
    double percent;
    /* With two decimals, a small one says little. */
    if (parse_real(fields_at(&reading->fields, reading->measure->percent), reading->decimal_mark,
                   &percent) &&
        percent >= 1 && percent > reading->largest_percent) {
        reading->largest_percent = percent;
        reading->totals->capacity = (double)time * 100 / percent;
    }
    if (reading->keys[KEY_SYMBOL] && strstr(reading->keys[KEY_SYMBOL], LOW_POWER_ROW))
        reading->low_power += time;
}

static bool is_grand_total(struct slice process)
{
    return slice_is(process, "Total") || slice_is(process, "Grand Total") ||
           slice_is(process, "Sum") || slice_is(process, "Totals") || slice_is(process, "Total:") ||
           slice_is(process, "Subtotal");
}

static bool fail_for_group(const struct reading *reading, struct error *error)
{
    return error_set(error, ERROR_MALFORMED,
                     "line %" PRIu64 ": the group \"%.60s\" is collapsed, and hides its processes; "
                     "expand it, or make Process the table's first column",
                     reading->group_line, reading->group);
}

/* A row above the processes, such as a Process Name's, must be followed by its children. */
static bool check_group(struct reading *reading, bool has_keys, struct error *error)
{
    const struct table_header *header = &reading->header;
    struct slice first = fields_at(&reading->fields, header->first);
    if (reading->group && slice_length(first) > 0 && !slice_is(first, reading->group))
        return fail_for_group(reading, error);
    bool is_group = !has_keys && header->first < header->keys[KEY_PROCESS] &&
                    slice_length(first) > 0 &&
                    !parse_real(first, reading->decimal_mark, &(double){0});
    free(reading->group);
    reading->group = is_group ? text_decode(slice_text(first)) : NULL;
    reading->group_line = reading->lines.number;
    return true;
}

/* Such a row is more likely a total, in whatever language, than a process. */
static bool lacks_pid(const struct reading *reading)
{
    char *text = reading->keys[KEY_PROCESS];
    struct slice cell = {text, text ? strchr(text, '\0') : NULL};
    struct slice name;
    bool has_pid = text && parse_process(cell, &name, &(uint32_t){0});
    return reading->has_pids && !has_pid && !slice_is(slice_unquoted(cell), "Unknown");
}

static bool read_row(struct reading *reading, struct error *error)
{
    const struct table_header *header = &reading->header;
    const struct fields *fields = &reading->fields;
    struct slice process = fields_at(fields, header->keys[KEY_PROCESS]);
    struct slice thread = fields_at(fields, header->keys[KEY_THREAD]);
    struct slice stack = fields_at(fields, header->keys[KEY_STACK]);
    bool is_in_tree =
        slice_starts_with(stack, "|") || (slice_length(process) == 0 && slice_length(stack) > 0 &&
                                          !slice_starts_with(stack, "[Root]") &&
                                          !slice_is(stack, "n/a") && reading->keys[KEY_STACK]);
    uint64_t count;
    int64_t time;
    if (is_grand_total(slice_length(process) > 0 ? process : fields->cells[0]))
        return true;
    if (is_in_tree && header->keys[KEY_STACK] < header->keys[KEY_PROCESS])
        return fail_at_line(
            reading, error,
            "the stack tree is above the processes; make Process the table's first column");
    bool has_keys = take_keys(reading);
    if (reading->inherited_size >
        (MAX_INHERITED_MB << 20) + INHERITED_PER_LINE * reading->lines.number)
        return error_set(
            error, ERROR_UNSUPPORTED,
            "line %" PRIu64
            ": the names that rows take from their parents are past the limit of %d MB",
            reading->lines.number, MAX_INHERITED_MB);
    if (!check_group(reading, has_keys, error))
        return false;
    if (!has_keys || is_in_tree)
        return true;
    if (!reading->keys[KEY_PROCESS] && fields->count > 1)
        return fail_at_line(reading, error,
                            "the row has no process; make Process the table's first column");
    if (slice_length(thread) > 0 && !parse_id(thread, &(uint32_t){0}) && !slice_is(thread, "-1"))
        reject(reading, "is not a thread ID", thread);
    else if (!reading->lines.was_ended && fields->all < header->width)
        reject(reading, "ends a row that is cut", fields->cells[fields->count - 1]);
    else if (fields->count == 1 && fields->all < header->width &&
             !parse_process(process, &process, &(uint32_t){0}))
        return true; /* a banner */
    else if (lacks_pid(reading))
        reject(reading, "has no PID, unlike other rows", process);
    else if (read_figures(reading, &count, &time)) {
        note_percent(reading, time);
        return levels_add(&reading->levels, reading->keys, reading->lines.number, count, time,
                          error);
    }
    return true;
}

static void conclude(struct reading *reading)
{
    struct totals *totals = reading->totals;
    int64_t sum = 0;
    ARRAY_EACH (const struct total, total, &totals->rows)
        sum += total->counts_for_process ? total->time : 0;
    if (reading->stated_total && reading->low_power)
        totals->capacity = (double)(reading->stated_total + reading->low_power);
    if (sum - reading->low_power < reading->stated_total - reading->stated_total / 1000)
        diagnostics_add(
            &totals->diagnostics, DIAGNOSTIC_PARTIAL_TABLE,
            "the rows add up to %.3f ms of a Total Weight of %.3f ms, so some are missing",
            to_milliseconds(sum - reading->low_power), to_milliseconds(reading->stated_total));
    rejections_warn(&reading->rejections, &totals->diagnostics);
    if (!totals->has_times)
        diagnostics_add(&totals->diagnostics, DIAGNOSTIC_WEIGHT_FROM_COUNT,
                        "the table has no Weight, so Count times %s stands in for it",
                        setting_name(SETTING_INTERVAL));
    decoding_add_diagnostics(reading->lines.decoding, &totals->diagnostics);
}

bool totals_read(struct totals *totals, const struct source *source,
                 const struct totals_request *request, struct error *error)
{
    *totals = (struct totals){ARRAY_OF(struct total), .diagnostics = NO_DIAGNOSTICS};
    struct reading *reading = memory_alloc(1, sizeof *reading);
    *reading = (struct reading){totals, request, .decimal_mark = request->decimal_mark};
    bool is_read = read_pass(reading, source, survey_row, error) &&
                   (reading->decimal_mark ||
                    mark_survey_decide(&reading->marks, &reading->decimal_mark, error));
    is_read = is_read && read_pass(reading, source, read_row, error) &&
              (!reading->group || fail_for_group(reading, error)) &&
              levels_list(&reading->levels, &totals->rows, error);
    if (is_read && array_count(&totals->rows) == 0 && reading->rejections.count > 0)
        is_read = error_set(error, ERROR_MALFORMED, "no row could be read, first %s",
                            reading->rejections.first);
    else if (is_read && array_count(&totals->rows) == 0)
        is_read = error_set(error, ERROR_UNFIT, "the table has a header, but no rows");
    if (is_read)
        conclude(reading);

    for (size_t key = 0; key < TABLE_KEYS; key++)
        free(reading->keys[key]);
    levels_free(&reading->levels);
    lines_free(&reading->lines);
    free(reading->group);
    free(reading->rejections.first);
    free(reading);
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

static bool always(const struct source *source, const struct trace_options *options)
{
    (void)source, (void)options;
    return true;
}

bool totals_open(struct totals *totals, const char *path, const struct totals_request *request,
                 struct error *error)
{
    static const struct member_judge judge = {totals_recognise, always};
    *totals = (struct totals){0};
    struct container *container = container_open(path, &request->options, &judge, error);
    bool is_read = container && totals_read(totals, container_source(container), request, error);
    if (is_read)
        container_add_diagnostics(container, &totals->diagnostics);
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
