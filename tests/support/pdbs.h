/* The optimised C++ program in tests/fixtures/inlined, built into a DLL and its PDB. */
#pragma once

struct built_image {
    const char *folder; /* holds inlined.dll and inlined.pdb */
    const char *dll;
    const char *pdb;
    const char *guid;    /* for the simulator's "module name=.. pdb=inlined.pdb guid=.. age=1" */
    const char *sources; /* the folder that the PDB names its source files in */
};

/* `target` is "x86_64" or "i686". Each call builds into a new folder in the scratch folder. */
struct built_image build_inlined_image(const char *target);
/* The same, with further options for clang and for lld-link. */
struct built_image build_inlined_image_with(const char *target, const char *compiler_options,
                                            const char *linker_options);
