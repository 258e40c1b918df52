#include "etl/text/code_name.h"

#include "base/pattern.h"
#include "etl/text/numbers.h"

/* xperf writes "Unknown" in quotes, or a question mark, for a part that it does not know. */
static struct raw_text known_part(struct slice part, bool is_module)
{
    bool is_unknown = slice_starts_with(part, "\"") ||
                      (is_module ? slice_starts_with(part, "?") : slice_is(part, "?"));
    return is_unknown ? (struct raw_text){0} : slice_text(part);
}

struct code_name code_name_parse(struct raw_text text, uint64_t *address)
{
    if (text.size == 0)
        return (struct code_name){0};
    struct slice function = {(char *)text.bytes, (char *)text.bytes + text.size};
    struct code_name name = {known_part(slice_cut(&function, '!'), true)};
    uint64_t stated;
    if (!slice_starts_with(function, "0x"))
        name.function = known_part(function, false);
    else if (parse_unsigned(function, &stated))
        *address = stated;
    return name;
}

bool module_is_in_kernel(struct raw_text module)
{
    /* Drivers end in .sys. These are the builds of the kernel and the HAL, and their DLLs. */
    static const char others[] = "ntoskrnl.exe|ntkrnlmp.exe|ntkrnlpa.exe|ntkrpamp.exe|ntkrla57.exe|"
                                 "hal.dll|halacpi.dll|halmacpi.dll|halaacpi.dll|"
                                 "ci.dll|cdd.dll|kd.dll|kdcom.dll|pshed.dll|bootvid.dll";
    char *name = text_decode(module);
    char *folded = pattern_fold(name);
    bool is_in_kernel = text_ends_with(folded, ".sys") || text_index_in(others, folded) >= 0;
    free(folded);
    free(name);
    return is_in_kernel;
}
