#include "tests/support/pdbs.h"

#include "tests/support/traces.h"

struct built_image build_inlined_image_with(const char *target, const char *compiler_options,
                                            const char *linker_options)
{
    static const char script[] =
        "mkdir \"$1\" && cd \"$1\" && "
        "clang --target=\"$3\"-windows-msvc -std=c++17 -O2 -fno-exceptions -g -gcodeview $4 "
        "-c \"$2/first.cpp\" \"$2/second.cpp\" && "
        "lld-link /dll /noentry /nodefaultlib /debug $5 /out:inlined.dll first.o second.o || exit; "
        "llvm-pdbutil dump -summary inlined.pdb | sed -n 's/.*GUID: //p' | tr -d '{}\\n-'";
    static int count;
    const char *folder = scratch_path(FORMAT("inlined-%d", ++count));
    const char *sources = source_path("tests/fixtures/inlined");
    struct outcome run =
        run_shell(script, folder, sources, target, compiler_options, linker_options);
    assert_status(run, EXITED_DONE);
    return (struct built_image){folder, FORMAT("%s/inlined.dll", folder),
                                FORMAT("%s/inlined.pdb", folder), run.out, sources};
}

struct built_image build_inlined_image(const char *target)
{
    return build_inlined_image_with(target, "", "");
}
