#include "analysis/stacks/code_map.h"

#include "base/pattern.h"

/* Where they overlap, the later kind says more. */
enum region_kind {
    REGION_IMAGE,
    REGION_METHOD,
    REGION_SYMBOL,
    REGION_KINDS
};

enum {
    KERNEL = 0, /* its images are listed under Idle, which is the first process */
    MANAGED_MODULES = REGION_KINDS,
    /* Real regions overlap only where one is loaded again, so this bounds only a hostile trace. */
    MOST_OVERLAPS = 20 * 1000,
};

struct pdb_record {
    const char *name;
    struct pdb_identity identity;
    uint32_t no_padding;
};

struct region {
    uint64_t base;
    uint64_t size;
    enum region_kind kind;
    uint32_t order; /* of its record */
    uint64_t reach; /* the highest end of this and the regions sorted before it */
    struct span life;
    const char *name;
    const struct pdb_record *pdb;
    uint64_t module_id;
    const char *module;
};

/* What was last said of one address, for one kind. */
struct place {
    size_t region;                /* its index plus 1 */
    int64_t region_time;          /* of its latest record */
    const struct pdb_record *pdb; /* for the image record that comes next */
    const char *managed_module;
};

/* One kind of one process's regions. */
struct address_space {
    UT_array regions;
    bool is_sorted;
};

struct code_map {
    UT_array spaces; /* struct address_space, by a process's index and then by kind */
    struct pool places;
    struct pool constants; /* texts and PDB records */
    struct pool spellings; /* of modules, by their names in lower case */
    struct pool binaries;
    struct pool sites;
};

struct code_map *code_map_create(void)
{
    struct code_map *map = memory_alloc(1, sizeof *map);
    *map = (struct code_map){
        ARRAY_OF(struct address_space), POOL_OF(struct place),  POOL_OF(char),
        POOL_OF(const char *),          POOL_OF(struct binary), POOL_OF(struct site)};
    return map;
}

void code_map_free(struct code_map *map)
{
    if (!map)
        return;
    ARRAY_EACH (struct address_space, space, &map->spaces)
        array_free(&space->regions);
    POOL_EACH (struct binary, binary, &map->binaries)
        array_free(&binary->sites);
    array_free(&map->spaces);
    pool_free(&map->places);
    pool_free(&map->constants);
    pool_free(&map->spellings);
    pool_free(&map->binaries);
    pool_free(&map->sites);
    free(map);
}

static const char *intern(struct code_map *map, const char *text)
{
    return pool_key(pool_get_text(&map->constants, text));
}

/* Windows spells one file's name in several letter cases. */
static const char *intern_module(struct code_map *map, const char *path)
{
    char *folded = pattern_fold(text_base_name(path));
    const char **spelling = pool_get_text(&map->spellings, folded);
    if (!*spelling)
        *spelling = intern(map, *folded ? text_base_name(path) : UNKNOWN_MODULE);
    free(folded);
    return *spelling;
}

static const char *intern_name(struct code_map *map, const struct fact *fact)
{
    char *name = text_decode(fact->name);
    if (fact->kind == FACT_METHOD && fact->scope.size > 0) {
        char *whole = text_decode(fact->scope);
        text_append(&whole, ".%s", name);
        free(name);
        name = whole;
    }
    const char *interned = fact->kind == FACT_IMAGE || fact->kind == FACT_MANAGED_MODULE
                               ? intern_module(map, name)
                               : intern(map, name);
    free(name);
    return interned;
}

static struct address_space *space_at(struct code_map *map, size_t process, enum region_kind kind)
{
    size_t index = process * REGION_KINDS + kind;
    while (array_count(&map->spaces) <= index)
        ((struct address_space *)array_push(&map->spaces))->regions = ARRAY_OF(struct region);
    return array_at(&map->spaces, index);
}

static struct place *place_at(struct code_map *map, size_t process, uint64_t kind, uint64_t address)
{
    uint64_t key[] = {process << 8 | kind, address};
    return pool_get(&map->places, key, sizeof key);
}

