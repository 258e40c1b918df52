#include "tests/support/test.h"

#include <json_pointer.h>

static json_object *parsed_documents;

json_object *json_parse(const char *text)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *document = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    json_tokener_free(tokener);
    if (!document)
        FAIL("not JSON:\n%.2000s", text);
    if (!parsed_documents)
        parsed_documents = json_object_new_array();
    json_object_array_add(parsed_documents, document);
    return document;
}

json_object *json_output(struct outcome outcome)
{
    return json_parse(output_of(outcome));
}

json_object *json_at(json_object *object, const char *path)
{
    if (!object)
        FAIL("there is no object to hold \"%s\"", path);
    /* The last step is taken here, since a JSON pointer cannot tell null from missing. */
    const char *slash = strrchr(path, '/');
    const char *last = slash ? slash + 1 : path;
    json_object *parent = object;
    json_object *value = NULL;
    if (slash && json_pointer_getf(object, &parent, "/%.*s", (int)(slash - path), path) != 0)
        FAIL("\"%s\" is missing", path);
    if (json_object_is_type(parent, json_type_array)
            ? json_pointer_getf(parent, &value, "/%s", last)
            : !json_object_object_get_ex(parent, last, &value))
        FAIL("\"%s\" is missing", path);
    return value;
}

double json_number(json_object *object, const char *path)
{
    json_object *value = json_at(object, path);
    if (!json_object_is_type(value, json_type_double) && !json_object_is_type(value, json_type_int))
        FAIL("\"%s\" is %s, not a number", path, json_object_to_json_string(value));
    return json_object_get_double(value);
}

const char *json_text(json_object *object, const char *path)
{
    json_object *value = json_at(object, path);
    if (!json_object_is_type(value, json_type_string))
        FAIL("\"%s\" is %s, not a string", path, json_object_to_json_string(value));
    return json_object_get_string(value);
}

size_t json_length(json_object *object, const char *path)
{
    json_object *value = json_at(object, path);
    if (!json_object_is_type(value, json_type_array))
        FAIL("\"%s\" is not an array", path);
    return json_object_array_length(value);
}

bool json_has(json_object *object, const char *key)
{
    return json_object_object_get_ex(object, key, NULL);
}

json_object *json_item(json_object *object, const char *path, size_t index)
{
    if (index >= json_length(object, path))
        FAIL("\"%s\" has no item %zu", path, index);
    return json_object_array_get_idx(json_at(object, path), index);
}

double json_sum(json_object *object, const char *path, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < json_length(object, path); i++) {
        json_object *item = json_item(object, path, i);
        if (json_at(item, key))
            sum += json_number(item, key);
    }
    return sum;
}

json_object *json_find(json_object *object, const char *path, const char *key, const char *value)
{
    for (size_t i = 0; i < json_length(object, path); i++) {
        json_object *item = json_object_array_get_idx(json_at(object, path), i);
        json_object *field = json_at(item, key);
        if (field && strcmp(json_object_get_string(field), value) == 0)
            return item;
    }
    return NULL;
}
