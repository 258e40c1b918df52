#include "etl/container/archive.h"

#include "base/platform.h"
#include "etl/container/diagsession.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <wchar.h>

enum {
    MAX_FILES = 100 * 1000
};

struct archive_iter {
    const struct source *source;
    struct unpack_limit *limit;
    struct archive *archive; /* one of these two is NULL */
    struct diagsession *session;
    int64_t offset;
    size_t file_count;
    bool has_failed;
    struct error error;

    char *name;
    bool is_encrypted;
    uint64_t unread_size; /* of the current file; skipping it can cost as much as unpacking it */
    bool read_failed;
    struct error read_error;
    size_t head_size; /* bytes that were peeked at, and that read_block() has yet to return */
    uint8_t head[SPOOL_BLOCK_SIZE];
    uint8_t input[64 * 1024];
};

bool archive_recognises(struct bytes head)
{
    return bytes_start_with(head, "PK\x03\x04") || bytes_start_with(head, "PK\x05\x06") ||
           bytes_start_with(head, "7z\xBC\xAF\x27\x1C");
}

bool archive_is_cab(struct bytes head)
{
    return bytes_start_with(head, "MSCF");
}

static la_ssize_t read_source(struct archive *archive, void *context, const void **block)
{
    struct archive_iter *iter = context;
    struct bytes read;
    struct error error;
    if (!source_read(iter->source, (uint64_t)iter->offset, iter->input, sizeof iter->input, &read,
                     &error)) {
        archive_set_error(archive, -1, "%s", error.message);
        return -1;
    }
    iter->offset += (int64_t)read.size;
    *block = read.data;
    return (la_ssize_t)read.size;
}

static la_int64_t seek_source(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct archive_iter *iter = context;
    int64_t origin = whence == SEEK_END   ? (int64_t)source_size(iter->source)
                     : whence == SEEK_CUR ? iter->offset
                                          : 0;
    int64_t target;
    if (__builtin_add_overflow(origin, offset, &target) || target < 0)
        return ARCHIVE_FATAL;
    return iter->offset = target;
}

static bool describe_error(const struct archive_iter *iter, struct error *error)
{
    /* libarchive reports some failed allocations as damage, so callers clear errno first. */
    if (errno == ENOMEM || archive_errno(iter->archive) == ENOMEM)
        memory_exhausted();
    const char *cause = archive_error_string(iter->archive);
    /* libarchive 3.6 crashes if it is asked this about a file in which it found no format. */
    bool has_format = iter->file_count > 0;
    if (iter->is_encrypted || (has_format && archive_read_has_encrypted_entries(iter->archive) > 0))
        return error_set(error, ERROR_UNSUPPORTED, "the archive is encrypted; unpack it first");
    return error_set(error, ERROR_MALFORMED, "cannot unpack the archive at offset %lld (%.*s)",
                     (long long)MIN((uint64_t)iter->offset, source_size(iter->source)),
                     cause ? (int)strcspn(cause, "\n") : 64, cause ? cause : "cut or damaged");
}

struct archive_iter *archive_iter_start(const struct source *archive, struct unpack_limit *limit)
{
    struct archive_iter *iter = memory_alloc(1, sizeof *iter);
    iter->source = archive;
    iter->limit = limit;
    struct bytes head;
    iter->has_failed = !source_read(archive, 0, iter->input, 8, &head, &iter->error);
    if (iter->has_failed)
        return iter;
    if (compound_recognises(head)) {
        iter->session = diagsession_open(archive, &iter->error);
        iter->has_failed = !iter->session;
        return iter;
    }
    iter->archive = memory_check(archive_read_new());
    archive_read_set_read_callback(iter->archive, read_source);
    archive_read_set_seek_callback(iter->archive, seek_source);
    if (archive_read_support_format_zip(iter->archive) != ARCHIVE_OK ||
        archive_read_support_format_7zip(iter->archive) != ARCHIVE_OK ||
        (archive_is_cab(head) && archive_read_support_format_cab(iter->archive) != ARCHIVE_OK) ||
        archive_read_set_callback_data(iter->archive, iter) != ARCHIVE_OK)
        memory_exhausted();
    errno = 0;
    if (archive_read_open1(iter->archive) != ARCHIVE_OK)
        iter->has_failed = !describe_error(iter, &iter->error);
    return iter;
}

