#include "base/platform_system.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

struct atomic_file {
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

static bool register_path(struct atomic_file *file)
{
    for (file->slot = 0; file->slot < COUNT_OF(temporary_paths); file->slot++) {
        char *empty = NULL;
        if (atomic_compare_exchange_strong(&temporary_paths[file->slot], &empty, file->path))
            return true;
    }
    errno = EMFILE;
    return false;
}

static void forget_path(struct atomic_file *file)
{
    /* If a signal handler has emptied the slot, it may still be using the path: do not free it. */
    bool tracked = file->path && file->slot < COUNT_OF(temporary_paths);
    if (!tracked || atomic_exchange(&temporary_paths[file->slot], NULL))
        free(file->path);
    file->path = NULL;
}

static void release(struct atomic_file *file)
{
    forget_path(file);
    free(file->target);
    free(file);
}

static FILE *create_beside_target(struct atomic_file *file)
{
    static atomic_uint serial;
    int folder_length = (int)(text_base_name(file->target) - file->target);
    FILE *stream;
    /* Processes on two hosts can have one ID. */
    do {
        forget_path(file);
        file->path = text_format("%.*s.%.180s" TEMPORARY_INFIX "%ld-%lld-%u.tmp", folder_length,
                                 file->target, text_base_name(file->target), (long)getpid(),
                                 (long long)time(NULL), atomic_fetch_add(&serial, 1));
        stream = register_path(file) ? system_create(file->path, file->target) : NULL;
    } while (!stream && errno == EEXIST);
    return stream;
}

struct atomic_file *atomic_file_open(const char *path)
{
    struct atomic_file *file = memory_alloc(1, sizeof *file);
    struct file_status old;
    bool exists = platform_path_status(path, &old);
    /* A link to nothing is written through, not replaced: it may be a closed /dev/stdout. */
    if (exists ? old.kind != FILE_REGULAR : platform_is_link(path)) {
        file->stream = system_open_device(path);
    } else {
        /* Replace the file that a symbolic link names, not the link. */
        file->target = exists ? system_writable_target(path) : text_copy(path);
        if (file->target)
            file->stream = create_beside_target(file);
    }
    if (file->stream)
        return file;
    int cause = errno;
    release(file);
    errno = cause;
    return NULL;
}

FILE *atomic_file_stream(const struct atomic_file *file)
{
    return file->stream;
}

bool atomic_file_commit(struct atomic_file *file)
{
    bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    /* The file stays open until it has its final name, or it would look abandoned. */
    int held = dup(fileno(file->stream));
    written = fclose(file->stream) == 0 && written;
    written = written && (!file->path || system_replace(file->path, file->target));
    int cause = errno;
    if (held >= 0)
        close(held);
    if (!written && file->path)
        platform_remove(file->path);
    release(file);
    errno = cause;
    return written;
}

void atomic_file_discard(struct atomic_file *file)
{
    if (!file)
        return;
    fclose(file->stream);
    if (file->path)
        platform_remove(file->path);
    release(file);
}
