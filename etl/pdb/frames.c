#include "etl/pdb/frames.h"

#include "etl/pdb/function_ids.h"
#include "etl/pdb/inline_ranges.h"
#include "etl/pdb/line_tables.h"
#include "etl/pdb/modules.h"

enum {
    /* Many names can share one long scope, so all of them together can be far larger than the PDB.
     */
    MAX_CACHED_BYTES = 32 * 1024 * 1024
};

/* Names in UTF-8, so that each is read and decoded only once. The maps' values are char *. */
struct name_cache {
    struct map functions; /* by id */
    struct map files;     /* by offset into the string table */
    size_t bytes;
};

/* What all modules share. */
struct finder {
    const struct layout *layout;
    const struct code_symbols *symbols;
    pdb_frames_visitor *visit;
    void *context;
    struct string_table strings;
    struct modules modules;
    struct function_ids function_ids;
    struct name_cache cache;
    /* Of the latest address. */
    UT_array calls;  /* struct inline_call */
    UT_array frames; /* struct pdb_frame */
};

/* One module, and the queries that fall in it. */
struct open_module {
    const struct frame_query *queries;
    size_t query_count;
    uint32_t *blocks; /* each query's */
    struct module_data data;
    struct scopes scopes;
    struct sources sources;
    struct line_tables lines;
    struct inline_ranges inlines;
};

static void clear_names(struct map *names)
{
    MAP_EACH (char *, name, names)
        free(*name);
    map_free(names);
}

static void clear_cache(struct name_cache *cache)
{
    clear_names(&cache->functions);
    clear_names(&cache->files);
    *cache = (struct name_cache){MAP_OF(char *), MAP_OF(char *)};
}

static bool set_function(struct finder *finder, const struct open_module *module, uint32_t id,
                         struct pdb_frame *frame, struct error *error)
{
    if (!modules_resolve_id(&finder->modules, &module->data, &id, error))
        return false;
    char **name = map_get(&finder->cache.functions, &id, sizeof id);
    if (!*name) {
        *name = function_ids_name(&finder->function_ids, id, error);
        if (!*name)
            return false;
        finder->cache.bytes += strlen(*name);
    }
    frame->function = *name;
    return true;
}

static bool set_source(struct finder *finder, const struct open_module *module,
                       struct source_line source, struct pdb_frame *frame, struct error *error)
{
    if (source.file == NO_FILE)
        return true;
    uint32_t offset;
    if (!sources_file(&module->sources, source.file, &offset, &frame->checksum, error))
        return false;
    char **name = map_get(&finder->cache.files, &offset, sizeof offset);
    if (!*name) {
        struct raw_text raw;
        if (!string_table_get(&finder->strings, offset, &raw, error))
            return false;
        *name = text_decode(raw);
        finder->cache.bytes += raw.size;
    }
    frame->file = **name != '\0' ? *name : NULL;
    frame->line = source.line;
    return true;
}

static const char *name_of(const struct finder *finder, const struct frame_query *query)
{
    return array_at(&finder->symbols->names, query->procedure->name);
}

static bool too_deep(const struct finder *finder, const struct frame_query *query,
                     struct error *error)
{
    char *name = text_decode(text_as_raw(name_of(finder, query)));
    error_set(error, ERROR_UNSUPPORTED, "inlined calls are nested more than %d deep in %s",
              PDB_MAX_INLINE_DEPTH - 1, name);
    free(name);
    return false;
}

static bool answer_query(struct finder *finder, struct open_module *module, size_t place,
                         struct error *error)
{
    const struct frame_query *query = &module->queries[place];
    const struct scope_block *block = array_at(&module->scopes.blocks, module->blocks[place]);
    struct source_line source;
    if (!line_tables_find(&module->lines, block, query->address, &source, error))
        return false;
    inline_ranges_find(&module->inlines, query->address, &finder->calls);
    if (array_count(&finder->calls) >= PDB_MAX_INLINE_DEPTH)
        return too_deep(finder, query, error);
    if (source.file == NO_FILE && array_count(&finder->calls) == 0)
        return true;

