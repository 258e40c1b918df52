/* The data behind the chart of a batch. */
#include "cli/batch/batch.h"
#include "cli/page/chart_data.h"

enum {
    MOST_BARS = 40
};

static int64_t height_of(const struct batch_result *result)
{
    return MAX(result->figures.cpu_usage, result->figures.weight);
}

static int compare_heights(const void *left, const void *right)
{
    const struct batch_result *a = *(const struct batch_result *const *)left;
    const struct batch_result *b = *(const struct batch_result *const *)right;
    return height_of(a) != height_of(b) ? COMPARE(height_of(b), height_of(a)) : COMPARE(a, b);
}

void batch_add_chart(struct document *document, const struct batch_job *job)
{
    UT_array results = ARRAY_OF(const struct batch_result *);
    ARRAY_EACH (const struct batch_result, result, &job->results)
        array_append(&results, &result, result->budgets != NULL);
    char *title = array_count(&results) > MOST_BARS
                      ? text_format("The %d busiest traces", MOST_BARS)
                      : text_copy("The traces, busiest first");
    array_sort(&results, compare_heights);
    array_truncate(&results, MOST_BARS);
    struct json_writer json = chart_start();
    json_open(&json, "rows", "[");
    ARRAY_EACH_POINTER (const struct batch_result, result, &results) {
        json_open(&json, NULL, "{");
        chart_text(&json, "name", result->file);
        chart_time_if(&json, "usage", result->has.cpu_usage, (double)result->figures.cpu_usage);
        chart_time_if(&json, "weight", result->has.weight, (double)result->figures.weight);
        json_close(&json, "}");
    }
    json_close(&json, "]");
    chart_finish(&json, document, title, "bars");
    array_free(&results);
    free(title);
}
