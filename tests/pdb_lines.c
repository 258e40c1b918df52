/* Lines and inline chains from PDBs that compilers wrote, against LLVM's tools. */
#include "etl/pdb/pdb.h"
#include "tests/support/pdbs.h"
#include "tests/support/traces.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    CODE_END = 0x10000, /* no image here has code beyond it */
    MAX_DEPTH = 16,
};

/* The frames at one address, outermost first. */
struct chain {
    size_t count;
    struct pdb_frame frames[MAX_DEPTH];
};

struct image {
    struct pdb *pdb;
    struct chain **chains; /* by RVA; NULL where there was no visit */
};

static void keep_chain(void *context, size_t index, const struct pdb_frame *frames, size_t count)
{
    struct image *image = context;
    struct chain **chain = &image->chains[CODE_END - 1 - index];
    struct pdb_symbol symbol;
    assert_true(pdb_find(image->pdb, (uint32_t)(CODE_END - 1 - index), &symbol));
    assert_null(*chain);
    assert_null(frames[0].function);
    assert_in_range(count, 1, MAX_DEPTH);
    *chain = keep(NEW(struct chain, count));
    for (size_t i = 0; i < count; i++) {
        const char *function = i == 0 ? symbol.name : frames[i].function;
        const char *file = frames[i].file ? FORMAT("%s", frames[i].file) : NULL;
        (*chain)->frames[i] =
            (struct pdb_frame){FORMAT("%s", function), file, frames[i].checksum, frames[i].line};
    }
}

/* Asks for every address, from the highest down. The outermost frames get their procedures' names.
 */
static struct image read_image(const char *path)
{
    struct error error;
    struct image image = {pdb_open(source_from_memory(read_file(path)), &error),
                          keep(memory_alloc(CODE_END, sizeof(struct chain *)))};
    uint32_t *rvas = keep(memory_alloc(CODE_END, sizeof *rvas));
    for (uint32_t i = 0; i < CODE_END; i++)
        rvas[i] = CODE_END - 1 - i;
    if (!image.pdb || !pdb_find_frames(image.pdb, rvas, CODE_END, keep_chain, &image, &error))
        FAIL("%s: %s", path, error.message);
    return image;
}

/* In the form of pdbutil_frames.awk. */
static const char *text_of(const struct chain *chain)
{
    char *text = NULL;
    for (const struct pdb_frame *frame = chain->frames; frame < chain->frames + chain->count;
         frame++) {
        text_append(&text, "%s%s\t%s", text ? "\t" : "", frame->function,
                    frame->file ? frame->file : "?");
        if (frame->checksum.kind == CHECKSUM_MD5) {
            text_append(&text, " (MD5: ");
            for (size_t i = 0; i < 16; i++)
                text_append(&text, "%02X", frame->checksum.digest[i]);
            text_append(&text, ")");
        }
        text_append(&text, ":%u", (unsigned)frame->line);
    }
    return keep(text);
}

struct tally {
    size_t addresses;
    size_t inlined; /* the addresses with more than one frame */
    size_t deepest;
};

static void add_to_tally(struct tally *tally, const struct chain *chain)
{
    tally->addresses++;
    tally->inlined += chain->count > 1;
    tally->deepest = MAX(tally->deepest, chain->count);
}

static void assert_tally(struct tally tally, struct tally least)
{
    print_message("# %zu addresses, %zu in inlined code, up to %zu frames\n", tally.addresses,
                  tally.inlined, tally.deepest);
    assert_true(tally.addresses >= least.addresses);
    assert_true(tally.inlined >= least.inlined);
    assert_true(tally.deepest >= least.deepest);
}

/* Every frame of every byte must be the same, and neither side may have a byte that the other
 * lacks. */
