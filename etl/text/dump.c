#include "etl/text/dump_rows.h"
#include "etl/text/lines.h"
#include "etl/text/numbers.h"
#include "etl/text/own_rows.h"
#include "etl/text/readers.h"

#include <inttypes.h>

struct dump {
    const struct source *source;
    struct export_metadata metadata;
    struct lines lines;
    struct collector *collector;
    struct row_decoder *decoder;
    bool is_in_header;
    bool has_ended;
    bool has_assumed_layout;
    bool is_cut_in_row;
    int64_t stated_length;
    const struct dump_kind *stack_owner; /* the latest row that can have a stack; may be NULL */
    struct own_rows own_rows;
    struct dump_layout layouts[DUMP_KINDS];
    struct fields fields;
};

/*
 * Finds a row's name, and returns the separator after it, or 0. xperf pads the timestamp that
 * follows and a spreadsheet does not, so a space after the comma means that the line is in xperf's
 * own form.
 */
static char split_name(struct slice *line, struct slice *name)
{
    *line = slice_trimmed(*line);
    char *end = line->start;
    while (end < line->end && *end != ',' && *end != ';' && *end != '\t')
        end++;
    *name = slice_trimmed(slice_unquoted((struct slice){line->start, end}));
    if (end == line->end)
        return '\0';
    return (char)(*end == ',' && end + 1 < line->end && end[1] == ' ' ? COMMA_AND_SPACE : *end);
}

bool dump_recognises(char *text)
{
    for (char *at = text; *at; at += strspn(at, "\r\n")) {
        struct slice line = {at, at + strcspn(at, "\r\n")};
        struct slice name;
        at = line.end;
        const struct dump_kind *kind = split_name(&line, &name) ? dump_find_kind(name) : NULL;
        if (slice_is(name, "BeginHeader") ||
            (kind && (kind->type == DUMP_SAMPLE || kind->type == DUMP_SWITCH)))
            return true;
    }
    return false;
}

static void end_pass(struct dump *dump)
{
    row_decoder_free(dump->decoder);
    collector_free(dump->collector);
    lines_free(&dump->lines);
    diagnostics_free(&dump->own_rows.diagnostics);
}

static void *open_dump(const struct source *source, struct bytes head,
                       const struct trace_options *options, struct trace_info *info,
                       struct error *error)
{
    (void)head, (void)error;
    struct dump *dump = memory_alloc(1, sizeof *dump);
    dump->source = source;
    dump->metadata = (struct export_metadata){info, options};
    *info = (struct trace_info){"xperf dump", .cpus = 1, .resolution = MICROSECOND};
    return dump;
}

static void close_dump(void *state)
{
    end_pass(state);
    free(state);
}

static void begin(void *state, uint32_t wanted, enum trace_order order, UT_array *record_counts)
{
    (void)order;
    struct dump *dump = state;
    end_pass(dump);
    *dump = (struct dump){dump->source, dump->metadata, .own_rows.diagnostics = NO_DIAGNOSTICS};
    lines_start(&dump->lines, dump->source, dump->metadata.options->encoding);
    dump->collector = collector_create(&dump->metadata, wanted, record_counts);
    dump->decoder = row_decoder_create(dump->collector);
}

static bool labelled_number(const struct fields *fields, const char *label, uint64_t *value)
{
    for (size_t i = 0; i < fields->count; i++) {
        struct slice cell = fields->cells[i];
        if (!slice_starts_with(cell, label))
            continue;
        cell = slice_trimmed((struct slice){cell.start + strlen(label), cell.end});
        return parse_unsigned(slice_cut(&cell, ' '), value);
    }
    return false;
}

/* Reads the trace's properties from the line that starts with "OS Version:". */
static void read_summary_line(struct dump *dump)
{
    struct trace_info *info = dump->metadata.info;
    struct slice build = {dump->fields.cells[0].end, dump->fields.cells[0].end};
    uint64_t value;
    while (build.start > dump->fields.cells[0].start && build.start[-1] != '.')
        build.start--;
    if (!parse_id(build, &info->os_build))
        info->os_build = 0;
    info->reports_loss = labelled_number(&dump->fields, "Events Lost:", &info->events_lost) &&
                         labelled_number(&dump->fields, "Buffers lost:", &info->buffers_lost);
    if (labelled_number(&dump->fields, "Trace Start:", &value) && value < INT64_MAX / 2)
        info->start_filetime = (int64_t)value;
    if (labelled_number(&dump->fields, "PointerSize:", &value) && (value == 4 || value == 8))
        info->pointer_size = (uint32_t)value;
    /* The length is in whole seconds, and by another clock than the rows', so allow a margin. */
    if (labelled_number(&dump->fields, "Trace Length:", &value) && value > 0 &&
        value < TIME_LIMIT / SECOND / 2) {
        dump->stated_length = (int64_t)value * SECOND;
        row_decoder_limit(dump->decoder, (int64_t)(value + value / 100 + 2) * SECOND);
    }
}

/* Splitting a quoted line moves its text, so `name` is of no use after that. */
static void read_other_line(struct dump *dump, struct slice line, struct slice name, char separator)
{
    if (slice_is(name, "BeginHeader") || slice_is(name, "EndHeader")) {
        dump->is_in_header = slice_is(name, "BeginHeader");
    } else if (slice_starts_with(name, "OS Version:")) {
        fields_split(&dump->fields, line, separator);
        read_summary_line(dump);
    } else if (!dump->is_in_header && slice_starts_with(name, OWN_ROW_PREFIX)) {
        fields_split(&dump->fields, line, separator);
        own_rows_read(&dump->own_rows, &dump->fields, dump->collector, dump->metadata.info);
    } else if (!dump->is_in_header && slice_length(name) > 0 && *name.start != '#' &&
               !slice_starts_with(name, "FirstReliable")) {
        /* Banners and the rest of a broken command line have no timestamp. */
        uint64_t time;
        fields_split(&dump->fields, line, separator);
        if (parse_unsigned(fields_at(&dump->fields, 1), &time))
            collector_count(dump->collector, fields_at(&dump->fields, 0), false);
    }
}