static void apply_region(struct code_map *map, size_t process, const struct fact *fact,
                         struct region new)
{
    UT_array *regions = &space_at(map, process, new.kind)->regions;
    struct place *place = place_at(map, process, new.kind, new.base);
    struct region *old = place->region ? array_at(regions, place->region - 1) : NULL;
    bool is_loaded = old && old->life.end == ALL_TIME.end;
    bool is_load = fact->stage == STAGE_START && new.kind != REGION_SYMBOL;
    /* Rundowns and unloads mostly repeat what is known. */
    if (!is_loaded || is_load || old->size != new.size ||
        (new.kind == REGION_SYMBOL && old->name != intern_name(map, fact))) {
        if (is_loaded)
            old->life.end = fact->time;
        new.life = (struct span){is_load ? fact->time
                                 : old   ? old->life.end
                                         : ALL_TIME.start,
                                 ALL_TIME.end};
        new.name = intern_name(map, fact);
        new.order = (uint32_t)array_count(regions);
        array_append(regions, &new, 1);
        place->region = array_count(regions);
    }
    struct region *region = array_at(regions, place->region - 1);
    region->pdb = place->pdb ? place->pdb : region->pdb;
    region->life.end = fact->stage == STAGE_END ? fact->time + 1 : region->life.end;
    place->region_time = fact->time;
    place->pdb = NULL;
}

/* A merge puts it just before or just after its image's record, with the same time. */
static void apply_pdb(struct code_map *map, size_t process, const struct fact *fact)
{
    struct place *place = place_at(map, process, REGION_IMAGE, fact->pdb.image_base);
    struct region *region =
        place->region ? array_at(&space_at(map, process, REGION_IMAGE)->regions, place->region - 1)
                      : NULL;
    struct pdb_record record = {.identity.age = fact->pdb.age};
    memcpy(record.identity.guid, fact->pdb.guid, sizeof record.identity.guid);
    place->pdb = region ? region->pdb : NULL;
    /* Each rundown repeats it. */
    if (!place->pdb ||
        memcmp(&place->pdb->identity, &record.identity, sizeof record.identity) != 0) {
        record.name = intern_name(map, fact);
        place->pdb = pool_key(pool_get(&map->constants, &record, sizeof record));
    }
    if (region && !region->pdb && place->region_time == fact->time) {
        region->pdb = place->pdb;
        place->pdb = NULL;
    }
}

void code_map_apply(struct code_map *map, struct roster *roster, const struct fact *fact)
{
    if (!(WANT_FACT(fact->kind) & CODE_FACTS))
        return;
    size_t process = roster_process(roster, fact->pid, fact->time)->life.index;
    if (fact->kind == FACT_IMAGE)
        apply_region(map, process, fact,
                     (struct region){fact->image.base, fact->image.size, REGION_IMAGE});
    else if (fact->kind == FACT_SYMBOL)
        apply_region(
            map, process, fact,
            (struct region){fact->address, 1, REGION_SYMBOL,
                            .module = intern_name(
                                map, &(struct fact){.kind = FACT_SYMBOL, .name = fact->scope})});
    else if (fact->kind == FACT_PDB)
        apply_pdb(map, process, fact);
    else if (fact->kind == FACT_MANAGED_MODULE)
        place_at(map, process, MANAGED_MODULES, fact->module_id)->managed_module =
            intern_name(map, fact);
    else if (fact->method.is_jitted)
        apply_region(map, process, fact,
                     (struct region){fact->method.start, fact->method.size, REGION_METHOD,
                                     .module_id = fact->method.module_id});
}

static int compare_regions(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;
    if (a->base != b->base)
        return COMPARE(a->base, b->base);
    return a->life.start != b->life.start ? COMPARE(a->life.start, b->life.start)
                                          : COMPARE(a->order, b->order);
}

static void sort_space(struct address_space *space)
{
    uint64_t reach = 0;
    array_sort(&space->regions, compare_regions);
    ARRAY_EACH (struct region, region, &space->regions) {
        uint64_t end = region->base + MIN(region->size, UINT64_MAX - region->base);
        region->reach = reach = MAX(reach, end);
    }
    space->is_sorted = true;
}

