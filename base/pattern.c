#include "base/pattern.h"

#include "base/macros.h"
#include "base/memory.h"
#include "base/unicode.h"

#include <string.h>

char *pattern_fold(const char *text)
{
    char *folded = memory_alloc(strlen(text) + 1, UNICODE_MAX_BYTES);
    size_t length = 0;
    size_t trimmed_length = 0;
    while (*text) {
        uint32_t character = unicode_lower(unicode_next(&text));
        bool is_space =
            character == ' ' || (character >= '\t' && character <= '\r') || character == 0xA0;
        if (is_space && length == 0)
            continue;
        length += unicode_encode(character, folded + length);
        if (!is_space)
            trimmed_length = length;
    }
    folded[trimmed_length] = '\0';
    return memory_resize(folded, trimmed_length + 1, 1);
}

/* Consumes one literal, "?" or [set] from the glob, and returns whether `character` matches it. */
static bool match_one(const char **glob, uint32_t character)
{
    uint32_t wanted = unicode_next(glob);
    const char *end = wanted == '[' && **glob ? strchr(*glob + 1, ']') : NULL;
    if (!end)
        return wanted == '?' || wanted == character;
    bool is_negated = **glob == '!';
    bool is_in_set = false;
    for (*glob += is_negated; *glob < end;) {
        uint32_t first = unicode_next(glob);
        uint32_t last = first;
        if (**glob == '-' && *glob + 1 < end) {
            ++*glob;
            last = unicode_next(glob);
        }
        is_in_set = is_in_set || (first <= character && character <= last);
    }
    *glob = end + 1;
    return is_in_set != is_negated;
}

/* Windows has no fnmatch(). On a mismatch it is enough to backtrack to the latest star. */
static bool glob_matches(const char *glob, const char *name)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*name) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = name;
        } else if (!*glob || !match_one(&glob, unicode_next(&name))) {
            if (!after_star)
                return false;
            unicode_next(&retry);
            glob = after_star;
            name = retry;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

static bool compare_folded(const char *a, const char *b, bool is_glob)
{
    char *folded_a = pattern_fold(a);
    char *folded_b = pattern_fold(b);
    bool matches = is_glob ? glob_matches(folded_a, folded_b) : strcmp(folded_a, folded_b) == 0;
    free(folded_a);
    free(folded_b);
    return matches;
}

bool pattern_equals(const char *typed, const char *name)
{
    return compare_folded(typed, name, false);
}

bool pattern_matches(const char *glob, const char *name)
{
    return compare_folded(glob, name, true);
}

size_t pattern_distance(const char *a, const char *b)
{
    enum {
        MAX_LENGTH = 64
    };
    size_t b_length = strnlen(b, MAX_LENGTH);
    size_t row[MAX_LENGTH + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < MAX_LENGTH && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t changed = diagonal + (a[i] != b[j - 1]);
            size_t added = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(changed, added);
        }
    }
    return row[b_length];
}
