#include "etl/pdb/modules.h"

#include "etl/pdb/layout.h"
#include "etl/pdb/record.h"

/* An imported id has this bit, then the place of a list of imports, and a place in that list. */
#define IMPORTED_ID UINT32_C(0x80000000)

enum {
    IMPORT_PLACE_BITS = 20
};

struct module {
    struct dbi_module parts; /* without its name */
    bool has_read_exports;
    UT_array exports; /* struct export_entry, by the local id */
};

struct export_entry {
    uint32_t local;
    uint32_t id;
};

/* What is imported from one module. */
struct import_list {
    uint32_t module_name; /* an offset into the string table */
    struct bytes local_ids;
};

/* The place for a module's index plus one, which starts as 0. */
static size_t *number_of(struct modules *modules, struct raw_text name)
{
    char *text = text_decode(name);
    size_t *number = map_get_name(&modules->by_name, text);
    free(text);
    return number;
}

static bool list_modules(struct modules *modules, struct bytes list)
{
    /* Limit the bytes read: in a damaged PDB, every module could name the same large stream. */
    uint64_t total = 0;
    struct cursor in = cursor_over(list);
    while (in.left > 0) {
        struct dbi_module parts = dbi_take_module(&in);
        total += parts.line_bytes;
        /* A DLL's import stubs share a name, but have no subsections. */
        if (parts.line_bytes > 0)
            *number_of(modules, parts.name) = array_count(&modules->list) + 1;
        parts.name = (struct raw_text){0};
        array_append(&modules->list,
                     &(struct module){parts, .exports = ARRAY_OF(struct export_entry)}, 1);
    }
    return !in.overrun && total <= msf_file_size(modules->msf);
}

bool modules_read(const struct msf *msf, const struct string_table *strings,
                  struct modules *modules, struct error *error)
{
    *modules = (struct modules){msf, strings, ARRAY_OF(struct module), MAP_OF(size_t)};
    struct dbi dbi;
    bool is_read = dbi_read(msf, &dbi, error) &&
                   (list_modules(modules, dbi.modules) || msf_damaged(error, "list of modules"));
    msf_release(dbi.stream);
    return is_read;
}

void modules_free(struct modules *modules)
{
    ARRAY_EACH (struct module, module, &modules->list)
        array_free(&module->exports);
    array_free(&modules->list);
    map_free(&modules->by_name);
}

/* Free `*bytes` with msf_release() whether this succeeds or not. */
static bool read_subsections(const struct msf *msf, const struct dbi_module *parts,
                             struct bytes *bytes, struct error *error)
{
    uint64_t offset = (uint64_t)parts->symbol_bytes + parts->old_line_bytes;
    return msf_read_at(msf, parts->stream, offset, parts->line_bytes, bytes, error) &&
           (bytes->size == parts->line_bytes || msf_damaged(error, "line tables"));
}

static bool decode_imports(struct bytes subsections, UT_array *imports)
{
    for (struct cursor in = cursor_over(subsections); in.left > 0;) {
        struct record subsection = record_take_subsection(&in);
        struct cursor *body = &subsection.body;
        if (subsection.kind != DEBUG_S_CROSSSCOPEIMPORTS)
            continue;
        while (body->left > 0) {
            struct import_list *list = array_push(imports);
            list->module_name = cursor_u32(body);
            list->local_ids = cursor_bytes(body, cursor_u32(body) * sizeof(uint32_t));
        }
        if (body->overrun)
            return false;
    }
    return true;
}

static bool damaged_references(struct error *error)
{
    return msf_damaged(error, "references between modules");
}

bool modules_read_data(const struct modules *modules, uint32_t index, struct module_data *data,
                       struct error *error)
{
    *data = (struct module_data){.imports = ARRAY_OF(struct import_list)};
    if (index >= array_count(&modules->list))
        return msf_damaged(error, "list of modules");
    const struct dbi_module *parts = &((struct module *)array_at(&modules->list, index))->parts;
    return msf_read(modules->msf, parts->stream, parts->symbol_bytes, &data->symbols, error) &&
           read_subsections(modules->msf, parts, &data->subsections, error) &&
           (decode_imports(data->subsections, &data->imports) || damaged_references(error));
}

void module_data_free(struct module_data *data)
{
    msf_release(data->symbols);
    msf_release(data->subsections);
    array_free(&data->imports);
}

static int compare_exports(const void *left, const void *right)
{
    const struct export_entry *a = left;
    const struct export_entry *b = right;
    return a->local != b->local ? COMPARE(a->local, b->local) : COMPARE(a->id, b->id);
}

static bool read_exports(const struct msf *msf, struct module *module, struct error *error)
{
    struct bytes subsections = {0};
    module->has_read_exports = read_subsections(msf, &module->parts, &subsections, error);
    for (struct cursor in = cursor_over(subsections); in.left > 0;) {
        struct record subsection = record_take_subsection(&in);
        while (subsection.kind == DEBUG_S_CROSSSCOPEEXPORTS &&
               cursor_has(&subsection.body, sizeof(struct export_entry))) {
            struct export_entry *entry = array_push(&module->exports);
            entry->local = cursor_u32(&subsection.body);
            entry->id = cursor_u32(&subsection.body);
        }
    }
    msf_release(subsections);
    array_sort(&module->exports, compare_exports);
    return module->has_read_exports;
}

bool modules_resolve_id(struct modules *modules, const struct module_data *user, uint32_t *id,
                        struct error *error)
{
    if (!(*id & IMPORTED_ID))
        return true;
    size_t list_place = (*id & ~IMPORTED_ID) >> IMPORT_PLACE_BITS;
    size_t place = *id & ((1U << IMPORT_PLACE_BITS) - 1);
    if (list_place >= array_count(&user->imports))
        return damaged_references(error);
    const struct import_list *list = array_at(&user->imports, list_place);
    struct cursor in = cursor_at(list->local_ids, place * sizeof(uint32_t));
    uint32_t local = cursor_u32(&in);
    struct raw_text name;
    if (!string_table_get(modules->strings, list->module_name, &name, error))
        return false;
    size_t number = *number_of(modules, name);
    if (in.overrun || number == 0)
        return damaged_references(error);

    struct module *owner = array_at(&modules->list, number - 1);
    if (!owner->has_read_exports && !read_exports(modules->msf, owner, error))
        return false;
    const struct export_entry *entry = layout_floor(&owner->exports, local);
    if (!entry || entry->local != local)
        return damaged_references(error);
    *id = entry->id;
    return true;
}
