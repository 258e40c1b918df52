/* The programs that record traces. Their CPU use is the cost of measuring, and seldom the subject.
 */
#pragma once

#include "analysis/model/process_table.h"

bool process_is_recorder(const struct process *process);
