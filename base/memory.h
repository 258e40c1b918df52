/* Allocation that never returns NULL: when memory runs out, the program's handler ends it. */
#pragma once

#include <stdlib.h>
#include <string.h>

/* The handler must not return. Without one, running out of memory aborts. */
void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);

/* Zero-filled. Release with free(). */
void *memory_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy on the heap of a struct with these initialisers. Release with free(). */
#define NEW(type, ...) \
    ((type *)memcpy(memory_alloc(1, sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))
/* Like realloc(): the added part is not cleared. */
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
/* Returns `block`, which a library allocated. If it is NULL, calls memory_exhausted(). */
void *memory_check(void *block) __attribute__((returns_nonnull));