/* Finds the latest region that holds the address at that time, unless `*found` is later. */
static void search(struct address_space *space, uint64_t address, int64_t time, struct span *valid,
                   const struct region **found)
{
    if (!space->is_sorted)
        sort_space(space);
    const struct region *regions = array_first(&space->regions);
    size_t end = 0;
    for (size_t high = array_count(&space->regions); end < high;) {
        size_t middle = end + (high - end) / 2;
        if (regions[middle].base <= address)
            end = middle + 1;
        else
            high = middle;
    }
    for (size_t i = end; i-- > 0 && regions[i].reach > address && end - i < MOST_OVERLAPS;) {
        const struct region *region = &regions[i];
        if (address - region->base >= region->size)
            continue;
        bool is_loaded = span_holds(region->life, time);
        *valid = span_clip(*valid, is_loaded ? region->life
                                   : time < region->life.start
                                       ? (struct span){ALL_TIME.start, region->life.start}
                                       : (struct span){region->life.end, ALL_TIME.end});
        if (is_loaded && (!*found || (*found)->life.start < region->life.start))
            *found = region;
    }
}

static struct site *site_at(struct code_map *map, struct site wanted)
{
    struct site *site = pool_get(&map->sites, &wanted, offsetof(struct site, function));
    if (!site->module && wanted.binary)
        array_append(&wanted.binary->sites, &site, 1);
    if (!site->module)
        *site = wanted;
    return site;
}

static struct site *site_in_image(struct code_map *map, const struct region *image,
                                  uint64_t address)
{
    const void *key[] = {image->name, image->pdb};
    struct binary *binary = pool_get(&map->binaries, key, sizeof key);
    if (!binary->name) {
        *binary = (struct binary){image->name, .sites = ARRAY_OF(struct site *)};
        binary->pdb_name = image->pdb ? image->pdb->name : NULL;
        binary->identity = image->pdb ? image->pdb->identity : binary->identity;
    }
    return site_at(map, (struct site){image->name, NULL, binary, address - image->base});
}

static struct site read_symbol(struct code_map *map, struct code_name name, uint64_t address)
{
    char *module = text_decode(name.module);
    char *function = text_decode(name.function);
    struct site site = {intern_module(map, module), *function ? intern(map, function) : NULL,
                        .offset = *function ? 0 : address};
    free(module);
    free(function);
    return site;
}

struct site *code_map_locate(struct code_map *map, const struct process *process, uint64_t address,
                             struct code_name name, int64_t time, struct span *valid)
{
    const struct region *found[REGION_KINDS] = {0};
    struct span ignored = ALL_TIME;
    struct site site = name.module.size + name.function.size > 0 ? read_symbol(map, name, address)
                                                                 : (struct site){.offset = address};
    if (site.name)
        return site_at(map, site);
    address = site.offset;
    valid = valid ? valid : &ignored;
    for (enum region_kind kind = 0; kind < REGION_KINDS; kind++) {
        search(space_at(map, KERNEL, kind), address, time, valid, &found[kind]);
        search(space_at(map, process->life.index, kind), address, time, valid, &found[kind]);
    }

    if (found[REGION_SYMBOL])
        site = read_symbol(map,
                           (struct code_name){text_as_raw(found[REGION_SYMBOL]->module),
                                              text_as_raw(found[REGION_SYMBOL]->name)},
                           address);
    if (!site.name && found[REGION_METHOD]) {
        const char *module =
            place_at(map, process->life.index, MANAGED_MODULES, found[REGION_METHOD]->module_id)
                ->managed_module;
        site =
            (struct site){module ? module : intern_module(map, "JIT"), found[REGION_METHOD]->name};
    }
    if (!site.name && found[REGION_IMAGE])
        return site_in_image(map, found[REGION_IMAGE], address);
    site.module = site.module ? site.module : intern_module(map, "");
    return site_at(map, site);
}

const struct pool *code_map_binaries(const struct code_map *map)
{
    return &map->binaries;
}

const struct pool *code_map_sites(const struct code_map *map)
{
    return &map->sites;
}
