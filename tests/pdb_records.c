/* Lines and inline chains from records that clang does not write, and from damaged ones. */
#include "etl/pdb/pdb.h"
#include "tests/support/pdb_writer.h"
#include "tests/support/traces.h"

/* The format's numbers, which the tests do not take from the reader. */
enum {
    S_BLOCK32 = 0x1103,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_INLINESITE = 0x114D,
    S_INLINESITE2 = 0x115D,
    LF_POINTER = 0x1002,
    LF_CLASS = 0x1504,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
    LF_STRUCTURE2 = 0x1609,
    LINES = 0xF2,
    FILES = 0xF4,
    INLINEES = 0xF6,
    IMPORTS = 0xF7,
    EXPORTS = 0xF8,
};

enum {
    CODE = 0x1000,
    /* Offsets into the list of files. */
    A_CPP = 0,
    B_H = 8,
    C_H = 36,
};

static struct pdb_writer writer;
static struct written_module *const module = &writer.modules[0];

/* Starts a PDB with three files: a.cpp without a checksum, b.h with a SHA-1 and c.h with a SHA-256.
 */
static void begin_pdb(void)
{
    writer = pdb_writer_create();
    uint32_t a = put_string(&writer, "a.cpp");
    uint32_t b = put_string(&writer, "b.h");
    uint32_t c = put_string(&writer, "c.h");
    put_subsection(module, FILES, "dbb w  dbb ddddd w  dbb dddddddd w", a, 0, 0, 0, b, 20, 2, 1, 2,
                   3, 4, 5, 0, c, 32, 3, 1, 2, 3, 4, 5, 6, 7, 8, 0);
}

static uint32_t open_procedure(const char *name, uint32_t offset, uint32_t size)
{
    return open_scope(module, S_GPROC32, "d d ddd dw b s", 0, size, 0, 0, 0, offset, 1, 0, name);
}

static uint32_t open_site(uint32_t inlinee, const char *annotations)
{
    return open_scope(module, S_INLINESITE, "dx", inlinee, annotations);
}

static void put_site(uint32_t inlinee, const char *annotations)
{
    close_scope(module, open_site(inlinee, annotations));
}

/* A table that gives all of this code one line of a.cpp. */
static void put_line(uint32_t offset, uint32_t size, uint32_t line)
{
    put_subsection(module, LINES, "dwwd ddd dd", offset, 1, 0, size, A_CPP, 1, 20, 0, line);
}

/* A function that begins at that line of b.h. */
static uint32_t put_inlinee(const char *name, uint32_t line)
{
    uint32_t id = put_type(&writer.ids, LF_FUNC_ID, "dds", 0, 0, name);
    put_subsection(module, INLINEES, "d ddd", 0, id, B_H, line);
    return id;
}

static struct pdb *finish_pdb(void)
{
    struct error error;
    struct pdb *pdb = pdb_open(source_from_memory(pdb_writer_finish(&writer)), &error);
    if (!pdb)
        FAIL("%s", error.message);
    return pdb;
}

static void describe(void *context, size_t index, const struct pdb_frame *frames, size_t count)
{
    char **text = &((char **)context)[index];
    assert_null(*text);
    for (const struct pdb_frame *frame = frames; frame < frames + count; frame++) {
        if (frame->function)
            text_append(text, " > %s ", frame->function);
        text_append(text, "%s:%u", frame->file ? frame->file : "?", (unsigned)frame->line);
    }
    keep(*text);
}

/* Finishes the PDB, and gives "OFFSET FRAMES" wherever they change in the first bytes of its code.
 */