    if (finder->cache.bytes > MAX_CACHED_BYTES)
        clear_cache(&finder->cache);
    array_truncate(&finder->frames, 0);
    if (!set_source(finder, module, source, array_push(&finder->frames), error))
        return false;
    ARRAY_EACH (const struct inline_call, call, &finder->calls) {
        struct pdb_frame *frame = array_push(&finder->frames);
        if (!set_function(finder, module, call->inlinee, frame, error) ||
            !set_source(finder, module, call->source, frame, error))
            return false;
    }
    finder->visit(finder->context, query->index, array_first(&finder->frames),
                  array_count(&finder->frames));
    return true;
}

/* Sets each query's block, and each block's extent of wanted addresses. */
static bool find_blocks(const struct finder *finder, struct open_module *module,
                        struct extent *wanted, struct error *error)
{
    uint32_t block = 0;
    for (size_t i = 0; i < module->query_count; i++) {
        const struct frame_query *query = &module->queries[i];
        if (i == 0 || query->procedure != query[-1].procedure) {
            if (!scopes_find_block(&module->scopes, query->procedure->extent.start,
                                   name_of(finder, query), &block))
                return error_set(error, ERROR_SYSTEM, "the PDB changed while it was being read");
            wanted[block].start = query->address;
        }
        wanted[block].end = query->address + 1;
        module->blocks[i] = block;
    }
    return true;
}

static bool decode_module(const struct finder *finder, struct open_module *module,
                          struct error *error)
{
    const struct module_data *data = &module->data;
    if (!scopes_decode(finder->layout, data->symbols, &module->scopes, error) ||
        !line_tables_list(finder->layout, data->subsections, &module->lines, error) ||
        !sources_decode(data->subsections, &module->sources, error))
        return false;
    struct extent *wanted = memory_alloc(array_count(&module->scopes.blocks) + 1, sizeof *wanted);
    bool is_decoded =
        find_blocks(finder, module, wanted, error) &&
        inline_ranges_decode(&module->scopes, &module->sources, wanted, &module->inlines, error);
    free(wanted);
    return is_decoded;
}

static bool answer_module(struct finder *finder, const struct frame_query *queries, size_t count,
                          struct error *error)
{
    struct open_module module = {queries, count, memory_alloc(count, sizeof(uint32_t))};
    bool is_read =
        modules_read_data(&finder->modules, queries->procedure->module, &module.data, error) &&
        decode_module(finder, &module, error);
    for (size_t i = 0; is_read && i < count; i++)
        is_read = answer_query(finder, &module, i, error);
    inline_ranges_free(&module.inlines);
    line_tables_free(&module.lines);
    sources_free(&module.sources);
    scopes_free(&module.scopes);
    module_data_free(&module.data);
    free(module.blocks);
    return is_read;
}

static int compare_queries(const void *left, const void *right)
{
    const struct frame_query *a = left;
    const struct frame_query *b = right;
    if (a->procedure->module != b->procedure->module)
        return COMPARE(a->procedure->module, b->procedure->module);
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->index, b->index);
}

static bool answer_queries(struct finder *finder, const struct frame_query *queries, size_t count,
                           struct error *error)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && queries[end].procedure->module == queries[first].procedure->module)
            end++;
        if (!answer_module(finder, &queries[first], end - first, error))
            return false;
    }
    return true;
}

bool frames_find(const struct msf *msf, const struct layout *layout,
                 const struct code_symbols *symbols, UT_array *queries, pdb_frames_visitor *visit,
                 void *context, struct error *error)
{
    if (array_count(queries) == 0)
        return true;
    array_sort(queries, compare_queries);
    struct finder finder = {
        layout,
        symbols,
        visit,
        context,
        .function_ids = function_ids_create(msf),
        .cache = {MAP_OF(char *), MAP_OF(char *)},
        .calls = ARRAY_OF(struct inline_call),
        .frames = ARRAY_OF(struct pdb_frame),
    };
    bool is_read = string_table_read(msf, &finder.strings, error) &&
                   modules_read(msf, &finder.strings, &finder.modules, error) &&
                   answer_queries(&finder, array_first(queries), array_count(queries), error);
    array_free(&finder.frames);
    array_free(&finder.calls);
    clear_cache(&finder.cache);
    function_ids_free(&finder.function_ids);
    modules_free(&finder.modules);
    msf_release(finder.strings.stream);
    return is_read;
}
