/* The PDB reader against llvm-pdbutil, and the search for PDBs. */
#include "etl/pdb/mangled.h"
#include "etl/pdb/pdb.h"
#include "tests/support/pack.h"
#include "tests/support/stores.h"

/*
 * Lines of "RVA KIND NAME" for the code that llvm-pdbutil lists. NGEN's files have no section
 * headers, so there the sections' sizes give their places.
 */
static const char *oracle_of(const char *path)
{
    static const char script[] =
        "for part in section-map section-headers publics symbols; do llvm-pdbutil dump -$part "
        "\"$1\"; done | awk '"
        "function hex(s, v, i) {for (i = 1; i <= length(s); i++) v = v * 16 + "
        "index(\"0123456789ABCDEF\", substr(s, i, 1)) - 1; return v} "
        "/Section [0-9]+ \\|/ {m++} /offset = [0-9]+, section size/ || /class = .*size = / "
        "{base[m] = 4096 + at; at += int(($NF + 4095) / 4096) * 4096} "
        "/SECTION HEADER #/ {h = substr($3, 2) + 0} / virtual address$/ {base[h] = hex($1)} "
        "/S_(PUB32|[GL]PROC32|THUNK32) / {name = substr($0, index($0, \"`\") + 1); "
        "sub(/`$/, \"\", name); "
        "kind = /PUB32/ ? \"public\" : \"procedure\"; next} "
        "name != \"\" && match($0, /addr = [0-9]+:[0-9]+/) && (kind == \"procedure\" || "
        "/function|code/ || h == 0) "
        "{split(substr($0, RSTART + 7, RLENGTH - 7), a, \":\"); print base[a[1] + 0] + a[2], kind, "
        "name} /addr = / {name = \"\"}'";
    return run_shell(script, path).out;
}

/* Several names can share an address, and a procedure hides the public symbol of its own. */
static void check_against_oracle(const char *path, size_t least)
{
    struct error error;
    struct source *source = source_from_memory(read_file(path));
    struct pdb *pdb = pdb_open(source, &error);
    const char *oracle = oracle_of(path);
    size_t listed = 0;
    size_t same = 0;
    assert_non_null(pdb);
    for (char *rest = keep(text_copy(oracle)); *rest; listed++) {
        char *name;
        struct pdb_symbol symbol;
        uint32_t rva = (uint32_t)strtoul(text_cut(&rest, '\n'), &name, 10);
        if (!pdb_find(pdb, rva, &symbol))
            FAIL("nothing is at %u, for%s", (unsigned)rva, name);
        bool is_same = symbol.start == rva && strcmp(strchr(name + 1, ' ') + 1, symbol.name) == 0;
        same += is_same;
        /* llvm-pdbutil lists a repeated public name only once. */
        if (!is_same &&
            !strstr(oracle, symbol.is_public
                                ? symbol.name
                                : FORMAT("%u procedure %s\n", (unsigned)symbol.start, symbol.name)))
            FAIL("%s is at %u, for%s", symbol.name, (unsigned)rva, name);
    }
    if (same < least || same * 3 < listed)
        FAIL("%s: only %zu of %zu symbols are the same", path, same, listed);
    pdb_close(pdb);
}

TEST(pdbs_from_clang_agree_with_llvm)
{
    check_against_oracle(built_pdb("x86_64"), 2);
    check_against_oracle(built_pdb("i686"), 2);
}

TEST(pdbs_from_microsofts_compilers_agree_with_llvm)
{
    const char *zip = shared_path("traces/win7-samples-and-pdbs.etl.zip");
    check_against_oracle(shared_path("symbols/CppCon.pdb"), 40);
    check_against_oracle(shared_path("symbols/WriteArgument.pdb"), 40);
    check_against_oracle(unzipped(zip, "*mscorlib.ni.pdb"), 40000);
    check_against_oracle(unzipped(zip, "*System.ni.pdb"), 10000);
    check_against_oracle(unzipped(zip, "*System.Xml.ni.pdb"), 10000);
}

TEST(mangled_names_give_their_scopes)
{
    assert_string_equal(keep(mangled_qualified_name("?area@Circle@shapes@@QEAAHH@Z")),
                        "shapes::Circle::area");
    assert_string_equal(keep(mangled_qualified_name("??1Circle@@QEAA@XZ")), "Circle::~Circle");
    assert_string_equal(keep(mangled_qualified_name("?push_back@?$vector@H@std@@QEAAXH@Z")),
                        "std::vector<...>::push_back");
    assert_null(mangled_qualified_name("?cut@"));
}