static const char *listing(uint32_t size)
{
    struct error error;
    struct pdb *pdb = finish_pdb();
    uint32_t *rvas = keep(memory_alloc(size, sizeof *rvas));
    char **texts = keep(memory_alloc(size, sizeof *texts));
    for (uint32_t i = 0; i < size; i++)
        rvas[i] = CODE + i;
    if (!pdb_find_frames(pdb, rvas, size, describe, texts, &error))
        FAIL("%s", error.message);
    char *all = text_copy("");
    const char *previous = "-";
    for (uint32_t i = 0; i < size; i++) {
        /* An answer must not depend on what else is asked. */
        char *alone = NULL;
        assert_true(pdb_find_frames(pdb, &rvas[i], 1, describe, &alone, &error));
        const char *text = texts[i] ? texts[i] : "-";
        assert_string_equal(alone ? alone : "-", text);
        if (strcmp(text, previous) != 0)
            text_append(&all, "%u %s\n", (unsigned)i, text);
        previous = text;
    }
    pdb_close(pdb);
    return keep(all);
}

TEST(a_table_can_have_columns_several_files_and_any_order)
{
    begin_pdb();
    close_scope(module, open_procedure("f", 0, 40));
    /* After each file's entries come their columns. The top bit of a line marks a statement. */
    put_subsection(module, LINES, "dwwd  ddd dd dd dd ddd  ddd dd dd dd dd dddd", 0, 1, 1, 36,
                   A_CPP, 3, 48, 20, 0x80000009, 2, 5, 2, 0x7F000006, 1, 1, 1, B_H, 4, 60, 30,
                   0xFEEFEE, 10, 70, 32, 71, 34, 0xF00F00, 1, 1, 1, 1);
    assert_string_equal(listing(50),
                        "2 a.cpp:6\n10 b.h:70\n20 a.cpp:9\n30 b.h:0\n32 b.h:71\n34 b.h:0\n36 -\n");
}

TEST(an_assemblers_table_can_span_procedures)
{
    begin_pdb();
    close_scope(module, open_procedure("f", 4, 4));
    close_scope(module, open_procedure("g", 8, 4));
    put_subsection(module, LINES, "dwwd ddd dd dd", 0, 1, 0, 16, A_CPP, 2, 28, 4, 1, 8, 2);
    assert_string_equal(listing(20), "4 a.cpp:1\n8 a.cpp:2\n12 -\n");
}

TEST(every_annotation_is_followed)
{
    begin_pdb();
    uint32_t id = put_type(&writer.ids, LF_FUNC_ID, "dds", 0, 0, "g");
    put_subsection(module, INLINEES, "d ddd d dd  ddd d", 1, id + 1, A_CPP, 7, 2, B_H, C_H, id, B_H,
                   100, 0);
    put_line(0, 300, 1);
    uint32_t procedure = open_procedure("f", 0, 300);
    close_scope(module, open_scope(module, S_INLINESITE2, "ddx", id, 12345,
                                   "03 02"                         /* a range at 2 */
                                   "07 01 08 00 09 05 0A 03 0D 09" /* its end, kind and columns */
                                   "0B 43"                         /* two lines on, at 5 */
                                   "04 01"                         /* with one byte */
                                   "05 24 06 80 A1"                /* c.h, and 80 lines back */
                                   "0C 02 04"                      /* two bytes at 10 */
                                   "06 C0 02 00 00"                /* 65,536 lines on */
                                   "0C 01 05"                      /* one byte at 15 */
                                   "01 81 00 04 03"));             /* three bytes at 256 */
    close_scope(module, procedure);
    assert_string_equal(listing(270), "0 a.cpp:1\n"
                                      "2 a.cpp:1 > g b.h:100\n"
                                      "5 a.cpp:1 > g b.h:102\n"
                                      "6 a.cpp:1\n"
                                      "10 a.cpp:1 > g c.h:22\n"
                                      "12 a.cpp:1\n"
                                      "15 a.cpp:1 > g c.h:65558\n"
                                      "16 a.cpp:1\n"
                                      "256 a.cpp:1 > g c.h:65558\n"
                                      "259 a.cpp:1\n");
}

