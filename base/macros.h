#pragma once

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Two arguments: an array of these items, and its length. */
#define LIST_OF(type, ...) (const type[]){__VA_ARGS__}, COUNT_OF(((const type[]){__VA_ARGS__}))

/* These evaluate their arguments twice. */
#undef MIN /* some systems' headers define them too */
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define CACHE_LINE 64

/* Overrides the compiler's inlining, for the few functions that run for every record. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
/* A loop that keeps the registers to itself, and has all that it calls inlined into it. */
#define HOT_LOOP __attribute__((noinline, flatten)) static
/* For what would take registers from such a loop, and is not rare. */
#define NEVER_INLINE __attribute__((noinline)) static
/* For what such a loop rarely needs, so that it stays out of the loop. */
#define RARELY_CALLED __attribute__((noinline, cold)) static

/*
 * MinGW's gcc checks "printf" formats against Microsoft's dialect, but with _GNU_SOURCE the program
 * uses the standard one.
 */
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_DIALECT gnu_printf
#else
#define PRINTF_DIALECT printf
#endif
#define PRINTF_LIKE(index) __attribute__((format(PRINTF_DIALECT, index, (index) + 1)))
