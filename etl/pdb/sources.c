#include "etl/pdb/sources.h"

#include "etl/pdb/layout.h"
#include "etl/pdb/record.h"

enum {
    MAX_LINE = 0xFFFFFF,
    LINE_ALWAYS_STEP_INTO = 0xFEEFEE,
    LINE_NEVER_STEP_INTO = 0xF00F00,
};

/* The signatures of a list of inlinees. */
enum {
    INLINEES_PLAIN = 0,
    INLINEES_WITH_EXTRA_FILES = 1,
};

struct inlinee {
    uint32_t id;
    struct source_line start;
};

struct source_line source_line_of(uint32_t file, int64_t number)
{
    bool is_line = number > 0 && number <= MAX_LINE && number != LINE_ALWAYS_STEP_INTO &&
                   number != LINE_NEVER_STEP_INTO;
    return (struct source_line){file, is_line ? (uint32_t)number : 0};
}

static bool decode_inlinees(struct cursor in, UT_array *inlinees)
{
    uint32_t signature = cursor_u32(&in);
    if (signature != INLINEES_PLAIN && signature != INLINEES_WITH_EXTRA_FILES)
        return false;
    while (in.left > 0) {
        struct inlinee *inlinee = array_push(inlinees);
        inlinee->id = cursor_u32(&in);
        inlinee->start.file = cursor_u32(&in);
        inlinee->start.line = cursor_u32(&in);
        if (signature == INLINEES_WITH_EXTRA_FILES)
            cursor_skip(&in, cursor_u32(&in) * sizeof(uint32_t));
    }
    return !in.overrun;
}

static int compare_ids(const void *left, const void *right)
{
    const struct inlinee *a = left;
    const struct inlinee *b = right;
    return COMPARE(a->id, b->id);
}

/*
 * An id has no template arguments, so a template and its specialization can share one. Nothing then
 * says which of them a site holds, so only what they agree on is kept.
 */
static void merge_inlinees(UT_array *inlinees)
{
    array_sort(inlinees, compare_ids);
    size_t count = 0;
    struct inlinee *kept = NULL;
    ARRAY_EACH (const struct inlinee, inlinee, inlinees) {
        if (!kept || kept->id != inlinee->id) {
            kept = array_at(inlinees, count++);
            *kept = *inlinee;
        } else if (kept->start.file != inlinee->start.file) {
            kept->start = NO_SOURCE_LINE;
        } else if (kept->start.line != inlinee->start.line) {
            kept->start.line = 0;
        }
    }
    array_truncate(inlinees, count);
}

bool sources_decode(struct bytes subsections, struct sources *sources, struct error *error)
{
    *sources = (struct sources){.inlinees = ARRAY_OF(struct inlinee)};
    for (struct cursor in = cursor_over(subsections); in.left > 0;) {
        struct record subsection = record_take_subsection(&in);
        if (subsection.kind == DEBUG_S_FILECHKSMS)
            sources->files = cursor_rest(&subsection.body);
        else if (subsection.kind == DEBUG_S_INLINEELINES &&
                 !decode_inlinees(subsection.body, &sources->inlinees))
            return msf_damaged(error, "lines of inlined functions");
    }
    merge_inlinees(&sources->inlinees);
    return true;
}

void sources_free(struct sources *sources)
{
    array_free(&sources->inlinees);
}

bool sources_file(const struct sources *sources, uint32_t file, uint32_t *name,
                  struct source_checksum *checksum, struct error *error)
{
    /* The file numbers its kinds as the enum does. */
    static const size_t sizes[] = {
        [CHECKSUM_MD5] = 16, [CHECKSUM_SHA1] = 20, [CHECKSUM_SHA256] = 32};
    if (file >= sources->files.size)
        return msf_damaged(error, "list of source files");
    struct cursor in = cursor_at(sources->files, file);
    *name = cursor_u32(&in);
    uint8_t size = cursor_u8(&in);
    uint8_t kind = cursor_u8(&in);
    struct bytes digest = cursor_bytes(&in, size);
    if (in.overrun)
        return msf_damaged(error, "list of source files");
    *checksum = (struct source_checksum){CHECKSUM_NONE};
    if (kind != CHECKSUM_NONE && kind < COUNT_OF(sizes) && size == sizes[kind]) {
        checksum->kind = (enum checksum_kind)kind;
        memcpy(checksum->digest, digest.data, size);
    }
    return true;
}

struct source_line sources_inlinee_start(const struct sources *sources, uint32_t inlinee)
{
    const struct inlinee *found = layout_floor(&sources->inlinees, inlinee);
    return found && found->id == inlinee ? found->start : NO_SOURCE_LINE;
}
