#include "etl/container/archive.h"

#include "base/platform.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <wchar.h>

enum {
    MAX_FILES = 100 * 1000
};

struct walk {
    const struct source *source;
    struct allowance *allowance;
    struct archive *archive;
    int64_t offset;
    size_t file_count;
    bool has_fault;
    struct error fault;

    char *name;
    bool is_encrypted;
    uint64_t unread_size; /* skipping a file can take as long as unpacking it */
    bool is_broken;
    struct error break_cause;
    size_t head_size; /* 0 once the head has been passed on */
    uint8_t head[SPOOL_BLOCK_SIZE];
    uint8_t input[64 * 1024];
};

bool walk_recognises(struct bytes head)
{
    return bytes_start_with(head, "PK\x03\x04") || bytes_start_with(head, "PK\x05\x06") ||
           bytes_start_with(head, "7z\xBC\xAF\x27\x1C");
}

static la_ssize_t read_source(struct archive *archive, void *context, const void **block)
{
    struct walk *walk = context;
    struct bytes read;
    struct error error;
    if (!source_read(walk->source, (uint64_t)walk->offset, walk->input, sizeof walk->input, &read,
                     &error)) {
        archive_set_error(archive, -1, "%s", error.message);
        return -1;
    }
    walk->offset += (int64_t)read.size;
    *block = read.data;
    return (la_ssize_t)read.size;
}

static la_int64_t seek_source(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct walk *walk = context;
    int64_t origin = whence == SEEK_END   ? (int64_t)source_size(walk->source)
                     : whence == SEEK_CUR ? walk->offset
                                          : 0;
    int64_t target;
    if (__builtin_add_overflow(origin, offset, &target) || target < 0)
        return ARCHIVE_FATAL;
    return walk->offset = target;
}

static bool describe_fault(const struct walk *walk, struct error *error)
{
    /* libarchive reports some failed allocations as damage, so callers clear errno first. */
    if (errno == ENOMEM || archive_errno(walk->archive) == ENOMEM)
        memory_exhausted();
    const char *cause = archive_error_string(walk->archive);
    if (walk->is_encrypted || archive_read_has_encrypted_entries(walk->archive) > 0)
        return error_set(error, ERROR_UNSUPPORTED, "the archive is encrypted; unpack it first");
    return error_set(error, ERROR_MALFORMED, "cannot unpack the archive at offset %lld (%.*s)",
                     (long long)MIN((uint64_t)walk->offset, source_size(walk->source)),
                     cause ? (int)strcspn(cause, "\n") : 64, cause ? cause : "cut or damaged");
}

struct walk *walk_start(const struct source *archive, struct allowance *allowance)
{
    struct walk *walk = memory_alloc(1, sizeof *walk);
    walk->source = archive;
    walk->allowance = allowance;
    walk->archive = memory_check(archive_read_new());
    archive_read_set_read_callback(walk->archive, read_source);
    archive_read_set_seek_callback(walk->archive, seek_source);
    if (archive_read_support_format_zip(walk->archive) != ARCHIVE_OK ||
        archive_read_support_format_7zip(walk->archive) != ARCHIVE_OK ||
        archive_read_set_callback_data(walk->archive, walk) != ARCHIVE_OK)
        memory_exhausted();
    errno = 0;
    if (archive_read_open1(walk->archive) != ARCHIVE_OK)
        walk->has_fault = !describe_fault(walk, &walk->fault);
    return walk;
}

void walk_free(struct walk *walk)
{
    if (!walk)
        return;
    archive_read_free(walk->archive);
    free(walk->name);
    free(walk);
}

static struct archive_entry *next_entry(struct walk *walk)
{
    struct archive_entry *entry = NULL;
    errno = 0;
    int status = archive_read_next_header(walk->archive, &entry);
    if (status != ARCHIVE_EOF && ++walk->file_count > MAX_FILES) {
        walk->has_fault = !error_set(&walk->fault, ERROR_UNSUPPORTED,
                                     "the archive has more than the limit of %d files", MAX_FILES);
        return NULL;
    }
    /* A warning is only about the name's encoding. */
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        return entry;
    if (status != ARCHIVE_EOF)
        walk->has_fault = !describe_fault(walk, &walk->fault);
    return NULL;
}

static char *entry_name(struct archive_entry *entry)
{
    /* There, the narrow name is in a code page and the wide one is UTF-16. */
    const wchar_t *wide = PLATFORM_IS_WINDOWS ? archive_entry_pathname_w(entry) : NULL;
    if (wide)
        return text_decode(
            (struct raw_text){(const uint8_t *)wide, 2 * (uint32_t)wcslen(wide), true});
    const char *name = archive_entry_pathname(entry);
    return text_decode(text_as_raw(name ? name : "(unnamed)"));
}

const char *walk_next(struct walk *walk)
{
    struct archive_entry *entry = NULL;
    while (!walk->has_fault && (entry = next_entry(walk))) {
        if (archive_entry_filetype(entry) == AE_IFREG)
            break;
    }
    /* In a 7z archive, the way to a file leads through those before it. */
    if (entry && archive_format(walk->archive) == ARCHIVE_FORMAT_7ZIP)
        walk->has_fault = !allowance_spend(walk->allowance, walk->unread_size, &walk->fault);
    if (!entry || walk->has_fault)
        return NULL;
    free(walk->name);
    walk->name = entry_name(entry);
    walk->is_encrypted = archive_entry_is_encrypted(entry);
    walk->unread_size = (uint64_t)archive_entry_size(entry);
    walk->is_broken = false;
    walk->head_size = 0;
    return walk->name;
}

const struct error *walk_fault(const struct walk *walk)
{
    return walk->has_fault ? &walk->fault : NULL;
}

static int64_t read_block(void *context, uint8_t *block, struct error *error)
{
    enum {
        STEP = 16 * 1024 /* a read that fails loses all that it had unpacked */
    };
    struct walk *walk = context;
    size_t size = walk->head_size;
    walk->head_size = 0;
    if (size > 0) {
        memmove(block, walk->head, size);
        return (int64_t)size;
    }
    for (la_ssize_t count = 1; !walk->is_broken && count > 0 && size + STEP <= SPOOL_BLOCK_SIZE;) {
        errno = 0;
        count = archive_read_data(walk->archive, block + size, STEP);
        walk->is_broken = count < 0 && !describe_fault(walk, &walk->break_cause);
        size += (size_t)MAX(count, 0);
    }
    if (size > 0 || !walk->is_broken)
        return (int64_t)size;
    *error = walk->break_cause;
    return -1;
}

bool walk_peek(struct walk *walk, struct bytes *head, struct error *error)
{
    int64_t size = read_block(walk, walk->head, error);
    walk->head_size = (size_t)MAX(size, 0);
    *head = (struct bytes){walk->head, walk->head_size};
    return size >= 0;
}

struct source *walk_unpack(struct walk *walk, struct diagnostics *diagnostics, struct error *error)
{
    walk->unread_size = 0;
    return spool(read_block, walk, walk->allowance, diagnostics, error);
}
