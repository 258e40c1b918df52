#include "analysis/stacks/function_list.h"

struct function_list function_list_create(enum grouping grouping)
{
    return (struct function_list){grouping, NULL, ARRAY_OF(const struct frame *),
                                  ARRAY_OF(const struct function *)};
}

void function_list_free(struct function_list *list)
{
    array_free(&list->frames);
    array_free(&list->functions);
}

static bool is_grouped(const struct function_list *list, const struct function *function)
{
    if (function->whole_module == list->focus || function == list->focus)
        return function != list->focus;
    return list->grouping == GROUP_ALL || (list->grouping == GROUP_UNNAMED && !function->is_named);
}

const struct function *const *function_list_fill(struct function_list *list,
                                                 const struct stack *stack, size_t *depth)
{
    const struct function *previous = NULL;
    stack_frames(stack, &list->frames);
    array_truncate(&list->functions, 0);
    ARRAY_EACH_POINTER (const struct frame, frame, &list->frames) {
        const struct function *function = frame->function;
        if (is_grouped(list, function))
            function = function->whole_module;
        if (!function_is_module(function) || function != previous)
            ARRAY_ADD(const struct function *, &list->functions, function);
        previous = function;
    }
    *depth = array_count(&list->functions);
    return array_first(&list->functions);
}
