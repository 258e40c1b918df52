/*
 * For LD_PRELOAD with glibc: the allocation that ETLCMP_FAIL_AT numbers fails, and says so. With
 * ETLCMP_FAIL_GROWTH set, only those that resize a block count.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");

static atomic_long countdown;
static bool counts_only_growth;

/* A library that is preloaded starts last, so the others' own setting up is not counted. */
__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("ETLCMP_FAIL_AT");
    countdown = number ? strtol(number, NULL, 10) : 0;
    counts_only_growth = getenv("ETLCMP_FAIL_GROWTH");
}

static bool fails(const void *old_block)
{
    static const char message[] = "An allocation fails.\n";
    if (counts_only_growth && !old_block)
        return false;
    if (--countdown != 0 || write(STDERR_FILENO, message, strlen(message)) < 0)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
void *malloc(size_t size)
{
    return fails(NULL) ? NULL : glibc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails(NULL) ? NULL : glibc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return fails(block) ? NULL : glibc_realloc(block, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
