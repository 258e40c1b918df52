/* Selectors, apart from any trace. */
#include "analysis/model/selection.h"

#include "base/paths.h"
#include "base/pattern.h"

struct selector selector_copy(const struct selector *selector)
{
    struct selector copy = SELECT_ALL;
    texts_append(&copy.processes, array_first(&selector->processes),
                 array_count(&selector->processes));
    texts_append(&copy.threads, array_first(&selector->threads), array_count(&selector->threads));
    copy.has_children = selector->has_children;
    return copy;
}

void selector_assign(struct selector *selector, const struct selector *copied)
{
    selector_free(selector);
    *selector = selector_copy(copied);
}

void selector_free(struct selector *selector)
{
    texts_free(&selector->processes);
    texts_free(&selector->threads);
}

static bool are_same_patterns(const UT_array *a, const UT_array *b)
{
    bool are_same = array_count(a) == array_count(b);
    for (size_t i = 0; are_same && i < array_count(a); i++)
        are_same = pattern_equals(*(char **)array_at(a, i), *(char **)array_at(b, i));
    return are_same;
}

bool selector_equals(const struct selector *a, const struct selector *b)
{
    return are_same_patterns(&a->processes, &b->processes) &&
           are_same_patterns(&a->threads, &b->threads) && a->has_children == b->has_children;
}

/* A plain name can be tried against the other patterns, but a glob must be one of them. */
static bool covers_pattern(const struct selector *wide, const char *pattern)
{
    ARRAY_EACH_POINTER (const char, other, &wide->processes) {
        if (pattern_equals(other, pattern) ||
            (!path_has_wildcards(pattern) && process_matches(other, pattern, INT64_MAX)))
            return true;
    }
    return false;
}

bool selector_covers(const struct selector *wide, const struct selector *narrow)
{
    if (array_count(&wide->threads) > 0 && !are_same_patterns(&wide->threads, &narrow->threads))
        return false;
    if (array_count(&wide->processes) == 0)
        return true;
    ARRAY_EACH_POINTER (const char, pattern, &narrow->processes) {
        if (!covers_pattern(wide, pattern))
            return false;
    }
    return array_count(&narrow->processes) > 0 && (wide->has_children || !narrow->has_children);
}