TEST(sites_nest_through_other_scopes)
{
    begin_pdb();
    put_line(0, 20, 1);
    uint32_t procedure = open_procedure("f", 0, 20);
    uint32_t outer = open_site(put_inlinee("g", 10), "0C 04 02");
    uint32_t block = open_scope(module, S_BLOCK32, "ddws", 4, 2, 1, "");
    put_site(put_inlinee("h", 20), "0C 04 04"); /* its last two bytes are outside its caller's */
    close_scope(module, block);
    close_scope(module, outer);
    close_scope(module, open_procedure("nested", 20, 10));
    put_site(put_inlinee("i", 30), "0C 40 0A"); /* it overruns the procedure */
    put_site(put_inlinee("j", 40), "0C 02 0C"); /* it overlaps i */
    close_scope(module, procedure);
    assert_string_equal(listing(30), "0 a.cpp:1\n"
                                     "2 a.cpp:1 > g b.h:10\n"
                                     "4 a.cpp:1 > g b.h:10 > h b.h:20\n"
                                     "6 a.cpp:1 > g ?:0 > h b.h:20\n"
                                     "8 a.cpp:1\n"
                                     "10 a.cpp:1 > i b.h:30\n"
                                     "12 a.cpp:1 > j b.h:40\n"
                                     "14 a.cpp:1 > i b.h:30\n"
                                     "20 -\n");
}

TEST(separated_code_has_its_own_lines_and_sites)
{
    begin_pdb();
    put_line(20, 10, 1);
    put_line(40, 10, 2);
    put_line(0, 10, 3);
    uint32_t procedure = open_procedure("f", 20, 10);
    put_site(put_inlinee("g", 10), "0C 02 06  02 02 06 02 0C 03 01");
    close_scope(module, procedure);
    uint32_t separated = open_scope(module, S_SEPCODE, "dd dd ww", 10, 0, 40, 20, 1, 1);
    put_site(put_inlinee("h", 20), "0C 01 05");
    close_scope(module, separated);
    close_scope(module, open_scope(module, S_SEPCODE, "dd dd ww", 10, 0, 0, 20, 1, 1));
    assert_string_equal(listing(60), "0 a.cpp:3\n1 a.cpp:3 > g b.h:11\n4 a.cpp:3\n10 -\n"
                                     "20 a.cpp:1\n26 a.cpp:1 > g b.h:10\n28 a.cpp:1\n30 -\n"
                                     "40 a.cpp:2\n45 a.cpp:2 > h b.h:20\n46 a.cpp:2\n50 -\n");
}

TEST(a_rearranged_image_is_mapped_back)
{
    begin_pdb();
    put_line(0, 8, 1);
    uint32_t procedure = open_procedure("f", 0, 8);
    put_site(put_inlinee("g", 10), "0C 02 04");
    close_scope(module, procedure);
    put_fields(&writer.omap, "dd dd dd dd", CODE, CODE + 4, CODE + 4, 0, CODE + 10, CODE, CODE + 14,
               0);
    assert_string_equal(listing(20), "0 a.cpp:1 > g b.h:10\n2 a.cpp:1\n4 -\n10 a.cpp:1\n14 -\n");
}

/* pdb_find() gives the first name in byte order. */
static void put_folded_procedures(void)
{
    static const char *const names[] = {"z", "a", "m"};
    begin_pdb();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint32_t procedure = open_procedure(names[i], 0, 4);
        put_site(put_inlinee(FORMAT("in_%s", names[i]), 10), "0C 02 02");
        close_scope(module, procedure);
    }
}

TEST(folded_procedures_keep_their_own_frames)
{
    put_folded_procedures();
    for (uint32_t line = 1; line <= 3; line++)
        put_line(0, 4, line);
    assert_string_equal(listing(4), "0 a.cpp:2\n2 a.cpp:2 > in_a b.h:10\n");
    /* One table could be any of theirs. */
    put_folded_procedures();
    put_line(0, 4, 1);
    assert_string_equal(listing(4), "2 ?:0 > in_a b.h:10\n");
}