/* llvm-undname 14 refuses these, so the expected name is that of llvm-undname 19. */
TEST(a_constant_for_an_auto_parameter_is_skipped)
{
    static const char *const constants[] = {
        "$MH00$MD0GD@$M_N00$MJ0?6", "$M$$T0A@",
        "$MPEAH1?variable@@3HA",    "$MP8Multiple@@EAAXXZH?method@1@QEAAXXZA@",
        "$MPEQVirtual@@HFBA@A@",
    };
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        assert_string_equal(
            keep(mangled_qualified_name(FORMAT("?run@?$Value@%s@names@@SAXXZ", constants[i]))),
            "names::Value<...>::run");
}

/* "void __cdecl a::b<int>::c(void)" gives "a::b<...>::c". */
static const char *without_types(const char *declaration)
{
    char *name = text_copy("");
    int depth = 0;
    for (const char *at = strstr(declaration, "__cdecl ") + strlen("__cdecl ");
         depth > 0 || *at != '('; at++) {
        if (depth == 0)
            text_append(&name, "%c%s", *at, *at == '<' ? "...>" : "");
        depth += (*at == '<') - (*at == '>');
    }
    return keep(name);
}

TEST(mangled_names_from_clang_agree_with_llvm)
{
    struct outcome run = run_shell(
        "clang --target=x86_64-windows-msvc -fms-compatibility-version=19.14 -std=c++20 -c \"$1\" "
        "-o \"$2\" && "
        "llvm-nm --defined-only --just-symbol-name \"$2\" | grep '^?' | llvm-undname | grep .",
        source_path("tests/fixtures/names.cpp"), scratch_path("names.obj"));
    size_t count = 0;
    for (char *rest = keep(text_copy(output_of(run))); *rest; count++) {
        const char *mangled = text_cut(&rest, '\n');
        const char *name = keep(mangled_qualified_name(mangled));
        if (!name)
            FAIL("%s is not understood", mangled);
        assert_string_equal(name, without_types(text_cut(&rest, '\n')));
    }
    assert_true(count >= 20);
}

static struct outcome export_with(const char *symbols)
{
    return run_etlcmp("export", scratch_path("t"), "--symbols", symbols);
}

TEST(only_a_matching_pdb_is_used)
{
    const char *guid = image_pdb().guid;
    write_file("image.pdb", read_file(image_pdb().path).data, read_file(image_pdb().path).size);
    const char *path = trace_needing("t", "C:\\build\\IMAGE.pdb", 1);
    assert_contains(export_with(scratch_path("")).out, NAMED);
    assert_contains(
        run_shell("_NT_SYMBOL_PATH=\"/nowhere;$2\" \"$0\" export \"$1\"", path, scratch_path(""))
            .out,
        NAMED);
    assert_contains(run_etlcmp("info", path).out, FORMAT("IMAGE.pdb/%s1/IMAGE.pdb", guid));
    trace_needing("t", "image.pdb", 2);
    assert_contains(export_with(scratch_path("")).out, "image.dll!0x1004 ");
    assert_ends(export_with(scratch_path("")), EXITED_DONE, "from another build");
    write_file("image.pdb", read_file(scratch_path("image.pdb")).data, 9000);
    assert_ends(export_with(scratch_path("")), EXITED_DONE, "image.pdb is not used");
    write_text("image.pdb",
               "BSJB and the rest of a portable PDB, which is of no use for native code at all");
    assert_ends(export_with(scratch_path("")), EXITED_DONE, "ortable");
    write_text("image.pdb", "Microsoft MSFZ Container\r\n\032ALD and the compressed streams");
    assert_ends(export_with(scratch_path("")), EXITED_DONE, "it is a compressed MSFZ file");
}

/* In a 7z archive, the way to each leads through the filler, which is over half of the limit. */
TEST(every_pdb_in_an_archive_is_found)
{
    const char *guid = image_pdb().guid;
    const char *pdb = image_pdb().path;
    const char *trace = simulated(
        "two", FORMAT("module name=a.dll pdb=a.pdb guid=%s age=1\nmodule name=b.dll pdb=b.pdb "
                      "guid=%s age=1\nprocess\nthread run=9ms wait=1ms "
                      "stacks=a.dll!0x1004>b.dll!0x1004",
                      guid, guid));
    const char *filler = scratch_path("filler");
    assert_status(run_shell("head -c 140000000 /dev/zero > \"$1\"", filler), EXITED_DONE);
    const char *archive =
        PACK("z", "7zip", {"t.etl", trace}, {"filler", filler}, {"a.pdb", pdb}, {"b.pdb", pdb});
    assert_contains(output_of(run_etlcmp("export", archive)),
                    "a.dll!shapes::Circle::area;b.dll!shapes::Circle::area ");
}

RUN_CASES(CASE(pdbs_from_clang_agree_with_llvm),
          CASE(pdbs_from_microsofts_compilers_agree_with_llvm),
          CASE(mangled_names_give_their_scopes), CASE(a_constant_for_an_auto_parameter_is_skipped),
          CASE(mangled_names_from_clang_agree_with_llvm), CASE(only_a_matching_pdb_is_used),
          CASE(every_pdb_in_an_archive_is_found))
