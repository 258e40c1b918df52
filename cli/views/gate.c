#include "cli/views/gate.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/output/console.h"
#include "cli/page/states.h"

#define DEFAULT_LEAST (20 * MILLISECOND)
#define DEFAULT_PERCENT 5

struct gate_rule gate_rule_from(const struct arguments *arguments)
{
    double percent = option_percent(arguments, OPTION_FAIL_OVER,
                                    option_is_set(arguments, OPTION_MIN) ? 0 : DEFAULT_PERCENT);
    return (struct gate_rule){percent / 100,
                              (double)option_integer(arguments, OPTION_MIN, DEFAULT_LEAST)};
}

const char *outcome_name(enum outcome_kind outcome)
{
    static const char *const names[] = {NULL, "no_change", "improvement", "unfit", "regression"};
    return names[outcome];
}

const char *outcome_state(enum outcome_kind outcome)
{
    return outcome == OUTCOME_REGRESSION ? STATE_FAILED
           : outcome == OUTCOME_UNFIT    ? STATE_DOUBTFUL
                                         : NULL;
}

enum case_result case_of_outcome(enum outcome_kind outcome, bool is_gate)
{
    if (outcome < OUTCOME_UNFIT)
        return CASE_PASSED;
    if (!is_gate)
        return CASE_SKIPPED;
    return outcome == OUTCOME_UNFIT ? CASE_ERROR : CASE_FAILED;
}

enum exit_code gate_fail(enum outcome_kind outcome, const char *row, const char *reason)
{
    bool has_failed = outcome == OUTCOME_REGRESSION;
    char *text =
        text_format("%s: %s: %s", has_failed ? "the gate failed" : "unfit to judge", row, reason);
    console_say(text);
    free(text);
    return has_failed ? EXIT_GATE_FAILED : EXIT_UNFIT;
}
