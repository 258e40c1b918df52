#include "analysis/stacks/listings.h"

static bool is_wanted(const struct hotspot *line, const struct function *only)
{
    if (!only || line->line == 0)
        return line->line != 0;
    size_t length = strlen(only->name);
    return strncmp(line->name, only->name, length) == 0 &&
           line->name[length] == (function_is_module(only) ? '!' : '\0');
}

static int compare_listings(const void *left, const void *right)
{
    const struct listing *a = left;
    const struct listing *b = right;
    if (a->function_weight != b->function_weight)
        return COMPARE(b->function_weight, a->function_weight);
    if (a->first_of_function != b->first_of_function)
        return COMPARE(a->first_of_function, b->first_of_function);
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->lines, b->lines);
}

/* A function's listings are still together. */
static void add_up_functions(UT_array *all)
{
    struct listing *end = array_end(all);
    for (struct listing *first = array_first(all), *next; first != end; first = next) {
        int64_t weight = 0;
        for (next = first; next != end && strcmp(next->lines->name, first->lines->name) == 0;
             next++)
            weight += next->weight;
        for (struct listing *one = first; one != next; one++) {
            one->first_of_function = first->lines;
            one->function_weight = weight;
        }
    }
}

struct listings listings_create(const struct hotspots *hotspots, const struct machine *machine,
                                const struct function *only)
{
    struct listings listings = {ARRAY_OF(struct listing), ARRAY_OF(struct hotspot)};
    EACH_PROCESS (process, machine) {
        ARRAY_EACH (const struct hotspot, line, hotspots_of(hotspots, process, HOTSPOT_LINE)) {
            if (is_wanted(line, only))
                array_append(&listings.lines, line, 1);
        }
    }
    hotspots_join(&listings.lines);
    struct listing *latest = NULL;
    ARRAY_EACH (const struct hotspot, line, &listings.lines) {
        if (!latest || latest->lines->file != line->file ||
            strcmp(latest->lines->name, line->name) != 0) {
            latest = array_push(&listings.all);
            latest->lines = line;
        }
        latest->count++;
        latest->weight += line->weight;
    }
    add_up_functions(&listings.all);
    if (!only || function_is_module(only))
        ARRAY_KEEP_IF(struct listing, listing, &listings.all, listing->function_weight > 0);
    array_sort(&listings.all, compare_listings);
    return listings;
}

void listings_free(struct listings *listings)
{
    array_free(&listings->lines);
    array_free(&listings->all);
}
