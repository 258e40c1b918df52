/* The functions, files and frames of one profile. Equal functions and files are the same object. */
#pragma once

#include "base/map.h"
#include "etl/symbols/source_file.h"

struct frame {
    const struct function *function;
    const struct frame *caller;     /* the frame that it is inlined in; otherwise NULL */
    const struct source_file *file; /* NULL if it is unknown, or lines were not asked for */
    uint32_t line; /* 0 without a file, or for code that the compiler gives no line */
};

struct function {
    const char *name; /* "module!function" or "module!0xRVA" */
    const char *module;
    /* What stands for all of the module's code as one function. Its name is the module's alone. */
    const struct function *whole_module;
    uint32_t number; /* from 1 */
    bool is_named;
    struct frame frame; /* its own, without a line */
};

struct frame_table {
    struct map functions;
    struct map modules; /* struct function */
    struct map files;   /* by path */
    UT_array chains;    /* struct frame * */
};

struct frame_table frame_table_create(void);
void frame_table_free(struct frame_table *table);

/* Borrows the module's name. If `name` is NULL, the offset stands in for it. */
const struct function *frame_table_function(struct frame_table *table, const char *module,
                                            const char *name, uint64_t offset);
const struct source_file *frame_table_file(struct frame_table *table, const char *path,
                                           const struct source_checksum *checksum);
/* Room for the frames at one address. The table owns it. */
struct frame *frame_table_add_chain(struct frame_table *table, size_t count);

/* The highest number of a function. */
static inline size_t frame_table_function_count(const struct frame_table *table)
{
    return map_count(&table->functions) + map_count(&table->modules);
}

static inline bool function_is_module(const struct function *function)
{
    return function == function->whole_module;
}

/* The function that the code is in once the compiler has inlined. */
static inline const struct function *frame_procedure(const struct frame *frame)
{
    while (frame->caller)
        frame = frame->caller;
    return frame->function;
}