TEST(an_inlinee_without_one_first_line_has_no_lines)
{
    begin_pdb();
    uint32_t lines = put_inlinee("two_lines", 10);
    uint32_t files = put_inlinee("two_files", 10);
    uint32_t same = put_inlinee("repeated", 10);
    put_subsection(module, INLINEES, "d ddd ddd ddd", 0, lines, B_H, 20, files, C_H, 10, same, B_H,
                   10);
    uint32_t procedure = open_procedure("f", 0, 4);
    put_site(lines, "06 02 0C 01 00");
    put_site(files, "06 02 0C 01 01");
    put_site(same, "06 02 0C 01 02");
    put_site(put_type(&writer.ids, LF_FUNC_ID, "dds", 0, 0, "unlisted"), "06 02 0C 01 03");
    close_scope(module, procedure);
    assert_string_equal(listing(4), "0 ?:0 > two_lines b.h:0\n1 ?:0 > two_files ?:0\n"
                                    "2 ?:0 > repeated b.h:11\n3 ?:0 > unlisted ?:0\n");
}

static uint32_t put_text_id(uint32_t first_parts, const char *text)
{
    return put_type(&writer.ids, LF_STRING_ID, "ds", first_parts, text);
}

static uint32_t put_member(uint32_t type, const char *name)
{
    return put_type(&writer.ids, LF_MFUNC_ID, "dds", type, 0, name);
}

static uint32_t put_function(uint32_t scope, const char *name)
{
    return put_type(&writer.ids, LF_FUNC_ID, "dds", scope, 0, name);
}

TEST(names_are_spelled_as_procedures_are)
{
    begin_pdb();
    uint32_t first = put_text_id(0, "a::lo");
    uint32_t parts =
        put_type(&writer.ids, LF_SUBSTR_LIST, "ddd", 2, first, put_text_id(0, "ng::na"));
    /* The class's size, 100,000, does not fit in two bytes. */
    uint32_t box = put_type(&writer.types, LF_CLASS, "ww ddd wd s", 0, 0, 0, 0, 0, 0x8004, 100000,
                            "n::Box<n::Item>");
    uint32_t ids[8];
    ids[0] = put_function(put_text_id(parts, "me"), "f");
    ids[1] = put_member(box, "{ctor}");
    ids[2] = put_member(box, "{dtor}");
    ids[3] = put_member(
        put_type(&writer.types, LF_STRUCTURE2, "d ddd ww s", 0, 0, 0, 0, 3, 8, "Wide"), "{ctor}");
    ids[4] = put_member(put_type(&writer.types, LF_ENUM, "ww dd s", 0, 0, 0, 0, "Choice"), "pick");
    ids[5] = put_member(
        put_type(&writer.types, LF_UNION, "ww d w s", 0, 0, 0, 4, "`anonymous-namespace'::U"), "f");
    ids[6] = put_function(put_text_id(0, "n::?A0x12ab34cd::m"), "f");
    ids[7] = put_function(0, "caf\xC3\xA9\xFF");
    uint32_t procedure = open_procedure("f", 0, COUNT_OF(ids));
    for (unsigned i = 0; i < COUNT_OF(ids); i++)
        put_site(ids[i], FORMAT("0C 01 %02X", i));
    close_scope(module, procedure);
    assert_string_equal(replaced(replaced(listing(COUNT_OF(ids)), " ?:0 >", ""), " ?:0", ""),
                        "0 a::long::name::f\n"
                        "1 n::Box<n::Item>::Box<n::Item>\n"
                        "2 n::Box<n::Item>::~Box<n::Item>\n"
                        "3 Wide::Wide\n"
                        "4 Choice::pick\n"
                        "5 `anonymous namespace'::U::f\n"
                        "6 n::`anonymous namespace'::m::f\n"
                        "7 caf\xC3\xA9" TEXT_REPLACEMENT "\n");
}

TEST(an_id_can_come_from_another_module)
{
    const uint32_t imported = 0x80100001; /* the second list's second */
    begin_pdb();
    put_subsection(&writer.modules[1], EXPORTS, "dd dd", 0x80001009, put_function(0, "wanted"),
                   0x80001002, 0x1234);
    uint32_t owner = put_string(&writer, "c:\\B.OBJ");
    put_subsection(module, IMPORTS, "dd d  dd dd", 0, 1, 0x80001009, owner, 2, 0x80001002,
                   0x80001009);
    put_subsection(module, INLINEES, "d ddd", 0, imported, B_H, 10);
    uint32_t procedure = open_procedure("f", 0, 4);
    put_site(imported, "0C 04 00");
    close_scope(module, procedure);
    assert_string_equal(listing(4), "0 ?:0 > wanted b.h:10\n");
}

