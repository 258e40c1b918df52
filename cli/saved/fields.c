#include "cli/saved/fields.h"

#include "etl/event.h"
#include "etl/text/decoding.h"

#include <math.h>

enum {
    MAX_SIZE_MB = 512,
    LONGEST_KEY = 31,           /* of those that have others inside them */
    MOST_MEMORY_PER_BYTE = 300, /* an empty object, with its hash table */
};

/* json-c 0.16 can crash when an allocation fails, so ours must be the one that does. */
static void check_room(size_t text_size)
{
    void *volatile room = memory_resize(NULL, text_size, MOST_MEMORY_PER_BYTE);
    free(room);
}

json_object *saved_parse(const struct source *source, struct error *error)
{
    if (source_size(source) > (uint64_t)MAX_SIZE_MB << 20) {
        error_set(error, ERROR_UNSUPPORTED, "the summary is past the limit of %d MB", MAX_SIZE_MB);
        return NULL;
    }
    struct decoding *decoding = decoding_start(source, NULL);
    json_tokener *parser = memory_check(json_tokener_new());
    json_object *root = NULL;
    struct bytes block;
    bool is_sound;
    while ((is_sound = decoding_read(decoding, &block, error)) && block.size > 0) {
        size_t used = 0;
        if (!root) {
            check_room(block.size);
            root = json_tokener_parse_ex(parser, (const char *)block.data, (int)block.size);
            used = root ? json_tokener_get_parse_end(parser) : block.size;
        }
        while (used < block.size && block.data[used] <= ' ')
            used++;
        if (used < block.size || json_tokener_get_error(parser) > json_tokener_continue)
            break;
    }
    if (is_sound && (!root || block.size > 0))
        is_sound = error_set(error, ERROR_MALFORMED, "not a sound saved summary: %s",
                             root         ? "more follows its end"
                             : block.size ? json_tokener_error_desc(json_tokener_get_error(parser))
                                          : "it is cut short");
    json_tokener_free(parser);
    decoding_free(decoding);
    if (!is_sound)
        json_object_put(root);
    return is_sound ? root : NULL;
}

static void find_fault(struct saved_reader *reader, const char *key)
{
    const char *dot = strrchr(key, '.');
    if (!reader->faulty_key)
        reader->faulty_key = dot ? dot + 1 : key;
}

static json_object *find_value(json_object *object, const char *key)
{
    for (const char *dot; object && (dot = strchr(key, '.')); key = dot + 1) {
        char outer[LONGEST_KEY + 1] = "";
        memcpy(outer, key, MIN((size_t)(dot - key), LONGEST_KEY));
        object = json_object_object_get(object, outer);
    }
    return json_object_object_get(object, key);
}

bool saved_has(json_object *object, const char *key)
{
    return find_value(object, key) != NULL;
}

json_object *saved_member(struct saved_reader *reader, json_object *object, const char *key,
                          json_type type)
{
    json_object *value = find_value(object, key);
    if (!value || json_object_is_type(value, type) ||
        (type == json_type_double && json_object_is_type(value, json_type_int)))
        return value;
    find_fault(reader, key);
    return NULL;
}

const char *saved_text(struct saved_reader *reader, json_object *object, const char *key)
{
    return json_object_get_string(saved_member(reader, object, key, json_type_string));
}

bool saved_flag(struct saved_reader *reader, json_object *object, const char *key)
{
    return json_object_get_boolean(saved_member(reader, object, key, json_type_boolean));
}

double saved_number(struct saved_reader *reader, json_object *object, const char *key, double least,
                    double most)
{
    double value = json_object_get_double(saved_member(reader, object, key, json_type_double));
    if (value >= least && value <= most)
        return value;
    find_fault(reader, key);
    return 0;
}

uint64_t saved_count(struct saved_reader *reader, json_object *object, const char *key)
{
    return (uint64_t)saved_number(reader, object, key, 0, 1e18);
}

uint32_t saved_id(struct saved_reader *reader, json_object *object, const char *key)
{
    double id = saved_number(reader, object, key, -1, UINT32_MAX);
    return id < 0 || !saved_has(object, key) ? ID_UNKNOWN : (uint32_t)id;
}

int64_t saved_time_change(struct saved_reader *reader, json_object *object, const char *key)
{
    double time = saved_number(reader, object, key, -1e12, 1e12) * (double)MILLISECOND;
    reader->total += fabs(time);
    if (reader->total < 4e18)
        return llround(time);
    find_fault(reader, key);
    return 0;
}

int64_t saved_time(struct saved_reader *reader, json_object *object, const char *key)
{
    int64_t time = saved_time_change(reader, object, key);
    if (time < 0)
        find_fault(reader, key);
    return MAX(time, 0);
}
