/* PDBs as they are stored: compressed, behind pointers, beside a trace and on servers. */
#include "base/platform.h"
#include "etl/symbols/search.h"
#include "tests/support/pack.h"
#include "tests/support/server.h"
#include "tests/support/stores.h"

#define MSFZ "Microsoft MSFZ Container\r\n\032ALD and the compressed streams"

static struct bytes plain(void)
{
    return read_file(image_pdb().path);
}

static struct bytes compressed(void)
{
    return as_cab(plain(), CAB_MSZIP);
}

static struct bytes bytes_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static struct outcome export_with(const char *symbols)
{
    return run_etlcmp("export", trace_needing("t.etl", "image.pdb", 1), "--symbols", symbols);
}

static void assert_named_quietly(struct outcome run)
{
    assert_contains(output_of(run), NAMED);
    assert_string_equal(run.err, "");
}

static void assert_unnamed(struct outcome run, const char *note)
{
    assert_ends(run, EXITED_DONE, note);
    assert_contains(run.out, "image.dll!0x1004 ");
}

static void assert_holds_plain_pdb(const char *store)
{
    const char *path = scratch_path(FORMAT("%s/image.pdb/%s/image.pdb", store, image_pdb().key));
    assert_status(run_shell("cmp \"$1\" \"$2\"", path, image_pdb().path), EXITED_DONE);
}

TEST(a_compressed_pdb_is_found_wherever_a_plain_one_is)
{
    const char *packed = put_in_store("mszip", "IMAGE.PD_", compressed());
    assert_named_quietly(export_with(scratch_path("mszip")));
    assert_named_quietly(export_with(packed));
    assert_named_quietly(export_with(keep(text_folder_name(packed))));
    assert_named_quietly(run_etlcmp(
        "export", PACK("z", "zip", {"t.etl", scratch_path("t.etl")}, {"s\\image.pd_", packed})));
    put_in_store("lzx/im", "image.pd_", as_cab(plain(), CAB_LZX));
    assert_named_quietly(export_with(scratch_path("lzx")));
}

TEST(a_cache_gets_the_expanded_pdb)
{
    put_in_store("upstream", "image.pd_", compressed());
    assert_named_quietly(
        export_with(FORMAT("srv*%s*%s", scratch_path("near"), scratch_path("upstream"))));
    assert_holds_plain_pdb("near");
    assert_string_equal(
        run_shell("find \"$1\" -name '*.pdb' -type f", scratch_path("upstream")).out, "");
    assert_named_quietly(export_with(FORMAT("cache*%s", scratch_path("upstream"))));
    assert_holds_plain_pdb("upstream");
}

TEST(a_compressed_pdb_from_mozilla_is_read)
{
    const char *store = shared_path("symbols/store");
    const char *trace =
        simulated("mozilla.etl", "module name=sse.exe pdb=ShowSSEConfig.pdb age=1 "
                                 "guid=A62592418D7807494C4C44205044422E\n"
                                 "process\nthread run=9ms wait=1ms stacks=sse.exe!0x1004");
    assert_contains(output_of(run_etlcmp("export", trace, "--symbols", store)), "sse.exe!wmain ");
}

TEST(a_compressed_file_that_is_of_no_use_says_why)
{
    struct bytes whole = compressed();
    put_in_store("bad", "image.pd_", (struct bytes){whole.data, whole.size - 20});
    const char *path = FORMAT("srv*%s*%s", scratch_path("unfilled"), scratch_path("bad"));
    assert_unnamed(export_with(path), "image.pd_ is not used: cannot unpack");
    assert_false(platform_exists(scratch_path("unfilled")));
    put_in_store("bad", "image.pd_", bytes_of("MSCF"));
    assert_unnamed(export_with(path), "image.pd_ is not used: cannot unpack");
    put_in_store("bad", "image.pd_", as_cab(bytes_of(MSFZ), CAB_MSZIP));
    assert_unnamed(export_with(path), "image.pd_ is not used: it is a compressed MSFZ file");
    put_in_store("bad", "image.pd_", as_cab(whole, CAB_MSZIP));
    assert_unnamed(export_with(path), "image.pd_ is not used: it is not a PDB");
}

