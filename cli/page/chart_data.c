#include "cli/page/chart_data.h"

#include "base/clock.h"
#include "cli/output/numbers.h"
#include "cli/output/visible.h"

#include <math.h>

enum {
    WIDEST_TEXT = 160,
    WIDEST_NAME = 4000,
};

struct json_writer chart_start(void)
{
    struct json_writer json = JSON_WRITER(NULL, JSON_IN_HTML);
    json_open(&json, NULL, "{");
    return json;
}

void chart_finish(struct json_writer *json, struct document *document, const char *title,
                  const char *kind)
{
    json_write_text(json, "kind", kind);
    json_close(json, "}");
    document_chart(document, title, json_writer_finish(json));
}

void chart_without_data(struct document *document, const char *title, const char *kind)
{
    struct json_writer json = chart_start();
    chart_finish(&json, document, title, kind);
}

static void write_shortened(struct json_writer *json, const char *key, const char *text,
                            size_t width)
{
    char *shortened = visible_shortened(text, width);
    json_write_text(json, key, shortened);
    free(shortened);
}

void chart_text(struct json_writer *json, const char *key, const char *text)
{
    write_shortened(json, key, text, WIDEST_TEXT);
}

void chart_whole_text(struct json_writer *json, const char *key, const char *text)
{
    write_shortened(json, key, text, WIDEST_NAME);
}

void chart_taking(struct json_writer *json, const char *key, char *text)
{
    chart_text(json, key, text);
    free(text);
}

void chart_number(struct json_writer *json, const char *key, double number)
{
    json_write_literal(json, key, show_format("%.9g", number).text);
}

void chart_integer(struct json_writer *json, const char *key, int64_t integer)
{
    json_write_literal(json, key, show_integer(integer).text);
}

void chart_flag(struct json_writer *json, const char *key, bool flag)
{
    json_write_literal(json, key, flag ? "true" : "false");
}

void chart_time(struct json_writer *json, const char *key, double time)
{
    chart_number(json, key, trunc(fmin(time, 1e18) / (double)MICROSECOND) / 1000);
}

void chart_time_if(struct json_writer *json, const char *key, bool is_known, double time)
{
    if (is_known)
        chart_time(json, key, time);
    else
        json_write_literal(json, key, "null");
}
