/* The data behind the chart of a series. */
#include "cli/page/chart_data.h"
#include "cli/trend/view.h"
#include "cli/views/labels.h"

enum {
    MOST_DOTS = 1500
};

static void write_run(struct json_writer *json, const struct series *series, size_t place)
{
    const struct observation *observation = trend_at(&series->trend, place);
    const struct history_run *run = run_at(series, place);
    char *tags = tags_describe(&run->labels.tags);
    json_open(json, NULL, "{");
    chart_text(json, "file", run->name);
    chart_taking(json, "date", cell_date(run->labels.start_filetime).text);
    chart_taking(json, "tags", tags ? tags : text_copy(""));
    chart_number(json, "host", (double)observation->host);
    chart_number(json, "value", value_as_shown(series, series_at(series, place)->value));
    chart_number(json, "level",
                 value_as_shown(series, trend_usual(&series->trend, observation->host, place)));
    chart_flag(json, "isOdd", observation->is_odd);
    json_close(json, "}");
}

/* `places` are the first and last runs that it may be at, and the likeliest. */
static void write_mark(struct json_writer *json, size_t skipped, const size_t places[3],
                       char *label)
{
    static const char *const keys[] = {"from", "to", "at"};
    if (places[1] >= skipped) {
        json_open(json, NULL, "{");
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            chart_number(json, keys[i], (double)(MAX(places[i], skipped) - skipped));
        chart_text(json, "label", label);
        json_close(json, "}");
    }
    free(label);
}

static void write_marks(struct json_writer *json, const struct series *series, size_t skipped)
{
    const struct trend *trend = &series->trend;
    json_open(json, "marks", "[");
    ARRAY_EACH (const struct change, change, &trend->changes) {
        const size_t of_drift[] = {change->first, change->last, change->first};
        const size_t of_step[] = {change->earliest, change->latest, change->first};
        write_mark(json, skipped, change->is_drift ? of_drift : of_step,
                   text_format("%s%s",
                               show_change(series, level_before(series, change), change->size).text,
                               change->is_drift ? " drift" : ""));
    }
    ARRAY_EACH (const struct host_swap, swap, &trend->swaps)
        write_mark(json, skipped, (size_t[]){swap->first, swap->first, swap->first},
                   text_copy("host swap"));
    json_close(json, "]");
}

void trend_add_chart(const struct trend_view *view, const struct series *series, const char *title,
                     struct document *document)
{
    const struct trend *trend = &series->trend;
    size_t skipped = MAX(trend_length(trend), MOST_DOTS) - MOST_DOTS;
    struct json_writer json = chart_start();
    chart_text(&json, "unit", series->group->tracked == TRACKED_BURST_SCORE ? "" : " ms");
    json_open(&json, "hosts", "[");
    for (size_t host = 0; host < trend->host_count; host++) {
        json_open(&json, NULL, "{");
        chart_taking(&json, "name", host_label(view->history, host_at(series, host)));
        chart_number(&json, "factor", exp(trend->host_levels[host] - trend->host_levels[0]));
        json_close(&json, "}");
    }
    json_close(&json, "]");
    json_open(&json, "runs", "[");
    for (size_t place = skipped; place < trend_length(trend); place++)
        write_run(&json, series, place);
    json_close(&json, "]");
    write_marks(&json, series, skipped);
    chart_finish(&json, document, title, "history");
    if (skipped > 0)
        document_say(document, "The chart leaves out the first %s.",
                     show_many(skipped, "run").text);
}
