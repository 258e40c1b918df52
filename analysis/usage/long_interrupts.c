#include "analysis/usage/long_interrupts.h"

void long_interrupts_add(struct map *all, const struct interrupt *interrupt)
{
    bool is_isr = interrupt->kind == INTERRUPT_ISR;
    uint64_t key[] = {interrupt->routine, is_isr, interrupt->encloses_sample};
    long_interrupts_join(map_get(all, key, sizeof key),
                         &(struct long_interrupts){interrupt->routine, is_isr,
                                                   interrupt->encloses_sample, 1,
                                                   interrupt->own_time, interrupt->span});
}

void long_interrupts_join(struct long_interrupts *total, const struct long_interrupts *part)
{
    uint64_t count = total->count + part->count;
    int64_t time = MIN(total->time + part->time, INT64_MAX / 4);
    int order = COMPARE(span_length(part->worst), span_length(total->worst));
    if (order > 0 || (order == 0 && part->worst.start < total->worst.start))
        *total = *part;
    total->count = count;
    total->time = time;
}
