#include "tests/support/test.h"

static bool starts_with_phrase(const char *text, const char *phrase)
{
    for (const char *at = phrase; *at; at++) {
        bool is_between_words = *at == ' ' && at > phrase && at[-1] != ' ' && at[1] && at[1] != ' ';
        if (*text == '\n' && is_between_words)
            text += 1 + strspn(text + 1, " ");
        else if (*text++ != *at)
            return false;
    }
    return true;
}

bool has_phrase(const char *text, const char *phrase)
{
    if (strstr(text, phrase))
        return true;
    for (const char *at = text; (at = strchr(at, *phrase)); at++) {
        if (starts_with_phrase(at, phrase))
            return true;
    }
    return false;
}
