#include "etl/pdb/pdb.h"

#include "etl/pdb/codeview.h"
#include "etl/pdb/frames.h"
#include "etl/pdb/mangled.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    INFO_AGE_OFFSET = 8,
};

struct pdb {
    struct source *source;
    struct msf *msf;
    struct layout layout;
    struct code_symbols symbols; /* sorted, with one symbol for each start */
    bool is_x86;
};

struct pdb_key pdb_key(const struct pdb_identity *identity)
{
    struct cursor in = cursor_over((struct bytes){identity->guid, sizeof identity->guid});
    uint32_t first = cursor_u32(&in);
    unsigned second = cursor_u16(&in);
    unsigned third = cursor_u16(&in);
    uint64_t rest = __builtin_bswap64(cursor_u64(&in));
    struct pdb_key key;
    snprintf(key.text, sizeof key.text, "%08" PRIX32 "%04X%04X%016" PRIX64 "%" PRIX32, first,
             second, third, rest, identity->age);
    return key;
}

static bool read_identity(const struct msf *msf, struct pdb_identity *identity, struct error *error)
{
    struct bytes header;
    uint32_t linker_age;
    if (!dbi_read_age(msf, &linker_age, error) ||
        !msf_read(msf, INFO_STREAM, INFO_HEADER_SIZE, &header, error))
        return false;
    struct cursor in = cursor_at(header, INFO_AGE_OFFSET);
    uint32_t file_age = cursor_u32(&in);
    /* Tools that edit a PDB raise its info stream's age, but the image has the DBI stream's. */
    identity->age = linker_age != 0 ? linker_age : file_age;
    cursor_guid(&in, identity->guid);
    msf_release(header);
    return !in.overrun || msf_damaged(error, "identity");
}

bool pdb_read_identity(const struct source *source, struct pdb_identity *identity,
                       struct error *error)
{
    struct msf *msf = msf_open(source, error);
    bool is_read = msf && read_identity(msf, identity, error);
    msf_close(msf);
    return is_read;
}

static int compare_starts(const void *left, const void *right)
{
    const struct code_symbol *a = left;
    const struct code_symbol *b = right;
    if (a->extent.start != b->extent.start)
        return COMPARE(a->extent.start, b->extent.start);
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(b->extent.end, a->extent.end);
}

static const char *name_of(const struct pdb *pdb, const struct code_symbol *symbol)
{
    return array_at(&pdb->symbols.names, symbol->name);
}

/* The linker folds identical functions into one, which then has all their names. */
static void sort_and_merge(const struct pdb *pdb, UT_array *symbols)
{
    array_sort(symbols, compare_starts);
    size_t count = 0;
    struct code_symbol *kept = NULL;
    ARRAY_EACH (struct code_symbol, symbol, symbols) {
        if (!kept || kept->extent.start != symbol->extent.start) {
            kept = array_at(symbols, count++);
            *kept = *symbol;
        } else if (strcmp(name_of(pdb, symbol), name_of(pdb, kept)) < 0) {
            *kept = *symbol;
        }
    }
    array_truncate(symbols, count);
}

struct pdb *pdb_open(struct source *source, struct error *error)
{
    struct pdb *pdb = NEW(struct pdb, source, msf_open(source, error));
    struct dbi dbi = {0};
    bool is_read = pdb->msf && dbi_read(pdb->msf, &dbi, error) &&
                   layout_read(pdb->msf, &dbi, &pdb->layout, error) &&
                   codeview_read(pdb->msf, &dbi, &pdb->layout, &pdb->symbols, error);
    pdb->is_x86 = dbi.is_x86;
    msf_release(dbi.stream);
    if (!is_read) {
        pdb_close(pdb);
        return NULL;
    }
    sort_and_merge(pdb, &pdb->symbols.procedures);
    sort_and_merge(pdb, &pdb->symbols.publics);
    return pdb;
}

void pdb_close(struct pdb *pdb)
{
    if (!pdb)
        return;
    layout_free(&pdb->layout);
    codeview_free(&pdb->symbols);
    msf_close(pdb->msf);
    source_close(pdb->source);
    free(pdb);
}

bool pdb_find(const struct pdb *pdb, uint32_t rva, struct pdb_symbol *symbol)
{
    uint32_t address;
    if (!layout_linked_address(&pdb->layout, rva, &address))
        return false;
    const struct code_symbol *procedure = layout_floor(&pdb->symbols.procedures, address);
    const struct code_symbol *found = procedure;
    if (!procedure || address >= procedure->extent.end) {
        found = layout_floor(&pdb->symbols.publics, address);
        /* A public symbol does not reach past a procedure, whose size is known. */
        if (!found || address >= found->extent.end ||
            (procedure && found->extent.start < procedure->extent.end))
            return false;
    }
    *symbol = (struct pdb_symbol){name_of(pdb, found), found->extent.start, found != procedure};
    return true;
}

bool pdb_find_frames(const struct pdb *pdb, const uint32_t *rvas, size_t count,
                     pdb_frames_visitor *visit, void *context, struct error *error)
{
    UT_array queries = ARRAY_OF(struct frame_query);
    for (size_t i = 0; i < count; i++) {
        uint32_t address;
        if (!layout_linked_address(&pdb->layout, rvas[i], &address))
            continue;
        const struct code_symbol *procedure = layout_floor(&pdb->symbols.procedures, address);
        if (procedure && address < procedure->extent.end)
            array_append(&queries, &(struct frame_query){procedure, i, address}, 1);
    }
    bool is_read =
        frames_find(pdb->msf, &pdb->layout, &pdb->symbols, &queries, visit, context, error);
    array_free(&queries);
    return is_read;
}

/* On x86, C names are _cdecl, _stdcall@8 or @fastcall@8; anywhere, vectorcall@@8. */
static struct raw_text without_c_decoration(const char *name, bool is_x86)
{
    if (is_x86 && (name[0] == '_' || name[0] == '@') && name[1] != '\0')
        name++;
    struct raw_text plain = text_as_raw(name);
    const char *at = strrchr(name, '@');
    if (at && at > name && at[1] != '\0' && at[1 + strspn(at + 1, "0123456789")] == '\0') {
        if (at > name + 1 && at[-1] == '@')
            plain.size = (uint32_t)(at - 1 - name);
        else if (is_x86)
            plain.size = (uint32_t)(at - name);
    }
    return plain;
}

char *pdb_readable_name(const struct pdb *pdb, const struct pdb_symbol *symbol)
{
    bool is_mangled = symbol->name[0] == '?';
    if (symbol->is_public && !is_mangled)
        return text_decode(without_c_decoration(symbol->name, pdb->is_x86));
    char *name = text_decode(text_as_raw(symbol->name));
    char *qualified = is_mangled ? mangled_qualified_name(name) : NULL;
    if (!qualified)
        return name;
    free(name);
    return qualified;
}
