#include "analysis/stacks/function_search.h"

#include "base/pattern.h"

enum {
    LISTED_NAMES = 5
};

struct candidate {
    const struct function *function;
    int64_t amount; /* of the stacks that hold it */
    const struct stack *latest;
};

/* How well the pattern fits: from 0 for not at all, to 4 for the whole name letter for letter. */
static int fit_of(const struct function *function, const char *pattern, const char *anywhere)
{
    const char *without_module = function->name + strlen(function->module) + 1;
    if (strcmp(pattern, function->name) == 0)
        return 4;
    if (pattern_equals(pattern, function->name) || pattern_equals(pattern, without_module))
        return 3;
    if (pattern_matches(pattern, function->name) || pattern_matches(pattern, without_module))
        return 2;
    return pattern_matches(anywhere, function->name);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount)
                                  : strcmp(a->function->name, b->function->name);
}

/* The caller frees it. */
static char *list_largest(const struct profile *profile, const struct map *candidates)
{
    const struct function *frames[PROFILE_MAX_DEPTH];
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        for (size_t i = 0, depth = stack_frames(stack, frames); i < depth; i++) {
            struct candidate *candidate = map_find(candidates, &frames[i], sizeof(void *));
            if (candidate && candidate->latest != stack)
                *candidate =
                    (struct candidate){frames[i], candidate->amount + stack->amount, stack};
        }
    }
    UT_array sorted = ARRAY_OF(struct candidate);
    MAP_EACH (const struct candidate, candidate, candidates)
        array_append(&sorted, candidate, 1);
    array_sort(&sorted, compare_candidates);
    array_truncate(&sorted, LISTED_NAMES);
    char *names = NULL;
    ARRAY_EACH (const struct candidate, candidate, &sorted)
        text_append(&names, "%s\"%.160s\"", names ? ", " : "", candidate->function->name);
    array_free(&sorted);
    return names;
}

const struct function *profile_find_function(const struct profile *profile, const char *pattern,
                                             struct error *error)
{
    char *anywhere = text_format("*%s*", pattern);
    struct map candidates = MAP_OF(struct candidate);
    const struct function *found = NULL;
    int best = 1;
    MAP_EACH (const struct function, function, &profile->functions) {
        int fit = fit_of(function, pattern, anywhere);
        if (fit > best)
            map_free(&candidates);
        best = MAX(best, fit);
        if (fit == best) {
            struct candidate *candidate = map_get(&candidates, &function, sizeof(void *));
            found = candidate->function = function;
        }
    }
    size_t count = map_count(&candidates);
    if (count == 0) {
        error_set(error, ERROR_UNFIT, "no function matches \"%s\"; %s function lists them", pattern,
                  setting_name(SETTING_ROW_KIND));
    } else if (count > 1) {
        char *names = list_largest(profile, &candidates);
        error_set(error, ERROR_USAGE, "\"%s\" matches %zu functions, of which the largest are %s",
                  pattern, count, names);
        free(names);
    }
    map_free(&candidates);
    free(anywhere);
    return count == 1 ? found : NULL;
}
