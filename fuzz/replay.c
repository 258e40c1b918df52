/* A main() that runs a fuzz target over saved inputs without libFuzzer, so any compiler will do. */
#include "base/platform.h"
#include "fuzz/target.h"

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        struct file_status status;
        int file = platform_open(paths[i]);
        if (file < 0 || !platform_status(file, &status)) {
            perror(paths[i]);
            return 2;
        }
        uint8_t *data = memory_alloc(status.size, 1);
        if (platform_read(file, data, status.size) == (int64_t)status.size)
            LLVMFuzzerTestOneInput(data, status.size);
        free(data);
        platform_close(file);
    }
    return count > 1 ? 0 : 2;
}
