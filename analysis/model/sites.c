#include "analysis/model/sites.h"

#include <strings.h>

bool module_is_ntoskrnl(const char *module)
{
    /* Its other builds are ntkrnlmp.exe, ntkrnlpa.exe and the like. */
    return strcasecmp(module, "ntoskrnl.exe") == 0 || strncasecmp(module, "ntkr", 4) == 0;
}

struct site_table site_table_create(const struct machine *machine)
{
    return (struct site_table){machine, CODE_STORE(false), MAP_OF(struct binary),
                               MAP_OF(struct site), ARRAY_OF(struct site *)};
}

void site_table_free(struct site_table *table)
{
    MAP_EACH (struct binary, binary, &table->binaries)
        array_free(&binary->sites);
    code_store_free(&table->names);
    map_free(&table->binaries);
    map_free(&table->sites);
    array_free(&table->numbered);
}

static struct site *intern_site(struct site_table *table, struct site wanted)
{
    struct site *site = map_get(&table->sites, &wanted, offsetof(struct site, frame));
    if (!site->module) {
        *site = wanted;
        site->number = (uint32_t)map_count(&table->sites);
        array_append(&table->numbered, &site, 1);
        if (wanted.binary)
            array_append(&wanted.binary->sites, &site, 1);
    }
    return site;
}

static struct site *site_in_image(struct site_table *table, const struct region *image,
                                  uint64_t address)
{
    const void *key[] = {image->module, image->pdb};
    struct binary *binary = map_get(&table->binaries, key, sizeof key);
    if (!binary->name)
        *binary = (struct binary){image->module, image->pdb, ARRAY_OF(struct site *)};
    return intern_site(table, (struct site){image->module, NULL, binary, address - image->base});
}

/* Either name may be empty. A site with a function's name is the same at any address. */
static struct site named_site(struct site_table *table, const char *module, const char *function,
                              uint64_t address)
{
    module = code_store_module(&table->names, &table->machine->table.code, module);
    return *function ? (struct site){module, code_store_text(&table->names, function)}
                     : (struct site){module, .offset = address};
}

static struct site stated_site(struct site_table *table, const struct code_name *name,
                               uint64_t address)
{
    if (!name || name->module.size + name->function.size == 0)
        return named_site(table, "", "", address);
    char *module = text_decode(name->module);
    char *function = text_decode(name->function);
    struct site site = named_site(table, module, function, address);
    free(module);
    free(function);
    return site;
}

struct site *site_find(struct site_table *table, const struct process *process, uint64_t address,
                       const struct code_name *name, int64_t time, struct span *valid)
{
    const struct address_map *own = process ? process->code : NULL;
    const struct region *found[REGION_KINDS] = {0};
    struct span ignored = ALL_TIME;
    struct site site = stated_site(table, name, address);
    if (site.name)
        return intern_site(table, site);
    address_map_find(table->machine->table.idle->code, address, time, found,
                     valid ? valid : &ignored);
    address_map_find(own, address, time, found, valid ? valid : &ignored);

    if (found[REGION_SYMBOL])
        site = named_site(table, found[REGION_SYMBOL]->module, found[REGION_SYMBOL]->name, address);
    if (!site.name && found[REGION_METHOD]) {
        const char *module = address_map_managed_module(own, found[REGION_METHOD]->module_id);
        site = named_site(table, module ? module : "JIT", found[REGION_METHOD]->name, address);
    }
    if (!site.name && found[REGION_IMAGE])
        return site_in_image(table, found[REGION_IMAGE], address);
    return intern_site(table, site);
}
