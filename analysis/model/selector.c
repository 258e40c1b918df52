/* Selectors, apart from any trace. */
#include "analysis/model/selection.h"

#include "base/paths.h"
#include "base/pattern.h"

void selector_assign(struct selector *selector, const struct selector *copied)
{
    selector_free(selector);
    *selector = SELECT_ALL;
    texts_append(&selector->processes, array_first(&copied->processes),
                 array_count(&copied->processes));
    texts_append(&selector->threads, array_first(&copied->threads), array_count(&copied->threads));
    selector->has_children = copied->has_children;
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
bool selector_covers_process(const struct selector *wide, const char *pattern)
{
    int64_t pid = process_matches(pattern, "Idle", 0) ? 0 : INT64_MAX; /* globs leave out Idle */
    ARRAY_EACH_POINTER (const char, other, &wide->processes) {
        if (pattern_equals(other, pattern) ||
            (!path_has_wildcards(pattern) && process_matches(other, pattern, pid)))
            return true;
    }
    return array_count(&wide->processes) == 0;
}

bool selector_covers(const struct selector *wide, const struct selector *narrow)
{
    if (array_count(&wide->threads) > 0 && !are_same_patterns(&wide->threads, &narrow->threads))
        return false;
    ARRAY_EACH_POINTER (const char, pattern, &narrow->processes) {
        if (!selector_covers_process(wide, pattern))
            return false;
    }
    return array_count(&wide->processes) == 0 ||
           (array_count(&narrow->processes) > 0 && wide->has_children >= narrow->has_children);
}
