/* The summary tables of --sampled and --precise, as one input. */
#ifndef CLI_INPUT_TABLES_H
#define CLI_INPUT_TABLES_H

#include "cli/input/input.h"

/* `input` comes from input_start(). */
bool input_open_tables(struct input *input, const struct arguments *arguments, struct error *error);

#endif
