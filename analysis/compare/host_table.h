/* Numbers the hosts of some runs. A host is a name on one kind of hardware. */
#pragma once

#include "base/map.h"

/* Zero or NULL is unknown. */
struct hardware {
    uint32_t cpus;
    uint32_t mhz;
    char *model;
};

struct host_table {
    struct map by_name; /* each name's hosts */
    size_t count;
};

struct host_table host_table_create(void);
void host_table_free(struct host_table *table);

/*
 * The first host of this name, in any letter case, whose hardware differs in nothing that is known.
 * Without one, it adds the next number, from 0. It borrows the model.
 */
size_t host_table_number(struct host_table *table, const char *name, struct hardware hardware);
