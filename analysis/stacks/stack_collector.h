/* Fills a profile during a replay: finds each event's stack and sites, and adds up equal stacks. */
#pragma once

#include "analysis/stacks/profile.h"

/* Sets the profile's `collector` and `consumer`. */
void stack_collector_start(struct profile *profile);
/* Adds the events that still wait for a stack, and frees it. Returns how many stacks were cut. */
uint64_t stack_collector_finish(struct stack_collector *collector);
