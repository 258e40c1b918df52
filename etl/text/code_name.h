/* xperf's way of naming code: "module!function". */
#pragma once

#include "etl/event.h"

/*
 * The result points into `text`. Where xperf had no symbol it writes "module!0xADDRESS", and then
 * this sets `*address`.
 */
struct code_name code_name_parse(struct raw_text text, uint64_t *address);

/* Guesses from its name whether a module is kernel-mode, for a frame that has no address. */
bool module_is_in_kernel(struct raw_text module);
