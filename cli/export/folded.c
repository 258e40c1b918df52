/* Brendan Gregg's folded stacks: "process;outermost;...;leaf COUNT". */
#include "cli/export/export.h"
#include "cli/output/visible.h"

#include <inttypes.h>

static void append_frame(UT_array *line, const char *name)
{
    char *visible = visible_text(name);
    for (char *at = visible; (at = strchr(at, ';'));)
        *at = ':';
    if (array_count(line) > 0)
        array_append(line, ";", 1);
    array_append(line, visible, strlen(visible));
    free(visible);
}

bool export_folded(struct input *input, FILE *out, struct error *error)
{
    struct profile *profile =
        input_profile(input, (struct profile_request){PROFILE_SAMPLES, true}, error);
    if (!profile)
        return false;
    UT_array scratch = ARRAY_OF(const struct frame *);
    struct map counts = MAP_OF(uint64_t);
    UT_array line = ARRAY_OF(char);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        array_truncate(&line, 0);
        append_frame(&line, stack->thread->process->name);
        const struct frame *const *frames = stack_frames(stack, &scratch);
        for (size_t i = array_count(&scratch); i-- > 0;)
            append_frame(&line, frames[i]->function->name);
        *(uint64_t *)map_get(&counts, array_first(&line), array_count(&line)) += stack->count;
    }
    MAP_EACH (const uint64_t, count, &counts)
        fprintf(out, "%s %" PRIu64 "\n", (const char *)map_key(count), *count);
    array_free(&scratch);
    array_free(&line);
    map_free(&counts);
    return true;
}