/* A stack's rows follow that of its event. */
static void note_stack_owner(struct dump *dump, const struct dump_kind *kind)
{
    struct trace_info *info = dump->metadata.info;
    if (kind->type != DUMP_STACK) {
        dump->stack_owner = kind;
    } else if (dump->stack_owner) {
        info->has_sample_stacks |= dump->stack_owner->type == DUMP_SAMPLE;
        info->has_wait_stacks |= dump->stack_owner->type == DUMP_SWITCH;
    }
}

static bool read_row(struct dump *dump, const struct dump_kind *kind, struct slice line,
                     char separator, struct error *error)
{
    struct dump_layout *layout = &dump->layouts[kind - dump_kinds];
    struct fields *fields = &dump->fields;
    bool is_skipped =
        kind->type == DUMP_STACK && !collector_wants(dump->collector, WANT_EVENT(EVENT_STACK));
    if (!is_skipped || layout->width == 0)
        fields_split(fields, line, separator);
    if (layout->width == 0 && (dump->is_in_header || dump_is_header(fields))) {
        dump_layout_read(layout, kind->type, fields);
        layout->line = dump->lines.number;
        return true;
    }
    if (dump->is_in_header)
        return true;
    if (layout->width == 0) {
        dump_layout_assume(layout, kind);
        dump->has_assumed_layout = true;
    }
    if (layout->missing)
        return error_set(error, ERROR_MALFORMED,
                         "line %" PRIu64 ": the %s header has no \"%s\" column", layout->line,
                         kind->name, layout->missing);

    collector_count(dump->collector, slice_of(kind->name), true);
    note_stack_owner(dump, kind);
    dump->is_cut_in_row =
        !dump->lines.has_newline && kind->type != DUMP_STACK && fields->all < layout->width;
    if (dump->is_cut_in_row)
        collector_reject(dump->collector, false, "the file is cut inside a %s row", kind->name);
    else if (!is_skipped)
        row_decode(dump->decoder, kind, layout, fields);
    return true;
}

static bool read_line(struct dump *dump, struct slice line, struct error *error)
{
    struct slice name;
    char separator = split_name(&line, &name);
    if (!separator)
        separator = ',';
    const struct dump_kind *kind = dump_find_kind(name);
    collector_begin_row(dump->collector, dump->lines.number);
    if (slice_length(name) > 0 && (!kind || kind->type != DUMP_STACK))
        row_decoder_end_stack(dump->decoder);
    if (kind)
        return read_row(dump, kind, line, separator, error);
    read_other_line(dump, line, name, separator);
    return true;
}

static bool is_short(const struct dump *dump)
{
    return dump->metadata.info->duration <
           MAX(dump->stated_length - dump->stated_length / 100 - SECOND / 2, dump->own_rows.end);
}

static enum trace_step next(void *state, struct batch *batch, struct error *error)
{
    struct dump *dump = state;
    while (!dump->has_ended && !collector_is_full(dump->collector)) {
        struct slice line;
        enum line_step step = lines_next(&dump->lines, &line, error);
        if (step == LINES_FAILED || (step == LINE_READ && !read_line(dump, line, error)))
            return TRACE_FAILED;
        dump->has_ended = step == LINES_ENDED;
    }
    if (dump->has_ended && dump->is_in_header) {
        error_set(error, ERROR_MALFORMED, "the dump has BeginHeader, but no EndHeader line");
        return TRACE_FAILED;
    }
    if (dump->has_ended)
        row_decoder_end_stack(dump->decoder);
    progress_report(&dump->metadata.options->progress, "reading",
                    decoding_offset(dump->lines.decoding), source_size(dump->source));
    enum trace_step step = collector_deliver(dump->collector, dump->has_ended, batch);
    if (step == TRACE_END && dump->own_rows.end > 0 && !is_short(dump))
        dump->metadata.has_duration = true;
    dump->metadata.info->unread_share += dump->own_rows.unread_share;
    if (dump->has_ended && !dump->lines.has_newline && (dump->is_cut_in_row || is_short(dump)))
        dump->metadata.info->unread_share = 1;
    return step;
}

static void add_diagnostics(const void *state, struct diagnostics *diagnostics)
{
    const struct dump *dump = state;
    diagnostics_add_all(diagnostics, &dump->own_rows.diagnostics);
    collector_add_diagnostics(dump->collector, diagnostics);
    decoding_add_diagnostics(dump->lines.decoding, diagnostics);
    int64_t length = dump->metadata.info->duration;
    /*
     * A dump made with xperf's -range is also short, but unlike a truncated one it ends in a
     * newline.
     */
    if (is_short(dump))
        diagnostics_add(
            diagnostics, dump->lines.has_newline ? DIAGNOSTIC_SHORT_DUMP : DIAGNOSTIC_CUT_DUMP,
            "the dump is cut, or of a range: its rows end at %.3f s of the %g s that it states",
            to_seconds(length), to_seconds(MAX(dump->stated_length, dump->own_rows.end)));
    if (dump->has_assumed_layout)
        diagnostics_add(diagnostics, DIAGNOSTIC_NO_HEADER,
                        "some rows have no header line, so xperf's usual columns are assumed");
}

const struct reader dump_reader = {
    .is_text_export = true,
    .open = open_dump,
    .close = close_dump,
    .begin = begin,
    .next = next,
    .add_diagnostics = add_diagnostics,
};
