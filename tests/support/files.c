#include "tests/support/test.h"

#include "base/array.h"
#include "base/platform.h"

#include <ftw.h>
#include <unistd.h>

static UT_array kept = {.icd = {.sz = sizeof(void *)}};
static char *scratch_folder;

void *keep(void *block)
{
    array_append(&kept, &block, 1);
    return block;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = text_copy(build_path("scratch-XXXXXX"));
        assert_non_null(mkdtemp(scratch_folder));
        atexit(remove_scratch_folder);
    }
    return keep(text_format("%s/%s", scratch_folder, name));
}

static const char *path_under(const char *variable, const char *relative)
{
    const char *folder = getenv(variable);
    if (!folder)
        FAIL("%s is not set: run the tests with scripts/test or meson test", variable);
    return keep(text_format("%s/%s", folder, relative));
}

const char *source_path(const char *relative)
{
    return path_under("ETLCMP_SOURCE", relative);
}

const char *build_path(const char *relative)
{
    return path_under("ETLCMP_BUILD", relative);
}

const char *shared_path(const char *relative)
{
    const char *path = source_path(keep(text_format("../shared/%s", relative)));
    if (access(path, R_OK) != 0)
        skip();
    return path;
}

struct bytes read_file(const char *path)
{
    struct file_status status;
    int file = platform_open(path);
    if (file < 0 || !platform_status(file, &status))
        FAIL("cannot read %s", path);
    uint8_t *data = keep(memory_alloc(status.size + 1, 1));
    assert_int_equal(platform_read(file, data, status.size), status.size);
    platform_close(file);
    return (struct bytes){data, status.size};
}

const char *read_text(const char *path)
{
    return (const char *)read_file(path).data;
}

const char *write_file(const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    if (!file)
        FAIL("cannot write %s", path);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *write_text(const char *name, const char *text)
{
    return write_file(name, text, strlen(text));
}
