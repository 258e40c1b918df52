#include "etl/symbols/source_file.h"

#include "base/paths.h"
#include "base/platform.h"
#include "etl/text/decoding.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>

enum {
    MAX_SOURCE_MB = 64,
    MOST_PATH_PARTS = 64, /* longer endings of a path are not tried */
};

static bool has_checksum(struct bytes bytes, const struct source_checksum *checksum)
{
    static char *(*const digests[])(const uint8_t *, size_t, char *) = {
        [CHECKSUM_MD5] = MD5Data, [CHECKSUM_SHA1] = SHA1Data, [CHECKSUM_SHA256] = SHA256Data};
    char found[SHA256_DIGEST_STRING_LENGTH];
    char wanted[SHA256_DIGEST_STRING_LENGTH];
    digests[checksum->kind](bytes.data, bytes.size, found);
    for (size_t i = 0; i < sizeof checksum->digest; i++)
        snprintf(&wanted[2 * i], sizeof "00", "%02x", checksum->digest[i]);
    return strncmp(found, wanted, strlen(found)) == 0;
}

/* Git changes line endings from one system to another, and that moves no line. */
static bool has_checksum_with_endings(struct bytes bytes, const struct source_checksum *checksum,
                                      const char *ending)
{
    UT_array changed = ARRAY_OF(uint8_t);
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] == '\n')
            array_append(&changed, ending, strlen(ending));
        else if (bytes.data[i] != '\r' || i + 1 == bytes.size || bytes.data[i + 1] != '\n')
            array_append(&changed, &bytes.data[i], 1);
    }
    bool is_same =
        array_count(&changed) > 0 &&
        has_checksum((struct bytes){array_first(&changed), array_count(&changed)}, checksum);
    array_free(&changed);
    return is_same;
}

static enum source_state check(struct bytes bytes, const struct source_checksum *checksum)
{
    if (checksum->kind == CHECKSUM_NONE)
        return SOURCE_UNCHECKED;
    bool is_same = has_checksum(bytes, checksum) ||
                   has_checksum_with_endings(bytes, checksum, "\r\n") ||
                   has_checksum_with_endings(bytes, checksum, "\n");
    return is_same ? SOURCE_SAME : SOURCE_DIFFERENT;
}

static void split_lines(const struct source *source, struct source_text *text)
{
    struct decoding *decoding = decoding_start(source, NULL);
    UT_array all = ARRAY_OF(char);
    struct bytes block;
    while (decoding_read(decoding, &block, &text->error) && block.size > 0)
        array_append(&all, block.data, block.size);
    array_push(&all);
    for (char *rest = array_first(&all); rest && *rest;) {
        const char *line = text_cut(&rest, '\n');
        *(char **)array_push(&text->lines) =
            text_format("%.*s", (int)(strlen(line) - text_ends_with(line, "\r")), line);
    }
    array_free(&all);
    decoding_free(decoding);
}

static bool read_text(struct source_text *text, uint64_t size,
                      const struct source_checksum *checksum)
{
    if (size > (uint64_t)MAX_SOURCE_MB << 20)
        return error_set(&text->error, ERROR_UNSUPPORTED, "it is larger than the limit of %d MB",
                         MAX_SOURCE_MB);
    struct source *source = source_from_path(text->path, &text->error);
    if (!source)
        return false;
    uint8_t *buffer = memory_alloc((size_t)size + 1, 1);
    struct bytes bytes;
    bool is_read = source_read(source, 0, buffer, (size_t)size, &bytes, &text->error);
    source_close(source);
    if (is_read) {
        text->state = check(bytes, checksum);
        source = source_from_memory(bytes);
        split_lines(source, text);
        source_close(source);
    }
    free(buffer);
    return is_read;
}

static struct source_text try_path(const char *folder, char *const *parts, size_t count,
                                   const struct source_checksum *checksum)
{
    struct source_text text = {SOURCE_MISSING, text_copy(folder), .lines = ARRAY_OF(char *)};
    for (size_t i = 0; text.path && i < count; i++) {
        char *deeper = path_in_any_case(text.path, parts[i]);
        free(text.path);
        text.path = deeper;
        if (deeper && platform_is_link(deeper)) {
            error_set(&text.error, ERROR_UNSUPPORTED,
                      "it is a link, which could lead out of the folder");
            text.state = SOURCE_UNREADABLE;
            return text;
        }
    }
    struct file_status status;
    if (text.path && platform_path_status(text.path, &status) && status.kind == FILE_REGULAR &&
        !read_text(&text, status.size, checksum))
        text.state = SOURCE_UNREADABLE;
    return text;
}

/* The plain names at the end of the path, after its ".." have been applied. They point into it. */
static UT_array split_path(char *path)
{
    UT_array parts = ARRAY_OF(char *);
    path_use_slashes(path);
    for (char *rest = path; rest;) {
        char *part = text_cut(&rest, '/');
        if (path_is_plain_name(part))
            array_append(&parts, &part, 1);
        else if (strcmp(part, "..") == 0)
            array_truncate(&parts, MAX(array_count(&parts), 1) - 1);
        else if (*part && strcmp(part, ".") != 0)
            array_truncate(&parts, 0);
    }
    return parts;
}

struct source_text source_text_find(const char *folder, const struct source_file *file)
{
    struct source_text best = {SOURCE_MISSING, .lines = ARRAY_OF(char *)};
    char *path = text_copy(file->path);
    UT_array parts = split_path(path);
    size_t all = array_count(&parts);
    for (size_t count = MIN(all, MOST_PATH_PARTS); count > 0 && best.state < SOURCE_UNCHECKED;
         count--) {
        struct source_text found =
            try_path(folder, array_at(&parts, all - count), count, &file->checksum);
        source_text_free(found.state > best.state ? &best : &found);
        if (found.state > best.state)
            best = found;
    }
    array_free(&parts);
    free(path);
    return best;
}

void source_text_free(struct source_text *text)
{
    free(text->path);
    texts_free(&text->lines);
}
