/* The data behind the chart of a batch, which page.js draws. */
#include "cli/batch/batch.h"
#include "cli/page/data.h"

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
        array_append(&results, &result, result->has_figures);
    char *title = array_count(&results) > MOST_BARS
                      ? text_format("The %d busiest traces", MOST_BARS)
                      : text_copy("The traces, busiest first");
    array_sort(&results, compare_heights);
    array_truncate(&results, MOST_BARS);
    json_object *data = json_new_object();
    json_object *items = json_put(data, "rows", json_new_array());
    ARRAY_EACH (const struct batch_result *, entry, &results) {
        const struct batch_result *result = *entry;
        json_object *item = json_push(items, json_new_object());
        json_put(item, "name", data_text(result->file));
        json_put(item, "usage",
                 result->has.cpu_usage ? data_time((double)result->figures.cpu_usage) : NULL);
        json_put(item, "weight",
                 result->has.weight ? data_time((double)result->figures.weight) : NULL);
    }
    data_add_chart(document, title, "bars", data);
    array_free(&results);
    free(title);
}
