#include "base/platform_system.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

int64_t platform_read(int file, void *buffer, size_t size)
{
    return system_read(file, -1, buffer, size);
}

int64_t platform_read_at(int file, uint64_t offset, void *buffer, size_t size)
{
    return offset > INT64_MAX / 2 ? 0 : system_read(file, (int64_t)offset, buffer, size);
}

bool platform_write(int file, const void *bytes, size_t size)
{
    return system_write(file, -1, bytes, size);
}

bool platform_write_at(int file, uint64_t offset, const void *bytes, size_t size)
{
    return system_write(file, (int64_t)offset, bytes, size);
}

bool platform_exists(const char *path)
{
    return platform_path_status(path, &(struct file_status){0});
}

bool platform_is_folder(const char *path)
{
    struct file_status status;
    return platform_path_status(path, &status) && status.kind == FILE_FOLDER;
}

bool platform_is_same_file(const char *a, const char *b)
{
    struct file_status first;
    struct file_status second;
    return platform_path_status(a, &first) && platform_path_status(b, &second) &&
           file_id_equals(first.id, second.id);
}

bool platform_make_folders(const char *path)
{
    char *partial = text_format("%s/", path);
    bool made = true;
    for (char *slash = partial; (slash = strpbrk(slash + 1, PLATFORM_SEPARATORS));) {
        char separator = *slash;
        *slash = '\0';
        made = system_make_folder(partial) || errno == EEXIST;
        *slash = separator;
        /* A Windows path may start with a drive or a server, which cannot be made. */
        if (!made && !PLATFORM_IS_WINDOWS)
            break;
    }
    free(partial);
    return made;
}

bool platform_wants_colour(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return system_supports_ansi(stream) && !(no_color && *no_color) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}
