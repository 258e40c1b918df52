/* Brendan Gregg's folded stacks: "process;outermost;...;leaf COUNT". */
#include "cli/export/export.h"
#include "cli/output/visible.h"

#include <inttypes.h>

/* Stacks with the same names are one line. Until they are written, lines are kept packed. */
struct lines {
    struct map numbers; /* uint32_t from 1, by a name as it is written */
    UT_array names;     /* const char *, in order of their numbers */
    struct packer packer;
    struct map counts; /* uint64_t, by a line's packed numbers */
};

static uint32_t name_number(struct lines *lines, const char *name)
{
    char *visible = visible_text(name);
    for (char *at = visible; (at = strchr(at, ';'));)
        *at = ':';
    uint32_t *number = map_get_text(&lines->numbers, visible);
    if (!*number) {
        *(const char **)array_push(&lines->names) = map_key(number);
        *number = (uint32_t)array_count(&lines->names);
    }
    free(visible);
    return *number;
}

static void add_stacks(struct lines *lines, const struct profile *profile)
{
    uint32_t *by_function =
        memory_alloc(frame_table_function_count(&profile->frames) + 1, sizeof *by_function);
    UT_array scratch = ARRAY_OF(const struct frame *);
    UT_array line = ARRAY_OF(uint32_t);
    UT_array packed = ARRAY_OF(uint8_t);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        array_truncate(&line, 0);
        array_truncate(&packed, 0);
        *(uint32_t *)array_push(&line) = name_number(lines, stack->thread->process->name);
        const struct frame *const *frames = stack_frames(stack, &scratch);
        for (size_t i = array_count(&scratch); i-- > 0;) {
            uint32_t *number = &by_function[frames[i]->function->number];
            if (!*number)
                *number = name_number(lines, frames[i]->function->name);
            array_append(&line, number, 1);
        }
        packer_pack(&lines->packer, array_first(&line), array_count(&line), &packed);
        *(uint64_t *)map_get(&lines->counts, array_first(&packed), array_count(&packed)) +=
            stack->count;
    }
    free(by_function);
    array_free(&scratch);
    array_free(&line);
    array_free(&packed);
}

static void write_line(const struct lines *lines, const uint64_t *count, FILE *out)
{
    const char *const *names = array_first(&lines->names);
    const char *separator = "";
    for (struct unpacking at = {0}; packer_next(&lines->packer, map_key(count), &at);) {
        fputs(separator, out);
        fputs(names[at.number - 1], out);
        separator = ";";
    }
    fprintf(out, " %" PRIu64 "\n", *count);
}

bool export_folded(struct input *input, FILE *out, struct error *error)
{
    struct profile *profile =
        input_profile(input, (struct profile_request){PROFILE_SAMPLES, true}, error);
    if (!profile)
        return false;
    struct lines lines = {MAP_OF(uint32_t), ARRAY_OF(const char *), NEW_PACKER, MAP_OF(uint64_t)};
    add_stacks(&lines, profile);
    MAP_EACH (const uint64_t, count, &lines.counts)
        write_line(&lines, count, out);
    map_free(&lines.numbers);
    array_free(&lines.names);
    packer_free(&lines.packer);
    map_free(&lines.counts);
    return true;
}