static void check_against_pdbutil(const char *path, struct tally least)
{
    struct image image = read_image(path);
    const char *listing =
        output_of(run_shell("for part in section-headers files l il types ids symbols; do "
                            "llvm-pdbutil dump -$part \"$1\"; done | awk -f \"$2\"",
                            path, source_path("tests/support/pdbutil_frames.awk")));
    struct tally tally = {0};
    for (char *rest = keep(text_copy(listing)); *rest;) {
        char *expected = text_cut(&rest, '\n');
        uint32_t rva = (uint32_t)strtoul(text_cut(&expected, '\t'), NULL, 10);
        struct pdb_symbol symbol;
        if (rva >= CODE_END || !pdb_find(image.pdb, rva, &symbol))
            FAIL("no procedure is at 0x%x, for %s", (unsigned)rva, expected);
        const char *name = FORMAT("%s\t", symbol.name);
        if (strncmp(expected, name, strlen(name)) != 0)
            continue; /* another of the procedures that were folded into this one */
        const char *actual = image.chains[rva] ? text_of(image.chains[rva]) : "nothing";
        if (strcmp(actual, expected) != 0)
            FAIL("at 0x%x:\n%s\nbut llvm-pdbutil has\n%s", (unsigned)rva, actual, expected);
        add_to_tally(&tally, image.chains[rva]);
        image.chains[rva] = NULL;
    }
    for (uint32_t rva = 0; rva < CODE_END; rva++) {
        if (image.chains[rva])
            FAIL("llvm-pdbutil has nothing at 0x%x:\n%s", (unsigned)rva,
                 text_of(image.chains[rva]));
    }
    assert_tally(tally, least);
    pdb_close(image.pdb);
}

/* Takes the answer for one address: two lines for each frame, innermost first, and an empty line.
 */
static struct chain take_symbolized(char **rest)
{
    struct chain chain = {0};
    for (char *function; *(function = text_cut(rest, '\n')); chain.count++) {
        char *file = text_cut(rest, '\n');
        *strrchr(file, ':') = '\0'; /* the column */
        char *colon = strrchr(file, ':');
        *colon = '\0';
        assert_true(chain.count < MAX_DEPTH);
        memmove(chain.frames + 1, chain.frames, chain.count * sizeof *chain.frames);
        chain.frames[0] =
            (struct pdb_frame){function, file, .line = (uint32_t)strtoul(colon + 1, NULL, 10)};
    }
    return chain;
}

static char *symbolize(const char *dll, const char *addresses)
{
    return keep(text_copy(output_of(run_shell(
        "llvm-symbolizer --inlines --functions=short --relative-address --obj=\"$1\" < \"$2\"", dll,
        addresses))));
}

static bool is_same_line(const struct pdb_frame *ours, const struct pdb_frame *theirs)
{
    return ours->file && strcmp(ours->file, theirs->file) == 0 && ours->line == theirs->line;
}

/* What llvm-symbolizer says of one byte, from the PDB and from DWARF for the same code. */
struct symbolized {
    struct chain pdb;
    struct chain dwarf;
    bool dwarf_has_lines;      /* it has the same calls, and no line 0, which a PDB cannot have */
    bool pdb_has_inline_lines; /* before LLVM 15, it gives an inlined range the next one's line */
    bool is_first_byte;
};

static bool agrees(const struct chain *ours, const struct symbolized *theirs)
{
    if (ours->count != theirs->pdb.count)
        return false;
    for (size_t i = 0; i < ours->count; i++) {
        const struct pdb_frame *frame = &ours->frames[i];
        if (strcmp(theirs->pdb.frames[i].function, frame->function) != 0)
            return false;
        if (i > 0 &&
            ((theirs->dwarf_has_lines && !is_same_line(frame, &theirs->dwarf.frames[i])) ||
             (theirs->pdb_has_inline_lines && !is_same_line(frame, &theirs->pdb.frames[i]))))
            return false;
    }
    /*
     * The procedure's own line has three exceptions, at all of which the comparison with
     * llvm-pdbutil still holds. Where a procedure has code from several files, the symbolizer mixes
     * up their entries, and DWARF decides. At a first byte with two entries, it takes the one that
     * has no code. And where clang wrote no entry for inlined code at a procedure's start, it takes
     * a later one.
     */
    return is_same_line(&ours->frames[0], &theirs->pdb.frames[0]) ||
           is_same_line(&ours->frames[0], &theirs->dwarf.frames[0]) || theirs->is_first_byte ||
           (!ours->frames[0].file && strcmp(ours->frames[0].function, "keep_procedures") == 0);
}

