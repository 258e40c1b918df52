#include "etl/text/lines.h"

#include <inttypes.h>

enum {
    MAX_LINE_MB = 8
};

void lines_start(struct lines *lines, const struct source *source, const char *encoding)
{
    *lines = (struct lines){decoding_start(source, encoding), .text = ARRAY_OF(char)};
}

void lines_free(struct lines *lines)
{
    decoding_free(lines->decoding);
    array_free(&lines->text);
    lines->decoding = NULL;
}

static bool read_more(struct lines *lines, struct error *error)
{
    struct bytes block;
    size_t kept = array_count(&lines->text) - lines->taken;
    if (kept > (size_t)MAX_LINE_MB << 20)
        return error_set(error, ERROR_UNSUPPORTED, "line %" PRIu64 " is past the limit of %d MB",
                         lines->number + 1, MAX_LINE_MB);
    if (!decoding_read(lines->decoding, &block, error))
        return false;
    if (lines->taken > 0)
        memmove(array_first(&lines->text), array_at(&lines->text, lines->taken), kept);
    array_truncate(&lines->text, kept);
    array_append(&lines->text, block.data, block.size);
    lines->taken = 0;
    lines->searched = kept;
    lines->is_exhausted = block.size == 0;
    if (!lines->ending && block.size > 0) {
        bool is_classic_mac =
            !memchr(block.data, '\n', block.size) && memchr(block.data, '\r', block.size);
        lines->ending = is_classic_mac ? '\r' : '\n';
    }
    return true;
}

enum line_step lines_next(struct lines *lines, struct slice *line, struct error *error)
{
    char *end = NULL;
    for (;;) {
        size_t left = array_count(&lines->text) - lines->searched;
        end =
            left > 0 ? memchr(array_at(&lines->text, lines->searched), lines->ending, left) : NULL;
        if (end || lines->is_exhausted)
            break;
        if (!read_more(lines, error))
            return LINES_FAILED;
    }
    if (!end && lines->taken == array_count(&lines->text))
        return LINES_ENDED;
    lines->has_newline = end != NULL;
    *line =
        (struct slice){array_at(&lines->text, lines->taken), end ? end : array_end(&lines->text)};
    lines->searched = lines->taken += slice_length(*line) + lines->has_newline;
    lines->number++;
    while (line->end > line->start && line->end[-1] == '\r')
        line->end--;
    return LINE_READ;
}