static struct outcome export_through(struct bytes pointer)
{
    put_in_store("pointers", "FILE.PTR", pointer);
    return export_with(scratch_path("pointers"));
}

TEST(a_pointer_leads_to_its_file_however_it_was_saved)
{
    const char *target = image_pdb().path;
    const char *const pointers[] = {
        FORMAT("PATH:%s", target),
        FORMAT("%s\n", target),
        FORMAT("\xEF\xBB\xBF\r\n path: \"%s\" \r\n", target),
        FORMAT("PATH:%s", put_in_store("elsewhere", "image.pd_", compressed())),
        "PATH:../../../built.pdb",
    };
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        assert_named_quietly(export_through(bytes_of(pointers[i])));
    assert_named_quietly(export_through(
        read_file(write_utf16("wide", FORMAT("PATH:%s\r\n", target), UTF16_LITTLE_ENDIAN))));
}

TEST(a_pointer_that_leads_nowhere_says_why)
{
    static const char *const cases[][2] = {
        {"MSG:Removed after 90 days\r\n", "it has the message \"Removed after 90 days\""},
        {"PATH:\\\\builds\\1\\image.pdb", "\\\\builds\\1\\image.pdb, which is a Windows path"},
        {"PATH:D:\\image.pdb", "D:\\image.pdb, which is a Windows path"},
        {"PATH:gone.pdb", "gone.pdb: No such file"},
        {"PATH:https://me:secret@symbols.invalid/x", "it points to a URL; add"},
        {"PATH:.", "it is a folder"},
        {"PATH:FILE.PTR", "it is not a PDB"},
        {"PATH:\r\n", "it holds no path"},
        {"", "it holds no path"},
    };
    need_posix();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_unnamed(export_through(bytes_of(cases[i][0])), cases[i][1]);
    assert_unnamed(export_through(bytes_of(FORMAT("%70000s", ""))), "past the limit of 64 KB");
}

TEST(the_folder_that_wpr_writes_beside_a_trace_is_searched)
{
    const char *pdb = put_in_store("wpr/RUN.etl.NgenPdb", "image.pdb", plain());
    const char *trace = trace_needing("wpr/run.etl", "image.pdb", 1);
    assert_named_quietly(run_etlcmp("export", trace));
    assert_named_quietly(run_shell("cd \"$1\" && \"$0\" export run.etl", scratch_path("wpr")));
    assert_named_quietly(run_shell("gzip \"$1\" && \"$0\" export \"$1.gz\"", trace));
    trace = trace_needing("wpr/another.etl", "image.pdb", 1);
    assert_lacks(output_of(run_etlcmp("export", trace)), NAMED);

    struct outcome run = run_etlcmp("batch", scratch_path("wpr"));
    assert_contains(output_of(run), "2 traces");
    assert_string_equal(run.err, "");
    assert_string_equal(run_etlcmp("batch", scratch_path("wpr/*")).err, "");

    /* A machine has a 32-bit and a 64-bit build of each. */
    assert_named_quietly(run_etlcmp(
        "export", PACK("z", "zip", {"t.etl.NGENPDB/image.pdb/1/image.pdb", built_pdb("i686")},
                       {"t.etl.NGENPDB/image.pdb/2/image.pdb", pdb}, {"t.etl", trace})));

    put_in_store("wpr/another.etl.NGENPDB", "file.ptr", bytes_of(pdb));
    assert_unnamed(run_etlcmp("export", trace), "file.ptr is not used: it came with the trace");
}

TEST(an_unusable_element_of_the_variable_leaves_the_others)
{
    put_in_store("inherited", "image.pdb", plain());
    const char *trace = trace_needing("t.etl", "image.pdb", 1);
    const char *bad = "srv*ftp://me:secret@symbols.invalid";
    struct outcome run = run_shell("_NT_SYMBOL_PATH=\"$2;$3;a*b\" \"$0\" export \"$1\"", trace, bad,
                                   scratch_path("inherited"));
    assert_contains(output_of(run), NAMED);
    assert_contains(run.err, "element 1 of _NT_SYMBOL_PATH is not used: a symbol server must be");
    assert_contains(run.err, "element 3 of");
    assert_lacks(run.err, "secret");
    assert_ends(export_with(bad), EXITED_ERROR, "--symbols: a symbol server must be");
}

