#include "etl/text/own_rows.h"

#include "etl/text/numbers.h"

enum {
    MOST_WARNINGS = 100
};

/* The numbers that follow a row's name. None is a time past the limit. */
static bool read_numbers(const struct fields *fields, int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value;
        if (!parse_unsigned(fields_at(fields, i + 1), &value) || value > TIME_LIMIT / MICROSECOND)
            return false;
        numbers[i] = (int64_t)value;
    }
    return true;
}

/* A row's last value can hold the separator. */
static struct raw_text rest_from(const struct fields *fields, size_t first)
{
    struct slice rest = fields_at(fields, first);
    if (first < fields->count)
        rest.end = fields->cells[fields->count - 1].end;
    return slice_text(rest);
}

static bool read_trace(struct own_rows *rows, const struct fields *fields,
                       struct collector *collector, struct trace_info *info)
{
    enum {
        START,
        END,
        STOP,
        CPUS,
        MHZ,
        UNREAD,
        NUMBERS
    };
    int64_t numbers[NUMBERS];
    if (!read_numbers(fields, numbers, NUMBERS) || numbers[CPUS] > TRACE_MAX_CPUS ||
        numbers[START] > numbers[END])
        return false;
    info->range_start = numbers[START] * MICROSECOND;
    info->stopped_at = numbers[STOP] * MICROSECOND;
    info->cpu_mhz = (uint32_t)numbers[MHZ];
    rows->end = numbers[END] * MICROSECOND;
    rows->unread_share = MIN((double)numbers[UNREAD] / 1e6, 1);
    if (numbers[CPUS] > 0)
        collector_set_cpus(collector, (uint32_t)numbers[CPUS]);
    collector_add_fact(collector,
                       &(struct fact){0, FACT_CPU_MODEL, .name = rest_from(fields, NUMBERS + 1)});
    return true;
}

static bool read_warning(struct own_rows *rows, const struct fields *fields)
{
    if (array_count(&rows->diagnostics.items) == MOST_WARNINGS)
        return false;
    char *code = text_decode(slice_text(fields_at(fields, 2)));
    char *message = text_decode(rest_from(fields, 4));
    diagnostics_add_saved(&rows->diagnostics, code,
                          slice_is(fields_at(fields, 3), "0") ? SEVERITY_NOTE : SEVERITY_FAULT,
                          message);
    free(code);
    free(message);
    return true;
}

static bool read_gap(const struct fields *fields, struct collector *collector)
{
    int64_t numbers[2];
    if (!read_numbers(fields, numbers, COUNT_OF(numbers)) || numbers[1] >= TRACE_MAX_CPUS)
        return false;
    collector_add_event(collector,
                        &(struct event){numbers[0] * MICROSECOND, (uint16_t)numbers[1], EVENT_GAP});
    return true;
}

void own_rows_read(struct own_rows *rows, const struct fields *fields, struct collector *collector,
                   struct trace_info *info)
{
    struct slice name = fields_at(fields, 0);
    bool is_read = true;
    if (slice_is(name, TRACE_ROW))
        is_read = read_trace(rows, fields, collector, info);
    else if (slice_is(name, WARNING_ROW))
        is_read = read_warning(rows, fields);
    else if (slice_is(name, GAP_ROW))
        is_read = read_gap(fields, collector);
    if (!is_read)
        collector_reject(collector, false, "the %.*s row has impossible values",
                         SLICE_QUOTED(name));
}
