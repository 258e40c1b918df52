#include "base/platform_system.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

struct draft {
    FILE *stream;
    char *target;
    char *path; /* NULL if the target is written directly */
    size_t slot;
};

/* The open temporary files. The slots are atomic, so a signal handler needs no lock. */
static char *_Atomic temporary_paths[1024];

void remove_temporary_files(void)
{
    for (size_t i = 0; i < COUNT_OF(temporary_paths); i++) {
        char *path = atomic_exchange(&temporary_paths[i], NULL);
        if (path)
            platform_remove(path);
    }
}

static bool register_path(struct draft *draft)
{
    for (draft->slot = 0; draft->slot < COUNT_OF(temporary_paths); draft->slot++) {
        char *empty = NULL;
        if (atomic_compare_exchange_strong(&temporary_paths[draft->slot], &empty, draft->path))
            return true;
    }
    errno = EMFILE;
    return false;
}

static void draft_free(struct draft *draft)
{
    /* If a signal handler has emptied the slot, it may still be using the path: do not free it. */
    bool tracked = draft->path && draft->slot < COUNT_OF(temporary_paths);
    if (!tracked || atomic_exchange(&temporary_paths[draft->slot], NULL))
        free(draft->path);
    free(draft->target);
    free(draft);
}

static FILE *create_beside_target(struct draft *draft)
{
    static atomic_uint serial;
    int folder_length = (int)(text_base_name(draft->target) - draft->target);
    draft->path = text_format("%.*s.%.180s" DRAFT_INFIX "%ld-%lld-%u.tmp", folder_length,
                              draft->target, text_base_name(draft->target), (long)getpid(),
                              (long long)time(NULL), atomic_fetch_add(&serial, 1));
    return register_path(draft) ? system_create(draft->path, draft->target) : NULL;
}

struct draft *draft_open(const char *path)
{
    struct draft *draft = memory_alloc(1, sizeof *draft);
    struct file_status old;
    bool exists = platform_path_status(path, &old);
    if (exists && old.kind != FILE_REGULAR) {
        draft->stream = system_open_device(path);
    } else {
        /* Replace the file that a symbolic link names, not the link. */
        draft->target = exists ? system_writable_target(path) : text_copy(path);
        if (draft->target)
            draft->stream = create_beside_target(draft);
    }
    if (draft->stream)
        return draft;
    int cause = errno;
    draft_free(draft);
    errno = cause;
    return NULL;
}

FILE *draft_stream(const struct draft *draft)
{
    return draft->stream;
}

bool draft_commit(struct draft *draft)
{
    bool written = fflush(draft->stream) == 0 && !ferror(draft->stream);
    written = fclose(draft->stream) == 0 && written;
    written = written && (!draft->path || system_replace(draft->path, draft->target));
    int cause = errno;
    if (!written && draft->path)
        platform_remove(draft->path);
    draft_free(draft);
    errno = cause;
    return written;
}

void draft_discard(struct draft *draft)
{
    if (!draft)
        return;
    fclose(draft->stream);
    if (draft->path)
        platform_remove(draft->path);
    draft_free(draft);
}
