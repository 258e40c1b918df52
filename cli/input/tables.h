/* The summary tables of --sampled and --precise, as one input. */
#pragma once

#include "cli/input/input.h"

/* `input` comes from input_start(). */
bool input_open_tables(struct input *input, const struct arguments *arguments, struct error *error);
