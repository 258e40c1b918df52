#include "etl/pdb/pdb.h"

#include "etl/pdb/mangled.h"
#include "fuzz/target.h"

enum {
    CODE_START = 0x1000,
    /* Written PDBs have short ranges at the start of their code, and compiled ones reach further.
     */
    DENSE_COUNT = 64,
    RVA_COUNT = DENSE_COUNT + 128,
    SPARSE_STEP = 17,
};

/* Reads all that it is given, for the sanitizers, and holds it to what pdb.h promises. */
static void check_frames(void *context, size_t index, const struct pdb_frame *frames, size_t count)
{
    bool *is_visited = context;
    if (index >= RVA_COUNT || is_visited[index] || count == 0 || count > PDB_MAX_INLINE_DEPTH)
        abort();
    is_visited[index] = true;
    for (size_t i = 0; i < count; i++) {
        if ((frames[i].function == NULL) != (i == 0))
            abort();
        free(text_copy(frames[i].function));
        free(text_copy(frames[i].file));
    }
}

static void find_frames(const struct pdb *pdb)
{
    struct error error;
    uint32_t rvas[RVA_COUNT];
    bool is_visited[RVA_COUNT] = {false};
    for (uint32_t i = 0; i < RVA_COUNT; i++)
        rvas[i] = CODE_START + (i < DENSE_COUNT ? i : (i - DENSE_COUNT) * SPARSE_STEP);
    pdb_find_frames(pdb, rvas, RVA_COUNT, check_frames, is_visited, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct pdb_identity identity;
    struct pdb_symbol symbol;
    struct source *source = source_from_memory((struct bytes){data, size});
    pdb_read_identity(source, &identity, &error);
    struct pdb *pdb = pdb_open(source, &error);
    for (uint32_t rva = CODE_START; pdb && rva < CODE_START + 0x400; rva += 16) {
        if (pdb_find(pdb, rva, &symbol))
            free(pdb_readable_name(pdb, &symbol));
    }
    if (pdb)
        find_frames(pdb);
    if (size > 0 && data[0] == '?') {
        char *name = text_decode((struct raw_text){data, (uint32_t)size});
        free(mangled_qualified_name(name));
        free(name);
    }
    pdb_close(pdb);
    return 0;
}
