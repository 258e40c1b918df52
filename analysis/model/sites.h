/*
 * The places in code that one analysis has looked up. Each analysis has a table of its own, so the
 * machine stays frozen. The table owns its sites and binaries, and none of them moves.
 */
#pragma once

#include "analysis/model/machine.h"

/* One build of one image. */
struct binary {
    const char *name;             /* without its folder */
    const struct pdb_record *pdb; /* NULL if the trace does not identify one */
    UT_array sites;               /* struct site * */
    bool has_symbols;             /* set by functions_name() */
    uint64_t samples;             /* whose own address is in it; set by profile_finish() */
};

/* How an address appears in stacks. */
enum site_use {
    SITE_INTERRUPTED = 1, /* a thread was stopped there */
    SITE_RETURNED_TO = 2,
};

/* Equal places are the same object. */
struct site {
    const char *module;
    const char *name;      /* of its function, if the trace itself gives that; otherwise NULL */
    struct binary *binary; /* may be NULL */
    uint64_t offset;       /* in the binary, or else the address */
    /* Set by functions_name(): the code at this address, and the call that returns to it. */
    const struct frame *frame;
    const struct frame *call_frame;
    uint32_t number; /* from 1 */
    uint8_t uses;    /* enum site_use; lines are looked up only for these */
};

struct site_table {
    const struct machine *machine;
    struct code_store names;
    struct map binaries;
    struct map sites;
    UT_array numbered; /* struct site *, in order of their numbers */
};

/* Whether it is Windows' kernel itself, and so no driver. */
bool module_is_ntoskrnl(const char *module);

/* Borrows the machine, which must have kept its code. */
struct site_table site_table_create(const struct machine *machine);
void site_table_free(struct site_table *table);

/*
 * `process` is NULL for code that can only be the kernel's. `name` is a text export's name for the
 * address, or NULL. Unless `valid` is NULL, it is narrowed to the time for which the answer holds.
 */
struct site *site_find(struct site_table *table, const struct process *process, uint64_t address,
                       const struct code_name *name, int64_t time, struct span *valid);

static inline const struct site *site_numbered(const struct site_table *table, uint32_t number)
{
    return ((struct site *const *)array_first(&table->numbered))[number - 1];
}