static void keep_checksums(void *context, size_t index, const struct pdb_frame *frames,
                           size_t count)
{
    assert_int_equal(index, 0);
    assert_int_equal(count, 3);
    for (size_t i = 0; i < count; i++)
        ((struct source_checksum *)context)[i] = frames[i].checksum;
}

TEST(checksums_keep_their_kinds)
{
    begin_pdb();
    put_line(0, 4, 1);
    uint32_t procedure = open_procedure("f", 0, 4);
    uint32_t outer = open_site(put_inlinee("g", 10), "0C 04 00");
    put_site(put_inlinee("h", 20), "05 24 0C 04 00");
    close_scope(module, outer);
    close_scope(module, procedure);
    struct error error;
    struct source_checksum sums[3] = {{CHECKSUM_MD5}};
    struct pdb *pdb = finish_pdb();
    assert_true(pdb_find_frames(pdb, (uint32_t[]){CODE}, 1, keep_checksums, sums, &error));
    assert_int_equal(sums[0].kind, CHECKSUM_NONE);
    assert_int_equal(sums[1].kind, CHECKSUM_SHA1);
    assert_memory_equal(sums[1].digest, ((uint32_t[8]){1, 2, 3, 4, 5}), 32);
    assert_int_equal(sums[2].kind, CHECKSUM_SHA256);
    assert_memory_equal(sums[2].digest, ((uint32_t[8]){1, 2, 3, 4, 5, 6, 7, 8}), 32);
    pdb_close(pdb);
}

static void keep_count(void *context, size_t index, const struct pdb_frame *frames, size_t count)
{
    (void)frames;
    ((size_t *)context)[index] = count;
}

TEST(the_depth_has_a_limit)
{
    uint32_t sites[PDB_MAX_INLINE_DEPTH];
    begin_pdb();
    uint32_t id = put_inlinee("g", 10);
    uint32_t procedure = open_procedure("deep", 0, 2);
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        sites[i] = open_site(id, i + 1 < COUNT_OF(sites) ? "0C 02 00" : "0C 01 01");
    for (size_t i = COUNT_OF(sites); i > 0; i--)
        close_scope(module, sites[i - 1]);
    close_scope(module, procedure);
    struct error error;
    size_t count = 0;
    struct pdb *pdb = finish_pdb();
    assert_true(pdb_find_frames(pdb, (uint32_t[]){CODE}, 1, keep_count, &count, &error));
    assert_int_equal(count, PDB_MAX_INLINE_DEPTH);
    assert_false(pdb_find_frames(pdb, (uint32_t[]){CODE + 1}, 1, keep_count, &count, &error));
    assert_int_equal(error.kind, ERROR_UNSUPPORTED);
    assert_string_equal(error.message, "inlined calls are nested more than 1023 deep in deep");
    pdb_close(pdb);
}

/* Each site runs from its own byte to the procedure's end, so sites times addresses would be 10^10.
 */
TEST(a_huge_procedure_can_be_asked_for_every_byte_twice)
{
    const uint32_t size = 100000;
    begin_pdb();
    uint32_t procedure = open_procedure("f", 0, size);
    for (uint32_t i = 0; i < size; i++) {
        char annotations[32];
        snprintf(annotations, sizeof annotations, "0C DFFFFFFF C0%06X", (unsigned)i);
        put_site(put_inlinee("g", i + 1), annotations);
    }
    close_scope(module, procedure);
    size_t count = 2 * (size_t)size;
    uint32_t *rvas = keep(memory_alloc(count, sizeof *rvas));
    char **texts = keep(memory_alloc(count, sizeof *texts));
    for (size_t i = 0; i < count; i++)
        rvas[i] = CODE + (uint32_t)(i * 7919 % size);
    struct error error;
    struct pdb *pdb = finish_pdb();
    assert_true(pdb_find_frames(pdb, rvas, count, describe, texts, &error));
    for (size_t i = 0; i < count; i++) {
        assert_non_null(texts[i]);
        assert_int_equal(strtoul(strrchr(texts[i], ':') + 1, NULL, 10), rvas[i] - CODE + 1);
    }
    pdb_close(pdb);
}

