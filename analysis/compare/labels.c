#include "analysis/compare/labels.h"

#include "base/text.h"

/* Where the key is, or would go. */
static size_t place_of(const UT_array *tags, const char *key)
{
    const struct tag *all = array_first(tags);
    size_t place;
    FIND_FIRST(place, array_count(tags), strcmp(all[place].key, key) >= 0);
    return place;
}

const char *tags_find(const UT_array *tags, const char *key)
{
    size_t place = place_of(tags, key);
    const struct tag *tag = place < array_count(tags) ? array_at(tags, place) : NULL;
    return tag && strcmp(tag->key, key) == 0 ? tag->value : NULL;
}

void tags_set(UT_array *tags, const char *key, const char *value)
{
    size_t place = place_of(tags, key);
    size_t later = array_count(tags) - place;
    bool is_new = !tags_find(tags, key);
    if (is_new)
        array_push(tags);
    struct tag *tag = array_at(tags, place);
    if (is_new) {
        memmove(tag + 1, tag, later * sizeof *tag);
        *tag = (struct tag){text_copy(key)};
    }
    free(tag->value);
    tag->value = text_copy(value);
}

void tags_set_all(UT_array *tags, const UT_array *more)
{
    ARRAY_EACH (const struct tag, tag, more)
        tags_set(tags, tag->key, tag->value);
}

bool tags_include(const UT_array *tags, const UT_array *wanted)
{
    ARRAY_EACH (const struct tag, tag, wanted) {
        const char *value = tags_find(tags, tag->key);
        if (!value || strcmp(value, tag->value) != 0)
            return false;
    }
    return true;
}

char *tags_describe(const UT_array *tags)
{
    char *text = NULL;
    ARRAY_EACH (const struct tag, tag, tags)
        text_append(&text, "%s%s=%s", text ? ", " : "", tag->key, tag->value);
    return text;
}

void tags_free(UT_array *tags)
{
    ARRAY_EACH (struct tag, tag, tags) {
        free(tag->key);
        free(tag->value);
    }
    array_free(tags);
}

struct run_labels run_labels_copy(const struct run_labels *labels)
{
    struct run_labels copy = {text_copy(labels->host), labels->start_filetime, NO_TAGS};
    tags_set_all(&copy.tags, &labels->tags);
    return copy;
}

void run_labels_free(struct run_labels *labels)
{
    free(labels->host);
    tags_free(&labels->tags);
    *labels = (struct run_labels){.tags = NO_TAGS};
}
