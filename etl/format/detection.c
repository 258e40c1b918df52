#include "etl/format/detection.h"

#include "etl/binary/header.h"
#include "etl/binary/reader.h"
#include "etl/text/decoding.h"
#include "etl/text/readers.h"
#include "etl/totals.h"

#define NOT_A_TRACE "not a trace: it is no ETL file, xperf dump or tracerpt XML"

const struct reader *format_find(struct bytes head, const struct trace_options *options)
{
    if (header_is_present(head))
        return &binary_reader;
    char *text = decoding_of_head(head, options->encoding);
    const struct reader *reader = tracerpt_recognises(text) ? &tracerpt_reader
                                  : dump_recognises(text)   ? &dump_reader
                                                            : NULL;
    free(text);
    return reader;
}

void format_error(struct bytes head, const struct trace_options *options, struct error *error)
{
    char *text = decoding_of_head(head, options->encoding);
    bool looks_like_utf16 =
        head.size > 3 && head.data[0] && !head.data[1] && head.data[2] && !head.data[3];
    if (head.size == 0)
        error_set(error, ERROR_MALFORMED, "the file is empty");
    else if (strstr(text, "Event Name") && strstr(text, "Clock-Time"))
        error_set(error, ERROR_UNSUPPORTED,
                  "this is tracerpt's CSV, whose kernel rows have no known layout; export XML "
                  "instead: tracerpt TRACE.etl -of XML -o TRACE.xml");
    else if (strstr(text, "\"schema_version\""))
        error_set(error, ERROR_UNSUPPORTED,
                  "this is a saved summary, which only diff, batch and trend take");
    else if (totals_recognise(head, options))
        error_set(error, ERROR_UNSUPPORTED,
                  "this is a summary table, not a trace; give it as %s FILE or %s FILE",
                  setting_name(SETTING_SAMPLED_TABLE), setting_name(SETTING_PRECISE_TABLE));
    else if (looks_like_utf16)
        error_set(error, ERROR_MALFORMED, NOT_A_TRACE "; if it is text, try %s UTF-16LE",
                  setting_name(SETTING_ENCODING));
    else
        error_set(error, ERROR_MALFORMED, NOT_A_TRACE);
    free(text);
}