/* Adds a procedure with one site, and finishes the PDB. */
static void assert_damaged(uint32_t inlinee, const char *annotations, const char *part)
{
    uint32_t procedure = open_procedure("f", 0, 4);
    put_site(inlinee, annotations);
    close_scope(module, procedure);
    struct error error;
    struct pdb_symbol symbol;
    size_t count = 0;
    struct pdb *pdb = finish_pdb();
    assert_false(pdb_find_frames(pdb, (uint32_t[]){CODE}, 1, keep_count, &count, &error));
    assert_int_equal(count, 0);
    assert_int_equal(error.kind, ERROR_MALFORMED);
    assert_string_equal(error.message, FORMAT("the PDB is damaged in its %s", part));
    assert_true(pdb_find(pdb, CODE, &symbol));
    assert_string_equal(symbol.name, "f");
    pdb_close(pdb);
    begin_pdb();
}

TEST(damage_is_named_and_spares_the_functions_names)
{
    const char *whole = "0C 04 00";
    begin_pdb();
    assert_damaged(put_inlinee("g", 1), "0E 00", "inline sites");          /* no such opcode */
    assert_damaged(put_inlinee("g", 1), "03 E0 00 00 00", "inline sites"); /* no such number */
    assert_damaged(put_inlinee("g", 1), "03 00 04 C0", "inline sites");    /* cut short */
    assert_damaged(put_inlinee("g", 1), "02 01 0C 01 00", "inline sites"); /* no separated code */
    put_site(put_inlinee("outside any procedure", 1), whole);
    assert_damaged(put_inlinee("g", 1), whole, "inline sites");
    assert_damaged(put_inlinee("g", 1), "05 7F 0C 04 00", "list of source files");
    put_subsection(module, FILES, "dd dd dd", 0, 0, 9999, 0, 0, 0);
    assert_damaged(put_inlinee("g", 1), whole, "table of file names");
    put_subsection(module, LINES, "dwwd ddd dd", 0, 1, 0, 4, A_CPP, 2, 20, 0, 1);
    assert_damaged(put_inlinee("g", 1), whole, "line tables");
    put_fields(&module->subsections, "dd", LINES, 9999);
    assert_damaged(put_inlinee("g", 1), whole, "line tables");
    put_subsection(module, INLINEES, "d", 2);
    assert_damaged(put_inlinee("g", 1), whole, "lines of inlined functions");
    assert_damaged(put_inlinee("g", 1) + 1, whole, "function ids");
    assert_damaged(put_member(0x1000, "g"), whole, "types");
    assert_damaged(put_member(put_type(&writer.types, LF_POINTER, "dd", 0, 0), "g"), whole,
                   "names of inlined functions");
    assert_damaged(put_text_id(0, "no function"), whole, "names of inlined functions");
    assert_damaged(put_function(put_text_id(0x1000, "starts with itself"), "g"), whole,
                   "names of inlined functions");
    assert_damaged(0x80000000, whole, "references between modules");
    pdb_close(finish_pdb());
}

RUN_CASES(CASE(a_table_can_have_columns_several_files_and_any_order),
          CASE(an_assemblers_table_can_span_procedures), CASE(every_annotation_is_followed),
          CASE(sites_nest_through_other_scopes), CASE(separated_code_has_its_own_lines_and_sites),
          CASE(a_rearranged_image_is_mapped_back), CASE(folded_procedures_keep_their_own_frames),
          CASE(an_inlinee_without_one_first_line_has_no_lines),
          CASE(names_are_spelled_as_procedures_are), CASE(an_id_can_come_from_another_module),
          CASE(checksums_keep_their_kinds), CASE(the_depth_has_a_limit),
          CASE(a_huge_procedure_can_be_asked_for_every_byte_twice),
          CASE(damage_is_named_and_spares_the_functions_names))
