#include "analysis/compare/host_table.h"

#include "base/array.h"
#include "base/macros.h"

#include <stdbool.h>

struct numbered_host {
    struct hardware hardware; /* all that its runs have said of it */
    size_t number;
};

struct host_table host_table_create(void)
{
    return (struct host_table){MAP_OF(UT_array)};
}

void host_table_free(struct host_table *table)
{
    MAP_EACH (UT_array, hosts, &table->by_name)
        array_free(hosts);
    map_free(&table->by_name);
}

static bool is_alike(const struct hardware *a, const struct hardware *b)
{
    /* Windows measures the speed at each start, so it varies a little on one machine. */
    bool is_as_fast = MAX(a->mhz, b->mhz) - MIN(a->mhz, b->mhz) <= a->mhz / 100;
    return (!a->cpus || !b->cpus || a->cpus == b->cpus) && (!a->mhz || !b->mhz || is_as_fast) &&
           (!a->model || !b->model || strcmp(a->model, b->model) == 0);
}

/* Otherwise one run of unknown hardware would make all later ones alike. */
static void fill_in_unknowns(struct hardware *hardware, const struct hardware *more)
{
    if (!hardware->cpus)
        hardware->cpus = more->cpus;
    if (!hardware->mhz)
        hardware->mhz = more->mhz;
    if (!hardware->model)
        hardware->model = more->model;
}

size_t host_table_number(struct host_table *table, const char *name, struct hardware hardware)
{
    UT_array *hosts = map_get_name(&table->by_name, name);
    if (array_count(hosts) == 0)
        *hosts = ARRAY_OF(struct numbered_host);
    ARRAY_EACH (struct numbered_host, host, hosts) {
        if (is_alike(&host->hardware, &hardware)) {
            fill_in_unknowns(&host->hardware, &hardware);
            return host->number;
        }
    }
    array_append(hosts, &(struct numbered_host){hardware, table->count}, 1);
    return table->count++;
}
