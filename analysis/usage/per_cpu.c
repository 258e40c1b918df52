#include "analysis/usage/per_cpu.h"

static void finish(void *context)
{
    struct per_cpu *per_cpu = context;
    attribution_finish(&per_cpu->attribution);
    ARRAY_EACH (struct account, account, &per_cpu->attribution.accounts)
        usage_adjust(per_cpu->usage, &account->figures);
}

struct per_cpu *per_cpu_create(const struct summary *summary)
{
    const struct scope *scope = &summary->scope;
    struct per_cpu *per_cpu = NEW(struct per_cpu, .usage = summary->usage);
    attribution_start(&per_cpu->attribution, scope->machine, scope->range, scope->selection);
    per_cpu->consumer = attribution_consumer(&per_cpu->attribution, finish);
    return per_cpu;
}

void per_cpu_free(struct per_cpu *per_cpu)
{
    if (per_cpu)
        attribution_free(&per_cpu->attribution);
    free(per_cpu);
}

const struct figures *per_cpu_figures(const struct per_cpu *per_cpu, uint32_t cpu)
{
    return &((const struct account *)array_at(&per_cpu->attribution.accounts, cpu))->figures;
}