/* With a cache that is new each time. */
static const char *served(struct server server, const char *manner)
{
    static int serial;
    return FORMAT("srv*%s*%s/%s", scratch_path(FORMAT("cache%d", serial++)), server.url, manner);
}

/* The paths asked for since the last call. "PDB" stands for that of image.pdb's folder. */
static const char *requests(struct server server)
{
    return run_shell("sed \"s|image.pdb/$2|PDB|\" \"$1\" && : > \"$1\"", server.log,
                     image_pdb().key)
        .out;
}

TEST(a_server_and_its_cache)
{
    const char *key = image_pdb().key;
    const char *cache = scratch_path("cache");
    assert_true(platform_make_folders(scratch_path(FORMAT("odd/a b#%%.pdb/%s", key))));
    write_file(FORMAT("odd/a b#%%.pdb/%s/a b#%%.pdb", key), plain().data, plain().size);
    const char *trace = trace_needing("odd.etl", "..\\..\\a b#%.pdb", 1);
    struct server server = server_start(scratch_path("odd"));
    const char *path = FORMAT("srv*%s*%s", cache, server.url);
    assert_unnamed(run_etlcmp("export", trace, "--symbols", FORMAT("%s/cut", path)), "cut short");
    assert_false(platform_is_folder(cache));
    assert_named_quietly(run_etlcmp("export", trace, "--symbols", FORMAT("%s/moved", path)));
    server_stop(server);
    assert_contains(read_text(server.log),
                    FORMAT("/moved/a%%20b%%23%%25.pdb/%s/a%%20b%%23%%25.pdb\n", key));
    assert_lacks(read_text(server.log), "other.pdb");
    assert_string_equal(run_shell("cd \"$1\" && find . -type f", cache).out,
                        FORMAT("./a b#%%.pdb/%s/a b#%%.pdb\n", key));
    assert_named_quietly(run_etlcmp("export", trace, "--symbols", FORMAT("%s/good", path)));
    assert_unnamed(run_etlcmp("export", trace_needing("odd.etl", "x\\..", 1), "--symbols",
                              FORMAT("%s/good", path)),
                   "not a file's name");
}

TEST(a_server_can_have_two_tiers_and_compressed_files)
{
    put_in_store("large/im", "image.pd_", compressed());
    write_text("large/index2.txt", "any text");
    struct server server = server_start(scratch_path("large"));
    assert_named_quietly(export_with(FORMAT("srv*%s*%s/good", scratch_path("flat"), server.url)));
    assert_string_equal(requests(server),
                        "/good/index2.txt\n/good/im/PDB/image.pdb\n/good/im/PDB/image.pd_\n");
    assert_holds_plain_pdb("flat");
    assert_true(platform_make_folders(scratch_path("tiered")));
    write_text("tiered/index2.txt", "");
    assert_named_quietly(export_with(FORMAT("srv*%s*%s/good", scratch_path("tiered"), server.url)));
    assert_holds_plain_pdb("tiered/im");
    assert_named_quietly(export_with(served(server, "shaky")));
    server_stop(server);
}

TEST(a_server_need_not_say_404_for_what_it_lacks)
{
    put_in_store("unusual", "image.pd_", compressed());
    struct server server = server_start(scratch_path("unusual"));
    assert_named_quietly(export_with(served(server, "forbidden")));
    assert_named_quietly(export_with(served(server, "page")));
    assert_named_quietly(export_with(served(server, "soft")));
    assert_unnamed(export_with(served(server, "forbidden/empty")), "HTTP status 403");
    server_stop(server);
}

/* The page never ends, so a client that read on would time out and say that. */
TEST(a_reply_that_is_no_pdb_is_dropped_at_its_first_bytes)
{
    put_in_store("wrong/msfz", "image.pdb", bytes_of(MSFZ));
    put_in_store("wrong/pointer", "file.ptr", bytes_of(FORMAT("PATH:%s", image_pdb().path)));
    struct server server = server_start(scratch_path("wrong"));
    assert_unnamed(export_with(served(server, "page")), "is not used: it is not a PDB file");
    assert_unnamed(export_with(served(server, "good/msfz")), "it is a compressed MSFZ file");
    assert_unnamed(export_with(served(server, "good/pointer")), "");
    assert_lacks(requests(server), "file.ptr");
    server_stop(server);
}

