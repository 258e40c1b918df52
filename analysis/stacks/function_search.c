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

/* How well a pattern fits a name. */
enum fit {
    FIT_NONE,
    FIT_PART,
    FIT_GLOB,
    FIT_MODULE_WITHOUT_EXTENSION,
    FIT_MODULE,
    FIT_ANY_CASE,
    FIT_EXACT,
};

static enum fit fit_of_module(const char *module, const char *pattern)
{
    const char *dot = strrchr(module, '.');
    char *stem = text_format("%.*s", (int)(dot ? (size_t)(dot - module) : strlen(module)), module);
    enum fit fit = pattern_equals(pattern, stem) ? FIT_MODULE_WITHOUT_EXTENSION : FIT_NONE;
    free(stem);
    return pattern_equals(pattern, module) ? FIT_MODULE : fit;
}

static enum fit fit_of(const struct function *function, const char *pattern, const char *anywhere)
{
    if (function_is_module(function))
        return fit_of_module(function->name, pattern);
    if (strcmp(pattern, function->name) == 0)
        return FIT_EXACT;
    const char *without_module = function->name + strlen(function->module) + 1;
    if (pattern_equals(pattern, function->name) || pattern_equals(pattern, without_module))
        return FIT_ANY_CASE;
    if (pattern_matches(pattern, function->name) || pattern_matches(pattern, without_module))
        return FIT_GLOB;
    return pattern_matches(anywhere, function->name) ? FIT_PART : FIT_NONE;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount)
                                  : strcmp(a->function->name, b->function->name);
}

static void add_to_candidate(const struct map *candidates, const struct function *function,
                             const struct stack *stack)
{
    struct candidate *candidate = map_find(candidates, &function, sizeof(void *));
    if (candidate && candidate->latest != stack)
        *candidate = (struct candidate){function, candidate->amount + stack->amount, stack};
}

/* The caller frees it. */
static char *list_largest(const struct profile *profile, const struct map *candidates)
{
    UT_array frames = ARRAY_OF(const struct frame *);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        stack_frames(stack, &frames);
        ARRAY_EACH_POINTER (const struct frame, frame, &frames) {
            add_to_candidate(candidates, frame->function, stack);
            add_to_candidate(candidates, frame->function->whole_module, stack);
        }
    }
    array_free(&frames);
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

static bool may_be_inlined(const struct profile *profile)
{
    MAP_EACH (const struct binary, binary, &profile->sites.binaries) {
        if (binary->has_symbols)
            return !profile->detail.has_inlines;
    }
    return false;
}

const struct function *profile_find_function(const struct profile *profile, const char *pattern,
                                             struct error *error)
{
    char *anywhere = text_format("*%s*", pattern);
    struct map candidates = MAP_OF(struct candidate);
    const struct function *found = NULL;
    const struct map *lists[] = {&profile->frames.functions, &profile->frames.modules};
    enum fit best = FIT_PART;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        MAP_EACH (const struct function, function, lists[i]) {
            enum fit fit = fit_of(function, pattern, anywhere);
            if (fit > best)
                map_free(&candidates);
            best = MAX(best, fit);
            if (fit == best) {
                struct candidate *candidate = map_get(&candidates, &function, sizeof(void *));
                found = candidate->function = function;
            }
        }
    }
    size_t count = map_count(&candidates);
    if (count == 0) {
        error_set(error, ERROR_UNFIT,
                  "no function or module matches \"%s\"; %s function lists them%s%s", pattern,
                  setting_name(SETTING_ROW_KIND),
                  may_be_inlined(profile) ? ", and an inlined one needs " : "",
                  may_be_inlined(profile) ? setting_name(SETTING_INLINES) : "");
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
