/* Which results a batch's table has, and in what order. */
#include "cli/batch/batch.h"
#include "cli/output/delivery.h"

static int compare_files(const void *left, const void *right)
{
    const struct batch_result *a = left;
    const struct batch_result *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : COMPARE(a->figures.cpu_usage, b->figures.cpu_usage);
    return order ? order : COMPARE(a->place, b->place);
}

static int compare_numbered_files(const void *left, const void *right)
{
    int order = text_compare_numbered(((const struct batch_result *)left)->file,
                                      ((const struct batch_result *)right)->file);
    return order ? order : compare_files(left, right);
}

/* The highest first, and unknown last. */
static int64_t rank_of(const struct batch_result *result, const struct arguments *arguments)
{
    int64_t start = result->labels.start_filetime;
    if (option_is(arguments, OPTION_SORT, "start"))
        return start > 0 ? -start : INT64_MIN;
    if (option_is(arguments, OPTION_SORT, "length"))
        return result->length;
    if (option_is(arguments, OPTION_SORT, "weight"))
        return result->has.weight ? result->figures.weight : INT64_MIN;
    if (option_is(arguments, OPTION_SORT, "cpu-usage"))
        return result->has.cpu_usage ? result->figures.cpu_usage : INT64_MIN;
    return 0;
}

static int compare_ranks(const void *left, const void *right)
{
    int order = COMPARE(((const struct batch_result *)right)->rank,
                        ((const struct batch_result *)left)->rank);
    return order ? order : compare_numbered_files(left, right);
}

void batch_order_results(struct batch_job *job, bool is_merge)
{
    const struct arguments *arguments = job->arguments;
    ARRAY_EACH (struct batch_result, result, &job->results)
        result->rank = rank_of(result, arguments);
    bool is_sorted = option_is_set(arguments, OPTION_SORT)
                         ? !option_is(arguments, OPTION_SORT, "input")
                         : is_for_page(arguments);
    /* Saved summaries lie in the order of their hashed names, which means nothing to a reader. */
    if (is_sorted || is_merge)
        array_sort(&job->results, is_sorted ? compare_ranks : compare_files);

    size_t limit = row_limit(arguments, 0);
    size_t seen = 0;
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        if (seen++ < limit || result_problem(result, job) != PROBLEM_NONE)
            array_append(&job->listed, &result, 1);
    }
}
