/* What is wrong with a batch's traces, in words. */
#include "cli/batch/batch.h"
#include "cli/output/numbers.h"
#include "cli/page/states.h"

enum {
    NAMED_PROBLEMS = 8
};

enum problem result_problem(const struct batch_result *result, const struct batch_job *job)
{
    switch (result_exit_code(result, job)) {
    case EXIT_GATE_FAILED:
        return PROBLEM_OVER_BUDGET;
    case EXIT_ERROR:
        return PROBLEM_UNREADABLE;
    case EXIT_UNFIT:
        return PROBLEM_UNFIT;
    default:
        return result->status == STATUS_PARTIAL ? PROBLEM_DAMAGED : PROBLEM_NONE;
    }
}

const char *problem_state(enum problem problem)
{
    return problem == PROBLEM_NONE          ? NULL
           : problem == PROBLEM_OVER_BUDGET ? STATE_FAILED
                                            : STATE_DOUBTFUL;
}

const char *problem_name(enum problem problem, const struct batch_job *job)
{
    static const char *const words[] = {[PROBLEM_DAMAGED] = "partial",
                                        [PROBLEM_UNFIT] = "unfit",
                                        [PROBLEM_UNREADABLE] = "unreadable",
                                        [PROBLEM_OVER_BUDGET] = "over budget"};
    if (problem <= PROBLEM_DAMAGED && batch_is_gate(job))
        return problem == PROBLEM_NONE ? "passed" : "passed, partial";
    return problem == PROBLEM_NONE ? "ok" : words[problem];
}

char *result_reasons(const struct batch_result *result)
{
    char *text = text_copy(result->message);
    ARRAY_EACH (const struct diagnostic, diagnostic, &result->diagnostics.items) {
        if (diagnostic_is_fault(diagnostic) && !(text && strstr(text, diagnostic->message)))
            text_append(&text, "%s%s",
                        !text                       ? ""
                        : text_ends_with(text, ".") ? " Also, "
                                                    : "; ",
                        diagnostic->message);
    }
    return text;
}

void batch_name_problems(struct document *document, const struct batch_job *job)
{
    size_t count = 0;
    for (enum problem problem = PROBLEM_OVER_BUDGET; problem != PROBLEM_NONE; problem--) {
        ARRAY_EACH (const struct batch_result, result, &job->results) {
            if (result_problem(result, job) != problem || count++ >= NAMED_PROBLEMS)
                continue;
            char *reasons = result_reasons(result);
            document_item(document, text_format("%s: %s", result->file, problem_name(problem, job)),
                          reasons ? reasons : text_copy(""));
            document_attribute(document, STATE_ATTRIBUTE, text_copy(problem_state(problem)));
        }
    }
    if (count > NAMED_PROBLEMS)
        document_say(document, "The table marks %s with a problem.",
                     show_many(count - NAMED_PROBLEMS, "more trace").text);
}