static long symbolizer_version(void)
{
    const char *text =
        output_of(run_program((const char *[]){"llvm-symbolizer", "--version", NULL}));
    assert_contains(text, "version ");
    return strtol(strstr(text, "version ") + strlen("version "), NULL, 10);
}

static bool is_in_procedure(const struct pdb *pdb, uint32_t rva, struct pdb_symbol *symbol)
{
    return pdb_find(pdb, rva, symbol) && !symbol->is_public;
}

static void check_against_symbolizer(const char *target)
{
    struct built_image built = build_inlined_image(target);
    struct built_image with_dwarf = build_inlined_image_with(target, "-gdwarf", "/debug:dwarf");
    struct image image = read_image(built.pdb);
    struct pdb_symbol symbol;
    char *list = NULL;
    for (uint32_t rva = 0; rva < CODE_END; rva++) {
        if (is_in_procedure(image.pdb, rva, &symbol))
            text_append(&list, "%u\n", (unsigned)rva);
    }
    const char *addresses = write_text("addresses", keep(list));
    char *from_pdb = symbolize(built.dll, addresses);
    char *from_dwarf = symbolize(with_dwarf.dll, addresses);

    struct symbolized theirs = {.pdb_has_inline_lines = symbolizer_version() >= 15};
    struct tally tally = {0};
    size_t without_dwarf = 0;
    for (uint32_t rva = 0; rva < CODE_END; rva++) {
        if (!is_in_procedure(image.pdb, rva, &symbol))
            continue;
        const struct chain *ours = image.chains[rva];
        theirs.pdb = take_symbolized(&from_pdb);
        theirs.dwarf = take_symbolized(&from_dwarf);
        theirs.dwarf_has_lines = theirs.dwarf.count == theirs.pdb.count;
        for (size_t i = 0; i < theirs.dwarf.count; i++)
            theirs.dwarf_has_lines &= theirs.dwarf.frames[i].line != 0;
        theirs.is_first_byte = rva == symbol.start;
        if (!ours || !agrees(ours, &theirs))
            FAIL("at 0x%x:\n%s\nbut llvm-symbolizer has\n%s\nand from DWARF\n%s", (unsigned)rva,
                 ours ? text_of(ours) : "nothing", text_of(&theirs.pdb), text_of(&theirs.dwarf));
        add_to_tally(&tally, ours);
        without_dwarf += ours->count > 1 && !theirs.dwarf_has_lines;
    }
    print_message("# DWARF has no lines for %zu of the inlined\n", without_dwarf);
    assert_true(without_dwarf * 5 < tally.inlined);
    assert_tally(tally, (struct tally){1500, 1000, 13});
    pdb_close(image.pdb);
}

TEST(every_byte_agrees_with_llvm_symbolizer)
{
    check_against_symbolizer("x86_64");
    check_against_symbolizer("i686");
}

TEST(every_byte_from_clang_agrees_with_llvm_pdbutil)
{
    check_against_pdbutil(build_inlined_image("x86_64").pdb, (struct tally){1500, 1000, 13});
    check_against_pdbutil(build_inlined_image_with("i686", "-gcolumn-info", "").pdb,
                          (struct tally){1500, 1000, 13});
}

static const char *out_of_cabinet(const char *path)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    archive_read_support_format_cab(archive);
    assert_int_equal(archive_read_open_filename(archive, path, 4096), ARCHIVE_OK);
    assert_int_equal(archive_read_next_header(archive, &entry), ARCHIVE_OK);
    size_t size = (size_t)archive_entry_size(entry);
    void *data = keep(memory_alloc(size, 1));
    assert_int_equal(archive_read_data(archive, data, size), size);
    archive_read_free(archive);
    return write_file("unpacked.pdb", data, size);
}

