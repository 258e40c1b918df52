/* Fills a profile during a replay: finds each event's stack and sites, and adds up equal stacks. */
#ifndef ANALYSIS_STACKS_STACK_COLLECTOR_H
#define ANALYSIS_STACKS_STACK_COLLECTOR_H

#include "analysis/stacks/profile.h"

struct stack_collector *stack_collector_create(struct profile *profile);
struct consumer stack_collector_consumer(struct stack_collector *collector);
/* Adds the events that still wait for a stack, and frees it. Returns how many stacks were cut. */
uint64_t stack_collector_finish(struct stack_collector *collector);

#endif