void archive_iter_free(struct archive_iter *iter)
{
    if (!iter)
        return;
    archive_read_free(iter->archive);
    diagsession_close(iter->session);
    free(iter->name);
    free(iter);
}

static struct archive_entry *next_entry(struct archive_iter *iter)
{
    struct archive_entry *entry = NULL;
    errno = 0;
    int status = archive_read_next_header(iter->archive, &entry);
    if (status != ARCHIVE_EOF && ++iter->file_count > MAX_FILES) {
        iter->has_failed = !error_set(&iter->error, ERROR_UNSUPPORTED,
                                      "the archive has more than the limit of %d files", MAX_FILES);
        return NULL;
    }
    /* A warning is only about the name's encoding. */
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        return entry;
    if (status != ARCHIVE_EOF)
        iter->has_failed = !describe_error(iter, &iter->error);
    return NULL;
}

static char *entry_name(struct archive_entry *entry)
{
    /* On Windows the narrow name is in a code page, so use the wide one, which is UTF-16. */
    const wchar_t *wide = PLATFORM_IS_WINDOWS ? archive_entry_pathname_w(entry) : NULL;
    if (wide)
        return text_decode(
            (struct raw_text){(const uint8_t *)wide, 2 * (uint32_t)wcslen(wide), true});
    const char *name = archive_entry_pathname(entry);
    return text_decode(text_as_raw(name ? name : "(unnamed)"));
}

const char *archive_iter_next(struct archive_iter *iter)
{
    iter->read_failed = false;
    iter->head_size = 0;
    if (iter->session)
        return diagsession_next(iter->session);
    struct archive_entry *entry = NULL;
    while (!iter->has_failed && (entry = next_entry(iter))) {
        if (archive_entry_filetype(entry) == AE_IFREG)
            break;
    }
    /*
     * Reaching a file in a 7z archive decompresses those before it, so they count towards the
     * limit.
     */
    if (entry && archive_format(iter->archive) == ARCHIVE_FORMAT_7ZIP)
        iter->has_failed = !unpack_limit_use(iter->limit, iter->unread_size, &iter->error);
    if (!entry || iter->has_failed)
        return NULL;
    free(iter->name);
    iter->name = entry_name(entry);
    iter->is_encrypted = archive_entry_is_encrypted(entry);
    iter->unread_size = (uint64_t)archive_entry_size(entry);
    return iter->name;
}

const struct error *archive_iter_error(const struct archive_iter *iter)
{
    return iter->has_failed ? &iter->error : NULL;
}

/* Reads at most DIAGSESSION_PIECE_SIZE bytes. Returns the count, 0 at the end, or -1. */
static int64_t read_step(struct archive_iter *iter, uint8_t *out)
{
    enum {
        STEP = 16 * 1024 /* small, since a failed read loses all its output */
    };
    if (iter->session)
        return diagsession_read(iter->session, out, &iter->read_error);
    errno = 0;
    la_ssize_t count = archive_read_data(iter->archive, out, STEP);
    if (count < 0)
        describe_error(iter, &iter->read_error);
    return count;
}

static int64_t read_block(void *context, uint8_t *block, struct error *error)
{
    struct archive_iter *iter = context;
    size_t size = iter->head_size;
    iter->head_size = 0;
    if (size > 0) {
        memmove(block, iter->head, size);
        return (int64_t)size;
    }
    for (int64_t count = 1;
         !iter->read_failed && count > 0 && size + DIAGSESSION_PIECE_SIZE <= SPOOL_BLOCK_SIZE;) {
        count = read_step(iter, block + size);
        iter->read_failed = count < 0;
        size += (size_t)MAX(count, 0);
    }
    if (size > 0 || !iter->read_failed)
        return (int64_t)size;
    *error = iter->read_error;
    return -1;
}

bool archive_iter_peek(struct archive_iter *iter, struct bytes *head, struct error *error)
{
    int64_t size = read_block(iter, iter->head, error);
    iter->head_size = (size_t)MAX(size, 0);
    *head = (struct bytes){iter->head, iter->head_size};
    return size >= 0;
}

struct source *archive_iter_unpack(struct archive_iter *iter, struct diagnostics *diagnostics,
                                   struct error *error)
{
    iter->unread_size = 0;
    return spool(read_block, iter, iter->limit, diagnostics, error);
}
