/* The summary tables of --sampled and --precise, as one input. */
#ifndef CLI_INPUT_TABLES_H
#define CLI_INPUT_TABLES_H

#include "cli/input/input.h"

/* As input_run(). */
enum exit_code input_run_on_tables(const struct arguments *arguments, input_work *work);

#endif
