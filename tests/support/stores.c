#include "tests/support/stores.h"

#include "base/platform.h"

const char *built_pdb(const char *target)
{
    struct outcome run = run_shell(
        "cd \"$1\" && clang --target=\"$3\"-windows-msvc -gcodeview -g -c \"$2\" -o image.obj && "
        "lld-link /dll /noentry /nodefaultlib /debug /out:image.dll image.obj",
        scratch_path(""), source_path("tests/fixtures/image.cpp"), target);
    assert_string_equal(run.err, "");
    return scratch_path("image.pdb");
}

struct image_pdb image_pdb(void)
{
    static struct image_pdb pdb;
    if (!pdb.path) {
        struct bytes built = read_file(built_pdb("x86_64"));
        pdb.path = write_file("built.pdb", built.data, built.size);
        pdb.guid = output_of(
            run_shell("llvm-pdbutil dump -summary \"$1\" | sed -n 's/.*GUID: //p' | tr -d '{}\\n-'",
                      pdb.path));
        pdb.key = FORMAT("%s1", pdb.guid);
    }
    return pdb;
}

const char *trace_needing(const char *name, const char *pdb_name, int age)
{
    const char *guid = image_pdb().guid;
    return simulated(name,
                     FORMAT("module name=image.dll pdb='%s' guid=%s age=%d\nmodule "
                            "name=unsampled.dll pdb=other.pdb guid=%s\n"
                            "process\nthread run=9ms wait=1ms "
                            "stacks=image.dll!0x9000>image.dll!0x1004 wait_stack=unsampled.dll",
                            pdb_name, guid, age, guid));
}

const char *put_in_store(const char *store, const char *name, struct bytes content)
{
    const char *folder = FORMAT("%s/image.pdb/%s", store, image_pdb().key);
    assert_true(platform_make_folders(scratch_path(folder)));
    return write_file(FORMAT("%s/%s", folder, name), content.data, content.size);
}
