#include "testdata/program.h"

#include "base/text.h"
#include "testdata/random.h"

struct stack_set {
    const char *description;
    UT_array stacks;
};

struct program program_create(const struct scenario *scenario)
{
    return (struct program){scenario->pointer_size == 4, ARRAY_OF(struct code_module),
                            ARRAY_OF(struct code_function *), ARRAY_OF(struct stack_set *),
                            MAP_OF(struct code_function *)};
}

void program_free(struct program *program)
{
    ARRAY_EACH (struct code_module, module, &program->modules) {
        free(module->name);
        array_free(&module->graph);
    }
    ARRAY_EACH (struct code_function *, function, &program->functions) {
        free((*function)->name);
        free(*function);
    }
    ARRAY_EACH (struct stack_set *, set, &program->stack_sets) {
        array_free(&(*set)->stacks);
        free(*set);
    }
    array_free(&program->modules);
    array_free(&program->functions);
    array_free(&program->stack_sets);
    map_free(&program->by_name);
}

static size_t find_module(struct program *program, const char *name, size_t length)
{
    size_t index = 0;
    ARRAY_EACH (const struct code_module, module, &program->modules) {
        if (strlen(module->name) == length && strncmp(module->name, name, length) == 0)
            return index;
        index++;
    }
    struct code_module *module = array_push(&program->modules);
    module->name = text_format("%.*s", (int)length, name);
    module->is_kernel = text_ends_with(module->name, ".sys") || strncmp(name, "hal.", 4) == 0 ||
                        strncmp(name, "ntoskrnl.", 9) == 0;
    module->graph = ARRAY_OF(const struct code_function *);
    module->is_managed = !strchr(module->name, '.');
    uint64_t kernel_base = program->is_32_bit ? 0x90000000 : 0xFFFFF80000000000;
    module->base = (module->is_kernel ? kernel_base : 0x10000000) + index * MODULE_SIZE;
    return index;
}

const struct code_function *program_function(struct program *program, const char *name)
{
    struct code_function **known = map_get_text(&program->by_name, name);
    if (*known)
        return *known;
    size_t length = strcspn(name, "!");
    struct code_function *function = *known = memory_alloc(1, sizeof *function);
    array_append(&program->functions, &function, 1);
    function->name = text_copy(name);
    function->module = find_module(program, name, length);
    function->address = ((struct code_module *)array_at(&program->modules, function->module))->base;
    if (strncmp(name + length, "!0x", 3) == 0)
        function->address += strtoull(name + length + 1, NULL, 16);
    else
        function->address += 0x1000 + array_count(&program->functions) * FUNCTION_SIZE;
    return function;
}

static void parse_stack(struct program *program, char *text, struct code_stack *stack)
{
    char *colon = strrchr(text, ':');
    stack->share = 1;
    if (colon && colon[1] >= '0' && colon[1] <= '9') {
        stack->share = strtol(colon + 1, NULL, 10);
        *colon = '\0';
    }
    for (char *arrow = text; arrow && stack->depth < MAX_FRAMES;) {
        arrow = strrchr(text, '>');
        const struct code_function *function = program_function(program, arrow ? arrow + 1 : text);
        const struct code_module *module = array_at(&program->modules, function->module);
        stack->kernel_depth += module->is_kernel && stack->kernel_depth == stack->depth;
        stack->frames[stack->depth++] = function;
        if (arrow)
            *arrow = '\0';
    }
}

const UT_array *program_stacks(struct program *program, const char *description)
{
    ARRAY_EACH (struct stack_set *, set, &program->stack_sets) {
        if (strcmp((*set)->description, description) == 0)
            return &(*set)->stacks;
    }
    struct stack_set *set = memory_alloc(1, sizeof *set);
    *set = (struct stack_set){description, ARRAY_OF(struct code_stack)};
    array_append(&program->stack_sets, &set, 1);
    for (const char *at = description; *at;) {
        size_t length = strcspn(at, ",");
        char *text = text_format("%.*s", (int)length, at);
        parse_stack(program, text, array_push(&set->stacks));
        free(text);
        at += length + (at[length] == ',');
    }
    return &set->stacks;
}

void program_add_graph(struct program *program, size_t module)
{
    struct code_module *home = array_at(&program->modules, module);
    for (size_t i = array_count(&home->graph); i < GRAPH_FUNCTIONS; i++) {
        char *name = home->is_managed ? text_format("%s!Graph.Function%zu", home->name, i)
                                      : text_format("%s!0x%zx", home->name, 0x80000 + 16 * i);
        *(const struct code_function **)array_push(&home->graph) = program_function(program, name);
        free(name);
    }
}

struct code_stack program_walk(const struct program *program, const struct code_stack *start,
                               size_t calls, uint64_t *random)
{
    const struct code_module *home = array_at(&program->modules, start->frames[0]->module);
    calls = MIN(calls, MAX_FRAMES - start->depth);
    struct code_stack stack = {1, start->depth + calls,
                               start->kernel_depth ? start->kernel_depth + calls : 0, true};
    memcpy(stack.frames + calls, start->frames, start->depth * sizeof(struct code_function *));
    for (uint64_t at = 0; calls > 0;) {
        /* As a seed, each call always leads to the same function. */
        uint64_t call = at * GRAPH_CALLEES + random_bits(random) % GRAPH_CALLEES;
        at = random_bits(&call) % GRAPH_FUNCTIONS;
        stack.frames[--calls] = *(const struct code_function **)array_at(&home->graph, at);
    }
    return stack;
}
