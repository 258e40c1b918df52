#include "etl/symbols/symbol_path.h"

#include "base/platform.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* What is left of `text` after a prefix in any letter case, or NULL. */
static char *after(char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Windows' `set` keeps the spaces and quotes that were typed. */
static char *trim(char *text)
{
    static const char padding[] = " \t\r\n\"";
    text += strspn(text, padding);
    for (char *end = text + strlen(text); end > text && strchr(padding, end[-1]);)
        *--end = '\0';
    return text;
}

static bool is_url(char *text)
{
    return after(text, "http://") || after(text, "https://");
}

const char *url_from_host(const char *url)
{
    /* Not the first slash, since a password may hold one that should have been escaped. */
    const char *at_sign = strrchr(url, '@');
    return at_sign ? at_sign + 1 : url + strcspn(url, "/") + strlen("//");
}

bool is_windows_path(const char *text)
{
    return (isalpha((unsigned char)text[0]) && text[1] == ':') || strncmp(text, "\\\\", 2) == 0;
}

/* No shell expands the tilde in "srv*~/symbols". NULL if the folder cannot be known. */
static char *expand_folder(const char *folder)
{
    char *caches = platform_variable(PLATFORM_CACHE_VARIABLE);
    char *home = platform_variable(PLATFORM_HOME_VARIABLE);
    char *expanded = NULL;
    if (folder[0] == '\0' && caches && (caches[0] == '/' || PLATFORM_IS_WINDOWS))
        expanded = text_format("%s/etlcmp/symbols", caches);
    else if (folder[0] != '\0' && (folder[0] != '~' || !strspn(folder + 1, PLATFORM_SEPARATORS)))
        expanded = text_copy(folder);
    else if (home)
        expanded = text_format("%s%s", home, folder[0] ? folder + 1 : "/.cache/etlcmp/symbols");
    free(caches);
    free(home);
    return expanded;
}

/* Returns the path's own copy of the location. */
static const char *add_place(struct symbol_path *path, enum place_kind kind, const char *location,
                             const char *cache)
{
    ARRAY_EACH (const struct symbol_place, place, &path->places) {
        if (place->kind == kind && strcmp(place->location, location) == 0)
            return place->location;
    }
    struct symbol_place *place = array_push(&path->places);
    *place = (struct symbol_place){kind, text_copy(location), text_copy(cache)};
    return place->location;
}

/* An empty name is the default cache. Sets `*cache` to the folder if it is a cache. */
static bool add_folder(struct symbol_path *path, enum place_kind kind, const char *name,
                       const char **cache, struct error *error)
{
    if (strstr(name, "://"))
        return error_set(error, ERROR_USAGE,
                         "a symbol server must be http:// or https://, and come last in its "
                         "element: srv*CACHE*URL");
    if (!PLATFORM_IS_WINDOWS && is_windows_path(name))
        return error_set(error, ERROR_USAGE, "%s is a Windows path; name a folder on this system",
                         name);
    char *folder = expand_folder(name);
    if (!folder)
        return error_set(error, ERROR_USAGE,
                         PLATFORM_HOME_VARIABLE
                         " is not set; name the symbol folder in full, as in srv*CACHE*URL");
    if (kind == PLACE_CACHE)
        *cache = add_place(path, kind, folder, folder);
    else
        add_place(path, kind, folder, *cache);
    free(folder);
    return true;
}

static bool add_server(struct symbol_path *path, char *url, const char *cache, struct error *error)
{
    if (!cache && !add_folder(path, PLACE_CACHE, "", &cache, error))
        return false;
    const char *host = url_from_host(url);
    for (char *end = url + strlen(url); end > host && end[-1] == '/';)
        *--end = '\0';
    add_place(path, PLACE_SERVER, url, cache);
    return true;
}

/* Parses "CACHE*CACHE*...*SOURCE": every store but the last is a cache. */
static bool add_stores(struct symbol_path *path, char *stores, const char *cache,
                       struct error *error)
{
    char *store = trim(text_cut(&stores, '*'));
    for (; stores; store = trim(text_cut(&stores, '*')))
        if (!add_folder(path, PLACE_CACHE, store, &cache, error))
            return false;
    if (is_url(store))
        return add_server(path, store, cache, error);
    return add_folder(path, store[0] != '\0' ? PLACE_FILES : PLACE_CACHE, store, &cache, error);
}

/* `*cache` is the folder of the latest cache* element, which serves the places after it. */
static bool add_element(struct symbol_path *path, char *element, const char **cache,
                        struct error *error)
{
    char *rest = after(element, "cache*");
    if (rest)
        return add_folder(path, PLACE_CACHE, trim(rest), cache, error);
    rest = after(element, "srv*");
    if (!rest)
        rest = after(element, "symsrv*symsrv.dll*");
    if (!rest && strchr(element, '*'))
        return error_set(error, ERROR_USAGE,
                         "an element with an asterisk must be srv*CACHE*URL or cache*FOLDER");
    return element[0] == '\0' || add_stores(path, rest ? rest : element, *cache, error);
}

static void keep_places(struct symbol_path *path, size_t count)
{
    for (size_t i = count; i < array_count(&path->places); i++) {
        struct symbol_place *place = array_at(&path->places, i);
        free(place->location);
        free(place->cache);
    }
    array_truncate(&path->places, count);
}

bool symbol_path_add(struct symbol_path *path, const char *text, struct error *error)
{
    char *copy = text_copy(text);
    const char *cache = NULL;
    bool is_added = true;
    for (char *rest = copy; rest && is_added;)
        is_added = add_element(path, trim(text_cut(&rest, ';')), &cache, error);
    free(copy);
    return is_added;
}

void symbol_path_add_inherited(struct symbol_path *path, struct diagnostics *diagnostics)
{
    char *text = platform_variable("_NT_SYMBOL_PATH");
    const char *cache = NULL;
    size_t number = 1;
    for (char *rest = text; rest; number++) {
        size_t count_before = array_count(&path->places);
        struct error error;
        if (add_element(path, trim(text_cut(&rest, ';')), &cache, &error))
            continue;
        keep_places(path, count_before);
        /* By its number, since its text can hold a password. */
        diagnostics_add(diagnostics, DIAGNOSTIC_SYMBOL_PATH,
                        "element %zu of _NT_SYMBOL_PATH is not used: %s", number, error.message);
    }
    free(text);
}

void symbol_path_free(struct symbol_path *path)
{
    keep_places(path, 0);
    array_free(&path->places);
}
