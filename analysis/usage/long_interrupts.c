#include "analysis/usage/long_interrupts.h"

void long_interrupts_add(struct map *all, const struct interrupt *interrupt)
{
    bool is_isr = interrupt->kind == INTERRUPT_ISR;
    uint64_t key[] = {interrupt->routine, is_isr, interrupt->encloses_sample};
    long_interrupts_join(map_get(all, key, sizeof key),
                         &(struct long_interrupts){interrupt->routine, is_isr,
                                                   interrupt->encloses_sample, 1, interrupt->span});
}

void long_interrupts_join(struct long_interrupts *total, const struct long_interrupts *part)
{
    uint64_t count = total->count + part->count;
    if (long_interrupts_are_worse(part, total))
        *total = *part;
    total->count = count;
}

bool long_interrupts_are_worse(const struct long_interrupts *a, const struct long_interrupts *b)
{
    int order = COMPARE(span_length(a->worst), span_length(b->worst));
    return order != 0 ? order > 0 : a->count > 0 && a->worst.start < b->worst.start;
}