TEST(diff_asks_each_server_once_for_each_pdb)
{
    put_in_store("once", "image.pdb", plain());
    const char *trace = trace_needing("t.etl", "image.pdb", 1);
    struct server server = server_start(scratch_path("once"));
    const char *no_cache = FORMAT("%s/cache", write_text("not-a-folder", ""));
    const char *path = FORMAT("cache*%s;%s/good/empty;%s/good/empty/;%s/good", no_cache, server.url,
                              server.url, server.url);
    struct outcome run = run_etlcmp("diff", "--base", trace, trace, "--new", trace, trace,
                                    "--symbols", path, "--format", "json");
    server_stop(server);
    assert_ends(run, EXITED_DONE, "is not cached");
    assert_contains(run.out, "shapes::Circle::area");
    assert_lacks(run.out, "image.dll!0x1004");
    assert_string_equal(requests(server),
                        "/good/empty/index2.txt\n/good/empty/PDB/image.pdb\n"
                        "/good/empty/PDB/image.pd_\n/good/index2.txt\n/good/PDB/image.pdb\n");
}

/* Two inputs want two PDBs each. Returns what the server was asked for. */
static const char *requests_until_given_up(const char *manner, struct download_limits limits)
{
    struct pdb_identity identity;
    struct error error;
    struct source *source = source_from_memory(plain());
    assert_true(pdb_read_identity(source, &identity, &error));
    source_close(source);
    put_in_store("slow", "image.pdb", plain());
    struct server server = server_start(scratch_path("slow"));
    struct symbol_path path = EMPTY_SYMBOL_PATH;
    assert_true(
        symbol_path_add(&path, replaced(served(server, manner), "://", "://me:secret@"), &error));
    struct search_options options = {&path, .lookups = symbol_lookups_new(limits)};
    for (int input = 0; input < 2; input++) {
        struct diagnostics notes = NO_DIAGNOSTICS;
        struct symbol_search *search = symbol_search_new(&options, &notes);
        assert_null(symbol_search_find(search, "image.pdb", &identity));
        assert_null(symbol_search_find(search, FORMAT("other%d.pdb", input), &identity));
        assert_int_equal(array_count(&notes.items), 1);
        const struct diagnostic *note = array_first(&notes.items);
        assert_contains(note->message,
                        FORMAT("from %s, so nothing more is asked of it: it timed out",
                               server.url + strlen("http://")));
        symbol_search_free(search);
        diagnostics_free(&notes);
    }
    symbol_lookups_free(options.lookups);
    symbol_path_free(&path);
    server_stop(server);
    return requests(server);
}

TEST(a_silent_or_crawling_server_is_given_up_once)
{
    struct download_limits by_rate = USUAL_DOWNLOAD_LIMITS;
    struct download_limits by_total = USUAL_DOWNLOAD_LIMITS;
    by_rate.slow_seconds = by_total.total_seconds = 1;
    by_total.least_kb_per_second = 1;
    assert_string_equal(requests_until_given_up("silent", by_rate), "/silent/index2.txt\n");
    assert_lacks(requests_until_given_up("crawls", by_rate), "other");
    assert_lacks(requests_until_given_up("crawls", by_total), "other");
}

RUN_CASES(CASE(a_compressed_pdb_is_found_wherever_a_plain_one_is),
          CASE(a_cache_gets_the_expanded_pdb), CASE(a_compressed_pdb_from_mozilla_is_read),
          CASE(a_compressed_file_that_is_of_no_use_says_why),
          CASE(a_pointer_leads_to_its_file_however_it_was_saved),
          CASE(a_pointer_that_leads_nowhere_says_why),
          CASE(the_folder_that_wpr_writes_beside_a_trace_is_searched),
          CASE(an_unusable_element_of_the_variable_leaves_the_others), CASE(a_server_and_its_cache),
          CASE(a_server_can_have_two_tiers_and_compressed_files),
          CASE(a_server_need_not_say_404_for_what_it_lacks),
          CASE(a_reply_that_is_no_pdb_is_dropped_at_its_first_bytes),
          CASE(diff_asks_each_server_once_for_each_pdb),
          CASE(a_silent_or_crawling_server_is_given_up_once))
