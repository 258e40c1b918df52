#include "etl/text/table_levels.h"

#include "etl/text/numbers.h"

#include <inttypes.h>

enum {
    MAX_ROWS = 1000 * 1000
};

#define HAS(key) (UINT32_C(1) << (key))

static struct level_row *find(const struct levels *levels, const char *identity)
{
    return map_find_text(&levels->rows, identity);
}

static bool note_key_set(struct levels *levels, uint32_t key_set)
{
    for (size_t i = 0; i < levels->key_set_count; i++) {
        if (levels->key_sets[i] == key_set)
            return true;
    }
    if (levels->key_set_count == COUNT_OF(levels->key_sets))
        return false;
    levels->key_sets[levels->key_set_count++] = key_set;
    return true;
}

bool levels_add(struct levels *levels, char *const keys[TABLE_KEYS], uint64_t line, uint64_t count,
                int64_t time, struct error *error)
{
    UT_array text = ARRAY_OF(char);
    uint32_t key_set = 0;
    for (size_t key = 0; key < TABLE_KEYS; key++) {
        array_append(&text, keys[key], keys[key] ? strlen(keys[key]) : 0);
        array_append(&text, "\n", 1);
        key_set |= keys[key] ? HAS(key) : 0;
    }
    array_push(&text);
    const char *identity = array_first(&text);
    struct level_row *row = find(levels, identity);
    if (!row && map_count(&levels->rows) < MAX_ROWS && note_key_set(levels, key_set)) {
        row = map_get_text(&levels->rows, identity);
        *row = (struct level_row){key_set, .line = line};
    }
    array_free(&text);
    if (!row)
        return error_set(error, ERROR_UNSUPPORTED,
                         "the table is past the limit of %d different rows, or of 64 kinds of row",
                         MAX_ROWS);
    if (keys[KEY_STACK] && strlen(keys[KEY_STACK]) < MAX_PARENT_STACK)
        levels->has_stack_of_length[strlen(keys[KEY_STACK])] = true;
    row->count += count;
    row->time += time;
    return true;
}

static struct slice key_of(const struct level_row *row, size_t key)
{
    char *start = (char *)map_key(row);
    while (key-- > 0)
        start = strchr(start, '\n') + 1;
    return (struct slice){start, strchr(start, '\n')};
}

static struct level_row *find_ancestor(const struct levels *levels, const struct level_row *row,
                                       uint32_t key_set)
{
    char *identity = memory_alloc(map_key_size(row) + 1, 1);
    char *out = identity;
    size_t key = 0;
    for (const char *in = map_key(row); *in; key += *in++ == '\n') {
        if (*in == '\n' || key_set & HAS(key))
            *out++ = *in;
    }
    struct level_row *ancestor = find(levels, identity);
    free(identity);
    return ancestor;
}

/*
 * Whether some row has the same keys but a prefix of this stack: "[Root]/a" is the parent of
 * "[Root]/a/b".
 */
static bool has_shorter_stack(const struct levels *levels, const struct level_row *row)
{
    const char *keys = map_key(row);
    struct slice stack = key_of(row, KEY_STACK);
    bool is_found = false;
    for (const char *at = stack.start;
         at < stack.end && !is_found && at - stack.start < MAX_PARENT_STACK; at++) {
        if (*at != '/' || !levels->has_stack_of_length[at - stack.start])
            continue;
        char *identity = text_format("%.*s%s", (int)(at - keys), keys, stack.end);
        is_found = find(levels, identity);
        free(identity);
    }
    return is_found;
}

/*
 * Adds the keys of each of the row's ancestors to `*inherited`. Fails if an ancestor's time is less
 * than the sum of its children's.
 */
static bool visit_ancestors(const struct levels *levels, const struct level_row *row,
                            uint32_t *inherited, struct error *error)
{
    for (size_t i = 0; i < levels->key_set_count; i++) {
        uint32_t key_set = levels->key_sets[i];
        struct level_row *ancestor = key_set != row->key_set && (key_set & row->key_set) == key_set
                                         ? find_ancestor(levels, row, key_set)
                                         : NULL;
        if (!ancestor)
            continue;
        *inherited |= key_set;
        if (!ancestor->child_key_set)
            ancestor->child_key_set = row->key_set;
        /* Each cell may have been rounded up. */
        if (ancestor->child_key_set == row->key_set)
            ancestor->child_time += (double)MAX(row->time - 5 * MICROSECOND, 0);
        if (ancestor->child_time > 1.02 * (double)ancestor->time + (double)MILLISECOND)
            return error_set(
                error, ERROR_MALFORMED,
                "line %" PRIu64 " looks like the total of others, such as line %" PRIu64
                ", but is smaller; export the table grouped by process and thread only",
                ancestor->line, row->line);
    }
    return true;
}

static char *text_of(struct slice slice)
{
    slice = slice_unquoted(slice);
    return slice_length(slice) > 0 ? text_decode(slice_text(slice)) : NULL;
}

static struct total total_of(const struct level_row *row, uint32_t inherited)
{
    struct total total = {.pid = ID_UNKNOWN, .count = row->count, .time = row->time};
    struct slice name = key_of(row, KEY_PROCESS);
    struct slice module = key_of(row, KEY_MODULE);
    struct slice function = key_of(row, KEY_FUNCTION);
    if (row->key_set & HAS(KEY_SYMBOL)) {
        function = key_of(row, KEY_SYMBOL);
        module = slice_cut(&function, '!');
    }
    parse_process(name, &name, &total.pid);
    /* WPA can put a service or a package after the name. */
    char *tag = memchr(name.start, '<', slice_length(name));
    if (tag && tag > name.start && tag[-1] == ' ' && name.end[-1] == '>')
        name.end = tag;
    total.name = slice_length(slice_unquoted(name)) > 0 ? text_of(name) : text_copy("Unknown");
    total.thread_name = text_of(key_of(row, KEY_THREAD_NAME));
    total.module = text_of(module);
    total.function = text_of(function);
    total.counts_for_process = !inherited;
    total.counts_for_thread =
        parse_id(key_of(row, KEY_THREAD), &total.tid) && !(inherited & HAS(KEY_THREAD));
    total.counts_for_module = total.module && !(inherited & (HAS(KEY_MODULE) | HAS(KEY_SYMBOL)));
    total.counts_for_function =
        total.function && !(inherited & (HAS(KEY_FUNCTION) | HAS(KEY_SYMBOL)));
    return total;
}

bool levels_list(struct levels *levels, UT_array *totals, struct error *error)
{
    MAP_EACH (const struct level_row, row, &levels->rows) {
        uint32_t inherited = has_shorter_stack(levels, row) ? row->key_set : 0;
        if (!visit_ancestors(levels, row, &inherited, error))
            return false;
        *(struct total *)array_push(totals) = total_of(row, inherited);
    }
    return true;
}
