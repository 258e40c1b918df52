#include "etl/pdb/pdb.h"

#include "etl/pdb/mangled.h"
#include "fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct pdb_identity identity;
    struct pdb_symbol symbol;
    struct source *source = source_from_memory((struct bytes){data, size});
    pdb_read_identity(source, &identity, &error);
    struct pdb *pdb = pdb_open(source, &error);
    for (uint32_t rva = 0x1000; pdb && rva < 0x1400; rva += 16) {
        if (pdb_find(pdb, rva, &symbol))
            free(pdb_readable_name(pdb, &symbol));
    }
    if (size > 0 && data[0] == '?') {
        char *name = text_decode((struct raw_text){data, (uint32_t)size});
        free(mangled_qualified_name(name));
        free(name);
    }
    pdb_close(pdb);
    return 0;
}
