/* The kernel's thread states and wait reasons, as xperf spells them. */
#pragma once

#include "etl/event.h"
#include "etl/text/slice.h"

/* NULL for a number without a name. */
const char *thread_state_name(uint8_t state);
const char *wait_reason_name(uint8_t reason);

/* THREAD_STATE_UNKNOWN and WAIT_REASON_UNKNOWN for any other name. */
uint8_t thread_state_named(struct slice name);
uint8_t wait_reason_named(struct slice name);
