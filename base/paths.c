#include "base/paths.h"

#include "base/pattern.h"
#include "base/platform.h"
#include "base/text.h"

static char *find_entry(const char *folder, const char *name)
{
    struct file_status status;
    char *path = text_format("%s/%s", folder, name);
    if (platform_path_status(path, &status))
        return path;
    free(path);
    path = NULL;
    UT_array names = ARRAY_OF(char *);
    platform_list_folder(folder, &names);
    ARRAY_EACH (char *, entry, &names) {
        if (!path && pattern_equals(name, *entry))
            path = text_format("%s/%s", folder, *entry);
    }
    texts_free(&names);
    return path;
}

char *path_in_any_case(const char *folder, const char *relative)
{
    char *path = text_copy(folder);
    while (path && *relative) {
        size_t length = strcspn(relative, "/");
        char *name = text_format("%.*s", (int)length, relative);
        char *deeper = find_entry(path, name);
        free(name);
        free(path);
        path = deeper;
        relative += length + (relative[length] == '/');
    }
    return path;
}

bool path_is_plain_name(const char *name)
{
    for (const char *at = name; *at != '\0'; at++) {
        if ((unsigned char)*at < ' ' || strchr(":/\\", *at))
            return false;
    }
    return name[strspn(name, ". ")] != '\0';
}

void path_use_slashes(char *path)
{
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
}

bool path_has_wildcards(const char *path)
{
    return strpbrk(path, "*?[") != NULL;
}

/*
 * Appends `start` + name + `end` for each name in the folder `start` that matches `part`. `start`
 * is empty or ends in a slash. `end` is a slash, or empty for the path's last part.
 */
static void expand_part(const char *start, const char *part, const char *end, UT_array *paths)
{
    UT_array names = ARRAY_OF(char *);
    if (path_has_wildcards(part))
        platform_list_folder(*start ? start : ".", &names);
    else
        *(char **)array_push(paths) = text_format("%s%s%s", start, part, end);
    texts_sort(&names);
    ARRAY_EACH (char *, name, &names) {
        if ((**name != '.' || *part == '.') && pattern_matches(part, *name))
            *(char **)array_push(paths) = text_format("%s%s%s", start, *name, end);
    }
    texts_free(&names);
}

void path_expand(const char *glob, UT_array *paths)
{
    char *copy = text_copy(glob);
    if (PLATFORM_IS_WINDOWS)
        path_use_slashes(copy);
    UT_array starts = ARRAY_OF(char *);
    *(char **)array_push(&starts) = text_copy("");
    for (char *rest = copy; rest;) {
        const char *part = text_cut(&rest, '/');
        UT_array longer = ARRAY_OF(char *);
        ARRAY_EACH (char *, start, &starts)
            expand_part(*start, part, rest ? "/" : "", &longer);
        texts_free(&starts);
        starts = longer;
    }
    ARRAY_EACH (char *, path, &starts) {
        if (platform_exists(*path))
            *(char **)array_push(paths) = text_copy(*path);
    }
    texts_free(&starts);
    free(copy);
}
