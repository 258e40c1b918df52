#include "etl/pdb/scopes.h"

/* A block or an inline site whose end has not been reached yet. */
struct open_scope {
    uint32_t end; /* the offset of the record that closes it */
    uint32_t block;
    uint32_t site;
    uint32_t depth;
};

struct block_start {
    uint32_t address;
    uint32_t block;
};

struct walk {
    struct scopes *scopes;
    struct block_decoder decoder;
    uint32_t procedure; /* the index of the latest one's block */
    UT_array open;      /* struct open_scope, outermost first */
};

/* Every record that opens a scope begins with the offsets of its parent and its end. */
static uint32_t end_of(struct record record)
{
    cursor_skip(&record.body, sizeof(uint32_t));
    return cursor_u32(&record.body);
}

/* Closes the scopes that end before an offset, and gives the innermost that is left, or NULL. */
static const struct open_scope *scope_at(struct walk *walk, size_t offset)
{
    for (size_t count = array_count(&walk->open); count > 0; count--) {
        const struct open_scope *scope = array_at(&walk->open, count - 1);
        if (offset < scope->end)
            return scope;
        array_truncate(&walk->open, count - 1);
    }
    return NULL;
}

static void add_block(struct walk *walk, struct code_block code, uint32_t end)
{
    uint32_t index = (uint32_t)array_count(&walk->scopes->blocks);
    if (!code.is_separated)
        walk->procedure = index;
    struct scope_block block = {code, code.name.size > 0 ? walk->procedure : index};
    array_append(&walk->scopes->blocks, &block, 1);
    array_append(&walk->open, &(struct open_scope){end, index, NO_SITE}, 1);
    if (code.extent.start < code.extent.end)
        array_append(&walk->scopes->starts, &(struct block_start){code.extent.start, index}, 1);
}

static void add_site(struct walk *walk, struct open_scope parent, struct record *record)
{
    struct inline_site site = {
        .block = parent.block, .parent = parent.site, .depth = parent.depth + 1};
    struct open_scope scope = {end_of(*record), site.block,
                               (uint32_t)array_count(&walk->scopes->sites), site.depth};
    cursor_skip(&record->body, 2 * sizeof(uint32_t)); /* parent and end */
    site.inlinee = cursor_u32(&record->body);
    if (record->kind == S_INLINESITE2)
        cursor_skip(&record->body, sizeof(uint32_t)); /* how often a profiling run called it */
    site.annotations = cursor_rest(&record->body);
    array_append(&walk->scopes->sites, &site, 1);
    array_append(&walk->open, &scope, 1);
}

static bool walk_records(struct walk *walk, struct bytes symbols)
{
    for (struct cursor in = cursor_at(symbols, MODULE_SIGNATURE_SIZE); in.left > 0;) {
        const struct open_scope *parent = scope_at(walk, symbols.size - in.left);
        const struct record whole = record_take(&in);
        struct record record = whole;
        struct code_block code;
        if (codeview_decode_block(&walk->decoder, &record, &code)) {
            add_block(walk, code, end_of(whole));
        } else if (record.kind == S_INLINESITE || record.kind == S_INLINESITE2) {
            if (!parent)
                return false;
            add_site(walk, *parent, &record);
        }
        if (record.body.overrun)
            return false;
    }
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    const struct block_start *a = left;
    const struct block_start *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->block, b->block);
}

static void number_folded_blocks(struct scopes *scopes)
{
    const struct block_start *starts = array_first(&scopes->starts);
    uint32_t count = (uint32_t)array_count(&scopes->starts);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && starts[end].address == starts[first].address)
            end++;
        for (uint32_t i = first; i < end; i++) {
            struct scope_block *block = array_at(&scopes->blocks, starts[i].block);
            block->fold_index = i - first;
            block->fold_count = end - first;
        }
    }
}

bool scopes_decode(const struct layout *layout, struct bytes symbols, struct scopes *scopes,
                   struct error *error)
{
    *scopes = (struct scopes){ARRAY_OF(struct scope_block), ARRAY_OF(struct inline_site),
                              ARRAY_OF(struct block_start)};
    struct walk walk = {scopes, {layout}, .open = ARRAY_OF(struct open_scope)};
    bool is_valid = walk_records(&walk, symbols);
    array_free(&walk.open);
    array_sort(&scopes->starts, compare_starts);
    number_folded_blocks(scopes);
    return is_valid || msf_damaged(error, "inline sites");
}

void scopes_free(struct scopes *scopes)
{
    array_free(&scopes->blocks);
    array_free(&scopes->sites);
    array_free(&scopes->starts);
}

bool scopes_find_block(const struct scopes *scopes, uint32_t start, const char *name,
                       uint32_t *index)
{
    const struct block_start *starts = array_first(&scopes->starts);
    size_t count = array_count(&scopes->starts);
    size_t size = strlen(name);
    size_t i;
    FIND_FIRST(i, count, starts[i].address >= start);
    for (; i < count && starts[i].address == start; i++) {
        const struct scope_block *block = array_at(&scopes->blocks, starts[i].block);
        if (block->code.name.size == size && memcmp(block->code.name.bytes, name, size) == 0) {
            *index = starts[i].block;
            return true;
        }
    }
    return false;
}
