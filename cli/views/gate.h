/* What diff and trend share as gates: the rule that the options give, and the outcomes' names. */
#pragma once

#include "analysis/compare/judgement.h"
#include "cli/options/arguments.h"
#include "cli/output/document.h"

static inline bool asks_for_gate(const struct arguments *arguments)
{
    return option_is_set(arguments, OPTION_FAIL_OVER) || option_is_set(arguments, OPTION_MIN);
}

/* From --fail-over and --min. Without either, it is the one that stands in for them. */
struct gate_rule gate_rule_from(const struct arguments *arguments);

/* NULL for a row that is not judged. */
const char *outcome_name(enum outcome_kind outcome);
/* As in cli/page/states.h; NULL for one that passes. */
const char *outcome_state(enum outcome_kind outcome);
enum case_result case_of_outcome(enum outcome_kind outcome, bool is_gate);
/* For a gate that does not pass: says why on standard error, and gives the exit code. */
enum exit_code gate_fail(enum outcome_kind outcome, const char *row, const char *reason);
