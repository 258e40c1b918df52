/* The code that simulated threads run: modules, functions and stacks, with made-up addresses. */
#pragma once

#include "base/map.h"
#include "testdata/scenario.h"

enum {
    MODULE_SIZE = 0x100000,
    FUNCTION_SIZE = 0x100,
    MAX_FRAMES = 192,
    GRAPH_FUNCTIONS = 20 * 1000,
    GRAPH_CALLEES = 4, /* of each of those */
};

struct code_module {
    char *name;
    uint64_t base;
    bool is_kernel;
    bool is_managed; /* JIT-compiled .NET code, which has method records and no image */
    UT_array graph;  /* const struct code_function *; empty unless threads walk through it */
};

struct code_function {
    char *name; /* "module!function" */
    size_t module;
    uint64_t address;
};

struct code_stack {
    int64_t share;
    size_t depth;
    size_t kernel_depth; /* how many frames, from the leaf, are in the kernel */
    bool is_temporary;   /* it lasts only as long as its event */
    const struct code_function *frames[MAX_FRAMES]; /* leaf first */
};

struct program {
    bool is_32_bit;
    UT_array modules;   /* struct code_module */
    UT_array functions; /* struct code_function * */
    UT_array stack_sets;
    struct map by_name; /* the functions */
};

struct program program_create(const struct scenario *scenario);
void program_free(struct program *program);

/* Finds or adds "module!function". A module's name alone stands for one function in it. */
const struct code_function *program_function(struct program *program, const char *name);
/* Parses "outer>inner:SHARE,outer>other:SHARE" into an array of struct code_stack, which the
 * program owns. `description` must outlive the program. */
const UT_array *program_stacks(struct program *program, const char *description);
/* Gives the module a call graph, if it has none. */
void program_add_graph(struct program *program, size_t module);
/* The stack, and then this many random calls through the graph of its leaf's module, if they fit.
 */
struct code_stack program_walk(const struct program *program, const struct code_stack *start,
                               size_t calls, uint64_t *random);