TEST(every_byte_from_msvc_agrees_with_llvm_pdbutil)
{
    check_against_pdbutil(shared_path("symbols/CppCon.pdb"), (struct tally){3000, 300, 4});
    check_against_pdbutil(shared_path("symbols/WriteArgument.pdb"), (struct tally){2000, 300, 3});
    check_against_pdbutil(
        out_of_cabinet(shared_path("symbols/store/ShowSSEConfig.pdb/"
                                   "A62592418D7807494C4C44205044422E1/ShowSSEConfig.pd_")),
        (struct tally){2000, 300, 3});
}

/* Whether the function is a frame at any address, as a procedure or else inlined. */
static bool has_frame(struct image image, const char *function, bool is_inlined)
{
    for (uint32_t rva = 0; rva < CODE_END; rva++) {
        const struct chain *chain = image.chains[rva];
        for (size_t i = 0; chain && i < chain->count; i++) {
            if ((i > 0) == is_inlined && strcmp(chain->frames[i].function, function) == 0)
                return true;
        }
    }
    return false;
}

TEST(an_inlined_copy_has_its_procedures_name)
{
    static const char *const names[] = {
        "geometry::Point::norm",        "geometry::detail::square",
        "geometry::Power<2>::of",       "geometry::Ring<short,8>::push",
        "`anonymous namespace'::twice", "`anonymous namespace'::Counter::add",
    };
    struct image image = read_image(build_inlined_image("x86_64").pdb);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!has_frame(image, names[i], true) || !has_frame(image, names[i], false))
            FAIL("%s is not both inlined and a procedure", names[i]);
    }
    pdb_close(image.pdb);
}

TEST(msvcs_inlined_destructor_has_its_procedures_name)
{
    const char *name = "std::basic_ostream<char,std::char_traits<char> >::sentry::~sentry";
    struct image image = read_image(shared_path("symbols/CppCon.pdb"));
    assert_true(has_frame(image, name, true));
    assert_true(has_frame(image, name, false));
    pdb_close(image.pdb);
}

static const char *source_at(const struct pdb_frame *frame)
{
    char *rest = keep(text_copy(after_lines(read_text(frame->file), frame->line - 1)));
    return text_cut(&rest, '\n');
}

/* The source itself is the oracle here: a table does not say which procedure it is for. */
TEST(folded_code_has_the_lines_of_the_procedure_that_names_it)
{
    struct image image =
        read_image(build_inlined_image_with("x86_64", "-ffunction-sections", "/opt:icf").pdb);
    size_t inlined = 0;
    assert_false(has_frame(image, "twin_b", false));
    assert_false(has_frame(image, "twin_c", false));
    for (uint32_t rva = 0; rva < CODE_END; rva++) {
        const struct chain *chain = image.chains[rva];
        if (!chain || chain->count < 2 || strcmp(chain->frames[0].function, "twin_a") != 0)
            continue;
        assert_contains(source_at(&chain->frames[0]), "Twin<1>::work(");
        assert_string_equal(chain->frames[1].function, "Twin<1>::work");
        inlined++;
    }
    assert_true(inlined > 0);
    pdb_close(image.pdb);
}

TEST(a_pdb_with_only_publics_has_no_frames)
{
    struct image image = read_image(
        unzipped(shared_path("traces/win7-samples-and-pdbs.etl.zip"), "*System.Xml.ni.pdb"));
    for (uint32_t rva = 0; rva < CODE_END; rva++)
        assert_null(image.chains[rva]);
    pdb_close(image.pdb);
}

RUN_CASES(CASE(every_byte_agrees_with_llvm_symbolizer),
          CASE(every_byte_from_clang_agrees_with_llvm_pdbutil),
          CASE(every_byte_from_msvc_agrees_with_llvm_pdbutil),
          CASE(an_inlined_copy_has_its_procedures_name),
          CASE(msvcs_inlined_destructor_has_its_procedures_name),
          CASE(folded_code_has_the_lines_of_the_procedure_that_names_it),
          CASE(a_pdb_with_only_publics_has_no_frames))
